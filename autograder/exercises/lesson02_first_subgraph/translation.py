"""Two model calls in a child, between two plain steps of its parent."""

from itertools import product
from typing import NamedTuple

from autograder.checks import Cause, Exercise, Graph, Run, Scene, mixes_of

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
    "the text comes from and how the result is formatted are decided by the parent. The parent lists `language` "
    "and `english` because a key that it does not list is dropped on the way out.",
)


class Letter(NamedTuple):
    raw: str  # plain ASCII, so it is the same in a prompt that is JSON
    language: str  # capitalised and with nothing around it, so an answer may tidy the reply
    english: str


ORDINARY = Letter("  Waar is het station? \n", "Dutch", "Where is the station?")
LETTERS = mixes_of(
    Letter,
    raw=["Hej", "\tGod  dag.\nTak! \n", "Het ijs is blauw. " * 40 + "Waarom?", "Hi"],
    language=["Danish", "Danish", "Dutch", "English"],
    english=["Hi", "Good day.\nThanks, [all] of YOU!", "where is it", "Hi"],
)


@translation.scenario
def translated(translator: Graph, letter: Letter) -> Run:
    scene = Scene(replies={"detect": letter.language, "translate": letter.english})
    return scene.run(translator, {"raw": letter.raw})


@translation.criterion(gate=True, on=ORDINARY)
def nests_the_middle(translated: Run) -> None:
    """`detect` and `translate` run inside `to_english`, between the parent's two steps."""
    translated.expect_steps("detect", "translate", inside=("to_english",))
    translated.expect_steps("read_input", "to_english", "format_output")


@translation.criterion(given=LETTERS)
def asks_twice(translated: Run, letter: Letter) -> None:
    """The model gets the text without outer white space, and then the text with its language."""
    nests_the_middle(translated)
    text = letter.raw.strip()
    likely = "`read_input` should write `text` as `raw.strip()`, with no other change, and both states should list it"
    translated.expect_passed(("to_english",), "text", text, likely)
    detect, translate = translated.model("to_english", "detect"), translated.model("to_english", "translate")
    said = detect.calls[-1].said  # a structured reply may have other fields beside the language
    language = next((each for each in said if any(each in call.request.text for call in translate)), said[0])
    for calls, key, value in (
        (detect, "text", text),
        (translate, "text", text),
        (translate, "language", language),
    ):
        likely = f"the prompt leaves out or shortens `state[{key!r}]`, or `{key}` never reached this step"
        calls.expect_sent(f"`{key}`", [value], Cause(f"not-sent:{key}", likely))


@translation.criterion(given=[*LETTERS, Letter("Hoi", "Swiss German", '"Hi," I said.')])
def formats(translated: Run) -> None:
    """`result` is the language in square brackets, then the translation."""
    writes = {"detect": "language", "translate": "english"}
    said = {node: translated.model("to_english", node).calls[-1].said for node in writes}
    results = [f"[{language}] {english}" for language, english in product(*said.values())]
    if translated.value("result", str) not in results:
        lost = [key for key in ("language", "english") if key in translated.child("to_english").dropped_out]
        translated.expect(
            "result",
            results[0],
            *(
                Cause("key-dropped", f"`{key}` never reached the parent: is it in the parent's state?")
                for key in lost
            ),
            Cause(
                "wrong-result-type",
                "a step stores a whole message, where it should store the reply's `.text`",
                when=lambda miss: "content=" in miss.seen,
            ),
            *(
                Cause("not-the-reply", f"`{node}` should write the reply's whole `.text` to `{key}`")
                for node, key in writes.items()
                if translated.visits("to_english", node)[-1].wrote.get(key) not in said[node]
            ),
            Cause(
                "wrong-format",
                "`format_output` should give `[`, the language, `]`, one space and the translation",
            ),
        )


@translation.criterion(on=ORDINARY)
def child_runs_alone(translated: Run) -> None:
    """`to_english` also runs alone, given only `text`."""
    given = {"text": "Hvor er toget?"}
    alone = Scene().run(translated.child("to_english").graph, given, ran=f"`to_english` alone, on `{given}`")
    alone.expect_reply("english", "translate")
