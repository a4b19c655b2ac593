"""Joint laws that meet the hypotheses, and what can be asked of them."""
