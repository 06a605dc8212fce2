"""Checking, decoding, resizing and encoding images."""
