"""Finds the mistakes in notes that have no blocks, with the facts that their pages state."""
