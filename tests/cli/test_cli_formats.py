"""lazuli run: archives and tables as inputs and outputs."""

import os
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from command_line import complaint, lazuli
from numpy.testing import assert_array_equal

A, B = np.float16([[1, 2], [3, 4]]), np.arange(3)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savez("two.npz", a=A, **{"b:1": B})


def test_arrays_are_chosen_and_outputs_share_an_archive():
    safetensors.numpy.save_file({"only": B}, "at 12:30.safetensors")
    inputs = ("a=two.npz", "b=two.npz:b:1", "c=at 12:30.safetensors")
    outputs = ("x=two.npz", "y=out.safetensors", "y=./two.npz", "z=out.safetensors", "two.npz")
    lazuli("run", "x = a; y = b; z = c", *inputs, *(f"-o{to}" for to in outputs), "--compress")
    with np.load("two.npz") as saved:
        np.testing.assert_equal(dict(saved), {"x": A, "y": B, "arr_0": B})
        assert saved.zip.infolist()[0].compress_type != 0
    np.testing.assert_equal(safetensors.numpy.load_file("out.safetensors"), {"y": B, "z": B})
    assert len(os.listdir()) == 3


def test_a_choice_that_is_not_made_lists_the_arrays():
    assert "it has 'a', 'b:1'; choose one as x=two.npz:NAME" in complaint(
        "x", "x=two.npz", status=1
    )


def test_tables_with_options():
    Path("in.CSV").write_text("day;Price, net;n\nMay;1,234;\nJune;5;6\n")
    arguments = ("x", "x=in.CSV:n,Price, net", "-o", "out.tsv")
    assert "option decimal (see --csv" in complaint(*arguments, status=1)
    assert "not 'decimal=;'" in complaint(*arguments, "--csv", "decimal=;", status=2)
    lazuli("run", *arguments, "--csv", "decimal=comma", "--csv=missing")
    assert_array_equal(np.loadtxt("out.tsv", delimiter="\t"), [[np.nan, 1.234], [6, 5]])


def test_one_failure_changes_no_file():
    before = Path("two.npz").read_bytes()
    outputs = ("-oy=two.npz", "-oy=out.csv")
    assert "two axes" in complaint("y = x", "x=int8[1,2,3]", *outputs, status=1)
    assert (os.listdir(), Path("two.npz").read_bytes()) == (["two.npz"], before)


@pytest.mark.parametrize("name", ["full.npz", "full.safetensors", "full.csv"])
def test_a_full_disk_is_reported(name):
    Path(name).symlink_to("/dev/full")
    assert "No space left" in complaint("x", "x=int8[9999]", "-o", name, status=1)
