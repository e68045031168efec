"""Compares systems that rewrote the same sources."""
