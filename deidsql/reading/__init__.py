"""Bytes in, typed rows and bad rows out. Knows nothing of Spark."""
