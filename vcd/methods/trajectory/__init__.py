"""Chu, Chuang and Yu: bags of trajectories and approximate sequence matching."""
