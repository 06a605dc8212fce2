"""Fields, which turn a sample into features and back, and the layouts that are made of them."""
