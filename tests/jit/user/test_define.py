"""User functions in each form of kernel and on the command line, with and without libclang."""

import ctypes
import json
import re
from ctypes import c_char_p, c_size_t, c_void_p

import numpy as np
import pytest
from command_line import complaint, lazuli, printed
from harness import EXTRAS, ROOT, Context, LazuliError, library, sample

FUNCTIONS = ROOT / "tests" / "data" / "functions.cl"
OUTLINE = (ROOT / "tests" / "data" / "definition-format-1.txt").read_bytes().strip()
NO_LIBCLANG = {"LAZULI_LIBCLANG": "/nonexistent/libclang.so"}


def blend(a, b, which, small, negate, wide, last):
    weights = np.array([1, 10, 100], np.float32)[abs(which) % 3]
    total = np.float32(abs(np.float32(a) - np.float32(b)) * weights + small + (wide >> 32) + last)
    return np.where(negate, -total, total)


def collatz(n):
    n, steps = n.astype(np.uint32), np.zeros(n.shape, np.int32)
    while (n != 1).any():
        steps += n != 1
        n = np.where(n == 1, n, np.where(n % 2, 3 * n + 1, n // 2))
    return steps


EXTRAS.update(
    smooth=lambda x, k: np.float32(x) / (np.float32(k) + np.float32(0.5) + abs(np.float32(x))),
    blend=blend,
    collatz=collatz,
    turn=lambda z, scale: np.complex64(z * 1j * scale),
    is_odd=lambda n: n % 2 == 1,
    lz_maximum_float=lambda x: -(x + 1),
)


def outline_store(context, outline):
    """Puts an outline in the cache, as a machine with libclang would have."""
    key, data = FUNCTIONS.read_bytes(), outline + b"\0"
    place = (None, c_void_p(context.handle), 0, b"definition-1", key, c_size_t(len(key)))
    assert library().lz_blob_save_at(*place, data, c_size_t(len(data))) == 0


def functions_define(context):
    if library().lz_define_at(None, c_void_p(context.handle), FUNCTIONS.read_bytes()):
        raise LazuliError


@pytest.fixture(scope="module", params=("cpu", "gpu"))
def defined(request):
    """From the stored outline, so that these tests also run where there is no libclang."""
    with Context(kernel_form=request.param) as context:
        outline_store(context, OUTLINE)
        functions_define(context)
        yield context


def test_every_kind_of_argument_in_one_kernel(defined):
    shape = (5, 203)
    inputs = {
        "x": sample("float32", shape),
        "h": sample("float16", shape[1]),
        "n": sample("uint8", shape).astype(np.int64) + 1,
        "s": sample("uint8", (5, 1)),
        "z": sample("complex64", shape),
    }
    program = """
y0 = maximum(smooth(x, 2) * 3, lz_maximum_float(x))
y1 = blend(x, h, n, s, is_odd(n), n << 33, -7)
y2 = collatz(n)
y3 = turn(z, x) + turn(2, 0.5)
"""
    defined.check(program, inputs, launches=1)


def test_functions_fuse_into_reductions(defined):
    inputs = {"x": sample("float32", (7, 301)), "n": sample("uint8", (7, 301)) | 1}
    program = """
s = smooth(x - max(x, axis=1, keepdims=True), 1)
y0 = smooth(s, -sum(s, axis=1, keepdims=True))
y1 = sum(collatz(n), axis=1)
"""
    defined.check(program, inputs, launches=1)


def test_a_gathered_and_transposed_argument(defined):
    inputs = {"n": sample("uint8", (150, 131)) | 1, "i": sample("int32", 150) % 50}
    defined.check("collatz(n.T) + is_odd(n[0][i])", inputs, launches=1)


def test_libclang_still_writes_the_stored_format(tmp_path):
    load = ctypes.CFUNCTYPE(
        c_char_p, c_void_p, ctypes.c_int, c_char_p, c_char_p, c_size_t, c_void_p
    )
    key, size = FUNCTIONS.read_bytes(), c_size_t()
    with Context(device="none", cache_dir=tmp_path / "cache") as context:
        outline_store(context, b"version 1; names f; nonsense")
        functions_define(context)
        place = (context.handle, 0, b"definition-1", key, len(key))
        made = load(("lz_blob_load", library()))(*place, ctypes.byref(size))
    # Costs are estimates, and may be tuned.
    assert re.sub(rb" \d+ ", b" ", made) == re.sub(rb" \d+ ", b" ", OUTLINE)


def test_a_warm_cache_needs_neither_libclang_nor_a_compiler(tmp_path):
    cache, stats = {"LAZULI_CACHE_DIR": tmp_path / "cache"}, tmp_path / "stats.json"
    arguments = ("sum(collatz(arange(1, n)))", "--define", FUNCTIONS, "--stats", stats)
    message = complaint(*arguments, "n=9", status=1, environment=cache | NO_LIBCLANG)
    assert "libclang-dev" in message
    assert printed(*arguments, "n=9", environment=cache) == "42"
    deployed = cache | NO_LIBCLANG | {"LAZULI_NO_COMPILE": 1}
    assert printed(*arguments, "n=9", environment=deployed) == "42"
    assert json.loads(stats.read_text())["source_builds"] == 0


def test_a_bundle_carries_the_outline_to_a_machine_without_libclang(tmp_path):
    program, bundle = tmp_path / "odd.lz", tmp_path / "odd.bundle"
    program.write_text("n: int32[4]\nis_odd(n)\n")
    np.save(tmp_path / "n.npy", np.array([1, 2, 3, 6], np.int32))
    lazuli("warm", program, "--define", FUNCTIONS, "--bundle", bundle)
    deployed = NO_LIBCLANG | {
        "LAZULI_BUNDLES": bundle,
        "LAZULI_CACHE_DIR": tmp_path / "empty",
        "LAZULI_NO_COMPILE": 1,
    }
    shown = printed(program, f"n={tmp_path}/n.npy", "--define", FUNCTIONS, environment=deployed)
    assert shown == "[ True False  True False]"


def test_the_command_reports_mistakes_in_the_file(tmp_path):
    first, second = tmp_path / "first.cl", tmp_path / "second.cl"
    first.write_text("float f(float x) { return x; }\n")
    second.write_text("float g(float x)\n{\n    return x + y;\n}\n")
    message = complaint("g(1)", "--define", first, f"--define={second}", status=2)
    assert f"{second}:3:16: use of undeclared identifier 'y'" in message
    assert message.endswith("return x + y;\n" + " " * 19 + "^\n")
    assert "missing.cl" in complaint("1", "--define", tmp_path / "missing.cl", status=1)
    second.write_text("float g(float x) { return -x; }")
    arguments = ("g(f(x))", "x=float32[9]", "--define", first, "--define", second)
    assert "g(f(x))" in lazuli("explain", *arguments).stdout


def test_clang_without_its_headers_says_so(tmp_path):
    environment = {"LAZULI_CLANG_RESOURCE_DIR": tmp_path, "LAZULI_CACHE_DIR": tmp_path / "cache"}
    message = complaint("1", "--define", FUNCTIONS, status=1, environment=environment)
    assert "opencl-c-base.h" in message
    assert "libclang-common-" in message
