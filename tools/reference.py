"""Writes the API reference, the manual pages and the lists of what each library offers.

They are checked in, so that a change to what users rely on shows in a commit's difference.
"""

import argparse
import difflib
import re
import subprocess
import sys
from pathlib import Path

import interface
import manual
import prelude
from headers import ROOT, Entry, Header, headers_read, paragraphs_of

PAGES = ROOT / "docs" / "reference"
NOTICE = "<!-- Written by ./dev reference, from {}. -->"
MARKUP = re.compile(
    r"""(?P<quoted> `[^`]*`)
      | (?P<page> docs/[\w/-]+\.md)
      | (?P<name> \b(?:lz|LZ|LAZULI|CL)_\w+ (?:\([^()\n]*\))?)
      | (?P<sign> [*<\\|] | ^[-+>\#])""",
    re.M | re.X,
)

INTRODUCTION = """\
# API reference

Every public function, macro and type, with its header's own words. [The C API](../api.md) is the
place to start.

A call that can fail is a macro, `lz_name(...)`, over an exported function, `lz_name_at(site, ...)`,
whose parameters give the types. The macro adds the caller's file and line, and takes an array or a
C number wherever the function has an `lz_operand`."""


def page_name(header: Header) -> str:
    return header.path.removeprefix("lazuli/").replace("/", "-").removesuffix(".h") + ".md"


def sentence(text: str) -> str:
    """Puts C's names in backquotes, and leaves Markdown nothing else to take for markup."""

    def marked(found: re.Match[str]) -> str:
        forms = {"quoted": "{0}", "page": "[{0}](../{1})", "name": "`{0}`", "sign": "\\{0}"}
        return forms[str(found.lastgroup)].format(found[0], found[0].removeprefix("docs/"))

    return MARKUP.sub(marked, text)


def blocks_of(prose: str) -> list[str]:
    return [f"```c\n{text}\n```" if code else sentence(text) for code, text in paragraphs_of(prose)]


def entry_blocks(entry: Entry) -> list[str]:
    if entry.title:
        return [f"## {sentence(entry.title)}", *blocks_of(entry.prose)]
    if not entry.code:
        return blocks_of(entry.prose)
    names = [
        name for name in entry.names if name.removesuffix("_at") not in set(entry.names) - {name}
    ]
    title = ", ".join(f"`{name}`" for name in names[:4]) + (", ..." if len(names) > 4 else "")
    code = "\n".join(entry.code)
    return [f"### {title}", f"```c\n{code}\n```", *blocks_of(entry.prose)]


def header_page(header: Header) -> str:
    blocks = [NOTICE.format(f"include/{header.path}"), f"# `{header.path}`"]
    blocks += blocks_of(header.prose)
    blocks += [block for entry in header.entries for block in entry_blocks(entry)]
    return "\n\n".join(blocks) + "\n"


def index_page(headers: list[Header]) -> str:
    rows = ["| Header | Holds |", "|---|---|"]
    rows += [f"| [`{h.path}`]({page_name(h)}) | {sentence(h.summary)} |" for h in headers]
    return "\n\n".join([NOTICE.format("the headers"), INTRODUCTION, "\n".join(rows)]) + "\n"


def symbols_of(library: Path) -> str:
    table = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    return "".join(sorted(f"{line.split()[-1]}\n" for line in table.splitlines()))


def library_of(header: Header) -> str:
    part = re.match(r"lazuli/(mpi|toolbox)\b", header.path)
    return f"liblazuli-{part[1]}" if part else "liblazuli"


def facts_of(library: str, headers: list[Header], known: Path) -> str:
    own = [header for header in headers if library_of(header) == library]
    compiler = "mpicc" if library.endswith("mpi") else "cc"
    return interface.facts_extend(known.read_text() if known.exists() else "", own, compiler)


def files_make(build: Path) -> dict[Path, str]:
    """An optional library that was not built keeps its list."""
    headers, command = headers_read(), build / "lazuli"
    version = subprocess.check_output([command, "--version"], text=True).split()[-1]
    shown = [header for header in headers if header.names or header is headers[0]]
    files = {PAGES / page_name(header): header_page(header) for header in shown}
    files[PAGES / "README.md"] = index_page(shown)
    files[ROOT / "docs/man/lazuli.1"] = manual.command_page(command, headers, version)
    files[ROOT / "docs/man/lazuli.3"] = manual.library_page(headers, version)
    for library in build.glob("liblazuli*.so"):
        files[ROOT / "tests/data/symbols" / f"{library.stem}.txt"] = symbols_of(library)
        facts = ROOT / "tests/data/interface" / f"{library.stem}.txt"
        files[facts] = facts_of(library.stem, headers, facts)
    return files


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--check", action="store_true", help="show what is stale; write nothing")
    options = parser.parse_args()
    if not options.check and prelude.HEADER.read_text() != prelude.header_text():
        prelude.HEADER.write_text(prelude.header_text())  # the pages are made from it
    wanted = dict.fromkeys(PAGES.glob("*.md"), "") | files_make(options.build.resolve())
    wanted[prelude.HEADER] = prelude.header_text()
    stale = False
    for path, text in wanted.items():
        old, name = path.read_text() if path.exists() else "", str(path.relative_to(ROOT))
        if old == text:
            continue
        stale = True
        if options.check:
            lines = (old.splitlines(keepends=True), text.splitlines(keepends=True))
            sys.stdout.writelines(difflib.unified_diff(*lines, name, name, n=0))
        elif text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            print(f"wrote {name}")
        else:
            path.unlink()
            print(f"removed {name}")
    if stale and options.check:
        print("If these changes are meant, run ./dev reference")
    return int(stale and options.check)


if __name__ == "__main__":
    sys.exit(main())
