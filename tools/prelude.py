"""Writes lazuli/numpy.h from the prelude, whose defs are each function's one declaration."""

import re
import textwrap

from headers import INCLUDE, ROOT

HEADER = INCLUDE / "lazuli" / "numpy.h"
DEFINITION = re.compile(
    r'^(?:@(?P<use>\w+)\n)?def (?P<name>[a-z.][\w.]*)(?P<rest>\(.*?):\n    """(?P<text>.*?)"""',
    re.M | re.S,
)

OPENING = """\
/* NumPy's further functions, with the arguments that they take in the language and in Python.
 *
 *     lz_array c = lz_cov(samples, LZ_KEYWORD("rowvar", false));
 *     lz_array halves[2];
 *     lz_split(2, halves, c, 2, LZ_KEYWORD("axis", 1));
 *
 * Each is a call of lz_named, or of lz_named_all if it starts with a count and a list of results.
 * They are compositions of the other operations, and fuse as those do. One that *waits* computes
 * what its result's shape depends on at once. Written by ./dev reference, from jit/lang/prelude. */
#ifndef LAZULI_NUMPY_H
#define LAZULI_NUMPY_H

#include "named.h"

/* clang-format off */"""


def comment(text: str) -> str:
    lines = textwrap.wrap(text, 94, break_on_hyphens=False)
    return "/* " + "\n * ".join(lines) + " */"


def macro(name: str, several: bool) -> str:
    parameters, spelt = "...", f'"{name}"'
    if name.startswith("ufunc."):
        parameters, spelt = "ufunc, ...", f'ufunc "{name.removeprefix("ufunc")}"'
    call = f"lz_named({spelt}, __VA_ARGS__)"
    if several:
        parameters, call = (
            "count, results, ...",
            f"lz_named_all({spelt}, count, results, __VA_ARGS__)",
        )
    heading = f"#define lz_{name.replace('.', '_')}({parameters})"
    return f"{heading} {call}" if len(heading + call) < 100 else f"{heading} \\\n    {call}"


def entry(found: re.Match[str], taken: set[str]) -> str:
    """A name that C has already, or that takes slices, gets only its words."""
    name, rest = found["name"], " ".join(found["rest"].split())
    shown = f"x{name}{re.sub(r'^[(]a(, )?', '(', rest)}" if name.startswith(".") else name + rest
    shown = {"subscript": f"{name}[...]", "property": f"x{name}"}.get(found["use"], shown)
    use = {"update": " It updates its first argument.", "method": " It is also a method."}
    note = use.get(found["use"], "") if not name.startswith(".") else ""
    words = comment(f"`{shown}`: {' '.join(found['text'].split())}{note}")
    name = name.removeprefix(".")
    if found["use"] in ("subscript", "property") or f"lz_{name}" in taken:
        return words
    taken.add(f"lz_{name}")
    return f"{words}\n{macro(name, found['use'] == 'several' or ') -> ' in rest)}"


def header_text() -> str:
    others = "".join(path.read_text() for path in INCLUDE.rglob("*.h") if path != HEADER)
    taken = set(re.findall(r"\blz_\w+", others))
    blocks = [OPENING]
    for path in sorted((ROOT / "jit" / "lang" / "prelude").glob("*.lz")):
        text = path.read_text()
        if entries := [entry(found, taken) for found in DEFINITION.finditer(text)]:
            blocks += [f"/* ---- {text.splitlines()[0].removeprefix('# ')} ---- */", *entries]
    return "\n\n".join([*blocks, "/* clang-format on */", "#endif\n"])
