"""A diagram that is drawn without `xray`, of a parent whose children LangGraph cannot find."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypedDict

from langchain_core.runnables.graph import Graph as Drawing
from langgraph.graph import START, StateGraph

from autograder.checks import Exercise, Graph, NotAttempted, NotYet, Run, Scene, arrows, brief, names
from autograder.exercises.lesson10_troubleshooting.repairs import library_of, require_value
from autograder.graphs.brief import brief_error
from autograder.graphs.trace import Step
from autograder.model import Document

opaque_box = Exercise(
    "opaque-box",
    takes={"newsletter": Graph, "draw": Callable},
    hints=[
        "The two boxes are shut for different reasons. Repair `draw` first, and see which one opens.",
        "`list(newsletter.get_subgraphs())` shows what LangGraph has found. It does not look inside a dict, and it "
        "finds at most one child in a node.",
        "Mount each layout as a node of its own, and choose between them with `add_conditional_edges`. Give it the "
        "list of targets, or the diagram cannot know where the edge leads.",
    ],
    why="`get_graph` opens nothing without `xray=True`, and then only the children that LangGraph has found. It "
    "cannot find one in a dict, nor two in one node. The look-up was really a routing decision, so it becomes a "
    "conditional edge between mounted children, with its targets listed for the diagram.",
)
TITLES = ["Moraines", "Calving", "Firn"]
GATHER = ["fetch_stories", "sort_stories"]
LAYOUTS = {
    "short": (["lead_story", "add_link"], "Calving (more online)"),
    "long": (["all_stories", "add_heading"], "GLACIERS\nCalving\nFirn\nMoraines"),
}
LOOKED = "`newsletter.get_graph(xray=True)`"


class Cargo(TypedDict):
    cargo: str


@cache
def _ship() -> Graph:
    """A graph with a child and a grandchild."""

    def chain(first: str, second: str, inner: Any) -> Graph:
        builder = StateGraph(Cargo).add_node(first, lambda state: None).add_node(second, inner)
        return builder.add_edge(START, first).add_edge(first, second).compile()

    return chain("dock", "hold", chain("hoist", "crate", chain("unpack", "count", lambda state: None)))


def _arrows_drawn(text: str) -> set[str]:
    return {line.strip() for line in text.splitlines() if "-->" in line}


@cache
def _arrows_at(depth: int) -> set[str]:
    return _arrows_drawn(_ship().get_graph(xray=depth).draw_mermaid())


def _module_steps(run: Run) -> list[Step]:
    known = [*GATHER, *(name for steps, _ in LAYOUTS.values() for name in steps)]
    return [step for step in run.trace.steps if step.name in known and not step.children]


def _ids(steps: list[Step]) -> list[str]:
    """The names of these steps in LangGraph's drawing."""
    return [":".join(step.path) for step in steps]


@opaque_box.scenario
def letters(newsletter: Graph) -> dict[str, Run]:
    scene = Scene(search=library_of(*(Document(title, title, "A text.") for title in TITLES)))
    return {layout: scene.run(newsletter, {"topic": "glaciers", "layout": layout}) for layout in LAYOUTS}


@opaque_box.scenario
def drawn(draw: Callable[..., Any]) -> Run:
    return Scene().call(draw, _ship(), may_fail=True, ran="`draw` on a graph with a child and a grandchild")


@opaque_box.scenario
def drawing(newsletter: Graph) -> Drawing:
    try:
        return newsletter.get_graph(xray=True)
    except Exception as error:
        raise NotYet(
            "cannot-draw",
            ran=LOOKED,
            expected="a drawing",
            saw=f"`{brief_error(error)}`",
            likely="LangGraph follows every edge to draw a graph, and two of them lead to clashing writes",
        ) from error


@opaque_box.criterion(gate=True)
def works_as_before(letters: dict[str, Run], drawn: Run, drawing: Drawing) -> None:
    """The newsletter still runs its modules as subgraphs, and only the layout that was asked for."""
    for layout, (steps, letter) in LAYOUTS.items():
        run = letters[layout]
        ran = _module_steps(run)
        if [step.name for step in ran] != GATHER + steps:
            raise NotYet(
                "wrong-modules",
                run=run,
                expected=arrows(GATHER + steps),
                saw=arrows(step.name for step in ran),
                likely=f"`gatherer` should run, and then `{layout}_layout` alone",
            )
        if flat := [step.name for step in ran if len(step.path) == 1]:
            raise NotYet(
                "flattened",
                run=run,
                expected="each step to run inside its module",
                saw=f"{names(flat)} ran in the parent",
                likely="the box is gone, and so is the module; mount it whole, and LangGraph can open it",
            )
        require_value(run, "letter", letter, "the layout's `letter` should reach the result unchanged")
    shut = isinstance(drawn.output, str) and _arrows_drawn(drawn.output) == _arrows_at(0)
    if shut and not any(
        id in drawing.nodes for run in letters.values() for id in _ids(_module_steps(run)[2:])
    ):
        raise NotAttempted("the diagram still shows none of the inner steps")


@opaque_box.criterion()
def opens_every_box(drawn: Run) -> None:
    """`draw` gives LangGraph's Mermaid text, with subgraphs opened at every depth."""
    found = _arrows_drawn(drawn.output) if isinstance(drawn.output, str) else set()
    if found == _arrows_at(2):
        return
    code, saw, likely = (
        "not-mermaid",
        f"it raised `{brief_error(drawn.error)}`" if drawn.error else f"`{brief(drawn.output, 100)}`",
        "`draw` should return the text of `draw_mermaid()`, for the graph that it is given",
    )
    if found == _arrows_at(0):
        code, saw, likely = (
            "no-xray",
            "the child is a plain box",
            "`get_graph` opens nothing unless it is asked to",
        )
    elif found == _arrows_at(1):
        code, saw, likely = (
            "too-shallow",
            "the grandchild is a plain box",
            "a number for `xray` limits the depth",
        )
    raise NotYet(code, run=drawn, expected="LangGraph's diagram of all three levels", saw=saw, likely=likely)


@opaque_box.scenario
def shown(letters: dict[str, Run], drawing: Drawing) -> list[str]:
    """The drawing's names for the six steps; an objection unless it has them all."""
    for run in letters.values():
        steps = _module_steps(run)
        if hidden := [step for step, id in zip(steps, _ids(steps), strict=True) if id not in drawing.nodes]:
            raise NotYet(
                "undiscovered",
                run=run,
                ran=LOOKED,
                expected=f"`{hidden[0].name}` inside `{hidden[0].path[-2]}`, where it runs",
                saw=f"the drawing has {names(id for id in drawing.nodes if not id.startswith('__'))}",
                likely="LangGraph finds at most one child in a node, and only if it is mounted or the function "
                "names it directly",
            )
    return [id for run in letters.values() for id in _ids(_module_steps(run))]


@opaque_box.criterion()
def finds_every_module(shown: list[str]) -> None:
    """LangGraph's drawing of `newsletter` has all six steps, each where it runs."""


@opaque_box.criterion()
def arrows_lead_there(shown: list[str], drawing: Drawing) -> None:
    """Arrows lead from the start to each of them."""
    reached = {START}
    while more := {edge.target for edge in drawing.edges if edge.source in reached} - reached:
        reached |= more
    if adrift := [id for id in shown if id not in reached]:
        raise NotYet(
            "no-arrow",
            ran=LOOKED,
            expected="a way from the start to every step",
            saw=f"no arrow leads to {names(adrift)}",
            likely="LangGraph cannot tell where a router leads; list the targets in `add_conditional_edges`, or in "
            "`destinations=` for a node that returns a `Command`",
        )
