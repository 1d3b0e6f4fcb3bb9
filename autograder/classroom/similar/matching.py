"""Which answers to one question share rare runs of words.

Only a run that few answers have leads to a pair, so the work grows with the class and not with its square.
"""

import builtins
import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

CODE_RUN, PROSE_RUN = 8, 3  # words in a run; in code a sign is a word too
# The rare runs that a pair must share: how many, and what part of those of the answer that has fewer.
LEAST_CODE, LEAST_PROSE = (20, 0.5), (12, 0.4)
LONGEST = 50_000  # characters of an answer that are compared

_CODE = re.compile(r"""#.*|(?:\b[a-zA-Z]{1,2})?(?:"{3}[\s\S]*?"{3}|'{3}[\s\S]*?'{3}|".*?"|'.*?')|\w+|\S""")
_PROSE = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|\w+")  # Chinese and Japanese have no spaces
_PYTHON = frozenset([*keyword.kwlist, *dir(builtins)])

Span = tuple[int, int]
Run = tuple[str, ...]


@dataclass(frozen=True)
class Answer:
    text: str
    given: tuple[str, ...] = ()  # what its writer was handed: the starter, the task, the lesson's own cells
    is_code: bool = True


@dataclass(frozen=True)
class Match:
    students: tuple[str, str]
    share: float
    runs: frozenset[Run]


def matches(answers: Mapping[str, Answer]) -> Iterator[Match]:
    """The answers are by student."""
    holders = defaultdict(list)
    for student, answer in sorted(answers.items()):
        runs = {run for run, _ in _runs(answer.text, answer.is_code)}
        for run in runs - _given(answer.given, answer.is_code):
            holders[run].append(student)
    most = few(len(answers))
    rare, shared = Counter[str](), defaultdict(list)
    for run, students in holders.items():
        if len(students) <= most:
            rare.update(students)
            for pair in combinations(students, 2):
                shared[pair].append(run)
    for pair, common in shared.items():
        share = len(common) / min(rare[pair[0]], rare[pair[1]])
        count, part = LEAST_CODE if answers[pair[0]].is_code else LEAST_PROSE
        if len(common) >= count and share >= part:
            yield Match(pair, share, frozenset(common))


def few(answers: int) -> int:
    """A run is rare if no more than this many have it."""
    return min(max(4, answers // 20), 10)


def pieces(answer: Answer, runs: frozenset[Run]) -> list[tuple[str, bool]]:
    """The whole text, with whether each piece lies in one of the runs."""
    edges = [0]
    for start, end in (span for run, span in _runs(answer.text, answer.is_code) if run in runs):
        if len(edges) > 1 and start <= edges[-1]:
            edges[-1] = end
        else:
            edges += [start, end]
    ends = [*edges[1:], len(answer.text)]
    return [
        (answer.text[start:end], bool(at % 2))
        for at, (start, end) in enumerate(zip(edges, ends, strict=True))
    ]


@lru_cache(maxsize=512)
def _given(texts: tuple[str, ...], is_code: bool) -> frozenset[Run]:
    return frozenset(run for text in texts for run, _ in _runs(text, is_code))


def _runs(text: str, is_code: bool) -> Iterator[tuple[Run, Span]]:
    length = CODE_RUN if is_code else PROSE_RUN
    found = list((_code_words if is_code else _prose_words)(text[:LONGEST]))
    words = tuple(word for word, _ in found)
    for at in range(len(words) - length + 1):
        yield words[at : at + length], (found[at][1][0], found[at + length - 1][1][1])


def _prose_words(text: str) -> Iterator[tuple[str, Span]]:
    return ((found[0].casefold(), found.span()) for found in _PROSE.finditer(text))


def _code_words(text: str) -> Iterator[tuple[str, Span]]:
    """Without what is cheap to change: comments, docstrings, layout, quotes and the names that one chooses.

    A pattern reads it, since an answer need not be valid Python.
    """
    before = ""
    for found in _CODE.finditer(text):
        word = found[0]
        if word[0] == "#" or (word.endswith(('"""', "'''")) and before in ("", ":")):
            continue
        if word[-1] in "\"'":
            word = '"' + re.sub(r"""^\w*|\{[^{}]*\}|["']""", "", word)
        elif word.isidentifier() and before != "." and word not in _PYTHON:
            word = "name"
        yield word, found.span()
        before = word
