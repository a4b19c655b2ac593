"""Notation without meaning: from LaTeX text to syntax trees and steps."""
