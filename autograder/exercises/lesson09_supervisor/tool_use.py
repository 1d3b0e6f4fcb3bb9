"""What this lesson's criteria ask about tools and conversations."""

from collections.abc import Iterable

from langchain_core.messages import BaseMessage

from autograder.checks import ModelCall, NotYet, Run, brief, names


def require_offered(run: Run, calls: list[ModelCall], tools: Iterable[str], who: str, likely: str) -> None:
    """Object unless each of these calls offered the model exactly these tools."""
    wanted = sorted(tools)
    for call in calls:
        if (offered := sorted(call.request.tools)) != wanted:
            raise NotYet(
                "wrong-tools" if offered else "no-tools",
                run=run,
                expected=f"{who} to offer the model just {names(wanted)}",
                saw=f"it offered {names(offered)}",
                likely=likely
                if offered
                else "the model was given no tools; `bind_tools` returns a new model",
            )


def conversation(run: Run) -> list[BaseMessage]:
    return [message for message in run.value("messages", list) if isinstance(message, BaseMessage)]


def require_kept(run: Run, texts: Iterable[str], likely: str) -> None:
    """Object unless each text is in exactly one message of the result."""
    messages = conversation(run)
    for text in texts:
        if (count := sum(text in message.text for message in messages)) != 1:
            raise NotYet(
                "doubled" if count else "message-lost",
                run=run,
                expected=f"one message in the result with `{brief(text)}`",
                saw=f"there are {count}",
                likely="`messages` needs the reducer `add_messages`, which merges by id" if count else likely,
            )
