"""Tables II to IV and Figures 5 and 6."""

from scripts.benchmark.minhash.queries import make_queries

PARTS = {"queries": make_queries}
