"""Planning, writing, verifying and publishing records."""
