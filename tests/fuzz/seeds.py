"""The first inputs and the dictionary of each fuzzer, made from the project's own samples."""

import ast
import io
import json
import re
from pathlib import Path

import numpy as np
import safetensors.numpy

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
DTYPES = [np.dtype(code).name for code in "?bBhHiIqQefdFD"]
# What parameters without a default are given. Any other gets the matrix x.
USUAL = {
    "(6, 8)": "shape",
    "(3, 3)": "size",
    "(x, y)": "arrays tup",
    "i": "indices positions",
    "m": "condition",
    "v": "b",
    "linalg.lu_factor(x)": "lu_and_piv",
    "eye(3)": "matrix",
    "'heat'": "ramp",
    "int32": "dtype type1 type2",
    "0": "axis axis1 source start low",
    "1": "alpha angle down across axis2 destination shift pad_width index key",
    "3": "N n k reps repeats stop fill_value window_shape sigma value_sigma radius value_radius",
}
ARGUMENTS = {name: value for value, names in USUAL.items() for name in names.split()}
EDGES = "0 -1 2**31 2**56 2**63-1 -2**63 2**64-1 1e308 nan 1j [] (2**63-1,-2**63) (2**28,2**28)"
EDGES += " (2**63-1,2**63-1) x[0,0] x[:0] m z ones(2**56,int8) ones((2**28,2**28)) ones((2,)*8)"

# What takes the place of every x.
ARRAYS = "v t h m z x[:0,:0] x[:1,:1] ones((2**14,2**14),int8) ones((2**27,2**27))"


def manual():
    return "\n".join(page.read_text() for page in sorted((ROOT / "docs").glob("*.md")))


def whole_programs():
    for line in (DATA / "programs.txt").read_text().splitlines():
        if not line.startswith("#"):
            _, inputs, program = line.split(" | ", 2)
            groups = (group.split(": ") for group in inputs.split("; "))
            lines = [f"{name}: {form}" for names, form in groups for name in names.split()]
            yield "\n".join([*lines, program])


def signatures():
    """The names and parameters of the manual's tables, and of the toolbox's bindings."""
    for names, signature in re.findall(r"^\| (`[\w.`, ]+`) \| `\((.*)\)` \|$", manual(), re.M):
        yield re.findall(r"[\w.]+", names), signature
    for path in sorted((ROOT / "toolbox" / "language").glob("*.c")):
        code = path.read_text()
        for macro, words in re.findall(r'#define (\w+) (".*")', code):
            code = code.replace(f" {macro},", f" {words},")
        joined = re.sub(r'"\s+"', "", code)
        for name, signature in re.findall(r'\{"([\w.]+)\((.*?)\)"', joined):
            yield [name], signature


def calls(thorough):
    """A call of each function; and if thorough, with each argument at each extreme."""
    for names, signature in signatures():
        parts = [part.partition("=") for part in re.split(r", (?=[a-zA-Z*])", signature)]
        usual = {
            re.sub(r"\W.*", "", name): default or ARGUMENTS.get(name, "x")
            for name, _, default in parts
            if name[0] != "*"
        }
        variants = [(name, usual) for name in names]
        if thorough:
            others = [
                {key: array if value == "x" else value for key, value in usual.items()}
                for array in ARRAYS.split()
            ]
            edges = [{key: edge} for key in usual for edge in EDGES.split()]
            extremes = [base | edge for base in [usual, others[-1]] for edge in edges]
            variants += [(names[0], arguments) for arguments in others + extremes]
        for name, arguments in variants:
            yield f"{name}({', '.join(f'{key}={value}' for key, value in arguments.items())})"


def tested_programs():
    """The strings of the tests that have a call, a subscript or an operator in them."""
    for path in sorted((ROOT / "tests").rglob("test_*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            text = node.value if isinstance(node, ast.Constant) else None
            if isinstance(text, str) and len(text) < 500 and re.search(r"\w[(\[]| [-+*=] ", text):
                yield text


def language(thorough):
    yield from whole_programs()
    yield from re.split(r"\n(?=lz\.graph)", (DATA / "recording-format-1.lz").read_text())
    yield from dict.fromkeys(calls(thorough))
    yield "convert_color(t, 'rgb', 'hsv'); convolve_separable(x, v, v); iir(x, v, v)"
    yield from (DATA / "loops.lz").read_text().split("\n\n")
    if thorough:
        yield from tested_programs()


def definition(thorough):
    for version, code in enumerate(("functions.cl", "results.cl"), 1):
        outline = (DATA / f"definition-format-{version}.txt").read_text().strip()
        yield f"{outline}\n{(DATA / code).read_text()}"
    recording = (DATA / "recording-format-1.lz").read_text()
    for code, outline in re.findall(r'\("""(.*?)""", "(version.*?)"', recording, re.S):
        yield f"{outline}\n{code}"
    yield from re.findall(r'"""(kernel .*?)"""', recording, re.S)
    yield from re.findall(r"kernel void \w+\([^`]*?\n\s*}", manual())


def npy(thorough):
    arrays = [np.ones(3, dtype) for dtype in [*DTYPES, ">f8", ">c8", "U2", "i1,f4"]]
    arrays += [np.ones(shape, "i2", order="F") for shape in [(), (0, 3), (2, 3), (1,) * 8]]
    for number, array in enumerate(arrays):
        file = io.BytesIO()
        np.lib.format.write_array(file, array, version=(number % 3 + 1, 0))
        yield file.getvalue()


def archive(thorough):
    arrays = {"a": np.ones((2, 3), "f2"), "b": np.array(True), "c": np.ones((0, 2), "i8")}
    yield safetensors.numpy.save(arrays, {"format": "np"})
    for save in [np.savez, np.savez_compressed]:
        file = io.BytesIO()
        save(file, **arrays)
        yield file.getvalue()


def csv(thorough):
    tables = ["1,2\n3,4\n", 'Title\r\n\r\n"a","b"\r\n[m],[s]\r\n1.5,"1,234.5"\r\n,\r\n', "b\n1,5\n"]
    tables += ["sep=;\na;b;\n1,5;1.234,5;\n-2e3;NA;\n", "# a b\n 1  nan\n", 'a\t"b\nc"\n1\t2\n']
    return [chr(options) + table for table in tables for options in [0, 2, 12, 48, 65]]


def profile(thorough):
    """Each kernel and each transfer of the sample, with one event, since the whole is long."""
    whole = json.loads((DATA / "profile-format-1.json").read_text())
    for kind in ["kernel", "transfer"]:
        event = next(event for event in whole["events"] if kind in event) | {kind: 0}
        for record in whole[f"{kind}s"]:
            parts = {"kernels": [], "transfers": [], "advice": [], "events": [event]}
            yield json.dumps(whole | parts | {f"{kind}s": [record | {"source": ""}]})


def sample(name):
    return lambda thorough: [(DATA / name).read_bytes()]


def bytecode(_):
    whole = (ROOT / "tests" / "interpreter" / "language.cl").read_text()
    yield whole
    start, body = whole.split("        return;\n")
    for part in body.removesuffix("}\n").split("\n\n"):
        yield f"{start}return;\n{part}}}"


def words_of(text):
    return sorted(set(re.findall(r"[A-Za-z_][\w.]{1,30}", text)))


def language_words():
    marks = ["...", "**", "//", "<<", "+=", ":", "::-1", ", ", "; ", "\\\n", "\r\n", '"""', "np."]
    marks += [":\n    ", "\n    ", "\n\t", "for i in range(9):", " if ", " else ", ".append("]
    pages = [(ROOT / "docs" / f"{name}.md").read_text() for name in ["language", "operations"]]
    calls = re.findall(r"lz\.\w+|\w+=", manual())
    return sorted({*marks, *calls, *words_of(" ".join(re.findall(r"`.*?`", "".join(pages))))})


NUMBERS = [(number % 2**64).to_bytes(8, "little") for number in [0, 1, 2**31, 2**40, 2**63, -1]]
NPY_WORDS = ["'descr'", "'fortran_order'", "'shape'", "True", "False", "'<f4'", "'|b1'", "L", "(,"]
C_WORDS = ["/*", "*/", "//", "\\\n", "#define ", "__attribute__((", "global ", "const ", "struct "]
CSV_WORDS = [*',;\t|" \n\r.\ufeff\u2212\u00a0', "# ", "000", "e-", "inf", "n/a", "9" * 19]
TENSOR_WORDS = ['"BF16"', '"F8_E5M2"', '"BOOL"', "__metadata__", str(2**56), str(2**63 - 1)]
JSON_WORDS = ["null", "true", "1e999", "-1", "\\u0000", "\\ud83d", "[]", "{}"]

# For each fuzzer: its inputs, given whether the run is a long one, and its dictionary.
TARGETS = {
    "language": (language, language_words),
    "definition": (definition, lambda: [*C_WORDS, *DTYPES]),
    "bytecode": (bytecode, lambda: [*C_WORDS, *words_of(next(bytecode(False)))]),
    "npy": (npy, lambda: [*NPY_WORDS, "0", str(2**40), str(2**63)]),
    "archive": (archive, lambda: [*NUMBERS, *JSON_WORDS, *TENSOR_WORDS]),
    "csv": (csv, lambda: CSV_WORDS),
    "entry": (sample("cache-format-1.lzk"), lambda: NUMBERS),
    "bundle": (sample("bundle-format-1.lzb"), lambda: NUMBERS),
    "arrayfire": (sample("arrayfire/format-1.af"), lambda: NUMBERS),
    "profile": (profile, lambda: JSON_WORDS),
}
