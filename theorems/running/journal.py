"""Saves the value of each finished chunk, so that an interrupted run can go on.

A job has one file, named by all that its values depend on, to which records are appended.
"""

import hashlib
import os
import pickle
import re
from functools import cache
from pathlib import Path

import numpy as np

from theorems.errors import UsageError

from .shipping import user_modules

# cloudpickle and numba give each class and kernel a random id, which says nothing about it.
_RANDOM_ID = re.compile(rb"\x8c(?: [0-9a-f]{32}|\$[0-9a-f-]{36})")


@cache
def _toolkit() -> bytes:
    root = Path(__file__).parents[2]
    files = sorted(
        file for name in ("theorems", "numerics") for file in root.glob(f"{name}/**/*.py")
    )
    sources = b"".join(file.read_bytes() for file in files)
    return hashlib.sha256(sources + np.__version__.encode()).digest()


def cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("THEOREMS_CACHE") or platformdirs.user_cache_dir("theorems"))


def cannot_save(folder: Path, error: OSError) -> UsageError:
    return UsageError(
        f"cannot save work in {folder}: {error.strerror}; make room and add --resume, "
        "or set THEOREMS_CACHE to another folder"
    )


class Journal:
    def __init__(self, name: str, packed: bytes, file: str | None, *, resume: bool) -> None:
        digest = hashlib.sha256(_toolkit() + name.encode() + _RANDOM_ID.sub(b"", packed))
        for module in user_modules(file):
            digest.update(Path(str(module.__file__)).read_bytes())
        self.path = cache_folder() / f"{digest.hexdigest()[:32]}.work"
        self.places: dict[bytes, int] = {}
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            if resume and self.path.exists():
                self._index()
            else:
                self.discard()
        except OSError as error:
            raise cannot_save(self.path.parent, error) from None

    def _index(self) -> None:
        with self.path.open("r+b") as file:
            while True:
                place = file.tell()
                try:
                    self.places[pickle.load(file)[0]] = place
                except (EOFError, pickle.UnpicklingError):  # the end, or a write cut short
                    file.truncate(place)
                    return

    def get(self, key: str) -> bytes | None:
        place = self.places.get(_short(key))
        if place is None:
            return None
        with self.path.open("rb") as file:
            file.seek(place)
            return bytes(pickle.load(file)[1])

    def add(self, values: dict[str, bytes]) -> None:
        try:
            with self.path.open("ab") as file:
                file.write(b"".join(pickle.dumps((_short(k), v)) for k, v in values.items()))
        except OSError as error:
            raise cannot_save(self.path.parent, error) from None

    def discard(self) -> None:
        self.places = {}
        self.path.unlink(missing_ok=True)


def _short(key: str) -> bytes:
    return hashlib.blake2b(key.encode(), digest_size=16).digest()
