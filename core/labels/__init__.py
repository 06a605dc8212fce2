"""From label files and an image folder to a dataset."""
