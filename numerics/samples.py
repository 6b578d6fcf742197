"""Real measurements that ship with matplotlib, so that no download is needed."""

from pathlib import Path

import numpy as np

from numerics.arrays import Array


def eeg() -> Array:
    """An electroencephalogram: 800 instants (rows) of 4 channels (columns)."""
    return np.fromfile(_path("eeg.dat"), dtype="<f8").reshape(-1, 4)


def elevation() -> Array:
    """Heights in metres on a 344 x 403 grid over the Jacksboro fault, Tennessee."""
    with np.load(_path("jacksboro_fault_dem.npz")) as archive:
        return np.asarray(archive["elevation"], dtype=np.float64)


def _path(name: str) -> Path:
    import matplotlib

    return Path(matplotlib.get_data_path(), "sample_data", name)
