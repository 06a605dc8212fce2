"""Giving each sample of a dataset its verdict."""
