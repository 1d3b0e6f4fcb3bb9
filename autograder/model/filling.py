"""Makes up a value that fits a JSON schema, keeping whatever part of it is given."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from random import Random
from typing import Any, Protocol

from autograder.model.request import Json, ScriptError

_NOTHING: Any = object()
_FORMATS = {
    "date": "2025-01-15",
    "date-time": "2025-01-15T09:00:00Z",
    "duration": "PT1H",
    "email": "fake@example.com",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "time": "09:00:00",
    "uri": "https://example.com/fake",
    "uuid": "00000000-0000-4000-8000-000000000000",
    "uuid4": "00000000-0000-4000-8000-000000000000",
}


class Source(Protocol):
    """Suggests what a field might hold. `fill` bends the suggestion to the schema."""

    def text(self, name: str) -> str: ...
    def lines(self, name: str) -> Sequence[str]: ...
    def number(self, name: str) -> float: ...
    def flag(self, name: str) -> bool: ...
    def option(self, options: Sequence[Any]) -> Any: ...


def fill(schema: Json, source: Source, given: Mapping[str, Any]) -> Any:
    """A value for `schema`. What is given stays as it is, even if wrong, so that a test can send bad data."""
    return _Filler(schema, source).value(schema, "", given or _NOTHING, ())


@dataclass
class _Filler:
    root: Json
    source: Source

    def value(self, schema: Any, name: str, given: Any, inside: tuple[str, ...], nth: int = 0) -> Any:
        """`inside` holds the references being expanded, and `nth` is the value's place in a list."""
        if given is not _NOTHING and not isinstance(given, Mapping | list):
            return given
        schema, inside = self.resolve(schema, inside)
        if branches := schema.get("anyOf") or schema.get("oneOf"):
            rest = {key: part for key, part in schema.items() if key not in ("anyOf", "oneOf")}
            branch = max(branches, key=lambda branch: self.fit(branch, given, inside))
            return self.value({**rest, **branch}, name, given, inside, nth)
        kind = _kind(schema)
        if kind == "object" and not isinstance(given, list):
            return self.record(schema, {} if given is _NOTHING else given, inside, nth)
        if kind == "array" and not isinstance(given, Mapping):
            return self.array(schema, name, given, inside)
        return self.scalar(schema, kind, name, nth) if given is _NOTHING else given

    def resolve(self, schema: Any, inside: tuple[str, ...]) -> tuple[Json, tuple[str, ...]]:
        """The schema with its `$ref` and `allOf` folded in."""
        merged = dict(schema) if isinstance(schema, dict) else {}
        parts = list(merged.pop("allOf", ()))
        if reference := merged.pop("$ref", None):
            target = self.root
            for step in reference.split("/")[1:]:
                target = target[step]
            parts.append(target)
            inside = (*inside, reference)
        for part in parts:
            part, inside = self.resolve(part, inside)
            fields = {**part.get("properties", {}), **merged.get("properties", {})}
            required = [*part.get("required", ()), *merged.get("required", ())]
            merged = {**part, **merged, **({"properties": fields, "required": required} if fields else {})}
        return merged, inside

    def recurs(self, schema: Any, inside: tuple[str, ...]) -> bool:
        deeper = self.resolve(schema, ())[1]
        return any(reference in inside for reference in deeper)

    def fit(self, branch: Json, given: Any, inside: tuple[str, ...]) -> float:
        """How well one branch of a union suits what is given. With nothing given, one that ends is best."""
        schema = self.resolve(branch, ())[0]
        kind = _kind(schema)
        if given is _NOTHING:
            return -2 if self.recurs(branch, inside) else -1 if kind == "null" or not schema else 0
        if kind != ("array" if isinstance(given, list) else "object"):
            return -math.inf
        fields = schema.get("properties", {})
        shared = [key for key in fields if key in given]
        return sum(1 if fields[key].get("const", given[key]) == given[key] else -100 for key in shared)

    def record(self, schema: Json, given: Mapping[str, Any], inside: tuple[str, ...], nth: int) -> Json:
        fields, required = schema.get("properties", {}), schema.get("required", ())
        record = dict(given)
        for name in dict.fromkeys([*fields, *required]):
            field = fields.get(name, schema.get("additionalProperties"))
            if name in given or name in required or not (has_default(field) or self.recurs(field, inside)):
                record[name] = self.value(field, name, given.get(name, _NOTHING), inside, nth)
        for extra in range(len(record), schema.get("minProperties", 0)):
            record[f"key{extra}"] = self.value(schema.get("additionalProperties"), "", _NOTHING, inside)
        return record

    def array(self, schema: Json, name: str, given: Any, inside: tuple[str, ...]) -> list[Any]:
        heads, item = schema.get("prefixItems", []), schema.get("items")
        if isinstance(item, list):
            heads, item = item, None
        if given is _NOTHING:
            few = heads or item == {} or self.recurs(item, inside)
            wanted = len(heads) if few else 1 if inside[1:] else len(self.source.lines(name))
            given = [_NOTHING] * max(schema.get("minItems", 0), min(wanted, schema.get("maxItems", wanted)))
        items = [
            self.value(heads[place] if place < len(heads) else item, name, part, inside, place + 1)
            for place, part in enumerate(given)
        ]
        if schema.get("uniqueItems"):
            return [part for place, part in enumerate(items) if part not in items[:place]]
        return items

    def scalar(self, schema: Json, kind: str, name: str, nth: int) -> Any:
        if "const" in schema:
            return schema["const"]
        if options := schema.get("enum"):
            first = options.index(self.source.option(options))
            return options[(first + max(nth - 1, 0)) % len(options)]
        if kind == "null":
            return None
        if kind == "boolean":
            return self.source.flag(name)
        if kind in ("integer", "number"):
            return _within(schema, self.source.number(name), kind == "integer", max(nth - 1, 0))
        if schema.get("format") in _FORMATS:
            return _FORMATS[schema["format"]]
        if "pattern" in schema:
            return _matching(schema, self.source.text(name))
        if nth:
            lines = self.source.lines(name)
            text = lines[nth - 1] if nth <= len(lines) else f"{nth}. {lines[0]}"
        else:
            text = self.source.text(name)
        return text[: schema.get("maxLength")].ljust(schema.get("minLength", 0), ".")


def has_default(field: Any) -> bool:
    """`name: str = Field(None)` is a common way to write a field that must be filled in."""
    if not isinstance(field, dict) or "default" not in field or "const" in field:
        return False
    branches = field.get("anyOf") or field.get("oneOf") or [field]
    return field["default"] is not None or any("null" in branch.get("type", ()) for branch in branches)


def _matching(schema: Json, preferred: str) -> str:
    from rstr.xeger import Xeger

    pattern, shortest, longest = (
        schema["pattern"],
        schema.get("minLength", 0),
        schema.get("maxLength", 10_000),
    )
    made_up = (Xeger(Random(seed), star_plus_limit=shortest + 5).xeger(pattern) for seed in range(200))
    for text in chain([preferred], made_up):
        if shortest <= len(text) <= longest and re.search(pattern, text):
            return text
    raise ScriptError(f"The fake model cannot make up text that matches {pattern}: give it in a script.")


def _kind(schema: Json) -> str:
    kind = schema.get("type") or ("object" if "properties" in schema else "string")
    return kind if isinstance(kind, str) else min(kind, key=lambda name: name == "null")


def _within(schema: Json, wanted: float, whole: bool, skip: int) -> float:
    """The allowed number nearest to `wanted`; a share such as 0.8 is scaled to a range such as 1 to 10."""
    low = max(schema.get("minimum", -math.inf), schema.get("exclusiveMinimum", -math.inf))
    high = min(schema.get("maximum", math.inf), schema.get("exclusiveMaximum", math.inf))
    if 0 < wanted < 1 and (whole or low >= 1) and math.isfinite(high):
        wanted *= high
    step = schema.get("multipleOf") or (1 if whole else 0)
    if step:
        nearest = round(min(max(wanted + skip * step, low), high) / step)
        candidates = [(nearest + offset) * step for offset in (0, 1, -1)]
    else:
        candidates = [min(max(wanted + skip, low), high), (low + high) / 2, low + 1, high - 1]
    excluded = (schema.get("exclusiveMinimum"), schema.get("exclusiveMaximum"), math.inf, -math.inf)
    number = next((n for n in candidates if low <= n <= high and n not in excluded), wanted)
    return int(number) if whole else float(number)
