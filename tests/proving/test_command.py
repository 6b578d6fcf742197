import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from theorems.cli.prove import command
from theorems.proving import DEFAULT_BUDGET


def run(*words):
    return CliRunner().invoke(command, words)


@pytest.mark.parametrize(
    ("words", "code", "verdict", "witness"),
    [
        (["log(1 + x) <= x", "--given", "x > -1"], 0, "proved", None),
        (["-tanh(x) <= 1"], 0, "proved", None),
        (["--given", "-1 <= x", "--given", "-x >= 0", "-x^2 >= x"], 0, "proved", None),
        (["n^2 >= n", "--integer", "n"], 0, "proved", None),
        (["n^2 >= -n"], 1, "refuted", {"n": "-1/2"}),
        (["log(x) <= x"], 3, "inconclusive", None),
    ],
)
def test_json_and_exit_codes(words, code, verdict, witness):
    result = run(*words, "--json")
    data = json.loads(result.stdout)
    [entry] = data["results"]
    assert (result.exit_code, data["format"], entry["id"]) == (code, 1, "prove")
    assert (entry["verdict"], entry["witness"]) == (verdict, witness)


def test_text_latex_and_help():
    assert run("1 + x <= exp(x)").stdout.startswith("proved  1 + x <= exp(x)")
    assert r"\begin{enumerate}" in run("1 + x <= exp(x)", "--latex").stdout
    assert str(DEFAULT_BUDGET) in run("--help").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["x >= 0", "--givn", "x > 1"], "--given"),
        (["x", ">=", "0"], "in quotes"),
        (["x >= 0", "--json", "--latex"], "choose"),
        ([], "STATEMENT"),
    ],
)
def test_misuse(words, message):
    result = run(*words)
    assert result.exit_code == 2
    assert message in result.output


def test_proving_loads_neither_sympy_nor_numpy():
    code = "import sys; from theorems.proving import prove; prove('1 + x <= exp(x)'); "
    code += "print({'sympy', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
