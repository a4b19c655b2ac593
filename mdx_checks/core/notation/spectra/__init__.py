"""Eigenvalues, singular values and what is made of them, as authors write them."""
