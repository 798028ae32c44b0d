"""The airing log of one channel."""
