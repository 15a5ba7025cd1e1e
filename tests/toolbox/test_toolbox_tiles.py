"""The whole kernel of convolutions and morphology, on images of several strips and bands."""

import numpy as np
import pytest
from harness import sample
from scipy import ndimage

from toolbox import BORDERS


def by_channel(function, x, *arguments, **options):
    return np.stack([function(c, *arguments, **options) for c in np.moveaxis(x, -1, 0)], -1)


@pytest.mark.long_but_one_in(3)
@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize(("dtype", "channels"), [("uint8", 3), ("uint16", 2), ("float32", 4)])
def test_channels_stay_inside_their_pixels(tb_each_form, dtype, channels, border):
    x, w = sample(dtype, (19, 131, channels)), sample("float32", (4, 5))
    want = by_channel(ndimage.correlate, x.astype("f8"), w, mode=BORDERS[border])
    wanted = {f"correlate(x, w, 'same', '{border}')": want}
    assert tb_each_form.expect({"x": x, "w": w}, wanted, "f4") == 1


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("window", [(50, 3), (2, 300), (23, 23)])
def test_a_window_of_several_blocks(tb_each_form, window):
    x, w = sample("float32", (2, 35, 310, 3)), sample("float32", window)
    want = ndimage.convolve(x.astype("f8"), w[None, :, :, None], mode="constant")
    # SciPy's ndimage centres an even window one element further on than its signal does.
    full = "convolve(x, w, 'full', axes=(1, 2), method='direct')"
    top, left = np.array(window) // 2
    wanted = {f"{full}[:, {top}:{top + 35}, {left}:{left + 310}]": want}
    tb_each_form.expect({"x": x, "w": w}, wanted, "f4")


@pytest.mark.parametrize(("dtype", "shape"), [("uint8", (21, 100, 3)), ("uint16", (20, 264))])
def test_a_blur_rounds_in_its_last_pass(tb_each_form, dtype, shape):
    x = sample(dtype, shape)
    x[:12, :20] = np.iinfo(dtype).max
    (got,), launches = tb_each_form.values({"x": x}, ["gaussian_filter(x, 1)"])
    want = ndimage.gaussian_filter(x.astype("f8"), 1, axes=(0, 1))
    assert (got.dtype, launches) == (dtype, 3)
    assert np.abs(got - want).max() <= 0.52


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize(
    ("dtype", "shape"),
    [
        ("uint8", (18, 350, 3)),
        ("uint16", (18, 516)),
        ("float32", (18, 260)),
        ("float64", (18, 133)),
    ],
)
def test_extremes_under_a_mask(tb_each_form, dtype, shape):
    x, mask = sample(dtype, shape), sample("bool", (5, 7), seed=2)
    mask[2, 3] = True
    footprint = mask.reshape(5, 7, *[1] * (x.ndim - 2))
    holes = np.zeros(shape, bool)
    if x.dtype.kind == "f":
        x -= 0.5
        x[3, 40], x[9, 100] = np.inf, -np.inf
        holes[0, 0] = holes[12, 130] = True
    wanted = {}
    for name, function, nothing in (
        ("erode", ndimage.grey_erosion, x.max()),
        ("dilate", ndimage.grey_dilation, x.min()),
    ):
        want = function(x, footprint=footprint, mode="constant", cval=nothing)
        if holes.any():
            want[
                function(
                    holes == (name == "dilate"),
                    footprint=footprint,
                    mode="constant",
                    cval=name == "erode",
                )
                == (name == "dilate")
            ] = np.nan
        wanted[f"{name}(x, mask)"] = want
    x = np.where(holes, np.nan, x).astype(dtype)
    tb_each_form.expect({"x": x, "mask": mask}, wanted, tolerance=0)


def test_a_weight_past_the_border_of_a_channel_is_no_term(tb_each_form):
    x, w = sample("float32", (18, 100, 3)) + 1, sample("float32", (3, 5))
    w[0, 4] = np.inf
    want = by_channel(ndimage.correlate, x, np.where(np.isinf(w), 0, w), mode="constant")
    want[1:, :-2] = np.inf
    tb_each_form.expect({"x": x, "w": w}, {"correlate(x, w, 'same')": want})
