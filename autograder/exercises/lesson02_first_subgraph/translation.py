"""translation"""

from autograder.checks import Exercise, Graph, NotYet, Run, Scene, arrows, brief, current_path, marked_reply
from autograder.model import Reply, Request

QUESTION = "Why do glaciers look blue?"

translation = Exercise(
    "translation",
    takes={"translator": Graph},
    hints=[
        "Build `to_english` first and try it alone. Then treat it as one node.",
        "`format_output` runs in the parent and needs `language` and `english`, so both states list those, "
        "and `text` too. Only the parent has `raw` and `result`.",
        "`detect` can be `return {'language': model.invoke(f\"Name the language: {state['text']}\").text}`.",
    ],
    why="The child knows only `text`, `language` and `english`, so any graph that has a text can use it. Where "
    "the text comes from and how the result is worded are the parent's business. The parent lists `language` "
    "and `english` because a key that it does not list is dropped on the way out.",
)
TEXT = "Waar is het station?"  # plain ASCII, so it is the same in a prompt that is JSON


def _linguist(request: Request) -> Reply:
    """The language is one capitalised word, so an answer may tidy the reply."""
    return "Dutch" if "detect" in current_path() else marked_reply(request)


@translation.scenario
def translated(translator: Graph) -> Run:
    return Scene(_linguist).run(translator, {"raw": f"  {TEXT} \n"})


@translation.criterion(gate=True)
def nests_the_middle(translated: Run) -> None:
    """`detect` and `translate` run inside `to_english`, between the parent's two steps."""
    _require_inside(translated, "to_english", "detect", "translate")
    translated.require_steps("read_input", "to_english", "format_output")


@translation.scenario
def replies(translated: Run) -> tuple[str, str]:
    """What the model gave as the language and as the translation."""
    told: list[str] = []
    for node in ("detect", "translate"):
        calls = [call for call in translated.calls if call.path[:2] == ("to_english", node)]
        if not calls:
            raise _no_model_call(translated, node)
        for key, needed in zip(("text", "language"), (TEXT, *told), strict=False):
            if not any(needed in call.request.text for call in calls):
                raise NotYet(
                    f"{key}-not-sent",
                    run=translated,
                    expected=f"`{node}` to send the model `{key}`, here `{needed!r}`",
                    saw=f"it sent `{brief(calls[-1].request.text, 120)}`",
                    likely=f"the prompt leaves out `state[{key!r}]`, or `{key}` never reached `{node}`",
                )
        told.append(calls[-1].reply.text)
    return told[0], told[1]


@translation.criterion()
def asks_twice(translated: Run, replies: tuple[str, str]) -> None:
    """The model gets the stripped text, and then the text with its language."""
    if (text := translated.child("to_english").went_in.get("text")) != TEXT:
        raise NotYet(
            "not-stripped",
            run=translated,
            expected=f"`text` to enter the subgraph as `{TEXT!r}`",
            saw=f"it was `{brief(text)}`",
            likely="`read_input` should write `text` as `raw.strip()`",
        )


@translation.criterion()
def formats(translated: Run, replies: tuple[str, str]) -> None:
    """`result` is the language in brackets, then the translation."""
    expected, result = "[{}] {}".format(*replies), translated.value("result", str)
    if result != expected:
        lost = [key for key in ("language", "english") if key in translated.child("to_english").dropped_out]
        raise NotYet(
            "key-dropped" if lost else "wrong-format",
            run=translated,
            expected=f"`{expected!r}`",
            saw=f"`{brief(result)}`",
            likely=f"`{lost[0]}` never reached the parent: is it in the parent's state?"
            if lost
            else "a step stores a whole message, where it should store the reply's `.text`"
            if "content=" in result
            else "`format_output` should give `[`, the language, `]`, one space and the translation",
        )


@translation.criterion()
def child_runs_alone(translated: Run) -> None:
    """`to_english` also runs alone, given only `text`."""
    child = translated.child("to_english").graph
    alone = Scene().run(
        child, {"text": "Hvor er toget?"}, ran="`to_english` alone, on `{'text': 'Hvor er toget?'}`"
    )
    english = alone.value("english", str)
    if not alone.calls or english != alone.calls[-1].reply.text:
        raise NotYet(
            "not-the-reply",
            run=alone,
            expected="`english` to be the text of the model's last reply",
            saw=f"`{brief(english)}`",
            likely="`translate` writes something other than `reply.text`",
        )


def _no_model_call(run: Run, node: str) -> NotYet:
    return NotYet(
        "no-model-call",
        run=run,
        expected=f"`{node}` to call the model",
        saw="it did not",
        likely=f"`{node}` has no `model.invoke(...)` yet",
    )


def _require_inside(run: Run, node: str, *steps: str) -> None:
    outer = [step.name for step in run.trace.root.steps]
    if escaped := [name for name in steps if name in outer]:
        raise NotYet(
            "flattened",
            run=run,
            expected=f"{arrows(steps)} inside the node `{node}`",
            saw=f"`{escaped[0]}` ran in the parent: {arrows(outer)}",
            likely=f"the steps were added to the parent; add their compiled graph as the one node `{node}`",
        )
    run.require_steps(*steps, inside=(node,))
