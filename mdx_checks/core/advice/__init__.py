"""What helps an author once the verdicts are in: repairs, small counterexamples, explanations."""
