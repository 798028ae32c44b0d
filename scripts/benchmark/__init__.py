"""The papers' experiments, on any folder of footage: `python -m scripts.benchmark --help`."""
