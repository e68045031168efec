"""What is known about a pair of documents: their sentences, matched once, and each reading."""
