"""Contexts for the tests, opened once each and sharing a kernel cache that starts empty."""

import collections
import contextlib
import functools
import math
import os
import zlib

import pytest
from af_abi import Library
from harness import ROOT, Context

from toolbox import Toolbox

# PoCL is slow to build kernels with barriers. A short run meets the GPU form in test_kernel_forms,
# test_programs, the random graphs and under Oclgrind.
FORMS = ("cpu", pytest.param("gpu", marks=pytest.mark.long))

# Their subject is what the operations compute, which either tier shows.
OPERATIONS = ("jit/ops/", "jit/lang/", "jit/test_values.py", "toolbox/")


def pytest_configure():
    """Programs that the tests start import the helpers too."""
    folders = (str(ROOT / "tests" / "helpers"), os.environ.get("PYTHONPATH"))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, folders))


def pytest_addoption(parser):
    parser.addoption(
        "--one-in",
        type=int,
        default=1,
        metavar="N",
        help="run a fixed sample of about one test in N, and all that are marked unsampled",
    )
    parser.addoption(
        "--compile-one-in",
        type=int,
        default=1,
        metavar="N",
        help="of the tests of operations, compile one in N, and interpret the rest",
    )


def lot_of(item):
    """Only the name decides, so a sample changes little when other tests come and go."""
    return zlib.crc32(item.name.encode())


def mark_long_cases(items):
    """Gives long_but_one_in its meaning. Each kernel form of a test keeps at least one case."""
    groups = collections.defaultdict(list)
    for item in items:
        share = item.get_closest_marker("long_but_one_in")
        if share and not item.get_closest_marker("long"):
            groups[item.function, "gpu" in item.callspec.id, share.args[0]].append(item)
    for (*_, one_in), cases in groups.items():
        for item in sorted(cases, key=lot_of)[math.ceil(len(cases) / one_in) :]:
            item.add_marker("long")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    mark_long_cases(items)
    taken, left = [], []
    for item in items:
        if {"contexts", "toolboxes", "af"} & set(item.fixturenames):
            item.add_marker("values")
        drawn = lot_of(item) % config.getoption("one_in") == 0
        (taken if drawn or item.get_closest_marker("unsampled") else left).append(item)
    config.hook.pytest_deselected(items=left)
    items[:] = taken


@pytest.fixture(scope="session", autouse=True)
def kernel_cache(tmp_path_factory):
    """The cache folder: LAZULI_CACHE_DIR if that is set, else a temporary one."""
    if not os.environ.get("LAZULI_CACHE_DIR"):
        os.environ["LAZULI_CACHE_DIR"] = str(tmp_path_factory.mktemp("kernels"))
    return os.environ["LAZULI_CACHE_DIR"]


@pytest.fixture(scope="session")
def contexts(kernel_cache):
    """contexts(math="strict") gives the one shared Context with those options."""
    opened = []

    @functools.cache
    def context_with(**options):
        opened.append(Context(**options))
        return opened[-1]

    yield context_with
    for context in opened:
        context.close()


@pytest.fixture
def tier(request):
    """The options that choose the test's tier. Its lot is not the one that --one-in draws by."""
    item = request.node
    compiles = (
        lot_of(item) // 1000 % item.config.getoption("compile_one_in") == 0
        or item.get_closest_marker("compiled")
        or not item.nodeid.removeprefix("tests/").startswith(OPERATIONS)
    )
    return {} if compiles else {"tier": "interpreted"}


@pytest.fixture
def cx(contexts, tier):
    """The default device, in its own kernel form."""
    return contexts(**tier)


@pytest.fixture(params=FORMS)
def each_form(contexts, tier, request):
    """Runs a test once in each kernel form."""
    return contexts(kernel_form=request.param, **tier)


@pytest.fixture(params=("cpu", "gpu"))
def both_forms(contexts, tier, request):
    """The same, even in a short run."""
    return contexts(kernel_form=request.param, **tier)


@pytest.fixture(scope="session")
def af(kernel_cache, pytestconfig):
    """libafopencl, on the default device and, like a Context, without a disk cache."""
    library = Library()
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("LAZULI_NO_DISK_CACHE", "1")
        if pytestconfig.getoption("compile_one_in") > 1:
            environment.setenv("LAZULI_TIER", "interpreted")
        library.array([0], "f4")
    return library


@pytest.fixture(scope="session")
def toolboxes(kernel_cache):
    """toolboxes(kernel_form="gpu") gives a shared Context that has the toolbox's functions."""
    with contextlib.ExitStack() as opened:
        yield functools.cache(lambda **options: opened.enter_context(Toolbox(**options)))


@pytest.fixture
def tb(toolboxes, tier):
    return toolboxes(**tier)


@pytest.fixture(params=FORMS)
def tb_each_form(toolboxes, tier, request):
    return toolboxes(kernel_form=request.param, **tier)
