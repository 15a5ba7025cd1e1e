"""libafopencl as its clients meet it: loaded by name, linked, installed, and in fresh processes."""

import json
import os
import re
import sys
import textwrap

import pytest
from af_abi import AF_PATH, DEVICE, DRIVER, NO_DBL, NO_MEM
from command_line import has_platform, lazuli
from harness import LIBRARY, ROOT
from system_tools import output_of, small_device

CLIENTS = ROOT / "tests" / "compat" / "clients"


def run(script, **environment):
    """What a script prints in a process of its own, where `af` is the library."""
    opening = "import numpy as np; from af_abi import *; af = Library()\n"
    opening += "def code(f, *a):\n try: f(*a)\n except Refused as r: return r.code\n"
    program = opening + textwrap.dedent(script)
    return output_of(sys.executable, "-c", program, **environment)


@pytest.mark.parametrize(
    "names",
    [
        ("black_scholes", "saved_arrays", "devices_and_memory", "the_cpu_library"),
        pytest.param((), marks=pytest.mark.long),
    ],
    ids=("some", "all"),
)
def test_pypis_package_runs_real_programs(names):
    client = CLIENTS / "python_client.py"
    finished = output_of(sys.executable, client, *names, AF_PATH=AF_PATH).split()
    assert len(finished) == (len(names) or 9)


def test_the_loader_of_2015_finds_the_opencl_library_first():
    loader = """
        import ctypes
        for name in ("cuda", "opencl", "cpu"):
            try:
                library = ctypes.CDLL(f"libaf{name}.so")
                break
            except OSError:
                pass
        x, count = ctypes.c_void_p(), ctypes.c_longlong()
        assert library.af_randu(ctypes.byref(x), 4, (ctypes.c_longlong * 4)(5, 3, 1, 1), 0) == 0
        assert library.af_get_elements(ctypes.byref(count), x) == 0
        other = ctypes.CDLL("libafcpu.so")
        print(name, count.value, other.af_init(), other.af_release_array(x))
    """
    folders = f"{AF_PATH / 'lib'}:{os.environ.get('LD_LIBRARY_PATH', '')}".rstrip(":")
    found = output_of(sys.executable, "-c", textwrap.dedent(loader), LD_LIBRARY_PATH=folders)
    assert found == "opencl 15 0 201\n"


def test_an_installation_has_a_folder_of_its_own_that_c_programs_build_with(tmp_path):
    cache = LIBRARY.parent / "CMakeCache.txt"
    if not cache.exists() or f"CMAKE_HOME_DIRECTORY:INTERNAL={ROOT}\n" not in cache.read_text():
        pytest.skip("the build was configured somewhere else")
    output_of("cmake", "--install", LIBRARY.parent, "--prefix", tmp_path / "prefix")
    (home,) = (tmp_path / "prefix").glob("lib*/**/lazuli/arrayfire")
    ours = [*(tmp_path / "prefix").rglob("libaf*"), *(tmp_path / "prefix").rglob("arrayfire.h")]
    assert sorted(str(path.relative_to(home)) for path in ours) == [
        *("include/arrayfire.h", "lib/libaf.so", "lib/libafcpu.so", "lib/libafcpu.so.3"),
        *("lib/libafopencl.so", "lib/libafopencl.so.3"),
    ]
    for compiler in (("gcc", "-std=c99"), ("g++", "-xc++")):
        flags = ("-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{home}/include", f"-L{home}/lib")
        link = ("-laf", f"-Wl,-rpath,{home}/lib", "-o", tmp_path / "client")
        output_of(*compiler, *flags, CLIENTS / "c_client.c", *link)
        rows = "    1.0     4.0 \n    2.0     5.0 \n    3.0     6.0 \n"
        assert output_of(tmp_path / "client") == f"x\n[3 2 1 1]\n{rows}\nNot a live array\n"


def test_a_machine_without_opencl_is_a_driver_error(tmp_path):
    script = "print(af.get_device_count(), code(af.init), code(af.randu, 1, [3], F32))"
    assert run(script, OCL_ICD_VENDORS=tmp_path, OCL_ICD_FILENAMES="") == f"0 {DRIVER} {DRIVER}\n"


def test_a_device_without_doubles_says_so():
    script = """
        x = af.array([1, 2], "i4")
        print(af.get_dbl_support(0), code(af.array, [1.0]), code(af.cast, x, C64))
        af.mean(x, 0), af.median(x, 0), af.sqrt(x), af.randn(1, [2], F32), af.histogram(x, 2, 0, 2)
        af.div(x, x, False), af.root(x, x, False), af.scan(x, 0, 2, False), af.round(x)
    """
    assert run(script, **small_device("doubles=0")) == f"False {NO_DBL} {NO_DBL}\n"


def test_arrays_belong_to_their_device():
    if not has_platform("Portable"):
        pytest.skip("only PoCL makes a second device on request")
    script = """
        from concurrent.futures import ThreadPoolExecutor
        x = af.array([1, 2], "f4")
        af.set_device(1)
        y = af.copy_array(x)
        elsewhere = ThreadPoolExecutor(1).submit(af.get_device).result()
        print(af.get_device_id(x), af.get_device_id(y), elsewhere, x.numpy(), y.numpy())
        print(code(af.add, x, y, False), code(af.set_device, af.get_device_count()))
        second = af.cl_get_device_id()
        af.set_device(0)
        af.cl_set_device_id(second)
        print(af.get_device(), "\\n[1] " in af.info_string(True).decode())
    """
    lines = run(script, POCL_DEVICES="basic pthread").splitlines()
    assert lines == ["0 1 0 [1. 2.] [1. 2.]", f"{DEVICE} 202", "1 True"]


def test_arrayfires_variables_choose_the_device():
    if not has_platform("Portable"):
        pytest.skip("only PoCL makes a second device on request")
    script = """
        from concurrent.futures import ThreadPoolExecutor
        elsewhere = ThreadPoolExecutor(1).submit(af.get_device).result()
        print(af.get_device_id(np.float32([1])), elsewhere)
    """
    two = {"POCL_DEVICES": "basic pthread", "AF_OPENCL_DEVICE_TYPE": "CPU"}
    assert run(script, **two, AF_OPENCL_DEFAULT_DEVICE=1) == "1 1\n"
    assert run("print(code(af.init))", AF_OPENCL_DEVICE_TYPE="acc") == f"{DRIVER}\n"


def test_arrayfires_other_variables_and_their_wrong_values(tmp_path):
    script = """
        import os
        os.dup2(1, 2)
        path = ct.create_string_buffer(4096)
        af.get_kernel_cache_directory(ct.byref(ct.c_size_t(4096)), path)
        code(af.set_device, 99)
        print(path.value.decode(), code(af.sum, af.constant(1, 2, [2, 2**44], F32), 0))
    """
    wrong = {"AF_OPENCL_DEFAULT_DEVICE": "1x", "AF_OPENCL_DEFAULT_DEVICE_TYPE": "tpu"}
    folders = {"LAZULI_CACHE_DIR": "", "AF_JIT_KERNEL_CACHE_DIRECTORY": tmp_path}
    lines = run(script, **wrong, **folders, AF_PRINT_ERRORS=1, AF_SYNCHRONOUS_CALLS=1).splitlines()
    assert [line.split()[1] for line in lines[:2]] == [f"{n}={v}" for n, v in wrong.items()]
    assert lines[2].startswith("af_set_device: there is no device 99")
    assert lines[-1] == f"{tmp_path} {NO_MEM}"


def test_the_kernel_cache_can_move_until_arrays_exist(tmp_path):
    script = f"""
        import ctypes as ct
        def folder():
            length = ct.c_size_t(af.get_kernel_cache_directory(None))
            text = ct.create_string_buffer(length.value)
            af.get_kernel_cache_directory(ct.byref(length), text)
            return text.raw.decode()
        af.set_kernel_cache_directory("{tmp_path}/ignored", 0)
        print(folder())
        af.set_kernel_cache_directory("{tmp_path}/moved", 1)
        x = af.array([1], "f4")
        print(folder(), code(af.set_kernel_cache_directory, "{tmp_path}/late", 1))
    """
    printed = run(script, LAZULI_CACHE_DIR=tmp_path / "first").split()
    assert printed == [f"{tmp_path}/first", f"{tmp_path}/moved", "103"]


def test_a_clients_work_is_profiled_under_its_own_calls(tmp_path):
    run("(af.array([1, 2], 'f4') + 10).numpy()", LAZULI_PROFILE=tmp_path / "profile.json")
    assert "af_add" in json.dumps(json.loads((tmp_path / "profile.json").read_text()))


# A client's statements, which name their temporaries, and the native program with the same meaning.
FUSED = (
    ("t = af.sqrt(x) * 2; u = t + 1; y = u * u", "t = sqrt(x) * 2.0; u = t + 1.0; u * u"),
    ("d = x - 3; y = af.sum_all_array(d * d)", "d = x - 3.0; sum(d * d)"),
    ("y = af.sum(af.transpose(x, False) * x, 0)", "sum(x.T * x, axis=1)"),
    (
        "e = af.exp(x); y = e / af.tile(af.sum(e, 0), 512, 1, 1, 1)",
        "e = exp(x); e / sum(e, axis=1, keepdims=True)",
    ),
    (
        "p, q = (af.index(x, 2, [(k, k - 2, 1)] * 2) for k in (0, 1)); y = af.sum_all_array(p * q)",
        "sum(x[:-1, :-1] * x[1:, 1:])",
    ),
    ("y = af.accum(x * x, 0)", "cumsum(x * x, axis=1)"),
)


def kernels_in(explanation):
    """The source of the kernels, without the numbers in its names."""
    return re.sub(
        r"(?<=[a-z_])\d+", "", explanation[explanation.index("/* ---- Kernel 1") :]
    ).strip()


def test_a_client_gets_the_kernels_of_a_native_program(tmp_path):
    script = f"""
        x = af.array(np.ones((512, 512)), "f4")
        for statements, _ in {FUSED}:
            exec(statements)
            code(af.eval, y)
    """
    recording = tmp_path / "client.lz"
    run(script, LAZULI_RECORD=recording, LAZULI_NO_COMPILE=1, LAZULI_NO_DISK_CACHE=1)
    graphs = re.split(r"^Graph \d+", lazuli("explain", recording, "--source").stdout, flags=re.M)
    for graph, (_, native) in zip(graphs[1:], FUSED, strict=True):
        want = lazuli("explain", native, "x=float32[512,512]", "--source").stdout
        assert kernels_in(graph) == kernels_in(want), native
