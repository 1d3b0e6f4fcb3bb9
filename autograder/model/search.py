"""Keyword search in a TOML file of documents. It needs only the standard library."""

import math
import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

_COMMON = frozenset(
    re.findall(
        r"\w+",
        """a about after all also an and any are as at be because before between but by can could did do does
        each for from had has have how i if in into is it its many me more most much my no not of on one only
        or other our out over so some such than that the their them then there these they this those three to
        two up us use was we were what when where which while who why will with work would you your""",
    )
)


@dataclass(frozen=True)
class Document:
    id: str
    title: str
    text: str

    def __str__(self) -> str:
        return f"[{self.id}] {self.title}: {self.text}"


@dataclass(frozen=True)
class Topic:
    name: str
    keywords: frozenset[str]
    questions: list[str]
    documents: list[Document]


def keywords(text: str) -> set[str]:
    """The words that carry the meaning, with their commonest endings cut off."""
    words = set(re.findall(r"[^\W_]+", text.casefold())) - _COMMON
    return {re.sub(r"(?<=\w{3})(ies|ing|ed|es|[esy])$", "", word) for word in words if len(word) > 1}


class Library:
    def __init__(self, path: Path) -> None:
        self.topics = [
            Topic(
                topic["name"],
                frozenset(keywords(topic["keywords"])),
                topic["questions"],
                [Document(**document) for document in topic["document"]],
            )
            for topic in tomllib.loads(path.read_text(encoding="utf-8"))["topic"]
        ]
        self._weights = _weights(self.topics)

    def search(self, query: str) -> list[Document]:
        """The three documents that best match the query, best first; none if it is about something else."""
        asked = sorted(keywords(query))
        scores = {
            document: sum(weights.get(word, 0) for word in asked)
            for document, weights in self._weights.items()
        }
        ranked = sorted(scores, key=lambda document: -scores[document])[:3]
        # One everyday word in the body of a text is chance, and so is a match far behind the best.
        return [document for document in ranked if scores[document] >= max(4, scores[ranked[0]] / 3)]


def _weights(topics: list[Topic]) -> dict[Document, dict[str, float]]:
    """What each word is worth in each document: more in its title or topic, and more if it is rare."""
    counts = {
        document: Counter(
            [*keywords(document.text), *2 * [*keywords(document.title)], *3 * [*topic.keywords]]
        )
        for topic in topics
        for document in topic.documents
    }
    spread = Counter(word for count in counts.values() for word in count)
    return {
        document: {word: times * math.log(1 + len(counts) / spread[word]) for word, times in count.items()}
        for document, count in counts.items()
    }
