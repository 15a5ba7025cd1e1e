"""Fourier transforms against NumPy. Arrays of 4096 elements or more go to VkFFT."""

import numpy as np
import pytest
from harness import LAST, assert_same, run_numpy, sample

from toolbox import Toolbox

PRECISION = {"complex64": 2e-6, "complex128": 5e-15}


def transforms_check(tb, expressions, dtype="complex64", **inputs):
    """Compares with NumPy in double precision, and returns the launches."""
    wide = {name: x.astype(np.result_type(x, "f8")) for name, x in inputs.items()}
    wanted = {e: run_numpy(e, wide)[LAST] for e in expressions}
    real = np.empty(0, dtype).real.dtype
    wanted = {e: y.astype(dtype if y.dtype.kind == "c" else real) for e, y in wanted.items()}
    return tb.expect(inputs, wanted, tolerance=PRECISION[dtype])


def noise(dtype, *shape):
    return sample(dtype, shape) - np.dtype(dtype).type(0.6)


@pytest.mark.parametrize("dtype", PRECISION)
@pytest.mark.compiled
def test_every_length(tb, dtype):
    before = tb.count("builds")
    for n in [*range(1, 71), 127, 128, 134, 243, 256, 509, 61 * 7, 625]:
        z = noise(dtype, 2, n, 3)
        inputs = {"z": z, "x": z.real, "half": z[:, : n // 2 + 1]}
        calls = ["fft(z, axis=1)", "ifft(z, axis=1)", "rfft(x, axis=1)", f"irfft(half, {n}, 1)"]
        assert transforms_check(tb, [f"fft.{call}" for call in calls], dtype, **inputs) == 4
    assert tb.count("builds") - before <= 1


def test_several_axes(tb):
    z = noise("complex64", 3, 4, 5, 6)
    calls = ["fft(z)", "fft2(z)", "fftn(z)", "ifft2(z, axes=(2, 0))", "ifftn(z, axes=(0, 1, 3))"]
    calls += ["rfft2(x)", "rfftn(x, axes=(3, 1, 2))", "irfft2(z)", "irfftn(z, axes=(2, 1))"]
    transforms_check(tb, [f"fft.{call}" for call in calls], z=z, x=z.real)


def test_lengths_and_scaling(tb):
    z = noise("complex64", 5, 6)
    calls = ["fft2(z, (4, 9))", "ifft(z, 4)", "irfft(z, 7)", "irfft(z, 17)"]
    calls += [f"{f}(z, norm='{n}')" for f in ("fft2", "ifft2") for n in ("ortho", "forward")]
    transforms_check(tb, [f"fft.{call}" for call in calls], z=z)


def test_shifts_and_frequencies(tb):
    tb.check(
        "y1 = fft.fftshift(x); y2 = fft.ifftshift(x, axes=0); y3 = fft.fftfreq(5, 0.1)\n"
        "y4 = fft.rfftfreq(8, 2); y5 = fft.fftfreq(6)",
        {"x": sample("int32", (5, 4))},
    )


@pytest.mark.parametrize("dtype", ["bool", "int8", "int64", "float16", "float32", "float64"])
def test_types_and_shapes(tb, dtype):
    for program in ("fft.fft(x)", "fft.rfft2(x, (3, 9))", "fft.irfft(x)", "fft.rfft(x[:0])"):
        inputs = {"x": sample(dtype, (4, 6))}
        want = run_numpy(program, inputs)[LAST]
        kind = np.promote_types(want.dtype, "f4")
        assert tb.types(program, inputs)[LAST] == (kind, want.shape), program


def test_a_nan_stays_in_its_row(tb):
    x = noise("float32", 65, 64)
    x[2, 5] = np.nan
    spectra = tb.value("fft.rfft(x)", x=x)
    assert np.isnan(spectra[2]).all()
    assert_same(np.delete(spectra, 2, 0), np.fft.rfft(np.delete(x, 2, 0)), PRECISION["complex64"])


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize(
    ("call", "dtype", "shape"),
    [
        ("irfft(z, 15)", "complex128", (300, 8)),
        ("rfft(x, axis=0)", "float32", (8, 515)),
        ("fft(z)", "complex64", (8192,)),
        ("ifft(z)", "complex64", (250, 17)),
    ],
)
def test_large_arrays(tb, call, dtype, shape):
    name, data = call[call.index("(") + 1], noise(dtype, *shape)
    spectrum = np.result_type(dtype, "c8").name
    assert transforms_check(tb, [f"fft.{call}", name], spectrum, **{name: data}) == 1


def test_programs_are_kept_in_the_cache(tmp_path):
    z = noise("complex64", 7, 16, 37)
    for builds in (1, 0):
        with Toolbox(cache_dir=tmp_path) as fresh:
            result = fresh.check("fft.ifft(z, axis=1)", {"z": z})
        assert (result.builds, result.loads) == (builds, 1 - builds)


@pytest.mark.parametrize(
    ("expression", "status", "words"),
    [
        ("fft.fft(x, 0)", "SHAPE", "at least one point"),
        ("fft.fft(x[:, :0])", "SHAPE", "at least one point"),
        ("fft.irfft(x[:, :1])", "SHAPE", "at least one point"),
        ("fft.fft(x, axis=2)", "SHAPE", "no axis 2"),
        ("fft.fft2(x[0])", "SHAPE", "2 axes"),
        ("fft.fft2(x, axes=(0, 0))", "SHAPE", "twice"),
        ("fft.fftn(x, (4,), (0, 1))", "SHAPE", "a length for each axis"),
        ("fft.fft(x[0, 0])", "SHAPE", "1 axis"),
        ("fft.rfft(x * 1j)", "TYPE", "real numbers"),
        ("fft.fft(x, norm='unit')", "PROGRAM", "ortho"),
        ("fft.fft(x, 2**62)", "LIMIT", "elements"),
        ("fft.irfft(x, 2**63 - 1)", "LIMIT", "elements"),
        ("fft.fftfreq(0)", "SHAPE", "positive"),
        ("fft.fftfreq(4, 0)", "ARGUMENT", "spacing"),
    ],
)
def test_refusals(tb, expression, status, words):
    tb.refuses({"x": sample("float32", (3, 4))}, expression, status, words)


@pytest.mark.long
def test_no_transform_calls_a_native_function(tmp_path):
    """VkFFT would for its roots of unity, and has other code for a large prime."""
    with Toolbox(cache_dir=tmp_path) as tb:
        inputs = {"x": noise("complex64", 2, 4096), "z": noise("complex64", 64, 67)}
        transforms_check(tb, ["fft.fft(x)", "fft.fft(z)"], **inputs)
    entries = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert any(b"VkFFT_main" in entry or b"fft_step" in entry for entry in entries)
    assert not any(b"native_" in entry for entry in entries)
