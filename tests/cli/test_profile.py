"""`lazuli profile` on programs, commands and saved profiles, and the files of LAZULI_PROFILE."""

import json
import os
import re
import subprocess

import numpy as np
import pytest
from command_line import has_platform, lazuli
from harness import ROOT
from profiles import CEILING, PROFILED, SAMPLE, records_of, sample, saved

N = 4096
KINDS = (
    "read_in_loop",
    "computed_twice",
    "strided_access",
    "accidental_float64",
    "repeated_builds",
)


def run_profiled(where, *arguments, **options):
    environment = os.environ | {"LAZULI_PROFILE": str(where)} | options.pop("environment", {})
    return subprocess.Popen([PROFILED, *arguments], env=environment, text=True, **options)


def labels(records):
    return sorted(lane["label"] for lane in records["lanes"])


# ---- Programs ----


def test_a_program_is_warmed_up_and_recorded_once(tmp_path):
    np.save(tmp_path / "x.npy", np.arange(N, dtype=np.float32))
    (tmp_path / "move.lz").write_text("# Moves it.\ny = x + 0.5\n")
    arguments = ("move.lz", "x=x.npy", "-o", "y=y.npy", "--stats", "stats.json")
    records = records_of(*arguments, cwd=tmp_path)
    assert (records["format"], records["version"]) == ("lazuli-profile", 1)
    (kernel,) = records["kernels"]
    assert (kernel["expression"], kernel["launches"], kernel["bytes"]) == ("x + 0.5", 1, 8 * N)
    assert kernel["gb_per_s"] == pytest.approx(8e-6 * N / kernel["device_ms"], rel=1e-3)
    assert kernel["programs"] == 1
    (line,) = kernel["lines"]
    assert (line["file"], line["line"], line["text"]) == ("move.lz", 2, "y = x + 0.5")
    assert [(t["kind"], t["bytes"]) for t in records["transfers"]] == [("write", 4 * N)]
    assert np.array_equal(np.load(tmp_path / "y.npy"), np.arange(N) + 0.5)
    assert json.loads((tmp_path / "stats.json").read_text())["kernel_launches"] == 3


@pytest.mark.parametrize("length", [100, 1 << 18], ids=["in turn", "skewed"])
def test_a_launch_counts_the_operations_of_all_its_rounds(length):
    program = "for i in range(50):\n    x = x + roll(x, 1)\ny = x"
    records = records_of(program, f"x=int32[{length}]", environment={"LAZULI_KERNEL_FORM": "cpu"})
    (kernel,) = records["kernels"]
    assert kernel["launches"] < 50
    assert kernel["operations"] == 50 * length


def test_repeats_add_up_and_are_not_held_against_the_program():
    records = records_of("exp(x) + 1", f"x=float32[{N}]", "--repeat", "25")
    (kernel,) = records["kernels"]
    assert (kernel["launches"], kernel["bytes"]) == (25, 25 * 8 * N)
    assert kernel["saved_bytes"] == 25 * 8 * N
    assert kernel["lines"][0]["text"] == "exp(x) + 1"
    assert records["advice"] == []


def test_each_graph_of_a_recording_has_a_lane(tmp_path):
    recording = {"LAZULI_RECORD": tmp_path / "two.lz"}
    for text in ("x + 1", "exp(x) + 1"):
        lazuli("run", text, f"x=float32[{N}]", environment=recording)
    records = records_of(tmp_path / "two.lz")
    assert [lane["label"].split()[0] for lane in records["lanes"]] == ["line", "line"]
    assert [(k["lane"], k["launches"], k["operations"]) for k in records["kernels"]] == [
        (0, 1, N),
        (1, 1, 2 * N),
    ]


def test_the_ceiling_is_measured_outside_the_records():
    done = lazuli("profile", "x + 1", f"x=float32[{N}]", "--json", "-")
    records = json.loads(done.stdout)
    (lane,), (kernel,) = records["lanes"], records["kernels"]
    assert lane["ceiling"]["gb_per_s"] > 0
    assert lane["ceiling"]["gflop_per_s"] > 0
    assert lane["peak_device_bytes"] == 8 * N
    share = kernel["gb_per_s"] / lane["ceiling"]["gb_per_s"]
    assert kernel["ceiling_share"] == pytest.approx(share, abs=1e-4, rel=1e-3)


# ---- Advice ----


@pytest.fixture(scope="module")
def advice():
    return {habits: records_of("--", PROFILED, habits)["advice"] for habits in ("bad", "good")}


@pytest.mark.parametrize("kind", KINDS)
def test_advice_is_drawn_at_its_line(advice, kind):
    lines = (ROOT / "tests" / "cli" / "profiled.c").read_text().splitlines()
    number = 1 + next(i for i, line in enumerate(lines) if f"/* {kind} */" in line)
    (given,) = (each for each in advice["bad"] if each["kind"] == kind)
    assert given["site"].endswith(f"profiled.c:{number}")
    facts = ("20 times", "1 more time ", "every 4", "float32", "3 more times.*element types")
    assert re.search(facts[KINDS.index(kind)], given["text"])


@pytest.mark.parametrize("kind", KINDS)
def test_advice_is_not_drawn_by_a_near_miss(advice, kind):
    assert [each for each in advice["good"] if each["kind"] == kind] == []


def judged(tmp_path, **changes):
    """The sample with one kernel, which moves 1 GB in 200 ms unless that is changed."""
    records = sample()
    usual = {"launches": 1, "bytes": 1e9, "cost": 1e9, "device_ms": 200}
    records |= {"kernels": [records["kernels"][0] | usual | changes], "events": [], "transfers": []}
    return records_of(saved(tmp_path / "changed.json", records))


@pytest.mark.parametrize(
    ("changes", "limit", "share"),
    [
        ({}, "memory", 0.5),
        ({"cost": 15e9}, "arithmetic", 0.75),
        ({"launches": 100_000}, "launch", 0.5),
        ({"opaque": True}, None, None),
        ({"device_ms": 0}, None, None),
    ],
)
def test_the_limit_follows_from_the_ceiling(tmp_path, changes, limit, share):
    (kernel,) = judged(tmp_path, **changes)["kernels"]
    assert (kernel["limit"], kernel["ceiling_share"]) == (limit, share)


def test_interpreted_launches_are_shown_and_count_for_no_speed(tmp_path):
    part = {"interpreted_launches": 3, "interpreted_ms": 900, "interpreted_bytes": 3e9}
    records = judged(tmp_path, launches=4, bytes=4e9, device_ms=1100, **part)
    assert records["kernels"][0]["ceiling_share"] == 0.5
    launch = next(event for event in sample()["events"] if event["kind"] == "launch")
    records["events"] = [launch | {"kernel": 0, "interpreted": flag} for flag in (True, False)]
    path = saved(tmp_path / "p.json", records)
    table = lazuli("profile", path, "--trace", tmp_path / "trace.json").stdout
    assert re.search(r"3 +900  of these were interpreted", table)
    assert "The interpreter ran 3 of 4 launches" in table
    trace = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert [e["args"]["tier"] for e in trace if e["ph"] == "X"] == ["interpreted", "compiled"]


@pytest.mark.parametrize(("milliseconds", "count"), [(400, 1), (110, 0)])
def test_a_transposed_read_draws_advice_only_if_it_is_slow(tmp_path, milliseconds, count):
    records = judged(tmp_path, stride=512, transposed=True, device_ms=milliseconds)
    assert [each["kind"] for each in records["advice"]] == ["strided_access"] * count


@pytest.mark.parametrize(
    ("cause", "words"), [("sizes", "lazuli warm"), ("graph", "lz_set"), ("evicted", "max_programs")]
)
def test_each_cause_of_rebuilds_has_its_remedy(tmp_path, cause, words):
    (given,) = judged(tmp_path, rebuilds=3, rebuild_cause=cause)["advice"]
    assert words in given["text"]


# ---- Gains ----


def advised(tmp_path, *kernels, transfers=(), lanes=1):
    """The advice on kernels that are changes of one, which moves 1 GB in 400 ms."""
    records = sample()
    rates = {"gb_per_s": 10, "gflop_per_s": 100, "float64_gflop_per_s": 25}
    rates |= {"pinned_gb_per_s": 50, "pinning_gb_per_s": 2}
    usual = {"launches": 10, "bytes": 1e9, "cost": 1e9, "device_ms": 400}
    records |= {
        "lanes": [records["lanes"][0] | {"ceiling": rates, "elapsed_ms": 1000}] * lanes,
        "kernels": [records["kernels"][0] | usual | changes for changes in kernels],
        "transfers": [{"lane": 0, "site": "t.c:1"} | each for each in transfers],
        "events": [],
    }
    done = lazuli("profile", saved(tmp_path / "p.json", records), "--json", tmp_path / "q.json")
    return json.loads((tmp_path / "q.json").read_text())["advice"], done.stdout


STRIDED = {"stride": 2, "strided_site": "s.c:1"}
WIDENED = {"widened_from": "float32", "widened_site": "w.c:1", "double_percent": 80}
REPEATED = {"repeats": 5, "repeated_site": "r.c:1", "repeated_percent": 25}
REBUILT = {"rebuilds": 3, "rebuild_cause": "sizes", "rebuild_ms": 70, "build_ms": 900}
LOOP = {"site": "l.c:1", "rounds": 9, "host_ms": 300, "idle_ms": 200}
READ = {"kind": "read", "operation": "read", "count": 10, "stalls": 10, "stall_ms": 50}
UPLOAD = {"kind": "write", "operation": "write", "count": 10}
UPLOAD |= {"unpinned_count": 10, "unpinned_bytes": 1e9, "unpinned_ms": 100}


@pytest.mark.parametrize(
    ("kernel", "transfer", "gains"),
    [
        (STRIDED, {}, {"strided_access": 100}),
        (STRIDED | {"stride": 8}, {}, {"strided_access": 300}),
        (STRIDED | {"launches": 1, "device_ms": 110}, {}, {}),
        (WIDENED, {}, {"accidental_float64": 100 * 0.4 + 300 * 0.75}),
        (REPEATED, {}, {"computed_twice": 400 * 0.5 * 0.25}),
        (REPEATED | {"repeated_percent": 1}, {}, {}),
        (REBUILT | {"interpreted_ms": 5}, {}, {"repeated_builds": 75}),
        ({"loop": LOOP}, {}, {"host_loop": 200}),
        ({"loop": LOOP | {"idle_ms": 20}}, {}, {}),
        ({"loop": LOOP | {"rounds": 7}}, {}, {}),
        ({}, READ, {"read_in_loop": 45}),
        ({}, READ | {"stalls": 1}, {}),
        ({}, UPLOAD, {"unpinned_transfer": 100 - 20 - 50}),
        ({}, UPLOAD | {"unpinned_count": 2}, {}),
        ({}, UPLOAD | {"unpinned_ms": 75}, {}),
        ({}, UPLOAD | {"operation": "npy_read"}, {}),
    ],
)
def test_each_gain_follows_its_method(tmp_path, kernel, transfer, gains):
    advice, _ = advised(tmp_path, kernel, transfers=[transfer])
    assert {each["kind"]: each["gain_ms"] for each in advice} == pytest.approx(gains)


def test_gains_add_up_in_a_lane_and_not_across_lanes(tmp_path):
    kernels = (REPEATED | {"lane": 1}, REPEATED, REPEATED | {"lane": 1})
    (given,), _ = advised(tmp_path, *kernels, lanes=2)
    assert (given["lane"], given["gain_ms"]) == (1, 100)


def test_the_report_ends_with_the_three_largest_gains(tmp_path):
    quoted = {"lines": [{"site": "w.c:1", "text": "  y = x * wide;"}]}
    kernels = (REPEATED, STRIDED, WIDENED | quoted, {"loop": LOOP})
    advice, table = advised(tmp_path, *kernels, transfers=[READ])
    assert [each["site"][0] for each in advice] == list("wlsrt")
    ending = table.split("\nAdvice\n")[1]
    assert re.findall(r"^  (\d)\. (.*)", ending, re.M) == [
        ("1", "w.c:1"),
        ("2", "l.c:1"),
        ("3", "s.c:1"),
    ]
    assert re.findall(r"Saves about (\d+) ms, \d+% of the run", ending) == ["265", "200", "100"]
    assert "3 of 5 changes" in ending
    assert "| y = x * wide;" in ending


@pytest.mark.parametrize(("memory", "count"), [("ordinary", 20), ("pinned", 0)])
def test_a_stream_has_its_unpinned_transfers_counted_and_no_stalls(memory, count):
    records = records_of("--", PROFILED, memory, environment={"LAZULI_KERNEL_FORM": "gpu"})
    assert [each.get("unpinned_count", 0) for each in records["transfers"]] == [count] * 2
    assert records["advice"] == []


@pytest.mark.long
def test_pinned_memory_is_measured_for_unpinned_transfers():
    gpu_form = {"LAZULI_KERNEL_FORM": "gpu"}
    done = lazuli("profile", "--json", "-", "--", PROFILED, "ordinary", environment=gpu_form)
    ceiling = json.loads(done.stdout)["lanes"][0]["ceiling"]
    assert min(ceiling["pinned_gb_per_s"], ceiling["pinning_gb_per_s"]) > 0


def test_a_graph_loop_that_tests_its_condition_draws_no_advice():
    records = records_of("while x[0] < 3000:\n    x = x + 1\ny = x", "x=float32[1]")
    assert sum(each["count"] for each in records["transfers"] if each["kind"] == "read") > 0
    assert sum(each.get("stalls", 0) for each in records["transfers"]) == 0
    assert records["advice"] == []


@pytest.mark.long
def test_the_calls_on_one_line_are_no_rebuilds_of_each_other():
    program = "unique(int8(x * 9))[0] + nonzero(x > 0.5)[0][0] + sort(x[x > 0.9])[0] + unique(x)[0]"
    assert records_of(program, "x=float32[900]")["advice"] == []


def test_the_lines_of_a_text_are_told_apart(tmp_path):
    def line(number, column):
        return {"site": f"m.c:9: line {number}, column {column}", "excerpt": f"text {number}"}

    once = {"rebuilds": 1, "rebuild_cause": "graph"}
    apart = [once | line(number, 1) for number in (1, 2, 3)]
    apart[0]["lines"] = [line(3, 1), line(1, 5), line(1, 1), {"site": "m.c:12"}]
    advice, table = advised(tmp_path, *apart)
    assert advice == []
    assert "m.c:9 line 1, line 3, 12\n" in table
    together = [once | line(2, column) | {"lines": [line(2, column)]} for column in (1, 2, 3)]
    (given,), _ = advised(tmp_path, *together)
    assert (given["site"], given["quote"]) == ("m.c:9: line 2, column 3", "text 2")


# ---- Commands, and LAZULI_PROFILE ----


def test_every_context_of_every_child_has_a_lane(tmp_path):
    script = '"$0" two first & OMPI_COMM_WORLD_RANK=7 "$0" once; wait'
    arguments = ("--trace", tmp_path / "trace.json", "--", "sh", "-c", script, PROFILED)
    (tmp_path / "temporary").mkdir()
    records = records_of(*arguments, environment={"TMPDIR": tmp_path / "temporary"})
    assert labels(records) == ["first", "rank 7", "second"]
    assert not list((tmp_path / "temporary").iterdir())
    sites = {records["lanes"][k["lane"]]["label"]: k["site"] for k in records["kernels"]}
    assert sites["second"].startswith("once.c:2")
    for event in records["events"]:
        owners = "kernel" if "kernel" in event else "transfer"
        assert records[f"{owners}s"][event[owners]]["lane"] == event["lane"]
    trace = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    names = {e["pid"]: e["args"]["name"] for e in trace if e["name"] == "process_name"}
    assert sorted(names[e["pid"]] for e in trace if e.get("cat") == "launch") == labels(records)


def test_an_idle_context_is_left_out_only_beside_its_namesake(tmp_path):
    idle = sample() | {"kernels": [], "transfers": [], "events": []}
    other = idle | {"lanes": [idle["lanes"][0] | {"label": "rank 3"}]}
    files = [saved(tmp_path / f"{i}.json", each) for i, each in enumerate((idle, other, sample()))]
    records = records_of(*files)
    assert [lane["label"] for lane in records["lanes"]] == ["rank 3", idle["lanes"][0]["label"]]
    assert {each["lane"] for each in records["kernels"] + records["events"]} == {1}


def test_a_command_that_fails_is_still_shown():
    done = lazuli("profile", *CEILING, "--", PROFILED, "fail", status=1)
    assert "exited with status 1" in done.stderr
    assert "x + 1.0" in done.stdout


def test_profiles_for_one_file_never_replace_each_other(tmp_path):
    ranks = [run_profiled(tmp_path / "p.json", "once", f"rank {i}") for i in range(3)]
    assert [rank.wait() for rank in ranks] == [0] * 3
    last = run_profiled(tmp_path / "p.json", "once", "last", stdout=-1, stderr=subprocess.STDOUT)
    assert last.communicate()[0] == ""
    assert labels(json.loads((tmp_path / "p.json").read_text())) == ["last"]
    assert labels(records_of(*tmp_path.iterdir())) == ["last", "rank 0", "rank 1", "rank 2"]


@pytest.mark.parametrize(("task", "launches"), [("open", 1), ("close-late", 1), ("late", 2)])
def test_a_context_that_is_open_at_exit_is_written_once(tmp_path, task, launches):
    if task == "late" and has_platform("Intel"):
        pytest.skip("Intel's runtime cannot launch after its destructors have run")
    assert run_profiled("made/", task, cwd=tmp_path).wait() == 0
    records = records_of(tmp_path / "made")
    assert len(records["lanes"]) == 1
    assert sum(kernel["launches"] for kernel in records["kernels"]) == launches


def test_a_path_that_cannot_be_written_fails_the_opening(tmp_path):
    process = run_profiled(tmp_path / "missing" / "p.json", stderr=subprocess.PIPE)
    assert "cannot write a profile to" in process.communicate()[1]
    assert process.returncode == 3


# ---- Saved profiles ----


def test_the_sample_of_version_1_opens_and_survives_a_round_trip(tmp_path):
    first = records_of(SAMPLE)
    for name in ("kernels", "transfers", "events"):
        for before, after in zip(sample()[name], first[name], strict=True):
            assert all(after[key] == value for key, value in before.items() if key != "lines")
    again = lazuli("profile", saved(tmp_path / "again.json", first), "--json", "-")
    assert json.loads(again.stdout) == first


def test_the_table_has_the_slowest_kernel_first(tmp_path):
    records = sample()
    changes = {"launches": 7, "device_ms": 2000, "bytes": 1e10, "gb_per_s": 5, "gflop_per_s": 1.25}
    records["kernels"][2] |= changes | {"unfused_bytes": 1e10 + 3 * 2**20}
    records["lanes"][0] |= {"events_dropped": 12, "timed": False}
    table = lazuli("profile", saved(tmp_path / "p.json", records), *CEILING).stdout
    heading, expression, row = table.split("\nKernels\n")[1].splitlines()[:3]
    assert heading.split() == [
        "calls",
        "ms",
        "time",
        "GB/s",
        "GFLOP/s",
        "ceiling",
        "limit",
        "saved",
        "lines",
    ]
    assert expression.strip() == records["kernels"][2]["expression"]
    assert row.split()[:9] == ["7", "2000", "100%", "5.00", "1.25", "50%", "memory", "3", "MiB"]
    assert re.search(r"profiled\.c:\d+, \d+$", row)
    for part in ("the first 12 events", "CL_QUEUE_PROFILING_ENABLE", "to host", "\nAdvice\n"):
        assert part in table


def test_a_device_that_is_elsewhere_has_no_ceiling(tmp_path):
    records = sample()
    records["lanes"][0]["device"] = "Abacus"
    done = lazuli("profile", saved(tmp_path / "p.json", records), "--json", "-")
    assert "--ceiling" in done.stderr
    assert json.loads(done.stdout)["lanes"][0]["ceiling"] is None


def test_the_trace_has_the_times_of_the_records():
    trace = json.loads(lazuli("profile", SAMPLE, *CEILING, "--trace", "-").stdout)["traceEvents"]
    records = sample()
    spans = [event for event in trace if event["ph"] == "X"]
    for span, event in zip(spans, records["events"], strict=True):
        assert span["ts"] == pytest.approx(event["start_ns"] / 1000, abs=1e-3)
        assert span["dur"] == pytest.approx((event["end_ns"] - event["start_ns"]) / 1000, abs=1e-3)
        assert span["tid"] == (1 if event["kind"] in ("launch", "read", "write") else 2)
        if event["kind"] == "launch":
            assert span["name"] == records["kernels"][event["kernel"]]["expression"]


def test_a_profile_may_have_a_byte_order_mark_and_counts_of_64_bits(tmp_path):
    records = sample()
    records["kernels"][0]["operations"] = 2**63
    (tmp_path / "p.json").write_text(json.dumps(records, indent=1), "utf-8-sig", newline="\r\n")
    assert records_of(tmp_path / "p.json") == records_of(saved(tmp_path / "q.json", records))
    assert records_of(tmp_path / "p.json")["kernels"][0]["operations"] == 2**63


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_lines_are_quoted_however_their_file_was_saved(tmp_path, newline):
    records = sample()
    records["kernels"][0]["lines"] = [{"site": f"a.lz:{line}:1"} for line in (1, 3, 9)]
    (tmp_path / "a.lz").write_text("t = exp(x)\n\ny = t + 1", "utf-8-sig", newline=newline)
    kernel = records_of(saved(tmp_path / "p.json", records), cwd=tmp_path)["kernels"][0]
    assert [line.get("text") for line in kernel["lines"]] == ["t = exp(x)", "y = t + 1", None]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[: len(text) // 2], "ends early"),
        (lambda text: text.replace('"lanes":', '"lanes";'), "is broken at byte"),
        (lambda text: "[" * 100_000, "is broken"),
        (lambda text: text.replace('"version": 1', '"version": 1,'), "in line"),
        (lambda text: "\0".join(text), "UTF-16"),
        (lambda text: text + "\0{}", "zero byte"),
        (lambda text: text.replace('"version": 1', '"version": "1"'), "not a number"),
        (lambda text: "[]", "not a profile"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "version 2"),
        (lambda text: text.replace('"kernel": 0', '"kernel": 99'), "damaged"),
        (lambda text: text.replace('"lane": 0', '"lane": -1'), "damaged"),
        (lambda text: text.replace('"lines": [', '"lines": [3, '), "damaged"),
    ],
)
def test_a_bad_profile_is_refused_and_changes_no_file(tmp_path, change, cause):
    (tmp_path / "bad.json").write_text(change(SAMPLE.read_text()))
    done = lazuli("profile", "bad.json", "--html", "page.html", status=1, cwd=tmp_path)
    assert cause in done.stderr
    assert not (tmp_path / "page.html").exists()


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ((), 2, "give a PROGRAM"),
        (("--",), 2, "give a PROGRAM"),
        (("1", "--", "true"), 2, "give a PROGRAM"),
        (("1", "--repeat", "0"), 2, "--repeat is a count"),
        (("1", "--ceiling", "5"), 2, "--ceiling is"),
        (("--repeat", "2", "--", "true"), 2, "need a PROGRAM"),
        (("1 +",), 2, "line 1"),
        (("--", "true"), 1, "wrote no profile"),
        (("--", "./missing"), 1, "cannot run ./missing"),
        (("missing.json",), 1, "No such file"),
        ((".",), 1, "holds no profile"),
        (("1", "--json", "no/such/folder.json"), 1, "no/such/folder.json"),
    ],
)
def test_mistakes_are_named(tmp_path, arguments, status, cause):
    assert cause in lazuli("profile", *arguments, status=status, cwd=tmp_path).stderr
