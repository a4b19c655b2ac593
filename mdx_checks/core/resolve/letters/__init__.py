"""What a letter and its scripts stand for."""
