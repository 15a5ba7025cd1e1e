"""Reads the README and the pages under docs/: their prose, their headings and their examples."""

import re
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
GENERATED_PAGES = sorted(ROOT.glob("docs/reference/*.md"))
SETTINGS = ROOT / "tests" / "docs"
FENCED = re.compile(r"^```(\w*)\n(.*?)^```\n", re.S | re.M)


@dataclass
class Example:
    page: Path
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page.name}:{self.line}"


def examples(*languages):
    found = []
    for page in PAGES:
        text = page.read_text()
        for block in FENCED.finditer(text):
            found.append(Example(page, text.count("\n", 0, block.start()) + 1, *block.groups()))
    return [example for example in found if not languages or example.language in languages]


def prose_of(page):
    return FENCED.sub("", page.read_text())


def anchors_of(page):
    """As GitHub makes them from headings."""
    titles = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def program_of(example):
    """A whole C program. tests/docs/setting.h says how a fragment becomes one."""
    if "int main(" in example.text:
        return example.text
    outside = re.compile(r"^#include.*?\n|^static .*?^}\n", re.S | re.M)
    body = outside.sub("", example.text)
    own = SETTINGS / f"{example.page.stem}.h"
    arrays = [] if "\nlz_leave(" in body else re.findall(r"^lz_array (\w+) =", body, re.M)
    return "\n".join(
        [
            f'#include "{SETTINGS / "setting.h"}"',
            f'#include "{own}"' if own.exists() else "static void page_prepare(void) {}",
            *outside.findall(example.text),
            "static void example(void)\n{",
            body,
            *(f"array_compute({name});" for name in arrays),
            "}\n",
        ]
    )


def printed_by(example):
    """The comments that end the lines which print. Dots in one stand for any text."""
    return re.findall(r'^ *(?:f?printf|puts)\(.*; /\* "?(.*?)"? \*/$', example.text, re.M)


def commands_of(example):
    """Each command of a shell block, with the output that is shown below it."""
    text = example.text.replace("\\\n", " ")
    if example.language == "console":
        return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M)
    return [(line, "") for line in re.findall(r"(?:'[^']*'|#.*|[^\n])+", text)]
