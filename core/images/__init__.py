"""Checking, decoding, resizing and encoding pictures."""
