"""The API reference and the manual pages, against the headers and the command."""

import re
import sys

import pytest
from command_line import lazuli
from harness import LIBRARY, ROOT
from system_tools import output_of

pytestmark = pytest.mark.unsanitized


def page_text(section):
    """The page as a reader sees it, which must draw no warning."""
    path = ROOT / "docs" / "man" / f"lazuli.{section}"
    return output_of("sh", "-c", 'groff -man -ww -Tascii -P-cbou -rLL=2000n "$0" 2>&1', path)


def words(text):
    return " ".join(text.split())


@pytest.fixture(scope="module")
def groff():
    output_of("groff", "--version")


def test_nothing_is_stale():
    tool = ROOT / "tools" / "reference.py"
    assert not output_of(sys.executable, tool, "--check", "--build", LIBRARY.parent)


def test_the_reference_has_every_public_name_and_no_other():
    def names(text):
        code = re.sub(r"/\*.*?\*/", "", text, flags=re.S)
        code = re.sub(r"#define LZ_\w+_\b(.*\\\n)*.*", "", code)  # private macros
        return set(re.findall(r"\b(?:lz|LZ)_\w*[^\W_]\b", code))

    declared = set().union(*(names(path.read_text()) for path in ROOT.glob("include/**/*.h")))
    pages = "".join(path.read_text() for path in ROOT.glob("docs/reference/*.md"))
    shown = names("".join(re.findall(r"^### .*\n\n```c\n((?s:.*?))```", pages, re.M)))
    # These are stems, which the private macros complete with a number.
    stems = {
        name
        for path in ROOT.glob("include/**/*.h")
        for name in re.findall(r"LZ_BY_COUNT_\(\s*(\w+)", path.read_text())
    }
    assert len(shown) > 400
    assert declared - stems - {"LZ_API"} == shown - stems


def test_the_command_page_says_what_the_help_says(groff):
    page = words(page_text(1))
    assert "warning" not in page.partition("LAZULI(1)")[0]
    listed = lazuli("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    assert words(listed) in page
    for name in re.findall(r"^  (\w+)", listed, re.M):
        text = re.sub(r"^(Usage| *or):", "", lazuli(name, "--help").stdout, flags=re.M)
        assert words(text) in page


@pytest.mark.parametrize("section", [1, 3])
def test_a_page_names_every_environment_variable(groff, section):
    page = page_text(section)
    assert page.startswith(f"LAZULI({section})")
    read = set(re.findall(r'"(LAZULI_\w+)"', (ROOT / "runtime/system/options.c").read_text()))
    assert "LAZULI_DEVICE" in read
    assert read <= set(re.findall(r"^ +(LAZULI_\w+)", page.partition("ENVIRONMENT")[2], re.M))
