"""Approximation of a matrix, or of a function of two variables, by sums of products."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
