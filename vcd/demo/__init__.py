"""A small archive that is drawn on the spot."""
