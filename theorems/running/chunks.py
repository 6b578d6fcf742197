"""Work as a generator: it yields lists of pure chunks, and is sent their values."""

from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Chunk:
    """The call `function(subject, *args)`, where all the chunks of a job share the subject.

    `args` holds only numbers, strings and tuples, since its repr names the saved value.
    """

    function: Callable[..., Any]
    args: tuple[Any, ...] = ()

    @property
    def key(self) -> str:
        return f"{self.function.__qualname__}{self.args!r}"


Work = Generator[list[Chunk], list[Any], T]


@dataclass
class Job:
    name: str
    subject: Any
    work: Work[Any]  # a chunk's UsageError is thrown into it
    file: str | None = None  # the user's file behind the subject


def together(works: Iterable[Work[T]]) -> Work[list[T]]:
    """Run several works side by side, so that their chunks can keep many workers busy."""
    running = dict(enumerate(works))
    replies: dict[int, Any] = dict.fromkeys(running)
    results: dict[int, T] = {}
    while True:
        requests = {}
        for index, reply in replies.items():
            try:
                requests[index] = running[index].send(reply)
            except StopIteration as stop:
                results[index] = stop.value
        if not requests:
            return [results[index] for index in running]
        values = iter((yield [chunk for chunks in requests.values() for chunk in chunks]))
        replies = {index: [next(values) for _ in chunks] for index, chunks in requests.items()}


def split(items: Sequence[T], size: int) -> list[tuple[T, ...]]:
    return [tuple(items[start : start + size]) for start in range(0, len(items), size)]
