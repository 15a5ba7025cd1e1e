"""ArrayFire's windows: their pictures without a display, and the windows themselves under Xvfb."""

import ctypes as ct
import gc
import subprocess
import sys

import numpy as np
import pytest
from af_abi import ARG, INTERNAL, NO_GFX, SIZE, TYPE, Cell, refuses
from harness import ROOT
from numpy.testing import assert_allclose, assert_array_equal
from pictures import BLUE, ORANGE, inked, marks
from system_tools import output_of

X, Y, Z = np.float32([[0, 1, 2, 4], [3, 1, 0, 2], [5, 6, 8, 7]])
CIRCLE = 2


def cell(*fields):
    return ct.byref(Cell(*fields))


@pytest.fixture
def window(af, monkeypatch):
    monkeypatch.setenv("AF_DISABLE_GRAPHICS", "1")
    made = af.create_window(300, 200, None)
    yield made
    af.destroy_window(made)


@pytest.fixture
def drawn(af, window):
    def draw(name, *arguments, where=None, size=(300, 200)):
        af.call(f"draw_{name}", window, *arguments, where or cell())
        return af.lz_window_image(window, *size).numpy()

    return draw


def test_without_graphics_a_window_is_closed_and_every_call_passes(af, window):
    af.set_position(window, 1, 2)
    af.set_size(window, 10, 10)
    af.set_title(window, "title")
    af.set_visibility(window, True)
    af.show(window)
    assert af.is_window_closed(window)


def test_every_layout_of_points_gives_the_toolboxs_picture(drawn, toolboxes):
    flat, spatial = np.stack([X, Y], 1), np.stack([X, Y, Z], 1)
    heights = np.outer(X, Z[:3])
    grids = np.meshgrid(X, Y[:3], indexing="ij")
    triples = (spatial, spatial.T, spatial.ravel("F"))
    ways = {
        "line(x, y": [("plot", X, Y), ("plot_2d", X[None], Y), ("plot_nd", flat)],
        "line(x, y, z": [("plot_3d", X, Y, Z), ("plot_nd", spatial)]
        + [("plot3", p) for p in triples],
        "scatter(x, y, marker='circle'": [
            *((name, X, Y, CIRCLE) for name in ("scatter", "scatter_2d")),
            ("scatter_nd", flat, CIRCLE),
        ],
        "scatter(x, y, z": [("scatter_3d", X, Y, Z, 1), ("scatter3", spatial, 0)],
        "histogram(z, -1, 1": [("hist", Z.astype("u4"), -1, 1), ("hist", Z, 1, -1)],
        "vectors(p[:, :2], p[:, 1:]": [("vector_field_2d", X, Y, Y, Z)],
        "vectors(p, p": [
            ("vector_field_3d", *(X, Y, Z) * 2),
            ("vector_field_nd", spatial, spatial),
        ],
        "surface(h.T, x, y[:3]": [("surface", X, Y[:3], heights), ("surface", *grids, heights)],
    }
    tb, inputs = toolboxes(tier="interpreted"), {"x": X, "y": Y, "z": Z, "p": spatial, "h": heights}
    for native, calls in ways.items():
        want = tb.value(f"plot.{native}, width=300, height=200)", **inputs)
        for call in calls:
            assert_array_equal(drawn(*call), want, call[0])


def test_images_span_their_type_and_take_the_colormaps(af, drawn):
    x = np.float32([[0, 0.2, 0.4], [0.6, 0.8, 1]])
    for image in (x, np.uint8(x * 255), np.int16(x * 32767), np.stack([x] * 3, 2)):
        assert_allclose(drawn("image", image, size=(3, 2))[..., 1], x * 255, atol=1)
    for colormap, ramp in enumerate((*range(7), 5, 4, 4, 1)):
        got = drawn("image", x, where=cell(-1, -1, None, colormap), size=(3, 2))
        assert_allclose(got, af.lz_colormap(x, ramp, 0, 1).numpy() * 255, atol=0.51)


def test_cells_gather_drawings_until_they_are_shown(af, window, drawn):
    af.grid(window, 1, 2)
    drawn("plot", X, Y, where=cell(0, 1))
    picture = drawn("plot", X, Z, where=cell(0, 1), size=(800, 600))
    assert (picture[:, :400] == 255).all()
    assert [inked(picture, color).any() for color in (BLUE, ORANGE)] == [True, True]
    af.show(window)
    assert not inked(drawn("plot", X, Z, where=cell(0, 1)), ORANGE).any()


def test_axes(af, window, drawn):
    def place():
        return np.mean(marks(drawn("scatter", X[1:2], Y[1:2], 1, size=(800, 600))), 1)

    af.set_axes_limits_2d(window, 0, 4, 0, 9.5, True, cell())
    assert_allclose(place(), [1 / 4, 1 / 9.5], atol=0.003)
    af.set_axes_limits_3d(window, 0, 4, 0, 9.5, 0, 1, False, cell())
    assert_allclose(place(), [1 / 4, 1 / 10], atol=0.003)
    af.set_axes_limits_compute(window, X * 2, Y, None, True, cell())
    assert_allclose(place(), [1 / 8, 1 / 3], atol=0.003)
    pictures = [drawn("plot", X, Y), drawn("plot", X, Y, where=cell(-1, -1, b"stray \xff"))]
    af.set_axes_titles(window, "x", "y", None, cell())
    pictures.append(drawn("plot", X, Y))
    af.set_axes_label_format(window, "%4.1f%%", "%.0le " + "µ" * 99, None, cell())
    pictures.append(drawn("plot", X, Y))
    assert len({picture.tobytes() for picture in pictures}) == 4


def test_refusals_lose_and_leak_nothing(af, window, drawn):
    picture = drawn("plot", X, Y)
    gc.collect()
    before, gone = af.device_mem_info(), af.create_window(1, 1, None)
    af.destroy_window(gone)
    for handle in (gone, None):
        refuses(INTERNAL, af.destroy_window, handle)
        refuses(INTERNAL, af.draw_plot, handle, X, Y, cell())
    refuses(ARG, af.create_window, 0, 5, None)
    for code, function, *arguments in (
        (ARG, af.set_size, 2**31, 1),
        (ARG, af.grid, 0, 1),
        (ARG, af.draw_image, X, None),
        (ARG, af.draw_surface, X, Y, Z, None),
        (ARG, af.draw_plot, None, Y, cell()),
        (ARG, af.draw_plot, X, Y, cell(1, 0)),
        (SIZE, af.draw_plot, X, Y[:3], cell()),
        (SIZE, af.draw_plot, X.reshape(2, 2), Y, cell()),
        (TYPE, af.draw_plot, X * 1j, Y, cell()),
        (SIZE, af.draw_plot_nd, np.ones((5, 4)), cell()),
        (SIZE, af.draw_plot3, X, cell()),
        (ARG, af.draw_scatter, X, Y, 8, cell()),
        (ARG, af.draw_hist, X, 1, 1, cell()),
        (SIZE, af.draw_surface, X, Y, Z, cell()),
        (SIZE, af.draw_vector_field_2d, X, Y, X[:2], Y[:2], cell()),
        (SIZE, af.draw_image, np.ones((2, 2, 2)), cell()),
        (SIZE, af.draw_image, X[:0], cell()),
        (ARG, af.draw_image, X, cell(-1, -1, None, 11)),
        (ARG, af.set_axes_limits_2d, 1, 0, 0, 1, True, cell()),
        *(
            (ARG, af.set_axes_label_format, text, None, None, cell())
            for text in ("%s", "%n", "%f %f", "%*f", "%100f", "%Lf", "%1$f", "%", "none")
        ),
    ):
        refuses(code, function, window, *arguments)
    gc.collect()
    assert af.device_mem_info() == before
    assert_array_equal(af.lz_window_image(window, 300, 200).numpy(), picture)


def alone(folder):
    """An environment that leads to no desktop."""
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "AF_DISABLE_GRAPHICS")
    buses = ("DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS")
    return dict.fromkeys(unset, "") | dict.fromkeys(buses, "none:") | {"XDG_RUNTIME_DIR": folder}


def test_no_display_is_said_so(tmp_path):
    script = "from af_abi import *\ntry: Library().create_window(9, 9, None)\n"
    script += "except Refused as refusal: print(refusal)"
    said = output_of(sys.executable, "-c", script, **alone(tmp_path))
    assert said.startswith(f"{NO_GFX}: af_create_window: window_open: there is no display")


@pytest.mark.long
def test_windows_show_their_pictures_and_close(tmp_path):
    options = ("-displayfd", "1", "-screen", "0", "320x240x24", "-nocursor", "-nolisten", "tcp")
    with subprocess.Popen(["Xvfb", *options, "-fbdir", tmp_path], stdout=subprocess.PIPE) as server:
        try:
            environment = alone(tmp_path) | {"DISPLAY": f":{int(server.stdout.readline())}"}
            client = ROOT / "tests" / "compat" / "clients" / "window_client.py"
            said = output_of(sys.executable, client, tmp_path / "Xvfb_screen0", **environment)
        finally:
            server.terminate()
    assert said == "closed\n"
