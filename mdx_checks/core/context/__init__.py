"""What a block and its hypotheses say of each letter, before any formula is resolved."""
