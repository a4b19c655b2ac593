"""Gets pages judged: their projects and files, the cache, and the worker processes."""
