"""Reads the public headers as a manual: prose from their comments, and what a caller may name."""

import re
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INCLUDE = ROOT / "include"

COMMENT = r"/\*.*?\*/"
PRIVATE = r"\b(?:lz|LZ)_\w*_\b"


@dataclass
class Entry:
    """A comment and the declarations below it. A heading has a title, and no declarations."""

    title: str = ""
    prose: str = ""
    code: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)


@dataclass
class Header:
    path: str
    prose: str
    entries: list[Entry]

    @property
    def summary(self) -> str:
        """The first sentence."""
        paragraph = " ".join(self.prose.split("\n\n")[0].split())
        return re.split(r"(?<=\.) ", paragraph)[0].rstrip(":.") + "."

    @property
    def names(self) -> list[str]:
        return [name for entry in self.entries for name in entry.names]


def prose_of(comment: str) -> str:
    lines = comment.strip()[2:-2].split("\n")
    rest = [re.sub(r"^\s*\*? ?", "", line).rstrip() for line in lines[1:]]
    return "\n".join([lines[0].strip(), *rest]).strip()


def paragraphs_of(prose: str) -> list[tuple[bool, str]]:
    """Each with whether it is code, which a comment indents by four."""
    found: list[tuple[bool, str]] = []
    for paragraph in filter(None, prose.split("\n\n")):
        is_code = all(line.startswith("    ") for line in paragraph.split("\n"))
        text = re.sub(r"^    ", "", paragraph, flags=re.M) if is_code else paragraph
        if is_code and found and found[-1][0]:
            text = found.pop()[1] + "\n\n" + text
        found.append((is_code, text))
    return found


def is_whole(piece: str) -> bool:
    """Whether these lines end a comment, a directive or a declaration."""
    bare = re.sub(COMMENT, "", piece, flags=re.S).strip()
    if "/*" in bare or bare.endswith("\\"):
        return False
    if not bare or bare.startswith("#") or re.match(PRIVATE + r"($|\(.*\)$)", bare, re.S):
        return True
    return bare.count("{") == bare.count("}") and bare.endswith((";", "}"))


def pieces_of(text: str) -> list[str]:
    """Comments, directives and declarations; an empty piece is a blank line."""
    pieces, lines = [], []
    for line in text.split("\n"):
        lines.append(line)
        if is_whole("\n".join(lines)):
            pieces.append("\n".join(lines))
            lines = []
    return pieces


def declaration_of(piece: str) -> tuple[str, str] | None:
    """The name that the piece declares, and how to show it; None if that is private."""
    bare = re.sub(COMMENT, "", piece, flags=re.S).strip()
    if macro := re.match(r"#define (\w+)(\([^)]*\))?", bare):
        hidden = re.search(PRIVATE, bare) or "\n" in bare
        name, shown = macro[1], re.sub(r"\s*\\\n\s*", " ", macro[0]) if hidden else piece
    elif bare.startswith("#"):
        return None
    elif bare.startswith(("typedef", "enum")):
        found = re.search(r"(\w+)\)?\([^{}]*\);$|(\w+);$|\{\s*(\w+)", bare.split("}")[-1])
        found = found or re.search(r"\{\s*(\w+)", bare)
        name, shown = (found[found.lastindex or 0] if found else ""), piece
    elif function := re.search(r"(\w+)[(\[;]", bare):
        prefix = re.match(r"(LZ_API |static inline )?", piece)
        width = prefix.end() if prefix else 0
        name = function[1]
        shown = re.sub(r"\s*\{.*", ";", piece[width:], flags=re.S).replace("\n" + " " * width, "\n")
    else:
        return None
    public = re.fullmatch(r"(lz|LZ)_\w*[^_]", name) and name != "LZ_API"
    return (name, shown) if public else None


def entries_tidy(entries: list[Entry]) -> list[Entry]:
    """Joins what has no comment to the words that it belongs with, and drops empty sections."""
    kept: list[Entry] = []
    for entry in entries:
        last = kept[-1] if kept else Entry(title="the top")
        if entry.code and not entry.prose and not last.title and not (last.prose and last.code):
            last.code += entry.code
            last.names += entry.names
        else:
            kept.append(entry)
    while kept and not kept[-1].code:
        kept.pop()
    return kept


def entries_of(pieces: list[str]) -> list[Entry]:
    entries, seen = [Entry()], set()
    for piece in pieces:
        if re.fullmatch(COMMENT, piece, re.S) and piece.count("/*") == 1:
            prose = prose_of(piece)
            if heading := re.match(r"---- (.*?) ----\s*", prose):
                entries += [Entry(heading[1], prose[heading.end(1) + 5 :].strip("\n")), Entry()]
            elif not prose.startswith(("clang-format", "NOLINT")):
                entries.append(Entry(prose=prose))
        elif not piece.strip():
            entries.append(Entry())
        elif (declared := declaration_of(piece)) and declared[0] not in seen:
            seen.add(declared[0])
            entries[-1].names.append(declared[0])
            entries[-1].code.append(re.sub(r" */\* NOLINT.*?\*/", "", declared[1]))
        elif not entries[-1].code and not re.match(r"#\s*(if|else|endif)", piece):
            # A comment above something private is for those who maintain the header.
            entries[-1].prose = ""
    return entries_tidy([entry for entry in entries if entry.title or entry.prose or entry.code])


def header_read(path: Path) -> Header:
    first, *rest = pieces_of(path.read_text())
    if not first.startswith("/*"):
        raise SystemExit(f"{path} should start with a comment that says what it is for")
    return Header(path.relative_to(INCLUDE).as_posix(), prose_of(first), entries_of(rest))


def headers_read() -> list[Header]:
    """lazuli.h, the rest of the core, and then those in folders of their own."""
    paths = sorted(INCLUDE.rglob("*.h"), key=lambda path: (len(path.parts), path))
    return [header_read(path) for path in paths]
