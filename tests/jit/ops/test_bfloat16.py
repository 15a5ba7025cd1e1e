"""bfloat16, beside the type that ml_dtypes gives NumPy."""

import subprocess
from fractions import Fraction

import numpy as np
import pytest
from harness import ALL_DTYPES, COMMAND, sample
from ml_dtypes import bfloat16

EVERY = np.arange(2**16, dtype=np.uint16).view(bfloat16)
with np.errstate(invalid="ignore"):
    FINITE = EVERY[np.isfinite(EVERY)]
FORMS = ["cpu", pytest.param("gpu", marks=pytest.mark.long)]

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def assert_equal(got, want, label=""):
    want = np.asarray(want)
    assert got.dtype == want.dtype, label
    got, want = got.astype(np.float64), want.astype(np.float64)
    np.testing.assert_array_equal(got, want, label, strict=True)
    assert (np.signbit(got) == np.signbit(want))[want == 0].all(), label


def rounded(exact):
    """The nearest to each number. ml_dtypes would go by way of float32, and so round twice."""

    def nearest(number):
        size = abs(Fraction(number))
        unit = Fraction(2) ** max(
            size.numerator.bit_length() - size.denominator.bit_length() - 8, -133
        )
        unit *= 2 if size >= 256 * unit else 1
        return float(round(size / unit) * unit) * (-1 if number < 0 else 1)

    return np.array([nearest(number) for number in exact]).astype(bfloat16)


def ties():
    """Halfway between neighbours, with the one that overflows."""
    low = FINITE[: len(FINITE) // 2].view(np.uint16)[::-101].astype(np.uint32)
    return (low << 16 | 0x8000).view(np.float32)


def test_promotion_is_that_of_ml_dtypes(cx):
    inputs = {f"a_{name}": np.ones(2, name) for name in ALL_DTYPES}
    for name in ALL_DTYPES:
        forms = ("a_bfloat16 + {}", "hypot(real({}), a_bfloat16)", "concatenate([{}, a_bfloat16])")
        program = "; ".join(f"y{i} = {form.format(f'a_{name}')}" for i, form in enumerate(forms))
        want = np.promote_types(bfloat16, name)
        got = [dtype for dtype, _ in cx.types(program, inputs).values()]
        assert got == [want, np.zeros(1, want).real.dtype, want], name
    program = "b = a_bfloat16; y = b * 2.5; y1 = b * 1j; y2 = clip(a_int8, a_uint8, b); y3 = sin(b)"
    got = [dtype.name for dtype, _ in cx.types(program, inputs).values()]
    assert got == ["bfloat16", "complex64", "bfloat16", "bfloat16"]


@pytest.mark.parametrize("form", FORMS)
def test_casts_round_once_to_nearest_even(contexts, form):
    middle = ties().astype(np.float64)
    doubles = np.concatenate([middle, np.nextafter(middle, 0), -np.nextafter(middle, np.inf)])
    wholes = [m * 2**e + d for m in (257, 259, 511) for e in range(55) for d in (-1, 0, 1)]
    sources = {
        "float32": doubles.astype(np.float32),
        "float64": np.append(doubles, [1e39, -1e300, 1e-300]),
        "int16": np.int16([257, 259, -32768, 32767]),
        "int32": np.int32([s * w for w in wholes if w < 2**31 for s in (1, -1)] + [-(2**31)]),
        "int64": np.int64([s * w for w in wholes if w < 2**63 for s in (1, -1)] + [-(2**63), 0]),
        "uint64": np.uint64([*wholes, 2**64 - 1]),
    }
    sources = {f"x_{name}": np.resize(x, 1001) for name, x in sources.items()}
    program = "\n".join(f"y{name} = float32(bfloat16({name}))" for name in sources)
    result = contexts(kernel_form=form).run(program, sources)
    for name, x in sources.items():
        assert_equal(result[f"y{name}"], rounded(x.tolist()).astype(np.float32), name)


def test_plain_numbers_round_once(cx):
    numbers = [2**62 + 2**54 + 1, -(2**62) - 2**54 - 1, 1 + 2**-8 + 2**-40, 3 * 2.0**-134, 3.4e38]
    assert_equal(cx.value(f"array({numbers}, bfloat16)"), rounded(numbers))


@pytest.mark.parametrize("form", FORMS)
def test_each_operation_rounds(contexts, form):
    a, b = EVERY, np.random.default_rng(0).permutation(EVERY)
    noise = np.random.default_rng(1).integers(0, 2**32, 2**16, np.uint32).view(np.float32)
    noise[:2] = np.uint32([0x7F800001, 0x7FFFFFFF]).view(np.float32)
    wanted = {
        "a * b + a": a * b + a,
        "sqrt(a) / b": np.sqrt(a) / b,
        "nextafter(a, b)": np.where(a == b, b, np.nextafter(a, b)),
        "a * 0.3": a * bfloat16(0.3),
        "a < b": a < b,
        "float16(a)": a.astype(np.float32).astype(np.float16),
        "bfloat16(noise)": noise.astype(bfloat16),
    }
    program = "\n".join(f"y{i} = {text}" for i, text in enumerate(wanted))
    result = contexts(kernel_form=form).run(program, {"a": a, "b": b, "noise": noise})
    for i, (text, want) in enumerate(wanted.items()):
        assert_equal(result[f"y{i}"], want, text)


def test_fma_rounds_once(cx):
    chance = np.random.default_rng(2)
    # Products that are ties, with a little added; and one beyond the range, in a sum that is not.
    cases = [(7, 37, 2.0**-100), (7, 37, -(2.0**-100)), (2.0**64, 2.0**64, -(2.0**127))]
    a, b, c = np.append(bfloat16(np.transpose(cases)), bfloat16(chance.normal(size=(3, 500))), 1)
    exact = [
        Fraction(float(x)) * Fraction(float(y)) + Fraction(float(z))
        for x, y, z in zip(a, b, c, strict=True)
    ]
    assert_equal(cx.value("fma(a, b, c)", a=a, b=b, c=c), rounded(exact))


def test_sums_are_made_in_float32(cx):
    x = np.ones((2, 1000), bfloat16)
    result = cx.run(
        "y = sum(x, 1); y1 = cumsum(x, 1); y2 = mean(x * 3, 1); y3 = max(-x, 1)", {"x": x}
    )
    wide = x.astype(np.float32)
    for got, want in zip(
        result.values.values(), (wide.sum(1), wide.cumsum(1), [3, 3], [-1, -1]), strict=True
    ):
        assert_equal(got, np.float32(want).astype(bfloat16))


def test_sorting_tells_large_values_from_nan(cx):
    x = np.random.default_rng(3).permutation(EVERY)
    assert_equal(cx.value("sort(x)", x=x), x[np.argsort(x.astype(np.float32), kind="stable")])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("added", ["bfloat16", pytest.param("float64", marks=pytest.mark.long)])
def test_scattered_sums_round_after_each(contexts, form, added):
    values, places = sample("float64", 300).astype(added), np.arange(300) % 7
    values[0], want = 2**-8 + 2**-40, np.ones(7, bfloat16)
    got = contexts(kernel_form=form).value("scatter_add(x, i, v)", x=want, i=places, v=values)
    for place, value in zip(places, values, strict=True):
        want[place] = rounded([float(want[place]) + float(value)])[0]
    assert_equal(got, want)


def test_uniform_values_have_eight_bits(cx):
    got = cx.value("random.uniform(0, 1, 10000, bfloat16, key=1)")
    assert_equal(np.unique(got), (np.arange(256) / 256).astype(bfloat16))


def test_files_are_those_of_ml_dtypes_and_printing_is_shortest(tmp_path):
    def run(*arguments):
        command = [COMMAND, "run", "y = x", "x=x.npy", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    x = np.array([1.1, -0.3, 258, np.inf], bfloat16)
    np.save(tmp_path / "x.npy", x)
    assert run().stdout == "[  1.1  -0.3 258.    inf]\n"
    run("-o", "y=y.npy")
    assert_equal(np.load(tmp_path / "y.npy").view(bfloat16), x)
    np.save(tmp_path / "x.npy", x.view("V2"))
    assert "raw bytes ('|V2')" in run().stderr
