"""Finding bad data in a dataset or in records: near-duplicates, poor images and wrong classes."""
