"""Integrals, series and limits of a function that can be called, each with its remainder."""
