"""The large image across a whole tab: for looking, and for editing its labels."""
