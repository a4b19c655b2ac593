"""What a block says is random, and what its hypotheses say of that, told from the syntax."""
