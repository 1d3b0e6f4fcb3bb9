"""The reply that the fake model gives when no script says otherwise."""

import re
from typing import Any

from autograder.model.reading import MARK, Reading
from autograder.model.request import Reply, Request, Tool, ToolUse
from autograder.model.rulebook import GENERAL, Rule, rulebook
from autograder.model.search import keywords


def demo_reply(request: Request) -> Reply:
    """A lesson's rule if one applies; else one call of the fitting tool; else a general rule."""
    reading = Reading(request)
    for name, rules in rulebook().files.items():
        if name != GENERAL and (reply := _by_rule(rules, reading, reading.instruction)) is not None:
            return reply
    if request.offered and not request.own_results:
        return ToolUse(fitting_tool(request).name, {})
    if request.schema is not None:
        return {}
    return demo_text(reading, reading.instruction)


def demo_text(reading: Reading, instruction: str) -> str:
    """The general reply to an instruction, which may be no more than the name of a field."""
    reply = _by_rule(rulebook().files[GENERAL], reading, instruction)
    return reply if isinstance(reply, str) else f"{MARK} {reading.prose}"


def fitting_tool(request: Request) -> Tool:
    """The tool whose name and description share most words with the question; a search, if none does."""
    asked = intent(Reading(request))

    def fit(tool: Tool) -> tuple[int, bool]:
        shared = 2 * len(asked & keywords(tool.name)) + len(asked & keywords(tool.description))
        return shared, "search" in tool.name

    return max(request.offered, key=fit)


def intent(reading: Reading) -> set[str]:
    """The question's keywords, and those that it implies: a sum calls for a calculator."""
    text = reading.question
    if reading.arithmetic != reading.subject or re.fullmatch(r"[\d\s()+*/.-]+", text):
        signs = {"+": "add", "*": "multiply", "/": "divide", "-": "subtract"}
        text += " calculator calculate math arithmetic "
        text += " ".join(word for sign, word in signs.items() if sign in reading.arithmetic)
    elif reading.in_library:
        text += " search research researcher"
    return keywords(text)


def _by_rule(rules: list[Rule], reading: Reading, instruction: str) -> Reply:
    matches = [(found, rule) for rule in rules if (found := rule.match(reading.request, instruction))]
    if not matches:
        return None
    (_, groups), rule = min(matches, key=lambda match: match[0][0])

    def expand(template: Any) -> Any:
        if isinstance(template, dict):
            return {key: expand(part) for key, part in template.items()}
        if isinstance(template, list):
            return [expand(part) for part in template]
        return re.sub(r"\{(\w+)\}", placeholder, template) if isinstance(template, str) else template

    def placeholder(found: re.Match[str]) -> str:
        return groups[found[1]] if found[1] in groups else str(getattr(reading, found[1], found[0]))

    reply: Reply = (
        ToolUse(rule.call, expand(rule.args)) if rule.call else expand(rule.say or rule.fields or {})
    )
    return reply
