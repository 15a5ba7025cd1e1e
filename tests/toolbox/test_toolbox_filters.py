"""Filters, regions and matching, against SciPy and the textbook formulas."""

import numpy as np
import pytest
from harness import sample
from image_references import MATCHES, matched, mean_shifted, scores, spiral
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from toolbox import BORDERS

IMAGE = sample("float32", (10, 13)) - np.float32(0.4)


def test_least_and_greatest(tb):
    wanted = {
        "minimum_filter(x, 3)": ndimage.minimum_filter(IMAGE, 3),
        "maximum_filter(x, (2, 7), 'constant')": ndimage.maximum_filter(
            IMAGE, (2, 7), mode="constant"
        ),
        "maximum_filter(x, 11, axes=1)": ndimage.maximum_filter1d(IMAGE, 11),
        "minimum_filter(x, 4, 'wrap', axes=1)": ndimage.minimum_filter1d(IMAGE, 4, mode="wrap"),
    }
    tb.expect({"x": IMAGE}, wanted, tolerance=0)


def test_an_absurd_box_sees_everything(tb):
    line = IMAGE[0, :3]
    tb.expect({"x": line}, {"maximum_filter(x, 2**60)": np.full(3, line.max())}, tolerance=0)


def test_small_medians_fuse(tb):
    want = ndimage.median_filter(-IMAGE, 3) * 2
    assert tb.expect({"x": IMAGE}, {"median_filter(-x, 3) * 2": want}, tolerance=0) == 1
    # A network that sorts every sequence of 0s and 1s sorts everything.
    bits = (np.arange(512)[:, None] >> np.arange(9) & 1).astype("u1")
    wanted = {
        f"median_filter(x, (1, {n}), 'edge')": ndimage.median_filter(bits, (1, n), mode="nearest")
        for n in (2, 5, 6, 9)
    }
    tb.expect({"x": bits}, wanted)


def test_medians_of_any_window(tb):
    wanted = {
        f"median_filter(x, {size}, '{border}')": ndimage.median_filter(IMAGE, size, mode=mode)
        for border, mode in list(BORDERS.items())[::2]
        for size in ((6, 5), (7, 9))
    }
    tb.expect({"x": IMAGE}, wanted, tolerance=0)
    holed = np.where(IMAGE.max() == IMAGE, np.nan, IMAGE)
    want = np.median(sliding_window_view(np.pad(holed, 3, "symmetric"), (7, 7)), (2, 3))
    assert 0 < np.isnan(want).sum() < want.size
    tb.expect({"x": holed}, {"median_filter(x, 7)": want}, tolerance=0)
    want = np.median(sliding_window_view(np.pad(holed, 1, "symmetric"), (3, 3)), (2, 3))
    tb.expect({"x": holed}, {"median_filter(x, 3)": want}, tolerance=0)


def test_medians_of_signed_volumes(tb):
    x = sample("int16", (2, 4, 5, 6))
    want = ndimage.median_filter(x, (1, 3, 3, 3))
    tb.expect({"x": x}, {"median_filter(x, 3, axes=(1, 2, 3))": want})


@pytest.mark.long_but_one_in(3)
@pytest.mark.parametrize(
    ("form", "dtype", "shape", "window"),
    [
        ("cpu", "float32", (10, 13), (2, 3)),
        ("cpu", "int64", (10, 13), (3, 4)),
        ("cpu", "int8", (5, 6, 7), (3, 3, 2)),
        ("gpu", "float32", (10, 12), (4, 3)),
    ],
)
def test_erosion_and_dilation(toolboxes, form, dtype, shape, window):
    x, mask = sample(dtype, shape), sample("bool", window, seed=2)
    mask[tuple(np.array(window) // 2)] = True
    wanted = {
        "erode(x, mask)": ndimage.grey_erosion(x, footprint=mask, mode="constant", cval=x.max()),
        "dilate(x, mask)": ndimage.grey_dilation(x, footprint=mask, mode="constant", cval=x.min()),
    }
    launches = toolboxes(kernel_form=form).expect({"x": x, "mask": mask}, wanted, tolerance=0)
    assert launches == 1 or mask.size > 9


def test_gaussians(tb):
    bell = np.exp(-(np.arange(-2, 3)[:, None] ** 2 + np.arange(-1.5, 2) ** 2) / (2 * 1.2**2))
    tb.expect({}, {"gaussian_kernel((5, 4), 1.2)": bell / bell.sum()}, "f4")
    point = np.pad([[0.5, 0.5]], ((2, 2), (1, 1)))
    tb.expect({}, {"gaussian_kernel((5, 4), 1e-300)": point}, "f4")
    tb.expect({"x": IMAGE}, {"gaussian_filter(x, 0.6)": ndimage.gaussian_filter(IMAGE, 0.6)})


def test_bilateral_filter(tb):
    patches = sliding_window_view(np.pad(IMAGE, 3, "symmetric"), (7, 7))
    near = np.hypot(*np.indices((7, 7)) - 3) / 0.9
    weights = np.exp(-(near**2 + ((patches - IMAGE[..., None, None]) / 0.3) ** 2) / 2)
    want = (weights * patches).sum((2, 3)) / weights.sum((2, 3))
    assert tb.expect({"x": IMAGE}, {"bilateral_filter(x, 0.9, 0.3)": want}, "f4") == 1


def test_mean_shift(tb):
    x = sample("float32", (9, 8, 3))
    wanted = {f"mean_shift(x, 2, 0.45, {n})": mean_shifted(x, 2, 0.45, n) for n in (1, 6)}
    wanted["mean_shift(x, 10**7, 9)"] = np.broadcast_to(x.mean((0, 1)), x.shape)
    tb.expect({"x": x}, wanted, "f4")


def test_slopes(tb):
    x = sample("int16", (10, 13))
    wide = np.outer([1, 4, 6, 4, 1], [-1, -2, 0, 2, 1])
    wanted = {
        "gradient(x)[0]": np.gradient(x)[0],
        "gradient(x, 0.5, axis=1)": np.gradient(x, 0.5, axis=1),
        "sobel(x, 0)": ndimage.sobel(x, 0),
        "sobel(x, -1, 5, 'edge')": ndimage.correlate(x, wide, mode="nearest"),
    }
    tb.expect({"x": x}, wanted, "f4")
    fused = np.hypot(ndimage.sobel(IMAGE, 0), ndimage.sobel(IMAGE, 1))
    assert tb.expect({"x": IMAGE}, {"hypot(sobel(x, 0), sobel(x, 1))": fused}) == 1


def test_histogram_equalisation(tb):
    x = sample("uint8", (20, 30)) // 8 + np.uint8(90)
    running = np.bincount(x.ravel()).cumsum()[x]
    want = np.rint((running - running.min()) / (x.size - running.min()) * 255)
    tb.expect({"x": x}, {"equalize_histogram(x)": want}, "u1")
    tb.expect({"x": x * 0 + 7}, {"equalize_histogram(x)": x * 0 + 7})


@pytest.mark.parametrize(("dtype", "top"), [("f4", 1), ("i2", 32767)])
def test_equalisation_keeps_values_beyond_the_levels_apart(tb, dtype, top):
    x = (np.random.default_rng(0).permutation(41) * 100 - 2000).astype(dtype)
    want = (x + 2000) / 4000 * top
    if dtype == "f4":
        x, want = np.r_[x, np.float32(np.nan)], np.r_[want, np.nan]
    (got,), _ = tb.values({"x": x}, ["equalize_histogram(x)"])
    np.testing.assert_allclose(got, want, atol=1e-6 if dtype == "f4" else 0.51)


@pytest.mark.parametrize("connectivity", [4, 8])
def test_regions(tb, connectivity):
    touching = ndimage.generate_binary_structure(2, connectivity // 4)
    noise, wound = sample("float32", (201, 201)), spiral(201)
    assert ndimage.label(wound)[1] == 1
    checks = np.indices(noise.shape).sum(0) % 2 == 0
    for x in (wound, ~wound, wound[::-1].copy(), noise > 0.5, noise > 0.7, checks, noise > 0):
        want = ndimage.label(x, touching)[0]
        assert tb.expect({"x": x}, {f"label(x, {connectivity})": want}) <= 6


def test_each_image_of_a_stack_has_its_own_regions(tb):
    x = sample("float32", (3, 12, 15)) > 0.55
    tb.expect({"x": x}, {"label(x, axes=(1, 2))": [ndimage.label(image)[0] for image in x]})


def test_every_match_of_a_template(tb):
    x = sample("uint8", (12, 14))
    x[:4, :6] = 77  # a flat patch has no correlation
    pattern = x[5:8, 6:10].copy()
    wanted = {f"match_template(x, p, '{m}')": matched(x, pattern, m) for m in MATCHES}
    bits = {key: wanted.pop(key) for key in list(wanted)[-1:]}
    tb.expect({"x": x, "p": pattern}, wanted, "f4")
    tb.expect({"x": x, "p": pattern}, bits)


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize(
    ("dtype", "match", "count"),
    [("float32", "ssd", 1), ("float32", "ncc", 3), ("uint64", "shd", 1)],
)
def test_nearest_neighbours(tb, dtype, match, count):
    queries, points = sample(dtype, (7, 5), 1), sample(dtype, (40, 5))
    if match == "shd":
        queries, points = queries * 0x0123456789ABCDEF, points * 0x0123456789ABCDEF
    every = scores(queries[:, None], points, match)
    rows = np.argsort(-every if match == "ncc" else every, kind="stable")[:, :count]
    best = np.take_along_axis(every, rows, 1).astype("i8" if match == "shd" else dtype)
    call = f"nearest_neighbors(q, p, {count}, '{match}')"
    tb.expect({"q": queries, "p": points}, {f"{call}[0]": best, f"{call}[1]": rows})


@pytest.mark.parametrize("count", [1, 4])
def test_a_score_that_is_nan_ranks_after_infinity(tb, count):
    queries = np.float32([[0], [np.nan], [1e30]])
    points = np.float32([[np.nan], [1e30], [np.inf], [np.nan]])
    with np.errstate(over="ignore"):
        every = (queries - points.T) ** 2
    rows = np.argsort(every, kind="stable")[:, :count]
    call = f"nearest_neighbors(q, p, {count})"
    wanted = {f"{call}[0]": np.take_along_axis(every, rows, 1), f"{call}[1]": rows}
    launches = tb.expect({"q": queries, "p": points}, wanted)
    assert count > 1 or launches == 1


def test_empty_images_stay_empty(tb):
    calls = (
        *("median_filter(x, 3)", "median_filter(x, 7)", "minimum_filter(x, 3)", "label(x)"),
        *("dilate(x, ones((5, 5)))", "gaussian_filter(x, 2)", "bilateral_filter(x, 2, 1)"),
        *("mean_shift(x, 2, 1)", "sobel(x, 0)", "gradient(x, axis=0)", "equalize_histogram(x)"),
    )
    values, launches = tb.values({"x": IMAGE[:0]}, calls)
    assert ({value.shape for value in values}, launches) == ({(0, 13)}, 0)


@pytest.mark.parametrize(
    ("expression", "status", "words"),
    [
        ("median_filter(x, 0)", "SHAPE", "no elements"),
        ("median_filter(x, 2**62)", "LIMIT", "out of proportion"),
        ("median_filter(ones((4000, 4000)), 999)", "LIMIT", "2^40"),
        ("median_filter(x * 1j, 3)", "TYPE", "real"),
        ("minimum_filter(x, (1, 1, 1, 1))", "SHAPE", "1 to 3"),
        ("maximum_filter(x, 3, axes=())", "SHAPE", "1 to 3"),
        ("erode(x, 1)", "SHAPE", "1 to 3"),
        ("dilate(x, ones((10**6, 10**6)))", "LIMIT", "window"),
        ("gaussian_kernel(3, -1)", "ARGUMENT", "sigma"),
        ("gaussian_kernel(3, 1, int32)", "TYPE", "floats"),
        ("gaussian_kernel((10**6, 10**6), 1)", "LIMIT", "weights"),
        ("gaussian_filter(x, 1e6)", "LIMIT", "out of proportion"),
        ("gaussian_filter(x, 1e300)", "LIMIT", "reach"),
        ("bilateral_filter(x, 1e5, 1)", "LIMIT", "out of proportion"),
        ("bilateral_filter(x, 1, nan)", "ARGUMENT", "value_sigma"),
        ("bilateral_filter(x, 1, 1, -2)", "ARGUMENT", "negative"),
        ("mean_shift(x, 2, 1, 2**32)", "ARGUMENT", "iterations"),
        ("mean_shift(ones((5, 5, 5)), 2, 1)", "SHAPE", "channels"),
        ("gradient(x, 0)", "ARGUMENT", "spacing"),
        ("sobel(x, 0, 4)", "ARGUMENT", "odd"),
        ("sobel(x[..., None], 2)", "SHAPE", "not among"),
        ("equalize_histogram(uint8(x), 257)", "ARGUMENT", "256 levels"),
        ("label(x, 6)", "ARGUMENT", "4 or 8"),
        ("label(ones((10**5, 10**5)))", "LIMIT", "2^31"),
        ("match_template(x[:2], x)", "SHAPE", "does not fit"),
        ("match_template(x, x, 'shd')", "TYPE", "integers"),
        ("match_template(ones((8000, 8000)), ones((4000, 4000)))", "LIMIT", "2^40"),
        ("nearest_neighbors(x, x.T)", "SHAPE", "[n, d]"),
        ("nearest_neighbors(x, x, 11)", "ARGUMENT", "count"),
    ],
)
def test_refusals(tb, expression, status, words):
    tb.refuses({"x": IMAGE}, expression, status, words)
