"""States what compiled programs rely on, as C expressions that must stay true.

The list only ever grows: a fact that a later header contradicts stays, and fails its test.
"""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from headers import COMMENT, INCLUDE, Header

# The library allocates these and hands out pointers, so they can grow without a size.
ALLOCATED = r"lz_(cache_entry|device_\w+|explain\w+|explanation|mpi|mpi_split|platform_info"
ALLOCATED += r"|profile\w*|property)"


def declarations_of(header: Header) -> Iterator[str]:
    for entry in header.entries:
        for code in entry.code:
            yield " ".join(re.sub(COMMENT, "", code, flags=re.S).split())


def fields_of(body: str) -> list[str]:
    """A union counts as one field."""
    plain = re.sub(r"\{.*\}", "", body)
    plain = re.sub(r"\(\*(\w+)\)\([^)]*\)", r"\1", plain)
    return re.findall(r"(\w+)(?:\[[^]]*\])? ?[,;]", plain)


def struct_measures(name: str, body: str) -> Iterator[str]:
    grows = body.startswith("size_t size;") or re.fullmatch(ALLOCATED, name)
    yield f"sizeof({name}) {'>=' if grows else '=='}"
    for field in fields_of(body):
        yield f"offsetof({name}, {field}) =="
        yield f"sizeof((({name} *)0)->{field}) =="


def measures_of(code: str) -> Iterator[str]:
    """Comparisons that lack their number."""
    if struct := re.fullmatch(r"typedef struct (\w+) \{ (.*) \} \w+;", code):
        yield from struct_measures(struct[1], struct[2])
    elif code.startswith("typedef enum"):
        yield from (f"{name} ==" for name in re.findall(r"(\w+) =", code))
    elif number := re.fullmatch(r"#define (?!LZ_VERSION)(\w+) \(?-?\d+U?\)?", code):
        yield f"{number[1]} =="


def type_fact(code: str) -> str | None:
    found = re.fullmatch(r"(typedef )?([\w *]+?)\b(lz_\w+)\((.*)\);", code)
    if not found:
        return None
    subject = f"({found[3]} *)0" if found[1] else f"&{found[3]}"
    # Without their names, so that a parameter can be given a better one.
    parameters = re.sub(r"(?<=[\w*]) ?\b\w+(?=,|$)", "", found[4])
    return f"_Generic({subject}, {found[2]}(*)({parameters}): 1)"


def measures_take(headers: list[Header], measures: list[str], compiler: str) -> list[str]:
    calls = "".join(f'printf("%lld\\n", (long long)({measure[:-3]}));\n' for measure in measures)
    includes = "".join(f"#include <{header.path}>\n" for header in headers)
    source = f"#include <stdio.h>\n{includes}int main(void) {{\n{calls}}}\n"
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "measure"
        command = [compiler, "-I", str(INCLUDE), "-x", "c", "-", "-o", str(program)]
        subprocess.run(command, input=source, text=True, check=True)
        numbers = subprocess.check_output([program], text=True).split()
    return [f"{measure} {number}" for measure, number in zip(measures, numbers, strict=True)]


def subject_of(fact: str) -> str:
    return fact.partition(",")[0] if fact.startswith("_Generic") else fact.rsplit(" ", 2)[0]


def facts_extend(known: str, headers: list[Header], compiler: str) -> str:
    """The known facts, and those about whatever they do not mention yet."""
    codes = [code for header in headers for code in declarations_of(header)]
    measures = [measure for code in codes for measure in measures_of(code)]
    facts = [*measures_take(headers, measures, compiler), *filter(None, map(type_fact, codes))]
    subjects = set(map(subject_of, known.splitlines()))
    return known + "".join(f"{fact}\n" for fact in facts if subject_of(fact) not in subjects)
