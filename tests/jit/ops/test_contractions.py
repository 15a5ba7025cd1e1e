"""einsum, tensordot, inner and dot against NumPy's."""

import numpy as np
import pytest
from contractions import check_random_contraction
from harness import LazuliError, sample

SHAPES = {"s": (), "v": (4,), "m": (3, 4), "q": (4, 4), "t": (2, 4, 3), "w": (5, 1, 3, 4)}
INPUTS = {name: sample("f8", shape, seed=i) for i, (name, shape) in enumerate(SHAPES.items())}


def check_all(cx, expressions, inputs=INPUTS):
    names = [f"y{i}" for i in range(len(expressions))]
    program = "\n".join(f"{name} = {text}" for name, text in zip(names, expressions, strict=True))
    cx.check(program, inputs, names)


def test_subscripts(cx):
    cases = [
        *("'ii', q", "'ii->i', q", "'ji', m", "'ij->', m", "'', s", "',i', s, v", "'i,j', v, v"),
        *("'aB, Bc', m, q", "'ba,aC', m, q", "'...j,j', w, v", "'i...->...i', t"),
        *("'...ij,...jk', w, t", "'a...,...->a...', w, m", "'ij,ij->j', m[:1], m"),
        *("'ij,jj,ajk,k->ai', m, q, t, m[:, 0]", "'ij,jk', m[:, :0], q[:0]"),
    ]
    check_all(cx, [f"einsum({case})" for case in cases])


def test_subscripts_as_lists_of_numbers(cx):
    cases = [
        "m, [26, 0]",
        "m, [0, 1], m, (2, 1)",
        "m, [0, 1], m, [2, 1], [1, 2]",
        "m, [..., 0], [...]",
    ]
    check_all(cx, [f"einsum({case})" for case in cases])


def test_products_of_two(cx):
    cases = ["inner(w, m)", "inner(s, v)", "inner(v, v)", "dot(w, t)", "m.dot(v)", "dot(m, s)"]
    cases += ["tensordot(w, m)", "tensordot(m, t[0], 1)", "tensordot(v, m, axes=0)"]
    check_all(cx, [*cases, "tensordot(t, w, ([1, 2], [-1, 2]))", "tensordot(t, q, (1, 0))"])


def test_types_promote_or_are_given(cx):
    inputs = {"i": sample("i1", (3, 4)), "u": sample("u1", 4), "h": sample("f2", 4)}
    cases = ["einsum('ij,j', i, u)", "einsum('ij->i', i)", "inner(h, i > 0)"]
    check_all(cx, [*cases, "einsum('ij,ij', i, i, dtype=int32, optimize=True)"], inputs)


def test_the_order_avoids_a_vast_step(cx):
    """From left to right, there would be 10^11 products."""
    inputs = {"a": sample("f8", (200_000, 2)), "v": sample("f8", 200_000)}
    got = cx.value("einsum('ij,kj,k->i', a, a, v)", **inputs)
    np.testing.assert_allclose(got, inputs["a"] @ (inputs["a"].T @ inputs["v"]), 1e-12)


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("einsum('ij,jk', m)", "for 2 arrays, and there is 1"),
        ("einsum('ij')", "at least one array"),
        ("einsum(m, m)", "a string in front, or a list after each operand"),
        ("einsum(m)", "a string in front, or a list after each operand"),
        ("einsum(m, [0, 52])", "from 0 to 51, not 52"),
        ("einsum('i', m)", r"operand 0 has the shape \[3, 4\], and 1 subscripts"),
        ("einsum('ij,jk', m, m)", "'j' has the extents 4 and, in operand 1, 3"),
        ("einsum('ii', q[:1])", "'i' has the extents 1 and, in operand 0, 4"),
        ("einsum('...,...', m, q)", r"'\.\.\.' has the extents 3"),
        ("einsum('i1', m)", "go wrong at '1'"),
        ("einsum('...i...', m)", "at most one"),
        ("einsum('ij->ii', m)", "'i' is there twice"),
        ("einsum('ij->k', m)", "'k' is in no operand"),
        ("einsum('ij->i->j', m)", "only one result"),
        ("einsum('...j->j', m)", "the result needs"),
        ("einsum('abcd,efgh,i', w, w, v)", "9 axes"),
        ("einsum('ij', m, dtype=int32)", "drop a fraction"),
        ("tensordot(m, m, 1)", "axis 1 of the first has another extent than axis 0"),
        ("tensordot(m, q, ([0, 1], [0]))", "cannot pair 2 axes with 1"),
        ("tensordot(q, q, ([0, 0], [0, 1]))", "twice|repeated"),
        ("tensordot(m, q, 3)", "axis -3"),
        ("tensordot(m, q, -1)", "axes must be a number from 0"),
        ("inner(m, t)", "do not fit"),
    ],
)
def test_refusals(cx, program, words):
    with pytest.raises(LazuliError, match=words):
        cx.value(program, **INPUTS)


@pytest.mark.long_but_one_in(60)
@pytest.mark.parametrize("seed", range(60))
def test_random_contractions(both_forms, seed):
    check_random_contraction(both_forms, seed)
