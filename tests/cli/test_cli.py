"""lazuli run: arguments, inputs, outputs and exit statuses."""

import io
import json
import os
import re
import resource
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from command_line import complaint, lazuli, printed
from harness import COMMAND, DTYPES

X = np.array([1.5, -2, 4], "float32")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", X)


def files():
    return sorted(os.listdir())


# ---- Usage ----


def test_help_and_version():
    assert re.fullmatch(r"lazuli \d+\.\d+\.\d+\n", lazuli("--version").stdout)
    assert "\n  run " in lazuli("--help").stdout
    assert lazuli(status=2).stderr == lazuli("-h").stdout
    assert "--stats FILE" in lazuli("run", "--help").stdout
    assert lazuli("help", "run").stdout == lazuli("run", "x", "-h").stdout
    assert "unknown command 'walk'" in lazuli("walk", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no program"),
        (["x", "--fast"], "unknown option '--fast'"),
        (["x", "-q"], "unknown option '-q'"),
        (["x", "-o"], "-o needs a value"),
        (["x", "--stats", "--math", "fast"], "--stats needs a value"),
        (["x", "--device="], "--device needs a value"),
        (["x", "--math", "sloppy"], "not 'sloppy'"),
        (["x", "+", "1"], "needs quotes"),
        (["x", "x="], "lacks a value"),
        (["x", "x=1", "x=2"], "'x' is given twice"),
        (["x", "x=1.2.3"], "not a number"),
        (["x", "x=1+2"], "not a number"),
        (["x", "x=18446744073709551616"], "64 bits"),
        (["x", "x=-9223372036854775809"], "64 bits"),
        (["x", "x=flaot32[3]"], "'flaot32' is not a type"),
        (["x", "x=float32[3"], "whole numbers"),
        (["x", "x=float32[-3]"], "whole numbers"),
        (["x", "x=float32[3]4"], "whole numbers"),
        (["x", "x=float32[99999999999999999999]"], "whole numbers"),
        (["x", "x=int8[1,1,1,1,1,1,1,1,1]"], "up to 8"),
        (["x", "x=1", "-o", "x=a.npy", "--stats", "./a.npy"], "two outputs"),
        (["x +", "x=1"], "^"),
        (["x + missing", "x=1"], "missing"),
        (["y = x", "x=1", "-o", "absent=a.npy"], "absent"),
        (["x + z", "x=x.npy", "z=float32[4]"], "broadcast"),
        (["x << 1", "x=x.npy"], "float32"),
    ],
)
def test_wrong_usage_or_program(arguments, cause):
    message = complaint(*arguments, status=2)
    assert cause in message
    assert ".c:" not in message
    assert files() == ["x.npy"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.lz"], "absent.lz: No such file"),
        (["x", "x=absent.npy"], "absent.npy: No such file"),
        (["x", "x=."], "Is a directory"),
        (["x", "x=float64[1000000,1000000,1000]"], "does not fit in memory"),
        (["x", "x=float64[4294967296,4294967296]"], "does not fit in memory"),
        (["x", "x=x.npy", "--device", "abacus"], "abacus"),
        (["x", "x=x.npy", "-o", "x=absent/y.npy"], "cannot write absent/y.npy: No such file"),
        (["x", "x=x.npy", "-o", "x=absent/"], "cannot write absent/: No such file"),
        (["x", "x=x.npy", "-o", "x=."], "Is a directory"),
    ],
)
def test_failure(arguments, cause):
    assert cause in complaint(*arguments, status=1)


def test_argument_forms():
    assert printed("-x", "x=x.npy") == str(-X)
    assert printed("--math=default", "--", "--x", "x=x.npy") == str(X)
    assert printed("x=x", "--device", "0", "x=x.npy") == str(X)
    assert printed("x # as in first.lz", "x=x.npy") == str(X)


def test_program_file():
    Path("good.lz").write_text("# Negates.\nx: float32[n]\ny = -x\n")
    assert printed("good.lz", "x=x.npy") == str(-X)
    Path("good.lz").rename("LOUD.LZ")
    assert printed("LOUD.LZ", "x=x.npy") == str(-X)
    Path("C# port").mkdir()
    Path("C# port/good.lz").write_text("-x")
    assert printed("C# port/good.lz", "x=x.npy") == str(-X)
    Path("bad.lz").write_text("y = 1\nz = y + * 2\n")
    assert "bad.lz:2:9" in complaint("bad.lz", status=2)


def test_math_mode_reaches_the_kernel():
    # 2049 is not a float16, and only fast mode does not round between operations.
    np.save("h.npy", np.float16([1]))
    assert printed("h + 2048 - 2048", "h=h.npy", "--math", "strict") == "[0.]"
    assert printed("h + 2048 - 2048", "h=h.npy", "--math", "fast") == "[1.]"


# ---- Inputs ----


def test_numbers():
    texts = ["7", "-7", "0x1e", "18446744073709551615", "True", "1e3", "-.5", "-inf", "2j", "1-2j"]
    numbers = [7, -7, 30, 2**64 - 1, True, 1e3, -0.5, -np.inf, 2j, 1 - 2j]
    inputs = [f"k{i}={text}" for i, text in enumerate(texts)]
    outputs = [f"--output=y{i}={i}.npy" for i in range(len(texts))]
    lazuli("run", "; ".join(f"y{i} = k{i}" for i in range(len(texts))), *inputs, *outputs)
    for i, number in enumerate(numbers):
        np.testing.assert_array_equal(np.load(f"{i}.npy"), np.array(number), strict=True)


def test_numbers_are_weak():
    lazuli("run", "x * k", "x=x.npy", "k=0.5", "-o", "y.npy")
    np.testing.assert_array_equal(np.load("y.npy"), X * 0.5, strict=True)


def test_sample_data():
    program = "; ".join(f"y_{dtype} = x_{dtype}" for dtype in DTYPES)
    inputs = [f"x_{dtype}={dtype}[40, 50]" for dtype in DTYPES]
    lazuli("run", program, *inputs, *(f"--output=y_{dtype}={dtype}.npy" for dtype in DTYPES))
    for dtype in DTYPES:
        values = np.load(f"{dtype}.npy")
        assert (values.dtype, values.shape) == (dtype, (40, 50))
        if values.dtype.kind in "fc":
            parts = values.view(values.real.dtype).astype(float)
            assert 0 < parts.min() < 0.01 and 0.99 < parts.max() <= 1
            assert abs(parts.mean() - 0.5) < 0.05
        else:
            assert set(values.flat) == set(range(2 if dtype == "bool" else 100))


def test_sample_data_depends_on_the_name_alone():
    assert printed("a", "a=int32[9]") == printed("a", "a=int32[9]") != printed("b", "b=int32[9]")
    assert printed("a", "a=int32[]").isdigit()


def test_declared_inputs_get_sample_data_unless_results_are_saved():
    program = "x: float32[n]; w: float32[2, n]; w"
    done = lazuli("run", program, "x=x.npy")
    assert done.stdout == printed("w", "w=float32[2,3]") + "\n"
    assert "'w' was not given" in done.stderr
    assert "x=float32[" in complaint(program, status=2)
    assert "'w'" in complaint(program, "x=x.npy", "-o", "y.npy", status=2)


def test_unused_input_is_pointed_out():
    assert "does not read 'k'" in lazuli("run", "x", "x=x.npy", "k=1").stderr


# ---- Outputs ----


def test_outputs_share_one_kernel():
    heights = np.arange(200, 1200, dtype="int16").reshape(25, 40)
    np.save("z.npy", heights)
    program = "t = clip((z - 236) / 840, 0, 1); y = t ** 2.2"
    done = lazuli("run", program, "z=z.npy", "-o", "y=y.npy", "-o", "t=t.npy", "--stats", "-")
    stats = json.loads(done.stdout)
    assert stats["kernel_launches"] == stats["source_builds"] + stats["binary_loads"] == 1
    assert stats["device"]
    assert not done.stderr
    scaled = np.clip((heights - 236) / 840, 0, 1)
    np.testing.assert_allclose(np.load("t.npy"), scaled, rtol=1e-12)
    np.testing.assert_allclose(np.load("y.npy"), scaled**2.2, rtol=1e-12)
    assert files() == ["t.npy", "x.npy", "y.npy", "z.npy"]


def test_replacing_keeps_links_and_modes():
    Path("x.npy").chmod(0o640)
    Path("link.npy").symlink_to("x.npy")
    lazuli("run", "y = -x", "x=x.npy", "-o", "y=link.npy", "-o", "y=new.npy", umask=0o022)
    np.testing.assert_array_equal(np.load("x.npy"), -X)
    assert Path("link.npy").is_symlink()
    assert [os.stat(name).st_mode & 0o777 for name in ("x.npy", "new.npy")] == [0o640, 0o644]
    assert files() == ["link.npy", "new.npy", "x.npy"]


def test_pipes():
    data = Path("x.npy").read_bytes()
    done = lazuli("run", "-x", "x=/dev/stdin", "-o", "-", input=data, text=False)
    np.testing.assert_array_equal(np.load(io.BytesIO(done.stdout)), -X)


def test_redirected_standard_output_is_not_replaced():
    with open("log", "w") as log:
        lazuli("run", "x", "x=x.npy", "--stats", "log", stdout=log)
    value, stats = Path("log").read_text().split("\n", 1)
    assert value == str(X)
    assert "kernel_launches" in json.loads(stats)


def test_failed_printing_is_a_failure():
    with open("x.npy") as unwritable:
        assert "standard output" in complaint("x", "x=x.npy", status=1, stdout=unwritable)


def test_failed_write_changes_nothing():
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 22, 1 << 22))

    arguments = ("y = a; z = b", "a=int8[3]", "b=int8[5000000]", "-o", "y=x.npy", "-o", "z=z.npy")
    assert "z.npy: File too large" in complaint(*arguments, status=1, preexec_fn=limit_file_size)
    np.testing.assert_array_equal(np.load("x.npy"), X)
    assert files() == ["x.npy"]


def test_fault_on_the_device_changes_nothing():
    np.save("i.npy", np.int32([0, 3]))
    arguments = ("y = -x; z = x[i]", "x=x.npy", "i=i.npy", "-o", "y=x.npy", "-o", "z=z.npy")
    assert "index" in complaint(*arguments, status=1)
    np.testing.assert_array_equal(np.load("x.npy"), X)
    assert files() == ["i.npy", "x.npy"]


def test_failed_rename_takes_back_earlier_ones():
    os.mkfifo("pipe")
    outputs = [f"--output=y={name}" for name in ("x.npy", "new.npy", "late", "pipe")]
    command = [COMMAND, "run", "y = -x", "x=x.npy", *outputs]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        # It waits at the pipe with three files staged, which is the moment to block the third.
        while len(list(Path().glob("*.tmp"))) < 3:
            assert process.poll() is None
            time.sleep(0.02)
        Path("late").mkdir()
        assert Path("pipe").read_bytes().startswith(b"\x93NUMPY")
        assert "cannot write late" in process.stderr.read()
    assert process.returncode == 1
    np.testing.assert_array_equal(np.load("x.npy"), X)
    assert files() == ["late", "pipe", "x.npy"]
