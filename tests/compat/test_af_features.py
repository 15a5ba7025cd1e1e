"""ArrayFire's detectors, its object of features, and the homography."""

import ctypes as ct
import gc

import numpy as np
import pytest
from af_abi import ARG, F32, F64, INVALID_ARRAY, S32, SIZE, TYPE, Handle, refuses
from harness import assert_same
from scipy import ndimage
from vision_references import (
    PHOTO,
    corners,
    fast_scores,
    harris_scores,
    peaks,
    projected,
    susan_scores,
    turned,
)

FLOATS = PHOTO.astype("f8")
FIELDS = ("ypos", "xpos", "score", "orientation", "size")
SCALE_SPACE = (3, 0.04, 10, 1.6, True, 1 / 255, 0.05)


def table_take(af, features):
    """Releases each array that it is lent, as Python's client does, and then the object."""
    table = np.stack([af.call(f"get_features_{name}", features).numpy() for name in FIELDS], 1)
    assert af.get_features_num(features) == len(table)
    af.release_features(features)
    return table


def test_the_object_lends_its_arrays(af):
    gc.collect()
    before, features = af.device_mem_info(), af.create_features(3)
    first, second = af.get_features_xpos(features), af.get_features_xpos(features)
    assert first.pointer.value == second.pointer.value
    values = np.float32([1, 2, 3])
    af.write_array(first, values.ctypes.data, values.nbytes, 1)
    copy = af.retain_features(features)
    af.release_features(features)
    refuses(INVALID_ARRAY, af.get_elements, first)
    for function in (af.get_features_num, af.get_features_size, af.retain_features):
        refuses(ARG, function, features)
    refuses(ARG, af.release_features, features)
    assert_same(af.get_features_score(copy).numpy(), 0 * values)
    assert_same(table_take(af, copy)[:, 1:3], np.c_[values, 0 * values])
    assert table_take(af, af.create_features(0)).shape == (0, 5)
    assert af.device_mem_info() == before


@pytest.mark.long
def test_corners(af):
    def check(table, chosen, scores, margin, limit=None):
        want = corners(chosen, scores, margin)[:limit]
        assert_same(table[np.lexsort(table.T[:2])], want[np.lexsort(want.T[:2])], 1e-4)

    scores = fast_scores(FLOATS, 20, 10)
    check(table_take(af, af.fast(PHOTO, 20, 10, True, 0.05, 5)), peaks(scores), scores, 5)
    scores = harris_scores(FLOATS, lambda x: ndimage.gaussian_filter(x, 1, radius=2), 0.04)
    check(table_take(af, af.harris(FLOATS, 30, 1e9, 1, 0, 0.04)), peaks(scores), scores, 4, 30)
    scores = susan_scores(FLOATS.T, 3, 32, 10)
    table = table_take(af, af.susan(FLOATS, 3, 32, 10, 0.05, 3))
    check(table, peaks(scores) & (scores > 0), scores, 4)


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "options", "match", "turn"),
    [("orb", (20, 400, 1.2, 4, True), 8, 2 * np.pi), ("sift", SCALE_SPACE, 3, 360)],
)
def test_a_turn_and_a_scale_are_recovered(af, name, options, match, turn):
    other, matrix = turned(PHOTO, 0.6, 1.3)
    (here, d), (there, e) = (af.call(name, image, *options) for image in (PHOTO, other))
    p, q = table_take(af, here), table_take(af, there)
    q = q[af.nearest_neighbour(d, e, 0, 1, match)[0].numpy().ravel()]
    found, inliers = af.homography(p[:, 1], p[:, 0], q[:, 1], q[:, 0], 0, 2, 1000, F64)
    right = np.linalg.norm(projected(p[:, :2], matrix) - q[:, :2], axis=1) < 2
    assert inliers == pytest.approx(right.sum(), abs=4)
    assert inliers > 30
    moved = projected(p[right, 1::-1], found.numpy().T)[:, ::-1]
    assert np.abs(moved - projected(p[right, :2], matrix)).max() < 1.2
    change = np.exp(2j * np.pi / turn * (q[right, 3] - p[right, 3]))
    assert np.angle(change.sum()) == pytest.approx(0.6, abs=0.05)


@pytest.mark.long
def test_orbs_scores_have_arrayfires_scale(af):
    table = table_take(af, af.orb(PHOTO, 20, 10, 1.2, 1, True)[0])
    scores = harris_scores(2 * FLOATS, lambda x: 49 * ndimage.uniform_filter(x, 7), 0.04) / 1e12
    assert_same(table[:, 2], scores[tuple(table[:, :2].astype(int).T)].astype("f4"), 1e-4)


@pytest.mark.long
def test_angles_and_descriptors_lie_as_arrayfires_do(af):
    """A bright blob on a slope. The angle points down the slope, so most gradients are half a turn
    from it, except behind the blob, where they point sideways to its middle."""
    y, x = np.mgrid[-20:21, -20:21]
    for slope, angle in ((x, 180), (y, 270)):
        image = np.float32(200 * np.exp(-(x * x + y * y) / 32) + 3 * slope)
        features, square = af.sift(image, *SCALE_SPACE)
        assert table_take(af, features)[:, 3] == pytest.approx([angle], abs=1)
        leading = square.numpy().reshape(4, 4, 8).argmax(2)
        assert (leading[1, 1], leading[2, 1], set(leading[::3].ravel())) == (6, 2, {4})
    features, polar = af.gloh(image, *SCALE_SPACE)
    af.release_features(features)
    assert set(polar.numpy().reshape(17, 16)[9:].argmax(1)) == {8}


def test_refusals(af):
    x, color, four = af.array(PHOTO), np.dstack([PHOTO] * 3), np.float32([0, 1, 2, 4])
    gc.collect()
    before = af.device_mem_info()
    refuses(SIZE, af.create_features, -1)
    refuses(INVALID_ARRAY, af.fast, Handle(af, ct.c_void_p(8)), 20, 9, True, 0.05, 3)
    refuses(SIZE, af.fast, color, 20, 9, True, 0.05, 3)
    refuses(TYPE, af.fast, PHOTO * 1j, 20, 9, True, 0.05, 3)
    refuses(ARG, af.fast, x, 20, 17, True, 0.05, 3)
    refuses(ARG, af.fast, x, 20, 9, True, 2, 3)
    refuses(ARG, af.fast, x, 20, 9, True, 0.05, 64)
    refuses(ARG, af.harris, x, 0, 0, 1, 0, 0.04)
    refuses(ARG, af.harris, x, 9, 0, 6, 0, 0.04)
    refuses(ARG, af.susan, x, 4, 32, 10, 0.05, 3)
    refuses(ARG, af.orb, x, 20, 400, 1, 4, False)
    refuses(ARG, af.orb, color, 20, 400, 1.5, 4, False)
    refuses(ARG, af.sift, PHOTO[:14], *SCALE_SPACE)
    refuses(ARG, af.gloh, x, 0, *SCALE_SPACE[1:])
    refuses(ARG, af.homography, four, four, four, four[:3], 0, 3, 10, F32)
    refuses(ARG, af.homography, four, four, four, four, 2, 3, 10, F32)
    refuses(TYPE, af.homography, four, four, four, four, 0, 3, 10, S32)
    refuses(TYPE, af.homography, np.int32(four), four, four, four, 0, 3, 10, F32)
    gc.collect()
    assert af.device_mem_info() == before
