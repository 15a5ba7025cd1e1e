"""Files and names as people have them. The layouts of a program are in test_language_statements."""

import json

import numpy as np
import pytest
from command_line import complaint, lazuli, printed
from profiles import CEILING

SAMPLE = "float32[64]"
DEFINITION = """\
// The größe of a step.
#define STEP \\
    2.0f
float stepped(float x)
{
    return x - STEP; /* \u2212 */
}
"""


def test_paths_with_spaces_and_accents(tmp_path):
    folder = tmp_path / "mes données (été)"
    folder.mkdir()

    def named(suffix):
        return folder / f"größe 100% $x's é.{suffix}"

    image = np.full((8, 8), 100, np.uint8)
    np.save(named("npy"), image)
    named("lz").write_text("x: uint8[8, 8]\ny = stepped(x)")
    named("cl").write_text(DEFINITION)
    named("c").write_text('#include <lazuli.h>\nlz_array f(void) { return lz_expr("1 +"); }')
    cache = {"LAZULI_CACHE_DIR": named("cache")}
    program = (named("lz"), "--define", named("cl"))

    lazuli("run", "x", f"x={named('npy')}", "-o", named("png"))
    lazuli("run", "x", f"x={named('png')}", "-o", named("jpg"))
    notes = {"LAZULI_RECORD": named("app.lz"), "LAZULI_PROFILE": named("json")}
    outputs = ("-o", f"y={named('y.npy')}", "--stats", named("stats"))
    lazuli("run", *program, f"x={named('jpg')}", *outputs, environment=cache | notes)
    np.testing.assert_array_equal(np.load(named("y.npy")), image - 2)
    assert json.loads(named("stats").read_text())["source_builds"] == 1

    lazuli("warm", named("app.lz"), "--bundle", named("lzb"), environment=cache)
    alone = {"LAZULI_BUNDLES": named("lzb"), "LAZULI_NO_DISK_CACHE": 1, "LAZULI_NO_COMPILE": 1}
    assert "98." in printed(*program, f"x={named('npy')}", environment=alone)
    lazuli("cache", "verify", named("lzb"))
    lazuli("explain", *program, "--dot", named("dot"), environment=cache)
    assert "stepped" in named("dot").read_text()
    views = ("--html", named("html"), "--trace", named("trace"), "--json", named("2.json"))
    lazuli("profile", named("json"), *CEILING, *views)
    lines = json.loads(named("2.json").read_text())["kernels"][0]["lines"]
    assert (lines[0]["file"], lines[0]["text"]) == (str(named("lz")), "y = stepped(x)")
    assert "stepped" in named("html").read_text()
    assert "stepped" in named("trace").read_text()
    assert f"{named('c')}:2" in lazuli("check", named("c"), status=2).stderr


def test_no_name_or_text_reaches_a_kernel(tmp_path):
    """A kernel is found by its source, so one that needs no compiling has the plain one's."""
    want = printed("y = x * k + 1", f"x={SAMPLE}", "k=0.5")
    path = tmp_path / '*"\\\n#error here\n.lz'
    path.write_text(
        '"*/ #error here" # */ #error here \\\nfloat4 = x * __kernel + 1; größe = float4'
    )
    notes = {"LAZULI_RECORD": tmp_path / "app.lz", "LAZULI_PROFILE": tmp_path / "p.json"}
    frozen = {"LAZULI_NO_COMPILE": 1}
    assert printed(path, f"x={SAMPLE}", "__kernel=0.5", environment=frozen | notes) == want
    # Nor does the file's name become a statement of the recording.
    assert "\n#error" not in notes["LAZULI_RECORD"].read_text()
    lazuli("run", notes["LAZULI_RECORD"], environment=frozen)


@pytest.mark.long_but_one_in(3)
@pytest.mark.parametrize(
    "contents",
    [
        ("\ufeff" + DEFINITION).encode(),
        DEFINITION.replace("\n", "\r\n").encode(),
        DEFINITION.replace("\n", "\r").encode(),
        DEFINITION.replace("\n", " \n").replace("    ", "\t").encode(),
        DEFINITION.encode("latin-1", "replace"),
    ],
    ids=["mark", "crlf", "cr", "spaces", "latin-1"],
)
def test_a_definition_as_people_save_it(tmp_path, contents):
    (tmp_path / "f.cl").write_bytes(contents)
    assert printed("stepped(x)", "x=5", "--define", tmp_path / "f.cl") == "3.0"


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        (DEFINITION.encode("utf-16"), "UTF-16"),
        (DEFINITION.replace("-", "\u2212").encode(), "typographic minus"),
        (DEFINITION.replace("x - STEP", "x * 0,5").encode(), "decimal comma"),
        (DEFINITION.replace("x - STEP", "2 * (x + 0,5)").encode(), "decimal comma"),
        (DEFINITION.replace("- ", "-\u00a0").encode(), "no-break space"),
        (f"\x1b[32m{DEFINITION}\x1b[0m".encode(), "colour codes"),
    ],
    ids=["utf-16", "minus", "comma", "inner comma", "no-break space", "colours"],
)
def test_a_slip_in_a_definition_is_named(tmp_path, contents, words):
    (tmp_path / "f.cl").write_bytes(contents)
    assert words in complaint("stepped(x)", "x=5", "--define", tmp_path / "f.cl", status=2)
