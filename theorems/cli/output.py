"""What a command prints: progress on standard error, and its document on standard output."""

import contextlib
import json
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

import click

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one object, as in results.json."
)


@contextlib.contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Keeps standard output for the results, whatever a user's file or its workers print."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)


@contextlib.contextmanager
def progress() -> Iterator[Callable[[str, int, int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.SpinnerColumn(),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.description}", markup=False),
    )
    with bars.Progress(
        *columns, console=Console(stderr=True), transient=True, refresh_per_second=5
    ) as bar:
        task = bar.add_task("starting", total=None)

        def update(name: str, done: int, total: int, chunks: int) -> None:
            bar.update(task, description=f"{name}, {chunks:,} chunks", completed=done, total=total)

        yield update


def finish(document: dict[str, Any], as_json: bool) -> int:
    """Print the results, and return their exit code."""
    from theorems.claims.result import exit_code

    try:
        if as_json:
            click.echo(json.dumps(document, allow_nan=False))
        else:
            from theorems.reporting.terminal import print_results

            print_results(document)
    except (BrokenPipeError, SystemExit):  # as under `| head`: rich would exit 1, for "refuted"
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    return exit_code(document["results"])
