"""Saving a dataset's labels with their edits, for the image files as they are."""
