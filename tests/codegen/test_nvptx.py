"""The kernels that only NVIDIA's GPUs get, inline PTX included, compile with clang for NVPTX."""

import pytest
from kernel_corpus import Program, explanation, kernels_of, listed_programs
from system_tools import output_of

pytestmark = pytest.mark.unsanitized

CLANG = ["clang", "-x", "cl", "-cl-std=CL1.2", "-target", "nvptx64-nvidia-nvcl", "-march=sm_70"]
# NVIDIA's compiler knows `asm` without underscores. Clang 14 hides vstore_half without cl_khr_fp16.
CLANG += [
    "-Dasm=__asm__",
    "-Xclang",
    "-cl-ext=+cl_khr_fp16,+cl_khr_fp64,+cl_khr_int64_base_atomics",
]
PROGRAMS = list(listed_programs("large-programs.txt"))


def ptx_of(program):
    sources = sorted(set(kernels_of(explanation(program, "h100"))))
    return [output_of(*CLANG, "-w", "-S", "-O0", "-o", "-", "-", stdin=text) for text in sources]


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_every_kernel_compiles(program):
    compiled = ptx_of(program)
    assert compiled
    assert all(".entry" in ptx for ptx in compiled)


@pytest.mark.parametrize(
    ("name", "instruction"), [("running_sum", "shfl.sync.idx"), ("nbody", "rsqrt.approx.ftz")]
)
def test_inline_ptx_is_among_them(name, instruction):
    (program,) = [program for program in PROGRAMS if program.name == name]
    assert instruction in "".join(ptx_of(program))


@pytest.mark.parametrize(
    ("text", "instruction"),
    [
        ("x: uint8[100, 1000003]\ny = sum(x, axis=1)", "dp4a.u32.u32"),
        ("x: int8[100000, 1001]\ny = sum(x, axis=0)", "dp4a.s32.s32"),
        ("x: float32[999, 100003]\ny = x / sum(x, axis=1, keepdims=True)", "prefetch.global.L2"),
        ("x: float16[2048, 2048]\ny = x @ (x * 2)", "f32.f16.f16.f32"),
        ("x: bfloat16[999, 999]\ny = x.T @ x", "f32.bf16.bf16.f32"),
        ("x: float64[512, 512]\ny = argmin(x @ x, axis=1)", "f64.f64.f64.f64"),
    ],
    ids=("byte_rows", "byte_columns", "long_rows", "float16", "bfloat16", "float64"),
)
def test_other_shapes_get_theirs(text, instruction):
    assert instruction in "".join(ptx_of(Program("other", text, ("y",))))
