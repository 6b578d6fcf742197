"""Packs a job's subject for workers that lack the user's files, and runs chunks on it there."""

import functools
import io
import pickle
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle
import numpy as np

from theorems.errors import UsageError

from .chunks import Chunk

_unpacked: dict[str, Any] = {}
_KEPT = 8
_Cached: Any = type(functools.cache(len))

# Once it has freed a block this large, glibc keeps smaller ones for reuse. Otherwise it returns
# each temporary array to the system, and fetching the pages again costs more than the arithmetic.
np.empty(2**24, np.uint8)


class CannotShip(Exception):
    """The subject holds something that cannot reach another process, such as an open file."""


def user_modules(file: str | None) -> list[ModuleType]:
    """The imported source files in the folder of `file` or below it, installed packages apart."""
    if file is None:
        return []
    folder = str(Path(file).resolve().parent)
    return [
        module
        for name, module in sorted(sys.modules.items())
        if (path := vars(module).get("__file__") if isinstance(module, ModuleType) else None)
        and path.startswith(folder)
        and path.endswith(".py")
        and not path.startswith((sys.prefix + "/lib", sys.base_prefix + "/lib"))
        and "site-packages" not in path
        and name.partition(".")[0] not in ("theorems", "numerics", "__main__", "__mp_main__")
        and module.__name__ == name
    ]


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, obj: Any) -> Any:
        # Pickle sends a cached function by name, which a worker could not look up.
        by_value = {"__main__", *cloudpickle.list_registry_pickle_by_value()}
        if isinstance(obj, _Cached) and obj.__module__ in by_value:
            return _cached, (obj.__wrapped__, obj.cache_parameters())
        return super().reducer_override(obj)


def pack(subject: Any, file: str | None) -> bytes:
    registered = cloudpickle.list_registry_pickle_by_value()
    modules = [module for module in user_modules(file) if module.__name__ not in registered]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    buffer = io.BytesIO()
    try:
        _Pickler(buffer).dump(subject)
    except Exception as error:
        raise CannotShip(str(error)) from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
    return buffer.getvalue()


def run_chunks(subject: Any, chunks: Sequence[Chunk]) -> tuple[list[bytes], float]:
    """The pickled value or UsageError of each chunk, and the seconds that they took."""
    start, values = time.perf_counter(), []
    for chunk in chunks:
        try:
            value = chunk.function(subject, *chunk.args)
        except UsageError as error:
            value = error
        buffer = io.BytesIO()
        pickler = pickle.Pickler(buffer)
        pickler.fast = True  # no memo, so that equal values give equal bytes
        pickler.dump(value)
        values.append(buffer.getvalue())
    return values, time.perf_counter() - start


def run_packed(key: str, packed: bytes | Path, chunks: Sequence[Chunk]) -> Any:
    """`run_chunks` on a worker, which keeps the last few subjects unpacked."""
    subject = _unpacked.get(key)
    if subject is None:
        try:
            subject = pickle.loads(packed.read_bytes() if isinstance(packed, Path) else packed)
        except Exception as error:
            raise CannotShip(f"{type(error).__name__}: {error}") from None
        for old in list(_unpacked)[:-_KEPT]:
            _unpacked.pop(old, None)
        _unpacked[key] = subject
    return run_chunks(subject, chunks)
