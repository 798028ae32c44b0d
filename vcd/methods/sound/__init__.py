"""Finding copies by their sound."""
