"""Predict the keys on each side of a boundary."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from autograder.checks import Cause, Exercise, NotAttempted, Run, look_at, names, show

who_sees_what = Exercise(
    "who-sees-what",
    takes={"choices": dict},
    hints=[
        "Follow one key at a time. To be present, it must be listed in that graph's state, and have a value.",
        "`COMMISSION` meets the parent's state first, and a step's return value meets its own graph's state first. "
        "What is dropped there never reaches the boundary.",
    ],
    why="The parent drops `outline` from its input, and nobody gives `tone` a value, so only `topic` enters the "
    "child. The child drops the `audience` that `write_draft` returns, then hands back all it has, the unchanged "
    "`topic` included. The parent keeps `topic` and `draft`, and still has its own `audience`: children.",
)

_NO_TONE = "both states list `tone`, but nothing gave it a value, and a key with no value is absent"
_NO_AUDIENCE = "`WriterState` does not list `audience`, so it stays with the parent"
_NO_DRAFT = "`draft` has no value until `write_draft` has run"
_TOPIC_ENTERS = "`topic` has a value and both states list it, so every step of the child receives it"


@who_sees_what.criterion()
def first_step(choices: dict[str, Any]) -> None:
    """The keys that `make_outline` receives."""
    absent = {
        "outline": "the input goes to the parent first, which has no `outline` and drops it",
        "audience": _NO_AUDIENCE,
        "draft": _NO_DRAFT,
    }
    _compare(choices, "make_outline receives", {"topic": _TOPIC_ENTERS}, absent)


@who_sees_what.criterion()
def second_step(choices: dict[str, Any]) -> None:
    """The keys that `write_draft` receives."""
    present = {
        "topic": _TOPIC_ENTERS,
        "outline": "`make_outline` has just written `outline`, and the child's steps share its private keys",
    }
    _compare(choices, "write_draft receives", present, {"audience": _NO_AUDIENCE, "draft": _NO_DRAFT})


@who_sees_what.criterion()
def out_of_the_child(choices: dict[str, Any]) -> None:
    """The keys that `writer` returns."""
    present = {
        "topic": "a child returns every key that has a value, changed or not, so `topic` is echoed",
        "outline": "the child does return `outline`; it is the parent that drops it afterwards",
        "draft": "`write_draft` wrote `draft`, and `WriterState` lists it",
    }
    absent = {
        "audience": "`write_draft` returns `audience`, but `WriterState` lacks it, so the child drops it"
    }
    _compare(choices, "writer returns", present, absent)


@who_sees_what.criterion()
def out_of_the_parent(choices: dict[str, Any]) -> None:
    """The keys that `editor` returns."""
    present = {
        "topic": "`topic` was in the input, and a graph returns its whole state",
        "audience": "`audience` never entered the child, but the parent has held it since the input",
        "draft": "the child returns `draft`, and `EditorState` lists it",
    }
    absent = {
        "outline": "`EditorState` lacks `outline`, so it is dropped from the input and from the child's result"
    }
    _compare(choices, "editor returns", present, absent)


def _compare(
    choices: dict[str, Any], place: str, present: Mapping[str, str], absent: Mapping[str, str]
) -> None:
    """`present` and `absent` give the reason for each key."""
    look = look_at(f"your answer for `{place!r}`", choices.get(place))
    given, reasons = _keys(look), {**present, **absent, "tone": _NO_TONE}
    look.require(
        given <= reasons.keys(),
        Cause("not-a-choice", "a typing slip: neither state has such a key"),
        expected=f"keys from among {names(sorted(reasons))}",
        saw=f"{names(sorted(given - reasons.keys()))} for `{place!r}`",
    )
    misses = sorted(given ^ present.keys())
    look.require(
        not misses,
        *(Cause(f"wrong-choice:{key}", ". Also, ".join(map(reasons.__getitem__, misses))) for key in misses),
        expected="exactly the keys that have a value there",
        saw=f"you predicted that {place} {names(sorted(given))}",
    )


def _keys(look: Run) -> set[str]:
    if (given := look.output) is ... or given is None:
        raise NotAttempted
    look.require(
        isinstance(given, Collection),
        Cause("wrong-shape", "write the names in quotes and braces, as in `{'tone', 'draft'}`"),
        expected="a set of key names",
        saw=show(given),
    )
    return {
        str(key).strip().lower() for key in (re.findall(r"\w+", given) if isinstance(given, str) else given)
    }
