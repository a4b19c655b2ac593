"""The notation of limiting processes: integrals, series, limits and approximations."""
