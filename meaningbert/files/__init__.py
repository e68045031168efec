"""The one reader, and the writers, for the files that users have."""
