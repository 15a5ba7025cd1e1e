"""The op table's rows, with references, awkward inputs and comparisons in last places."""

import ctypes
import ctypes.util
import os
import re
from fractions import Fraction

import numpy as np
from harness import ROOT

# Without this, scalars and the other kernel form get only some types, and sweeps are short.
THOROUGH = bool(os.environ.get("LAZULI_TEST_THOROUGH"))

_TABLE = (ROOT / "jit" / "ir" / "op_table.h").read_text().partition("#define OP_PUBLIC_ROWS")[0]
ARITY = {name: int(arity) for name, arity in re.findall(r"ROW\(\w+, (\w+), (\d),", _TABLE)}
ALIASES = {
    alias: name
    for name, aliases in re.findall(
        r'ROW\(\w+, (\w+),(?:(?!ROW\().)*?ALIASES\("(.*?)"', _TABLE, re.S
    )
    for alias in aliases.split()
}


def _real_only(function):
    """A reference for a function that NumPy lacks, with the types of one that it has."""

    def reference(x):
        dtype = np.fabs(x).dtype
        return np.asarray(function(np.asarray(x, np.longdouble))).astype(dtype)

    return reference


def _from_libm(name):
    function = getattr(ctypes.CDLL(ctypes.util.find_library("m") or "libm.so.6"), name + "l")
    function.restype, function.argtypes = ctypes.c_longdouble, [ctypes.c_longdouble]
    return _real_only(np.vectorize(lambda x: function(float(x)), [np.longdouble]))


def _complex(real, imaginary):
    values = np.empty(np.broadcast(real, imaginary).shape, np.hypot(real, imaginary).dtype)
    values = values.astype(np.result_type(values, np.complex64))
    values.real, values.imag = real, imaginary
    return values


def _fma(a, b, c):
    """Exact for finite real floats, in fractions; a complex result is rounded more than once."""
    a, b, c = (np.asarray(x, np.result_type(a, b, c)) for x in np.broadcast_arrays(a, b, c))
    if a.dtype.kind != "f":
        return a * b + c
    result = np.array(a.astype(np.longdouble) * b + c)
    for at in np.flatnonzero(np.isfinite(a) & np.isfinite(b) & np.isfinite(c)):
        x, y, z = (Fraction(*v.flat[at].as_integer_ratio()) for v in (a, b, c))
        if exact := x * y + z:
            # Sixty bits and an odd last one round to any narrower type as the fraction would.
            shift = exact.numerator.bit_length() - exact.denominator.bit_length() - 60
            whole, rest = divmod(exact / Fraction(2) ** shift, 1)
            result.flat[at] = np.ldexp(np.longdouble(whole | bool(rest)), shift)
    return (result.astype(np.float64) if a.dtype == np.float16 else result).astype(a.dtype)


def _expm1(x):
    """Where NumPy's complex one gives NaN, the array API follows exp."""
    z = np.expm1(x)
    if z.dtype.kind != "c":
        return z
    z = np.where(np.isinf(np.real(x)) & ~np.isfinite(np.imag(x)), np.exp(x) - 1, z)
    z.real += 0
    z.imag = np.where(np.imag(x) == 0, np.imag(x), z.imag)
    return z


_REFERENCES = {
    "expm1": _expm1,
    "fma": _fma,
    "erf": _from_libm("erf"),
    "erfc": _from_libm("erfc"),
    "gamma": _from_libm("tgamma"),
    "lgamma": _from_libm("lgamma"),
    "sigmoid": _real_only(lambda x: 1 / (1 + np.exp(-x))),
    "rsqrt": lambda x: np.reciprocal(np.sqrt(x)),
    "complex": _complex,
    # Between zeros of unlike sign, NumPy's float16 gives the first before 2.5 and then the second.
    "nextafter": lambda a, b: np.where(a == b, b, np.nextafter(a, b)),
}


def reference(name, *operands):
    """NumPy's result; raises as NumPy does for operands that it refuses."""
    with np.errstate(all="ignore"):
        return np.asarray((_REFERENCES.get(name) or getattr(np, name))(*operands))


def precise_reference(name, *operands):
    """The same in extended precision, rounded to NumPy's type for it."""
    dtype = reference(name, *(x[:1] for x in operands)).dtype
    wide = (x.astype(np.result_type(x, np.longdouble)) for x in operands)
    with np.errstate(all="ignore"):
        return reference(name, *wide).astype(dtype)


def call(name, *operands):
    """The text of a call with as many of the operands as the row takes."""
    return f"{name}({', '.join(operands[: ARITY[name]])})"


def special_values(dtype):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        low, high, bits = np.iinfo(dtype).min, np.iinfo(dtype).max, np.iinfo(dtype).bits
        values = [0, 1, 2, 3, 7, bits - 1, bits, bits + 1, 100, high // 2 + 1, high - 1, high]
        return np.array(values + ([-1, -2, -7, -bits, low + 1, low] if low else []), dtype)
    info = np.finfo(dtype)
    if dtype.kind == "c":
        parts = np.array([0, 0.5, 1, 2, np.inf], info.dtype)
        parts = np.concatenate([parts, -parts, np.array([np.nan], info.dtype)])
        return _complex(parts[:, None], parts).ravel()
    sizes = [0, info.smallest_subnormal, info.tiny, 1e-3, 0.5, 1, 1.5, 2, 2.5, 3, 89, 710]
    sizes = np.array([*sizes, min(1e10, float(info.max) / 3), info.max, np.inf], dtype)
    return np.concatenate([sizes, -sizes, np.array([np.nan], dtype)])


def ordinary_values(dtype, count, random):
    """Half are small, and half are spread over many magnitudes."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return random.integers(0, 2, count).astype(dtype)
    if dtype.kind in "iu":
        spread = np.frombuffer(random.bytes(count * dtype.itemsize), dtype)
        return np.where(random.random(count) < 0.5, spread, spread % 23)
    if dtype.kind == "c":
        return _complex(*(ordinary_values(np.finfo(dtype).dtype, count, random) for _ in "xy"))
    scale = np.where(random.random(count) < 0.5, 1, np.exp(random.uniform(-9, 4, count)))
    return (random.normal(size=count) * scale).astype(dtype)


def awkward_operands(dtype, seed=0):
    """Three arrays. The first two hold every pair of special values, among ordinary ones."""
    random, special = np.random.default_rng(seed), special_values(dtype)
    pairs = np.repeat(special, len(special)), np.tile(special, len(special))
    count = len(pairs[0]) + 2000 + (15 - len(pairs[0])) % 16  # the longest tail at any width
    order = random.permutation(count)
    return [
        np.concatenate([head, ordinary_values(dtype, count - len(head), random)])[order]
        for head in (*pairs, random.permutation(pairs[0]))
    ]


def units_apart(got, want, floor=0):
    """How far real floats differ, in the spacing of the type at max(|want|, floor)."""
    with np.errstate(all="ignore"):
        size = np.minimum(np.fmax(np.abs(want), floor), np.finfo(want.dtype).max * 0.75)
        distance = np.abs(got.astype(np.longdouble) - want) / np.spacing(size.astype(want.dtype))
    same = (got == want) | (np.isnan(got) & np.isnan(want))
    return np.where(same, 0, np.where(np.isnan(distance), np.inf, distance))


def mismatches(got, want, units=0, floor=0, zero_signs=True):
    """Where the values differ by more than `units`; for complex ones, units of the larger part."""
    if want.dtype.kind == "c":
        parts = np.abs([want.real, want.imag])
        floor = np.fmax(np.where(np.isfinite(parts), parts, 0).max(axis=0), floor)
        # Beside a NaN, C leaves the sign of the other part open.
        open_sign = np.isnan(want)
        wrong = np.zeros(want.shape, bool)
        for part in (np.real, np.imag):
            ours, theirs = (np.where(open_sign, np.abs(part(x)), part(x)) for x in (got, want))
            wrong |= mismatches(ours, theirs, units, floor, zero_signs)
        return wrong
    if want.dtype.kind != "f":
        return got != want
    wrong_zero = (got == 0) & (want == 0) & (np.signbit(got) != np.signbit(want))
    return (units_apart(got, want, floor) > units) | (wrong_zero & zero_signs)


def complaint(name, operands, got, want, wrong):
    """A line about the first few wrong elements, or None."""
    if got.dtype != want.dtype:
        return f"{name} is {got.dtype}, want {want.dtype}"
    cases = (
        f"{name}({', '.join(str(x[at]) for x in operands)}) is {got[at]!s}, want {want[at]!s}"
        for at in np.flatnonzero(wrong)[:3]
    )
    return f"{np.count_nonzero(wrong)} wrong: {'; '.join(cases)}" if wrong.any() else None


def assert_no_complaints(complaints):
    found = [line for line in complaints if line]
    assert not found, "\n".join(found)
