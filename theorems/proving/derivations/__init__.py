"""Checks the steps of a derivation. docs/derivations.md describes them."""

from .checker import check_derivation

__all__ = ["check_derivation"]
