"""A day of one channel with known airings."""
