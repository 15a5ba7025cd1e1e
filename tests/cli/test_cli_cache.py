"""The kernel cache from one process to the next, and `lazuli cache`. Its formats, killed writers
and full disks are tested in c/test_cache_formats.c and c/test_cache_faults.c."""

import ctypes
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from command_line import lazuli
from harness import ROOT, Context, library

BUILT, LOADED = (1, 0), (0, 1)
PROGRAM, OTHER = "x * k + 1", "x * k - 1"
SAMPLE_BUNDLE = ROOT / "tests" / "data" / "bundle-format-1.lzb"


def run(folder, program=PROGRAM, k=3, size=5, status=0, **variables):
    """Runs with folder/cache as the cache, and checks the answer."""
    done = lazuli(
        *("run", f"x = arange({size}, dtype=int32); {program}", f"k={k}", "--stats", "-"),
        status=status,
        environment={"LAZULI_CACHE_DIR": folder / "cache"} | variables,
    )
    if status == 0:
        value, stats = done.stdout.split("\n", 1)
        assert value == str(eval(program, {"x": np.arange(size), "k": k}))
        done.made = json.loads(stats)["source_builds"], json.loads(stats)["binary_loads"]
    return done


def cache(folder, *arguments, status=0, **variables):
    environment = {"LAZULI_CACHE_DIR": folder / "cache"} | variables
    return lazuli("cache", *arguments, status=status, environment=environment)


def listed(folder, *arguments):
    return json.loads(cache(folder, "list", "--json", *arguments).stdout)["entries"]


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filled")
    assert run(folder).made == BUILT
    return folder / "cache"


@pytest.fixture
def entry(filled, tmp_path):
    """The one entry in a copy of that cache."""
    (only,) = shutil.copytree(filled, tmp_path / "cache").iterdir()
    return only


@pytest.fixture
def other(entry, tmp_path):
    """A second entry beside it, used more recently."""
    assert run(tmp_path, OTHER).made == BUILT
    (second,) = set(entry.parent.iterdir()) - {entry}
    return second


def test_second_process_builds_nothing(tmp_path, entry):
    assert run(tmp_path).made == LOADED
    assert run(tmp_path, k=-70, size=7, LAZULI_NO_COMPILE=1).made == LOADED
    assert run(tmp_path, LAZULI_NO_DISK_CACHE=1).made == BUILT


def test_a_bundle_of_an_earlier_version_opens_and_asks_to_be_warmed_again(tmp_path, entry):
    old = {"LAZULI_BUNDLES": SAMPLE_BUNDLE}
    refusal = run(tmp_path, OTHER, status=1, LAZULI_NO_COMPILE=1, **old).stderr.splitlines()[-1]
    for said in (
        refusal,
        run(tmp_path, **old).stderr,
        cache(tmp_path, "verify", SAMPLE_BUNDLE).stderr,
    ):
        assert "Lazuli" in said and "; warm it again" in said
    renewed = shutil.copy(SAMPLE_BUNDLE, tmp_path / "app.lzb")
    program = f"k: int; x = arange(5, dtype=int32); {PROGRAM}"
    lazuli("warm", program, "--bundle", renewed, environment={"LAZULI_CACHE_DIR": entry.parent})
    assert not run(tmp_path, OTHER, LAZULI_BUNDLES=renewed).stderr
    assert not cache(tmp_path, "verify", renewed).stderr


def test_a_drivers_settings_are_part_of_the_key(tmp_path, entry):
    if "Portable" not in listed(tmp_path)[0]["platform"]:
        pytest.skip("the variables are PoCL's")
    flags = "-cl-fast-relaxed-math"
    assert run(tmp_path, POCL_EXTRA_BUILD_FLAGS=flags).made == BUILT
    assert run(tmp_path, POCL_EXTRA_BUILD_FLAGS=flags, POCL_MEMORY_LIMIT=1).made == LOADED
    assert run(tmp_path, AMD_OCL_BUILD_OPTIONS="-O0").made == LOADED
    for name, value, words in (
        ("POCL_WORK_GROUP_METHOD", "loops", "POCL_WORK_GROUP_METHOD=loops"),
        ("POCL_EXTRA_BUILD_FLAGS", flags + " " * 1000, "the driver differs"),
    ):
        assert words in run(tmp_path, status=1, LAZULI_NO_COMPILE=1, **{name: value}).stderr


def test_miss_says_why(tmp_path, entry):
    assert "unknown graph" in run(tmp_path, OTHER, status=1, LAZULI_NO_COMPILE=1).stderr


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-1000], lambda data: data[:-100] + bytes([data[-100] ^ 1]) + data[-99:]],
    ids=["truncated", "flipped"],
)
def test_damaged_entry_is_found_and_rebuilt(tmp_path, entry, damage):
    entry.write_bytes(damage(entry.read_bytes()))
    assert f"{entry.stem} is damaged" in cache(tmp_path, "verify", status=1).stdout
    done = run(tmp_path)
    assert done.made == BUILT
    assert "checksum" in done.stderr
    assert cache(tmp_path, "verify").stdout == "1 entry checked, 0 damaged\n"


def test_entry_of_another_program_is_not_run(tmp_path, entry, other):
    other.replace(entry)
    assert run(tmp_path).made == BUILT


def test_folder_that_anyone_can_write_is_refused_with_the_reason(tmp_path, entry):
    entry.parent.chmod(0o777)
    done = run(tmp_path)
    assert done.made == BUILT
    assert done.stderr.count(f"{entry.parent} is refused: other users can write it") == 1
    assert "other users can write it" in cache(tmp_path, "clear", status=1).stderr
    assert entry.exists()


def test_folder_that_cannot_be_made_costs_a_build(tmp_path):
    (tmp_path / "cache").write_text("a file")
    done = run(tmp_path)
    assert done.made == BUILT
    assert "Not a directory" in done.stderr
    assert (tmp_path / "cache").read_text() == "a file"


def test_sixteen_racing_processes_leave_one_good_entry(tmp_path, filled):
    with ThreadPoolExecutor(16) as pool:
        racers = list(pool.map(lambda k: run(tmp_path, k=k), range(16)))
    assert BUILT in [racer.made for racer in racers]
    assert not any(racer.stderr for racer in racers)
    assert len(list((tmp_path / "cache").iterdir())) == 1
    assert run(tmp_path).made == LOADED


def test_limit_evicts_what_was_used_longest_ago(tmp_path, entry, other):
    assert run(tmp_path).made == LOADED
    limit = (entry.stat().st_size + other.stat().st_size) * 5 // 4
    assert run(tmp_path, "x * k ^ 1", LAZULI_CACHE_MAX=limit).made == BUILT
    assert entry.exists() and not other.exists()
    assert len(listed(tmp_path)) == 2


# ---- lazuli cache ----


def test_empty_cache_is_no_error_and_is_not_made(tmp_path):
    assert listed(tmp_path) == []
    for action in "list", "stats", "verify", "prune", "clear":
        assert not cache(tmp_path, action).stderr
    assert not list(tmp_path.iterdir())


def test_list_show_and_stats(tmp_path, entry, other):
    os.utime(entry, (0, 1700000000))
    newer, older = listed(tmp_path)
    assert (newer["key"], older["key"]) == (other.stem, entry.stem)
    assert (older["bytes"], older["last_used"]) == (entry.stat().st_size, 1700000000)
    heading, _, line = cache(tmp_path, "list", TZ="UTC").stdout.splitlines()
    assert heading.startswith("KEY")
    assert line.startswith(entry.stem[:12]) and "2023-11-14 22:13" in line

    shown = json.loads(cache(tmp_path, "show", entry.stem[:12], "--json").stdout)
    assert shown["source"].encode() in entry.read_bytes()
    text = cache(tmp_path, "show", entry.stem).stdout
    assert "kernel void" in text and shown["driver"] in text
    assert "2 keys" in cache(tmp_path, "show", "", status=1).stderr
    assert "no key" in cache(tmp_path, "show", "xyz", status=1).stderr

    stats = json.loads(cache(tmp_path, "stats", "--json", LAZULI_CACHE_MAX="2M").stdout)
    assert (stats["kernels"], stats["limit_bytes"]) == (2, 2 << 20)
    assert stats["bytes"] == newer["bytes"] + older["bytes"]
    assert str(entry.parent) in cache(tmp_path, "stats").stdout
    assert entry.stat().st_mtime == 1700000000, "looking is no use"


def test_prune_and_clear_delete_only_entries(tmp_path, entry, other):
    notes = entry.with_name("notes.lzk")
    notes.write_text("mine")
    entry.with_stem("0" * 32).write_text("junk")
    assert cache(tmp_path, "prune").stdout.startswith("deleted 1 entry; 2 left")
    cache(tmp_path, "prune", "--max", str(other.stat().st_size))
    assert set(entry.parent.iterdir()) == {notes, other}
    cache(tmp_path, "clear")
    assert list(entry.parent.iterdir()) == [notes]


def test_import_fills_the_cache_from_a_bundle(tmp_path):
    path, lz = tmp_path / "app.lzb", library()
    lz.lz_bundle_new.restype = ctypes.c_void_p
    bundle = ctypes.c_void_p(lz.lz_bundle_new())
    with Context() as context:
        context.value(f"x = arange(5, dtype=int32); {PROGRAM}", k=3)
        assert lz.lz_bundle_add_used_at(None, bundle, ctypes.c_void_p(context.handle)) == 0
    assert lz.lz_bundle_save_at(None, bundle, bytes(path)) == 0
    lz.lz_bundle_free(bundle)

    assert run(tmp_path, LAZULI_BUNDLES=path, LAZULI_NO_COMPILE=1).made == LOADED
    assert listed(tmp_path) == []
    assert "imported 1 kernel" in cache(tmp_path, "import", path, LAZULI_NO_COMPILE=1).stdout
    assert [each["kind"] for each in listed(tmp_path)] == ["warmed"]
    assert run(tmp_path, LAZULI_NO_COMPILE=1).made == LOADED
    assert "0 built from source" in cache(tmp_path, "import", path).stdout


def test_bundle_can_be_looked_at_and_its_faults_are_named(tmp_path):
    (only,) = listed(tmp_path, SAMPLE_BUNDLE)
    assert (only["name"], only["device"], only["math"]) == ("nothing", "A device", "strict")
    assert "void nothing" in cache(tmp_path, "show", only["key"], SAMPLE_BUNDLE).stdout
    assert "other kinds of device" in cache(tmp_path, "import", SAMPLE_BUNDLE, status=1).stderr
    cut = tmp_path / "cut.lzb"
    assert f"{cut}: No such file" in run(tmp_path, status=1, LAZULI_BUNDLES=cut).stderr
    cut.write_bytes(SAMPLE_BUNDLE.read_bytes()[:-1])
    assert "damaged" in run(tmp_path, status=1, LAZULI_BUNDLES=cut).stderr
    assert "damaged" in cache(tmp_path, "verify", cut, status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "needs an action"),
        ("sweep", "needs an action"),
        ("show", "needs a key"),
        ("import", "needs a bundle"),
        ("clear all", "does not take 'all'"),
        ("clear --max 1M", "no option --max"),
        ("prune --max lots", "--max is a size"),
    ],
)
def test_wrong_usage(tmp_path, entry, arguments, words):
    assert words in cache(tmp_path, *arguments.split(), status=2).stderr
    assert entry.exists()
