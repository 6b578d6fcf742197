import numpy as np
import pytest

from theorems import UsageError
from theorems.cli import tables

CLEAN = "m,error,x\n1,0.5,1234.5\n2,0.25,-3\n4,0.125,12000\n"
VALUES = [[1, 0.5, 1234.5], [2, 0.25, -3], [4, 0.125, 12000]]
BODY = CLEAN.partition("\n")[2]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return tables.read_table(path, **options)

    return read


SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": "  " + CLEAN.replace(",", "   ").replace("\n", " \n "),
    "comma and space": CLEAN.replace(",", ", "),
    "decimal commas": GERMAN,
    "decimal commas and spaces": GERMAN.replace(";", " "),
    "quoted decimal commas": 'm,error,x\n1,"0,5","1234,5"\n2,"0,25",-3\n4,"0,125",12000\n',
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').replace("12000", '"12,000"'),
    "thousands points": GERMAN.replace("1234", "1.234").replace("12000", "12.000"),
    "thousands spaces": GERMAN.replace("1234", "1\xa0234").replace("12000", "12 000"),
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Run 7 of 2024\n\n" + CLEAN,
    "padded title": "Results;;\n;;\n" + GERMAN,
    "title with commas": "Errors, as measured, by step\n" + CLEAN,
    "metadata": "sep=,\nseed,7,\nrows,3,\n" + CLEAN,
    "units": CLEAN.replace("x\n", "x\n[1],(mm),-\n"),
    "blank lines": "\n" + CLEAN.replace("\n", "\n  \n") + ",,\n",
    "comments": "# made today\n" + CLEAN.replace("\n2", "\n# again\n2"),
    "numpy's header": "# " + CLEAN.replace(",", " "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "markdown": "| m | error | x |\n|---|--:|---|\n|1|0.5|1234.5|\n|2|.25|-3|\n|4|.125|12000|\n",
    "spellings": CLEAN.replace("-3", "−３").replace("12000", "+1.2D4"),
    "row labels": 'run,m,error,x\na 1,1,0.5,1234.5\nb,2,0.25,-3\n"c,d",4,0.125,12000\n',
    "pandas": ",m,error,x\n0,1,0.5,1234.5\n1,2,0.25,-3\n2,4,0.125,12000\n",
    "R": '"m" "error" "x"\n"1" 1 0.5 1234.5\n"2" 2 0.25 -3\n"3" 4 0.125 12000\n',
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_every_form_gives_the_clean_table(read, text):
    table = read(text, response="error")
    assert (table.name, table.columns) == ("data.csv", ("m", "error", "x"))
    assert table.values.tolist() == VALUES
    assert table.target.tolist() == [0.5, 0.25, 0.125]
    assert read(text).values.tolist() == VALUES


@pytest.mark.parametrize("text", [BODY, "A title\n" + BODY, BODY.replace(",", " ")])
def test_columns_without_a_header_are_numbered(read, text):
    table = read(text, response="2")
    assert (table.columns, table.values.tolist()) == (("1", "2", "3"), VALUES)


@pytest.mark.parametrize(
    ("text", "columns", "values"),
    [
        ("x\n1.5\n2\n", ("x",), [[1.5], [2]]),
        ("Run 7 of 2024\na,b\n13,67\n", ("a", "b"), [[13, 67]]),
        ("1,2\n", ("1", "2"), [[1, 2]]),
        (",0,1\n0,5.5,6\n1,7,8\n", ("0", "1"), [[5.5, 6], [7, 8]]),
        ("a\tb\n1.234\t5.678\n", ("a", "b"), [[1.234, 5.678]]),
    ],
)
def test_small_tables(read, text, columns, values):
    table = read(text)
    assert (table.columns, table.values.tolist()) == (columns, values)


def test_only_the_chosen_columns_need_be_numbers(read):
    table = read("note,error,m,gap\nok,0.5,1,\nok,0.25,2,?\n", columns=["m", "error"])
    assert (table.columns, table.values.tolist()) == (("m", "error"), [[1, 0.5], [2, 0.25]])


REFUSED = {
    "empty file": ("\n", "is empty"),
    "header alone": ("m,error\n", "no rows of numbers"),
    "empty cell": (CLEAN.replace("0.25", ""), r"row 2 \(line 3\), column 'error' is empty"),
    "word": (CLEAN.replace("-3", "oops"), r"row 2 \(line 3\), column 'x' holds 'oops'"),
    "nan": (CLEAN.replace("0.125", "nan"), "row 3 .* column 'error' holds 'nan'"),
    "overflow": (CLEAN.replace("-3", "1e999"), "row 2 .* column 'x' .* past 1.8e308"),
    "first cell": (CLEAN.replace("\n1,", "\nl,"), "row 1 .* column 'm' holds 'l'"),
    "first row, no header": (BODY.replace("0.5", "O.5"), "row 1 .* column '2' holds 'O.5'"),
    "first row missing": (CLEAN.replace("1,0.5,1234.5", "NA,NA,NA"), "row 1 .* holds 'NA'"),
    "first row of words": (CLEAN.replace("1,0.5,1234.5", "a,b,c"), "line 1 .* line 2"),
    "garbled, one column": ("x\n1.2.3\n15\n", "row 1 .* holds '1.2.3'"),
    "missing, by a label": ("run,x\na,NA\nb,64\n", "row 1 .* holds 'NA'"),
    "short first row": (BODY.replace(",1234.5", ""), "row 1 .* column '3' is empty"),
    "spreadsheet error": (CLEAN.replace("\n2,", "\n#N/A,"), "row 2 .* holds '#N/A'"),
    "short row": (CLEAN.replace(",-3", ""), "row 2 .* column 'x' is empty"),
    "long row": (CLEAN.replace("-3", "-3,5"), "row 2 .* 4 cells for 3 columns"),
    "gap among spaces": ("a b c\n1 2 3\n4 6\n7 8 9\n", "row 2 .* 2 cells for 3 columns"),
    "commas for both": ("m,error\n1,0,5\n2,0,25\n", "both separator and decimal mark"),
    "one column or two": ("x\n1,5\n2,25\n", "two columns, or one with a decimal comma"),
    "thousands or decimals": ("a;b\n1,234;5\n2,500;6\n", "1,234 in row 1 .* thousands"),
    "points among semicolons": ("a;b\n1.234;5\n2.500;6\n", "1.234 in row 1 .* thousands"),
    "mixed marks": ("a;b\n1,5;2\n3;2.5\n", "mixed: 2.5 in row 2 .* 1,5 in row 1"),
    "years": ("land,2019,2020\nA,1,2\nB,3,4\n", "header or a row of data"),
    "pandas' names": ("0,1,2\n.5,.1,.2\n.3,.4,.6\n", "header or a row of data"),
    "same names": ("a,a\n1,2\n", "2 columns are named 'a'"),
    "no name": ("a,,c\n1,2,3\n", "column 2 has values but no name"),
    "categories": ("sex,y\nf,1\nm,2\nf,3\n", "column 'sex' holds 'f'"),
    "percentages": ("share,y\n5%,1\n7%,2\n", "column 'share' holds '5%'"),
    "total": ("run,y,z\na,1,1\nb,2,2\nTotal,3,3\n", "'Total'"),
    "cell of two lines": ('run,y,z\n"a\nb",1,1\nc,2,2\n', "quoted cell that does not end"),
    "second table": (CLEAN + CLEAN, "row 4 .* holds 'm'"),
    "latin-1": (CLEAN.replace("x", "é").encode("latin-1"), "not UTF-8"),
    "utf-16": (CLEAN.encode("utf-16-le"), "not UTF-8"),
}


@pytest.mark.parametrize(("text", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_names_the_cause(read, text, cause):
    with pytest.raises(UsageError, match=f"data.csv: .*{cause}"):
        read(text)


def test_a_misspelt_column_gets_the_nearest(read):
    with pytest.raises(UsageError, match="no column 'eror'; did you mean error"):
        read(CLEAN, response="eror")


def test_a_file_that_cannot_be_read(read, tmp_path, monkeypatch):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(UsageError, match="cannot read"):
            tables.read_table(path)
    monkeypatch.setattr(tables, "MAX_CHARACTERS", 20)
    with pytest.raises(UsageError, match="limit of 20 characters"):
        read(CLEAN)


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ","), (" ", "."), ("|", ".")])
def test_a_long_file_is_read_exactly_and_its_last_cell_is_checked(read, separator, mark):
    values = np.random.default_rng(0).standard_cauchy((2000, 4)) ** 9
    rows = [["a", "b", "c", "d"], *values.tolist()]
    text = "\n".join(separator.join(map(str, row)) for row in rows).replace(".", mark)
    assert np.array_equal(read(text).values, values)
    with pytest.raises(UsageError, match=r"row 2000 \(line 2001\), column 'd'"):
        read(text + "x")


def test_a_late_value_in_an_unnamed_column_is_not_dropped(read):
    with pytest.raises(UsageError, match=r"row 1001 .* 3 cells for 2 columns"):
        read("a,b,\n" + "1,2,\n" * 1000 + "1,2,3\n")


def test_published_data_agree_with_numpy(reference):
    for path in reference.glob("*.csv"):
        expected = np.loadtxt(path, delimiter=",", skiprows=1)
        assert np.array_equal(tables.read_table(path).values, expected)
