"""Documents to display. Their numbers are made up: nothing here is checked."""

import numpy as np
import pytest

from theorems import Figure, Graph, Heatmap, Listing, Result, Series
from theorems.claims.result import NearMiss, Tightness, plain
from theorems.reporting.report import write_report

AWKWARD = (
    'a_b 5% R&D <script>alert(1)</script> "q" [red]x[/red] '
    "\\input{nothing} #1 ~ ^ { é ≤ η 中 \x1b[2J"
)
M = 2.0 ** np.arange(11)


def step(text, latex, status, reason="", **more):
    blank = {"kind": "inequality", "detail": "", "tested_by": None}
    return blank | {"text": text, "latex": latex, "status": status, "reason": reason} | more


def make_document():
    decay = Figure(
        "Error against `m`",
        "The error stays under `2/sqrt(m)`.",
        "steps `m`",
        "error",
        [
            Series("measured", M, 1.5 / M**0.5, low=1.3 / M**0.5, high=1.7 / M**0.5),
            Series("bound `2/sqrt(m)`", M, 2 / M**0.5, "line"),
            Series("near miss `2/m`", M, 2 / M, "dashed"),
        ],
    )
    steps = [
        step(
            "a <= b", r"a \le \frac{b}{2}", "cited", "Hölder", tested_by="toy.step", test="proved"
        ),
        step("the sum is finite", "", "cited", kind="argument"),
        step("err <= 2/sqrt(m)", r"\mathrm{err} \le \frac{2}{\sqrt{m}}", "checked", "put `b = 4`"),
    ]
    rate = Result(
        "toy.rate",
        "supported",
        "no violation in 400 cases; the closest is at m = 4, to 2e-7",
        formula="err <= 2/sqrt(m)",
        title="The error falls like `m^(-1/2)`.",
        ranges={"m": "integers from 1 to 1024"},
        given=["m >= 1"],
        tightness=Tightness("ratio", 0.75, {"m": 4, "atoms": np.eye(9) / 3}),
        notes=["400 cases"],
        near_misses=[NearMiss("a faster rate", "err <= 2/m", "refuted", "at m = 2: 1.06 > 1")],
        derivation={
            "status": "checked",
            "reason": "",
            "counts": {"checked": 1, "partial": 0, "cited": 2, "failed": 0},
            "steps": steps,
        },
        figures=[decay],
        command="theorems check toy.rate --seed 0",
    )
    sentence = {"text": "x^2 >= 0 is a square", "latex": r"${x}^{2} \ge 0$ is 100\% a square"}
    proof = {"verdict": "proved", "steps": [sentence]}
    long = " + ".join(f"{k}*alpha^{k}/(1 + n)" for k in range(2, 14))
    results = [
        rate,
        Result("toy.step", "proved", "by one square", formula=f"0 <= {long}", proof=proof),
        Result(
            "toy.printed",
            "refuted",
            "at m = 1: the error is 1.5, the bound 1",
            {"m": 1, "noise": [0.5, 0.25]},
            "err <= 1/sqrt(m)",
            expect="rejected",
            tightness=Tightness("gap", float("inf")),
            replay_command="theorems check toy.printed --seed 0 " + "--set m=1 " * 15 + "--jobs 1",
        ),
        Result(
            AWKWARD,
            "error",
            AWKWARD,
            {AWKWARD: AWKWARD},
            AWKWARD,
            title=f"{AWKWARD} `{AWKWARD}` `é_1 <= 中`",
            traceback=f"Traceback:\n  {AWKWARD}",
            file="folder/my claims_%&.py",
            figures=[Figure(AWKWARD, AWKWARD, "$x", "`y` $", [Series("=" + AWKWARD, M, M)])],
            command=AWKWARD,
        ),
    ]
    heatmap = Heatmap("ratio", [1, 10, 100], [0.1, 0.2], [[1, 2, 3], [4, np.nan, 6]])
    theorem = {
        "id": "toy",
        "title": r"A toy rate in $\ell_p$",
        "statement": r"""For $f \in A_1(\mathcal{D})$, at $5 or $6,
        $$\|f_m\| \le C \Bigl(1 + \sum_{k=1}^m t_k^p\Bigr)^{-1/p}, \qquad \log n \ge 0.$$

        Also $$\begin{aligned} a &= b \\ c &\le \arg\min_x g(x). \end{aligned}$$""",
        "hypotheses": [r"$\text{<script>alert(1)</script>}$ $\input{nothing}$ $a%b$ $\frac{a$"],
        "source": AWKWARD,
        "remarks": [r"$\href{https://example.invalid}{x}$"],
        "claims": ["toy.rate", "toy.step", "toy.printed"],
        "exhibits": [
            Figure("A map", "It rises.", "`n`", "`t`", y_scale="linear", heatmap=heatmap),
            Graph("A path", "One edge is in doubt.", "abc", [("a", "b")], [("b", "c")]),
            Listing("A fit", "Two terms.", ["term", "`beta`"], [["[a_1]", -0.25], ["=1+1", 3e-9]]),
        ],
        "errata": [
            {
                "printed": "$C = 1$ serves.",
                "why": "It fails at $m = 1$.",
                "repair": "Take $C = 2$.",
                "rejected": "toy.printed",
                "repaired": "toy.rate",
            }
        ],
        "command": "theorems report toy -o report",
    }
    return plain({"format": 1, "results": results, "theorems": [theorem]})


@pytest.fixture
def document():
    return make_document()


@pytest.fixture
def statements(document):
    """What `theorems show` prints: the same claims, before any run."""
    kept = ("id", "formula", "title", "ranges", "given", "expect", "derivation", "near_misses")
    for result in (results := document["results"][:3]):
        result["near_misses"] = [m | {"verdict": None, "reason": ""} for m in result["near_misses"]]
    results = [{key: result[key] for key in kept} | {"verdict": None} for result in results]
    return document | {"results": results, "theorems": [document["theorems"][0] | {"exhibits": []}]}


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """The directory of a report on `document`. Tests must not change it."""
    return write_report(make_document(), tmp_path_factory.mktemp("report")).parent
