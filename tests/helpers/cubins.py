"""Compares, on NVIDIA's driver, what kernels compute when they are built from source and when they
are loaded from cubins. Each side is a process of its own, with the driver's cache empty.

    python3 tests/helpers/cubins.py
"""

import os
import struct
import subprocess
import sys
import tempfile
import time
from ctypes import c_char_p, c_void_p
from pathlib import Path

import numpy as np
from harness import MATH_MODES, Context, library

# Products beside sums show an assembler that fuses otherwise than the driver's.
PROGRAMS = (
    "x * z + x * x - z * 0.3",
    "d = x.astype(float64); d * 1.1 * z + d * d + sin(d)",
    "tanh(x * z + 0.1) + log(abs(x) + 1) / sqrt(z * z + 1) + abs(x) ** z + erf(x)",
    "e = exp(x - max(x, axis=1, keepdims=True)); e / sum(e, 1, keepdims=True)",
    "cumsum(x * z, axis=1)",
    "x @ z",
    "x.astype(float16) @ z.astype(float16)",
)


def side_run(folder, math, side):
    """Saves the programs' values, and with `warms` has the cubins made in this process."""
    x, z = np.random.default_rng(0).standard_normal((2, 2048, 2048), np.float32)
    with Context(math=math, cache_dir=folder / "cache") as cx:
        np.savez(folder / side, *(cx.value(program, x=x, z=z) for program in PROGRAMS))
        if side == "warms":
            lz = library()
            lz.lz_bundle_new.restype = c_void_p
            bundle = lz.lz_bundle_new()
            for function in (lz.lz_bundle_add_used_at, lz.lz_bundle_fill_at):
                function.argtypes = (c_char_p, c_void_p, c_void_p)
                assert function(None, bundle, cx.handle) == 0, lz.lz_last_error()


def side_values(folder, math, side, **variables):
    variables |= {"CUDA_CACHE_PATH": str(folder / f"driver-{side}"), "LAZULI_TIER": "compiled"}
    line = [sys.executable, __file__, folder, math, side]
    subprocess.run(line, env=os.environ | variables, check=True, timeout=300)
    with np.load(folder / f"{side}.npz") as saved:
        return [values.tobytes() for values in saved.values()]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".tmp")
    return [path.read_bytes() for path in files]


def machine_code(data):
    """The executable sections of the ELF image in these bytes, if there is one."""
    start = data.find(b"\x7fELF\2\1")
    if start < 0:
        return []
    image = data[start:]
    table, size, count = struct.unpack_from("<Q10xHH", image, 40)
    if table + size * count > len(image):
        return []
    sections = (struct.unpack_from("<8xQ8xQQ", image, table + size * i) for i in range(count))
    return [image[at : at + length] for flags, at, length in sections if flags & 4]


def tally(folder):
    """The cache's cubin entries, and how many kernels it has."""
    entries = contents(folder / "cache")
    blobs = [entry for entry in entries if b"lazuli-cubin" in entry]
    return blobs, len(entries) - len(blobs)


def mode_check(folder, math, by_heir):
    folder.mkdir()
    if by_heir:
        built = side_values(folder, math, "builds")
    else:
        built = side_values(folder, math, "warms", LAZULI_BUILDER="none")
    deadline = time.monotonic() + 20 * by_heir
    while len(tally(folder)[0]) < tally(folder)[1] and time.monotonic() < deadline:
        time.sleep(0.2)
    loaded = side_values(folder, math, "loads", LAZULI_NO_COMPILE="1")
    blobs, kernels = tally(folder)
    ours = [code for code in map(machine_code, blobs) if code]
    drivers = [machine_code(data) for data in contents(folder / "driver-builds")]
    compiled = sum(b".version" in data for data in contents(folder / "driver-loads"))
    different = [text for text, a, b in zip(PROGRAMS, built, loaded, strict=True) if a != b]
    print(
        f"{math}: {kernels} kernels, {len(ours)} cubins, {len(blobs) - len(ours)} refused by the "
        f"assembler, {compiled} texts of PTX compiled in the loading process; "
        + (f"{sum(code in drivers for code in ours)} are the driver's own code; " * by_heir)
        + f"different bits: {different}"
    )
    return bool(ours) and not different


def check(folder):
    """One mode gets its cubins from an heir, and the others as warming does."""
    results = [mode_check(folder / math, math, math == "fast") for math in MATH_MODES]
    return all(results)


if __name__ == "__main__":
    if len(sys.argv) == 4:
        side_run(Path(sys.argv[1]), *sys.argv[2:])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            sys.exit(not check(Path(scratch)))
