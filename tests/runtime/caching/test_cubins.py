"""NVIDIA's machine code beside the PTX: with tests/helpers/mock/nvidia.c, and on a real device."""

import json
import time

import cubins
import pytest
from command_line import has_platform, lazuli
from harness import LIBRARY

pytestmark = pytest.mark.unsanitized

PROGRAM = "arange(4, dtype=int32) * 3"


class Machine:
    """One with the mock, and caches of its own."""

    def __init__(self, folder):
        self.folder, self.log = folder, folder / "log"
        self.builder = folder / "builder"
        self.builder.write_text('#!/bin/sh\n"$REAL_BUILDER" "$@"\ntouch "$0.done"\n')
        self.builder.chmod(0o700)

    def deeds(self, *arguments, cache="cache", trouble="", **variables):
        """What the mock saw of one command."""
        self.log.write_text("")
        environment = {
            "LD_PRELOAD": LIBRARY.parent / "tests" / "libmock_nvidia.so",
            "NVIDIA_LOG": self.log,
            "NVIDIA_TROUBLE": trouble,
            "LAZULI_CACHE_DIR": self.folder / cache,
            "LAZULI_TIER": "compiled",
            "LAZULI_BUILDER": "none",
            "REAL_BUILDER": LIBRARY.parent / "liblazuli" / "lazuli-builder",
        }
        done = lazuli(*arguments, environment=environment | variables, cwd=self.folder)
        assert arguments[0] != "run" or done.stdout == "[0 3 6 9]\n"
        return self.log.read_text().split()

    def run_with_heir(self, **options):
        self.deeds("run", PROGRAM, LAZULI_BUILDER=self.builder, **options)
        deadline = time.monotonic() + 240
        while not (self.folder / "builder.done").exists():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    def names(self):
        """Of the cache's entries."""
        cache = {"LAZULI_CACHE_DIR": self.folder / "cache"}
        listed = json.loads(lazuli("cache", "list", "--json", environment=cache).stdout)
        return sorted(entry["name"] for entry in listed["entries"])


@pytest.fixture
def machine(tmp_path):
    if has_platform("NVIDIA") or not has_platform("Portable"):
        pytest.skip("the mock dresses PoCL")
    (tmp_path / "program.lz").write_text(PROGRAM)
    return Machine(tmp_path)


def test_warming_makes_a_cubin_which_a_bundle_carries_and_the_ptx_backs(machine):
    assert machine.deeds("warm", "program.lz", "--bundle", "b.lzb") == ["assemble"]
    assert machine.deeds("warm", "program.lz") == []
    assert machine.deeds("run", PROGRAM, LAZULI_NO_COMPILE=1) == ["load-cubin"]
    shipped = {"cache": "empty", "LAZULI_BUNDLES": "b.lzb", "LAZULI_NO_COMPILE": 1}
    assert machine.deeds("run", PROGRAM, trouble="no-cuda", **shipped) == ["load-cubin"]
    assert machine.deeds("run", PROGRAM, trouble="bad-cubin", **shipped) == ["refuse", "load-ptx"]


@pytest.mark.long
@pytest.mark.parametrize(("trouble", "deeds"), [("no-cuda", []), ("bad-ptx", ["assemble"])])
def test_without_a_cubin_the_ptx_serves(machine, trouble, deeds):
    assert machine.deeds("warm", "program.lz", trouble=trouble) == deeds
    assert machine.deeds("warm", "program.lz", trouble=trouble) == []
    assert machine.deeds("run", PROGRAM, LAZULI_NO_COMPILE=1) == ["load-ptx"]


@pytest.mark.long
def test_warming_adds_one_to_an_older_cache(machine):
    assert machine.deeds("run", PROGRAM) == []
    assert machine.deeds("warm", "program.lz") == ["assemble"]
    assert machine.names() == ["fused", "lazuli-cubin"]


def test_an_heir_makes_it_after_an_ordinary_run(machine):
    machine.run_with_heir()
    assert machine.deeds("run", PROGRAM) == ["load-cubin"]


@pytest.mark.long
def test_an_heir_leaves_an_exclusive_device_alone(machine):
    machine.run_with_heir(trouble="exclusive")
    assert machine.names() == ["fused"]


def test_a_real_cubin_gives_the_bits_of_the_drivers_own_build(tmp_path):
    if not has_platform("NVIDIA"):
        pytest.skip("it needs NVIDIA's driver")
    assert cubins.check(tmp_path)
