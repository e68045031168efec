"""Derives a Hugging Face Space from this package."""
