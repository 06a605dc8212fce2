"""Asking SQL questions of records, through a cached table of their small features."""
