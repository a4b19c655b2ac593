"""`min`, `max` and their `arg`, with variables and constraints, as authors write them."""
