"""Gets pages judged: their projects, the cache, and the worker processes."""
