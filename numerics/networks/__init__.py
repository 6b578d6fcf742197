"""Sums of ridge functions, and neural networks: projection pursuit, one layer, many layers."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
