"""The tables that drive the reading: binders, special calls and authors' habits."""
