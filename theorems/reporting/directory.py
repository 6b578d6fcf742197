"""Puts a report's files in place: all of them or none, and no other file is touched."""

import hashlib
import json
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from theorems.errors import UsageError

MANIFEST = "report-files.json"  # the name and the digest of each file that a report wrote
_STAGING = ".report-in-progress"
_OWN = re.compile(r"((figures|latex)/)?\w[\w.-]*", re.ASCII)
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.I)  # Windows has no such files


class Names:
    """Hands out file names that are safe, and distinct even where case is ignored."""

    def __init__(self, *reserved: str) -> None:
        self.taken = set(reserved)

    def take(self, wish: str) -> str:
        stem = re.sub(r"[^\w.-]+|\.{2,}", "-", wish, flags=re.ASCII)[:80].strip("-._") or "x"
        stem = "x-" + stem if _DEVICES.match(stem) else stem
        if stem != wish:  # so that the name does not depend on the rest of the report
            stem += "-" + _digest(wish.encode(errors="backslashreplace"))[:6]
        name, count = stem, 1
        while name.lower() in self.taken:
            count += 1
            name = f"{stem}-{count}"
        self.taken.add(name.lower())
        return name


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@contextmanager
def _writing(directory: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = (
            "a file stands where a directory is needed"
            if isinstance(error, FileExistsError | NotADirectoryError)
            else error.strerror
        )
        raise UsageError(f"cannot write the report to {directory}: {cause}") from None


def _written(directory: Path) -> dict[str, str]:
    path = directory / MANIFEST
    if not path.exists():
        return {}
    try:
        return {
            k: v for k, v in json.loads(path.read_bytes())["files"].items() if _OWN.fullmatch(k)
        }
    except (ValueError, KeyError, TypeError, AttributeError):
        raise UsageError(f"{path} is damaged; choose another directory, or empty it") from None


def _refuse_others(directory: Path, names: Iterable[str], written: Mapping[str, str]) -> None:
    ours = {name.lower() for name in written}
    for name in names:
        path = directory / name
        if path.is_dir() or (name.lower() not in ours and (path.exists() or path.is_symlink())):
            raise UsageError(
                f"{path} was not written by a report, and would be overwritten; "
                "move it, or choose another directory"
            )


def check_writable(directory: str | Path) -> None:
    """Refuse now a directory that would be refused after a long run. Leaves nothing behind."""
    directory = Path(directory)
    with _writing(directory):
        nearest = next(p for p in (directory, *directory.absolute().parents) if p.exists())
        with tempfile.TemporaryFile(dir=nearest) as probe:
            probe.write(b"probe")
        _refuse_others(directory, ("index.html", "results.json", "style.css"), _written(directory))


def publish(files: Mapping[str, bytes], directory: Path) -> None:
    """Write the files aside, and only then move them in. If a move fails, undo the others."""
    staging = directory / _STAGING
    with _writing(directory):
        directory.mkdir(parents=True, exist_ok=True)
        written = _written(directory)
        _refuse_others(directory, files, written)
        # A file that has been edited since is no longer ours to remove.
        stale = [
            name
            for name in written.keys() - files.keys()
            if (path := directory / name).is_file() and _digest(path.read_bytes()) == written[name]
        ]
        digests = {name: _digest(files[name]) for name in sorted(files)}
        contents = {MANIFEST: json.dumps({"files": digests}, indent=1).encode(), **files}
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            for i, content in enumerate(contents.values()):
                (staging / f"new-{i}").write_bytes(content)
            moves = [(directory / name, staging / f"stale-{i}") for i, name in enumerate(stale)]
            for i, name in enumerate(contents):
                target = directory / name
                target.parent.mkdir(exist_ok=True)
                moves += [(target, staging / f"old-{i}")] * target.exists()
                moves.append((staging / f"new-{i}", target))
            _move_all(moves)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
        for folder in {(directory / name).parent for name in stale} - {directory}:
            with suppress(OSError):  # it still holds files
                folder.rmdir()


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    done = []
    try:
        for source, target in moves:
            done.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(done):
            if target.exists() and not source.exists():
                target.replace(source)
        raise
