"""Convolution, and FIR and IIR filters, against SciPy."""

import numpy as np
import pytest
from command_line import lazuli
from harness import sample
from scipy import ndimage, signal

from toolbox import BORDERS

MODES = ("full", "same", "valid")


def floats(*shape):
    return sample("float32", shape, seed=sum(shape)) - np.float32(0.5)


def test_a_few_taps_fuse_with_their_neighbours(tb):
    x, w = floats(9, 12), floats(3, 2)
    want = np.abs(signal.convolve(x * 2, w, "same"))
    assert tb.expect({"x": x, "w": w}, {"abs(convolve(x * 2, w, 'same'))": want}, "f4") == 1


def test_one_axis_is_numpys(tb):
    tb.check(
        "y1 = convolve(x, w); y2 = correlate(z, z[:3]); y3 = convolve(z, z[:11], 'same')",
        {"x": floats(20), "w": floats(4), "z": sample("complex64", 25)},
    )


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("window", [(3, 4), (12, 9)])
def test_every_mode_and_border_of_the_kernel(tb_each_form, window):
    w = floats(*window)
    # A small window is built anew for each of these, and for rows that are aligned.
    for x, modes, borders in (
        (floats(21, 45), ("full", "same"), ("edge", "reflect")),
        (floats(19, 40), ("valid",), ("constant", "symmetric", "wrap")),
    ):
        wanted = {}
        for mode in modes:
            wanted[f"convolve(x, w, '{mode}', method='direct')"] = signal.convolve2d(x, w, mode)
        for border in borders:
            expression = f"correlate(x, w, 'same', '{border}', method='direct')"
            wanted[expression] = ndimage.correlate(x, w, mode=BORDERS[border])
        assert tb_each_form.expect({"x": x, "w": w}, wanted, "f4") == len(wanted)


def test_weights_larger_than_the_image(tb):
    x, w = floats(9, 3), floats(12, 9)
    want = signal.convolve2d(np.pad(x, ((6, 5), (4, 4)), "symmetric"), w, "valid")
    wanted = {
        "convolve(x, w, 'same', 'symmetric', method='direct')": want,
        "convolve(x, w, method='direct')": signal.convolve2d(x, w),
    }
    tb.expect({"x": x, "w": w}, wanted, "f4")


@pytest.mark.long
def test_volumes_and_batches(tb_each_form):
    x, w, one = floats(3, 10, 13), floats(3, 5, 4), floats(1, 10, 13)
    wanted = {
        "convolve(x, w, method='direct')": signal.convolve(x, w),
        "correlate(x, w, 'same', 'wrap', method='direct')": ndimage.correlate(x, w, mode="wrap"),
    }
    for a, b in (("x", "w"), ("one", "w"), ("x", "w[:1]")):
        want = signal.fftconvolve(eval(a), eval(b), axes=(1, 2))
        wanted[f"convolve({a}, {b}, axes=(1, 2), method='direct')"] = want
    tb_each_form.expect({"x": x, "w": w, "one": one}, wanted, "f4")


def test_colour_images_and_separable_weights(tb):
    photo, down, across = sample("uint8", (10, 13, 3)), np.array([1, 2, 1]), floats(3)
    want = ndimage.convolve(photo.astype("f8"), np.outer(down, across)[..., None], mode="nearest")
    inputs = {"x": photo, "down": down, "across": across}
    tb.expect(inputs, {"convolve_separable(x, down, across, 'same', 'edge')": want}, "f4")


def test_long_filters_in_doubles(tb):
    x, w = sample("float64", (2, 150)), sample("float64", (2, 90))
    wanted = {
        "convolve(x, w, axes=1, method='direct')": signal.fftconvolve(x, w, axes=1),
        "convolve(x, w[:1], axes=1, method='direct')": signal.fftconvolve(x, w[:1], axes=1),
    }
    tb.expect({"x": x, "w": w}, wanted)


def test_through_the_fft(tb):
    x, w = floats(9, 14), floats(4, 5)
    wanted = {f"convolve(x, w, '{m}', method='fft')": signal.convolve(x, w, m) for m in MODES}
    wanted["correlate(x, w, 'same', 'wrap', method='fft')"] = ndimage.correlate(x, w, mode="wrap")
    tb.expect({"x": x, "w": w}, wanted, "f4")
    z = sample("complex64", (2, 9))
    want = signal.fftconvolve(z, z[:1, ::-1].conj(), axes=1)
    tb.expect({"z": z}, {"correlate(z, z[0], 'full', axes=1, method='fft')": want}, "c8")


@pytest.mark.parametrize(
    ("shape", "window", "spectral"),
    [
        ("[2000,2000]", "[5,5]", False),
        ("[2000,2000]", "[63,63]", True),
        ("[4000000]", "[31]", False),
        ("[4000000]", "[5000]", True),
        ("[40,40]", "[40,40]", False),
    ],
)
def test_auto_goes_by_the_shapes(shape, window, spectral):
    plan = lazuli("explain", "convolve(x, w)", f"x=float32{shape}", f"w=float32{window}").stdout
    assert ("fft" in plan) == spectral, plan


def test_fir_and_iir(tb):
    x, (b, a) = sample("float64", (3, 61)), signal.butter(3, 0.3)
    each = np.array([[2, -0.5, 0.25, 0.1], [1, 0.3, 0, 0], [-1, 0.2, 0.1, -0.3]])
    echo = np.r_[1, np.zeros(39), -0.5]
    wanted = {
        "fir(x, b)": signal.lfilter(b, 1, x),
        "iir(x, b, a)": signal.lfilter(b, a, x),
        "iir(x, b, a[:1] * 2)": signal.lfilter(b, 2, x),
        "iir(x, b, each)": [
            signal.lfilter(b, own, line) for own, line in zip(each, x, strict=True)
        ],
        "iir(x, b, echo)": signal.lfilter(b, echo, x),
    }
    tb.expect({"x": x, "b": b, "a": a, "each": each, "echo": echo}, wanted)


def test_complex_feedback_down_the_columns(tb):
    x, a = floats(30, 2), np.complex64([1, 0.3 - 0.5j])
    tb.expect({"x": x, "a": a}, {"iir(x, [2], a, 0)": signal.lfilter([2], a, x, 0)}, "c8")


def test_types_and_empty_arrays(tb):
    inputs = {"x": floats(6, 7), "w": sample("float64", (3, 3))}
    found = tb.types(
        "y1 = convolve(x, w); y2 = convolve(int32(x), w); y3 = convolve(float16(x), w)\n"
        "y4 = convolve(x, w * 1j); y5 = convolve(x[:0], w, 'same'); y6 = iir(x[:, :0], w[0], w[1])",
        inputs,
    )
    assert [dtype for dtype, _ in found.values()] == ["f4", "f8", "f2", "c8", "f4", "f4"]
    assert (found["y5"][1], found["y6"][1]) == ((0, 7), (6, 0))


@pytest.mark.parametrize(
    ("expression", "status", "words"),
    [
        ("convolve(x, x[:0])", "SHAPE", "no elements"),
        ("convolve(x, 2)", "SHAPE", "1 to 3 axes"),
        ("convolve(x[0], x)", "SHAPE", "2 axes"),
        ("convolve(x[:2], x, 'valid')", "SHAPE", "do not fit"),
        ("convolve(x, x[:2], axes=1)", "SHAPE", "do not broadcast"),
        ("convolve(x, x[0], axes=(0, 1))", "SHAPE", "neither"),
        ("convolve(x, ones((10**5, 10**5), float32), method='direct')", "LIMIT", "2^40"),
        ("convolve_separable(x, x, x[0])", "SHAPE", "1-D"),
        ("iir(x, x[0], x[0, :0])", "SHAPE", "no elements"),
        ("iir(ones(10**7), [1], ones(10**6))", "LIMIT", "steps"),
        ("fir(x, x[0], axis=2)", "SHAPE", "no axis"),
    ],
)
def test_refusals(tb, expression, status, words):
    tb.refuses({"x": floats(6, 7)}, expression, status, words)
