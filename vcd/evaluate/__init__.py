"""Accuracy against known copies."""
