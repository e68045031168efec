"""One reader for each format. All give the same Document."""
