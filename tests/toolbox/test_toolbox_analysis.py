"""Segmentation and restoration, against scikit-image's recorded results and the definitions."""

import numpy as np
import pytest
from harness import LazuliError, sample
from scipy import ndimage
from vision_references import EIGHT, PHOTO, RECORDED, deconvolved, diffused, grown

SMALL = PHOTO[20:37, 40:61].astype("f8")
PSF = np.float64([[1, 2, 0, 1], [0, 6, 3, 1], [1, 1, 2, 2]]) / 20


@pytest.fixture
def quick(toolboxes):
    return toolboxes(tier="interpreted")


def test_canny_agrees_with_scikit_image(quick):
    stack = np.stack([PHOTO, np.zeros_like(PHOTO), PHOTO[::-1]], -1)
    edges = RECORDED["canny"]
    want = np.stack([edges, np.zeros_like(edges), edges[::-1]], -1)
    quick.expect({"x": stack}, {"canny(x, 30, 90, 1.5)": want})


def test_a_step_has_thin_edges(quick):
    step = np.tile(np.uint8([0, 0, 0, 4, 10, 10, 10]), (5, 1))
    want = np.pad(np.tile([0, 0, 40, 0, 0], (3, 1)), 1)
    quick.expect({"x": step}, {"thin_edges(x)": want, "thin_edges(x.T, True)": want.T}, "f4")


def test_thresholds_and_moments(quick):
    x, otsu = np.float64([PHOTO, PHOTO * 0.5 - 9, PHOTO * 0 + 3]), RECORDED["otsu"]
    holed = np.pad(x[0], 1, constant_values=[(np.nan, np.inf), (-np.inf, np.nan)])
    wanted = {
        "threshold_otsu(x, axes=(1, 2))": [otsu, otsu / 2 - 9, 3],
        "threshold_otsu(holed)": otsu,
        "image_moments(x[0], 2)": RECORDED["moments"],
    }
    quick.expect({"x": x, "holed": holed}, wanted)


def test_regions_grow(quick):
    mask, marks = sample("float32", (9, 11)) > 0.55, sample("float32", (9, 11), 1) > 0.96
    seeds = np.int32([[0, 1], [3, 2]])
    wanted = {
        "binary_propagation(marks, mask)": ndimage.binary_propagation(marks, mask=mask),
        "binary_propagation(marks, mask, 8)": ndimage.binary_propagation(marks, EIGHT, mask),
        "confidence_connected(x, seeds, 2, 2, 0)": grown(SMALL, seeds, 2, 2, 0),
        "confidence_connected(x, seeds)": grown(SMALL, seeds, 1, 2.5, 4),
    }
    assert all(2 < want.sum() < want.size for want in wanted.values())
    quick.expect({"x": SMALL, "seeds": seeds, "mask": mask, "marks": marks}, wanted)
    for seed in ([17, 0], [0, -1]):
        with pytest.raises(LazuliError, match="out of"):
            quick.value("confidence_connected(x, seeds)", x=SMALL, seeds=np.int32([seed]))


@pytest.mark.parametrize("kind", ["exponential", "quadratic", "curvature"])
def test_diffusion(quick, kind):
    call = f"anisotropic_diffusion(x, 3, 0.8, 0.1, '{kind}')"
    quick.expect({"x": SMALL}, {call: diffused(SMALL, 3, 0.8, 0.1, kind)}, tolerance=1e-9)
    quick.expect({"x": np.ones_like(SMALL)}, {call: np.ones_like(SMALL)})


def test_deconvolutions(quick):
    wanted = {
        f"{method}(x, psf, {amount})": deconvolved(SMALL, PSF, method, amount, [(1, 2), (3, 4)])
        for method, amount in (("tikhonov", 0.1), ("landweber", 4), ("richardson_lucy", 4))
    }
    wanted["richardson_lucy(x * 0, psf, 2)"] = SMALL * 0
    quick.expect({"x": SMALL, "psf": PSF}, wanted, tolerance=1e-9)


def test_points_move(quick):
    points, matrix = sample("float64", (5, 2)), sample("float64", (3, 3)) + 1
    moved = np.c_[points, np.ones(5)] @ matrix.T
    wanted = {
        "transform_points(p, m)": moved[:, :2] / moved[:, 2:],
        "transform_points(p[0], m[:2])": moved[0, :2],
    }
    quick.expect({"p": points, "m": matrix}, wanted)


def test_empty_images_stay_empty(quick):
    x = np.zeros((0, 5), "f4")
    wanted = {"canny(x, 1, 2)": x > 0, "anisotropic_diffusion(x, 2)": x, "tikhonov(x, [[1]], 1)": x}
    quick.expect({"x": x}, wanted)


@pytest.mark.parametrize(
    ("call", "status", "words"),
    [
        ("canny(x[0], 1, 2)", "SHAPE", "2 axes"),
        ("canny(x, 1, 2, -1)", "ARGUMENT", "sigma"),
        ("thin_edges(x * 1j)", "TYPE", "real"),
        ("binary_propagation(x, x, 6)", "ARGUMENT", "connectivity"),
        ("threshold_otsu(x, 1)", "ARGUMENT", "bins"),
        ("threshold_otsu(x[:0])", "SHAPE", "no pixels"),
        ("confidence_connected(x, [1, 2])", "SHAPE", "[n, 2]"),
        ("confidence_connected(x, [[1.5, 2]])", "TYPE", "integers"),
        ("image_moments(x, 16)", "ARGUMENT", "order"),
        ("anisotropic_diffusion(x, -1)", "ARGUMENT", "iterations"),
        ("anisotropic_diffusion(x, 1, 0)", "ARGUMENT", "conductance"),
        ("tikhonov(x, x, 0)", "ARGUMENT", "damping"),
        ("landweber(x, x[0], 1)", "SHAPE", "psf"),
        ("transform_points(x, x)", "SHAPE", "[..., 2]"),
    ],
)
def test_refusals(quick, call, status, words):
    quick.refuses({"x": SMALL}, call, status, words)
