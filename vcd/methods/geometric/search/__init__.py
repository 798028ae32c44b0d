"""Find pairs of frames that look like copies, from fingerprints alone."""
