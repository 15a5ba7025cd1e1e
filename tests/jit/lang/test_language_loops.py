"""Loops over arrays, in the graph and on the host, against Python with NumPy."""

import re
import textwrap

import pytest
from harness import Context, LazuliError, run_numpy, sample

INPUTS = {
    "x": sample("float32", 24),
    "a": sample("float64", (24, 5), 1),
    "m": sample("int8", 24),
    "n": 24,
}

TRACED = {
    "an index that only an inner loop without rounds would use": """
        y, starts = x[0], arange(1, 25)
        for i in range(n):
            k = starts[i]
            while k < n:
                y = y + x[starts[i]]
                k = k + 8
        """,
    "weak numbers": """
        y, t, count = x, 0.0, 0
        for i in range(1, n):
            t = t + 0.25
            count += 2
            y = y * 0.5 + x * i - t / i + (-1) ** i * count + where(m > i, t, x)
        y2 = x * t + count + i
        y3 = zeros(count + i)
        """,
    "integers": """
        y = m
        for i in range(n):
            y = y ^ (i // 3 + i % 5 + (i << 1) - ~i) + (m < 20 * i)
        """,
    "a type that changes": """
        y, t = 0, 0
        for i in range(n):
            t += 0.5
            y = y + x * t
        """,
    "recurrences": """
        y = a.copy()
        for k in range(1, n):
            y[k] += 0.5 * y[k - 1] + a[n - 1 - k] + a[-k]
        for k in reversed(range(n - 3)):
            y[k:k + 3, 1] = y[k + 1:k + 4, 2] * 0.5 + k
        """,
    "many variables": "y = x\n"
    + "for i in range(n):\n"
    + "".join(f"    y{k} = y + {k}; t{k} = y{k} / 2; y = t{k} / 2\n" for k in range(12)),
    "rows": """
        y = zeros(5)
        for k, (row, v) in enumerate(zip(a, reversed(x))):
            y = y * 0.9 + row * v + k
            y2 = row * 2
        """,
    "nested": """
        y = a.copy()
        for i in range(n):
            for j in range(i):
                y[i] -= 0.01 * y[j]
            for j in range(5):
                y[i, j] += j
        """,
    "while": """
        y, rounds, error = x + 1, 0, 1.0
        while error > 1e-4 and not rounds >= 50:
            y2 = (y + x / y) / 2
            error = float(max(abs(y2 - y)))
            y = y2
            rounds += 1
        y3 = x * rounds
        y4 = ones(rounds)
        """,
    "a last break": """
        y = x
        for i in range(1000):
            y = y * 0.75
            if max(y) < 0.01:
                break
        y2 = i
        """,
    "functions": """
        def edges(p):
            p[0] = p[1]
            p[-1] = 0
        def step(state, rate=0.1):
            u, v = state
            new = u + rate * (roll(v, 1) - u)
            edges(new)
            return new, u
        def smooth(p):
            for k in range(n):
                p[1:-1] = (p[2:] + p[:-2]) / 2
                edges(p)
        state = x, x * 2
        for i in range(n):
            state = step(state)
        y, y2 = state
        y3 = x * 3
        smooth(y3)
        """,
}

ON_HOST = {
    "a growing slice": """
        y = x.copy()
        for i in range(1, n):
            y[i] = y[i] + max(y[:i]) / 8
        """,
    "a list": """
        parts, v, weights = [], x, [0.5, 2, 0.25]
        for i in range(n):
            v = v * weights[i % 3]
            if i % 8 == 0:
                parts.append(v)
        y = stack(parts)
        """,
    "a condition on the state": """
        y, y2 = x, 0
        while True:
            if max(y) > 100:
                break
            y, y2 = y * 1.25, y2 + 1
        """,
    "no rounds": """
        y, y2, i = x, 1, -1
        for i in range(n - 24):
            y = y * 2
        while min(x) < 0:
            y2 = y = y + 1
        y3 = i
        """,
    "a guarded index": """
        y = 0
        while y < n and x[y] > 0:
            y += 1
        """,
}


@pytest.mark.parametrize("name", TRACED | ON_HOST)
def test_a_loop_gives_pythons_results(name, tmp_path, monkeypatch):
    program, recording = textwrap.dedent((TRACED | ON_HOST)[name]), tmp_path / "graphs.lz"
    monkeypatch.setenv("LAZULI_RECORD", str(recording))
    with Context() as context:
        context.check(program, INPUTS)
    written = len(re.findall(r"^ *(for|while) ", program, re.M))
    recorded = recording.read_text().count("lz.counter(")
    assert recorded >= written if name in TRACED else recorded < written


@pytest.mark.parametrize(
    ("body", "kind", "words"),
    [
        ("y = y + 1 / (i - 20)", ZeroDivisionError, "division by zero"),
        ("y = y + x[i + 1]", IndexError, "24"),
        ("y = m + 6 * i", OverflowError, "132 is out of range for int8"),
        ("y = y + x[i:i + 3]", ValueError, "do not broadcast"),
    ],
)
def test_a_late_round_fails_as_in_python(cx, body, kind, words):
    program = f"y = x[:3]\nfor i in range(n):\n    {body}"
    with pytest.raises(kind):
        run_numpy(program, INPUTS)
    with pytest.raises(LazuliError, match=words) as caught:
        cx.types(program, INPUTS)
    assert caught.value.line == 3


def test_a_name_from_a_loop_without_rounds_has_no_value(cx):
    with pytest.raises(LazuliError, match="the loop that assigns 'y' had no rounds"):
        cx.run("while min(x) < 0:\n    y = x = x + 1", INPUTS, ["y"])


def test_a_small_sum_fuses_with_what_is_around_it(cx):
    program = "s = 0\nfor k in range(9):\n    s = s + x[k:k + 16] * a[k, 0]\ny = sum(s * s)"
    cx.check(program, INPUTS, launches=1)


@pytest.mark.compiled
def test_a_new_count_builds_nothing(cx):
    program = "y = x\nfor i in range(n):\n    y = y * 0.5 + i"
    cx.check(program, INPUTS)
    for count in (2, 3, 1000):
        assert cx.check(program, INPUTS | {"n": count}).builds == 0
