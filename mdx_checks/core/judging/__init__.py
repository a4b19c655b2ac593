"""From points to verdicts and counterexamples."""
