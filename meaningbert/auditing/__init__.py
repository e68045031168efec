"""Measures a scorer against human labels and sanity checks."""
