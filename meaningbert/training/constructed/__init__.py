"""Training pairs made by rule from faithful ones, to teach meaning and not difference."""
