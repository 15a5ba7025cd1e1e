"""ArrayFire's signals and images: recorded results, and references for what ArrayFire refuses."""

import colorsys

import numpy as np
import pytest
from af_abi import ARG, DIFF_TYPE, NOT_SUPPORTED, RUNTIME, SIZE, TYPE, Refused
from af_cases import THIRDS, check_group, inputs
from harness import assert_same
from image_references import MATCHES, matched, mean_shifted, sampled, weights_at
from scipy import ndimage, signal

GIVEN = inputs()
IMAGE, A, RGB, KERNEL = (GIVEN[name] for name in ("image", "a", "rgb", "kernel"))
NEAREST, LINEAR, BILINEAR, CUBIC, LOWER, COSINE, _, _, SPLINE, _ = range(10)
GRAY, COLOR, HSV, YCBCR = range(4)


def expect(af, *pairs):
    values = af.together([handle for handle, _ in pairs])
    for index, (got, (_, want)) in enumerate(zip(values, pairs, strict=True)):
        assert_same(got, np.asarray(want, "f4"), label=f"result {index}")


@pytest.mark.parametrize("part", THIRDS)
def test_recorded_images(af, part):
    check_group(af, "image", part=part)


@pytest.mark.parametrize("part", THIRDS)
def test_recorded_signals(af, part):
    check_group(
        af, "signal", lambda case: case.startswith(("approx", "fir", "iir")) or "conv" in case, part
    )


def test_every_interpolation_along_a_line(af):
    v, at = GIVEN["v"], np.abs(GIVEN["at"]) * np.float32(0.9)
    methods = {BILINEAR: "linear", LOWER: "previous", COSINE: "cosine", SPLINE: "cubic"}
    pairs = [(af.approx1(v, at, k, 0), weights_at(at, 12, name) @ v) for k, name in methods.items()]
    reused = af.array(at)
    af.approx1_uniform_v2([reused], v, at * 2 + 1, 0, 1, 2, LINEAR, 0)
    expect(af, *pairs, (reused, np.interp(at, range(12), v)))


@pytest.mark.long
def test_linear_and_cubic_transforms(af):
    rows, columns = np.indices(IMAGE.shape)
    moved = np.where(columns >= 2, sampled(IMAGE, rows + 0.25, columns - 1.5, "linear"), 0)
    forward = np.float32([[1, 0, -0.25], [0, 1, 1.5]]).T
    expect(
        af,
        (af.translate(IMAGE, 0.25, -1.5, 0, 0, LINEAR), moved),
        (af.transform(IMAGE, forward, 0, 0, LINEAR, False), moved),
    )
    rows, columns = np.indices((22, 6))
    expect(
        af, (af.resize(IMAGE, 22, 6, CUBIC), sampled(IMAGE, rows / 2, columns * 1.5, "sharp_cubic"))
    )


@pytest.mark.long
def test_filters_and_masks_of_any_size(af):
    mask = np.float32([[1, 0, 0, 1], [1, 0, 1, 0]])
    expect(
        af,
        (af.minfilt(IMAGE, 2, 3, 1), ndimage.minimum_filter(IMAGE, (2, 3), mode="mirror")),
        (af.maxfilt(IMAGE, 3, 2, 1), ndimage.maximum_filter(IMAGE, (3, 2), mode="mirror")),
        (af.medfilt(IMAGE, 17, 4, 1), ndimage.median_filter(IMAGE, (17, 4), mode="mirror")),
        (af.dilate(IMAGE, mask), ndimage.maximum_filter(IMAGE, footprint=mask, mode="constant")),
    )


def test_zero_padding_counts_in_least_and_greatest(af):
    expect(
        af,
        (af.minfilt(IMAGE, 3, 3, 0), ndimage.minimum_filter(IMAGE, 3, mode="constant")),
        (af.maxfilt(-IMAGE, 3, 3, 0), ndimage.maximum_filter(-IMAGE, 3, mode="constant")),
    )


def test_the_factors_of_gray_are_red_green_and_blue(af):
    expect(af, (af.gray2rgb(A, 1, 0.5, 0.25), A[..., None] * [1, 0.5, 0.25]))


@pytest.mark.parametrize(("angle", "shape"), [(0.4, IMAGE.shape), (1.1, (13, 13))])
def test_rotation_is_about_the_centre_by_the_whole_angle(af, angle, shape):
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    middle, new_middle = (np.subtract(IMAGE.shape, 1) / 2, np.subtract(shape, 1) / 2)
    at = (np.indices(shape).T - new_middle) @ turn.T + middle
    pairs = []
    for method, order, start in ((NEAREST, 0, -0.5), (BILINEAR, 1, 0)):
        inside = ((at >= start) & (at < np.add(IMAGE.shape, start))).all(-1).T
        want = ndimage.map_coordinates(IMAGE, at.T, order=order, mode="nearest") * inside
        pairs.append((af.rotate(IMAGE, angle, shape == IMAGE.shape, method), want))
    expect(af, *pairs)


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize("method", [BILINEAR, LOWER])
def test_right_angles_move_whole_pixels(af, method):
    long = np.tile(IMAGE, (700, 1))
    for turns in (-1, 1, 2, 3, 4):
        got = af.rotate(long, turns * np.pi / 2, False, method).numpy()
        np.testing.assert_array_equal(got, np.rot90(long, turns))


def test_picked_pixels_keep_all_their_bits(af):
    signed = np.int64([[2**60 + 1, -(2**62) - 3], [2**63 - 1, -1]])
    unsigned = signed.view("u8")
    resized, turned = af.together(
        [af.resize(signed, 2, 2, NEAREST), af.rotate(unsigned, np.pi, True, LOWER)]
    )
    assert (resized.tolist(), turned.tolist()) == (signed.tolist(), np.flip(unsigned).tolist())


def test_batches_of_filters(af):
    filters = np.stack([KERNEL, 1 - KERNEL, KERNEL.T], 2)
    want = signal.fftconvolve(RGB, filters, "same", axes=(0, 1))
    expect(af, (af.convolve2(RGB, filters, 0, 0), want))


@pytest.mark.long
def test_mean_shift_sums_and_differences(af):
    expect(af, (af.mean_shift(RGB, 1.4, 0.4, 3, True), mean_shifted(RGB, 2, 0.4, 3)))
    expect(af, (af.mean_shift(RGB, 0, 0, 3, True), RGB))
    wide = np.exp(-(np.hypot(*np.indices((3, 3)) - 1) ** 2) / (2 * 0.75**2))
    blurred = signal.convolve(A, wide / wide.sum(), "same")
    expect(af, (af.dog(A, 0, 1), A - blurred), (af.sat(A), A.cumsum(0).cumsum(1)))


def test_correlations_and_bits(af):
    x, pattern = np.floor(A * 99), np.floor(KERNEL * 99)
    whole = np.pad(x, ((0, 2), (0, 2))).astype("i4"), pattern.astype("i4")
    expect(
        af, *((af.match_template(x, pattern, k), matched(*whole, MATCHES[k])) for k in (6, 7, 8))
    )


@pytest.mark.long_but_one_in(2)
@pytest.mark.parametrize(
    ("dtype", "far", "length", "power", "result"),
    [
        ("i2", 20001, 2, 2, "i4"),
        ("u1", 255, 600, 2, "u4"),
        ("u2", 65535, 600, 1, "u4"),
        ("f2", 301, 2, 2, "f4"),
    ],
)
def test_distances_are_exact_in_their_type(af, dtype, far, length, power, result):
    # The two points' distances from the origin differ by 1, and the later is the nearer.
    points = np.full((length, 2), far, dtype)
    points[0] = 1, 0
    rows, distances = af.nearest_neighbour(
        np.zeros((length, 1), dtype), points, 0, 2, 3 * (power - 1)
    )
    want = (points.astype("i8") ** power).sum(0)[::-1].astype(result)
    assert rows.numpy().ravel().tolist() == [1, 0]
    np.testing.assert_array_equal(distances.numpy().ravel(), want, strict=True)


def test_gray_hsv_and_video_levels(af):
    rgb = np.apply_along_axis(lambda pixel: colorsys.hsv_to_rgb(*pixel), 2, RGB)
    bt601 = np.array([[65.481, 128.553, 24.966], [-37.797, -74.203, 112], [112, -93.786, -18.214]])
    expect(
        af,
        (af.color_space(A, HSV, GRAY), np.stack([0 * A, 0 * A, A], 2)),
        (af.color_space(RGB, GRAY, HSV), rgb @ [0.2126, 0.7152, 0.0722]),
        (af.color_space(RGB, YCBCR, COLOR), RGB @ bt601.T + [16, 128, 128]),
        (af.ycbcr2rgb(af.rgb2ycbcr(RGB, 2020), 2020), RGB),
    )


def test_colormaps_are_the_toolboxs(af, tb):
    for number, ramp in enumerate(("gray", "spectrum", "colors", "red", "mood", "heat", "blue")):
        want = tb.value(f"colormap(x + 0, '{ramp}', 0.25, 0.75)", x=A.ravel())
        expect(af, (af.lz_colormap(A, number, 0.25, 0.75), want.reshape(*A.shape, 3)))


def test_interpolated_integers_lose_their_fraction_but_flat_stays_flat(af):
    halves = af.resize(np.int16([[0, 3, -4]]), 1, 6, BILINEAR)
    assert_same(halves.numpy(), np.int16([[0, 1, 3, 0, -4, -4]]))
    for method in (BILINEAR, CUBIC, COSINE, SPLINE):
        flat = af.resize(np.full((7, 5), 201, "u1"), 23, 17, method)
        assert_same(flat.numpy(), np.full((23, 17), 201, "u1"))


def test_files(af, tmp_path):
    path, photo = tmp_path / "photo.png", np.rint(RGB * 255)
    assert af.is_image_io_available()
    for image in (RGB, photo, np.minimum(photo * 257 + 200, 65535)):
        af.save_image(path, image)
        assert_same(af.load_image(path, True).numpy(), photo)
    assert_same(
        af.load_image(path, False).numpy(), photo @ np.float32([0.2989, 0.587, 0.114]), 1e-6
    )
    af.save_image(path, np.where(RGB > 0.5, np.nan, RGB).astype(RGB.dtype))
    assert_same(af.load_image(path, True).numpy(), photo * (RGB <= 0.5))
    deep = (A * 65535).astype("u2")
    af.save_image_native(path, deep)
    assert_same(af.load_image_native(path).numpy(), deep)
    assert af.load_image(path, True).numpy().shape == (*deep.shape, 3)
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(Refused, match="ends too soon"):
        af.load_image(path, True)


def test_a_jpeg_loads_as_the_gray_that_it_stores(af, tmp_path):
    # Stripes of pure colours blur in the chroma, and are clipped on the way back to RGB.
    stripes, path = np.eye(3, dtype="f4")[np.indices((16, 16))[0] // 8], tmp_path / "stripes.jpg"
    af.save_image(path, stripes)
    want = np.rint(stripes @ np.float32([0.299, 0.587, 0.114]) * 255)
    assert_same(af.load_image(path, False).numpy(), want, 0)


@pytest.mark.parametrize(
    ("case", "code"),
    [
        ("resize(a, 0, 3, 0)", SIZE),
        ("resize(a, 2**50, 2**50, 2)", SIZE),
        ("resize(a, 3, 3, 10)", ARG),
        ("scale(a, 0, 1, 0, 0, 0)", SIZE),
        ("scale(a, np.nan, 1, 4, 4, 0)", ARG),
        ("rotate(a, np.inf, False, 0)", ARG),
        ("transform(a, a, 0, 0, 0, True)", SIZE),
        ("approx1(i, v, 0, 0)", TYPE),
        ("approx2(a, at0, at, 0, 0)", SIZE),
        ("convolve1(v, taps, 2, 0)", ARG),
        ("convolve1(v, taps, 0, 3)", ARG),
        ("convolve2_sep(a, taps, a, 0)", SIZE),
        ("iir(taps, taps, i)", TYPE),
        ("medfilt(a, 0, 3, 0)", ARG),
        ("medfilt(a, 2**40, 2**40, 0)", SIZE),
        ("minfilt(a, 3, 3, -1)", ARG),
        ("dilate(a, cube)", SIZE),
        ("bilateral(a, 1e30, 1, False)", ARG),
        ("mean_shift(a, 1, 1, 2**32 - 1, False)", ARG),
        ("gaussian_kernel(-1, 3, 0, 0)", SIZE),
        ("sobel_operator(a, 2**31)", ARG),
        ("regions(blobs, 6, 0)", ARG),
        ("rgb2hsv(a)", SIZE),
        ("color_space(rgb, 4, 1)", ARG),
        ("rgb2ycbcr(rgb, 600)", ARG),
        ("lz_colormap(a, 7, 0, 1)", ARG),
        ("match_template(a, kernel, 9)", ARG),
        ("nearest_neighbour(a, d, 0, 1, 3)", DIFF_TYPE),
        ("hamming_matcher(codes, codes, 0, 99)", ARG),
        ("load_image(None, True)", ARG),
        ("save_image('picture.bmp', a)", NOT_SUPPORTED),
        ("load_image('missing.png', True)", RUNTIME),
        ("load_image('missing.other', True)", NOT_SUPPORTED),
        ("approx1(z, z, 0, 0)", ARG),
        ("approx1(v, None, 0, 0)", ARG),
        ("approx2(None, at0, at1, 0, 0)", ARG),
        ("transform(a, None, 0, 0, 0, True)", ARG),
        ("bilateral(v, 1, 1, False)", SIZE),
        ("mean_shift(v, 1, 1, 1, False)", SIZE),
        ("dilate(v, kernel)", SIZE),
        ("erode(v, kernel)", SIZE),
        ("dog(v, 3, 2)", ARG),
        ("convolve2_sep(taps, taps, v, 1)", ARG),
    ],
)
def test_refusals(af, case, code):
    with pytest.raises(Refused) as caught:
        eval(f"af.{case}", {"af": af, **GIVEN})
    assert caught.value.code == code, caught.value.message
