"""Cache a child under the right key, and keep one reader's request out of another's result."""

from typing import Any, NamedTuple

from langgraph.cache.memory import InMemoryCache

from autograder.checks import Cause, Exercise, Function, Run, Scene, error_says, show
from autograder.model import Document

cache_the_child = Exercise(
    "cache-the-child",
    takes={"build_cached": Function},
    hints=[
        "Put the `cache_policy` on the parent's node `look_up`, and give `cache` to the parent's `compile`.",
        "Write a `key_func` that makes one string from `limit` and the cleaned `topic`. Put a separator between "
        "them.",
        "A mounted child also returns `reader` and `topic`, and the cache keeps them. Give the child an "
        "`output_schema` with only `titles`.",
    ],
    why="The key has everything that `titles` depends on, and nothing else, so different readers share a result "
    "and different limits do not. The `output_schema` makes `titles` the whole update. Without it, the cache "
    "would also keep the first reader's name and give it to the next reader.",
)


class Request(NamedTuple):
    reader: str
    topic: str
    limit: int

    @property
    def query(self) -> str:
        return self.topic.strip().lower()


FIRST = Request("Ines", "sea ice", 2)
SAME = [FIRST._replace(reader="Omar"), *(FIRST._replace(topic=each) for each in ("SEA Ice", "  sea ice  "))]
NEAR = ["seaice", "sea  ice", "ice sea", "sea icebergs", "sea ice?"]
LONG = "how the ice of the northern seas has changed, from the first maps until "
DIFFERENT = [
    # They differ only at the end of a long topic.
    (Request("Ines", f"{LONG}1990", 1), Request("Ines", f"{LONG}1991", 1)),
    *((FIRST._replace(limit=a), FIRST._replace(limit=b)) for a, b in [(2, 1), (3, 4), (1, 12)]),
    *((FIRST, FIRST._replace(topic=topic)) for topic in NEAR),
    # The same text, if topic and limit are joined with nothing between them, in either order.
    *((Request("Ines", "ice", 12), Request("Ines", *other)) for other in [("ice1", 2), ("2ice", 1)]),
]


def library(query: str) -> list[Document]:
    return [Document(f"doc-{n}", f"{query}, part {n}", "") for n in range(1, 5)]


def after(build: Function, earlier: list[Request], request: Request) -> Run:
    """An equal request goes to a newly built graph, so only the cache can remember."""
    cache: InMemoryCache[Any] = InMemoryCache()
    for at, each in enumerate([*earlier, request]):
        scene = Scene(search=library)
        before = f", after {show([one._asdict() for one in earlier[:at]])} with the same cache" if at else ""
        if not at or each == earlier[0]:
            graph = scene.build(build, cache, ran="`build_cached`, with an `InMemoryCache`")
        unusable = Cause("wrong-cache-key", "`key_func` must return a string", when=error_says("bytes-like"))
        run = scene.run(graph, each._asdict(), unusable, ran=f"your graph on {show(each._asdict())}{before}")
    return run


def expect_titles(run: Run, request: Request, *why: Cause) -> None:
    run.expect("titles", [document.title for document in library(request.query)][: request.limit], *why)


@cache_the_child.criterion(gate=True)
def caches(build_cached: Function) -> None:
    """The subgraph in `look_up` finds the titles, and an equal request makes no search."""
    first = after(build_cached, [], FIRST).expect_steps("find_titles", inside=("look_up",))
    expect_titles(first, FIRST)
    unused = "a node needs a `cache_policy`, and the graph that has that node needs `compile(cache=cache)`"
    expect_titles(after(build_cached, [FIRST], FIRST).expect_searches(0, Cause("not-cached", unused)), FIRST)


@cache_the_child.scenario
def second(build_cached: Function, request: Request) -> Run:
    return after(build_cached, [FIRST], request)


@cache_the_child.criterion(given=SAME)
def shares_results(second: Run, request: Request) -> None:
    """Another reader, or another way to write the topic, makes no search."""
    differs = "`reader`" if request.reader != FIRST.reader else "the topic's case or the spaces around it"
    second.expect_searches(0, Cause("wrong-cache-key", f"the cache key changes with {differs}"))
    expect_titles(second, request)


@cache_the_child.criterion(given=DIFFERENT)
def tells_requests_apart(build_cached: Function, pair: tuple[Request, Request]) -> None:
    """Another topic or another limit gets its own titles."""
    first, request = pair
    if first.topic == request.topic:
        likely = "the cache key does not include the exact `limit`"
    elif first.limit == request.limit:
        likely = "the cache key drops more of the topic than its case and the spaces at its start and end"
    else:
        likely = (
            "the cache key joins `topic` and `limit` with nothing between them; add a separator such as `:`"
        )
    run = after(build_cached, [first], request)
    expect_titles(run, request, Cause("wrong-cache-key", likely, when=not run.searches))


@cache_the_child.criterion(given=SAME)
def keeps_the_request(second: Run, request: Request) -> None:
    """`reader` and `topic` are those of this request."""
    for key in ("reader", "topic"):
        echo = Cause(
            "echo-cached",
            f"`{key}` is in the update that the cache kept from the first request; return only `titles`",
            when=second.result.get(key) == getattr(FIRST, key),
        )
        second.expect(key, getattr(request, key), echo)
