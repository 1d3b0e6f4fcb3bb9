"""Whether two annotations clash. Whatever is in doubt does not."""

import re
from collections.abc import Mapping, Sequence
from numbers import Number
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, Required, Union, get_args, get_origin

from langchain_core.messages import BaseMessage

from autograder.graphs.audit.contract import is_model


def clash(one: Any, other: Any) -> bool:
    """Whether no value but None could be of both types."""
    pairs = [(a, b) for a in _options(one) for b in _options(other)]
    return bool(pairs) and all(_clash(a, b) for a, b in pairs)


def outer(hint: Any) -> Any:
    """The class of an annotation, without its arguments: `list` for `list[str] | None`."""
    options = _options(hint)
    return get_origin(options[0]) or options[0] if len(options) == 1 else Any


def item(hint: Any) -> Any:
    """What a list of this type holds."""
    arguments = [argument for option in _options(hint) for argument in get_args(option)]
    return arguments[0] if len(arguments) == 1 else Any


def type_name(hint: Any) -> str:
    names = [option.__name__ if isinstance(option, type) else str(option) for option in _options(hint)]
    return re.sub(r"(?:[\w<>]+\.)+(?=\w)", "", " | ".join(dict.fromkeys(names)))


def _options(hint: Any) -> list[Any]:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Annotated, Required, NotRequired):
        return _options(arguments[0])
    if origin in (Union, UnionType):
        return [option for argument in arguments for option in _options(argument)]
    if origin is Literal:
        return [type(value) for value in arguments if value is not None]
    return [] if hint is NoneType else [hint]


def _clash(one: Any, other: Any) -> bool:
    a, b = _kind(one), _kind(other)
    if a is None or b is None:
        return False
    if (a is str) != (b is str):
        return True  # a string is a sequence, but nobody means that
    if issubclass(a, b) or issubclass(b, a):
        mine, theirs = get_args(one), get_args(other)
        return len(mine) == len(theirs) and any(map(clash, mine, theirs))
    if is_model(a) and is_model(b):
        return a.__name__ != b.__name__  # running a cell again defines its classes again
    return not ((a is Mapping and is_model(b)) or (b is Mapping and is_model(a)))


def _kind(hint: Any) -> type | None:
    """A class that stands for all those that can take its place in practice; None if anything can."""
    cls = get_origin(hint) or hint
    if not isinstance(cls, type) or cls in (Any, object) or getattr(cls, "_is_protocol", False):
        return None
    return next(
        (kind for kind in (str, Number, BaseMessage, Mapping, Sequence) if issubclass(cls, kind)), cls
    )
