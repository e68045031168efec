"""Scores and checks over HTTP."""
