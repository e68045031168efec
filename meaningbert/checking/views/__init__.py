"""The one result, as people and programs want it."""
