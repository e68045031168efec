"""Training pairs made by rule from faithful ones, so that a model learns meaning, not difference."""
