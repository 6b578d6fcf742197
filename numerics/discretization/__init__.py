"""How far a sample mean is from an integral, at worst over a class of functions."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
