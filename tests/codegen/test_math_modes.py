"""What each math mode promises, and the accuracy of the CPU form's own functions."""

import numpy as np
import pytest
from command_line import has_platform
from harness import Context, run_numpy
from operations import (
    ARITY,
    THOROUGH,
    assert_no_complaints,
    awkward_operands,
    call,
    complaint,
    mismatches,
    precise_reference,
    reference,
)

EXPONENTS = (-2, -1, 0, 0.5, 1, 2, 3, 4)
# The bounds in docs/operations.md, in units of the last place of the rounded true value.
OWN_FLOAT32 = {
    **dict.fromkeys(("fmod", "rint"), 0),
    **dict.fromkeys(("log", "erf"), 1),
    **dict.fromkeys(("exp", "expm1", "log2", "log1p", "sin", "cos", "sinh", "cosh", "hypot"), 2),
    **dict.fromkeys(("asin", "acos", "atan", "atan2"), 2),
    **dict.fromkeys(("tanh", "atanh", "pow", "sigmoid"), 3),
    **dict.fromkeys(("tan", "erfc"), 4),
}
OWN_FLOAT64 = {"fmod": 0, "rint": 0, "pow": 1, "exp": 1, "sinh": 2, "cosh": 2}


def assert_bits(context, program, inputs):
    result = context.run(program, inputs)
    assert_no_complaints(
        complaint(name, list(inputs.values()), result[name], want, mismatches(result[name], want))
        for name, want in run_numpy(program, inputs).items()
    )


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("form", ["cpu", "gpu"])
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_arithmetic_is_numpys_bit_for_bit(contexts, dtype, form):
    program = """
y1 = a * b + c; y2 = c - a * b; y3 = (a + b) * (a - b) / c + 0.1; y4 = sqrt(a * a + b * b) * 1.1 - c
y5 = a ** 2 + b; y6 = a ** -1 * b + c; y7 = abs(a) ** 0.5 - b; y8 = a * b > c
y9 = (a + 1000) - 1000
"""
    inputs = dict(zip("abc", awkward_operands(dtype), strict=True))
    assert_bits(contexts(kernel_form=form), program, inputs)


def test_float16_stays_in_float_only_in_fast_mode(cx, contexts):
    h = np.full(37, 300, np.float16)
    assert np.isinf(cx.value("h * h / h", h=h)).all()
    assert (contexts(math="fast").value("h * h / h", h=h) == 300).all()


def test_strict_shares_the_kernels_of_the_default(tmp_path):
    builds = []
    for math in ("default", "strict"):
        with Context(math=math, cache_dir=tmp_path) as context:
            builds.append(context.check("x * x + x", {"x": np.arange(5.0)}).builds)
    assert builds == [1, 0]


def test_fma_on_float16_rounds_once(cx):
    # The product is a tie, which an addend too small for a float32 sum has to break.
    a, b, c = np.float16([[33, 33], [65, 67], [2**-24, -(2**-24)]])
    assert cx.value("fma(a, b, c)", a=a, b=b, c=c).tolist() == [2146, 2210]


def test_no_rewrite_changes_a_special_value(cx):
    program = "y1 = a * 0; y2 = a - a; y3 = a / a; y4 = a + 0; y5 = 0 - a; y6 = a / 3; y7 = a == a"
    assert_bits(cx, program, {"a": awkward_operands("float32")[0]})


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("math", ["default", "fast"])
@pytest.mark.parametrize("dtype", ["int16", "float32", "complex128"])
def test_small_powers(contexts, dtype, math):
    x = awkward_operands(dtype)[0]
    if dtype == "complex128":
        x = x[np.isfinite(x) & (x != 0)]
    exponents = [e for e in EXPONENTS if e >= 0 or dtype != "int16"]
    program = "\n".join(f"y{n} = x ** {exponent}" for n, exponent in enumerate(exponents))
    result = contexts(math=math).run(program, {"x": x})
    for n, exponent in enumerate(exponents):
        with np.errstate(all="ignore"):
            got, want = result[f"y{n}"], x**exponent
        wrong = mismatches(got, want, 16 if exponent else 0, zero_signs=dtype == "float32")
        assert not complaint(f"power {exponent}", [x], got, want, wrong)


def test_small_powers_are_products_only_in_fast_mode(cx, contexts):
    x = np.random.default_rng(0).uniform(1, 2, 1001).astype(np.float32)
    assert (contexts(math="fast").value("x ** 4", x=x) == (x * x) * (x * x)).all()
    exponents = np.resize(np.float32([4, 3, 2.5]), x.shape)
    result = cx.run("y4 = x ** 4; y3 = x ** 3; y = x ** e", {"x": x, "e": exponents})
    for n in (3, 4):
        assert (result[f"y{n}"] == (x.astype(np.longdouble) ** n).astype(np.float32)).all()
        assert (result["y"] == result[f"y{n}"])[exponents == n].all()


def test_a_new_exponent_builds_nothing(cx):
    x = np.linspace(1, 2, 100)
    cx.check("x ** 2.2", {"x": x})
    result = cx.check("x ** 5", {"x": x})
    assert result.builds == result.loads == 0


def test_zeros_have_numpys_sign(cx):
    program = """
y1 = sum(z[:, :1], axis=1); y2 = sum(z, axis=0); y3 = mean(z[:1], axis=0); y4 = nansum(z[0, 0])
y5 = cumsum(z, axis=1); y6 = prod(z, axis=1); y7 = cumprod(z, axis=0); y8 = max(z, axis=1)
y9 = median(z, axis=1); y10 = diff(z); y11 = z ** 3; y12 = round(z - 0.001, 1); y13 = var(z, axis=1)
y14 = sum(z[:, :1] * 1j, axis=1); y15 = cumsum(z[:, :1], axis=1)
y16 = z // 2; y17 = nanmean(z[:1], axis=0)
"""
    inputs = {"z": np.full((3, 5), -0.0, np.float32)}
    result = cx.run(program, inputs)
    for name, want in run_numpy(program, inputs).items():
        assert not mismatches(result[name], want).any(), name


@pytest.mark.parametrize("form", ["cpu", "gpu"])
def test_fast_mode_is_close(contexts, form):
    names = ("sin", "cos", "tan", "exp", "exp2", "log", "log2", "log10", "sqrt", "rsqrt", "sigmoid")
    x = np.linspace(0.1, 1.4, 1001, dtype=np.float32)
    program = "\n".join(f"y_{name} = {name}(x)" for name in names) + "\ny = exp(astype(x, float64))"
    result = contexts(math="fast", kernel_form=form).run(program, {"x": x})
    # The accuracy of native functions is the driver's choice, and Intel's give 11 bits.
    tolerance = 2**-11 if has_platform("Intel") else 1e-4
    for name in names:
        np.testing.assert_allclose(result[f"y_{name}"], reference(name, x), tolerance, atol=1e-5)
    np.testing.assert_allclose(result["y"], np.exp(x.astype(np.float64)), rtol=1e-15)


def sweep(dtype, random):
    """Any bits at all, the unit interval, moderate sizes, and the neighbours of 1 and of n pi/2."""
    count = 200_000 if THOROUGH else 20_000
    parts = (
        np.frombuffer(random.bytes(count * np.dtype(dtype).itemsize), dtype),
        random.uniform(-1, 1, count),
        random.normal(size=count) * np.exp(random.uniform(-5, 6, count)),
        random.uniform(0.6, 1.5, count // 2),
        np.pi / 2 * random.integers(0, 90_000, count // 2),
    )
    with np.errstate(all="ignore"):
        values = np.concatenate([part.astype(dtype) for part in parts])
    return random.permutation(np.where(np.isnan(values), np.nan, values).astype(dtype))


@pytest.mark.parametrize(("dtype", "bounds"), [("float32", OWN_FLOAT32), ("float64", OWN_FLOAT64)])
def test_own_functions_keep_their_bounds(contexts, dtype, bounds):
    random = np.random.default_rng(1)
    arrays = [sweep(dtype, random), sweep(dtype, random)]
    program = "\n".join(f"y_{name} = {call(name, 'a', 'b')}" for name in bounds)
    result = contexts(kernel_form="cpu").run(program, {"a": arrays[0], "b": arrays[1]})
    complaints = []
    for name, units in bounds.items():
        operands, got = arrays[: ARITY[name]], result[f"y_{name}"]
        want = precise_reference(name, *operands)
        complaints.append(complaint(name, operands, got, want, mismatches(got, want, units)))
    assert_no_complaints(complaints)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_exact_answers_are_exact_in_the_cpu_form(contexts, dtype):
    base, exponent = (x.ravel().astype(dtype) for x in np.mgrid[-10:11, 0:8])
    program = "y1 = b ** e; y2 = 2 ** b; y3 = exp(0 * b) + cos(0 * b); y4 = hypot(3 * b, 4 * b)"
    contexts(kernel_form="cpu").check(program, {"b": base, "e": exponent}, tolerance=0)


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_functions_at_extreme_sizes(cx, dtype):
    info = np.finfo(dtype)
    edge = np.log(info.max) + 0.3  # exp overflows, though its product with a cosine need not
    sizes = np.array([0, info.tiny, np.sqrt(info.tiny), info.eps, 1, edge, 1 / info.eps, info.max])
    parts = np.concatenate([sizes, -sizes]).astype(info.dtype)
    z = reference("complex", parts[:, None], parts).ravel()
    names = ("abs", "sqrt", "exp", "log", "sinh", "cosh", "tanh", "asin", "acos", "atanh", "sign")
    result = cx.run("\n".join(f"y_{name} = {name}(z)" for name in names), {"z": z})
    pairs = {name: (result[f"y_{name}"], precise_reference(name, z)) for name in names}
    assert_no_complaints(
        complaint(name, [z], got, want, mismatches(got, want, 16))
        for name, (got, want) in pairs.items()
    )
