"""Turn a stream's namespaces into paths."""

from collections.abc import Callable
from typing import Any

from autograder.checks import Exercise, Graph, NotAttempted, NotYet, Run, Scene, brief
from autograder.exercises.lesson07_streaming.lines import Story, line

Spoken = tuple[tuple[str, ...], str]

who_spoke = Exercise(
    "who-spoke",
    takes={"who_spoke": Callable},
    hints=[
        "Start from the loop that prints namespaces above. The keys of a chunk are the nodes that finished.",
        "Treat every part of the namespace alike: keep what comes before the colon.",
        "`tuple(part.split(':')[0] for part in namespace if ...)`, where the condition leaves out a part that "
        "`.isdigit()`.",
    ],
    why="A namespace has a part for each boundary, so treating every part alike works at any depth. Task ids "
    "and counters tell one call from another; without them the path is the same on every run, and fit for a "
    "log or a test. The step's own name is not in the namespace: it is the key of the chunk.",
)


def _edit(state: Story) -> Story:
    return {"text": state["text"] + "!"}


def _write_nothing(state: Story) -> None:
    return None


def _listen(function: Callable[..., Any], graph: Graph, about: str) -> Run:
    return Scene().call(function, graph, {"text": "ice"}, ran=f"`who_spoke` on {about}")


@who_spoke.scenario
def one_level(who_spoke: Callable[..., Any]) -> Run:
    graph = line(greet=_edit, proof=line(spell=_edit, log=_write_nothing), send=_edit)
    return _listen(who_spoke, graph, "`greet` → `proof` → `send`, where `proof` is `spell` → `log`")


@who_spoke.criterion(points=2, gate=True)
def hears_a_child(one_level: Run) -> None:
    """It lists the steps of a parent and of its child."""
    if one_level.output is None and not one_level.traces:
        raise NotAttempted("`who_spoke` returns nothing yet")
    inside = ("proof",)
    _require(one_level, [((), "greet"), (inside, "spell"), (inside, "log"), ((), "proof"), ((), "send")])


@who_spoke.criterion()
def hears_any_depth(who_spoke: Callable[..., Any]) -> None:
    """A path names every level."""
    graph = line(book=line(part2=line(page=line(spell=_edit))))
    run = _listen(who_spoke, graph, "`spell`, inside `page`, inside `part2`, inside `book`")
    path = ("book", "part2", "page", "spell")
    _require(run, [(path[:depth], path[depth]) for depth in (3, 2, 1, 0)])


@who_spoke.criterion()
def hears_repeats(who_spoke: Callable[..., Any]) -> None:
    """A child that is called again and again has the same path each time."""
    child = line(spell=_edit)

    def reread(state: Story) -> Any:
        return child.invoke(child.invoke(child.invoke(state)))

    run = _listen(who_spoke, line(reread=reread), "a wrapper, `reread`, that calls its child three times")
    _require(run, [*[(("reread",), "spell")] * 3, ((), "reread")])


def _is_pair(item: Any) -> bool:
    match item:
        case [tuple(path), str()]:
            return all(isinstance(part, str) for part in path)
    return False


def _require(run: Run, expected: list[Spoken]) -> None:
    if not isinstance(run.output, list | tuple) or not all(map(_is_pair, run.output)):
        raise NotYet(
            "wrong-shape",
            run=run,
            expected=f"a list of pairs such as `{expected[1]}`",
            saw=f"`{brief(run.output, 160)}`",
            likely="return a list, in which each item is a tuple of names and then one node's name",
        )
    heard = [(path, node) for path, node in run.output]
    if heard != expected:
        code, likely = _cause(heard, expected)
        shown = [(tuple(map(_without_id, path)), node) for path, node in heard[:8]]
        raise NotYet(code, run=run, expected=f"`{expected}`", saw=f"`{shown}`", likely=likely)


def _without_id(part: str) -> str:
    """A verdict reads the same on every run."""
    name, colon, _ = part.partition(":")
    return f"{name}:<id>" if colon else name


def _cause(heard: list[Spoken], expected: list[Spoken]) -> tuple[str, str]:
    parts = [part for path, _ in heard for part in path]
    nodes, wanted = [node for _, node in heard], [node for _, node in expected]
    if any(":" in part for part in parts):
        return "ids-left-in", "a part of a namespace is `name:task id`; keep what comes before the colon"
    if any(part.isdigit() for part in parts):
        return "counter-left-in", "a repeated call adds a part that is only a number; leave it out"
    if heard == [step for step in expected if not step[0]]:
        return "children-unheard", "a child's steps are streamed only with `subgraphs=True`"
    if nodes == wanted:
        return (
            "wrong-path",
            "the path needs every node in the namespace, outermost first, but not the step itself",
        )
    if sorted(nodes) == sorted(wanted):
        return (
            "wrong-order",
            "keep the order of the stream: a child's steps finish before the node around them",
        )
    if set(nodes) <= set(wanted) and len(nodes) < len(wanted):
        return "steps-missing", "every chunk counts, also a repeat, and one whose node wrote nothing"
    return "wrong-steps", "the nodes are the keys of each chunk that the given graph yields in `updates` mode"
