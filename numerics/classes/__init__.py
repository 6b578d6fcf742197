"""Function classes on [0, 1] whose entropy is known, and over which suprema can be bracketed."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
