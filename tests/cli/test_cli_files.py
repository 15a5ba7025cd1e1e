"""What every subcommand does about the names of outputs, its options and interrupts."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from command_line import lazuli, printed
from harness import COMMAND, ROOT

PROFILE = ROOT / "tests" / "data" / "profile-format-1.json"
PROGRAM = "x: int32[5]; x * x"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


# ---- Extensions ----

ARRAY_NAMES = ("out.xlsx", "out.pt", "out.txt", "OUT.TIF", "out.h5", "out.npy.gz", "out.json")


@pytest.mark.parametrize(
    "arguments",
    [
        *(("run", "1", "-o", name) for name in ARRAY_NAMES),
        ("run", "y = 1", "-o", "y=good.npy", "--output", "y=out.mat"),
        ("run", "1", "--stats", "out.csv"),
        ("profile", "1", "-o", "out.bmp"),
        ("profile", PROFILE, "--json", "out.html"),
        ("profile", PROFILE, "--trace", "out.png"),
        ("profile", PROFILE, "--html", "out.pdf"),
        ("explain", "1", "--dot", "out.svg"),
        ("explain", "1", "--stats", "out.npy"),
        ("warm", PROGRAM, "--bundle", "out.zip"),
        ("warm", PROGRAM, "--stats", "out.yaml"),
    ],
    ids=lambda arguments: f"{arguments[0]} {arguments[-2]} {arguments[-1]}",
)
def test_a_name_that_promises_another_format_is_refused(arguments):
    name = arguments[-1].split("=")[-1]
    assert f"cannot write {name} as {Path(name).suffix}" in lazuli(*arguments, status=2).stderr
    assert not os.listdir()


def test_a_name_that_promises_nothing_is_written():
    Path("a.csv").mkdir()
    names = ("out", "out.1", "a.csv/out")
    lazuli("run", "x", "x=int8[3]", *(f"-o{name}" for name in names), "--stats", "stats.txt")
    assert [np.load(name).shape for name in names] == [(3,)] * 3
    assert "device" in json.loads(Path("stats.txt").read_text())


# ---- Options ----


@pytest.mark.parametrize(
    "options",
    ["-j4 -q", "-qj4", "-qj 4", "-j=4 --quiet", "--jobs=4 -q", "--job 4 --qui", "-qp.", "-q -p."],
)
def test_spellings_of_options(options):
    for words in ((*options.split(), PROGRAM), (PROGRAM, *options.split())):
        assert not lazuli("warm", *words, "--dry-run", "--device=none").stdout


def test_attached_values_are_checked():
    assert "not '0'" in lazuli("warm", "-j0", PROGRAM, status=2).stderr
    assert "-j needs a value" in lazuli("warm", PROGRAM, "-qj", status=2).stderr
    assert "--quiet takes no value" in lazuli("check", PROGRAM, "--quiet=1", status=2).stderr
    assert "unknown option '--math'" in lazuli("devices", "--math", "fast", status=2).stderr


def test_options_may_come_before_the_action():
    assert "entries" in json.loads(lazuli("cache", "--json", "stats").stdout)


def test_a_program_that_starts_like_an_option_is_a_program():
    assert printed("-offset", "offset=2") == "-2"
    assert "1 kernel" in lazuli("explain", "-ones(3)", "--device", "none").stdout
    assert "1 graph" in lazuli("warm", "-power(ones(3), 2)", "--dry-run").stdout
    lazuli("run", "-oy=first.npy", "-osecond.npy", "y = x", "x=int8[3]", "-o=third.npy")
    assert sorted(os.listdir()) == ["first.npy", "second.npy", "third.npy"]


# ---- Interrupts ----


def interrupt(arguments, number, awaited, tmp_path):
    """Sends the signal once a file of that pattern exists. There is no home, so PoCL's folder is a
    temporary one too."""
    before = sorted(tmp_path.rglob("*"))
    homeless = {"TMPDIR": str(tmp_path), "POCL_CACHE_DIR": "/proc", "LAZULI_NO_DISK_CACHE": "1"}
    with subprocess.Popen(
        [COMMAND, *arguments],
        env=os.environ | homeless,
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        while not list(tmp_path.glob(awaited)):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(number)
    assert process.returncode == -number
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("arguments", "number"),
    [
        (("run", "x", "x=int8[3]", "-o", "old", "-o", "pipe"), signal.SIGINT),
        (("run", "x", "x=int8[3]", "-o", "old", "--stats", "pipe"), signal.SIGHUP),
        (("explain", "1", "--dot", "old", "--stats", "pipe"), signal.SIGTERM),
        (("profile", PROFILE, "--ceiling=none", "--json=old", "--html=pipe"), signal.SIGINT),
    ],
)
def test_an_interrupt_while_writing_changes_nothing(arguments, number, tmp_path):
    os.mkfifo("pipe")
    Path("old").write_text("old")
    interrupt(arguments, number, "*.tmp", tmp_path)
    assert Path("old").read_text() == "old"


@pytest.mark.slow_sanitized
def test_interrupted_warming_leaves_nothing(tmp_path):
    arguments = ("warm", "x: float32[n, m]; sum(x, axis=1)", "-j1", "--bundle", "app.lzb")
    interrupt(arguments, signal.SIGTERM, "*/sources.lzb", tmp_path)


def test_warming_under_a_parent_that_ignores_its_children(tmp_path):
    done = lazuli(
        *("warm", "x: float32[8]; x + 1"),
        environment={"LAZULI_CACHE_DIR": tmp_path / "cache", "POCL_CACHE_DIR": tmp_path / "pocl"},
        preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
    )
    assert "1 built" in done.stdout + done.stderr


def test_a_profiled_command_ends_with_the_profiler(tmp_path):
    script = 'touch "$LAZULI_PROFILE/started"; exec sleep 1000'
    interrupt(("profile", "--", "sh", "-c", script), signal.SIGTERM, "*/started", tmp_path)


# ---- Traces ----


def test_slices_on_one_track_never_overlap():
    records = json.loads(PROFILE.read_text())
    spans = np.random.default_rng(0).integers(0, 10**6, (300, 2)).cumsum(1).tolist()
    spans += [[2 * 10**6 + 100 * i + 1, 2 * 10**6 + 100 * i + 101] for i in range(300)]
    kinds = records["events"]
    records["events"] = [
        kinds[i % len(kinds)] | {"start_ns": start, "end_ns": end}
        for i, (start, end) in enumerate(spans)
    ]
    Path("busy.json").write_text(json.dumps(records))
    done = lazuli("profile", "busy.json", "--ceiling=none", "--trace=-")
    trace = json.loads(done.stdout)["traceEvents"]
    slices = [event for event in trace if event["ph"] == "X"]
    times = [(event["ts"], event["ts"] + event["dur"]) for event in slices]
    np.testing.assert_allclose(times, np.divide(spans, 1000), rtol=0, atol=1e-3)
    free = {event["tid"]: 0 for event in trace if event["name"] == "thread_name"}
    for event in sorted(slices, key=lambda event: event["ts"]):
        assert event["ts"] >= free[event["tid"]]
        free[event["tid"]] = event["ts"] + event["dur"]
