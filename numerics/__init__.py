"""Algorithms of approximation and learning theory, on arrays.

Names load on first use, since numba and scipy are slow to import. `__init__.pyi` lists them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
