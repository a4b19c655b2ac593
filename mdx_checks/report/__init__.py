"""Verdicts for people and for programs: in the terminal, as JSON and in the page."""
