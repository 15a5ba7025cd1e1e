""".npz and safetensors, against NumPy and the safetensors package."""

import io
import json
import struct
import zipfile

import ml_dtypes
import numpy as np
import pytest
import safetensors
import safetensors.numpy
from file_bytes import with_shape
from harness import DTYPES, LazuliError, sample
from toolbox_files import archive_load, archive_save

ARRAYS = {dtype: sample(dtype, (3, 5)) for dtype in DTYPES[:-1]} | {
    "layer.0/größe": sample("float32", (70001,)),
    "scalar": np.array(7, "i2"),
    "empty": np.ones((2, 0), "f4"),
    'a "name"': np.ones((1,) * 8),
}
BRAIN = sample("float32", (2, 3)).astype(ml_dtypes.bfloat16)


def described(arrays):
    return {name: (a.dtype, a.shape, a.tobytes()) for name, a in arrays.items()}


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_what_numpy_saves(cx, tmp_path, save):
    odd = {"fortran": sample("complex128", (3, 4)).T, "swapped": np.arange(3, dtype=">i4")}
    save(tmp_path / "a.npz", **ARRAYS, **odd, brain=BRAIN)
    wanted = ARRAYS | odd | {"swapped": np.arange(3, dtype="i4"), "brain": BRAIN}
    loaded = archive_load(cx, tmp_path / "a.npz")
    assert described(loaded) == described(wanted)
    assert list(loaded) == sorted(wanted)


@pytest.mark.parametrize(("form", "method"), [(None, 0), ("compressed", zipfile.ZIP_DEFLATED)])
def test_numpy_loads_what_is_saved(cx, tmp_path, form, method):
    wanted = ARRAYS | {"complex128": sample("complex128", (2,))}
    archive_save(cx, tmp_path / "a.NPZ", list(wanted.items()), form)
    with np.load(tmp_path / "a.NPZ") as loaded:
        assert described(loaded) == described(wanted)
        assert {entry.compress_type for entry in loaded.zip.infolist()} == {method}


def test_what_safetensors_saves(cx, tmp_path):
    wanted = ARRAYS | {"brain": BRAIN}
    safetensors.numpy.save_file(wanted, tmp_path / "weights", {"format": "np"})
    assert described(archive_load(cx, tmp_path / "weights")) == described(wanted)


def test_safetensors_loads_what_is_saved(cx, tmp_path):
    wanted, path = ARRAYS | {"brain": BRAIN}, tmp_path / "a.safetensors"
    archive_save(cx, path, list(wanted.items()))
    assert described(safetensors.numpy.load_file(path)) == described(wanted)
    (length,) = struct.unpack_from("<Q", path.read_bytes())
    for name, tensor in json.loads(path.read_bytes()[8:][:length]).items():
        assert (8 + length + tensor["data_offsets"][0]) % wanted[name].itemsize == 0


# ---- Damaged files ----

NPY = with_shape((4,))


def zipped(*entries, method=zipfile.ZIP_STORED, change=lambda entries: None):
    """`change` may edit the central directory."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, contents in entries:
            archive.writestr(name, contents)
        change(archive.filelist)
    return stream.getvalue()


def claiming(contents=NPY, method=zipfile.ZIP_DEFLATED, **claims):
    def change(entries):
        for key, value in claims.items():
            setattr(entries[0], key, value)

    return zipped(("x.npy", contents), method=method, change=change)


def overlap(entries):
    for name in "yz":
        entries.append(zipfile.ZipInfo(f"{name}.npy"))
        for key in ("header_offset", "CRC", "compress_size", "file_size"):
            setattr(entries[-1], key, getattr(entries[0], key))


def rename_second(entries):
    entries[1].filename = entries[0].filename


def tensors(header, data=bytes(8)):
    text = header if isinstance(header, str) else json.dumps(header)
    return struct.pack("<Q", len(text)) + text.encode() + data


def tensor(begin=0, end=8, shape=(2,), dtype="F32"):
    return {"dtype": dtype, "shape": shape, "data_offsets": [begin, end]}


REFUSED = {
    "empty": (b"", "it is empty"),
    "npy": (NPY, "it is a .npy file"),
    "pointer": (b"version https://git-lfs.example/spec/v1\n", "Git LFS"),
    "cut zip": (zipped(("x.npy", NPY))[:-30], "damaged or truncated"),
    "other zip": (zipped(("data.pkl", b"")), "no .npy files"),
    "checksum": (claiming(CRC=1), "'x': damaged"),
    "bzip2": (claiming(method=zipfile.ZIP_BZIP2), "method 12"),
    "encrypted": (claiming(flag_bits=1), "encrypted"),
    "terabyte": (claiming(file_size=1 << 40), f"claims {1 << 40} bytes"),
    "longer than claimed": (claiming(with_shape((1 << 20,)) + bytes(1 << 22), file_size=99), "dam"),
    "past the end": (claiming(compress_size=1 << 20), "the file's end"),
    "overlapping entries": (zipped(("x.npy", NPY + bytes(999)), change=overlap), "overlap"),
    "same entry twice": (zipped(("x.npy", NPY), ("y.npy", NPY), change=rename_second), "two arr"),
    "petabytes inside": (claiming(with_shape((1 << 50,))), "'x': truncated: 16 of the"),
    "more data": (claiming(NPY + bytes(99)), "more data than its shape"),
    "endless header": (b"\xff" * 8 + b"{}", "truncated: 2 of the"),
    "no JSON": (tensors('{"x": }'), "damaged header"),
    "deep": (tensors('{"x":' + "[" * 9999), "damaged header"),
    "same tensor twice": (tensors('{"x": 1, "x": 2}'), "duplicate"),
    "no offsets": (tensors({"x": {"dtype": "F32", "shape": []}}), "'x': damaged header: it needs"),
    "cut data": (tensors({"x": tensor()}, bytes(7)), "truncated: 7 of the 8 bytes"),
    "petabytes": (tensors({"x": tensor(0, 1 << 52, [1 << 50])}), "truncated: 8 of the"),
    "product wraps": (tensors({"x": tensor(shape=[(1 << 62) + 1, 2])}), "too large"),
    "negative extents": (tensors({"x": tensor(shape=[-1, -2])}), "negative"),
    "wrong size": (tensors({"x": tensor(shape=[3])}), "needs 12 bytes, and its offsets give 8"),
    "backwards": (tensors({"x": tensor(8, 0)}), "from 8 to 0"),
    "before the data": (tensors({"x": tensor(-8, 0)}), "from -8 to 0"),
    "overlapping": (tensors({"x": tensor(), "y": tensor(4, 12)}, bytes(12)), "overlaps"),
    "gap": (tensors({"x": tensor(4, 12)}, bytes(12)), "gap"),
    "junk after": (tensors({"x": tensor()}, bytes(11)), "3 bytes follow"),
    "nine axes": (tensors({"x": tensor(shape=[2] + [1] * 8)}), "more than 8 axes"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_names_the_cause(cx, tmp_path, case):
    contents, cause = REFUSED[case]
    (tmp_path / "file").write_bytes(contents)
    with pytest.raises(LazuliError) as caught:
        archive_load(cx, tmp_path / "file")
    assert caught.value.status == "LZ_ERROR_FILE"
    assert cause in caught.value.message.partition(f"{tmp_path}/file: ")[2]


def test_what_the_device_cannot_hold_is_not_inflated(cx, tmp_path):
    """The claim is plausible for its bytes, which a sparse file gets for nothing."""
    size, archive = 1 << 40, claiming(compress_size=1 << 30, file_size=1 << 40)
    directory = archive.index(b"PK\1\2")
    with (tmp_path / "a.npz").open("wb") as file:
        file.write(archive[:directory])
        file.seek(directory + (1 << 30))
        file.write(archive[directory:-6] + struct.pack("<IH", directory + (1 << 30), 0))
    with pytest.raises(LazuliError, match=f"{size} bytes, and the device's largest buffer"):
        archive_load(cx, tmp_path / "a.npz")


def test_a_strange_array_leaves_the_others_readable(cx, tmp_path):
    np.savez(tmp_path / "a.npz", x=np.int8([0, 1]), y=["text"])
    header = {"x": tensor(0, 2, dtype="BOOL"), "y": tensor(2, 4, dtype="F8_E4M3")}
    (tmp_path / "b").write_bytes(tensors(header, b"\0\7\0\0"))
    for name, words in [("a.npz", "strings"), ("b", "'F8_E4M3'")]:
        assert archive_load(cx, tmp_path / name, ["x"])["x"].tobytes() == b"\0\1"
        with pytest.raises(LazuliError, match=words):
            archive_load(cx, tmp_path / name, ["y"])
        with pytest.raises(LazuliError, match="no array named 'z'; it has 'x', 'y'"):
            archive_load(cx, tmp_path / name, ["z"])


@pytest.mark.parametrize(
    ("name", "pairs", "words"),
    [
        ("a.npz", [("x", BRAIN), ("y", BRAIN), ("x", BRAIN)], "two arrays are named 'x'"),
        ("a.npz", [(b"\xff", BRAIN)], "not UTF-8"),
        ("a.npz", [("x" * 70000, BRAIN)], "too long"),
        ("a.npz", [], "at least one"),
        ("a.zip", [("x", BRAIN)], "must end in"),
        ("a.safetensors", [("x", BRAIN), ("z", np.ones(1, "c16"))], "'z' is complex128"),
        ("a.safetensors", [("__metadata__", BRAIN)], "reserves"),
    ],
)
def test_a_failure_leaves_the_file_alone(cx, tmp_path, name, pairs, words):
    (tmp_path / name).write_text("old")
    with pytest.raises(LazuliError, match=words):
        archive_save(cx, tmp_path / name, pairs)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
