"""Colour spaces against Python's colorsys and the standards' formulas, and colormaps."""

import colorsys
import itertools

import numpy as np
import pytest
from harness import sample

RAMPS = ("gray", "spectrum", "colors", "red", "mood", "heat", "blue", "terrain")
LUMAS = {"ycbcr": (0.299, 0.114), "ycbcr_709": (0.2126, 0.0722), "ycbcr_2020": (0.2627, 0.0593)}
RGB = np.r_[sample("float32", (24, 3)) - np.float32(0.1), list(np.ndindex(2, 2, 2))].astype("f4")


def encoded(rgb, space):
    if space == "hsv":
        return np.array([colorsys.rgb_to_hsv(*pixel) for pixel in rgb.tolist()])
    if space == "rgb":
        return rgb
    red, blue = LUMAS.get(space, LUMAS["ycbcr_709"])
    y = rgb @ [red, 1 - red - blue, blue]
    cb, cr = (rgb[:, 2] - y) / (2 - 2 * blue), (rgb[:, 0] - y) / (2 - 2 * red)
    return y if space == "gray" else np.c_[y, cb + 0.5, cr + 0.5]


def test_every_direction(tb):
    spaces, colors = ("gray", "rgb", "hsv", "ycbcr"), RGB[:24]
    inputs = {space: encoded(colors, space).astype("f4") for space in (*spaces, *LUMAS)}
    grays = inputs["gray"][:, None].repeat(3, 1)
    pairs = [*itertools.permutations(spaces, 2), ("ycbcr_709", "ycbcr_2020")]
    wanted = {
        f"convert_color({a}, '{a}', '{b}')": encoded(grays if a == "gray" else colors, b)
        for a, b in pairs
    }
    tb.expect(inputs, wanted, "f4")


def test_bytes_keep_their_alpha_and_come_back(tb):
    rgba = np.c_[np.rint(RGB * 255), np.arange(len(RGB))].astype("u1")
    there = "convert_color(x.T, 'rgb', 'hsv', 0).T"
    back = "convert_color(convert_color(x, 'rgb', 'ycbcr'), 'ycbcr', 'rgb')"
    (hsv, again), _ = tb.values({"x": rgba}, [there, back])
    assert hsv.dtype == again.dtype == "u1"
    assert np.abs(hsv[:, :3] - 255 * encoded(rgba[:, :3] / 255, "hsv")).max() <= 0.501
    assert np.abs(again.astype(int) - rgba).max() <= 1
    assert (hsv[:, 3] == rgba[:, 3]).all()


@pytest.mark.compiled
def test_colormaps_share_one_fused_kernel(tb):
    x = np.float32([*np.linspace(10, 30, 65), 9, 31, -np.inf, np.inf, np.nan])
    maps = {}
    for ramp in RAMPS:
        result = tb.run(f"colormap(x + 0, '{ramp}', 10, 30)", {"x": x})
        assert result.launches == 1
        assert not maps or result.builds + result.loads == 0
        colors, beyond = np.split(result["_"], [65])
        assert colors.shape == (65, 3)
        assert 0 <= colors.min() < colors.max() <= 1
        assert (beyond == colors[[0, -1, 0, -1, 0]]).all()
        # Straight between its stops.
        between = [np.interp(range(65), range(0, 65, 8), stops) for stops in colors[::8].T]
        assert np.allclose(colors.T, between, atol=1e-5)
        maps[ramp] = colors
    assert np.allclose(maps["gray"].T, np.linspace(0, 1, 65), atol=0.5 / 255 + 1e-6)
    for ramp, sign in (("heat", 1), ("mood", 1), ("red", -1), ("blue", -1)):
        assert (sign * np.diff(encoded(maps[ramp], "gray")) > 0).all()
    assert (maps["red"].argmax(1) == 0).all()
    assert (maps["blue"].argmax(1) == 2).all()
    assert (np.diff(encoded(maps["spectrum"], "hsv")[:, 0]) < 0).all()
    assert all(np.abs(a - b).max() > 0.2 for a, b in itertools.combinations(maps.values(), 2))


@pytest.mark.parametrize(
    ("expression", "status", "words"),
    [
        ("convert_color(x[:, :2], 'rgb', 'hsv')", "SHAPE", "3 channels"),
        ("convert_color(x, 'rgb', 'hsv', 2)", "SHAPE", "no axis"),
        ("convert_color(int32(x), 'rgb', 'hsv')", "TYPE", "uint8"),
        ("convert_color(x, 'rgb', 'lab')", "PROGRAM", "hsv"),
        ("colormap(x * 1j, 'heat')", "TYPE", "real"),
        ("colormap(x, 'heat', x[:, 0])", "SHAPE", "broadcast"),
    ],
)
def test_refusals(tb, expression, status, words):
    tb.refuses({"x": RGB}, expression, status, words)
