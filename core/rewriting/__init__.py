"""Writing records anew: some of them, in another order, in other files, or with other classes and keys."""
