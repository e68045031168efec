"""What every layer needs: the version, options, extras and the project's own files."""
