"""How a graph varies with one of its nodes: its degree, its factors and its roots."""
