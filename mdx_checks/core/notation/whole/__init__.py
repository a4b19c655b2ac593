"""Whole numbers: congruences, divisors, remainders and recurrences."""
