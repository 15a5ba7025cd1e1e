"""From a Python function to a text that C can run.

Lazuli's language is a subset of Python, so the text is the function's own source, with that of the
functions that it calls, and the values of the global names that they read.
"""

import ast
import builtins
import inspect
import os
import textwrap
from collections.abc import Callable
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from . import _context, _host
from ._command import command_run
from ._core import ndarray
from ._creation import asarray
from ._errors import UsageError
from ._functions import FUNCTIONS
from ._programs import run

MOST_CONSTANT_ELEMENTS = 1 << 14
SAMPLE_EXTENT = 5


class Translator(ast.NodeTransformer):
    """Rewrites one function, and adds whatever it refers to among the definitions."""

    def __init__(self, function: Any, definitions: dict[str, tuple[Any, str]]) -> None:
        self.definitions = definitions
        self.function = function
        cells = (cell.cell_contents for cell in function.__closure__ or ())
        self.outside = function.__globals__ | dict(
            zip(function.__code__.co_freevars, cells, strict=True)
        )
        self.local = set(function.__code__.co_varnames + function.__code__.co_cellvars)

    def translate(self, name: str) -> str:
        try:
            tree = ast.parse(textwrap.dedent(inspect.getsource(self.function))).body[0]
        except (OSError, SyntaxError):
            tree = None
        if not isinstance(tree, ast.FunctionDef) or tree.decorator_list:
            raise UsageError(f"{name} must be a plain `def` in a file or a notebook, to be saved")
        for node in ast.walk(tree):
            if isinstance(node, ast.arg):
                node.annotation = None
                self.local.add(node.arg)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self.local.add(node.id)
            elif isinstance(node, ast.FunctionDef):
                node.returns = None
        tree.name = name
        return ast.unparse(self.generic_visit(tree))

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id in self.local or node.id not in self.outside:
            return node
        value = self.outside[node.id]
        if own := language_name(value):
            return ast.Name(own)
        if node.id not in self.definitions:
            self.definitions[node.id] = value, ""  # a function may call itself
            text = definition(node.id, value, self.definitions)
            del self.definitions[node.id]
            self.definitions[node.id] = value, text
        elif self.definitions[node.id][0] is not value:
            raise UsageError(f"'{node.id}' means different things in two functions: rename one")
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        root, *path = ast.unparse(node).split(".")
        value = None if root in self.local else self.outside.get(root)
        if not isinstance(value, ModuleType) or not all(map(str.isidentifier, path)):
            return self.generic_visit(node)
        for name in path:
            value = getattr(value, name)
        return ast.Name(language_name(value) or f"({literal(ast.unparse(node), value)})")


def language_name(value: Any) -> str | None:
    """How a program spells one of Lazuli's functions or NumPy's, if this is one."""
    if isinstance(value, type) and issubclass(value, np.generic):
        return f"np.{np.dtype(value).name}"
    name = getattr(value, "__qualname__", None) or getattr(value, "__name__", "")
    module = getattr(value, "__module__", None) or ""
    if module.partition(".")[0] not in ("numpy", "lazuli") or not callable(value):
        return None
    name = f"{module[6:]}.{name}" if module in ("numpy.linalg", "numpy.fft") else name
    entry = FUNCTIONS[name]._entry if name in FUNCTIONS else None
    return f"np.{name}" if entry and entry.use != "added" else entry.name if entry else name


def literal(name: str, value: Any) -> str:
    if isinstance(value, ndarray | np.ndarray | np.generic):
        if value.size > MOST_CONSTANT_ELEMENTS:
            raise UsageError(f"'{name}' has {value.size} elements: make it a parameter")
        return f"np.array({literal(name, value.tolist())}, np.{value.dtype.name})"
    if isinstance(value, tuple | list):
        items = "".join(f"{literal(name, item)}, " for item in value)
        return f"({items})" if isinstance(value, tuple) else f"[{items}]"
    if isinstance(value, complex):
        return f"complex({literal(name, value.real)}, {literal(name, value.imag)})"
    if isinstance(value, float) and not np.isfinite(value):
        return f"float('{value}')"
    if value is None or isinstance(value, int | float | str):
        return repr(value)
    if isinstance(value, np.dtype):
        return f"np.{value.name}"
    raise UsageError(f"'{name}' is a {type(value).__name__}, which Lazuli's language lacks")


def definition(name: str, value: Any, definitions: dict[str, tuple[Any, str]]) -> str:
    if isinstance(value, FunctionType):
        return Translator(value, definitions).translate(name)
    return f"{name} = {literal(name, value)}"


def declare(given: Any) -> str:
    if isinstance(given, str):
        return given
    if type(given) in (int, float, complex):
        return type(given).__name__
    example = asarray(given)
    return f"{example.dtype.name}[{', '.join(map(str, example.shape)) or '()'}]"


def sample(given: Any, random: np.random.Generator) -> Any:
    """An example as it is; for a declaration, numbers that most functions take."""
    if not isinstance(given, str):
        return given if type(given) in (int, float, complex) else asarray(given, copy=True)
    if given in ("int", "float", "complex"):
        return getattr(builtins, given)(2)
    dtype, _, extents = given.partition("[")
    words = [word.strip() for word in extents.strip("]() ").split(",") if word.strip()]
    shape = [int(word) if word.isdigit() else SAMPLE_EXTENT for word in words]
    return _host.upload(random.uniform(0.5, 2, shape), dtype)


def save_function(
    function: Callable[..., Any],
    path: str | os.PathLike[str],
    /,
    *,
    bundle: str | os.PathLike[str] | None = None,
    **inputs: Any,
) -> str:
    """Writes the function as a program for `lz_parse`, and its kernels to a bundle. Gives the text.

    Each input is an example, or a declaration such as "float32[n, 768]" or "float". The result is
    the program's last value; several are named y0, y1 and so on. Before anything is written, the
    text is run beside the function, and must agree with it.
    """
    name = getattr(function, "__name__", "function")
    if not isinstance(function, FunctionType):
        raise UsageError(f"{name} must be a plain `def` in a file or a notebook, to be saved")
    definitions: dict[str, tuple[Any, str]] = {name: (function, "")}
    own = Translator(function, definitions).translate(name)
    if clashes := inputs.keys() & definitions.keys():
        raise UsageError(f"{sorted(clashes)} name both inputs and global variables: rename one")

    def arguments() -> dict[str, Any]:
        random = np.random.default_rng(0)
        return {parameter: sample(given, random) for parameter, given in inputs.items()}

    expected = function(**arguments())
    is_tuple = isinstance(expected, tuple)
    outputs = [f"y{i}" for i in range(len(expected))] if is_tuple else ["y"]
    call = f"{', '.join(outputs)}{',' * is_tuple} = {name}({', '.join(f'{n}={n}' for n in inputs)})"
    declarations = "\n".join(
        f"{parameter}: {declare(given)}" for parameter, given in inputs.items()
    )
    ending = call + f"\nevaluate({', '.join(outputs)})" * is_tuple
    parts = [declarations, *(text for _, text in definitions.values() if text), own, ending]
    text = "\n\n".join(parts) + "\n"

    results = run(text, *outputs, **arguments())
    pairs = zip(
        results if len(outputs) > 1 else [results],
        expected if is_tuple else [expected],
        strict=True,
    )
    for result, wanted in ((np.asarray(a), np.asarray(b)) for a, b in pairs):
        tolerance = np.finfo(wanted.dtype).eps ** 0.5 if wanted.dtype.kind in "fc" else 0
        scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=0) if tolerance else 0
        alike = result.dtype == wanted.dtype and result.shape == wanted.shape
        if not (
            alike and np.allclose(result, wanted, tolerance, tolerance * scale, equal_nan=True)
        ):
            raise UsageError(
                f"{name} means something else in Lazuli's language, where a write to a view leaves "
                "its array alone, and min, max and sum are NumPy's"
            )
    Path(path).write_text(text, "utf-8")
    if bundle is not None:
        fast = _context.current_options().get("fast_math", False)
        command_run(
            "warm",
            Path(path).absolute(),
            "--bundle",
            Path(bundle).absolute(),
            *["--math", "fast"] * fast,
        )
    return text
