"""Devices with less than the usual, as tests/helpers/mock/small_device.c makes them of a real one.

Each test runs this file as a program, with the name of a function below and a kernel form.
LAZULI_TEST_THOROUGH=1 adds every kind of kernel under every set of limits.
"""

import contextlib
import ctypes
import itertools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
import test_oclgrind
from harness import EXTRAS, MATH_MODES, Array, Context, LazuliError, assert_same, library, sample
from operations import ARITY, THOROUGH
from profiles import records_of
from system_tools import output_of, small_device

from toolbox import Toolbox

pytestmark = pytest.mark.unsanitized

MEBIBYTE = 1 << 20
LEAST = f"doubles=0 atomics=0 arguments=256 local=4096 memory={8 * MEBIBYTE} buffer={4 * MEBIBYTE}"
EXTRAS["argsort"] = lambda x, axis=-1: np.argsort(x, axis, kind="stable")


def run_on(limits, function, form, cache):
    command = (sys.executable, __file__, function.__name__, form)
    output_of(*command, LAZULI_CACHE_DIR=cache, **small_device(limits))


def floats(*shape):
    return sample("float32", shape, seed=sum(shape))


# ---- What runs there ----


def arguments(cx):
    inputs = {f"a{i}": sample("int32", 9, i) for i in range(40)}
    assert cx.check(" + ".join(inputs), inputs).launches > 1


def memory(cx):
    """The pool makes way for arrays of other sizes, and what cannot fit is refused."""
    for length in (700_000, 900_000, 800_000):
        cx.check("x + 1", {"x": sample("int32", length)})
    with pytest.raises(LazuliError, match="largest buffer"):
        cx.value("x + 1", x=np.zeros(MEBIBYTE + 1, np.int32))
    with pytest.raises(LazuliError, match="out of device memory"):
        cx.value("x + z", x=np.zeros(900_000, np.int32), z=np.zeros(900_000, np.int32))
    with pytest.raises(LazuliError, match="double precision"):
        cx.value("x + 1", x=np.zeros(3))


def window(cx):
    x, w = floats(300), floats(40)
    cx.expect({"x": x, "w": w}, {"convolve(x, w, method='direct')": np.convolve(x, w)})


def product(cx):
    """Large enough for the kernel whose GPU form has groups of 256, and tiles in local memory."""
    cx.check("a @ b", {"a": floats(300, 260), "b": floats(260, 270)})


def little_of_everything(cx):
    arguments(cx)
    memory(cx)
    window(cx)
    if sys.argv[2] == "gpu":
        cx.check("argmax(x, axis=0)", {"x": sample("uint8", (300, 64))})
        cx.check("x.T + 1", {"x": floats(181, 731)})
        product(cx)


def group_starved(cx):
    x = floats(2, 700_000)
    program = "x / sum(x, axis=1, keepdims=True)"
    with pytest.raises(LazuliError, match="did not get to run together"):
        cx.value(program, x=x)
    assert cx.check(program, {"x": x}).launches > 1


def groups_refused(cx):
    """The first is laid out for groups that the driver then refuses; the rest know better."""
    cx.check("argsort(x)", {"x": sample("int32", 4501)})
    cx.check("y = argmax(x, axis=1); y2 = var(x, axis=1)", {"x": floats(5, 301)})
    with Context(kernel_form="gpu") as fresh:
        fresh.check("flatnonzero(x)", {"x": sample("bool", 4000)})


def groups_refused_at_first(_):
    """Each fixed kernel, and each kind of generated one, as the first of its context."""
    cells = {"x": floats(7), "i": test_oclgrind.indices(601, 7), "v": floats(601)}
    for program, inputs in (
        ("sort(x, axis=1)", {"x": floats(5, 37)}),
        ("sort(x)", {"x": floats(20011)}),
        ("x[x > 0.6]", {"x": floats(4501)}),
        ("add.at(x, i, v); x", cells),
        ("x[i] = v; x", cells),
        ("add.reduceat(x, [0, 9, 20000])", {"x": floats(20011)}),
        ("cumsum(x, axis=1)", {"x": floats(5, 3001)}),
        ("x.T + 1", {"x": floats(181, 731)}),
        ("x[3:600] = 1; x", {"x": floats(70001)}),
    ):
        with Context(kernel_form=sys.argv[2]) as cx:
            cx.check(program, inputs)
    with Context(kernel_form=sys.argv[2]) as cx:
        x = floats(9001)
        assert_same(cx.value("top_k(x, 60)[0]", x=x), np.sort(x)[::-1][:60])
    for use in (window, product):
        with Toolbox(kernel_form=sys.argv[2]) as cx:
            use(cx)


def doubles_without_atomics(cx):
    given = {"x": sample("float64", 7), "i": test_oclgrind.indices(601, 7)}
    cx.check("add.at(x, i, v); x", given | {"v": sample("float64", 601)})
    given["x"] = np.full(7, 2**32 - 5, np.int64)
    cx.check("add.at(x, i, v); x", given | {"v": sample("int64", 601)})


def checked_fft(cx):
    """In single precision, where more results are summed directly."""
    x, w = floats(70000), floats(2000)
    x[5000], x[20000] = np.nan, 1e30
    x[40000:] *= 1e-9
    want = np.convolve(x.astype("f8"), w)
    np.testing.assert_allclose(cx.value("convolve(x, w)", x=x, w=w), want, rtol=5e-5)
    x, w = sample("int16", 70000), sample("int16", 2000)
    cx.check("np.convolve(x, w)", {"x": x, "w": w})


def every_kind(cx):
    import test_toolbox_oclgrind  # here, since SciPy is slow to load

    with_doubles = (test_oclgrind.elementwise, test_toolbox_oclgrind.kernels_check)
    for kind in (*test_oclgrind.KINDS, test_toolbox_oclgrind.kernels_check, window, product):
        if kind not in with_doubles or "doubles=0" not in os.environ["SMALL_DEVICE"]:
            kind(cx)
    x = sample("complex64", (3, 100))
    cx.expect({"x": x}, {"fft.fft(x)": np.fft.fft(x)}, "c8")


# ---- Sources without doubles ----

BEYOND_ELEMENTS = (
    *("sum(x)", "prod(x)", "mean(x)", "var(x)", "argmax(x)", "cumsum(x)", "sort(x)", "median(x)"),
    *("round(x, 2)", "x ** 2.5", "x * 0.1", "histogram(x)[1]", "searchsorted(x, 0.5)"),
    *("linspace(0, 1, 9, dtype=float32)", "arange(0, 1, 0.1, dtype=float32)", "fft.fft(x)"),
    *("random.normal(size=9, dtype=float32)", "random.uniform(size=9, dtype=float32)"),
    *("median_filter(x, 13)", "gaussian_filter(x, 1.5)", "iir(x, x[:2], x[:3])", "resize(x, 5)"),
    *(f"astype(x, {dtype})" for dtype in ("float16", "float32", "complex64", "int64", "bool")),
)


def sources_of(cx, expressions, inputs):
    """The kernels of those expressions that the type allows."""
    allowed = []
    for expression in expressions:
        with contextlib.suppress(LazuliError):
            cx.types(expression, inputs)
            allowed.append(f"y{len(allowed)} = {expression}")
    assert len(allowed) > len(expressions) / 3
    lz = library()
    lz.lz_bundle_new.restype, lz.lz_bundle_source.restype = ctypes.c_void_p, ctypes.c_char_p
    bundle = ctypes.c_void_p(lz.lz_bundle_new())
    with cx._applied("\n".join(allowed), inputs, None) as arrays:
        listed = (Array * len(arrays))(*arrays.values())
        assert lz.lz_bundle_add_arrays_at(None, bundle, ctypes.c_size_t(len(listed)), listed) == 0
    indices = map(ctypes.c_size_t, range(lz.lz_bundle_count(bundle)))
    return [lz.lz_bundle_source(bundle, index) for index in indices]


def no_doubles(_):
    """clang without the extension objects even to a literal that lacks its suffix."""
    calls = [f"{name}({', '.join('xzx'[:arity])})" for name, arity in ARITY.items()]
    beyond = list(BEYOND_ELEMENTS) if THOROUGH else []
    dtypes = ("float32", "complex64", "float16", "int64") if THOROUGH else ("float32", "complex64")
    sources = set()
    for math in MATH_MODES if THOROUGH else MATH_MODES[:1]:
        with Toolbox(kernel_form=sys.argv[2], math=math) as cx:
            for dtype in dtypes:
                inputs = {"x": sample(dtype, 99), "z": sample(dtype, 99)}
                sources.update(sources_of(cx, calls + beyond, inputs))
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{index}.cl") for index in range(len(sources))]
        for path, source in zip(paths, sources, strict=True):
            path.write_bytes(source)
        flags = ("-cl-std=CL1.2", "-fsyntax-only", "-Xclang", "-cl-ext=-cl_khr_fp64")
        done = subprocess.run(["clang", *flags, *paths], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:3000]
    assert "cl_khr_fp64" not in done.stderr, done.stderr[:3000]


# ---- The tests ----

FORMS = ("cpu", "gpu")
thorough = pytest.mark.skipif(not THOROUGH, reason="LAZULI_TEST_THOROUGH is not set")


@pytest.mark.parametrize("form", FORMS)
def test_a_device_with_little_of_everything(form, tmp_path):
    run_on(f"{LEAST} group={24 if form == 'cpu' else 256}", little_of_everything, form, tmp_path)


@pytest.mark.long
def test_a_long_convolution_without_doubles(tmp_path):
    run_on("doubles=0", checked_fft, "cpu", tmp_path)


def test_kernels_that_allow_smaller_groups_than_their_device(tmp_path):
    run_on("kernel_group=12", groups_refused, "gpu", tmp_path)


def test_a_profile_shows_the_kernel_that_ran_and_not_the_one_that_was_refused():
    environment = small_device("kernel_group=12") | {"LAZULI_KERNEL_FORM": "gpu"}
    records = records_of("x + 1", "x=int32[999]", environment=environment)
    (kernel,) = [kernel for kernel in records["kernels"] if kernel["launches"] > 0]
    assert kernel["local_size"] <= 12
    assert f"reqd_work_group_size({kernel['local_size']}, 1, 1)" in kernel["source"]


@pytest.mark.parametrize("form", FORMS)
def test_no_kernel_has_a_double_where_the_device_has_none(form, tmp_path):
    run_on("doubles=0", no_doubles, form, tmp_path)


@pytest.mark.parametrize(
    ("limit", "lack"),
    [("modern", "OpenCL 1.2"), ("longs", "64-bit integers"), ("little_endian", "little-endian")],
)
def test_a_device_that_cannot_work_is_refused(limit, lack):
    script = "import harness\ntry: harness.Context()\nexcept Exception as e: print(e.status, e)"
    said = output_of(sys.executable, "-c", script, **small_device(f"{limit}=0"))
    assert said.startswith(f"LZ_ERROR_UNSUPPORTED open: Lazuli needs {lack}")


def test_linked_groups_do_not_wait_for_ever(cx, tmp_path):
    if "NVIDIA" not in cx.device_name:
        pytest.skip("only NVIDIA's GPUs link groups")
    run_on("starved=1", group_starved, "gpu", tmp_path)


@thorough
def test_every_kernel_survives_a_refusal_of_its_groups(tmp_path):
    run_on("kernel_group=24", groups_refused_at_first, "gpu", tmp_path)


@thorough
@pytest.mark.parametrize("form", FORMS)
def test_wide_scatters_need_no_wide_atomics(form, tmp_path):
    run_on("atomics=0", doubles_without_atomics, form, tmp_path)


@thorough
@pytest.mark.parametrize(
    ("limits", "form"),
    [
        *itertools.product([f"{LEAST} group=24"], FORMS),
        *itertools.product(["group=1", "local=1024", "local=32768"], ["gpu"]),
    ],
)
def test_every_kind_of_kernel(limits, form, tmp_path):
    run_on(limits, every_kind, form, tmp_path)


if __name__ == "__main__":
    with Toolbox(kernel_form=sys.argv[2]) as context:
        globals()[sys.argv[1]](context)
