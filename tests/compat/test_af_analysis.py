"""ArrayFire's edges, regions, restoration, patches, layers and images in memory."""

import ctypes as ct
import gc

import numpy as np
import pytest
from af_abi import ARG, INVALID_ARRAY, NOT_SUPPORTED, SIZE, TYPE, Handle, refuses
from harness import assert_same, sample
from scipy import ndimage
from vision_references import PHOTO, RECORDED, deconvolved, diffused, grown, layer, unfolded

SMALL = PHOTO[20:37, 40:61].astype("f4")
BMP, JPEG, PNG = 0, 2, 13


@pytest.mark.long
@pytest.mark.parametrize(("otsu", "manhattan"), [(0, False), (1, True)])
def test_canny_finds_much_the_same_edges_as_scikit_image(af, otsu, manhattan):
    edges = af.canny(PHOTO, otsu, 0.3 if otsu else 0.06, 0.18, 3, manhattan).numpy()[3:-3, 3:-3]
    known = RECORDED["canny"][3:-3, 3:-3]
    assert edges.dtype == bool
    assert ndimage.binary_dilation(known)[edges].mean() > 0.9
    assert ndimage.binary_dilation(edges)[known].mean() > 0.7


@pytest.mark.long
def test_cannys_own_threshold_is_the_number_of_otsus_bin(af, tb):
    smooth = ndimage.gaussian_filter(PHOTO.astype("f4"), 1.4, mode="constant", radius=2)
    lengths = tb.value("thin_edges(x)", x=smooth)
    bins = np.minimum(lengths / lengths.max() * int(lengths.max()), int(lengths.max()) - 1) // 1
    cuts = [(bins[bins <= cut], bins[bins > cut]) for cut in range(int(bins.max()))]
    best = np.argmax([a.size * b.size * (a.mean() - b.mean()) ** 2 for a, b in cuts])
    edges = af.canny(PHOTO, 1, 1, 1, 3, False).numpy()
    assert_same(edges, lengths >= best)
    faint = af.canny(PHOTO / 255, 1, 1, 1, 3, False).numpy()
    assert (faint != edges).sum() < 0.05 * edges.sum()


@pytest.mark.long
def test_moments_and_corners(af):
    table = RECORDED["moments"]
    want = np.float32([table[0, 0], table[1, 0], table[0, 1], table[1, 1]])
    assert_same(af.moments(PHOTO, 15).numpy(), want)
    assert_same(
        af.moments(np.dstack([PHOTO, 2.0 * PHOTO]), 6).numpy()[:, 0],
        np.outer(want[1:3], np.float32([1, 2])),
    )
    two = (ct.c_double * 2)()
    af.moments_all(two, PHOTO, 9)
    assert_same(np.float32(two), want[::3])
    matrix = np.float32([[2, 0, 1], [0, 3, 5], [0, 0, 2]]).T
    corners = af.transform_coordinates(matrix, 10, 20).numpy()
    assert_same(corners, np.float32([[1, 5], [1, 35], [41, 35], [41, 5]]) / 2)


@pytest.mark.long
def test_regions_and_restoration(af):
    x, psf, seeds = SMALL.astype("f8"), np.float32([[1, 2, 0], [0, 3, 2]]) / 8, np.uint32([[3, 7]])
    region = af.confidence_cc(SMALL.astype("u1"), seeds[:, 0], seeds[:, 1], 2, 2, 3, 200)
    assert_same(region.numpy(), np.uint8(200) * grown(x, seeds.astype(int), 2, 2, 3))
    margins = [(1, 2), (1, 2)]
    for got, want in (
        (af.anisotropic_diffusion(SMALL, 0.1, -2, 2, 1, 0), diffused(x, 2, 2, 0.1, "quadratic")),
        (af.anisotropic_diffusion(SMALL, 0.1, 2, 2, 0, 2), diffused(x, 2, 2, 0.1, "curvature")),
        (af.inverse_deconv(SMALL, psf, 0.1, 0), deconvolved(x, psf, "tikhonov", 0.1, margins)),
        (af.iterative_deconv(SMALL, psf, 3, 1, 0), deconvolved(x, psf, "landweber", 3, margins)),
        (
            af.iterative_deconv(SMALL, psf, 3, 1, 2),
            deconvolved(x, psf, "richardson_lucy", 3, margins),
        ),
    ):
        assert_same(got.numpy(), want.astype("f4"), 1e-4)


@pytest.mark.long
@pytest.mark.parametrize("is_column", [True, False])
def test_patches(af, is_column):
    x, tiling = sample("int16", (5, 8, 2)), (3, 2, 3, 2, 2, 0)
    patches = unfolded(x.T, (2, 3), (2, 3), (0, 2), (1, 1)).reshape(2, -1, 6).T
    got = af.unwrap(x, *tiling, is_column)
    assert_same(got.numpy(), patches if is_column else patches.swapaxes(0, 1))
    assert_same(af.wrap(got, 5, 8, *tiling, is_column).numpy(), x)
    reused = af.array(np.ones_like(x))
    af.wrap_v2([reused], got, 5, 8, *tiling, is_column)
    assert_same(reused.numpy(), x)


@pytest.mark.long
def test_layers(af):
    x, weights = sample("float32", (2, 3, 9, 11)), sample("float32", (4, 3, 3, 2))
    outer, mirrored = sample("float32", (2, 4, 5, 3)), weights[..., ::-1, ::-1].T
    forward, by_input, by_weights = layer(x, weights, outer, (2, 3), (1, 0), (1, 2))
    steps = (2, [3, 2], 2, [0, 1], 2, [2, 1])
    result = af.convolve2_nn(x.T, mirrored, *steps)
    assert_same(result.numpy(), forward.T)
    wanted = [by_input, by_weights[..., ::-1, ::-1], by_input, outer.sum((0, 2, 3))[:, None, None]]
    for kind, want in enumerate(wanted):
        got = af.convolve2_gradient_nn(outer.T, x.T, mirrored, result, *steps, kind)
        assert_same(got.numpy(), want.T.astype("f4"))


def test_a_layers_pairs_are_listed_as_dimensions_are(af):
    for padding, dims in (([], (15, 19)), ([1], (17, 21)), ([2], (19, 21)), ([0, 0, 1], (15, 19))):
        result = af.convolve2_nn(SMALL, SMALL[:3, :3], 1, [1], len(padding), padding, 4, [1] * 4)
        assert af.get_dims(result)[:2] == dims


def test_images_in_memory(af):
    color, file = np.dstack([SMALL, SMALL[::-1], 255 - SMALL]), ct.c_void_p()
    for image, kind, slack in ((color, PNG, 0), (SMALL, JPEG, 0.1)):
        af.save_image_memory(ct.byref(file), image, kind)
        for _ in range(2):
            assert_same(af.load_image_memory(file).numpy(), image, slack)
        af.delete_image_memory(file)
    for pointer in (file, None, ct.create_string_buffer(b"\x89PNG")):
        refuses(ARG, af.load_image_memory, pointer)
        refuses(ARG, af.delete_image_memory, pointer)
    refuses(NOT_SUPPORTED, af.save_image_memory, ct.byref(file), color, BMP)
    refuses(SIZE, af.save_image_memory, ct.byref(file), np.zeros((2, 2, 5), "f4"), PNG)


def test_refusals(af):
    x, seed, one = af.array(SMALL), np.uint32([1]), (2, [1, 1])
    deep = af.array(np.dstack([SMALL, SMALL]))
    gc.collect()
    before = af.device_mem_info()
    refuses(INVALID_ARRAY, af.canny, Handle(af, ct.c_void_p(8)), 0, 0.1, 0.5, 3, False)
    refuses(SIZE, af.canny, SMALL[:4], 0, 0.1, 0.5, 3, False)
    refuses(ARG, af.canny, x, 0, 0.1, 0.5, 5, False)
    refuses(TYPE, af.moments, SMALL * 1j, 1)
    refuses(ARG, af.moments, x, 16)
    refuses(SIZE, af.moments_all, deep, 1)
    refuses(ARG, af.confidence_cc, deep, seed, seed, 1, 1, 1, 1)
    refuses(ARG, af.confidence_cc, x, seed, np.uint32([1, 2]), 1, 1, 1, 1)
    refuses(SIZE, af.anisotropic_diffusion, SMALL[0], 0.1, 1, 1, 0, 0)
    refuses(ARG, af.anisotropic_diffusion, x, 0.1, 0, 1, 0, 0)
    refuses(SIZE, af.iterative_deconv, deep, x, 1, 1, 0)
    refuses(ARG, af.iterative_deconv, x, x, 0, 1, 0)
    refuses(ARG, af.inverse_deconv, x, x, 0, 0)
    refuses(ARG, af.transform_coordinates, x, 1, 1)
    refuses(ARG, af.unwrap, x, 18, 1, 1, 1, 0, 0, True)
    refuses(ARG, af.unwrap, x, 2, 2, 0, 1, 0, 0, True)
    refuses(ARG, af.wrap, x, 5, 5, 2, 2, 0, 1, 0, 0, True)
    refuses(SIZE, af.wrap, x, 5, 5, 2, 2, 1, 1, 0, 0, True)
    refuses(SIZE, af.wrap, x, 5, 5, 2, 2, 1, 1, -1, 0, True)
    refuses(SIZE, af.convolve2_nn, deep, x, *one, *one, *one)
    refuses(TYPE, af.convolve2_nn, PHOTO, x, *one, *one, *one)
    refuses(ARG, af.convolve2_nn, x, x, 3, [1, 1, 2], *one, *one)
    refuses(SIZE, af.convolve2_gradient_nn, x, x, x, x, *one, *one, *one, 1)
    gc.collect()
    assert af.device_mem_info() == before
