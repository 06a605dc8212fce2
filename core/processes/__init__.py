"""Child processes, and pools of them."""
