"""Earlier records as the base of a conversion: which of their images are still there, and in which split."""
