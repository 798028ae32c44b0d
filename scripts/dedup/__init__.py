"""Measurements of `vcd dedup`: what it finds, and how its work grows."""
