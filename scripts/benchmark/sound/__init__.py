"""Experiments on the `sound` method."""
