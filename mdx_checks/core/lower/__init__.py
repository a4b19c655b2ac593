"""The typed tree to a graph. Here shapes are known, so overloaded signs get their operator."""
