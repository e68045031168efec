"""The web demo. Needs the `demo` extra."""
