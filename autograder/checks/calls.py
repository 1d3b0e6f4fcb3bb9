"""The words for a step's calls of the model."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from autograder.checks.causes import Cause, Miss, Why, objection
from autograder.checks.objections import NotYet
from autograder.checks.record import ModelCall, Record
from autograder.checks.wording import names, show


@dataclass(frozen=True)
class Calls:
    """Some calls of the model, in order. An index or a slice gives fewer, with the same words."""

    run: Record
    calls: list[ModelCall]

    def __iter__(self) -> Iterator[ModelCall]:
        return iter(self.calls)

    def __len__(self) -> int:
        return len(self.calls)

    def __getitem__(self, which: int | slice) -> "Calls":
        return Calls(self.run, self.calls[which] if isinstance(which, slice) else [self.calls[which]])

    @property
    def reply(self) -> str:
        """What the model said last."""
        return self.calls[-1].said[0]

    def expect_sent(self, what: str, texts: Iterable[str], *why: Why) -> "Calls":
        """Each of the texts, which `what` describes, is in one of these calls."""
        sent = "\n".join(call.request.text for call in self.calls)
        for text in texts:
            # Line by line, since a prompt that prints a list or JSON escapes the line breaks.
            if not all(line in sent for line in text.splitlines()):
                expected = f"to send the model {what}, with {show(text)}"
                saw = f"it sent {show(self.calls[-1].request.text) if self.calls else 'nothing'}"
                otherwise = Cause("not-sent", "the prompt leaves it out")
                raise self._objection(Miss(self.run, sent, text), why, otherwise, expected, saw)
        return self

    def expect_conversation(self, texts: Iterable[str], *why: Why) -> "Calls":
        """These calls were sent the whole conversation, which has these texts."""
        return self.expect_sent("the whole conversation", texts, *why, "send all of `state['messages']`")

    def expect_offered(self, tools: Iterable[str], *why: Why) -> "Calls":
        """Each of these calls offers the model exactly these tools."""
        wanted = sorted(tools)
        for call in self.calls:
            if (offered := sorted(call.request.tools)) != wanted:
                unbound = "the model was given no tools; `bind_tools` returns a new model"
                raise self._objection(
                    Miss(self.run, offered, wanted),
                    (*why, Cause("no-tools", unbound, when=not offered)),
                    Cause("wrong-tools", "other tools were bound to the model"),
                    f"to offer the model just {names(wanted)}",
                    f"it offered {names(offered)}",
                )
        return self

    def asking_for(self, schema: str, field: str, *why: Why) -> "Calls":
        """The calls that ask for structured output with this field; an objection if there are none."""
        if asking := [call for call in self if field in (call.request.schema or {}).get("properties", {})]:
            return Calls(self.run, asking)
        otherwise = Cause("not-structured", f"call `model.with_structured_output({schema})`")
        saw = (
            "it asked for another schema"
            if any(c.request.schema for c in self)
            else "it asked for plain text"
        )
        raise self._objection(Miss(self.run, self.calls), why, otherwise, f"to ask for a `{schema}`", saw)

    def _objection(
        self, miss: Miss, why: tuple[Why, ...], otherwise: Cause, expected: str, saw: str
    ) -> NotYet:
        path = self.calls[-1].path if self.calls else ()
        visits = self.run.visits(*path) if self.run.recorded else []
        who = f"`{path[-1]}`" if path else "it"
        step = visits[0] if len(visits) == 1 else None
        return objection(miss, why, otherwise, expected=f"{who} {expected}", saw=saw, step=step)
