"""Chiu and Wang: min-hash signatures in a sliding window."""
