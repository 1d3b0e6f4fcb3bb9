"""Where the values come from when the fake model fills in a schema."""

import re
from collections.abc import Sequence
from typing import Any

from autograder.model.demo import demo_text, intent
from autograder.model.reading import Reading
from autograder.model.request import Request
from autograder.model.search import keywords

_NUMBER = re.compile(r"(?<![\w.-])-?\d{1,15}(?:\.\d+)?")
_ENDINGS = {"finish", "finished", "end", "__end__", "done", "stop"}


class FromText:
    """Reads every field out of a script's words: "Score: 0.9" gives 0.9, and "use search" that option."""

    def __init__(self, words: str) -> None:
        self.words = words

    def text(self, name: str) -> str:
        return self.words

    def lines(self, name: str) -> Sequence[str]:
        return [line for line in self.words.splitlines() if line.strip()] or [""]

    def number(self, name: str) -> float:
        return float(found[0]) if (found := _NUMBER.search(self.words)) else 0.5

    def flag(self, name: str) -> bool:
        return not re.search(r"\b(no|not|false)\b", self.words, re.I)

    def option(self, options: Sequence[Any]) -> Any:
        def position(option: Any) -> float:
            found = re.search(rf"(?<!\w){re.escape(str(option))}(?!\w)", self.words, re.I)
            return found.start() - len(found[0]) / 1000 if found else len(self.words)

        return min(options, key=position)


class FromRequest:
    """Answers each field of a structured output as if its name were the instruction."""

    def __init__(self, request: Request) -> None:
        self.reading = Reading(request)

    def text(self, name: str) -> str:
        if re.search("topic|title|subject|name", name):
            return self.reading.topic
        if re.fullmatch("query|question", name):
            return self.reading.subject
        return demo_text(self.reading, name.replace("_", " "))

    def lines(self, name: str) -> Sequence[str]:
        if re.search("question|quer|step|plan|task|topic", name):
            return self.reading.questions.splitlines()
        if re.search(r"source|citation|(\b|_)ids?$", name):
            return self.reading.sources.splitlines()
        return self.reading.facts.splitlines()

    def number(self, name: str) -> float:
        return float(self.reading.score)

    def flag(self, name: str) -> bool:
        return not re.search("need|retry|again|more|continue", name)

    def option(self, options: Sequence[Any]) -> Any:
        """The option that the question points to; or the one that ends a loop, once it has been answered."""
        endings = [option for option in options if str(option).casefold() in _ENDINGS]
        if endings and self.reading.request.last.type in ("ai", "tool"):
            return endings[0]
        asked = intent(self.reading)

        def fit(option: Any) -> tuple[bool, bool, int]:
            words = keywords(str(option))
            return option not in endings, str(option).title() == self.reading.language, len(asked & words)

        return max(options, key=fit)


class ForTool(FromRequest):
    """Takes a tool's arguments from the question."""

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.numbers = iter(_NUMBER.findall(self.reading.question))

    def text(self, name: str) -> str:
        if re.search("expr|formula|equation", name):
            return self.reading.arithmetic
        return self.reading.subject if re.search("quer|^q$", name) else self.reading.material

    def lines(self, name: str) -> Sequence[str]:
        return [self.text(name)]

    def number(self, name: str) -> float:
        return float(next(self.numbers, 1))
