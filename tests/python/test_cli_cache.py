"""The kernel cache from one process to the next. Its format is tested in c/test_store.c."""

import json
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from command_line import printed

X = np.arange(5, dtype="int32")
BUILT, LOADED = (1, 0), (0, 1)


def builds_and_loads(folder, program="x * k + 1", k=3, x=X):
    """Runs with folder/cache as Lazuli's cache and the driver's empty, and checks the answer."""
    with tempfile.TemporaryDirectory(dir=folder) as own:
        np.save(f"{own}/x.npy", x)
        caches = {
            "LAZULI_CACHE_DIR": folder / "cache",
            "POCL_CACHE_DIR": own,
            "CUDA_CACHE_PATH": own,
        }
        text = printed(program, "x=x.npy", f"k={k}", "--stats", "-", cwd=own, environment=caches)
    value, stats = text.split("\n", 1)
    assert value == str(eval(program, {"x": x, "k": k}))
    return json.loads(stats)["source_builds"], json.loads(stats)["binary_loads"]


@pytest.fixture(scope="module")
def warmed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("warmed")
    assert builds_and_loads(folder) == BUILT
    return folder / "cache"


@pytest.fixture
def entry(warmed, tmp_path):
    """The one entry in a copy of that cache."""
    (only,) = shutil.copytree(warmed, tmp_path / "cache").iterdir()
    return only


def test_second_process_builds_nothing(tmp_path, entry):
    assert b"kernel void" in entry.read_bytes()
    assert builds_and_loads(tmp_path) == LOADED
    assert builds_and_loads(tmp_path, k=-70, x=np.arange(7, dtype="int32")) == LOADED


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-1000], lambda data: data[:-100] + bytes([data[-100] ^ 1]) + data[-99:]],
    ids=["truncated", "flipped"],
)
def test_damaged_entry_is_rebuilt(tmp_path, entry, damage):
    entry.write_bytes(damage(entry.read_bytes()))
    assert builds_and_loads(tmp_path) == BUILT
    assert builds_and_loads(tmp_path) == LOADED


def test_entry_of_another_program_is_not_run(tmp_path, entry):
    assert builds_and_loads(tmp_path, "x * k - 1") == BUILT
    (other,) = set(entry.parent.iterdir()) - {entry}
    other.replace(entry)
    assert builds_and_loads(tmp_path) == BUILT


def test_folder_that_anyone_can_write_is_not_used(tmp_path, entry):
    entry.parent.chmod(0o777)
    assert builds_and_loads(tmp_path) == BUILT


def test_folder_that_cannot_be_made_costs_a_build(tmp_path):
    (tmp_path / "cache").write_text("a file")
    assert builds_and_loads(tmp_path) == BUILT
    assert (tmp_path / "cache").read_text() == "a file"


def test_racing_processes_leave_one_good_entry(tmp_path):
    with ThreadPoolExecutor() as pool:
        assert BUILT in list(pool.map(builds_and_loads, [tmp_path] * 3))
    assert len(list((tmp_path / "cache").iterdir())) == 1
    assert builds_and_loads(tmp_path) == LOADED
