"""One child for each sub-question."""

from langgraph.errors import InvalidUpdateError

from autograder.checks import DOUBLED, REORDERED, Cause, Exercise, Graph, Run, Scene, arrows, documents, names
from autograder.model import Document

fan_out = Exercise(
    "fan-out",
    takes={"survey": Graph},
    hints=[
        "`research_module` returns `sources`, and the parent wants `findings`. What do you put around a child whose "
        "keys do not fit?",
        "Make `look_into` a wrapper. It receives the `Send`'s payload, calls `research_module.invoke`, and returns "
        "`findings` as a list of one dict. A reducer joins those lists.",
        "The router after `split` can end with `return sends or 'combine'`. List both nodes as its destinations.",
    ],
    why="`Send` gives each worker (each run of `look_into`) its own `question`, and the wrapper returns only "
    "`findings`. So the workers do not conflict, and do not overwrite the parent's `question`. `operator.add` "
    "joins their one-item lists in the order of the `Send`s. "
    "With nothing to send, the router names `combine` itself, since no worker will lead there.",
)
QUESTION = "Why do glaciers look blue?"
UNANSWERABLE = "Do yetis like it?"
ORDINARY = ["What is old ice like?", "How does ice absorb light?"]
SUB_QUESTIONS = [
    [UNANSWERABLE],
    ORDINARY[:1] * 2,
    [ORDINARY[0], UNANSWERABLE, ORDINARY[1]],
    [QUESTION, "2. ice", QUESTION, "2. Ice"],
]
ATLAS = Document("ice-0", "Atlas", "Maps.")
WRONG_FINDINGS = (
    Cause(
        "key-dropped",
        "each worker returns `sources`, which the parent drops; a wrapper can turn them into `findings`",
        when=lambda miss: any("sources" in s.ignored and not s.wrote for s in miss.run.visits("look_into")),
    ),
    Cause(
        "repeats-dropped",
        "a sub-question that comes twice gets two workers and two findings; a set or a dict merges them",
        when=lambda miss: miss.merged and len(miss.run.visits("look_into")) < len(miss.wanted),
    ),
    Cause(
        "items-lost",
        "every worker returned its finding, but the reducer loses some; `operator.add` keeps all, even equal ones",
        when=lambda miss: (
            sum(bool(step.wrote.get("findings")) for step in miss.run.visits("look_into"))
            == len(miss.wanted)
            > len(miss.seen)
        ),
    ),
    Cause(
        "items-lost",
        "every sub-question needs a `Send`, and every worker returns `findings`, even with no sources",
        when=lambda miss: len(miss.seen) < len(miss.wanted),
    ),
    DOUBLED.because("a step returns findings that the reducer has already"),
    REORDERED.because("the `Send`s or the reducer reorder them; `operator.add` does not"),
    "each worker returns a list of one dict, with just the keys `question` and `sources`: its sub-question and "
    "the module's list, both unchanged",
)


def _search(query: str) -> list[Document]:
    return (
        [] if query == UNANSWERABLE else [ATLAS, Document("ice-1", "On", query), *documents("Cold."), ATLAS]
    )


def _collided(run: Run) -> list[str]:
    written = [key for step in run.visits("look_into") for key in step.wrote]
    shared = {key for key in written if written.count(key) > 1} - set(run.trace.root.interface.reducers)
    return sorted(shared) if isinstance(run.error, InvalidUpdateError) else []


@fan_out.scenario
def surveyed(survey: Graph, asked: list[str]) -> Run:
    scene = Scene(search=_search, replies={"split": "\n".join(asked)})
    run = scene.run(survey, {"question": QUESTION}, may_fail=True)
    return run.finished(
        Cause(
            "no-reducer",
            "`findings` has several writers, so it needs a reducer such as `operator.add`",
            when=lambda _: _collided(run) == ["findings"],
        ),
        Cause(
            "parallel-write",
            lambda _: f"several workers wrote {names(_collided(run))}; each should return only `findings`",
            when=lambda _: _collided(run),
        ),
    )


@fan_out.scenario
def ordinary(survey: Graph) -> Run:
    return surveyed(survey, ORDINARY)


@fan_out.criterion(gate=True)
def one_child_each(ordinary: Run) -> None:
    """`Send` starts `look_into` once for each sub-question, and each runs a subgraph on its own question."""
    ordinary.expect_subgraph("look_into").model("split")
    workers = ordinary.visits("look_into")
    ordinary.require(
        [bool(step.sent and step.children and step.tick == workers[0].tick) for step in workers]
        == [True] * 2,
        Cause(
            "not-fanned-out",
            "only a router should lead to `look_into`, with one `Send` for each sub-question",
        ),
        expected="two runs of `look_into` in one step, each with a subgraph",
        saw=arrows(ordinary.steps),
    )
    likely = "each worker must give `research_module` its own sub-question, under the key `question`"
    ordinary.expect_searches(ORDINARY, likely, any_order=True)


@fan_out.criterion(points=2, given=SUB_QUESTIONS)
def keeps_every_finding(surveyed: Run, asked: list[str]) -> None:
    """`findings` pairs each sub-question with its sources, in order."""
    findings = [{"question": each, "sources": list(map(str, _search(each)))} for each in asked]
    surveyed.expect("findings", findings, *WRONG_FINDINGS)
    surveyed.expect_searches(asked, "each sub-question runs the module once, even a repeat", any_order=True)


@fan_out.criterion(given=SUB_QUESTIONS)
def combines_once(ordinary: Run, surveyed: Run, asked: list[str]) -> None:
    """`combine` runs once, after the workers, and answers the original question."""
    early = Cause(
        "edge-beside-router",
        "`split` also leads straight to `combine`; take that way only when there is nothing to send. "
        "Even with `defer=True`, it does not wait for these `Send`s",
        saw="`combine` ran in the same step as the workers, before their findings arrived",
        when=lambda _: ordinary.visits("combine")[0].tick == ordinary.visits("look_into")[0].tick,
    )
    ordinary.expect_once(
        "combine", early, "one edge, from `look_into`, should lead to `combine`", after=["look_into"]
    )
    sent = surveyed.expect_reply("answer", "combine").model("combine")
    sent.expect_sent("every finding", asked, "some findings had not reached `combine`")
    likely = "the workers return their own `question`, and a reducer lets it in; return only `findings`"
    surveyed.expect("question", QUESTION, Cause("scratch-overwrites", likely))
    sent.expect_sent("the original question", [QUESTION], "use `combine` as it was given")


@fan_out.criterion()
def copes_with_none(survey: Graph) -> None:
    """With no sub-questions, `combine` still runs."""
    run = surveyed(survey, [])
    likely = "an empty list of `Send`s leads nowhere; return `'combine'` instead"
    run.expect_once("combine", Cause("empty-list", likely, when=not run.visits("combine")), after=["split"])
    stand_in = Cause("made-up-item", "a placeholder question is sent; route straight to `combine` instead")
    run.expect("findings", [], stand_in).expect_reply("answer", "combine")
    run.expect_that("the number of workers", len(run.visits("look_into")), 0, stand_in)
