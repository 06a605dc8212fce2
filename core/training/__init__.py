"""The only code that imports TensorFlow, always inside a function or behind a lazy import."""
