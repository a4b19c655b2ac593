"""Puts verdicts and typeset maths into the pages of a site."""
