"""Check theorems of learning and approximation theory, symbolically and numerically.

Names load on first use, so that the command starts fast. `__init__.pyi` lists them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
