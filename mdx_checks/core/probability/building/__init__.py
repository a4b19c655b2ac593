"""Phrases and hypotheses to graphs, for one reading of a block."""
