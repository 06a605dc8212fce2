"""Filters that combine, their counts, and sorting: which images or boxes a grid shows, and in what order."""
