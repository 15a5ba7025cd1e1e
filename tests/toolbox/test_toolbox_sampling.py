"""Interpolation, resizing and warps, against SciPy and the kernels' formulas."""

import numpy as np
import pytest
from harness import sample
from image_references import KERNELS, sampled, weights_at
from scipy import ndimage

from toolbox import BORDERS

IMAGE = sample("float32", (11, 14))


def test_every_method_and_border_along_one_axis(tb):
    x, at = sample("float32", 9), np.float32([*np.linspace(-20.3, 30, 40), 0, 8, 2.5, 3, -0.01])
    inside = (at >= 0) & (at <= 8)
    wanted = {
        f"interpolate(x, at, '{method}', fill=-7)": np.where(
            inside, weights_at(at, 9, method) @ x, -7
        )
        for method in KERNELS
    }
    for border in list(BORDERS)[1:]:
        wanted[f"interpolate(x, at, border='{border}')"] = ndimage.map_coordinates(
            x, [at], order=1, mode=BORDERS[border]
        )
    wanted["interpolate(x, at)"] = np.interp(at, np.arange(9), x, 0, 0)
    wanted["interpolate(x, at * inf, fill=3)"] = np.full(at.shape, 3)
    tb.expect({"x": x, "at": at}, wanted, "f4")


def test_positions_serve_every_line_or_go_with_their_own(tb):
    x = sample("int16", (4, 5, 3))
    shared, own = 4 * sample("float32", 6) - 0.4, 4 * sample("float32", (4, 6, 3)) - 0.4
    wanted = {
        "interpolate(x, shared, axis=1)": np.einsum(
            "pj,ijk->ipk", weights_at(shared, 5, "linear"), x
        ),
        "interpolate(x, own, axis=-2)": np.einsum("ipkj,ijk->ipk", weights_at(own, 5, "linear"), x),
    }
    tb.expect({"x": x, "shared": shared, "own": own}, wanted, "f4")
    inputs = {"x": x, "p": np.zeros((2, 7), "f4"), "q": shared}
    shapes = tb.types(
        "y1 = interpolate(x, p, axis=1); y2 = interpolate(x, 0.5); y3 = interpolate2(x, q, q)\n"
        "y4 = interpolate2(x, q[:, None], p[0], axes=(2, 1)); y5 = interpolate(x, q[:0])",
        inputs,
    )
    assert [shape for _, shape in shapes.values()] == [
        *((4, 2, 7, 3), (5, 3), (6, 3), (4, 6, 7), (0, 5, 3))
    ]


def test_two_axes(tb):
    rows, columns = 10 * sample("float32", (6, 1)) - 1, 13 * sample("float32", (6, 7), 1) - 1.3
    wanted = {
        f"interpolate2(x, rows, columns, '{method}')": sampled(IMAGE, rows, columns, method)
        for method in ("linear", "nearest", "cubic")
    }
    tb.expect({"x": IMAGE, "rows": rows, "columns": columns}, wanted, "f4")


def terms_blend(weights, x):
    """Along the first axis, with no term for a weight of zero."""
    weights = np.where(abs(weights) < 1e-12, 0, weights).reshape(
        weights.shape + (1,) * (x.ndim - 1)
    )
    with np.errstate(invalid="ignore"):
        return np.where(weights == 0, 0, weights * x).sum(1)


def test_a_neighbour_without_weight_is_no_term(tb):
    x = np.float32([1, np.nan, 2, 3, 4, np.inf, np.inf, 5, 6, 7, -np.inf, 8, 9])
    at = np.arange(25, dtype="f4") / 2
    wanted = {
        f"interpolate(x, at, '{method}')": terms_blend(weights_at(at, 13, method), x)
        for method in ("linear", "cosine", "cubic")
    }
    centres = (np.arange(39) - 1) / 3
    wanted["resize(x, 39)"] = terms_blend(weights_at(centres, 13, "linear"), x)
    wanted["resize(x, 13, 'cubic')"] = x
    holed = np.where(IMAGE > 0.9, np.nan, IMAGE)
    wanted["translate(holed, 2, -1, border='wrap')"] = np.roll(holed, (2, -1), (0, 1))
    wanted["rotate(holed, pi / 2, True)"] = np.rot90(holed)
    tb.expect({"x": x, "at": at, "holed": holed}, wanted, "f4")


def test_values_and_positions_at_the_ends_of_the_range(tb):
    x, at = np.float32([-3e38, 3e38, 1]), np.float32([0.5, 0.49999997, np.inf, -np.inf, np.nan])
    wanted = {
        "interpolate(x, at[:1])": [0],
        "interpolate(x, at[2:], border='edge')": [1, -3e38, np.nan],
        "interpolate(x, at, 'nearest', 'wrap')": [3e38, -3e38, np.nan, np.nan, np.nan],
    }
    tb.expect({"x": x, "at": at}, wanted, "f4", tolerance=0)


def zoomed(x, shape):
    factors = np.divide(shape, x.shape)
    return ndimage.zoom(x.astype("f8"), factors, order=1, mode="nearest", grid_mode=True)


def test_resizing_fuses_with_its_neighbours(tb):
    wanted = {
        "sqrt(resize(x * 2 + 1, (22, 7)))": np.sqrt(zoomed(IMAGE * 2 + 1, (22, 7))),
        "scale(x, 2, 0.5)": zoomed(IMAGE, (22, 7)),
        "resize(x, (22, 7), 'nearest')": IMAGE.repeat(2, 0)[:, 1::2],
    }
    assert tb.expect({"x": IMAGE}, {k: wanted[k] for k in list(wanted)[:1]}, "f4") == 1
    tb.expect({"x": IMAGE}, {k: wanted[k] for k in list(wanted)[1:]}, "f4")


def test_cubic_resizing(tb):
    rows, columns = (np.indices((17, 9)) + 0.5) * [[[11 / 17]], [[14 / 9]]] - 0.5
    want = sampled(IMAGE, rows, columns, "cubic")
    tb.expect({"x": IMAGE}, {"resize(x, (17, 9), 'cubic')": want}, "f4")


def test_resizing_keeps_channels_and_rounds_integers(tb):
    photo = sample("uint8", (5, 7, 3))
    (flat, deep), _ = tb.values({"x": photo}, ["resize(x, (9, 4))", "resize(x, (9, 4, 5))"])
    for got, shape in ((flat, (9, 4, 3)), (deep, (9, 4, 5))):
        assert got.dtype == "u1"
        assert np.abs(got - zoomed(photo, shape)).max() <= 0.501


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize(
    ("dtype", "channels"), [("uint8", ()), ("uint8", (3,)), ("float32", ()), ("float32", (4,))]
)
def test_rows_of_many_vectors_at_any_scale(tb, dtype, channels):
    """A CPU picks lanes from two vectors while they are close, and gathers them otherwise."""
    x = sample(dtype, (30, 300, *channels))
    for shape in ((43, 701), (21, 301), (15, 150), (9, 139), (8, 70)):
        (got,), launches = tb.values({"x": x}, [f"resize(x, {shape})"])
        assert launches == 1
        apart = np.abs(got - zoomed(x, shape + channels)).max()
        assert apart <= (0.51 if dtype == "uint8" else 1e-4)


def warped(matrix, shape=IMAGE.shape, fill=0):
    at = np.tensordot(matrix, [*np.indices(shape), np.ones(shape)], 1)
    at = at[:2] / (at[2] if len(at) == 3 else 1)
    inside = ((at >= -0.5) & (at <= np.reshape(IMAGE.shape, (2, 1, 1)) - 0.5)).all(0)
    return np.where(inside, ndimage.map_coordinates(IMAGE, at, order=1, mode="nearest"), fill)


def test_warps(tb):
    centre, back = np.array([5, 6.5]), np.linalg.inv([[1, np.tan(0.2)], [np.tan(-0.3), 1]])
    turned = ndimage.rotate(IMAGE, np.degrees(0.4), reshape=False, order=1, mode="nearest")
    perspective = np.array([[0.9, 0.13, -1.1], [-0.21, 1.1, 0.7], [0.011, -0.02, 1]])
    for expression, want in {
        "translate(x, 1.25, -2.75, fill=5)": warped([[1, 0, -1.25], [0, 1, 2.75]], fill=5),
        "skew(x, 0.2, -0.3)": warped(np.c_[back, centre - back @ centre]),
        "rotate(x, 0.4, border='edge')": turned,
        "rotate(x, pi / 2, True)": np.rot90(IMAGE),
        "transform(x, m, (9, 12))": warped(perspective, (9, 12)),
    }.items():
        assert tb.expect({"x": IMAGE, "m": perspective}, {expression: want}, "f4") == 1
    expanded = tb.types("rotate(x, 0.4, True)", {"x": IMAGE})["_"][1]
    assert expanded == ndimage.rotate(IMAGE, np.degrees(0.4)).shape


@pytest.mark.parametrize(
    ("expression", "status", "words"),
    [
        ("resize(x, (-1, 4))", "SHAPE", "negative"),
        ("resize(x, (2, 3, 4))", "SHAPE", "3 axes"),
        ("resize(x, (2**40, 2**40))", "LIMIT", ""),
        ("resize(x[:0], (2, 2))", "SHAPE", "nothing to sample"),
        ("resize(x, (2, 2), axes=(1, -1))", "SHAPE", "twice"),
        ("resize(x, (2, 2), 'cubik')", "PROGRAM", "cubic"),
        ("scale(x, 0)", "ARGUMENT", "positive"),
        ("scale(x, 1e300)", "LIMIT", "2^56"),
        ("rotate(x, nan)", "ARGUMENT", "finite"),
        ("rotate(x[0], 1)", "SHAPE", "2 axes"),
        ("translate(x, inf)", "ARGUMENT", "finite"),
        ("skew(x, pi / 4, pi / 4)", "ARGUMENT", "flatten"),
        ("transform(x, eye(2), (3, 3))", "SHAPE", "[2, 3]"),
        ("transform(x, eye(3), 3)", "SHAPE", "2 extents"),
        ("interpolate(x, 1j)", "TYPE", "real"),
        ("interpolate(x, 1, axis=2**40)", "SHAPE", "no axis"),
        ("interpolate2(x, x, x.T)", "SHAPE", "broadcast"),
    ],
)
def test_refusals(tb, expression, status, words):
    tb.refuses({"x": IMAGE}, expression, status, words)


def test_doubles_far_outside_keep_to_the_border(tb):
    x, at = sample("float64", 9), np.float64([3e9 + 0.5, -3e9 - 0.25, 2**31 - 0.5, 2.5])
    wanted = {
        "interpolate(x, at, border='edge')": np.interp(at, np.arange(9), x),
        "interpolate(x, at, border='wrap')": np.interp(at, np.arange(9), x, period=9),
    }
    tb.expect({"x": x, "at": at}, wanted, "f8")
