"""Ways to show that a formula in normal form is not negative, one to a file."""
