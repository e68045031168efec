"""Texts in, a Result out."""
