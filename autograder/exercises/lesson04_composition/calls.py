"""What this lesson's criteria ask about a step's calls of the model."""

from collections.abc import Iterable

from autograder.checks import ModelCall, NotYet, Run, brief


def calls_in(run: Run, *path: str) -> list[ModelCall]:
    """The model calls made in this node or below it; an objection if there are none."""
    if calls := [call for call in run.calls if call.path[: len(path)] == path]:
        return calls
    raise NotYet(
        "no-model-call",
        run=run,
        expected=f"`{path[-1]}` to call the model",
        saw="it did not",
        likely=f"`{path[-1]}` never reaches a `model.invoke(...)`",
    )


def require_sent(run: Run, calls: list[ModelCall], what: str, texts: Iterable[str], likely: str) -> None:
    """Object unless each of the texts, which `what` describes, is in one of these calls."""
    for text in texts:
        if not any(text in call.request.text for call in calls):
            raise NotYet(
                "not-sent",
                run=run,
                expected=f"`{calls[-1].path[-1]}` to send the model {what}, with `{brief(text)}`",
                saw=f"it sent `{brief(calls[-1].request.text, 160)}`",
                likely=likely,
            )


def require_reply(run: Run, key: str, *path: str) -> None:
    """Object unless this key of the result is the text of the model's last reply in this node."""
    reply = calls_in(run, *path)[-1].reply.text
    if (value := run.value(key, str)).strip() != reply:
        raise NotYet(
            "not-the-reply",
            run=run,
            expected=f"`{key}` to be the model's reply in `{path[-1]}`: `{brief(reply)}`",
            saw=f"`{brief(value)}`",
            likely=f"`{path[-1]}` does not write the reply's `.text` to `{key}`, or another step overwrites it",
        )
