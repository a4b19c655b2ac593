"""From points to verdicts, counterexamples and hints."""
