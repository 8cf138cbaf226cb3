"""Small helpers with no dependencies."""
