"""Trains a checkpoint. Needs the `train` extra."""
