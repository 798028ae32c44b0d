"""The session, tables as DataFrames, and the crash-proof worker. Knows nothing of video."""
