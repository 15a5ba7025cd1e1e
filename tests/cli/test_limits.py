"""docs/limits.md: what is past a limit, or only claims to be vast, is refused in little memory."""

import resource
import struct

import numpy as np
import pytest
from command_line import lazuli
from file_bytes import png_of, with_shape

pytestmark = pytest.mark.unsanitized

MIB = 2**20
PLAN = ("warm", "--dry-run", "--device", "none")


def capped(*arguments, status, mebibytes=2000, **options):
    """What the command says with so much address space, and ten seconds of a processor."""

    def restrict():
        resource.setrlimit(resource.RLIMIT_AS, (mebibytes * MIB,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    return lazuli(*arguments, status=status, preexec_fn=restrict, **options).stderr


# For a count, a program; the highest count that is accepted; and the message for one more.
PROGRAMS = {
    "brackets": (lambda n: "(" * n + "x" + ")" * n, 200, "nested more than 200 deep"),
    "operators": (lambda n: "-" * (n - 1) + "x", 600, "nested more than 600 deep"),
    "axes": (lambda n: f"x[{'None, ' * (n - 1)}] + 1", 8, "limit is 8"),
    "elements": (lambda n: f"broadcast_to(x[0], {n})[-3:]", 2**56, "more than 2^56 elements"),
    "tuple": (lambda n: f"x + len((0,) * {n})", 256, "at most 256 items"),
    "order": (lambda n: f"diff(ones(20000), {n})", 10000, "the limit is 10000"),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_limit_is_where_the_manual_says(name):
    program, highest, words = PROGRAMS[name]
    capped(*PLAN, f"x: float32[3]; {program(highest)}", status=0)
    assert words in capped(*PLAN, f"x: float32[3]; {program(highest + 1)}", status=1)


@pytest.mark.parametrize("call", ["array", "concatenate"])
def test_a_short_text_cannot_stack_millions_of_arrays(call):
    program = f"x: float32[3]; a = [x] * 256; a = [a] * 256; a = [a] * 250; {call}(a)"
    assert "more than 65536 items" in capped(*PLAN, program, status=1)


def test_the_longest_text(tmp_path):
    path = tmp_path / "long.lz"
    path.write_bytes(b"x: float32[3]; x + 1".ljust(64 * MIB))
    capped(*PLAN, path, status=0)
    path.write_bytes(b"x: float32[3]; x + 1".ljust(64 * MIB + 1))
    assert "at most 64 MiB" in capped(*PLAN, path, status=1)


@pytest.mark.parametrize(
    ("start", "arguments", "words"),
    [
        (b"x", (*PLAN, "vast.lz"), "a program may have at most 64 MiB"),
        (b"x", (*PLAN, "1", "--define", "vast.lz"), "a definition may have at most 64 MiB"),
        (b"{", ("profile", "vast.json"), "a profile may have at most 1024 MiB"),
        (b"PK", ("cache", "list", "vast.lzb"), "not a Lazuli bundle"),
        (b"LZBUNDLE\1", ("cache", "list", "vast.lzb"), "larger than the limit, 4 GiB"),
    ],
)
def test_a_vast_file_is_not_read(tmp_path, start, arguments, words):
    with (tmp_path / arguments[-1]).open("wb") as file:
        file.write(start)
        file.truncate(5000 * MIB)
    assert words in capped(*arguments, status=1, mebibytes=64, cwd=tmp_path)


def test_an_endless_stream_is_cut_off():
    assert "at most 64 MiB" in capped(*PLAN, "1", "--define", "/dev/zero", status=1)


def jpeg_of(rows, columns):
    """A progressive one, for which the decoder would first allocate every coefficient."""
    frame = struct.pack(">HHBHHB", 0xFFC2, 11, 8, rows, columns, 1) + b"\1\x11\0"
    return b"\xff\xd8" + frame + b"\xff\xda\0\x08\1\1\0\0\0\0" + bytes(9)


@pytest.mark.parametrize(
    ("name", "contents", "words"),
    [
        ("x.npy", with_shape((2**40,)), "truncated: 16 of the 4398046511104 bytes"),
        ("x.npy", with_shape((2**28,)), "truncated: 16 of the 1073741824 bytes"),
        ("x.npy", b"\x93NUMPY\2\0" + struct.pack("<I", MIB + 1), "the limit is 1 MiB"),
        ("x.png", png_of(10**6, 10**6, 16, 6, [np.zeros(9, "u1")]), "too many for its"),
        ("x.png", png_of(30000, 30000, 8, 0, [np.zeros(9, "u1")]), "too many for its"),
        ("x.jpg", jpeg_of(65500, 65500), "too many for its"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_claim_allocates_nothing(tmp_path, name, contents, words):
    (tmp_path / name).write_bytes(contents)
    arguments = ("run", "--device", "none", "x", f"x={name}")
    assert words in capped(*arguments, status=1, mebibytes=64, cwd=tmp_path)


def test_the_best_compressed_image_is_not_taken_for_a_claim(tmp_path):
    (tmp_path / "x.png").write_bytes(png_of(8000, 8000, 1, 0, np.zeros((8000, 1000), "u1")))
    capped("explain", "--device", "none", "x", "x=x.png", status=0, cwd=tmp_path)
