"""Blocks, conditions and functions, on plain numbers, against Python itself."""

import textwrap

import pytest
from harness import LazuliError, run_numpy, sample

PROGRAMS = {
    "ranges": """
        y = []
        for a, b, c in [(0, 7, 2), (7, 0, -3), (3, 3, 1), (-4, 40, 1), (5, 2, 1), (-1, -9, -4)]:
            for i in range(a, b, c):
                y.append(i)
        y += [i, len(range(2, 11, 4)), range(2, 11, 4)[-1]]
        """,
    "the counter may be assigned": """
        y = []
        for i in range(20):
            y.append(i)
            i = i * 100
        y.append(i)
        """,
    "iterables": """
        y = []
        for k, (a, b) in enumerate(zip(reversed(range(30)), (4, 5, 6)), start=7):
            y += [k, a, b]
        for t in reversed([(1, 2), (3, 4)]):
            y += list(t)
        for v in 8, 9:
            y.append(v)
        p, q = range(2)
        y += list(tuple(range(p, q + 2)))
        """,
    "branches": """
        y = []
        for i in range(40):
            if i % 7 == 0:
                continue
            elif i % 5 == 0 and not i > 20 or i == 33:
                y.append(-i)
            elif i > 35:
                break
            else:
                if i % 2: pass
                else: y.append(i if i < 9 else 2 * i if i < 20 else 0)
        """,
    "else of a loop": """
        y = []
        for n in range(2, 30):
            d = 2
            while d * d <= n:
                if n % d == 0:
                    break
                d += 1
            else:
                y.append(n)
                continue
            y.append(0)
        else:
            y.append(-1)
        """,
    "and and or give an operand": """
        y = [0 or 3, 2 and 5, 0 and 1 / 0, 4 or 1 / 0, not 0, not not 7, () or 6, None or '' or 8]
        y += [None is None, pi is not None, 'a' == 'a', 'a' != 'b', (1, 2) == (1, 2.0), [1] == (1,)]
        """,
    "collatz": """
        n, y = 27, [0]
        while n != 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            y[0] += 1
        """,
    "swaps of tuples": """
        a, b = (0, [1]), (2, [3])
        for i in range(50):
            a, b = (b[0] + i, [a[1][0] + 1]), a
        y = [a[0], a[1][0], b[0], b[1][0]]
        """,
    "lists": """
        rows, before = [], []
        for i in range(40):
            row = [0] * 3
            for k in range(20):
                row[k % 3] += i * k
            before = rows[:]
            rows.append(row)
        y = rows + before
        """,
    "arguments": """
        k = 2
        def f(a, b=k * 10, *, c=3, d):
            '''Says nothing.'''
            return a + b, [c, d, k]
        k = 5
        (p, q), (r, s) = f(1, d=4), f(d=0, b=7, a=8, c=9)
        y = [p, r] + q + s
        """,
    "scope": """
        t = 1
        def inner():
            return t
        def outer(t: int, sum: float = 0.5) -> float:
            def scaled(v):
                return v * t
            pi = 3
            return scaled(inner() + pi) + sum
        def nothing():
            t = 9
        y = [outer(10), t, pi, nothing() is None]
        """,
    "recursion": """
        def fibonacci(n):
            return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)
        def paths(n):
            total = 1
            for k in range(n):
                total += paths(k)
            return total
        def find(limit):
            for i in range(100):
                for k in range(100):
                    if i * k > limit:
                        return i, k
        def twice(f, v):
            return f(f(v))
        y = [fibonacci(15), paths(9), twice(fibonacci, 6)] + list(find(500))
        """,
    "a function changes its caller's list": """
        def add(items, v):
            items.append(v)
        def log(v):
            y.append(v)
        y = []
        for i in range(30):
            add(y, i)
            log(-i)
        """,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_as_python_without_the_device(cx, name):
    program = textwrap.dedent(PROGRAMS[name])
    assert cx.check(program, outputs=["y"], tolerance=0).launches == 0


CLEAN = """\
def f(a):
    "Doubles."
    return 2 * a
s = 0
for i in range(6):
    if i > 2:
        s += f(i); s += 1
    else: s += 100; s -= i
    s += 1000
[s]
"""


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("    ", "\t"),
        CLEAN.replace("    ", " "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN.rstrip(),
        CLEAN.replace("\n", "  # note: for\n\n#\n             # deep\n \t \n"),
        CLEAN.replace('"Doubles."', 'r"""Doubles \\a.\n\nAt any depth.\n  """'),
        CLEAN.replace("range(6)", "range(\n6,\n  )").replace("2 * a", "2 * \\\na"),
        CLEAN.replace("s = 0\n", "\fs = 0; "),
        textwrap.indent(CLEAN, "      "),
        textwrap.indent(CLEAN, "\t").replace("\ts = 0", "s = 0").replace("\t[s]", "[s]"),
    ],
)
def test_layout_changes_nothing(cx, text):
    assert cx.value(text).tolist() == run_numpy(CLEAN)["_"].tolist()


@pytest.mark.parametrize(
    ("program", "want"),
    [
        ("for i in range(9): k += i", 39),
        ("for i in range(0): k += i", 3),
        ("if k > 5: 1\nelse: 2", 2),
        ("if k > 5: k = 0\nk", 3),
        ("def f(): return k + later\nlater = 4\nf()", 7),
        ("def f(): return k\nk: int\nf()", 3),
    ],
)
def test_inputs_and_the_last_value(cx, program, want):
    assert cx.value(program, k=3) == want


def test_an_input_may_have_the_name_of_a_python_function(cx):
    assert cx.value("range + zip", range=10, zip=20) == 30


def test_an_error_in_a_function_names_the_calls(cx):
    program = "def f(k): return 1 / k\ndef g(k): return f(k - 1)\ng(2)\ny = 1 + g(1)"
    with pytest.raises(LazuliError) as caught:
        cx.value(program)
    assert caught.value.line == 1
    assert caught.value.message.endswith(
        "called from line 2, column 18\n    called from line 4, column 9"
    )


X = sample("float32", (4, 6))


def test_a_function_changes_its_callers_array(cx):
    program = """
def edge(p, value):
    p[0] = value
def both(p):
    edge(p, 7)
    p += 1
    return p
def scratch(p):
    p = p.copy()
    p[1] = 0
    return p
def touch():
    y4[2] = 5
    edge(y4, 6)
def through(p):
    multiply(p, 2, out=p)
    add.at(p, [1], 3)
y1 = x * 1; y1b = y1; edge(y1, 2)
y2 = x * 2; y2b = both(y2)
y3 = x * 3; y3b = scratch(y3)
y4 = x * 4; touch()
y5 = x * 5; through(p=y5)
y6 = both(x * 6)
"""
    cx.check(program, {"x": X})


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("f(x[1:]); y = x", "'x' would have been changed"),
        ("f(x.T); y = x", "'x' would have been changed"),
        ("v = x[0]; f(x); y = v", "'v' would have been changed"),
        ("t = (x, 1); f(t[0]); y = t[0]", "'t' would have been changed"),
        ("y = x + f(x)", "has read already"),
        ("def g(p, q):\n  p[0] = 0\n  return q * 1\ny = g(x, x)", "'q' would have been changed"),
        ("def g(p):\n  v = p[1:]\n  v += 1\ng(x); y = x", "'x' would have been changed"),
        ("def g(p):\n  p[0] = 0\n  p = p * 2\ng(x); y = x", "'x' would have been changed"),
        ("for row in x: row[0] = 1\ny = x", "what a loop runs over"),
        ("for k, row in enumerate(x): f(row)\ny = x", "what a loop runs over"),
    ],
)
def test_a_change_that_cannot_be_followed_is_refused(cx, program, words):
    with pytest.raises(LazuliError, match=words):
        cx.types("def f(p):\n  p[0] = 1\n  return 0\n" + program, {"x": X})
