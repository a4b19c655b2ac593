"""Sizes and points that meet the hypotheses."""
