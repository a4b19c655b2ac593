"""Expectations, probabilities and densities, written exactly as ordinary graphs."""
