"""Plots in the language. What a picture shows is read back from its pixels."""

import numpy as np
import pytest
from command_line import COMMAND, lazuli
from harness import LIBRARY, LazuliError
from numpy.testing import assert_allclose, assert_array_equal
from pictures import BLUE, ORANGE, inked, marks
from scipy import ndimage
from system_tools import output_of, small_device

UNIT = "xlim=(0, 1), ylim=(0, 1)"


@pytest.fixture
def plot(toolboxes):
    tb = toolboxes(tier="interpreted")
    return lambda call, **inputs: tb.value(f"plot.{call}", **inputs)


def test_each_series_follows_its_data_in_its_own_colour(plot):
    x = np.linspace(0, 10, 50)
    picture = plot("line(x, y)", x=x, y=np.stack([x**2, 100 - 5 * x], 1))
    assert (picture.shape, picture.dtype) == ((600, 800, 3), np.uint8)
    for color, curve in ((BLUE, np.square), (ORANGE, lambda x: 1 - x / 2)):
        across, up = marks(picture, color)
        assert_allclose(up, curve(across), atol=0.008)
        assert np.ptp(across) > 0.99


def test_lines_break_at_nan_and_stop_at_the_limits(plot):
    x, y = np.array([-1e30, 0.3, 0.5, 0.6, 1e9]), np.array([0.5, 0.5, np.nan, 0.2, 0.2])
    across, up = marks(plot(f"line(x[2:], y[2:], {UNIT})", x=x, y=y))
    assert_allclose([across.min(), across.max(), up.mean()], [0.6, 1, 0.2], atol=0.005)
    across, _ = marks(plot(f"line(x, y, {UNIT})", x=x, y=y))
    assert across.max() < 1.005
    assert np.abs(across - 0.45).min() > 0.14


@pytest.mark.parametrize("y", [[], [np.nan], [7, 7], [0, 0], [-1e308, 1e308], [1e-320, 2e-320]])
def test_any_range_gets_axes(plot, y):
    assert np.isfinite(marks(plot("scatter(y, width=200, height=150)", y=np.array(y, "f8")))).all()


def test_markers_differ_and_sit_on_their_points(plot):
    seen = set()
    for marker in ("point", "circle", "square", "triangle", "cross", "plus", "star"):
        picture = plot(f"scatter([0.25, 2], [0.75, 0], marker='{marker}', {UNIT})")
        assert_allclose(np.mean(marks(picture), 1), [0.25, 0.75], atol=0.004)
        seen.add(picture.tobytes())
    assert len(seen) == 7


def test_bars_have_the_heights_of_the_counts(plot):
    across, up = marks(plot("histogram([2, 10, 0, 5], -4, 4, ylim=(0, 20))"))
    heights = [up[np.abs(across - (k + 0.5) / 4) < 0.1].max(initial=0) for k in range(4)]
    assert_allclose(heights, [0.1, 0.5, 0, 0.25], atol=0.004)


def test_arrows_point_their_way_and_are_scaled_alike(plot):
    across, up = marks(plot(f"vectors([[0.1, 0.5], [0.8, 0.5]], [[6, 0], [0, -3]], {UNIT})"))
    first = across < 0.5
    ends = [across[first].min(), across[first].max(), up[~first].max(), up[~first].min()]
    assert_allclose(ends, [0.1, 0.226, 0.5, 0.437], atol=0.005)


@pytest.mark.parametrize("limits", ["", UNIT])
def test_arrows_stay_inside_the_frame(plot, limits):
    places = np.array(marks(plot(f"vectors([[0, 0], [1, 1]], [[-1, -1], [2, 2]], {limits})")))
    assert np.abs(places - 0.5).max() < 0.505
    assert limits or places.shape[1] > 100


def test_a_point_between_gaps_is_a_dot(plot):
    across, up = marks(plot(f"line([0, 0.3, 1], [nan, 0.6, inf], {UNIT})"))
    assert_allclose([across.mean(), up.mean()], [0.3, 0.6], atol=0.004)


def test_a_surface_hides_what_is_behind_it(plot):
    """A wall at the least y, which is the near side, and low ground behind it."""
    z, y = np.array([[1.0, 1], [0, 0], [0, 0]]), np.array([0, 0.01, 1])
    call = "surface(z, y=y, ramp='spectrum')"
    near, far = plot(call, z=z, y=y), plot(call, z=z, y=1 - y)
    ground = [(p[..., 2].astype(int) - p[..., 1] > 80).sum() for p in (near, far)]
    assert 0 < ground[0] < ground[1] / 2


def test_images_keep_their_pixels_and_proportions(plot, toolboxes):
    rgba = np.random.default_rng(0).integers(0, 256, (3, 4, 4), "u1")
    rgb, alpha = rgba[..., :3], rgba[..., 3:] / 255
    picture = plot("image(x, width=12, height=6)", x=rgb.copy())
    assert_array_equal(picture[:, 2:10], rgb.repeat(2, 0).repeat(2, 1))
    assert (picture[:, [0, 1, 10, 11]] == 255).all()
    blended = rgb * alpha + 255 * (1 - alpha)
    assert_allclose(plot("image(x, width=4, height=3)", x=rgba), blended, atol=1.5)
    gray = plot("image(x, width=4, height=1)", x=np.array([[-5, 15, np.inf, 0]]))
    assert_allclose(gray[0, :, 0], [0, 255, 255, 64], atol=1)


def test_text_is_only_text(plot):
    def letters(title):
        picture = plot(f"line([0], title='{title}')")
        return ndimage.label(picture[:30].max(-1) < 160)[1]

    assert [letters(title) for title in (" ", "o o o", "<b>")] == [0, 3, 3]
    assert letters("o " * 60) == 60
    assert inked(plot("line([0, 1], title='%s%n µ')"), BLUE).any()


@pytest.mark.parametrize(
    ("call", "status", "words"),
    [
        ("line([1j, 2])", "TYPE", "real numbers"),
        ("line([1, 2], [1, 2, 3])", "SHAPE", "[3, 1]"),
        ("line(3)", "SHAPE", "vectors"),
        ("line(zeros((2, 2000)))", "LIMIT", "1,024"),
        ("line([1], xlim=(2, 1))", "ARGUMENT", "lower one first"),
        ("line([1], width=0)", "ARGUMENT", "the width"),
        ("histogram([1], 3, 3)", "ARGUMENT", "high - low"),
        ("vectors(zeros((2, 2)), zeros((2, 3)))", "SHAPE", "shape of the points"),
        ("surface([1, 2])", "SHAPE", "2 axes"),
        ("surface(zeros((2, 2)), [1, 2, 3])", "SHAPE", "[3]"),
        ("image(zeros((2, 2, 5)))", "SHAPE", "3 or 4"),
        ("image(zeros((2, 2)), xlim=(0, 1))", "PROGRAM", "xlim"),
        ("image(zeros((0, 2)))", "SHAPE", "elements"),
        ("image(zeros((1, 40000)))", "SHAPE", "32,767"),
    ],
)
def test_refusals(plot, call, status, words):
    with pytest.raises(LazuliError) as caught:
        plot(call)
    assert (caught.value.status, words in caught.value.message) == (f"LZ_ERROR_{status}", True)


def test_the_command_saves_the_picture(plot, tmp_path):
    call = "line([1, 3, 2], width=200, height=150)"
    lazuli("run", f"plot.{call}", "-o", tmp_path / "plot.png")
    lazuli("run", "x", f"x={tmp_path / 'plot.png'}", "-o", tmp_path / "plot.npy")
    assert_array_equal(np.load(tmp_path / "plot.npy"), plot(call))


def test_a_device_without_doubles_draws_the_same(tmp_path):
    calls = ("line(y[0])", "surface(y)", "vectors(int32(y), y)", "histogram(y[0])")
    plots = ", ".join(f"plot.{call[:-1]}, width=200, height=150)" for call in calls)
    program = f"y = float32([[1, 2], [0, 5]]); stack([{plots}])"
    for name, environment in (("with", {}), ("without", small_device("doubles=0"))):
        output_of(COMMAND, "run", program, "-o", tmp_path / f"{name}.npy", **environment)
    assert_array_equal(np.load(tmp_path / "with.npy"), np.load(tmp_path / "without.npy"))


def test_nothing_links_the_libraries_that_draw():
    needed = output_of("readelf", "-d", LIBRARY.with_name("liblazuli-toolbox.so"))
    assert [name in needed for name in ("liblazuli.so", "cairo", "SDL")] == [True, False, False]
