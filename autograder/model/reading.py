"""What the fake model makes of a request. Rules use the properties of `Reading` as placeholders."""

import re
from functools import cached_property

from autograder.model.library import best_documents, topics
from autograder.model.request import Request
from autograder.model.rulebook import rulebook
from autograder.model.search import Document, Topic, keywords

MARK = "(fake model)"
_QUOTED = re.compile(r"""(?<!\w)(?:"([^"]+)"|'(.+?)'|“([^”]+)”)(?!\w)""")
_RESULT = re.compile(r"\[([\w-]+)\] ([^:\n\[]{1,80}): ([^\n\[]+)")
_SUM = re.compile(r"[(-]{0,9}(?<![\d.])\d[\d.]*+(?:[ )]*+(?:\*\*|[-+*/%])[ (-]*\d+(?:\.\d+)?\)*)+")
_OPERATORS = {"plus": "+", "minus": "-", "times": "*", "multiplied by": "*", "divided by": "/", "×": "*"}
_LONGEST = 4000  # characters of a message that are read for what it asks


class Reading:
    def __init__(self, request: Request) -> None:
        self.request = request

    @cached_property
    def question(self) -> str:
        return (self.request.question or self.request.last.text).strip()[:_LONGEST]

    @cached_property
    def instruction(self) -> str:
        """Where a prompt says what to do: the system message, and the first and last line of the question."""
        lines = self.question.splitlines() or [""]
        return "\n".join([self.request.system[:_LONGEST], lines[0], lines[-1]])

    @cached_property
    def material(self) -> str:
        """What the instruction is to be applied to: the text in quotes, or after a colon or a line break."""
        if (quoted := _QUOTED.search(self.question)) and "\n" not in self.question:
            return quoted[quoted.lastindex or 0]
        return re.split(r":\s+|\n+", self.question, maxsplit=1)[-1].strip()

    @cached_property
    def subject(self) -> str:
        """The material's first line, short enough to be a search query."""
        return self.material.partition("\n")[0][:200]

    @cached_property
    def topic(self) -> str:
        if self._topic:
            return self._topic.name
        if named_before := re.search("“[^”]+”", self.question):
            return named_before[0]
        return f"“{_first_sentence((self._statements or [self.subject])[0][:200]).rstrip('.?!')}”"

    @property
    def in_library(self) -> bool:
        return self._topic is not None

    @cached_property
    def questions(self) -> str:
        """Three sub-questions, one per line."""
        general = ("What is known about {}?", "What is the evidence on {}?", "What is disputed about {}?")
        return "\n".join(self._topic.questions if self._topic else [q.format(self.topic) for q in general])

    @cached_property
    def facts(self) -> str:
        """The main point of each source, one per line, with its id."""
        cited = [f"{_first_sentence(source.text).rstrip('.')} [{source.id}]." for source in self._sources]
        if cited or self.results:
            return "\n".join(cited) or self.results
        return "\n".join(self._statements[:3]) or f"The library has nothing on {self.topic}."

    @property
    def bullets(self) -> str:
        return "\n".join(f"- {fact}" for fact in self.facts.splitlines())

    @property
    def prose(self) -> str:
        return self.facts.replace("\n", " ")

    @property
    def sources(self) -> str:
        return "\n".join(source.id for source in self._sources) or "none"

    @property
    def results(self) -> str:
        return "\n".join(self.request.own_results or self.request.tool_results)

    @property
    def score(self) -> str:
        """From 0.5 to 0.9, rising with the number of sources that the request cites."""
        return f"0.{min(5 + len(self._cited), 9)}"

    @property
    def arithmetic(self) -> str:
        text = self.question
        for word, sign in _OPERATORS.items():
            text = text.replace(word, sign)
        return found[0] if (found := _SUM.search(text)) else self.subject

    @cached_property
    def language(self) -> str:
        """The language of the material; a sentence that speaks of language is part of the instruction."""
        sentences = re.split(r"(?<=[.?!:])\s+|\n", self.material.casefold())
        words = set(re.findall(r"\w+", " ".join(s for s in sentences if "language" not in s)))
        languages = rulebook().languages
        return max(languages, key=lambda name: len(words.intersection(languages[name].split())))

    @property
    def translation(self) -> str:
        """The phrase book's version of the material, in the language that the instruction names."""
        named = re.search(rf"\b(?:to|into) ({'|'.join(rulebook().languages)})", self.instruction, re.I)
        target = named[1].title() if named else "English"
        known = [
            (len(version), phrase[target])
            for phrase in rulebook().phrases
            for version in phrase.values()
            if target in phrase and _bare(version) in _bare(self.question)
        ]
        if known and len(self.material.rpartition("\n")[2]) < 2 * max(known)[0]:
            return max(known)[1]
        return f"[in {target}] {self.material}"

    @property
    def _statements(self) -> list[str]:
        """The sentences of the material, if the request brings any, without this model's own framing."""
        if self.material == self.question and not self.request.system:
            return []
        text = re.sub(rf"{re.escape(MARK)}([^:\n]*:)?", "", self.material)
        sentences = (sentence.strip(" -*") for sentence in re.split(r"(?<=[.?!])\s+|\n", text))
        return [sentence for sentence in sentences if " " in sentence and sentence[-1] not in "?:"]

    @cached_property
    def _topic(self) -> Topic | None:
        for text in (self.question, self.request.text):
            words = keywords(text[:_LONGEST])
            best = max(topics(), key=lambda topic: len(words & topic.keywords))
            if words & best.keywords:
                return best
        return None

    @cached_property
    def _cited(self) -> list[Document]:
        """The search results in the request, and the library's documents that it names by id."""
        text = self.request.text
        known = {found[0]: Document(*found) for found in _RESULT.findall(text)}
        known |= {document.id: document for topic in topics() for document in topic.documents}
        return [known[name] for name in dict.fromkeys(re.findall(r"\[([\w-]+)\]", text)) if name in known]

    @cached_property
    def _sources(self) -> list[Document]:
        if self._cited or self.results or not self._topic:
            return self._cited[-6:]
        return best_documents(f"{self._topic.name} {self.question}")


def _first_sentence(text: str) -> str:
    return re.split(r"(?<=[.?!])\s", text.strip(), maxsplit=1)[0]


def _bare(text: str) -> str:
    words = re.findall(r"\w+", text.casefold())
    return f" {' '.join(words)} "
