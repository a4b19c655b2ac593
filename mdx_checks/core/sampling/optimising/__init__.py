"""Finding and confirming the point at which an objective is least."""
