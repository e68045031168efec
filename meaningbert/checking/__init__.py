"""Says whether a rewrite is safe to use, and why not."""
