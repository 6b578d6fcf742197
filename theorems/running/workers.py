"""Where chunks run: processes of this machine, or a Dask cluster."""

import logging
import tempfile
import time
import warnings
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from pathlib import Path
from typing import Any, Protocol

from theorems.errors import UsageError

from .journal import cannot_save
from .threads import ONE_THREAD

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 120


class Workers(Protocol):
    def executor(self) -> Executor: ...

    def count(self) -> int: ...

    def share(self, key: str, packed: bytes) -> Any:
        """Send a packed subject once; the value returned stands for it in `submit`."""

    def died(self, error: BaseException) -> bool:
        """Whether `error` says that a worker's process ended."""

    def close(self, *, at_once: bool) -> None: ...


class Processes:
    def __init__(self, count: int) -> None:
        # loky replaces a worker that has grown, as one does on loading numba. No work is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
        self.size = count
        self.folder = tempfile.TemporaryDirectory(prefix="theorems-")

    def executor(self) -> Executor:
        from joblib.externals.loky import get_reusable_executor

        # This is the running executor, or a new one if a worker's death broke that.
        executor: Executor = get_reusable_executor(self.size, timeout=30, env=ONE_THREAD)
        return executor

    def count(self) -> int:
        return self.size

    def share(self, key: str, packed: bytes) -> Path:
        path = Path(self.folder.name) / key
        try:
            path.write_bytes(packed)
        except OSError as error:
            raise cannot_save(path.parent, error) from None
        return path

    def died(self, error: BaseException) -> bool:
        return isinstance(error, BrokenExecutor)

    def close(self, *, at_once: bool) -> None:
        if at_once:
            self.executor().shutdown(kill_workers=True)  # type: ignore[call-arg]
        self.folder.cleanup()


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise UsageError("--scheduler needs Dask: install the extra [cluster]") from None
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self.address = address
        self.killed = distributed.KilledWorker
        try:
            self.client = distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise UsageError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        self.pool: Executor = self.client.get_executor(pure=False)
        self.threads, self.counted = 0, -float("inf")

    def lost(self) -> UsageError:
        return UsageError(f"lost the Dask scheduler at {self.address}; go on with --resume")

    def executor(self) -> Executor:
        if self.client.status != "running":
            raise self.lost()
        return self.pool

    def count(self) -> int:
        """Workers may come and go, so this asks again every few seconds."""
        if time.monotonic() > self.counted + 3:
            self.executor()
            try:
                self.client.wait_for_workers(1, timeout=_WORKER_SECONDS)
                self.threads = sum(self.client.nthreads().values())
            except TimeoutError:
                raise UsageError(
                    f"the Dask scheduler at {self.address} has had no worker for "
                    f"{_WORKER_SECONDS} seconds; start some, and add --resume"
                ) from None
            except OSError:
                raise self.lost() from None
            self.counted = time.monotonic()
        return max(self.threads, 1)

    def share(self, key: str, packed: bytes) -> Any:
        # As a task, not as scattered data, so that it outlives the worker that holds it.
        return self.client.submit(bytes, packed, key=f"subject-{key}")

    def died(self, error: BaseException) -> bool:
        if isinstance(error, CancelledError):
            raise self.lost() from None
        return isinstance(error, self.killed)

    def close(self, *, at_once: bool) -> None:
        self.client.close()
