"""Integrals, series and limits as operators: those whose value is cut off short of the truth."""
