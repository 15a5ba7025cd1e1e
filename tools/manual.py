"""The manual pages: lazuli(1) from the command's help, and lazuli(3) from the headers."""

import re
import subprocess
from pathlib import Path

from headers import Header, paragraphs_of

NOTICE = '.\\" Written by ./dev reference, from {}.'

COMMAND_DESCRIPTION = """\
Lazuli evaluates array programs, written in a subset of Python with NumPy's names and no prefix. It
fuses their operations into OpenCL kernels, which it builds once and keeps in a cache on disk.
After any command, --help shows its part of this page."""

COMMAND_ENDING = """\
.SH FILES
.TP
.IR $XDG_CACHE_HOME/lazuli " or " \\(ti/.cache/lazuli
The kernel cache.
.SH EXIT STATUS
0 for success, 1 for a failure, and 2 for wrong usage or a wrong program.
.SH SEE ALSO
.BR lazuli (3)"""

LIBRARY_SYNOPSIS = """\
.SH NAME
lazuli \\- lazy array math for C, fused into OpenCL kernels
.SH SYNOPSIS
.nf
.B #include <lazuli.h>
.PP
cc app.c $(pkg\\-config \\-\\-cflags \\-\\-libs lazuli)
.fi"""


def escaped(text: str) -> str:
    for plain, special in zip(
        "\\-'`^~", (r"\e", r"\-", r"\(aq", r"\(ga", r"\(ha", r"\(ti"), strict=True
    ):
        text = text.replace(plain, special)
    return re.sub(r"^\.", r"\\&.", text, flags=re.M)


def example(text: str) -> str:
    return f".RS 2\n.EX\n{escaped(text)}\n.EE\n.RE"


def term(name: str, meaning: str) -> str:
    return f".TP\n\\fB{escaped(name)}\\fR\n{escaped(' '.join(meaning.split()))}"


def heading(section: int, version: str, sources: str) -> list[str]:
    manual = {1: "User Commands", 3: "Library Functions"}[section]
    title = f'.TH LAZULI {section} "" "Lazuli {version}" "{manual}"'
    return [NOTICE.format(sources), title, ".nh", ".ad l"]


def environment(headers: list[Header]) -> list[str]:
    """The comment on an option starts with its variable, if it has one."""
    code = "\n".join(text for header in headers for entry in header.entries for text in entry.code)
    lines = [".SH ENVIRONMENT"]
    for name, meaning in re.findall(r"/\* (LAZULI_[\w=]+): (.*?)\*/", code, re.S):
        meaning = re.sub(r"\n\s*\*", " ", meaning)
        lines.append(term(name, meaning[0].upper() + meaning[1:]))
    return lines


# ---- lazuli(1) ----


def table(block: str) -> list[str]:
    """Rows are indented by two. Most meanings start after a gap, and all in the same column."""
    rows = re.split(r"\n(?=  \S)", block)
    gaps = [gap.end() for row in rows if (gap := re.match(r"  \S.*?\s\s+", row.split("\n")[0]))]
    if not gaps:
        return [example(re.sub(r"^  ", "", block, flags=re.M))]
    lines = []
    for row in rows:
        gap = re.match(r"  \S.*?(\s\s+|$)", row)
        column = gap.end() if gap and gap[1] else row.find(" ", min(gaps) - 1) % (len(row) + 1)
        lines.append(term(row[:column].strip(), row[column:]))
    return lines


def command_section(name: str, text: str) -> list[str]:
    usage, _, rest = text.partition("\n\n")
    forms = re.split(r"\s*(?:Usage:|or:)?\s+(?=lazuli )", usage)[1:]
    lines = [f".SS lazuli {name}"]
    lines += [f"\\fB{escaped(' '.join(form.split()))}\\fR\n.br" for form in forms]
    for paragraph in rest.strip().split("\n\n"):
        for block in re.findall(r"(?:^ .*\n?)+|(?:^\S.*\n?)+", paragraph, re.M):
            block = block.rstrip()
            if not block.startswith(" "):
                lines += [".PP", escaped(block)]
            elif paragraph.startswith("Example"):
                lines.append(example(re.sub(r"^  ", "", block, flags=re.M)))
            else:
                lines += table(block)
    return lines


def command_page(command: Path, headers: list[Header], version: str) -> str:
    def help_of(*words: str) -> str:
        return subprocess.check_output([command, *words, "--help"], text=True)

    listed = help_of().split("Commands:\n")[1].split("\n\n")[0]
    lines = heading(1, version, "the command's help and lazuli/context.h")
    lines += [".SH NAME", "lazuli \\- fuse array math into OpenCL kernels, and run them"]
    lines += [".SH SYNOPSIS", ".B lazuli", ".IR COMMAND \\ [ ARGUMENT ]...", ".br"]
    lines += [".BR lazuli\\ \\-\\-help \\ |\\  \\-\\-version"]
    lines += [".SH DESCRIPTION", escaped(COMMAND_DESCRIPTION), *table(listed), ".SH COMMANDS"]
    for name in re.findall(r"^  (\w+)", listed, re.M):
        lines += command_section(name, help_of(name))
    return "\n".join([*lines, *environment(headers), COMMAND_ENDING, ""])


# ---- lazuli(3) ----


def library_page(headers: list[Header], version: str) -> str:
    lines = [*heading(3, version, "the headers"), LIBRARY_SYNOPSIS, ".SH DESCRIPTION"]
    for number, (is_code, text) in enumerate(paragraphs_of(headers[0].prose)):
        lines += [".PP"] * (number > 0) + [example(text) if is_code else escaped(text)]
    lines += [".SH HEADERS", "Each describes its calls in full."]
    for header in headers[1:]:
        calls = [name for name in header.names if name.islower() and not name.endswith("_at")]
        if calls:
            lines += [
                term(header.path, header.summary),
                ".br",
                ", ".join(f"\\%{name}" for name in calls),
            ]
    return "\n".join([*lines, *environment(headers), ".SH SEE ALSO", ".BR lazuli (1)", ""])
