"""Values nested in tuples and dataclasses, such as a complex number and its derivatives."""

import dataclasses
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

Tree = TypeVar("Tree")


def map_leaves(function: Callable[..., Any], tree: Any, *others: Any) -> Any:
    """A tree of the same shape, holding `function` of the leaves that correspond."""
    if isinstance(tree, tuple):
        return tuple(map_leaves(function, *branches) for branches in zip(tree, *others, strict=True))
    if dataclasses.is_dataclass(tree) and not isinstance(tree, type):
        names = [field.name for field in dataclasses.fields(tree)]
        return type(tree)(*map_leaves(function, *(tuple(getattr(t, name) for name in names) for t in (tree, *others))))
    return function(tree, *others)


def leaves(tree: Any) -> list[Any]:
    found: list[Any] = []
    map_leaves(found.append, tree)
    return found


def refilled(tree: Tree, values: Iterable[Any]) -> Tree:
    """The inverse of `leaves`."""
    supply = iter(values)
    return map_leaves(lambda _: next(supply), tree)
