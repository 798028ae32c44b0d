"""Containers, clocks, pictures and sound, on a player's clock. Knows nothing of methods."""
