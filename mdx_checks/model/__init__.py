"""What every layer shares: problems and judgements, diagnostics, limits and settings."""
