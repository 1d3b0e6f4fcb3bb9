"""A diagram that is drawn without `xray`, of a parent whose children LangGraph cannot find."""

from functools import cache
from typing import Any, NamedTuple, TypedDict

from langchain_core.runnables.graph import Graph as Drawing
from langgraph.graph import START

from autograder.checks import (
    Cause,
    Exercise,
    Function,
    Graph,
    NotAttempted,
    Run,
    Scene,
    counted,
    every_mix_of,
    in_a_row,
    look_at,
    names,
    show,
)
from autograder.exercises.lesson10_troubleshooting.repairs import titled
from autograder.graphs.runs import Step
from autograder.relations import grouped, reachable

opaque_box = Exercise(
    "opaque-box",
    takes={"newsletter": Graph, "draw": Function},
    hints=[
        "The two boxes are closed for different reasons. Repair `draw` first, and see which one opens.",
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
LAYOUTS = {"short": ["lead_story", "add_link"], "long": ["all_stories", "add_heading"]}
LOOKED = "`newsletter.get_graph(xray=True)`"


class Issue(NamedTuple):
    layout: str
    titles: list[str]  # what the library finds

    @property
    def letter(self) -> str:
        stories = sorted(self.titles)
        return (
            "".join(stories[:1]) + " (more online)"
            if self.layout == "short"
            else "GLACIERS\n" + "\n".join(stories)
        )


class Cargo(TypedDict):
    cargo: str


@cache
def _nest(depth: int) -> Graph:
    """A graph with this many levels of subgraphs below it."""
    inner: Any = _nest(depth - 1) if depth else lambda state: None
    return in_a_row(Cargo, {f"lift{depth}": lambda state: None, f"crate{depth}": inner})


def _arrows_in(text: Any) -> set[str]:
    return {line.strip() for line in text.splitlines() if "-->" in line} if isinstance(text, str) else set()


@cache
def _arrows(depth: int, opened: int) -> set[str]:
    return _arrows_in(_nest(depth).get_graph(xray=opened).draw_mermaid())


def _draw(draw: Function, depth: int) -> Run:
    return Scene().call(
        draw,
        _nest(depth),
        may_fail=True,
        ran=f"`draw` on a graph with {counted(depth, 'level')} of subgraphs",
    )


def _publish(newsletter: Graph, issue: Issue) -> list[Step]:
    """The modules' steps; an objection unless the newsletter comes out as before."""
    scene = Scene(search=titled(issue.titles), about=f"a library that finds {show(issue.titles)}")
    run = scene.run(newsletter, {"topic": "glaciers", "layout": issue.layout})
    known = [*GATHER, *LAYOUTS["short"], *LAYOUTS["long"]]
    steps = [step for step in run.trace.steps if step.name in known and not step.children]
    astray = Cause(
        "wrong-route", f"`gatherer` should run, and then `{issue.layout}_layout` alone, whatever was found"
    )
    run.expect_that(
        "the modules' steps", [step.name for step in steps], GATHER + LAYOUTS[issue.layout], astray
    )
    run.require(
        not (flat := [step.name for step in steps if len(step.path) == 1]),
        Cause(
            "flattened",
            "the module's steps were moved into the parent; mount the whole module, and LangGraph can open it",
        ),
        expected="each step to run inside its module",
        saw=f"{names(flat)} ran in the parent",
    ).expect("letter", issue.letter, "the layout's `letter` should reach the result unchanged")
    return steps


@opaque_box.scenario
def ids(newsletter: Graph) -> list[str]:
    """The names that LangGraph's drawing should have for the six steps."""
    steps = (step for layout in LAYOUTS for step in _publish(newsletter, Issue(layout, TITLES)))
    return list(dict.fromkeys(":".join(step.path) for step in steps))


@opaque_box.scenario
def drawing(newsletter: Graph) -> Drawing:
    clash = Cause(
        "parallel-write",
        "LangGraph follows every edge to draw a graph, and two of them lead to parallel writes to one key",
    )
    drawn: Drawing = Scene().call(lambda: newsletter.get_graph(xray=True), why=[clash], ran=LOOKED).output
    return drawn


@opaque_box.criterion(gate=True)
def works_as_before(draw: Function, ids: list[str], drawing: Drawing) -> None:
    """The newsletter still runs its modules as subgraphs, and only the layout that was asked for."""
    if not set(ids[len(GATHER) :]) & set(drawing.nodes) and _arrows_in(_draw(draw, 1).output) == _arrows(
        1, 0
    ):
        raise NotAttempted("the diagram still shows none of the inner steps")


@opaque_box.criterion(given=[0, 1, 2, 11])
def opens_every_box(draw: Function, depth: int) -> None:
    """`draw` gives LangGraph's Mermaid text, with subgraphs opened at every depth."""
    run = _draw(draw, depth).finished()
    found = _arrows_in(run.output)
    run.require(
        found == _arrows(depth, depth),
        Cause(
            "no-xray",
            "`get_graph` opens nothing unless it is asked to",
            when=lambda miss: found == _arrows(depth, 0),
            saw="the child is a plain box",
        ),
        Cause(
            "too-shallow",
            "a number for `xray` limits the depth",
            when=lambda miss: any(found == _arrows(depth, opened) for opened in range(depth)),
            saw="the innermost subgraphs are a plain box",
        ),
        Cause(
            "not-mermaid", "`draw` should return the text of `draw_mermaid()`, for the graph that it is given"
        ),
        expected="LangGraph's diagram of every level",
        saw=show(run.output),
    )


@opaque_box.scenario
def shown(ids: list[str], drawing: Drawing) -> None:
    look_at(LOOKED).require(
        not (hidden := [id for id in ids if id not in drawing.nodes]),
        Cause(
            "undiscovered",
            "LangGraph finds at most one child in a node, and only if it is mounted or the function names it directly",
        ),
        expected=f"{names(hidden)} in the drawing: each step inside the node that runs it",
        saw=f"it has {names(id for id in drawing.nodes if not id.startswith('__'))}",
    )


@opaque_box.criterion(given=every_mix_of(Issue, layout=LAYOUTS, titles=[[], TITLES[:1], TITLES * 2]))
def finds_every_module(newsletter: Graph, shown: None, issue: Issue) -> None:
    """LangGraph's drawing of `newsletter` has all six steps, each where it runs, whatever the library finds."""
    _publish(newsletter, issue)


@opaque_box.criterion()
def arrows_lead_there(shown: None, ids: list[str], drawing: Drawing) -> None:
    """Arrows lead from the start to each of them."""
    targets = grouped((edge.source, edge.target) for edge in drawing.edges)
    reached = set(reachable([START], targets.__getitem__))
    look_at(LOOKED).require(
        not (adrift := [id for id in ids if id not in reached]),
        Cause(
            "no-arrow",
            "LangGraph cannot tell where a router leads; list the targets in `add_conditional_edges`, or in "
            "`destinations=` for a node that returns a `Command`",
        ),
        expected="a way from the start to every step",
        saw=f"no arrow leads to {names(adrift)}",
    )
