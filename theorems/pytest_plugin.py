"""Runs each claim named `test_*` under pytest."""
