"""Keep each user's topics in a store, across threads and apart from other users'."""

from langgraph.store.memory import InMemoryStore

from autograder.checks import DOUBLED, REORDERED, Cause, Exercise, Function, Run, Scene, lists_of, show

own_history = Exercise(
    "own-history",
    takes={"build_historian": Function},
    hints=[
        "The parent needs `context_schema=Reader` and `compile(store=store)`. The child then finds both in "
        "`runtime`.",
        "Put `runtime.context.user_id` in the namespace. If the topic is the key, each topic is saved only once.",
        "Call `search(namespace, limit=100)` first and `put` afterwards, so that this call's topic is not in "
        "`earlier`.",
    ],
    why="The user's id comes from the context, so no state has to carry it, and it is part of the namespace, so a "
    "search cannot find another user's items. The topic is the key, so a repeated topic replaces its own item. "
    "The `limit` matters from the eleventh topic on.",
)
Call = tuple[str, str]  # a user's id and a topic
MOST = 20
HISTORIES = [
    *lists_of(["ice", "coral, reefs", "Ice"], most=3),
    ["snow ", "snow", "St. Kilda: birds/fish | maps"],
]


def last_of(build: Function, calls: list[Call]) -> Run:
    """Every call has its own thread. The last goes to a newly built graph, so only the store can remember."""
    store = InMemoryStore()
    for at, (user, topic) in enumerate(calls):
        scene = Scene()
        items = len(store.search((), limit=1000)) if (user, topic) in calls[:at] else 0
        if at in (0, len(calls) - 1):
            graph = scene.build(build, store, ran="`build_historian`, with an `InMemoryStore`")
        before = f", after these users and topics on other threads: {show(calls[:at])}" if at else ""
        ran = f"your graph on {show({'topic': topic})} for the user {show(user)}{before}"
        run = scene.run(graph, {"topic": topic}, ran=ran, may_fail=True, context={"user_id": user})
        run.finished(
            Cause(
                "no-context-schema",
                "the context is still a dict. Only the outermost graph's `context_schema` turns it into a `Reader`",
                when=lambda miss: isinstance(miss.seen.obj, dict) and miss.seen.name == "user_id",
            ),
            Cause(
                "store-unused",
                "`runtime.store` is `None`; give `store` to the parent's `compile`",
                when=lambda miss: miss.seen.obj is None and miss.seen.name in ("get", "put", "search"),
            ),
        )
        if items:
            grows = Cause("doubled", "each call saves under a new key; use the topic as the item's key")
            run.expect_that(
                "the number of items in the store", len(store.search((), limit=1000)), items, grows
            )
    return run


def expect_earlier(build: Function, calls: list[Call]) -> None:
    *before, (user, topic) = calls
    own = sorted({asked for who, asked in before if who == user})
    others = {asked for who, asked in before if who != user}
    last_of(build, calls).expect(
        "earlier",
        own,
        REORDERED.because("the list should be in the order that plain `sorted` gives"),
        DOUBLED.because("a topic that was asked twice should be listed once; use it as the item's key"),
        Cause(
            "items-lost",
            "a topic is changed, cut or split when it is saved or read; keep it exactly as it was given",
            when=lambda miss: set(miss.extra) - others - {topic},
        ),
        Cause(
            "saved-first",
            "this call's topic is saved before the search",
            when=lambda miss: miss.extra == [topic],
        ),
        Cause(
            "users-mixed",
            "the search finds another user's items. The whole, unchanged `user_id` should be one part of the "
            "namespace, in `put` and in `search`",
            when=lambda miss: others & set(miss.extra),
        ),
        Cause(
            "items-lost",
            "this call's topic is removed from the list, although the user also asked about it before",
            when=lambda miss: miss.lacking == [topic] and not miss.extra,
        ),
        Cause(
            "search-cut",
            f"`search` stops at its `limit`, which is 10 by default; a user can have {MOST} topics, and "
            "other users' items count too if they share the namespace",
            when=len(own) > 10,
        ),
        Cause(
            "store-unused",
            "nothing is read back from the `store` that was passed in; is each topic saved there?",
            when=lambda miss: not miss.seen,
        ),
        Cause(
            "items-lost",
            "an earlier topic is left out, or was replaced by a `put` with the same key; each exact topic "
            "needs its own",
            when=lambda miss: miss.lacking,
        ),
    )


@own_history.criterion(gate=True)
def remembers(build_historian: Function) -> None:
    """The subgraph in `child` remembers a topic from another thread."""
    last_of(build_historian, [("ines", "ice")]).expect_subgraph("child")
    expect_earlier(build_historian, [("ines", "ice"), ("ines", "coral")])


@own_history.criterion(given=HISTORIES)
def lists_each_once(build_historian: Function, topics: list[str]) -> None:
    """`earlier` is sorted, and has each earlier topic once."""
    expect_earlier(build_historian, [("ines", topic) for topic in [*topics, "ice"]])


@own_history.criterion(given=["omar", "Ana", "anabel"])
def keeps_users_apart(build_historian: Function, other: str) -> None:
    """No user sees another user's topics."""
    expect_earlier(build_historian, [("ana", "ice"), (other, "ice"), (other, "coral"), ("ana", "snow")])


@own_history.criterion(given=[MOST])
def keeps_many(build_historian: Function, count: int) -> None:
    """A long history is complete."""
    own = [("ines", f"t{n % count:02}") for n in range(count + 1)]
    expect_earlier(build_historian, [("omar", "ice"), *own])
