"""Syntax to a typed tree: what each name is, what is applied, and how far an operator reaches."""
