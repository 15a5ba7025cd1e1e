"""PNG and JPEG through `lazuli run`, and the relief example. PNG is also coded here, by zlib."""

import subprocess

import numpy as np
import pytest
from command_line import complaint, lazuli
from file_bytes import png_of
from harness import COMMAND, LIBRARY, ROOT, assert_same, sample
from system_tools import output_of

COLOR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}
# The first row, first column and steps of each pass of an interlaced file.
ADAM7 = ((0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2))


def png_encode(image, interlaced=False):
    big = np.atleast_3d(image).astype(image.dtype.newbyteorder(">"))
    passes = (*ADAM7, (1, 0, 2, 1)) if interlaced else ((0, 0, 1, 1),)
    lines = [line for i, j, down, across in passes for line in big[i::down, j::across]]
    kind = COLOR_TYPES[big.shape[2]]
    return png_of(*big.shape[:2], 8 * big.itemsize, kind, lines, interlaced)


def converted(source, target):
    lazuli("run", "x", f"x={source}", "-o", target)
    return target


def loaded(path):
    return np.load(converted(path, path.with_suffix(".npy")))


def saved(image, path):
    np.save(path.with_name("given.npy"), image)
    return converted(path.with_name("given.npy"), path)


@pytest.mark.parametrize(
    ("dtype", "channels"), [("uint8", ()), ("uint8", (3,)), ("uint16", (2,)), ("uint16", (4,))]
)
def test_png_in_and_out(tmp_path, dtype, channels):
    image = np.random.default_rng(0).integers(0, np.iinfo(dtype).max, (9, 11, *channels), dtype)
    (tmp_path / "in.png").write_bytes(png_encode(image, interlaced=channels == (3,)))
    assert_same(loaded(tmp_path / "in.png"), image)
    assert_same(loaded(saved(image, tmp_path / "out.PNG")), image)


def test_palettes_and_single_bits_become_bytes(tmp_path):
    bits = sample("bool", (4, 11))
    lines, path = np.packbits(bits, 1), tmp_path / "in.png"
    path.write_bytes(png_of(4, 11, 1, 0, lines))
    assert_same(loaded(path), bits * np.uint8(255))
    path.write_bytes(png_of(4, 11, 1, 3, lines, PLTE=bytes(range(6)), tRNS=b"\x09"))
    assert_same(loaded(path), np.uint8([[0, 1, 2, 9], [3, 4, 5, 255]])[bits * 1])


def test_floats_run_from_0_to_1(tmp_path):
    image = np.float32([[-0.3, 0, 0.2], [1, 1.5, -0.5]])
    assert loaded(saved(image, tmp_path / "out.png")).tolist() == [[0, 0, 51], [255, 255, 0]]


@pytest.mark.parametrize(
    ("values", "name", "words"),
    [
        ([3, 254.5, np.nan], "out.png", "from 3 to 254.5"),
        ([-1, 0, 1], "out.jpg", "from -1 to 1"),
        ([0, 1, np.inf], "out.png", "from 0 to inf"),
    ],
)
def test_floats_far_outside_are_refused(tmp_path, values, name, words):
    np.save(tmp_path / "x.npy", np.float32([values, values]))
    message = complaint("x", f"x={tmp_path / 'x.npy'}", "-o", tmp_path / name, status=1)
    assert words in message and "divide" in message
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("values", [[0, np.nan, 1], [np.nan] * 3], ids=str)
def test_nan_is_refused(tmp_path, values):
    np.save(tmp_path / "x.npy", np.float32([values, values]))
    message = complaint("x", f"x={tmp_path / 'x.npy'}", "-o", tmp_path / "out.png", status=1)
    assert "NaN" in message and "isnan" in message
    assert not (tmp_path / "out.png").exists()


def test_a_bad_index_in_an_image_is_not_taken_for_a_bad_range(tmp_path):
    message = complaint("x[arange(3) * 2]", "x=float32[4,3]", "-o", tmp_path / "out.png", status=1)
    assert "index 4 is out of range" in message


PHOTO = np.uint8(128 + 90 * np.sin(np.indices((40, 50, 3)).T @ [0.05, 0.08, 1]).T)


@pytest.mark.parametrize("image", [PHOTO, PHOTO[..., 0]], ids=["rgb", "gray"])
def test_jpeg_comes_back_nearly(tmp_path, image):
    path = saved(image, tmp_path / "out.jpg")
    assert path.read_bytes()[6:10] == b"JFIF"
    back = loaded(path.rename(tmp_path / "misnamed.png"))
    assert (back.dtype, back.shape) == (image.dtype, image.shape)
    assert np.abs(back - image.astype(int)).mean() < 2


def test_a_jpeg_with_all_its_pixels_loads(tmp_path):
    path = saved(PHOTO, tmp_path / "photo.jpg")
    whole, pixels = path.read_bytes(), loaded(path)
    table, stray = whole.index(b"\xff\xdb"), b"\0stray" * 9
    between, before_end = whole[:table] + stray + whole[table:], whole[:-2] + stray + whole[-2:]
    for untidy in (between, before_end, whole + stray, whole[:-2]):
        path.write_bytes(untidy)
        assert_same(loaded(path), pixels)


@pytest.mark.parametrize("name", ["photo.png", "photo.jpeg"])
def test_damaged_files_get_a_message(tmp_path, name):
    path = saved(PHOTO, tmp_path / name)
    whole = path.read_bytes()
    late = len(whole) - 200
    garbled = whole[:late] + b"\xff\xd0" * 8 + whole[late + 16 :]
    for damaged in (b"", b"text", whole[:5], whole[:30], whole[:late], whole[:-6], garbled):
        path.write_bytes(damaged)
        message = complaint("x", f"x={path}", status=1)
        assert name in message
        assert message.count("\n") == 1


def test_vast_claims_get_a_message(tmp_path):
    path = tmp_path / "vast.png"
    for side, words in ((10**6, "too many"), (20000, "too many"), (2**31 - 1, "IHDR")):
        path.write_bytes(png_of(side, side, 8, 0, [np.zeros(9, "u1")]))
        assert words in complaint("x", f"x={path}", status=1)
    assert "No such file" in complaint("x", "x=missing.png", status=1)


@pytest.mark.parametrize(
    ("value", "name", "words"),
    [
        ("uint8[5]", "out.png", "[rows, columns]"),
        ("uint8[0,5]", "out.png", "[rows, columns]"),
        ("uint8[5,5,5]", "out.png", "1 to 4"),
        ("int32[5,5]", "out.png", "uint8, uint16"),
        ("uint8[5,5,4]", "out.jpg", "alpha"),
        ("uint8[1,70000]", "out.jpg", "65500"),
    ],
)
def test_what_is_no_image_leaves_the_file_alone(tmp_path, value, name, words):
    (tmp_path / name).write_text("old")
    assert words in complaint("x", f"x={value}", "-o", tmp_path / name, status=1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_build_without_the_libraries_names_them(tmp_path):
    bare, folders = tmp_path / "bare.so", ("files", "archives", "csv")
    sources = [path for name in folders for path in (ROOT / "toolbox" / name).glob("*.c")]
    flags = ("-shared", "-fPIC", "-D_POSIX_C_SOURCE=200809L", "-I", ROOT, "-I", ROOT / "include")
    sources += [ROOT / "toolbox" / "task.c", ROOT / "support" / "utf8.c"]
    output_of("cc", *flags, *sources, LIBRARY, "-o", bare)
    (tmp_path / "in.png").write_bytes(png_encode(PHOTO))
    instead = {"status": 1, "environment": {"LD_PRELOAD": bare}}
    assert "need libpng" in complaint("x", f"x={tmp_path / 'in.png'}", **instead)
    assert "need libjpeg" in complaint("x", "x=uint8[2,2]", "-o", tmp_path / "out.jpg", **instead)
    assert "need libzip" in complaint("x", "x=uint8[2]", "-o", tmp_path / "out.npz", **instead)
    (tmp_path / "in.csv").write_text("1,2")
    assert "need libcsv" in complaint("x", f"x={tmp_path / 'in.csv'}", **instead)


@pytest.mark.long
def test_the_relief_example_lights_the_north_west(tmp_path):
    cone = 1000 - 20 * np.hypot(*np.indices((41, 41)) - 20)
    (tmp_path / "cone.png").write_bytes(png_encode(cone.astype("u2")))
    command = [COMMAND.parent / "examples" / "relief", tmp_path / "cone.png", tmp_path / "out.png"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)
    assert int(done.stdout.split()[-2]) <= 3
    picture = loaded(tmp_path / "out.png").astype(int)
    assert picture.shape == (41, 41, 3)
    assert (picture[10, 10] > picture[30, 30]).all()
    assert picture[0, 0].argmax() == 1  # green lowland
    assert picture[20, 20].min() > 200  # snow
