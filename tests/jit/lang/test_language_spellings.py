"""NumPy's ordinary spellings: keywords, type strings, methods, and what stands for an argument."""

import re

import numpy as np
import pytest
from harness import DTYPES, LazuliError, run_numpy, sample

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

MASK = sample("bool", (4, 6), seed=3)
MASK[1], MASK[2] = False, np.arange(6) == 4
INPUTS = {
    "x": sample("float32", (4, 6)),
    "c": sample("float32", (2, 3, 5), seed=1),
    "v": sample("float32", 6, seed=2),
    "z": sample("complex64", (4, 6)),
    "u": sample("uint8", (4, 6)),
    "i": np.array([3, 0, 1, 3, 3, 2], np.int32),
    "s": np.array(2.5, np.float32),
    "m": MASK,
    "n": np.where(sample("bool", (4, 6), seed=4), np.nan, sample("float32", (4, 6), seed=5)),
}


def program_of(calls):
    return "".join(f"y{k} = {call}\n" for k, call in enumerate(calls))


def assert_types(context, calls):
    for call in calls:
        want = run_numpy(f"y = {call}", INPUTS)["y"]
        assert context.types(f"y = {call}", INPUTS)["y"] == (want.dtype, want.shape), call


def test_strings_that_name_types(cx):
    types = [np.dtype(name) for name in DTYPES]
    codes = [order + dtype.str[1:] for dtype in types for order in ("", "<", "=", "|")]
    words = "int float complex bool half single double byte ubyte short ushort intc uintc int_ long"
    words += " ulong longlong ulonglong uint intp uintp csingle cdouble bool_"
    names = [*DTYPES, *codes, *"?bhilqpnBHILQPNefdFD", "<f", *words.split()]
    assert_types(cx, [f"zeros(1, {name!r})" for name in names])
    assert_types(cx, [f"x.astype(np.{name})" for name in words.split()[3:]])
    for kind in ("int", "float", "complex", "bool", "'f2'", "dtype('u2')"):
        calls = ("x.astype({})", "sum(u, dtype={})", "u.cumsum(0, {})", "arange(2, dtype={})")
        calls += ("eye(2, dtype={})", "add(m, m, dtype={})", "stack((m, m), dtype={})")
        assert_types(cx, [call.format(kind) for call in calls])


def test_arguments_by_position_and_those_without_effect(tb):
    calls = (
        *("sum(c, 1, None, None, True)", "c.max(1, None, True)", "c.mean(1, 'f8', None, True)"),
        *("var(c, 1, None, None, 1, True)", "any(c, 1, None, True)", "argmin(c, 1, out=None)"),
        *("median(c, 1, None, False, True)", "cumsum(c, 1, None, None)", "round(x, 1, None)"),
        *("zeros(3, int, 'F')", "ones(3, device='cpu', like=None)", "eye(2, order='C')"),
        *("zeros_like(x, None, 'K', True, (2,))", "full_like(x, 1, shape=2, subok=False)"),
        *("array(v, ndmin=3, copy=True)", "asarray(x, order='C')", "x.copy(order='F')"),
        *("x.astype('f8', casting='safe', copy=False)", "arange(1, 5, None)", "sin(x, out=None)"),
        *("sort(x, -1, None, None)", "concatenate((x, x), 1, None)", "x.clip(0, 1, None)"),
        *("zeros(x.itemsize + x.nbytes)", "zeros(size(c, (0, 2)))", "x.compress([1, 0, 1], 0)"),
        *("x.dot(v)", "x.T.dot(x, out=None)", "matmul(u, u.T, dtype=int32)", "outer(v, v, None)"),
        *("vecdot(x, x, axis=0, keepdims=True, dtype=float)", "fft.fft(x, out=None)"),
        *("maximum.reduce(u, dtype=int32)", "minimum.accumulate(u, dtype='f4')"),
        "unique(i, axis=0, equal_nan=False, sorted=True)",
        *("var(z, dtype=complex128)", "std(z, 0, complex64)", "nanvar(z, dtype=complex)"),
        *("var(x, mean=float64(1))", "var(u, mean=1)", "mean(u, where=m)", "sum(m, where=m)"),
        *("abs(z, dtype=float64)", "less(x, 1, dtype=bool)", "divide(u, u, dtype='f4')"),
        *("sqrt(u, dtype=float)", "add(1, 2, dtype=int8)", "divmod(u, 2, dtype='i2')[0]"),
        *("linspace(v, x, 3, axis=-1)", "linspace(s, 1, retstep=True)[1]", "arange(uint64(3))"),
    )
    assert_types(tb, calls)


def test_empty_lists_index(cx):
    calls = ("take(x, [])", "x.take([], axis=1)", "take(x, [[]], 0)", "x[[[], []]]", "take(x, ())")
    assert_types(cx, (*calls, "repeat(v[:0], [])", "compress([], v)", "take(x, [], mode='wrap')"))


def test_axis_of_an_array_without_axes(cx):
    names = "sum prod min max any all argmin argmax nansum nanmax nanmean count_nonzero cumsum"
    names += " cumprod nancumsum squeeze argsort add.reduce"
    calls = [f"{name}(s, axis={axis})" for name in names.split() for axis in (0, -1)]
    calls += ["take(s, [0, 0], axis=0)", "repeat(s, 2, axis=-1)", "add.reduce(s)"]
    assert_types(cx, [*calls, "sum(s, 0, keepdims=True)"])


def test_joining_the_parts_of_an_array(cx):
    calls = [f"{name}({a})" for name in ("stack", "vstack", "hstack") for a in "vxc"]
    assert_types(cx, [*calls, "concatenate(x)", "concatenate(c, None)", "stack(u, -1, dtype='f4')"])
    joined = ("stack(c, 1)", "stack(c, -1)", "concatenate(c, -1)", "hstack(c)", "vstack(c)")
    cx.check(program_of(f"{call}.ravel()" for call in joined), INPUTS, tolerance=0)


GROUPS = {
    "totals": (
        *("sum(x, 1, where=m)", "sum(u, 1, where=m[0], initial=7)", "x.prod(1, where=m)"),
        *("nansum(n, 1, where=m, initial=-1)", "nanprod(n, 1, initial=3, where=m)"),
        *("prod(x * 1e20, 1, initial=0)", "prod(u, 1, 'u1', initial=3)", "any(x, 1, where=m)"),
        *("all(u > 99, 1, where=m)", "sum(x, 1, where=False)", "add.reduce(x, 1, initial=2)"),
    ),
    "extremes": (
        *(
            "max(x, 1, initial=1)",
            "x.min(1, where=m, initial=float('inf'))",
            "max(u, 1, initial=200.5)",
        ),
        *("nanmax(n, 1, where=m, initial=0.5)", "nanmin(n * nan, 1, initial=2)"),
        *("max(n, 1, where=m, initial=s)", "min(x[:, :0], 1, initial=4)", "max(x, 1, initial=nan)"),
    ),
    "averages": (
        *("mean(x, 1, where=m)", "mean(n, 1, where=m)", "nanmean(n, 1, where=m)"),
        *("var(x, 1, where=m)", "std(x, 1, ddof=1, where=m)", "nanvar(n, 1, where=m)"),
        *("var(n, 1, where=m)", "var(x, 1, ddof=9, where=m)", "var(z, 1, complex64, where=m)"),
        *("var(x, 1, mean=x[:, :1])", "nanstd(n, 1, mean=0.5, where=m)"),
    ),
    "elementwise": (
        *("add(u, u, dtype=int32)", "multiply(u, 300, dtype='i8')", "power(u, 2, dtype='f4')"),
        *("subtract(0, u, dtype='i2')", "add(x * 9, 1.5, dtype=int, casting='unsafe')"),
        *("divide(x, u, out=zeros_like(x), where=m)", "sqrt(v, out=x.copy(), where=m[0])"),
        *("clip(u, 5, 300, dtype='i2')", "add(u, u, out=full(x.shape, 7.0), where=m)"),
        *("where(m, negative(x, where=m, out=None), 0)", "x * x.item(7) + x.item(1, 2)"),
    ),
    "views": (
        *("x.ravel('F')", "x.flatten(order='F')", "c[0].reshape(5, 3, order='F')"),
        *("take(v, i * 5 - 9, mode='wrap')", "take(v, i * 5 - 9, mode='clip')", "take(v, m[0])"),
        *("diff(v, prepend=s)", "diff(x, 1, 0, append=x[:1])", "diff(x, 2, prepend=0, append=1)"),
        "cumulative_sum(x[:, 1:], axis=1, include_initial=True)",
        "cumulative_prod(v[1:], include_initial=True)",
        "pad(x[2:, 2:], array([[1, 1], [2, 0]]), constant_values=v[:2])",
        "searchsorted(v, x[0], sorter=argsort(v))",
    ),
}


@pytest.mark.parametrize("group", GROUPS)
def test_values(cx, group):
    cx.check(program_of(GROUPS[group]), INPUTS)


def test_out_assigns_to_its_name_alone(cx):
    cx.check("y = x.copy(); y2 = x; add(y, u, out=y, where=m); y3 = clip(x, 0, 0.5, y)", INPUTS)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("x.astype('>f4')", "not the name of a type"),
        ("x.astype('')", "not the name of a type"),
        ("x.astype('f3')", "not the name of a type"),
        ("x.astype(int, casting='safe')", "does not convert float32 to int64"),
        ("add(x, x, dtype=int32)", "does not convert float32 to int32"),
        ("add(u, 0.5, dtype=int32)", "does not convert float64 to int32"),
        ("add(x, x, out=u)", "does not convert float32 to uint8"),
        ("sqrt(u, dtype=int32)", "cannot give int32"),
        ("add(v, v, out=x[0])", "out must be the name of an array"),
        ("add(x, x, out=(x,)[0])", "out must be the name of an array"),
        ("add(x, x, out=v)", "broadcast"),
        ("add(x, x, where=u)", "where must be bool"),
        ("sum(x, 0, out=v)", "out must be None"),
        ("x.dot(v, out=v)", "out must be None"),
        ("zeros(3, device='gpu')", "device must be None"),
        ("sum(x, where=u)", "where must be bool"),
        ("sum(v, where=m)", "broadcast"),
        ("max(x, where=m)", "where needs initial"),
        ("max(u, initial=-1)", "out of range for uint8"),
        ("sum(x, initial=v)", "initial must be a single number"),
        ("mean(s, axis=0)", "axis 0"),
        ("sum(s, axis=1)", "axis 1"),
        ("concatenate(v)", "0-d"),
        ("concatenate(c, 2)", "axis 2"),
        ("stack(x[:0])", "at least one array"),
        ("float('1.5')", "'inf', '-inf' or 'nan'"),
        ("stack(s)", "no length"),
        ("x.ravel('K')", "order must be 'C' or 'F'"),
    ],
)
def test_refusals(tb, call, words):
    with pytest.raises(LazuliError, match=re.escape(words)):
        tb.types(call, INPUTS)
