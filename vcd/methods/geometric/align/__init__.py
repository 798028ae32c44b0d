"""Decode around those pairs, align the two videos, and prove or reject each copy."""
