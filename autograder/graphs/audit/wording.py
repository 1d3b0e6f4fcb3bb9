"""Names in the sentences of a finding."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

from autograder.prose import joined, quoted

_NAMES_SHOWN = 6
LET_THROUGH = (
    "Catch only the errors that you expect, or put `except GraphBubbleUp: raise` before `except Exception`."
)


def some_of(names: Iterable[object]) -> str:
    """Like `quoted`, for names that are only background: a long list is cut."""
    words = [f"`{name}`" for name in names]
    if len(words) > _NAMES_SHOWN + 1:
        words[_NAMES_SHOWN:] = [f"{len(words) - _NAMES_SHOWN} more"]
    return joined(words)


def with_suggestion(wrong: Iterable[object], right: Collection[str], fix: str) -> str:
    """`fix`, after the names that the wrong ones may be misspellings of."""
    close = [match for name in wrong for match in get_close_matches(str(name), right, n=1, cutoff=0.7)]
    return f"Did you mean {quoted(dict.fromkeys(close))}? If not, {fix[0].lower()}{fix[1:]}" if close else fix
