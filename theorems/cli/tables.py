"""The one reader of users' tables. A file is read as it was meant, or refused with the cause."""

import csv
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from theorems.claims.table import Table
from theorems.errors import UsageError, nearest

MAX_CHARACTERS = 200_000_000
SEPARATORS = "\t;,| "  # on a tie the first wins; a space stands for any run of blanks

_EXPONENT = r"(?:[eEdD][+-]?[0-9]+)?"
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}'’\xa0\u202f\u2009][0-9]{{3}})+)"
        rf"(?:[{mark}][0-9]*)?|[{mark}][0-9]+){_EXPONENT}"
    )
    for mark, group in (".,", ",.")
}
_SPELLING = {c: unicodedata.normalize("NFKC", chr(c)) for c in range(0xFF0B, 0xFF1A)}
_SPELLING |= {ord("−"): "-", ord("–"): "-"}
_MISSING = re.compile(r"|[-.?–—]+|#.*[!?]|#?n/?a|[+-]?(nan|inf|infinity)|null|none", re.I)
_UNIT = re.compile(r"[(\[].*[)\]]|-?")
_DRESSED = re.compile(r"\W*[0-9][0-9.,/^eE+ ]*(?<![eE])\W?[^\W\d]{0,3}\W?")  # $5, 5%, 5 kg, 1/2
_GARBLED = re.compile(r"[-+0-9.,]+")
_TOTAL = re.compile(r"((grand )?totals?|sum|mean|average)\W*", re.I)
_INDEX = ("", "#", "Unnamed: 0", "rownames")  # what pandas and R put over their row numbers
_IGNORED = re.compile(r"""[\s,;|"]*$|\s*```|[\s|:-]*---[\s|:-]*$""")
_COMMENT = re.compile(r"\s*[#%]+(?: |$)")


@dataclass(frozen=True)
class _Layout:
    separator: str
    names: list[str]  # one for every cell of a row; empty where the header has none
    start: int  # the first line of data, among those kept
    labelled: bool  # the first column may name the rows


def read_table(
    path: str | Path, *, response: str | None = None, columns: Sequence[str] | None = None
) -> Table:
    """The numbers of a text table. With `columns`, only those are read.

    Columns of a table without a header are named 1, 2, and so on.
    """
    wanted = list(dict.fromkeys([*(columns or ()), *([] if response is None else [response])]))
    try:
        names, values = _read(_text(Path(path)), wanted, only=columns is not None)
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None
    return Table(Path(path).name, tuple(names), values, response)


def _text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise UsageError("it is not UTF-8 text; save it as CSV in UTF-8") from None
    except OSError as error:
        raise UsageError(f"cannot read it ({error.strerror})") from None
    if len(text) > MAX_CHARACTERS:
        raise UsageError(f"it is past the limit of {MAX_CHARACTERS:,} characters")
    if "\0" in text:
        raise UsageError("it holds null bytes, so it is not UTF-8 text; save it as CSV in UTF-8")
    return text


def _read(text: str, wanted: list[str], *, only: bool) -> tuple[list[str], NDArray[np.float64]]:
    every = text.split("\n")
    numbers = [i for i, line in enumerate(every, 1) if not _IGNORED.match(line)]
    remarks = {i for i in numbers if _COMMENT.match(every[i - 1])}
    numbers = [i for i in numbers if i not in remarks]
    if not numbers:
        raise UsageError("it is empty")
    lines = [every[i - 1] for i in numbers]
    remark = _COMMENT.sub("", every[numbers[0] - 2], 1) if numbers[0] - 1 in remarks else ""
    layout = _layout(lines, numbers, remark, wanted)
    lines, numbers, names = lines[layout.start :], numbers[layout.start :], layout.names
    for name in wanted:
        if name not in names:
            raise UsageError(f"it has no column {name!r}{nearest(name, filter(None, names))}")
    if not lines:
        raise UsageError("it has no rows of numbers")
    if _TOTAL.fullmatch(last := _cells(lines[-1], layout.separator)[0]):
        raise UsageError(f"its last row, {last!r}, seems to sum up the others; delete it")

    used = [j for name in wanted for j, other in enumerate(names) if other == name]
    if not only:
        labels = layout.labelled and names[0] not in wanted and _has_labels(lines, layout)
        sample = [_cells(line, layout.separator) for line in _sample(lines)]
        used = [
            j
            for j in range(labels, len(names))
            if names[j] or any(row[j : j + 1] not in ([], [""]) for row in sample)
        ]
    for name, count in Counter(names[j] for j in used).items():
        if not name:
            column = next(j for j in used if not names[j]) + 1
            raise UsageError(f"column {column} has values but no name; give it one")
        if count > 1:
            raise UsageError(f"{count} columns are named {name!r}; give each its own name")
    values = _plain_values(lines, layout, used)
    if values is None:
        values = _spelt_values(lines, numbers, layout, used)
    return [names[j] for j in used], values


def _sample(lines: list[str]) -> list[str]:
    sizes = accumulate(map(len, lines[:300]))
    return lines[: max(8, sum(size < 30_000 for size in sizes))]


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = line.replace("\t", " ").strip(" ")
    elif separator == "|":
        line = line.strip().removeprefix("|")
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:  # a cell of absurd length, which is then no number
        return [line]
    return [cell.strip() for cell in cells]


def _marks(cell: str) -> str:
    """The decimal marks under which `cell` is a number."""
    cell = cell if cell.isascii() else cell.translate(_SPELLING)
    return "." * bool(_NUMBER["."].fullmatch(cell)) + "," * bool(_NUMBER[","].fullmatch(cell))


def _separator(lines: list[str]) -> str:
    """The one that puts the most digits into cells that are numbers."""

    def score(separator: str) -> tuple[int, int]:
        rows = [_cells(line, separator) for line in lines]
        digits = sum(sum(map(str.isdigit, c)) for row in rows for c in row if _marks(c))
        return digits, sum(len(row) > 1 for row in rows if any(map(_marks, row)))

    return max(SEPARATORS, key=score)


def _layout(lines: list[str], numbers: list[int], remark: str, wanted: list[str]) -> _Layout:
    sample = _sample(lines)
    separator = _separator([line[:2000] for line in sample[(len(sample) + 1) // 3 :]])
    rows = [_cells(line, separator) for line in sample]
    found = [{j for j, cell in enumerate(row) if _marks(cell)} for row in rows]
    data = [i for i, places in enumerate(found) if places]
    if not data:
        raise UsageError("it has no rows of numbers")
    later = data[len(data) // 3 :]  # clear of any title that holds a number
    widths, overall = Counter(len(rows[i]) for i in later), Counter(map(len, rows))
    width = max(widths, key=lambda count: (widths[count], overall[count]))
    counts = Counter(j for i in later for j in found[i] if j < width)
    most = max(counts.values(), default=0)
    numeric = {j for j, count in counts.items() if 2 * count >= most}
    first = next((i for i in data if numeric <= found[i]), data[0])

    def is_header(i: int) -> bool:
        row = rows[i]
        if any(not _marks(name) for name in wanted) and set(wanted) <= set(row):
            return True
        if row[0] in _INDEX and row[1:] == [str(j) for j in range(max(2, width - 1))]:
            return True
        named = [cell for j, cell in enumerate(row) if j in numeric or j >= width] or row
        words = [cell for cell in row if not _is_no_name(cell)]
        if all(map(_is_no_name, named)) and len(row) == width:
            return False
        if separator == " " and len(row) != width:  # a title, unless over R's quoted row names
            return len(row) == width - 1 and sample[first].lstrip().startswith('"')
        return not found[i] and len(words) >= min(2, len(numeric)) and _fills(row, numeric)

    headers = [i for i in reversed(range(first)) if is_header(i)]
    header = next((i for i in headers if set(wanted) <= set(rows[i])), next(iter(headers), None))
    if header is None and 0 not in numeric and rows[first][0] in _INDEX and rows[-1][0]:
        header = first  # numbers for names, over a corner left blank
    if header is None:
        # A row above the first complete one is a title only if it cannot be damaged data.
        start = next(i for i in range(first + 1) if i == first or _is_data(rows[i], width))
        _refuse_doubtful_top(rows[:start], rows[start:], numeric, separator, numbers[start])
        names = _cells(remark, separator) if start == 0 else []
        if len(names) != width or any(_marks(name) or name.endswith(":") for name in names):
            filled = [any(row[j : j + 1] > [""] for row in rows[start:]) for j in range(width)]
            names = [str(j + 1) if filled[j] else "" for j in range(width)]
        return _Layout(separator, names, start, labelled=0 not in numeric)

    names, start = rows[header], header + 1
    twin = rows[header - 1] if header and numbers[header - 1] + 1 == numbers[header] else []
    # Two full rows of single words: the second may be damaged data, or hold units.
    full = len(twin) == width > 1 and separator != " " and all(c and " " not in c for c in twin)
    if full and not found[header - 1] and not (wanted and set(wanted) <= set(names)):
        raise UsageError(
            f"line {numbers[header - 1]} and line {numbers[header]} could each be the header; "
            "delete one of them"
        )
    if len(names) == width - 1 and separator != "," and sample[first].lstrip().startswith('"'):
        names = ["", *names]
    if start < first and any(cell[:1] in ("(", "[") for cell in rows[start]):
        start += all(map(_UNIT.fullmatch, rows[start]))
    return _Layout(separator, names, start, labelled=0 not in numeric or names[0] in _INDEX)


def _is_no_name(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell) or _UNIT.fullmatch(cell) or _GARBLED.fullmatch(cell))


def _fills(row: list[str], numeric: set[int]) -> bool:
    """Whether `row` is more than a heading that spans several columns."""
    return 2 * sum(map(bool, row)) > len(numeric) or sum(map(bool, row)) == len(row)


def _is_data(row: list[str], width: int) -> bool:
    damaged = [bool(_MISSING.fullmatch(cell) or _GARBLED.fullmatch(cell)) for cell in row]
    if all(damaged) or (len(row) == width > 1 and all(row) and all(damaged[1:])):
        return True
    return any(map(_marks, row)) and (len(row) == width or bool(_marks(row[0])))


def _refuse_doubtful_top(
    titles: list[list[str]], rows: list[list[str]], numeric: set[int], separator: str, line: int
) -> None:
    """A table that seems to have no header, but can be read in a second way."""
    top, whole = rows[0], re.compile(r"[+-]?[0-9]+").fullmatch
    pairs = all(len(row) <= 2 and whole(row[0]) and row[-1][:1].isdigit() for row in rows)
    if titles and separator == "," and pairs and all(whole(row[-1]) for row in rows):
        raise UsageError(
            f"line {line} may be two columns, or one with a decimal comma; "
            "name both columns, or write decimal points"
        )
    counts = len(top) > 2 and top in ([str(j + k) for j in range(len(top))] for k in (0, 1))
    decimals = {j for row in rows[1:] for j, cell in enumerate(row) if not whole(cell)}
    if 0 not in numeric or (counts and numeric <= decimals):
        raise UsageError(
            f"line {line} may be a header or a row of data; "
            "start the table with a header whose names are not numbers"
        )


def _has_labels(lines: list[str], layout: _Layout) -> bool:
    """Whether the first column names the rows. Categories, and numbers with units, do not."""
    if layout.names[0] in _INDEX:
        return True
    labels = [_cells(line, layout.separator)[0] for line in _sample(lines)]
    if len(set(labels)) < len(labels) or all(map(_DRESSED.fullmatch, labels)):
        return False
    return not (_marks(labels[0]) or _MISSING.fullmatch(labels[0]))


def _plain_values(lines: list[str], layout: _Layout, used: list[int]) -> NDArray[np.float64] | None:
    """By numpy's parser; None unless every row is whole and every number is plainly written."""
    separator, chosen = layout.separator, set(used)
    rows = [_cells(line, separator) for line in _sample(lines)]
    marks = {_marks(cell) for row in rows for j, cell in enumerate(row[:200]) if j in chosen}
    if separator == "|" or (separator == ";" and not marks & {".", ","}):
        return None
    if "," in marks and separator != ",":
        lines = [line.replace(".", "?").replace(",", ".") for line in lines]
    if separator == " " and not all(map(str.isascii, lines)):  # numpy splits at no-break spaces
        return None
    fields = [(f"f{j}", "f8" if j in chosen else "U1") for j in range(len(layout.names))]
    try:
        table = np.loadtxt(
            lines,
            fields,
            comments=None,
            delimiter=separator.strip(" ") or None,
            quotechar='"',
            ndmin=1,
        )
    except ValueError:
        return None
    values = np.column_stack([table[f"f{j}"] for j in used])
    if any(table[f"f{j}"].any() for j, name in enumerate(layout.names) if j and not name):
        return None
    return values if len(values) == len(lines) and np.isfinite(values).all() else None


def _spelt_values(
    lines: list[str], numbers: list[int], layout: _Layout, used: list[int]
) -> NDArray[np.float64]:
    """Cell by cell: reads grouped digits and typeset signs, and names the cell at fault."""
    names, seen = layout.names, dict[str, str]()
    named = max(j for j, name in enumerate(names) if name) + 1
    readings = {mark: np.full((len(lines), len(used)), np.nan) for mark in ".,"}
    for i, line in enumerate(lines):
        row, place = _cells(line, layout.separator), f"row {i + 1} (line {numbers[i]})"
        if len(row) < named and line.count('"') % 2:
            raise UsageError(f"{place} has a quoted cell that does not end on its line")
        if any(row[named:]) or (len(row) < named and layout.separator == " "):
            hint = "; is a comma both separator and decimal mark?" * (layout.separator == ",")
            raise UsageError(f"{place} has {len(row)} cells for {named} columns{hint}")
        for k, j in enumerate(used):
            cell = row[j] if j < len(row) else ""
            text = re.sub(r"(?<=[0-9]) (?=[0-9]{3})", "'", cell.translate(_SPELLING))
            marks, where = _marks(text), f"{place}, column {names[j]!r}"
            if not marks:
                fault = f"holds {cell[:40]!r}, which is not a number" if cell else "is empty"
                raise UsageError(f"{where} {fault}")
            for mark in marks:
                digits = re.sub(rf"[^-+0-9eEdD{mark}]", "", text).replace(mark, ".")
                readings[mark][i, k] = value = float(digits.lower().replace("d", "e"))
                if not math.isfinite(value):
                    raise UsageError(f"{where} holds {cell[:40]}, which is past 1.8e308")
            if len(marks) == 1:
                seen.setdefault(marks, f"{cell} in {where}")
            elif "," in text or ("." in text and layout.separator == ";"):
                seen.setdefault("either", f"{cell} in {where}")
    if "." in seen and "," in seen:
        raise UsageError(f"decimal points and commas are mixed: {seen['.']}, but {seen[',']}")
    if list(seen) == ["either"]:
        raise UsageError(
            f"{seen['either']} may have a decimal mark or a mark for thousands; "
            "drop the mark for thousands, or add a decimal place"
        )
    return readings["," if "," in seen else "."]
