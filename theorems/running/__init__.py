"""Seeds, chunks, workers and saved work. Nothing here knows what a chunk computes."""
