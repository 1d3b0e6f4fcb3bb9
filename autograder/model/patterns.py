"""Makes up a string that matches a schema's regular expression."""

import re
import string
from importlib import import_module
from typing import Any

from autograder.model.request import Json, ScriptError

_CHARACTERS = "a1" + string.ascii_letters + string.digits + " " + string.punctuation
_CLASSES = {"DIGIT": r"\d", "NOT_DIGIT": r"\D", "SPACE": r"\s", "NOT_SPACE": r"\S", "WORD": r"\w"}


def matching(pattern: str, preferred: str, schema: Json) -> str:
    shortest, longest = schema.get("minLength", 0), schema.get("maxLength", 10_000)
    parsed = import_module("re._parser").parse(pattern)
    for text in (preferred, *(_spell(parsed, repeats) for repeats in range(1, shortest + 2)), "1"):
        if shortest <= len(text) <= longest and re.search(pattern, text):
            return text
    raise ScriptError(f"The fake model cannot make up text that matches {pattern}: give it in a script.")


def _spell(parsed: Any, repeats: int) -> str:
    text = ""
    for code, argument in parsed:
        match str(code):
            case "LITERAL":
                text += chr(argument)
            case "ANY" | "NOT_LITERAL":
                text += "b" if argument == ord("a") else "a"
            case "IN":
                negated = str(argument[0][0]) == "NEGATE"
                text += next((c for c in _CHARACTERS if _in_class(c, argument) != negated), "")
            case "BRANCH":
                text += _spell(argument[1][0], repeats)
            case "SUBPATTERN":
                text += _spell(argument[3], repeats)
            case "MAX_REPEAT" | "MIN_REPEAT":
                text += _spell(argument[2], repeats) * min(max(argument[0], repeats), argument[1])
    return text


def _in_class(character: str, members: Any) -> bool:
    for code, argument in members:
        match str(code):
            case "LITERAL" if ord(character) == argument:
                return True
            case "RANGE" if argument[0] <= ord(character) <= argument[1]:
                return True
            case "CATEGORY" if re.match(_CLASSES.get(str(argument)[len("CATEGORY_") :], r"\W"), character):
                return True
    return False
