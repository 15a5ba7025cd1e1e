"""A wrong program gets a message that names the cause and points at it."""

import random

import numpy as np
import pytest
from harness import LazuliError, sample

INPUTS = {"x": sample("float32", (3, 4)), "v": sample("int32", 5), "alpha": 0.5}

# By status: the program, with "§" before the place at fault, and part of the message.
CASES = {
    "PROGRAM": [
        ("y = x +§", "expected a value, but the statement ends here"),
        ("y = x + §* 2", "expected a value, not '*'"),
        ("y = 2 §x", "expected an operator or the end of the statement, not 'x'"),
        ("y = sin§(x\nz = 1", "this '(' is never closed"),
        ("y = x§)", "')' closes nothing"),
        ("y = x[(1§]", "']' does not match the '(' at line 1, column 7"),
        ("y = pad(x, 1, §'edge)", "this string is never closed"),
        ("y = x §\\ + 1", "backslash"),
        ("# é\r\n\té = 1 + §alhpa", "'alhpa' is not defined, and no input has that name; did you"),
        ("y = §X", "did you mean 'x'?"),
        ("total = 1\ny = §totl", "did you mean 'total'?"),
        ("y = §sqr(x)", "there is no function named 'sqr'; did you mean 'sqrt'?"),
        ("y = np.§arctanhh(x)", "did you mean 'arctanh'?"),
        ("y = random.§unifrom(key=1)", "did you mean 'random.uniform'?"),
        ("y = x.§shap", "an array has no attribute 'shap'; did you mean 'shape'?"),
        ("y = x.§sqrt()", "'sqrt' is not a method: write sqrt(x)"),
        ("y = x.§sort()", "write sort(x)"),
        ("y = §sum(x, keepdim=True)", "did you mean 'keepdims'?"),
        ("y = §sum(x, 0, axis=1)", "sum: 'axis' is given twice"),
        (
            "y = §argmax(x, 0, None, True)",
            "too many arguments without a name for argmax(a, axis=None",
        ),
        ("y = sum(axis=0, §x)", "an argument without a name follows one with a name"),
        ("y = §sum(x, 0.5)", "sum: axis must be an integer, not a float"),
        ("y = §roll(x)", "'shift' is missing"),
        ("y = random.§normal(size=3)", "'key' is missing"),
        ("y = §sin(x, x)", "sin: it takes 1 argument, not 2"),
        ("y = §sin(x, into=x)", "sin: there is no parameter 'into'"),
        ("y = §max(x, x)", "write maximum(a, b)"),
        ("y = §min(1, 2)", "write minimum(a, b)"),
        ("y = §pad(x, 1, 'mean')", "mode must be 'constant', 'edge', 'symmetric', 'reflect' or"),
        ("y = §astype(x, 'f5')", "not the name of a type"),
        ("y = §alpha(x + 1)", "a float cannot be called; is a '*' missing"),
        ("y = x §+ None", "an operand must be an array or a number, not None"),
        ("y = [1, 2] §* 0.5", "does not take a list and a float"),
        ("y = x§[0.5]", "an index must be an integer, not a float"),
        ("y = alpha§[0]", "a float cannot be indexed"),
        ("§sin", "the last value must be an array or a number, not a function"),
        ("y = 1 §/ 0", "division by zero"),
        ("y = 10 §** 20", "does not fit in 64 bits"),
        ("y = §18446744073709551616", "does not fit in 64 bits"),
        ("y = §0.5f * x", "need no 'f'"),
        ("§a, b = 1, 2, 3", "the number of values to unpack is 3, and of names 2"),
        ("§1 = x", "expected a name to assign to"),
        ("§True = x", "expected a name to assign to"),
        ("x §+ 1 = 2", "expected '=' after the name to assign to"),
        ("x[0]§[1] = 2", "write x[i, j]"),
        ("x§.real = 2", "only a name, or a part of one in brackets"),
        ("y = add.§at(v, 0, 1)", "a statement of its own"),
        ("y = 0 < x §< 1", "comparisons do not chain"),
        ("y = x > 0 & x §< 1", "(a < b) & (b < c)"),
        ("y = (x > 0) §&& (x < 1)", "write one '&'"),
        ("y = [k §for k in x]", "comprehensions are outside Lazuli's subset"),
        ("y = §lambda * x", "a variable needs another name"),
        ("for k in range(3)§\n    x += 1", "expected ':', but the statement ends here"),
        ("for k§: pass", "expected 'in', as in"),
        ("for k in§: pass", "expected a value, not ':'"),
        ("if alpha §= 1: pass", "to compare, write '=='"),
        ("while alpha:\n§x += 1", "expected an indented block after the 'while' of line 1"),
        ("§def f():\n    # nothing", "expected an indented block after the 'def' of line 1"),
        ("if alpha:\n  y = 1\n    §y = 2", "this line is indented, but starts no block"),
        ("if alpha: y = 1\n    §y = 2", "this line is indented, but starts no block"),
        ("if alpha:\n    y = 1\n  §y = 2", "matches no block around it"),
        ("if alpha:\n        y = 1\n\t§y = 2", "depends on the width of a tab"),
        ("y = 1\n§else: y = 2", "this 'else' does not follow an 'if'"),
        ("if alpha: pass\nelse: pass\n§elif alpha: pass", "this 'elif' does not follow an 'if'"),
        ("if alpha: §for k in x: pass", "starts on a line of its own"),
        ("if alpha:\n    §w: float32", "stands outside blocks"),
        ("for k in x:\n  def f(): §break", "'break' is outside a loop"),
        ("§return x", "'return' is outside a function"),
        ("def f():\n  §global x", "returns what it changes"),
        ("def f(a, §a): pass", "two parameters have this name"),
        ("def f(a=1, §b): pass", "without a default follows"),
        ("def f(§*a): pass", "pass a tuple"),
        ("def f(a): pass\n§f(1, 2)", "f: it takes at most 1 argument without a name, not 2"),
        ("def f(a): pass\n§f()", "f: 'a' is missing"),
        ("def f(a): pass\n§f(1, a=2)", "f: 'a' is given twice"),
        ("def f(rate): pass\n§f(rat=2)", "did you mean 'rate'?"),
        ("def f():\n  x = §x + 1\nf()", "it is local, since its function assigns it"),
        ("def f():\n  def g(): return 1\n  return g\nh = f()\n§h()", "defined inside another"),
        ("if not alpha: w = 1\ny = §w", "'w' has no value, since line 1 has not run"),
        ("§for k in 3: pass", "to count, write range(n)"),
        ("for k in §range(4 / 2): pass", "divide with '//'"),
        ("for k in §rnage(4): pass", "did you mean 'range'?"),
        ("y = 1 §in x", "'in' belongs to 'for'"),
        ("y = x §is v", "only with None"),
        ("x.§append(1)", "only a list has 'append'"),
        ("§import scipy", "'import' is outside Lazuli's subset"),
        ("y = (k §:= 1)", "':=' is outside Lazuli's subset"),
        ("y = zeros(§*x.shape)", "unpacking with '*' is outside"),
        ("y = §{1: 2}", "dictionaries and sets"),
        ("y = x §\u2212 1", "a typographic minus (U+2212): write '-'"),
        ("y = x §\u2013 1", "a typographic dash"),
        ("y = x§\u00b2", "write a power with '**'"),
        ("y =§\u00a0x", "a no-break space"),
        ("y = pad(x, 1, §\u201cedge\u201d)", "a typographic quotation mark"),
        ("y = x §$ 1", "U+0024"),
        ("y = x * 0§,5", "decimal comma"),
        ("§w: float32[3]", "'w' is declared, but no input has that name"),
        ("y = x\n§x: float32", "'x' must be declared once, before any use"),
        ("x: §flaot32", "expected a type, such as float32"),
        ("x: float32[3, §-4]", "expected an extent"),
        ("y: float32 §= x", "takes no value"),
    ],
    "SHAPE": [
        ("a = 1\ny = x §+ v", "add: shapes [3, 4] and [5] do not broadcast"),
        ("y = x > 0 §and x < 1", "not shape [3, 4]: use any() or all(), or for each element '&'"),
        ("§while x > 0: x = x - 1", "a condition has one element"),
        ("def f(a):\n  return a §+ v\nfor k in range(99):\n  x = f(x)", "do not broadcast"),
        ("y = x.§sum(axis=2)", "axis 2 is out of range"),
        ("y = §size(x, 2)", "size: axis 2 is out of range for an array with 2 axes"),
        ("y = x[0]; y §+= x", "cannot change shape [4] to [3, 4]"),
        ("y = §array([[1, 2], [3]])", "items differ in shape"),
        ("y = 2.0 * x §* (x + 0,5)", "decimal comma"),
        ("y = §zeros((1,) * 9)", "shape has 9 entries, and the limit is 8"),
        ("§x: float32[n, 5]", "'x' is declared as float32[n, 5], but the input is float32[3, 4]"),
        ("§x: float32[n]", "declared as float32[n]"),
        ("x: float32[n, m]; §v: int32[n]", "the input is int32[5] and n is 3"),
    ],
    "TYPE": [
        ("y = §~x", "float32"),
        ("v §/= 2", "cannot store float64 in an array of int32"),
        ("§x: float64[3, 4]", "declared as float64[3, 4], but the input is float32[3, 4]"),
        ("§alpha: int32", "declared as int32, but the input is a float"),
        ("x§[0] = 1j", "a complex number does not fit in float32"),
        ("v§[:2] = [1, 2j]", "a complex number does not fit in int32"),
        ("y = §array([1j], float32)", "a complex number does not fit in float32"),
        ("y = §pad(x, 1, constant_values=1j)", "a complex number does not fit in float32"),
        ("y = §scatter(x, [0], 1j)", "a complex number does not fit in float32"),
    ],
    "INDEX": [("y = x§[3]", "3"), ("y = x.shape§[2]", "out of range for a tuple of length 2")],
    "ARGUMENT": [("y = §array([1, 300], uint8)", "out of range for uint8")],
    "LIMIT": [
        ("(" * 200 + "§" + "(" * 100_000, "brackets are nested more than 200 deep"),
        ("-" * 600 + "§" + "-" * 100_000 + "x", "operators are nested more than 600 deep"),
        ("x**" * 600 + "§" + "x**" * 100_000 + "x", "operators are nested"),
        ("def f(): return §f()\nf()", "nested more than 200 deep"),
        ("def f():\n  for k in range(9): x = §f()\nf()", "nested more than 200 deep"),
        ("".join(" " * k + "if 1:\n" for k in range(100)) + " " * 100 + "§if 1: 1", "100 deep"),
        ("a = 1\n§while True: a = [a, a]", "tuples and lists that a loop"),
        ("y = §list(range(10 ** 12))", "a list has at most"),
        ("y = list(range(2000)); y§[0] = 1", "a list whose items are assigned"),
        ("y = [0] §* 10 ** 12", "at most 256 items"),
        ("y = §arange(2**57)", "more than 2^56 elements"),
        ("a = [0] * 256\n" + "a = [a] * 256\n" * 6 + "§array(a)", "lists have more than"),
    ],
}


def failure(cx, program, outputs=None):
    with pytest.raises(LazuliError) as caught:
        cx.run(program, INPUTS, outputs)
    return caught.value


@pytest.mark.parametrize(
    ("status", "marked", "words"),
    [
        pytest.param(status, marked, words, id=ascii(marked[:40]))
        for status, cases in CASES.items()
        for marked, words in cases
    ],
)
def test_message_and_place(cx, status, marked, words):
    lines = marked[: marked.index("§") + 1].splitlines()
    error = failure(cx, marked.replace("§", ""))
    assert words in error.message
    assert error.status == f"LZ_ERROR_{status}"
    assert (error.line, error.column) == (len(lines), len(lines[-1]))
    assert error.message.startswith(f"line {error.line}, column {error.column}: ")
    assert len(error.message) < 500


def test_the_caret_counts_characters(cx):
    assert failure(cx, "a = 1\r\nθ =\tx + v # sum\r\nb = 2").message.splitlines() == [
        "line 2, column 7: add: shapes [3, 4] and [5] do not broadcast",
        "    θ = x + v # sum",
        "          ^",
    ]


def test_a_long_line_is_cut_around_the_caret(cx):
    _, excerpt, caret = failure(cx, "x + " * 999 + "Q" + " + x" * 999).message.splitlines()
    assert excerpt.startswith("    ...")
    assert excerpt.endswith("...")
    assert excerpt[caret.index("^")] == "Q"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        *(("y = x".encode(name), "UTF-16") for name in ("utf-16", "utf-16-le", "utf-16-be")),
        *(("y = x".encode(name), "UTF-32") for name in ("utf-32", "utf-32-be")),
        ("é = x".encode("latin-1"), "the byte 0xE9 is not UTF-8"),
        (b"y = x\0", "zero byte"),
        (b"y = \x1b[31mx", "colour codes"),
        (b"\x93NUMPY\x01\x00", ".npy"),
        ("# nothing\n", "no statement that gives a value"),
    ],
)
def test_text_that_is_no_program(cx, text, words):
    error = failure(cx, text)
    assert error.status == "LZ_ERROR_PROGRAM"
    assert words in error.message


def test_an_unknown_output(cx):
    error = failure(cx, "result = x", ["reslut"])
    assert error.message == "the program does not assign 'reslut'; did you mean 'result'?"


def test_a_fault_on_the_device_names_its_place(cx):
    with pytest.raises(LazuliError) as caught:
        cx.value("a = 1\nx[i]", x=INPUTS["x"], i=np.array([0, 3]))
    assert caught.value.status == "LZ_ERROR_INDEX"
    assert "line 2, column 2" in caught.value.message


def test_any_text_gives_a_result_or_a_message(contexts):
    words = "x v alpha y 1 0 -1 2.5 1j True None ... 'edge' float32 np T shape axis="
    openings = "sum( pad( zeros( stack( reshape( add.at( x[ x. ( ( ["
    pieces = f"{words} {openings} ) ) ] . . , , : = += + * ** ~ < ; [] ()".split()
    generator, outcomes, cx = random.Random(3), set(), contexts(device="none")
    for _ in range(20_000):
        text = " ".join(generator.choices(pieces, k=generator.randint(1, 7)))
        text += "]" * (text.count("[") - text.count("]")) + ")" * (
            text.count("(") - text.count(")")
        )
        try:
            cx.types(f"x = ones((3, 4)); v = arange(3); alpha = 0.5\n{text}")
            outcomes.add("LZ_OK")
        except LazuliError as error:
            assert error.message.startswith("line "), text
            outcomes.add(error.status)
    assert {"LZ_OK", "LZ_ERROR_PROGRAM", "LZ_ERROR_SHAPE"} <= outcomes
    assert "LZ_ERROR_HANDLE" not in outcomes
