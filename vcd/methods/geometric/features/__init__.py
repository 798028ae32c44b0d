"""Describe frames by coded points and thumbnails."""
