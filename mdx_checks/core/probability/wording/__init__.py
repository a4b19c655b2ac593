"""Probability as it is typed: from plain syntax to phrases such as a mean or a density."""
