"""Predict the keys on each side of a boundary."""

import re
from collections.abc import Collection
from typing import Any

from autograder.checks import Cause, Exercise, NotAttempted, Run, look_at, names

who_sees_what = Exercise(
    "who-sees-what",
    takes={"choices": dict},
    hints=[
        "Follow one key at a time. To be present, it must be listed in that graph's state, and have a value.",
        "The parent's schema filters `COMMISSION` first, and the child's schema filters each update of its nodes. "
        "What is dropped there never reaches the boundary.",
    ],
    why="The parent drops `outline` from its input, and nobody gives `tone` a value, so only `topic` enters the "
    "child. The child drops the `audience` that `write_draft` returns, then returns all its keys, the unchanged "
    "`topic` included. The parent keeps `topic` and `draft`, and still has its own `audience`: children.",
)

NO_TONE = "both states list `tone`, but nothing gave it a value, and a key with no value is absent"
IN_THE_CHILD = {
    "topic": "`topic` has a value and both states list it, so every step of the child receives it",
    "audience": "`WriterState` does not list `audience`, so it stays with the parent",
    "draft": "`draft` has no value until `write_draft` has run",
}
PRESENT = {
    "make_outline receives": {"topic"},
    "write_draft receives": {"topic", "outline"},
    "writer returns": {"topic", "outline", "draft"},
    "editor returns": {"topic", "audience", "draft"},
}
REASONS = {  # why each key is there, or is not
    "make_outline receives": IN_THE_CHILD
    | {"outline": "the input goes to the parent first, which has no `outline` and drops it"},
    "write_draft receives": IN_THE_CHILD
    | {"outline": "`make_outline` has just written `outline`, and the child's steps share its private keys"},
    "writer returns": {
        "topic": "a child returns every key that has a value, changed or not, so `topic` is echoed",
        "outline": "the child does return `outline`; it is the parent that drops it afterwards",
        "draft": "`write_draft` wrote `draft`, and `WriterState` lists it",
        "audience": "`write_draft` returns `audience`, but `WriterState` lacks it, so the child drops it",
    },
    "editor returns": {
        "topic": "`topic` was in the input, and a graph returns its whole state",
        "audience": "`audience` never entered the child, but the parent has held it since the input",
        "draft": "the child returns `draft`, and `EditorState` lists it",
        "outline": "`EditorState` lacks `outline`, so it is dropped from the input and from the child's result",
    },
}


def predicts(choices: dict[str, Any], place: str) -> None:
    look = look_at(f"your answer for `{place!r}`", choices.get(place))
    given, reasons = _keys(look), REASONS[place] | {"tone": NO_TONE}
    misses = sorted(given ^ PRESENT[place])
    unknown = [key for key in misses if key not in reasons]
    look.require(
        not misses,
        Cause("not-a-choice", f"a name is misspelt: neither state has {names(unknown)}", when=bool(unknown)),
        *(
            Cause(f"wrong-choice:{key}", lambda _: ". Also, ".join(reasons[k] for k in misses))
            for key in misses
        ),
        expected=f"those of {names(sorted(reasons))} that have a value there",
        saw=f"you predicted that {place} {names(sorted(given))}",
    )


for place in PRESENT:
    who_sees_what.add("The keys that `{}` {}.".format(*place.split()), predicts, on=place)


def _keys(look: Run) -> set[str]:
    if (given := look.output) is ... or given is None:
        raise NotAttempted
    likely = "write the names as a set of strings, as in `{'tone', 'draft'}`"
    look.expect_shape("a set of key names", isinstance(given, Collection), likely)
    return {
        str(key).strip().lower() for key in (re.findall(r"\w+", given) if isinstance(given, str) else given)
    }
