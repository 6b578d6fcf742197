"""The manual's examples run, its links lead somewhere, and its map of the talks is true."""

import pkgutil
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from theorems import catalog

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=[str(x.relative_to(ROOT)) for x in PAGES])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [x for x in PAGES if blocks(x, "python")], ids=lambda x: x.stem)
def test_python_examples_run(page, tmp_path):
    (tmp_path / "example.py").write_text("\n".join(blocks(page, "python")))
    done = subprocess.run(
        [sys.executable, "example.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


COMMANDS = [
    match
    for page in PAGES
    for block in blocks(page, "sh")
    for match in re.findall(r"^theorems (.*?)  +# (?:exits )?(\d)\b", block, re.MULTILINE)
]


@pytest.mark.parametrize(("command", "code"), COMMANDS)
def test_commands_exit_as_stated(theorems, command, code):
    assert theorems(*shlex.split(command)).returncode == int(code)


@each_page
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\(([\w./-]+\.\w+)[#)]", page.read_text()):
        assert (page.parent / link).exists(), link


def test_every_row_of_the_map_names_claims_or_functions_that_exist():
    ids = {claim.id for id in catalog.IDS for claim in catalog.theorem(id).claims}
    lines = (ROOT / "docs" / "talks.md").read_text().splitlines()
    rows = [line.split(" | ")[-1] for line in lines if re.match(r"\| (?!in the talk)", line)]
    assert len(rows) > 60
    for row in rows:
        names = re.findall(r"`([\w.]+)`", row)
        assert names, row
        for name in set(names) - ids:
            assert name.startswith("numerics."), name
            assert pkgutil.resolve_name(name)
