"""How the records of a file are understood, ours and other people's."""
