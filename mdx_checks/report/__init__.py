"""Verdicts for people and for programs: in the terminal, as JSON and as annotations."""
