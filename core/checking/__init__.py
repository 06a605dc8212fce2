"""Checking each sample of a dataset against its image, and the samples against each other."""
