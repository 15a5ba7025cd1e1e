"""lazuli run: reading and writing .npy files."""

import gzip
import io
import pickle

import numpy as np
import pytest
from command_line import complaint, lazuli
from file_bytes import with_header, with_shape
from harness import DTYPES, sample


def saved(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, np.asarray(array), version)
    return stream.getvalue()


def archive():
    stream = io.BytesIO()
    np.savez(stream, x=np.ones(3))
    return stream.getvalue()


def assert_read_as(folder, cases):
    """Passes each (file, array) through one run; out must come what NumPy writes for the array."""
    arguments = []
    for i, (contents, _) in enumerate(cases):
        (folder / f"in{i}.npy").write_bytes(contents)
        arguments += [f"x{i}=in{i}.npy", "-o", f"y{i}=out{i}.npy"]
    lazuli("run", "; ".join(f"y{i} = x{i}" for i in range(len(cases))), *arguments, cwd=folder)
    for i, (_, array) in enumerate(cases):
        written = (folder / f"out{i}.npy").read_bytes()
        np.testing.assert_array_equal(np.load(io.BytesIO(written)), array, strict=True)
        assert written.endswith(array.tobytes())
        assert (len(written) - array.nbytes) % 64 == 0


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_every_type_and_byte_order(tmp_path, version):
    arrays = [sample(dtype, (3, 5)) for dtype in DTYPES]
    cases = [(saved(a.astype(a.dtype.newbyteorder(o)), version), a) for a in arrays for o in "<>"]
    assert_read_as(tmp_path, cases)


def test_shapes(tmp_path):
    shapes = [(), (1,), (0,), (4, 0, 2), (2,) * 8, (100003,), (1 << 14,)]
    assert_read_as(tmp_path, [(saved(a), a) for a in (sample("float32", s) for s in shapes)])


def test_fortran_order(tmp_path):
    arrays = [sample("int16", (5, 7)), sample("complex64", (2, 3, 4))]
    cases = [(saved(a.astype(a.dtype.newbyteorder(), order="F")), a) for a in arrays]
    assert all(b"'fortran_order': True" in contents for contents, _ in cases)
    assert_read_as(tmp_path, cases)


def test_files_of_other_writers(tmp_path):
    pair = np.int8([1, 2])
    headers = [
        '{"shape":(2,),"fortran_order":True,"descr":"i1"}',
        "{ 'descr' : '<i1' , 'fortran_order' : False , 'shape' : ( 2L , ) , }  \n",
    ]
    cases = [(with_header(header, pair.tobytes()), pair) for header in headers]
    cases.append((saved(pair) + saved(pair * 2), pair))
    cases.append((saved(np.uint8([0, 2, 255]).view(bool)), np.array([False, True, True])))
    assert_read_as(tmp_path, cases)


GOOD = saved(np.arange(4, dtype="float32"))
REFUSED = {
    "empty": (b"", "it is empty"),
    "cut in the magic": (GOOD[:4], "truncated"),
    "cut in the length": (GOOD[:9], "truncated"),
    "cut in the header": (GOOD[:50], "truncated: 40 of the 118 bytes of the header"),
    "cut in the data": (GOOD[:-1], "truncated: 15 of the 16 bytes of data"),
    "objects": (saved(np.array([1, None])), "object array"),
    "records": (saved(np.zeros(2, "i4,f4")), "structured array"),
    "strings": (saved(["one"]), "strings"),
    "dates": (saved(np.zeros(2, "datetime64[s]")), "dates"),
    "long double": (GOOD.replace(b"'<f4', ", b"'<f16',"), "long doubles"),
    "unknown type": (GOOD.replace(b"<f4", b"<i3"), "unknown type ('<i3')"),
    "npz": (archive(), ".npz"),
    "gzip": (gzip.compress(GOOD), "gzip"),
    "pickle": (pickle.dumps([1.0]), "pickle"),
    "csv": (b"1,2\n3,4\n", "it is text"),
    "raw": (bytes(64), "not a .npy file"),
    "version": (GOOD.replace(b"Y\x01", b"Y\x04"), "version 4.0"),
    "endless header": (b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "claims to be 4294967295 bytes"),
    "petabytes": (with_shape((1 << 50,)), f"truncated: 16 of the {1 << 52} bytes"),
    "product wraps to 4": (with_shape(((1 << 62) + 1, 4)), "too large"),
    "extent": (with_shape((1 << 64,)), "too large"),
    "negative": (with_shape((-4,)), "negative extent"),
    "nine axes": (with_shape((1,) * 9), "more than 8 axes"),
    "no tuple": (with_shape(4), "expected a tuple"),
    "no shape": (with_header("{'descr': '<f4', 'fortran_order': False}"), "no 'shape'"),
    "unknown key": (with_header("{'colour': 1}"), "unknown key 'colour'"),
    "open string": (with_header("{'descr"), "closing quote"),
    "junk after": (GOOD.replace(b" \n", b"\0\n"), "expected padding"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusal_names_the_cause(tmp_path, case):
    contents, cause = REFUSED[case]
    (tmp_path / "x.npy").write_bytes(contents)
    message = complaint("x", "x=x.npy", status=1, cwd=tmp_path)
    assert message.startswith("lazuli: x.npy: ")
    assert cause in message
