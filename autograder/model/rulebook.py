"""Loads the demo replies in assets/replies. docs/models.md describes the format."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from autograder.bundle import bundled
from autograder.model.request import Json, Request, ScriptError

GENERAL = "general"


@dataclass(frozen=True)
class Rule:
    when: list[re.Pattern[str]]
    asks: re.Pattern[str] | None
    last: str | None = None
    tool: str | None = None
    schema: str | None = None
    say: str | None = None
    fields: Json | None = None
    call: str | None = None
    args: Json = field(default_factory=dict)

    def match(self, request: Request, instruction: str) -> tuple[int, dict[str, str]] | None:
        """If the rule applies: how early in the instruction it is asked for, and its named groups."""
        if (
            self.last not in (None, request.last.type)
            or self.tool not in (None, *request.tools)
            or self.schema not in (None, (request.schema or {}).get("title"))
            or (self.fields is not None and request.schema is None)
            or (self.call and (self.call not in request.tools or request.own_results))
        ):
            return None
        searches = [(pattern, request.text) for pattern in self.when]
        position = -1
        groups: dict[str, str] = {}
        for pattern, text in [*searches, *([(self.asks, instruction)] if self.asks else [])]:
            if not (found := pattern.search(text)):
                return None
            groups |= found.groupdict("")
            position = found.start() if self.asks else -1
        return position, groups


@dataclass
class Rulebook:
    files: dict[str, list[Rule]] = field(default_factory=dict)
    languages: dict[str, str] = field(default_factory=dict)
    phrases: list[dict[str, str]] = field(default_factory=list)


@cache
def rulebook() -> Rulebook:
    return read_rulebook(bundled("assets") / "replies")


def read_rulebook(folder: Path) -> Rulebook:
    book = Rulebook()
    for path in sorted(folder.glob("*.toml"), key=lambda path: (path.stem != GENERAL, path.name)):
        try:
            data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            book.files[path.stem] = [_rule(**entry) for entry in data.pop("rule", ())]
            book.languages |= data.pop("languages", {})
            book.phrases += data.pop("phrase", ())
            if data:
                raise ValueError(f"unknown table {next(iter(data))!r}")
        except (ValueError, TypeError, re.error) as error:
            raise ScriptError(f"{path} is not a valid file of replies: {error}.") from None
    return book


def _rule(when: str | list[str] | None = None, asks: str | None = None, **rest: object) -> Rule:
    if len(rest.keys() & {"say", "fields", "call"}) != 1:
        raise ValueError("a rule needs exactly one of say, fields and call")
    patterns = [re.compile(text, re.I) for text in ([when] if isinstance(when, str) else when or [])]
    return Rule(patterns, re.compile(asks, re.I) if asks else None, **rest)  # type: ignore[arg-type]
