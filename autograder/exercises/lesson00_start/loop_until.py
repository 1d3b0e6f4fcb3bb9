"""A loop that ends on success, or on a count."""

from typing import NamedTuple

from langgraph.errors import GraphRecursionError

from autograder.checks import (
    Cause,
    Exercise,
    Graph,
    InTurn,
    Run,
    Scene,
    arrows,
    counted,
    documents,
    every_mix_of,
)
from autograder.model import Document

loop_until = Exercise(
    "loop-until",
    takes={"retrier": Graph},
    hints=[
        "Build it like `title_builder`: the only edge from `attempt` is a conditional edge.",
        "On the first visit there is no `tries` yet. `state.get('tries', 0)` gives a first value.",
        "The router runs after `attempt`, so `tries` already counts that search. Go to `report` if "
        "`state['hits'] or state['tries'] >= state['max_tries']`.",
    ],
    why="The node counts and the router only reads. The router runs after the node, so `tries` already includes "
    "the latest search: `>=` stops at the limit, where `>` would allow one more. The count lives in the state "
    "and not in a global variable, so every run starts from zero.",
)
HITS = documents("Owls hunt at night.", "Barn owls nest in barns.", "Owls hoot.") * 2
NEVER = 99


class Service(NamedTuple):
    max_tries: int
    works_on: int  # the first try that finds something
    query: str = "barn owls"

    @property
    def hits(self) -> list[Document]:
        return HITS if self.works_on % 2 else HITS[:1]


LUCKY = Service(max_tries=2, works_on=1)
FLAKY = every_mix_of(Service, max_tries=[7], works_on=[2, 3, 6])
HOPELESS = every_mix_of(Service, max_tries=[1, 2, 4, 26], works_on=[NEVER])
JUST_IN_TIME = [Service(tries, tries, " Barn OWLS? ") for tries in (1, 3)]
CRASHES = (
    Cause(
        "missing-key",
        "`tries` has no value until a node writes it. `attempt` must return it, and can read it as "
        "`state.get('tries', 0)`",
        when=lambda miss: miss.seen.args == ("tries",) and len(miss.run.searches) <= 1,
    ),
    Cause(
        "runaway",
        "`tries` never grows, the router does not compare it with `max_tries`, or a plain edge also leads back to "
        "`attempt`",
        when=GraphRecursionError,
    ),
)


@loop_until.scenario
def retried(retrier: Graph, service: Service) -> Run:
    """A run with one search for the query on each visit to `attempt`, and `report` once, after them all."""
    finds = f"first finds {counted(len(service.hits), 'document')} on try {service.works_on}"
    works = finds if service.works_on < NEVER else "never works"
    search = InTurn(*[[]] * (service.works_on - 1), service.hits)
    scene = Scene(search=search, about=f"a search that {works}", limit=max(30, 4 * service.max_tries))
    run = scene.run(retrier, {"query": service.query, "max_tries": service.max_tries}, *CRASHES)
    for node in ("attempt", "report"):
        run.require(
            node in run.steps,
            Cause("missing-step", f"no node is named `{node}`, or no edge or router leads to it"),
            expected="`attempt`, and `report` at the end",
            saw=f"the steps were {arrows(run.steps)}",
        )
    likely = (
        "a plain edge leads to `report`, from `add_edge` or `add_sequence`, "
        "so it runs even when the router does not choose it"
    )
    run.expect_once("report", Cause("edge-beside-router", likely), after=["attempt"])
    likely = "call `search_library` once in `attempt` and nowhere else, and let the router repeat the node"
    run.require(
        len(run.searches) == run.steps.count("attempt"),
        Cause("loop-in-node", likely, when=bool(run.searches)),
        Cause("wrong-searches", likely),
        expected="one search on each visit to `attempt`",
        saw=f"{counted(len(run.searches), 'search', 'searches')} in {arrows(run.steps)}",
    )
    likely = "`attempt` should pass `state['query']` to `search_library`, unchanged"
    return run.expect_searches([service.query] * len(run.searches), likely)


def stops_at_a_hit(retried: Run, service: Service) -> None:
    retried.expect_searches(
        service.works_on,
        Cause(
            "does-not-stop",
            "the router should go to `report` as soon as `hits` has one document or more, and `attempt` must "
            "write `hits`",
            when=len(retried.searches) > service.works_on,
        ),
        Cause(
            "no-loop",
            "while `hits` is empty and tries are left, a conditional edge should lead back to `attempt`",
            when=len(retried.searches) == 1,
        ),
        Cause(
            "wrong-cap",
            "it stops too early: the limit is the state's `max_tries`, not a fixed number",
        ),
    )


loop_until.add(
    "A search that works at once is made once, and `report` follows.", stops_at_a_hit, gate=True, on=LUCKY
)
loop_until.add("An empty search is tried again, until there are hits.", stops_at_a_hit, given=FLAKY)


@loop_until.criterion(given=HOPELESS)
def gives_up(retried: Run, service: Service) -> None:
    """With no hits, it searches exactly `max_tries` times."""
    off_by_one = Cause(
        "wrong-cap",
        "after every search, the first one too, the router must stop if `tries` has reached `max_tries`. `tries` "
        "should already count that search: check its first value, and whether you need `>` or `>=`",
        when=lambda miss: abs(miss.seen - miss.wanted) == 1,
    )
    likely = "the router should compare `tries` with the state's `max_tries`, and with no other limit"
    retried.expect_searches(service.max_tries, off_by_one, Cause("wrong-cap", likely))


@loop_until.criterion(given=FLAKY + HOPELESS + JUST_IN_TIME)
def reports_the_count(retried: Run, service: Service) -> None:
    """`tries`, `hits` and `outcome` tell what happened."""
    if service == FLAKY[0]:  # a graph with no loop has nothing to count
        stops_at_a_hit(retried, service)
    made = len(retried.searches)
    found = made >= service.works_on
    retried.expect(
        "tries", made, "`tries` should start from 0 in every run, and grow by one with each search"
    )
    retried.expect(
        "hits",
        service.hits if found else [],
        "`attempt` should write the list from `search_library` as it is",
    )
    likely = "the node `report` is not the function that you were given; `starter('loop-until')` has it"
    retried.expect("outcome", f"{'Found' if found else 'Gave up'} on try {made}", likely)
