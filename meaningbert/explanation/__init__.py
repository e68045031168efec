"""Shows what a rewrite changed."""
