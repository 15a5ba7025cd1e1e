#!/usr/bin/env python3
"""Removes from unsupported.h what compat/ now defines, and lists the rest in the docs."""

import re
from pathlib import Path

HERE = Path(__file__).resolve().parent
TABLE = HERE / "unsupported.h"
PAGE = HERE.parent / "docs" / "arrayfire.md"
HEADER = "| Area | Functions |\n|---|---|\n"


def names_in(text: str) -> list[str]:
    return re.findall(r"^\w+\((af_\w+)\)$", text, re.MULTILINE)


def main() -> None:
    sources = "".join(path.read_text() for path in HERE.rglob("*.c"))
    defined = set(re.findall(r"^(?:af_err |[A-Z_]+\()(af_\w+)[(,]", sources, re.MULTILINE))
    opening, *areas = TABLE.read_text().strip().split("\n\n")
    kept, rows = [opening], ""
    for area in areas:
        title, *lines = area.split("\n")
        rest = "\n".join(line for line in lines if not defined.intersection(names_in(line)))
        if rest:
            kept.append(f"{title}\n{rest}")
            rows += f"| {title.strip('/* ')} | {', '.join(f'`{n}`' for n in names_in(rest))} |\n"
    TABLE.write_text("\n\n".join(kept) + "\n")
    before, _, after = PAGE.read_text().partition(HEADER)
    PAGE.write_text(before + HEADER + rows + re.sub(r"\A(?:\|.*\n)*", "", after))


if __name__ == "__main__":
    main()
