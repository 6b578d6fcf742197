"""Bounds on what estimators can do. `__init__.pyi` lists the names, which load late."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
