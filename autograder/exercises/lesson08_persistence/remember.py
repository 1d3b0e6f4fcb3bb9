"""A child that remembers, for each thread."""

from collections import defaultdict

from langgraph.checkpoint.memory import InMemorySaver

from autograder.checks import Cause, Exercise, Function, Graph, Run, Scene, names, show
from autograder.model import Document

remember = Exercise(
    "remember",
    takes={"make_librarian": Function},
    hints=[
        "The child needs a key that the parent lacks, for the titles so far. In which mode does such a key "
        "keep its value for the next turn?",
        "Each graph gets a different `checkpointer`: one gets `saver`, the other `True`.",
        "Declare `seen: Annotated[list[str], operator.add]` in the child. It starts as `[]`, and the node returns "
        "`{'suggestion': title, 'seen': [title]}`.",
    ],
    why="With `checkpointer=True` the child's namespace is the same on every entry, so it finds its last state in "
    "the parent's saver. Each thread has its own copy of that state, while all threads would share a Python "
    "list. `seen` never crosses the boundary, so its reducer cannot double anything.",
)
SHELVES = {
    "glaciers": ["Blue ice", "Crevasses"],
    "icebergs": ["Crevasses", "Blue ice", "Calving", "Drift"],
    "Sea Ice ": ["Pack ice", "Pack", "Pack", "pack", "Brine", "Floes", "Leads"],
    "lava": [],
}
LIBRARY = {  # a title has another id on each shelf
    topic: [Document(f"{topic}-{n}", title, "A fact.") for n, title in enumerate(titles)]
    for topic, titles in SHELVES.items()
}
NOTHING = "Nothing new."
VISITS = [  # each turn is a thread and a topic
    [("Ada", "lava")],
    [
        ("Ada", topic) for topic in ["glaciers", "icebergs"] * 3
    ],  # two shelves that overlap, until both are used up
    [("Ada", "glaciers"), ("Bo", "glaciers"), ("Ada", "icebergs"), ("Bo", "icebergs")],
    [("Ada", "glaciers"), ("Ada", "lava"), *[("Ada", "Sea Ice ")] * 7, ("Ada", "glaciers")],
]
FORGETS = (
    "a child starts empty unless it is compiled with `checkpointer=True`; and it must write what it chose"
)


class Reader:
    """One thread, and what it has rightly been suggested."""

    def __init__(self) -> None:
        self.scene = Scene(search=LIBRARY)
        self.seen: list[str] = []

    def ask(self, graph: Graph, topic: str, *why: Cause, where: str = "") -> Run:
        self.scene.about = f"a library that finds {show(SHELVES[topic])}"
        past = f"a thread that has been suggested {show(self.seen)}" if self.seen else "a new thread"
        run = self.scene.run(
            graph, {"topic": topic}, ran=f"{show({'topic': topic})} on {past}{where}", durability="exit"
        )
        title = next((title for title in SHELVES[topic] if title not in self.seen), NOTHING)
        run.expect(
            "suggestion",
            title,
            Cause(
                "wrong-searches", "search for the `topic` as it is", when=bool(set(run.searches) - {topic})
            ),
            *why,
            Cause("forgets", FORGETS, when=lambda miss: [miss.seen] == self.seen),
            Cause(
                "repeats",
                "keep the titles themselves, not ids, in one list for all topics and all turns, and "
                "never cut or clear it",
                when=lambda miss: miss.seen in self.seen,
            ),
            f"write the first `.title` that equals none suggested so far, or else `{NOTHING!r}`. Remember just that "
            "one, in the child's state: all threads share a Python variable",
        )
        self.seen += [title] * (title != NOTHING)
        return run


@remember.scenario
def librarian(make_librarian: Function) -> Graph:
    return Scene().build(make_librarian, saver=InMemorySaver())


@remember.criterion(gate=True)
def suggests_privately(librarian: Graph) -> None:
    """The subgraph `recommend` suggests the first title, and the parent has no further keys."""
    run = Reader().ask(librarian, "glaciers").expect_subgraph("recommend")
    extra = sorted(set(run.trace.root.interface.keys) - {"topic", "suggestion"})
    run.require(
        not extra,
        Cause("keys-leak", "keep the memory in a key that only the child has"),
        expected="only `topic` and `suggestion` in the parent's state",
        saw=f"it also has {names(extra)}",
    )


@remember.criterion(gate=True)
def remembers(make_librarian: Function) -> None:
    """Later turns do not repeat a title."""
    graph, reader = librarian(make_librarian), Reader()
    for _ in range(3):
        reader.ask(graph, "icebergs")


@remember.criterion(given=VISITS)
def keeps_threads_apart(make_librarian: Function, turns: list[tuple[str, str]]) -> None:
    """Over many turns and topics, each thread uses its own memory."""
    graph, readers = librarian(make_librarian), defaultdict[str, Reader](Reader)
    for name, topic in turns:
        shared = Cause(
            "threads-mixed",
            "the memory is a Python variable, or the child has a fixed `thread_id`; keep it in the child's state",
            when=bool(readers) and name not in readers,
        )
        readers[name].ask(graph, topic, shared, where=", beside another thread" * (len(readers) > 1))


@remember.criterion()
def lives_in_the_saver(make_librarian: Function) -> None:
    """The memory follows the saver, not the graph."""
    outside = Cause(
        "outside-saver",
        "the memory is kept outside `saver`; keep it in the state of a child with `checkpointer=True`",
    )
    reader, saver = Reader(), InMemorySaver()
    for _ in range(2):
        graph = reader.scene.build(make_librarian, saver=saver)
        reader.ask(graph, "icebergs", outside, where=", in a new graph with the same saver")
    reader.seen = []
    reader.ask(
        librarian(make_librarian), "icebergs", outside, where=" in an empty saver, under an id used before"
    )
