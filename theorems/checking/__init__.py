"""From a claim to its result: search, confirmation and rates."""
