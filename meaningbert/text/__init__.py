"""Works on text alone: input checks, sentences and their alignment."""
