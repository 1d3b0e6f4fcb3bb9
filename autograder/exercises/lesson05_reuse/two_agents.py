"""One compiled module in two agents."""

from collections.abc import Callable, Sequence
from typing import Any

from autograder.checks import Exercise, Graph, NotYet, Run, Scene, brief, names
from autograder.checks.failures import diagnose
from autograder.exercises.lesson05_reuse.identity import require_shared
from autograder.model import Document

two_agents = Exercise(
    "two-agents",
    takes={"theme_finder": Graph, "research_agent": Graph, "feedback_agent": Graph},
    hints=[
        "Build `theme_finder` first and run it alone. A word that one text repeats is not yet a theme.",
        "`Counter(word for text in state['texts'] for word in set(long_words(text)))` counts the texts that each "
        "word is in. Make it inside a node, so that every run gets its own.",
        "Each agent's state has its own input key, `texts` and `themes`. Compile the module once, and give both "
        "builders `('analyse', theme_finder)`.",
    ],
    why="The module knows only `texts` and `themes`, and each agent's first step turns its own input into `texts`. "
    "Both mount one compiled object, so there is one thing to test and to fix. The counts live in the state, which "
    "each run gets afresh; a `Counter` outside the graph would mix the reviews into the research.",
)
EARLIER = ["Puffins nest here.", "Puffins dive."]
SOURCES = ["Dense snow turns blue.", "Blue light leaves dense ice.", "Deep, deep ice looks blue."]
COMMENTS = ["Slow search, slow menus", "Great colours", "The search is great", "No"]


def _run_twice(
    graph: Graph, name: str, given: Callable[[list[str]], dict[str, Any]], texts: list[str]
) -> Run:
    """The second of two runs on one thread, so that anything left over from the first shows."""
    scene = Scene()
    for batch in (EARLIER, texts):
        scene.search = _library(batch)
        ran = f"`{name}` on `{brief(given(batch), 200)}`" + (
            "" if batch is EARLIER else ", after a run on puffins"
        )
        run = scene.run(graph, given(batch), may_fail=True, ran=ran)
        if isinstance(run.error, RuntimeError) and graph.checkpointer is True:
            raise NotYet(
                "has-a-memory",
                run=run,
                expected=f"`{name}` to run alone, and remember nothing",
                saw="it is compiled with `checkpointer=True`, and cannot run without a parent",
                likely="that option keeps a child's state between runs; plain `compile()` is what you want",
            )
        if run.error:
            raise diagnose(run, run.error)
    return run


def _library(texts: list[str]) -> Callable[[str], list[Document]]:
    return lambda query: [Document(f"doc-{n}", "A source", text) for n, text in enumerate(texts)]


def _require_themes(run: Run, expected: Sequence[str]) -> None:
    if (themes := run.value("themes", list)) == list(expected):
        return
    found = [str(theme) for theme in themes]
    saw = f"`{brief(themes, 160)}`"
    if "puffins" in found:
        code, saw = "carried-over", "`puffins` is among them, and only an earlier run had that word"
        likely = "something outlives a run: a global, a default argument, or a checkpointer. Keep counts in the state"
    elif sorted(found) == list(expected):
        code, likely = "not-sorted", "the words are right; pass them through `sorted`"
    elif set(found) - set(expected) in ({"deep"}, {"slow"}):
        code, likely = (
            "repeats-counted",
            "a word is counted twice in one text; take the `set` of each text's words",
        )
    elif set(found) == set(expected):
        code, likely = "doubled", "a theme is added more than once, perhaps by a reducer on `themes`"
    elif not found and any(not child.went_in for child in run.trace.boundaries):
        code, likely = "texts-lost", "`texts` never entered the module; the agent's state must list it"
    else:
        code = "wrong-themes"
        likely = (
            "a theme is one of the `long_words` of two or more texts, and every text must reach the module"
        )
    raise NotYet(code, run=run, expected=names(expected), saw=saw, likely=likely)


@two_agents.scenario
def researched(research_agent: Graph) -> Run:
    def about(texts: list[str]) -> dict[str, Any]:
        return {"question": "Where do puffins live?" if texts is EARLIER else "Why do glaciers look blue?"}

    return _run_twice(research_agent, "research_agent", about, SOURCES)


@two_agents.scenario
def reviewed(feedback_agent: Graph) -> Run:
    return _run_twice(
        feedback_agent, "feedback_agent", lambda texts: {"comments": "\n".join(texts)}, COMMENTS
    )


@two_agents.criterion()
def works_alone(theme_finder: Graph) -> None:
    """Alone, `theme_finder` finds the words that two texts share, whatever it ran on before."""
    run = _run_twice(theme_finder, "theme_finder", lambda texts: {"texts": texts}, SOURCES + COMMENTS[1:3])
    _require_themes(run, ["blue", "dense", "great"])


@two_agents.criterion()
def serves_research(researched: Run) -> None:
    """`research_agent` finds the themes of its own sources."""
    researched.require_steps("gather", "analyse")
    _require_themes(researched, ["blue", "dense"])


@two_agents.criterion()
def serves_feedback(reviewed: Run) -> None:
    """`feedback_agent` finds the themes of its own comments."""
    reviewed.require_steps("split_comments", "analyse")
    _require_themes(reviewed, ["great", "search"])


@two_agents.criterion()
def one_module(theme_finder: Graph, researched: Run, reviewed: Run) -> None:
    """Both agents run the one compiled `theme_finder`."""
    for run in (researched, reviewed):
        require_shared(run, "analyse", theme_finder, "theme_finder")
