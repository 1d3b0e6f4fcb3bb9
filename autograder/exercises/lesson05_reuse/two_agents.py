"""One compiled module in two agents."""

from collections.abc import Callable
from typing import Any
from uuid import uuid4

from autograder.checks import (
    DOUBLED,
    REORDERED,
    Cause,
    Exercise,
    Graph,
    NotYet,
    Run,
    Scene,
    documents,
    lists_of,
    show,
)
from autograder.exercises.lesson05_reuse.identity import run_of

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
    "is new for each run; a `Counter` outside the graph would mix the comments into the research.",
)
Input = Callable[[list[str]], dict[str, Any]]  # a graph's input, for these texts
EARLIER = ["Puffins nest here.", "Puffins dive."]
MANY = "able back cold deep even fast grey high icy jagged keen long melt near open"
WORDS = {  # each text's `long_words`
    "Slow search, slow menus": "slow search slow menus",
    "The SEARCH is blue.": "search blue",
    "Blue-green research; the ice": "blue green research",
    "": "",
    "Cold rain": "cold rain",
    "Cold snow": "cold snow",
    MANY: MANY.replace("icy", ""),
}
ORDINARY = ["Cold rain", "Cold snow"]
PILES = [ORDINARY, *lists_of(list(WORDS)[:3]), [MANY, "", *list(WORDS)[:3], MANY]]


def _texts(texts: list[str]) -> dict[str, Any]:
    return {"texts": texts}


def _question(texts: list[str]) -> dict[str, Any]:
    return {"question": "What do the sources say?"}


def _comments(texts: list[str]) -> dict[str, Any]:
    return {"comments": "\n".join(texts)}


def _run(name: str, graph: Graph, given: Input, *piles: list[str]) -> Run:
    """The last of several runs on one thread, so that anything left over from the others shows."""
    scene, after = Scene(), ""
    memory = Cause(
        "carried-over",
        "`checkpointer=True` keeps a child's state between runs, and needs a parent; use plain `compile()`",
        when=lambda miss: isinstance(miss.seen, RuntimeError) and graph.checkpointer is True,
    )
    for texts in piles:
        scene.search = documents(*texts) if given is _question else lambda query: []
        ran = f"`{name}` on {show(given(texts))}{after}"
        run, after = scene.run(graph, given(texts), memory, ran=ran), ", after another run"
    return run


def _remembers(name: str, graph: Graph, given: Input) -> bool:
    """Whether a word that no run has met becomes a theme on its second run."""
    word = "".join(chr(ord("a") + int(digit, 16)) for digit in uuid4().hex)
    return [word in _run(name, graph, given, [word]).value("themes") for _ in range(2)] == [False, True]


def _expect_themes(name: str, graph: Graph, given: Input, texts: list[str]) -> None:
    words = " ".join(WORDS[text] for text in texts).split()
    texts_with = {word: [text for text in texts if word in WORDS[text].split()] for word in words}
    _run(name, graph, given, EARLIER, texts).expect(
        "themes",
        sorted(word for word in texts_with if texts_with[word][1:]),
        Cause(
            "carried-over",
            "something is kept from an earlier run: a global, a default argument, a cache or a checkpointer. "
            "Keep counts in the state, and write `themes` on every run",
            when=lambda miss: "puffins" in miss.seen or _remembers(name, graph, given),
        ),
        REORDERED.because("the words are right; pass them through `sorted`"),
        DOUBLED.because("a theme is added more than once, perhaps by a reducer"),
        Cause(
            "repeats-counted",
            "a word is counted twice in one text; take the `set` of each text's words",
            when=lambda miss: set(miss.extra) == {"slow"},
        ),
        Cause(
            "not-passed:texts",
            "`texts` never entered the module; the agent's state must list it",
            when=lambda miss: any(not child.went_in for child in miss.run.trace.boundaries),
        ),
        Cause(
            "repeats-dropped",
            "two equal texts are still two texts; a set or a dict of the texts merges them",
            when=lambda miss: (
                len(set(texts)) < len(texts)
                and all(len(set(texts_with[word])) == 1 for word in miss.lacking)
                and not miss.extra
                and _run(name, graph, given, ["Blue ice", "Blue sky"]).value("themes") == ["blue"]
                and _run(name, graph, given, ["Blue ice", "Blue ice"]).value("themes") == []
            ),
        ),
        "a theme is one of the `long_words` of two or more texts, as a whole word. Every text must reach the "
        "module, and every theme come back",
    )


def _expect_served(name: str, agent: Graph, given: Input, texts: list[str], module: Graph) -> None:
    """An edge case that the module also gets wrong alone costs only the module's own criterion."""
    try:
        _expect_themes(name, agent, given, texts)
    except NotYet as objection:
        alone = Scene().run(module, _texts(texts), may_fail=True).result.get("themes")
        run = objection.run
        if texts == ORDINARY or not isinstance(run, Run) or run.result.get("themes") != alone:
            raise


@two_agents.criterion(given=PILES)
def works_alone(theme_finder: Graph, texts: list[str]) -> None:
    """Alone, `theme_finder` finds the words that two texts share, whatever it ran on before."""
    _expect_themes("theme_finder", theme_finder, _texts, texts)


@two_agents.criterion(given=PILES)
def serves_research(theme_finder: Graph, research_agent: Graph, texts: list[str]) -> None:
    """`research_agent` finds the themes of its own sources."""
    _expect_served("research_agent", research_agent, _question, texts, theme_finder)


@two_agents.criterion(given=PILES)
def serves_feedback(theme_finder: Graph, feedback_agent: Graph, texts: list[str]) -> None:
    """`feedback_agent` finds the themes of its own comments."""
    _expect_served("feedback_agent", feedback_agent, _comments, texts, theme_finder)


@two_agents.criterion()
def one_module(theme_finder: Graph, research_agent: Graph, feedback_agent: Graph) -> None:
    """Both agents run the one compiled `theme_finder`."""
    for name, agent, given in (
        ("research_agent", research_agent, _question),
        ("feedback_agent", feedback_agent, _comments),
    ):
        run_of(theme_finder, "theme_finder", _run(name, agent, given, EARLIER), "analyse")
