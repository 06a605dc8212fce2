"""The widgets for finding bad data, which both tabs have."""
