"""Fingerprints and results on disk."""
