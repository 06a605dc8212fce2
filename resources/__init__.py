"""Icons, translations and templates."""
