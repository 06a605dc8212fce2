"""Record files, opened for browsing."""
