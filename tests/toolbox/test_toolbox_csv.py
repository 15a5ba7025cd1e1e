"""Tables as people save them give the clean table's array, or a message that finds the cause."""

import ml_dtypes
import numpy as np
import pytest
from harness import DTYPES, LazuliError, sample
from numpy.testing import assert_array_equal
from toolbox_files import csv_load, csv_save

TABLE = np.array([[1.5, 2, 3000.25], [-4, 0.125, 1234567]])
BODY = "1.5,2,3000.25\n-4,0.125,1234567\n"
CLEAN = "a,b,c\n" + BODY
GERMAN = CLEAN.replace(",", ";").replace(".", ",")

SAME = {
    "no header": BODY,
    "header": CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "mark before a number": "\ufeff" + BODY,
    "Latin-1": "Größe,°C,µ\n".encode("latin-1") + BODY.encode(),
    "other scripts": "高さ,幅,λ\n" + BODY,
    "title": "Results of 2024\n" + CLEAN,
    "title without a header": "Results\nof May\n" + BODY,
    "title with a number first": "2024 results\n\n" + CLEAN,
    "padded title": "Results,,\n,,\n" + CLEAN,
    "title with other separators": "Sales; May | 3, 4\n\n" + CLEAN,
    "details": "Exported by,someone\nRows,2\n\n" + CLEAN,
    "groups": "Size,,Price\n" + CLEAN,
    "units": "a,b,c\n[m],,(s)\n" + BODY,
    "header of two lines": 'a,"b\n(m)","c, ""d"""\n' + BODY,
    "comments": '# made by "a\n# a,b,c\n1.5,2,3000.25\n# 7,7,7\n-4,0.125,1234567\n#\n',
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "some trailing separators": CLEAN.replace("25\n", "25,,\n"),
    "empty first column": ",a,b,c\n,1.5,2,3000.25\n,-4,0.125,1234567\n",
    "quotes": '"a","b","c"\n"1.5","2"," 3000.25 "\n"-4","0.125","1234567"\n',
    "spaces": CLEAN.replace(",", " , "),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": "   a     b        c\n 1.5     2  3000.25 \n  -4 0.125  1234567\n",
    "semicolons": CLEAN.replace(",", ";"),
    "stated separator": "sep=;\n" + GERMAN,
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "decimal commas in quotes": '"1,5",2,"3000,25"\n-4,"0,125",1234567\n',
    "thousands": '1.5,2,"3,000.25"\n-4,0.125,"1,234,567"\n',
    "German thousands": "1,5;2;3.000,25\n-4;0,125;1.234.567\n",
    "French thousands": "1,5;2;3\u00a0000,25\n-4;0,125;1\u202f234\u202f567\n",
    "Swiss thousands": "1.5;2;3'000.25\n-4;0.125;1'234'567\n",
    "spellings": "+15e-1,2.,3.00025E+03\n\u22124,.125,01234567\n",
}


@pytest.fixture
def load(cx, tmp_path):
    def loaded(contents, **options):
        path = tmp_path / "t.csv"
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return csv_load(cx, path, **options)

    return loaded


@pytest.mark.parametrize("case", SAME)
def test_the_same_array(load, case):
    assert_array_equal(load(SAME[case]), TABLE, strict=True)


@pytest.mark.parametrize(
    ("text", "options", "want"),
    [
        ("sep=,\nx\n1\n2.5\n", {}, [1, 2.5]),
        ("Title of 2024\n\nx\n1\n\n2\n", {}, [1.0, 2]),
        ("1,5\n2,25\n", {}, [[1.0, 5], [2, 25]]),
        ("100 200\n", {"separator": b" "}, [[100.0, 200]]),
        ("1,2,3\n", {}, [[1.0, 2, 3]]),
        ("1.234\t5.678\n", {}, [[1.234, 5.678]]),
        ("1,234;0,5\n", {}, [[1.234, 0.5]]),
        ("1.234;1.234,5\n", {}, [[1234, 1234.5]]),
        (",a\n0,5\n1,7\n", {}, [[0.0, 5], [1, 7]]),
        ("NaN,-inf,Infinity,1e-999\n", {}, [[np.nan, -np.inf, np.inf, 0]]),
        ("x\n1,5\n2\n", {"decimal": b","}, [1.5, 2]),
        ('"1,234",2\n', {"decimal": b","}, [[1.234, 2]]),
        ('"1,234",2\n', {"decimal": b"."}, [[1234.0, 2]]),
        ("x\n1,5\n", {"separator": b","}, [[1.0, 5]]),
        ('5" pipes\n0,1\n7,8\n', {"start": 3}, [[7.0, 8]]),
        ("a,b,c\n,NA,1\n2,#N/A,\n", {"missing": True}, [[np.nan, np.nan, 1], [2, np.nan, np.nan]]),
        ('x\n1\n""\n3\n', {"missing": True}, [1, np.nan, 3]),
        ("9007199254740993\n", {"dtype": "int64"}, [9007199254740993]),
        ("1.00000005960464478\n", {"dtype": "float32"}, np.float32([1 + 2**-23])),
        ('Log\nday,v,note\n2024-01-02,7,"a, b"\nMay,8,\n', {"columns": ["v"]}, [7.0, 8]),
        (GERMAN, {"columns": ["c", "a"]}, TABLE[:, [2, 0]]),
        ("T,t,Price\n1,2,3\n", {"columns": ["t", "price"]}, [[2.0, 3]]),
        ("Price\n\nday,price\n1,2\n", {"columns": ["Price"]}, [2.0]),
        ("# a,b\n1,2\n", {"columns": ["b"]}, [2.0]),
        ("a,b\nm,s\n1,2\n", {"columns": ["b"], "start": 3}, [2.0]),
    ],
)
def test_other_tables(load, text, options, want):
    assert_array_equal(load(text, **options), np.array(want), strict=True)


@pytest.mark.parametrize(
    ("contents", "options", "words"),
    [
        ("", {}, "it is empty"),
        ("a,b\n\n", {}, "no numbers"),
        ("1,2\n".encode("utf-16"), {}, "UTF-16"),
        (b"PK\3\4\x14\0\0\0", {}, "spreadsheet"),
        ("1,2\n3,4\n5\0", {}, "zero byte"),
        ("about 1,2\n3,4\n", {}, "line 1, column 1: 'about 1' is not a number"),
        ("a,b\r\n\r\n1,x\r\n3,4\r\n", {}, "line 3, column 2: 'x' is not"),
        ('"a\nb",c\n1,2\n3,\x1b[0m\n', {}, "line 4, column 2: '?[0m' is not"),
        ("a,b\nerror,error\n3,4\n", {}, "line 2, column 1: 'error'"),
        ("1,x\nnote\n3,4\n", {}, "line 1, column 2: 'x'"),
        ("1,x\n\na,b\n3,4\n", {}, "line 1, column 2: 'x'"),
        ("x\nunknown\n3\n", {}, "line 2, column 1: 'unknown'"),
        ("5 kg\n6\n", {}, "line 1, column 1: '5 kg'"),
        ("€5\n6\n", {}, "line 1, column 1: '€5'"),
        ("#DIV/0!\n6\n", {}, "line 1, column 1: '#DIV/0!'"),
        ("n/a\n6\n", {}, "line 1, column 1: the value is missing"),
        ("name,2020,2021\n1,2,3\n", {}, "option start"),
        ("day,v\n2024-01-02,7\n", {}, "line 2, column 1: '2024-01-02' is not a number; choose"),
        ("1,2\nTotal,2\n", {}, "line 2, column 1: 'Total'"),
        ("1,2\na,b\n3,4\n", {}, "line 2, column 1: 'a'"),
        ("0x10,1\n", {}, "'0x10' is not"),
        ("1,,3\n", {}, "line 1, column 2: the value is missing"),
        ('x\n1\n""\n', {}, "line 3, column 1: the value is missing"),
        ("1,2,3\n4,5\n", {}, "line 2, column 3: the row has 2 values, but line 1 has 3"),
        ("1,2,3\n4,5\n", {"missing": True}, "the row has 2 values"),
        ("a,b\n1,5,2,5\n", {}, "line 2, column 3: the row has 4 values, but the header on line 1"),
        ("a,b,c\n1,2\n", {}, "the row has 2 values, but the header"),
        ("1,5\n2\n", {}, "option decimal"),
        ("x\n1,5\n2,25\n", {}, "line 2, column 1: '1,5' may be one number or several"),
        ("1 500\n2 250\n", {}, "'1 500' may be one number or several"),
        ("Net price\n1 500,5\n", {"decimal": b","}, "'1 500,5' may be one number or several"),
        ("1,234;2\n", {}, "line 1, column 1: '1,234' may have thousands or decimals"),
        ("2;1.234\n", {}, "line 1, column 2: '1.234' may have thousands"),
        ("1,5;1.234\n", {}, "'1.234' may have thousands"),
        ('1.5,"1,234"\n', {}, "'1,234' may have thousands"),
        ("1.5;2\n3;4,5\n", {}, "line 2, column 2: '4,5' has a decimal comma, but '1.5' on line 1"),
        ("1.5;2\n", {"decimal": b","}, "'1.5' is not a number with a decimal comma"),
        ('"Best" runs\n1,2\n3,"4"\n', {}, "line 1, column 1: a quote is out of place"),
        ('1,2\n3,"4\n5,6\n', {}, "line 2, column 2: a quote is never closed"),
        ("1e999\n", {}, "too large for float64"),
        ("1e39\n", {"dtype": "float32"}, "too large for float32"),
        ("-9007199254740993\n", {}, "more digits than float64 holds"),
        ("1.5\n", {"dtype": "int64"}, "not a whole number"),
        (f"{2**63}\n", {"dtype": "int64"}, "too large for int64"),
        (CLEAN, {"columns": ["a", "z", "b"]}, "no column is named 'z'"),
        ("a,a\n1,2\n", {"columns": ["a"]}, "line 1, column 2: a second column is named 'a'"),
        ("aB,Ab\n1,2\n", {"columns": ["ab"]}, "a second column is named 'ab'"),
        ("v,w\n1,5,2\n", {"columns": ["w"]}, "the row has 3 values"),
        ("u,v,w\n1,2\n", {"columns": ["u"]}, "the row has 2 values"),
        pytest.param("1," * 50000 + "1\n" * 50000, {}, "line 2, column 2", id="one wide row"),
    ],
)
def test_a_refusal_finds_the_cause(load, contents, options, words):
    with pytest.raises(LazuliError) as caught:
        load(contents, **options)
    assert caught.value.status == "LZ_ERROR_FILE"
    assert "t.csv: " in caught.value.message
    assert words in caught.value.message


@pytest.mark.parametrize("delimiter", [",", " ", "\t", ";"])
def test_what_numpy_writes(cx, tmp_path, delimiter):
    values = np.random.default_rng(0).normal(size=(300, 4)) * np.logspace(-300, 300, 4)
    np.savetxt(tmp_path / "t.csv", values, delimiter=delimiter, header="a b", footer="end")
    assert_array_equal(csv_load(cx, tmp_path / "t.csv"), values, strict=True)


@pytest.mark.parametrize("dtype", [*DTYPES[:-2], ml_dtypes.bfloat16])
def test_numpy_reads_every_bit_back(cx, tmp_path, dtype):
    dtype = np.dtype(dtype)
    values = np.random.default_rng(0).integers(0, 256, (50, 3 * dtype.itemsize), "u1").view(dtype)
    values = sample(dtype, (50, 3)) if dtype.kind == "b" else values
    csv_save(cx, tmp_path / "t.csv", values)
    wide = dtype if dtype.kind in "biu" or dtype.itemsize > 2 else np.dtype("f4")
    read = np.loadtxt(tmp_path / "t.csv", "u1" if dtype.kind == "b" else wide, delimiter=",")
    assert_array_equal(read, values.astype(wide))


def test_the_text_that_is_written(cx, tmp_path):
    csv_save(cx, tmp_path / "t.TSV", np.float32([[0.1, -0.0, 7], [np.nan, -np.inf, 1e20]]))
    assert (tmp_path / "t.TSV").read_text() == "0.1\t-0.0\t7.0\nnan\t-inf\t1e+20\n"
    column = np.array([0.1 + 0.2, 2.0**55 + 8, 1.234])
    csv_save(cx, tmp_path / "t.csv", column)
    assert_array_equal(csv_load(cx, tmp_path / "t.csv"), column, strict=True)


@pytest.mark.parametrize(
    ("values", "words"), [(np.ones(2, "c8"), "complex"), (np.ones((1, 2, 3)), "two axes")]
)
def test_what_is_no_table_leaves_the_file_alone(cx, tmp_path, values, words):
    (tmp_path / "t.csv").write_text("old")
    with pytest.raises(LazuliError, match=words):
        csv_save(cx, tmp_path / "t.csv", values)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
