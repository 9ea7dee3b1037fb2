"""Keeps help(ridgez) to what a user needs to read.

help() shows a signature with all of its types, and every member that dir() lists for a class. For
Grey, that would be every method of a NumPy array. Type checkers read the source, so they still see
the types.
"""

from abc import ABCMeta
from collections.abc import Callable, Iterable
from inspect import Parameter, Signature, isfunction, signature
from typing import Any


def _without_types(function: Callable[..., Any]) -> list[Parameter]:
    parameters = signature(function).parameters.values()
    return [parameter.replace(annotation=Parameter.empty) for parameter in parameters]


def shorten_signatures(members: Iterable[Any]) -> None:
    """Leaves the types out of the signature of each function, and of each method of a class."""
    for member in members:
        if isinstance(member, Concise):
            shorten_signatures(getattr(member, name) for name in dir(member))
        elif isfunction(member):
            setattr(member, "__signature__", Signature(_without_types(member)))


class Concise(ABCMeta):
    """A class of this type lists only the public members that are new in ridgez.

    The dir() of an instance is not affected.
    """

    def __dir__(cls) -> list[str]:
        ours: set[str] = set()
        # The heading of a result's class has its fields already.
        hidden = set(getattr(cls, "__dataclass_fields__", ()))
        for base in cls.__mro__:
            (ours if isinstance(base, Concise) else hidden).update(vars(base))
        return sorted(name for name in ours - hidden if not name.startswith("_"))

    @property
    def __signature__(cls) -> Signature:
        constructor = getattr(cls, "__init__")
        if not isfunction(constructor):
            constructor = cls.__new__
        _, *parameters = _without_types(constructor)
        return Signature(parameters)
