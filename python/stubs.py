"""Writes the stubs of the modules that take their functions from the built library.

Usage: stubs.py EXTENSION FOLDER
"""

import ast
import importlib.util
import inspect
import re
import sys
from pathlib import Path
from typing import Any

SOURCES = Path(__file__).parent / "lazuli"
HEADING = '''"""Written by the build, from the library's own list of its functions."""

from typing import Any

from ._core import ndarray as _Array
'''
# These give something other than one array, for some arguments at least.
VARIED = """average broadcast_arrays broadcast_shapes copyto diag_indices diag_indices_from divmod
fill_diagonal frexp gradient histogram histogram2d histogramdd indices intersect1d iscomplexobj
isrealobj ix_ linspace lstsq lu lu_factor meshgrid modf ndim nonzero place put put_along_axis
putmask shape size top_k tril_indices tril_indices_from triu_indices triu_indices_from unique
unravel_index where"""
SUBSCRIPTED = ("c_", "mgrid", "ogrid", "r_")


def load(name: str, path: Path) -> Any:
    """The package itself cannot be imported here, since the build has no NumPy."""
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class Spelling(str):
    __repr__ = str.__str__


def declaration(name: str, entry: Any) -> str:
    if entry.arity > 0:
        return f"{name}: ufunc"
    if name in SUBSCRIPTED:
        return f"{name}: Any"
    parameters = [
        p.replace(annotation=Spelling("Any")) for p in entry.signature.parameters.values()
    ]
    result = Spelling("Any" if entry.fields or name in VARIED.split() else "_Array")
    return f"def {name}{inspect.Signature(parameters, return_annotation=result)}: ..."


def own_declarations(source: Path) -> dict[str, str]:
    """What the module imports or assigns for its users, by name."""
    found = {}
    for node in ast.parse(source.read_text()).body:
        if isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            for alias in node.names:
                if not alias.asname and not re.match("_[a-z]", alias.name):
                    found[alias.name] = f"from {module} import {alias.name} as {alias.name}"
                elif alias.asname == "__version__":
                    found[alias.asname] = "__version__: str"
        elif isinstance(node, ast.Assign) and (name := ast.unparse(node.targets[0])) != "__all__":
            found[name] = f"{name}: Any"
    return found


def main() -> None:
    core = load("lazuli._core", Path(sys.argv[1]))
    catalog = load("catalog", SOURCES / "_catalog.py")
    functions = catalog.functions_by_name(catalog.read_entries(core))
    for module, stem in [("", "__init__"), ("linalg", "linalg"), ("fft", "fft")]:
        declared = own_declarations(SOURCES / f"{stem}.py")
        for whole, entry in sorted(functions.items()):
            owner, _, name = whole.rpartition(".")
            if owner == module:
                declared.setdefault(name, declaration(name, entry))
        Path(sys.argv[2], f"{stem}.pyi").write_text("\n".join([HEADING, *declared.values(), ""]))


if __name__ == "__main__":
    main()
