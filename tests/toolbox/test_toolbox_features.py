"""Detectors against OpenCV's and scikit-image's recorded results, their definitions, and a
photograph that is turned and scaled."""

import numpy as np
import pytest
from harness import assert_same, sample
from scipy import ndimage
from vision_references import (
    PHOTO,
    RECORDED,
    corners,
    fast_scores,
    harris_scores,
    peaks,
    projected,
    susan_scores,
    turned,
)

FLOATS = PHOTO.astype("f8")
PERSPECTIVE = np.array([[0.9, -0.3, 40], [0.2, 1.1, -25], [4e-4, -2e-4, 1]])


@pytest.fixture
def quick(toolboxes):
    return toolboxes(tier="interpreted")


def distances(these, those):
    return np.linalg.norm(these[:, None, :2] - np.float64(those[:, :2]), axis=2)


def test_fast_finds_opencvs_corners(quick):
    found = quick.value("fast_corners(x, suppress=False)", x=PHOTO)
    assert sorted(found[:, :2].tolist()) == sorted(RECORDED["fast"].tolist())


@pytest.mark.parametrize("arc", [9, 12, 16])
def test_fast_keeps_the_best_peaks(quick, arc):
    scores = fast_scores(FLOATS, 9.5, arc)
    want = corners(peaks(scores), scores, 6)[:40]
    assert_same(quick.value(f"fast_corners(x, 9.5, {arc}, True, 6, 40)", x=PHOTO), want, 0)


@pytest.mark.long
def test_harris(quick):
    found = quick.value("harris_corners(x, 60)", x=PHOTO)
    scores = harris_scores(FLOATS, lambda x: ndimage.gaussian_filter(x, 1, radius=3), 0.04)
    assert_same(found, corners(peaks(scores), scores, 5)[:60])
    # scikit-image takes Sobel's gradient, which moves some.
    inside = np.all(
        (RECORDED["harris"] >= 5) & (RECORDED["harris"] < np.subtract(PHOTO.shape, 5)), 1
    )
    assert (distances(RECORDED["harris"][inside], found).min(1) < 1.5).mean() > 0.85
    scores = harris_scores(FLOATS, lambda x: ndimage.uniform_filter(x, 5), 0.06)
    want = corners(peaks(scores) & (scores > 1e4), scores, 4)
    assert_same(quick.value("harris_corners(x, 0, 1e4, 0, 5, 0.06)", x=PHOTO), want)


def test_susan(quick):
    x = FLOATS[10:60, 30:90] + sample("float64", (50, 60))
    scores = susan_scores(x, 3.4, 32, 18.5)
    want = corners(peaks(scores) & (scores > 0), scores, 4)
    assert_same(quick.value("susan_corners(x)", x=x), want)


def test_equal_peaks_give_one_corner(quick):
    board = np.kron(np.indices((3, 3)).sum(0) % 2, np.full((8, 8), 255)).astype("u1")
    found = quick.value("harris_corners(x, sigma=0, window=3)", x=board)
    crossings = np.float32([[7.5, 7.5], [7.5, 15.5], [15.5, 7.5], [15.5, 15.5]])
    assert len(found) == 4
    assert distances(crossings, found).min(1).max() < 1


@pytest.mark.long
def test_sift_finds_opencvs_keypoints(quick):
    found, known = quick.value("sift(x)[0]", x=PHOTO), RECORDED["sift"]
    apart = distances(known, found)
    turn = np.abs((np.degrees(found[:, 3]) - known[:, 3:4] + 180) % 360 - 180)
    same = (apart < 0.05) & np.isclose(known[:, 4:], found[:, 4], 0.01)
    same &= np.isclose(known[:, 2:3], found[:, 2], 0.01)
    assert same.any(1).mean() > 0.95 < same.any(0).mean()
    assert (same & (turn < 5)).any(1).mean() > 0.8


@pytest.mark.long
@pytest.mark.parametrize(("angle", "scale"), [(0.6, 1.3), (-2.5, 1.7)])
@pytest.mark.parametrize(
    ("detector", "match", "width"), [("orb", "shd", 8), ("sift", "ssd", 128), ("gloh", "ssd", 272)]
)
def test_a_turn_and_a_scale_are_recovered(quick, detector, match, width, angle, scale):
    other, matrix = turned(PHOTO, angle, scale)
    found = quick.run(
        f"p, d = {detector}(x); q, e = {detector}(y)\n"
        f"q = q[nearest_neighbors(d, e, 1, '{match}')[1][:, 0]]\n"
        "m, inliers = homography(p[:, :2], q[:, :2], 2)",
        {"x": PHOTO, "y": other},
        ["p", "q", "d", "m", "inliers"],
    )
    p, q = found["p"][found["inliers"]], found["q"][found["inliers"]]
    assert found["d"].shape == (len(found["p"]), width)
    assert len(p) > max(30, 0.4 * len(found["p"]))
    assert np.abs(projected(p[:, :2], found["m"]) - projected(p[:, :2], matrix)).max() < 1.2
    assert abs(np.angle(np.exp(1j * (q[:, 3] - p[:, 3] - angle)).sum())) < 0.05
    assert np.median(q[:, 4] / p[:, 4]) == pytest.approx(scale, rel=0.15)


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("method", ["ransac", "least_median"])
def test_a_homography_ignores_wrong_pairs(quick, method):
    source, wrong = sample("float32", (60, 2)) * 500, np.arange(60) % 3 == 0
    exact = projected(source, PERSPECTIVE)
    target = np.float32(exact + sample("float32", (60, 2), 1) - 0.5)
    target[wrong] = sample("float32", (20, 2), 2) * 500
    program = f"m, inliers = homography(p, q, method='{method}', iterations=100)"

    def fit(p, q):
        found = quick.run(program, {"p": p, "q": q}, ["m", "inliers"])
        return found["m"], found["inliers"]

    matrix, inliers = fit(source, target)
    assert (inliers == ~wrong).all()
    assert np.abs(projected(source, matrix) - exact).max() < 0.5
    four = np.float32([[0, 0], [0, 300], [200, 0], [250, 280]])
    matrix, inliers = fit(four, projected(four, PERSPECTIVE).astype("f4"))
    assert inliers.all()
    np.testing.assert_allclose(matrix, PERSPECTIVE, 1e-3)
    for degenerate in (source[:, [0, 0]], source * 0):
        matrix, inliers = fit(degenerate, target)
        assert np.isnan(matrix).all()
        assert not inliers.any()


@pytest.mark.long_but_one_in(3)
@pytest.mark.parametrize("shape", [(0, 9), (1, 1), (40, 41)])
def test_a_blank_image_has_no_keypoints(quick, shape):
    none = np.zeros((0, 5), "f4")
    wanted = {f"{name}_corners(x)": none for name in ("fast", "harris", "susan")}
    wanted |= {"orb(x)[1]": np.zeros((0, 8), "u4"), "sift(x)[1]": np.zeros((0, 128), "f4")}
    quick.expect({"x": np.full(shape, 9, "u1")}, wanted)


@pytest.mark.parametrize(
    ("call", "status", "words"),
    [
        ("fast_corners(x[..., None])", "SHAPE", "gray"),
        ("fast_corners(x, arc=8)", "ARGUMENT", "arc"),
        ("fast_corners(x, limit=-1)", "ARGUMENT", "limit"),
        ("harris_corners(x, sigma=0)", "ARGUMENT", "sigma"),
        ("harris_corners(x, sigma=1e30)", "ARGUMENT", "window"),
        ("susan_corners(x, 99)", "ARGUMENT", "radius"),
        ("orb(x, scale=1)", "ARGUMENT", "scale"),
        ("orb(x * 1j)", "TYPE", "real"),
        ("sift(x, layers=0)", "ARGUMENT", "layers"),
        ("gloh(x, sigma=1e30)", "LIMIT", "window"),
        ("homography(x[:3, :2], x[:3, :2])", "SHAPE", "at least 4"),
        ("homography(x[:, :2], x[:, :2], iterations=0)", "ARGUMENT", "iterations"),
    ],
)
def test_refusals(quick, call, status, words):
    quick.refuses({"x": PHOTO}, call, status, words)
