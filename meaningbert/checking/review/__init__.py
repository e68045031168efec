"""Many documents and many runs: folders, git, and the findings that a person has accepted."""
