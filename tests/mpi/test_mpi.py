"""liblazuli-mpi on 1 to 4 ranks. The checks themselves are in tests/mpi/."""

import json

import numpy as np
import pytest
from command_line import lazuli
from profiles import CEILING
from ranks import BUILD, MPI_SETTINGS, mpirun, output_on
from system_tools import output_of

pytestmark = pytest.mark.unsanitized

ON_RANKS = BUILD / "tests" / "on_ranks"
HEAT = BUILD / "examples" / "heat_mpi"
WHOLE = (np.arange(211 * 32) * 37 % 8191).astype(np.float32).reshape(211, 32)


@pytest.mark.parametrize(
    "ranks", [pytest.param(k, marks=[pytest.mark.long] * (k != 3)) for k in (1, 2, 3, 4)]
)
def test_everything(ranks, tmp_path):
    np.save(tmp_path / "plain.npy", WHOLE)
    np.save(tmp_path / "swapped.npy", WHOLE.astype(WHOLE.dtype.newbyteorder()))
    np.save(tmp_path / "column-major.npy", np.asfortranarray(WHOLE))
    (tmp_path / "short.npy").write_bytes((tmp_path / "plain.npy").read_bytes()[:-1])
    (tmp_path / "text.npy").write_text("not an array")
    (tmp_path / "saved.npy").symlink_to(tmp_path / "target.npy")
    (tmp_path / "target.npy").write_text("old")
    assert f"passed on {ranks} ranks" in output_on(ranks, ON_RANKS, tmp_path)
    np.testing.assert_array_equal(np.load(tmp_path / "target.npy"), WHOLE, strict=True)
    assert not list(tmp_path.glob("*.tmp"))


@pytest.mark.long
def test_every_type(tmp_path):
    assert "passed" in output_on(3, ON_RANKS, tmp_path, "types")


@pytest.mark.long
def test_wide_reductions(tmp_path):
    assert "passed" in output_on(3, ON_RANKS, tmp_path, "wide")


@pytest.mark.long
def test_a_block_of_over_2_gib(tmp_path):
    path = tmp_path / "large.npy"
    try:
        assert "passed" in output_on(2, ON_RANKS, tmp_path, "large")
        saved = np.load(path, mmap_mode="r")
        places = np.append(np.arange(0, 2**31, 2**24 + 1), np.arange(2**31 - 9, 2**31 + 1998))
        assert saved.shape == (2**31 + 1998,)
        np.testing.assert_array_equal(saved[places], places % 251)
    finally:
        path.unlink(missing_ok=True)


@pytest.mark.long
def test_ranks_take_turns_over_two_devices(tmp_path):
    devices = {"POCL_DEVICES": "pthread basic", "LAZULI_DEVICE": "cpu"}
    if not lazuli("devices", "--json", environment=devices).stdout.count("basic"):
        pytest.skip("PoCL has no second device")
    assert "passed" in output_on(4, ON_RANKS, tmp_path, "devices", **devices)


@pytest.mark.parametrize(
    "counts", [(1, 3), pytest.param((1, 2, 4), marks=pytest.mark.long)], ids=str
)
def test_the_example_ends_alike_on_any_number_of_ranks(counts):
    lines = {output_on(ranks, HEAT).splitlines()[-1] for ranks in counts}
    assert len(lines) == 1
    assert lines.pop().startswith("300 steps: the peak faded to 0.93")


def test_profiles_merge_with_a_lane_for_each_rank(tmp_path):
    path = tmp_path / "trace.json"
    lazuli("profile", *CEILING, "--trace", path, "--", *mpirun(3), HEAT, environment=MPI_SETTINGS)
    trace = json.loads(path.read_text())["traceEvents"]
    names = {e["pid"]: e["args"]["name"] for e in trace if e["name"] == "process_name"}
    lanes = [names[e["pid"]] for e in trace if e.get("cat") == "launch"]
    assert sorted(set(lanes)) == ["rank 0", "rank 1", "rank 2"]
    assert min(lanes.count(lane) for lane in set(lanes)) >= 3 * 300


def test_nothing_else_links_mpi():
    for name in ("liblazuli.so", "liblazuli-toolbox.so", "lazuli"):
        assert "libmpi" not in output_of("ldd", BUILD / name)
