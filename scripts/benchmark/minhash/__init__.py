"""The experiments of Chiu and Wang."""
