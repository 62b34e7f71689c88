"""Posts in, events out."""
