"""Notation that has a well-known meaning other than the one that would be judged."""
