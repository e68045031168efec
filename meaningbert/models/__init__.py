"""Finds, loads and runs models."""
