"""Whole documents as text: Word and PDF become Markdown, and the rest is read as it is."""
