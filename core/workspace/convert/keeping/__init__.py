"""Keeping each dataset's edits: on disk as they are made, and with their history while the window is open."""
