"""A prediction: a question whose choices each open to say why they are right or wrong.

    Which keys does the result have?

    - [ ] Only `reply`
      if: ["reply"]
      why: That is the node's update, not the state.
    - [x] All three
      if: ["fact", "question", "reply"]
      why: An update is merged into the state.

    value: sorted(shown[0])

`value` is Python, for a test to work out after the code cells that follow. It must equal the right choice's `if`.
"""

import ast
import re
from dataclasses import dataclass

from autograder.ipynb.markup import MarkupError
from autograder.prose import prose_html
from autograder.verdict.render import COLOUR

_BULLET = re.compile(r"^- \[([ x])\] ", re.MULTILINE)
_CHOICE = re.compile(r"(.+?)\n +if: (.+?)\n +why: (.+)", re.DOTALL)


@dataclass(frozen=True)
class Choice:
    text: str
    value: object
    why: str
    is_right: bool


@dataclass(frozen=True)
class Prediction:
    question: str
    choices: list[Choice]
    value: str

    @property
    def right(self) -> Choice:
        return next(choice for choice in self.choices if choice.is_right)


def read_prediction(source: str) -> Prediction:
    text, _, value = source.partition("\nvalue: ")
    question, *parts = _BULLET.split(text)
    choices = [_choice(mark, body) for mark, body in zip(parts[::2], parts[1::2], strict=True)]
    values = [choice.value for choice in choices]
    if len(choices) < 2 or sum(choice.is_right for choice in choices) != 1:
        raise MarkupError("a prediction needs two choices or more, and [x] before one of them.")
    if any(values.count(each) > 1 for each in values):
        raise MarkupError("two of its choices have the same `if:`, so no run could tell them apart.")
    try:
        ast.parse(f"({value})" if value.strip() else "", mode="eval")
    except SyntaxError:
        raise MarkupError("a prediction ends with `value:` and a Python expression.") from None
    return Prediction(question.strip(), choices, value.strip())


def as_markdown(prediction: Prediction) -> str:
    """It needs no kernel, script or trust, and holds nothing that a grader runs."""
    choices = "\n".join(map(_choice_html, prediction.choices))
    return f"**Predict:** {prediction.question} *Choose one, then run the code.*\n\n{choices}"


def _choice(mark: str, body: str) -> Choice:
    parts = _CHOICE.fullmatch(body.strip())
    if parts is None:
        raise MarkupError(f"the choice {body.strip()[:30]!r} needs an `if:` line and then a `why:` line.")
    try:
        value = ast.literal_eval(parts[2])
    except (SyntaxError, ValueError):
        raise MarkupError(f"`if: {parts[2]}` is not a Python literal.") from None
    return Choice(" ".join(parts[1].split()), value, " ".join(parts[3].split()), mark == "x")


def _choice_html(choice: Choice) -> str:
    colour, word = (COLOUR["passed"], "✓ Right.") if choice.is_right else (COLOUR["failed"], "✗ Not quite.")
    frame = "margin:4px 0;border:1px solid rgba(128,128,128,0.5);border-radius:4px"
    tint = f"padding:6px 12px;border-left:4px solid rgb({colour});background-color:rgba({colour},0.1)"
    return (
        f'<details class="prediction" style="{frame}">'
        f'<summary style="padding:4px 10px;cursor:pointer">{prose_html(choice.text)}</summary>\n'
        f'<div style="{tint}"><b>{word}</b> {prose_html(choice.why)}</div></details>'
    )
