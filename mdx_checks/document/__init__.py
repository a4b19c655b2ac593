"""Markdown to blocks and maths, with the places where they were typed."""
