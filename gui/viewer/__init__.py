"""The Viewer tab."""
