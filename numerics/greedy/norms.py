"""The l_p norms, along the last axis."""

import numpy as np
from numpy.typing import ArrayLike

from numerics.arrays import Array, InputError, finite_array

from .inputs import checked_norm


def lp_norm(f: ArrayLike, *, norm: float) -> Array:
    """(sum |f_i|^norm)^(1/norm), for entries of any size."""
    size = np.abs(finite_array(f, "f", min_axes=1))
    peak = size.max(axis=-1, initial=0)
    size /= np.where(peak > 0, peak, 1)[..., None]  # so that the powers neither overflow nor vanish
    return np.asarray(peak * np.sum(size ** checked_norm(norm), axis=-1) ** (1 / norm))


def norming_functional(f: ArrayLike, *, norm: float) -> Array:
    """The F of dual norm 1 with F(f) = ||f||, for f != 0 in l_norm."""
    f = finite_array(f, "f", min_axes=1)
    length = lp_norm(f, norm=norm)
    if not length.all():
        raise InputError("f must not be zero: every functional of norm 1 is norming for zero")
    return np.asarray(np.sign(f) * (np.abs(f) / length[..., None]) ** (norm - 1))


def unit_atoms(dictionary: ArrayLike, *, norm: float) -> Array:
    """The dictionary with each column scaled to norm 1. A zero column stays zero."""
    atoms = finite_array(dictionary, "dictionary", min_axes=2)
    lengths = lp_norm(atoms.T, norm=norm)
    return atoms / np.where(lengths > 0, lengths, 1)
