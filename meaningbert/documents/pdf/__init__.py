"""Reads PDF files: what is printed, then how it is laid out."""
