"""Scores files of any size, with saved progress."""
