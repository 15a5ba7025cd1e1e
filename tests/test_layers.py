"""Includes follow the arrows of docs/architecture.md."""

import graphlib
import re
from collections import defaultdict

from harness import ROOT

OUTSIDE = {"tests", "bench", "examples", "include"}


def includes():
    """For each folder, the other folders that it includes from, each with one such file."""
    used = defaultdict(dict)
    for top in ROOT.iterdir():
        if top.name in OUTSIDE or top.name.startswith((".", "build")):
            continue
        for path in top.rglob("*.[ch]"):
            source = path.relative_to(ROOT)
            for header in re.findall(r'^#include "(.+)/[^/]+"', path.read_text(), re.MULTILINE):
                if (ROOT / header).is_dir() and header != str(source.parent):
                    used[str(source.parent)][header] = str(source)
    return used


def arrows():
    """The table of folders: for each, all that it may use, directly or through another."""
    page = (ROOT / "docs" / "architecture.md").read_text().split("## The folders")[1]
    allowed = {}
    for folders, uses in re.findall(
        r"^\| (`.*?`) \|.*\|(.*)\|$", page.split("\n## ")[0], re.MULTILINE
    ):
        direct = re.findall(r"`(.+?)`", uses)
        for folder in re.findall(r"`(.+?)`", folders):
            allowed[folder] = set(direct).union(*(allowed[name] for name in direct))
    return allowed


def row_of(folder, allowed):
    """A folder that has no row counts as its parent."""
    return folder if folder in allowed else row_of(folder.rsplit("/", 1)[-2], allowed)


def test_no_folders_include_each_other_in_a_circle():
    order = list(graphlib.TopologicalSorter(includes()).static_order())
    assert order.index("jit/ir") < order.index("jit/plan") < order.index("runtime/evaluation")


def test_each_folder_uses_only_what_the_manual_allows():
    allowed = arrows()
    strays = [
        f"{source} includes from {other}"
        for folder, others in includes().items()
        for other, source in others.items()
        if row_of(other, allowed)
        not in allowed[row_of(folder, allowed)] | {row_of(folder, allowed)}
    ]
    assert not strays


def test_the_compiler_and_the_cache_never_call_opencl():
    sources = [
        path
        for top in ("jit", "codegen", "interpreter", "cache")
        for path in (ROOT / top).rglob("*.[ch]")
    ]
    assert len(sources) > 100
    assert not [path for path in sources if "#include <CL/" in path.read_text()]
