"""The reduce step of fingerprinting: what the store holds of each content, and what it lacks."""
