"""Health, audit, comparing, export, repair and reports."""
