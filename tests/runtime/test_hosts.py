"""Lazuli inside the programs of tests/runtime/hosts/, and in processes that have no home."""

import os
import platform
import resource
import signal
import subprocess

import pytest
from harness import COMMAND, LIBRARY

pytestmark = pytest.mark.unsanitized

HOSTS = LIBRARY.parent / "tests"
traps = pytest.mark.skipif(platform.machine() != "x86_64", reason="division may not trap here")


def host(*command, status=0, env=None, **options):
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == status, done.stderr
    return done


def cold(tmp_path, **more):
    """An environment in which everything has to be compiled."""
    return os.environ | {"LAZULI_NO_DISK_CACHE": "1", "POCL_CACHE_DIR": str(tmp_path)} | more


# ---- Signals ----


def test_handlers_dispositions_masks_and_the_alternate_stack_stay():
    host(HOSTS / "host_signals", "arrangements")


def test_they_stay_when_the_first_build_installs_the_handlers(tmp_path):
    host(HOSTS / "host_signals", "arrangements", env=cold(tmp_path, POCL_SIGFPE_HANDLER="0"))


def test_a_host_that_ignores_its_children_builds_and_loads(tmp_path):
    for part in ("children", "children-again"):
        caches = {"LAZULI_CACHE_DIR": tmp_path / "cache", "POCL_CACHE_DIR": tmp_path / part}
        host(HOSTS / "host_signals", part, env=os.environ | caches)


@traps
def test_handlers_get_the_hosts_divisions_and_not_the_kernels():
    host(HOSTS / "host_signals", "handlers")


@traps
def test_without_a_handler_only_the_hosts_division_traps(tmp_path):
    done = host(HOSTS / "host_signals", "default", status=-signal.SIGFPE, cwd=tmp_path)
    assert done.stdout == "kernels divided\n"


# ---- Exit ----


@pytest.mark.parametrize("registered", ["first", "opened", "last"])
def test_an_exit_handler_gets_its_value_or_an_error(tmp_path, registered):
    assert host(HOSTS / "host_exit_handler", registered, env=cold(tmp_path)).stdout == "handled\n"


# ---- Stacks and plug-ins ----


@pytest.mark.values
@pytest.mark.unsampled
def test_small_stacks(tmp_path):
    def limit_stacks():
        resource.setrlimit(resource.RLIMIT_STACK, (128 << 10, resource.RLIM_INFINITY))

    host(HOSTS / "host_small_stack", env=cold(tmp_path), preexec_fn=limit_stacks)


def test_a_plugin_with_the_static_library_can_be_closed():
    host(HOSTS / "host_plugin_loader", HOSTS / "libhost_plugin.so")


# ---- No home ----


@pytest.fixture
def bare(tmp_path):
    """An environment with a temporary folder, the choice of drivers and no more. The kernel of the
    plug-in comes from the tests' cache, unless a test drops that too."""
    kept = ("OCL_ICD_", "LD_", "LAZULI_DEVICE", "LAZULI_CACHE_DIR")
    return {k: v for k, v in os.environ.items() if k.startswith(kept)} | {"TMPDIR": str(tmp_path)}


@pytest.mark.parametrize(
    "home", [{}, {"XDG_CACHE_HOME": "/proc"}, {"POCL_CACHE_DIR": "/dev/null/pocl"}], ids=str
)
def test_a_host_without_a_home_leaves_nothing(bare, tmp_path, home):
    host(HOSTS / "host_plugin_loader", HOSTS / "libhost_plugin.so", env=bare | home)
    assert not list(tmp_path.iterdir())


def test_the_command_without_a_home_builds_and_leaves_nothing(bare, tmp_path):
    del bare["LAZULI_CACHE_DIR"]
    done = host(COMMAND, "run", "arange(3) * 2", env=bare | {"HOME": "/proc/none"})
    assert done.stdout == "[0 2 4]\n"
    assert not list(tmp_path.iterdir())


def test_a_folder_that_others_can_write_is_not_built_in(bare, tmp_path):
    planted = tmp_path / "home" / ".cache" / "pocl" / "kcache"
    planted.mkdir(parents=True)
    planted.chmod(0o777)
    environment = bare | {"HOME": str(tmp_path / "home")}
    host(HOSTS / "host_plugin_loader", HOSTS / "libhost_plugin.so", env=environment)
    assert not list(planted.iterdir())


def test_what_a_killed_process_left_goes_and_a_live_ones_folder_stays(bare, tmp_path):
    command = [COMMAND, "run", "x", "x=/dev/stdin"]
    with subprocess.Popen(command, env=bare, stdin=subprocess.PIPE) as waiting:
        # More than a pipe holds, so it has started by the time that this returns.
        header = b"{'descr': '|u1', 'fortran_order': False, 'shape': (9999999,)}".ljust(118)
        waiting.stdin.write(b"\x93NUMPY\1\0v\0" + header + bytes(1 << 20))
        (live,) = tmp_path.iterdir()
        assert live.stat().st_mode & 0o777 == 0o700
        host(COMMAND, "devices", env=bare)
        assert list(tmp_path.iterdir()) == [live]
        waiting.kill()
    host(COMMAND, "devices", env=bare)
    assert not list(tmp_path.iterdir())
