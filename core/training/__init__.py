"""Loading records with TensorFlow, which is imported only inside a function or behind a lazy import."""
