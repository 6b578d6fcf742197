"""Plain records: claims, theorems, derivation steps, figures and results."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["steps"])
