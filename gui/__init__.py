"""The window. It gathers choices and shows results; the work is done in core."""
