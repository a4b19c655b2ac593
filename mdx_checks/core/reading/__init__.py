"""A whole block, read in every way that its guesses allow."""
