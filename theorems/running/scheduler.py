"""Drives jobs to their end. The clock decides only where a chunk runs, never what it gives."""

import hashlib
import math
import os
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from functools import cached_property
from typing import Any, Self

from theorems.errors import UsageError

from .chunks import Chunk, Job
from .journal import Journal
from .shipping import CannotShip, pack, run_chunks, run_packed
from .workers import Cluster, Processes, Workers

MAX_JOBS = 1024
_ALONE_SECONDS = 0.6  # a shorter run would not repay starting processes
_BUNDLE_SECONDS = 0.05  # chunks travel in bundles that take about this long
_DEATHS = 3  # of the workers that one chunk runs on, before the chunk is blamed

Progress = Callable[[str, int, int, int], None]  # job, jobs done, jobs, chunks done


class _Running:
    """A job, with the list of chunks that it waits for."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.chunks: list[Chunk] = []
        self.values: dict[int, bytes] = {}
        self.waiting: deque[int] = deque()
        self.journal: Journal | None = None
        self.trusted = False  # whether the journal agrees with the job's first chunk
        self.started = self.done = self.stays_here = False
        self.seconds = math.inf  # that a chunk has lately taken
        self.shared: Any = None
        self.result: Any = None

    @cached_property
    def packed(self) -> bytes:
        return pack(self.job.subject, self.job.file)

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(self.packed).hexdigest()[:32]

    def advance(self) -> None:
        """Send the job its values, until it waits for chunks that are not saved, or ends."""
        while not self.done and len(self.values) == len(self.chunks):
            values = [pickle.loads(self.values[i]) for i in range(len(self.chunks))]
            errors = [value for value in values if isinstance(value, UsageError)]
            work = self.job.work
            try:
                if errors:
                    self.chunks = work.throw(errors[0])
                else:
                    self.chunks = work.send(values) if self.started else next(work)
            except StopIteration as stop:
                self.done, self.result, self.chunks, self.shared = True, stop.value, [], None
            self.started, self.values = True, {}
            self.waiting = deque(range(len(self.chunks)))
            self.recall()

    def recall(self) -> None:
        if not self.journal or not self.journal.places or not self.chunks:
            return
        if not self.trusted:
            # Do one chunk again: the claim may read a file, which may have changed.
            self.trusted = True
            (value,), _ = run_chunks(self.job.subject, self.chunks[:1])
            if value != self.journal.get(self.chunks[0].key):
                self.journal.discard()
        for index, chunk in enumerate(self.chunks):
            if (saved := self.journal.get(chunk.key)) is not None:
                self.values[index] = saved
        self.waiting = deque(index for index in self.waiting if index not in self.values)

    def take(self, workers: int) -> list[int]:
        count = min(_BUNDLE_SECONDS / self.seconds, math.ceil(len(self.chunks) / workers))
        return [self.waiting.popleft() for _ in range(min(max(int(count), 1), len(self.waiting)))]

    def receive(self, indices: list[int], values: list[bytes], seconds: float) -> None:
        self.seconds = seconds / len(indices) + 1e-6
        self.values.update(zip(indices, values, strict=True))
        if self.journal:
            self.journal.add({self.chunks[i].key: self.values[i] for i in indices})
        self.advance()

    def fail(self, indices: list[int], message: str) -> None:
        indices, self.waiting = [*indices, *self.waiting], deque()
        self.values.update(dict.fromkeys(indices, pickle.dumps(UsageError(message))))
        self.advance()


class Scheduler:
    """Use it in a `with` block. Saved work is deleted when that block ends without an error."""

    def __init__(
        self,
        *,
        jobs: int | None = None,
        address: str | None = None,
        save: bool = False,
        resume: bool = False,
        progress: Progress | None = None,
    ) -> None:
        if jobs is not None and not 1 <= jobs <= MAX_JOBS:
            raise UsageError(f"jobs must be from 1 to {MAX_JOBS}, got {jobs}")
        self.jobs, self.address, self.save, self.resume = jobs, address, save, resume
        self.progress = progress
        self.workers: Workers | None = None
        self.journals: list[Journal] = []
        self.flying: dict[Future[Any], tuple[_Running, list[int], int]] = {}
        self.suspects: deque[tuple[_Running, list[int], int]] = deque()
        self.chunks_done = 0
        self.stack = ExitStack()

    def __enter__(self) -> Self:
        if os.environ.get("OPENBLAS_NUM_THREADS") != "1":
            # Sums differ in their last bits with the number of threads, so use one everywhere.
            import scipy.linalg  # noqa: F401 (loads scipy's own BLAS, so that the limit covers it)
            from threadpoolctl import threadpool_limits

            self.stack.enter_context(threadpool_limits(1))
        self.begun = time.monotonic()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.stack.close()
        if self.workers:
            self.workers.close(at_once=kind is not None)
        if kind is None:
            for journal in self.journals:
                journal.discard()

    def _hire(self, *, busy: bool) -> None:
        if self.workers or (self.jobs == 1 and not self.address):
            return
        if self.address:
            self.workers = Cluster(self.address)
        elif self.jobs or busy or time.monotonic() > self.begun + _ALONE_SECONDS:
            from joblib import cpu_count

            self.jobs = self.jobs or cpu_count()
            self.workers = Processes(self.jobs) if self.jobs > 1 else None

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        """For work besides the jobs, such as drawing; it stays on this machine."""
        items = list(items)
        self._hire(busy=len(items) > 8)
        if isinstance(self.workers, Processes) and len(items) > 8:
            return list(self.workers.executor().map(function, items))
        return [function(item) for item in items]

    def run(self, jobs: Sequence[Job]) -> list[Any]:
        everything = [_Running(job) for job in jobs]
        unopened, opened = deque(everything), list[_Running]()
        while unopened or opened:
            self._hire(busy=len(jobs) > 12)
            room = 2 * self.workers.count() if self.workers else 1
            ready = next((running for running in opened if running.waiting), None)
            if self.suspects and not self.flying:
                self._submit(*self.suspects.popleft())
            elif len(self.flying) >= room or self.suspects or self._isolating():
                self._collect()
            elif ready:
                self._start(ready)
            elif unopened:
                opened.append(self._open(unopened.popleft()))
            else:
                self._collect()
            opened = [running for running in opened if not running.done]
            if self.progress and opened:
                done = len(jobs) - len(opened) - len(unopened)
                self.progress(opened[0].job.name, done, len(jobs), self.chunks_done)
        return [running.result for running in everything]

    def _isolating(self) -> bool:
        return any(deaths for _, _, deaths in self.flying.values())

    def _open(self, running: _Running) -> _Running:
        if self.save:
            try:
                job = running.job
                running.journal = Journal(job.name, running.packed, job.file, resume=self.resume)
                self.journals.append(running.journal)
            except CannotShip:
                pass  # what cannot be pickled cannot be told from its next version
        running.advance()
        return running

    def _start(self, running: _Running) -> None:
        if self.workers and not running.stays_here:
            self._submit(running, running.take(self.workers.count()), 0)
            return
        indices = running.take(1)
        chunks = [running.chunks[index] for index in indices]
        self.chunks_done += len(indices)
        running.receive(indices, *run_chunks(running.job.subject, chunks))

    def _submit(self, running: _Running, indices: list[int], deaths: int) -> None:
        assert self.workers
        chunks = [running.chunks[index] for index in indices]
        try:
            running.shared = running.shared or self.workers.share(running.key, running.packed)
            future = self.workers.executor().submit(run_packed, running.key, running.shared, chunks)
        except Exception as error:  # to be handled as if the worker had raised it
            future = Future()
            future.set_exception(error)
        self.flying[future] = running, indices, deaths

    def _collect(self) -> None:
        assert self.workers
        for future in wait(self.flying, timeout=0.5, return_when=FIRST_COMPLETED).done:
            running, indices, deaths = self.flying.pop(future)
            try:
                values, seconds = future.result()
            except CannotShip as error:
                if self.address:
                    running.fail(indices, f"the claim cannot be sent to the cluster: {error}")
                else:
                    running.stays_here = True
                    running.waiting.extend(indices)
            except Exception as error:
                if not self.workers.died(error):
                    raise
                # One death takes its neighbours' chunks along, so each runs again alone.
                if deaths + 1 < _DEATHS and not self.address:
                    self.suspects.append((running, indices, deaths + 1))
                else:
                    running.fail(indices, "the function kills its worker: a crash, or no memory")
            else:
                self.chunks_done += len(indices)
                running.receive(indices, values, seconds)
