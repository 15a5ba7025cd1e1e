"""Derivatives of Python's functions."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

from . import _context, _core, _host, _trees
from ._creation import asarray
from ._functions import FUNCTIONS


@contextlib.contextmanager
def keep_history() -> Iterator[None]:
    """In this block, a derivative may pass through arrays that have been evaluated."""
    history = _core.keep_history()
    _context.histories.append(None)
    try:
        yield
    finally:
        _context.histories.pop()
        del history


@contextlib.contextmanager
def _watching(variables: tuple[Any, ...]) -> Iterator[None]:
    def depends(x: Any) -> bool:
        return bool(FUNCTIONS["depends_on"](x, variables))

    token = _host.WATCHERS.set((*_host.WATCHERS.get(), depends))
    try:
        yield
    finally:
        _host.WATCHERS.reset(token)


def _variable(value: Any) -> Any:
    """An array unlike any other, through which an outer derivative still passes."""
    x = asarray(value)
    return FUNCTIONS["with_slope"](FUNCTIONS["stop_gradient"](x), x, 1)


def value_and_grad(
    function: Callable[..., Any], argnums: int | tuple[int, ...] = 0
) -> Callable[..., tuple[Any, Any]]:
    """A function that gives both the loss and its derivative by the arguments at those places."""
    places = (argnums,) if isinstance(argnums, int) else tuple(argnums)

    @functools.wraps(function)
    def both(*arguments: Any, **keywords: Any) -> tuple[Any, Any]:
        chosen = tuple(arguments[place] for place in places)
        with keep_history():
            variables = tuple(map(_variable, _trees.leaves(chosen)))
            # The function may write to what it is given.
            given = _trees.rebuild(chosen, (variable.copy() for variable in variables))
            passed = list(arguments)
            for place, argument in zip(places, given, strict=True):
                passed[place] = argument
            with _watching(variables):
                loss = function(*passed, **keywords)
            slopes = _trees.rebuild(chosen, FUNCTIONS["grad"](loss, variables))
        return loss, slopes[0] if isinstance(argnums, int) else slopes

    return both


def grad(subject: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """`grad(function, argnums=0)` is the function's derivative, and `grad(loss, x)` the array's."""
    if not callable(subject):
        return FUNCTIONS["grad"](subject, *arguments, **keywords)
    both = value_and_grad(subject, *arguments, **keywords)
    return functools.wraps(subject)(lambda *given, **named: both(*given, **named)[1])
