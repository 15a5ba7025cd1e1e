"""Tuples, lists and dictionaries of arrays, such as the state of a loop."""

from collections.abc import Iterable, Iterator
from typing import Any


def leaves(tree: Any) -> list[Any]:
    return leaves_like(tree, tree)


def leaves_like(model: Any, tree: Any) -> list[Any]:
    """The leaves of a tree that must have the model's structure, in the model's order."""
    if isinstance(model, dict):
        if not isinstance(tree, dict) or tree.keys() != model.keys():
            raise TypeError(f"expected a dictionary with the keys {list(model)}")
        model, tree = list(model.values()), [tree[key] for key in model]
    if not isinstance(model, tuple | list):
        return [tree]
    if not isinstance(tree, tuple | list) or len(tree) != len(model):
        raise TypeError(f"expected a tuple or a list of {len(model)} items")
    return [leaf for pair in zip(model, tree, strict=True) for leaf in leaves_like(*pair)]


def rebuild(model: Any, items: Iterable[Any]) -> Any:
    """The model's structure, with other leaves."""
    return _fill(model, iter(items))


def _fill(model: Any, items: Iterator[Any]) -> Any:
    if isinstance(model, dict):
        return {key: _fill(part, items) for key, part in model.items()}
    if not isinstance(model, tuple | list):
        return next(items)
    parts = [_fill(part, items) for part in model]
    return getattr(model, "_make", type(model))(parts)
