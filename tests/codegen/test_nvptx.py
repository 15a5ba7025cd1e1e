"""The kernels that only NVIDIA's GPUs get, inline PTX included, compile with clang for NVPTX."""

import pytest
from kernel_corpus import explanation, kernels_of, listed_programs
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
