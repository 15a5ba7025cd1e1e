"""Beyond NumPy: evaluating, explaining, loops of the graph, texts, and the user's OpenCL C."""

import html
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from . import _catalog, _context, _core, _trees
from ._core import ndarray
from ._creation import asarray
from ._functions import Function

State = TypeVar("State")


def evaluate(*arrays: Any) -> None:
    """Starts computing the arrays together, so that they share kernels. It does not wait."""
    _core.evaluate(*(leaf for leaf in _trees.leaves(arrays) if isinstance(leaf, ndarray)))


def wait(*arrays: Any, builds: bool = False) -> None:
    """Evaluates the arrays, and waits until the device has finished all its work.

    With `builds`, it also waits for the kernels that are being compiled in the background.
    """
    evaluate(*arrays)
    _core.synchronize()
    if builds:
        _core.await_builds()


@dataclass(frozen=True, repr=False)
class Explanation:
    text: str
    graphviz: str
    sources: tuple[str, ...]  # the OpenCL C of each kernel

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.text)}</pre>"


def explain(*arrays: ndarray, **named: ndarray) -> Explanation:
    """What evaluating the arrays would do. A computed one adds no work, and only gives its name."""
    given = {f"y{number}": each for number, each in enumerate(arrays)} | named
    return Explanation(*_core.explain({name: asarray(each) for name, each in given.items()}))


def run(text: str, /, *outputs: str, **inputs: Any) -> Any:
    """Builds the graph of a program in Lazuli's language: its last value, or the outputs named."""
    simple = {
        n: v if type(v) in (bool, int, float, complex) else asarray(v) for n, v in inputs.items()
    }
    results = _core.run(text, simple, outputs)
    return results if len(outputs) > 1 else results[0]


def _loop(
    step: Callable[[ndarray, Any], Any],
    test: Callable[[Any], Any] | None,
    bounds: tuple[int, int, int],
    state: Any,
) -> Any:
    def flatten(tree: Any) -> tuple[ndarray, ...]:
        return tuple(map(asarray, _trees.leaves(tree)))

    def body(index: ndarray, before: tuple[ndarray, ...]) -> tuple[ndarray, ...]:
        after = _trees.leaves_like(state, step(index, _trees.rebuild(state, before)))
        return tuple(map(_like, after, before))

    def condition(before: tuple[ndarray, ...]) -> tuple[ndarray]:
        assert test
        return (asarray(test(_trees.rebuild(state, before))),)

    return _trees.rebuild(state, _core.loop(body, test and condition, bounds, flatten(state)))


def _like(value: Any, model: ndarray) -> ndarray:
    return asarray(value, model.dtype if type(value) in (bool, int, float) else None)


def fori_loop(
    lower: int, upper: int, body: Callable[[ndarray, State], State], state: State, *, step: int = 1
) -> State:
    """`for i in range(lower, upper, step): state = body(i, state)`, as one loop of the graph.

    The body runs once, with a 0-d array for i. The state is an array, or tuples, lists and
    dictionaries of arrays, and each must keep its type and shape.
    """
    bounds = operator.index(lower), operator.index(upper), operator.index(step)
    final: State = _loop(body, None, bounds, state)
    return final


def while_loop(test: Callable[[State], Any], body: Callable[[State], State], state: State) -> State:
    """`while test(state): state = body(state)`, as one loop of the graph."""
    final: State = _loop(lambda _, before: body(before), test, (0, 0, 1), state)
    return final


def define(code: str, name: str | None = None) -> Function:
    """An elementwise function from OpenCL C, which fuses like a built-in one.

    It is the one of that name in the text, or else the last. `run` can call them all.
    """
    entries = map(_catalog.Entry._make, _core.builtins(_context.add_definition(code)))
    added = {entry.name: entry for entry in entries if entry.use == "added"}
    plain = re.sub(r"/\*.*?\*/|//[^\n]*", " ", code, flags=re.DOTALL)
    own = [word for word in re.findall(r"(\w+)\s*\([^(){};]*\)\s*\{", plain) if word in added]
    chosen = name or (own[-1] if own else None)
    if chosen not in added:
        raise ValueError(
            f"the text defines no function {f'named {name!r} ' * bool(name)}of numbers"
        )
    return Function(chosen, added[chosen])
