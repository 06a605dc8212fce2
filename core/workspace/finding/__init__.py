"""Finding bad data in either tab: the search, the review of doubtful classes, and likeness."""
