"""The whole agent. Each capability is judged apart from the others, as far as it can be."""

from collections import Counter

from autograder.checks import Calls, Cause, Exercise, Function, Run, show
from autograder.exercises.lesson11_capstone import cases
from autograder.exercises.lesson11_capstone.cases import (
    BARREN,
    CONFIDENT,
    DRIED_UP,
    EASY,
    HARD,
    HOPELESS,
    LATE,
    MARKER,
    QUESTION,
    REFUSED,
    STUCK,
    WIDE,
    Case,
    found,
)
from autograder.exercises.lesson11_capstone.inquiry import Agent, Inquiry, is_assessment
from autograder.graphs.audit import audit_trace

research_agent = Exercise(
    "research-agent",
    takes={"build_agent": Function},
    hints=[
        "Follow the milestones, and read only the check's first failure. Lesson 04 has `Send` and a quality "
        "loop, lesson 03 the input and output schemas, and lesson 08 the pause.",
        "Keep the sources as a dict from id to `str(document)`, with the reducer `operator.or_` in the parent: "
        "workers can write it together, and repeats merge. Let `research` return only that key, and `analysis` "
        "only the assessment's three.",
        "One router, after the analysis, returns a list of `Send`s, the approval node or `END`. The parent counts "
        "the rounds. Give `interrupt` a node to itself. `list(dict.fromkeys(ids))` drops repeats and keeps the order.",
    ],
    why="Each module returns only its result, so no write conflicts or is repeated, and a dict "
    "keyed by id makes a repeated "
    "document harmless. The loop is in the parent, so it keeps the count. `approve` does nothing but pause, so running "
    "it again on resume costs nothing. The model writes the answer, but code decides what counts as a citation.",
)
CASES = [EASY, HARD, REFUSED, WIDE, STUCK, LATE, DRIED_UP, BARREN, CONFIDENT, HOPELESS]
# A fixed list, so that an answer keeps its mark when `audit` learns more. Where a lost removal, hand-off or pause
# does this agent any harm, another criterion sees it.
FINDINGS = {
    "no-shared-keys", "missing-input", "dropped-input", "missing-output", "dropped-output", "type-mismatch",
    "doubled-values", "parallel-write", "ignored-checkpointer", "unknown-goto", "unanswered-tool-call",
}  # fmt: skip


@research_agent.scenario
def inquiries(build_agent: Function) -> list[Inquiry]:
    """One graph hears every case, so that what it keeps from one thread shows in the next."""
    return list(map(Agent(build_agent).inquire, CASES))


@research_agent.scenario
def inquiry(inquiries: list[Inquiry], case: Case) -> Inquiry:
    return inquiries[CASES.index(case)]


def _expect_no_answer(run: Run, why: Cause) -> None:
    said = run.result.get("answer") or run.result.get("citations")
    run.require(not said, why, expected="no answer", saw=show(said))


def _rounds(run: Run) -> list[int]:
    """How many workers ran in each step that had any."""
    return list(Counter(visit.tick for visit in run.visits("research")).values())


@research_agent.criterion(given=[EASY, HARD])
def planning(inquiry: Inquiry) -> None:
    """Planning: the planner that is passed in runs once, on the question."""
    unused = Cause(
        "argument-ignored", "mount the argument `planner`, once, in a parent whose state has `question`"
    )
    with inquiry.research() as run:
        run.expect_that("the questions that the check's planner gets", inquiry.planned, [QUESTION], unused)


@research_agent.criterion(points=2, given=[EASY, STUCK, WIDE])
def parallel_research(inquiry: Inquiry, case: Case) -> None:
    """Parallel research: one `research` subgraph searches for each sub-question, all in one step."""
    plan = case.rounds[0].queries
    with inquiry.research() as run:
        run.expect_subgraph("research")
        analysed = (
            inquiry.searched[id(call.request)] for call in run.calls if call.path[:1] == ("analysis",)
        )
        before = min(analysed, default=0) or len(plan)
        run.expect_that(
            "the first searches",
            sorted(run.searches[:before]),
            sorted(plan),
            Cause(
                "wrong-searches",
                "every sub-question needs a worker, which passes it, unchanged, to `search_library`",
            ),
        )
        apart = Cause(
            "not-parallel", "a router must return one `Send('research', ...)` for each sub-question"
        )
        run.expect_that("the number of runs of `research` in one step", _rounds(run)[0], len(plan), apart)
    if run.steps[-1] == "research":
        run.finished()  # the workers' results may have collided


@research_agent.criterion(points=2, given=[EASY, HARD, WIDE, LATE, DRIED_UP])
def analysis(inquiry: Inquiry) -> None:
    """Analysis: after each round, `analysis` assesses every document so far, each sent once."""
    with inquiry.research() as run:
        skipped = run.searches and not found(run.searches) and not run.visits("analysis")
        early = Cause("gives-up-early", "a round that found nothing is analysed too")
        run.require(not skipped, early, expected="`analysis` to run after the round", saw="it did not")
        run.expect_subgraph("analysis").model("analysis").asking_for("Assessment", "score")
        likely = "a plain edge from `research` to `analysis` waits for all the workers of a round, even an empty one"
        run.expect_that(
            "the number of runs of `analysis`",
            len(run.visits("analysis")),
            len(_rounds(run)),
            Cause("not-joined", likely),
        )
    for searches, calls in inquiry.analyses():
        texts = [document.text for document in found(searches)]
        likely = (
            "the prompt leaves it out or cuts it short, or the parent's reducer does not keep "
            "every worker's and round's sources"
        )
        calls.asking_for("Assessment", "score")
        calls.expect_sent("the question and every document so far", [QUESTION, *texts], likely)
        times = max(call.request.text.count(cases.COMMON.text) for call in calls)
        run.require(
            times < 2,
            Cause(
                "doubled",
                "several searches found it, or a child returns the list that it was given; merge the sources by id",
            ),
            expected="each document once",
            saw=f"`{cases.COMMON.id}` is in one prompt {times} times",
        )


def _expect_rounds(inquiry: Inquiry, case: Case) -> None:
    with inquiry.research() as run:
        rounds, wanted = len(_rounds(run)), len(case.researched)
        last = case.rounds[min(rounds, wanted) - 1]
        run.expect_searches(
            case.searches,
            Cause(
                "wrong-searches",
                "each round is just the latest assessment's `follow_up_queries`: all of them, as they are",
                when=rounds == wanted,
            ),
            Cause(
                "wrong-cap",
                "count the rounds in the parent, the first included, and stop at three",
                when=wanted == cases.MOST_ROUNDS and rounds > 1,
            ),
            Cause(
                "wrong-threshold",
                "0.7 is good enough, and any lower score starts another round; do not round it",
                when=last.score >= (cases.GOOD_ENOUGH if rounds > wanted else 0.5),
            ),
            Cause(
                "does-not-stop",
                "research is over at a score of 0.7, or when the latest assessment has no follow-up queries",
                when=rounds > wanted,
            ),
            Cause(
                "gives-up-early",
                "an empty round or a score of 0 is not the end: analyse it, and look at the score "
                "before you test for sources",
                when=bool(run.searches) and not found(run.searches) and rounds < wanted,
            ),
            Cause("no-loop", "send the follow-up queries to `research` while the score is low"),
            any_order=True,
        )
        apart = Cause(
            "not-parallel", "follow-up queries are researched like the plan: one `Send` each, all in one step"
        )
        if run.visits("research"):
            run.expect_that(
                "the workers of each round",
                _rounds(run),
                [len(each.queries) for each in case.researched],
                apart,
            )


@research_agent.scenario
def goes_round(inquiries: list[Inquiry]) -> None:
    """An ordinary second round comes first, so that a missing loop is not taken for a missed edge case."""
    _expect_rounds(inquiry(inquiries, REFUSED), REFUSED)


@research_agent.criterion(points=2, given=CASES)
def quality_loop(goes_round: None, inquiry: Inquiry, case: Case) -> None:
    """Quality loop: below 0.7 the follow-up queries are researched, for three rounds at most."""
    _expect_rounds(inquiry, case)


@research_agent.criterion(points=2, given=[EASY, HARD, REFUSED, STUCK, DRIED_UP])
def approval(inquiry: Inquiry, case: Case) -> None:
    """Approval: it pauses once with the latest summary, and writes only if it is resumed with `True`."""
    with inquiry.research() as run:
        likely = (
            "when research ends with sources, in any round, the run must reach a node that calls `interrupt`"
        )
        likely += "; an empty list of `Send`s ends the run" * (case.researched[-1] == case.rounds[-1])
        run.require(
            run.pauses,
            Cause("no-pause", likely),
            expected="a pause for approval",
            saw="the run ended without one",
        )
        assessed = {inquiry.searched[id(call.request)] for call in run.calls if is_assessment(call.request)}
        latest = cases.summary(max(1, len(assessed)))
        old = Cause("wrong-question", "pass the latest assessment's `summary` to `interrupt`")
        run.require(
            latest in str(run.pauses), old, expected=f"the pause to show `{latest}`", saw=show(run.pauses)
        )
    _expect_no_answer(run, Cause("before-approval", "the answer is written before the pause"))
    run = inquiry.finished()
    run.require(
        not (
            run.pauses
            or run.searches
            or any(is_assessment(c.request) or c.path[:1] == ("analysis",) for c in run.calls)
        ),
        Cause(
            "repeated-on-resume",
            "a paused node runs again from its first line; give `interrupt` its own node, after the loop",
        ),
        expected="only the answer to be left after the pause",
        saw="it paused, searched or analysed again",
    )
    if case.approve:
        ignored = Cause("approval-ignored", "`True` must lead to the node that asks the model for the answer")
        run.require(run.calls, ignored, expected="the answer", saw="no model call")
    else:
        ignored = Cause("refusal-ignored", "route on what `interrupt` returns: `False` leads to `END`")
        _expect_no_answer(run, ignored)
        run.expect_model_calls(0, ignored)


ANSWERED = [EASY, HARD, WIDE, STUCK, LATE, DRIED_UP]


def _without_invented(text: str, inquiry: Inquiry) -> str:
    """The task leaves open what becomes of the white space around a marker."""
    ids = [document.id for document in found(inquiry.first.searches)]
    return "".join(MARKER.sub(lambda marker: marker[0] * (marker[1] in ids), text).split())


@research_agent.criterion(given=ANSWERED)
def answers_from_the_sources(inquiry: Inquiry, case: Case) -> None:
    """Cited answer: the model writes it from the question and every document."""
    run = inquiry.finished()
    if not run.result.get("answer") and case not in (EASY, HARD) and not inquiry.resumed:
        return  # the loop's and the approval's criteria see an early end
    answer = run.value("answer", str)
    calls = [call for part in inquiry.runs for call in part.calls if call.path[:1] != ("analysis",)]
    run.require(
        calls and _without_invented(answer, inquiry) == _without_invented(case.reply, inquiry),
        Cause(
            "not-the-reply",
            "`answer` is not the text of a model call of its own, or more than the invented markers was changed",
        ),
        expected=f"the model's reply, with its true citations: {show(case.reply)}",
        saw=show(answer),
    )
    if inquiry.resumed and run.calls:
        twice = Cause("idle-model-call", "one call writes the answer, and code does the rest")
        writing = [call for call in run.calls if not is_assessment(call.request)]
        run.expect_that("the number of model calls for the answer", len(writing), 1, twice)
    needed = [QUESTION, *(part for each in found(inquiry.first.searches) for part in (each.id, each.text))]
    likely = "a model can cite only what it is shown; send `str(document)` for the sources of every round"
    Calls(run, calls[-1:]).expect_sent("the question and every source", needed, likely)


@research_agent.criterion(points=2, given=ANSWERED)
def cites_only_the_search(inquiry: Inquiry, case: Case) -> None:
    """Cited answer: only ids that a search returned are cited, once each and in order."""
    run = inquiry.finished()
    if not run.result.get("answer") and case != EASY:
        return  # as above
    ids, marked = [document.id for document in found(inquiry.first.searches)], MARKER.findall(case.reply)
    cited = list(dict.fromkeys(id for id in marked if id in ids))
    answer = run.value("answer", str)
    citations = run.value("citations", list) if cited or run.result.get("citations") else []
    run.require(
        not (
            invented := [
                id
                for id in dict.fromkeys(marked)
                if id not in ids and (f"[{id}]" in answer or id in citations)
            ]
        ),
        Cause(
            "invented-citation",
            "compare each marker in the reply, whole, with the ids that this run's searches returned",
        ),
        expected=f"no {show(invented)} from the reply {show(case.reply)}, since the model invented it",
        saw=f"`answer` is {show(answer)}, and `citations` {show(citations)}",
    )
    run.expect_that(
        f"`citations`, for the reply {show(case.reply)},",
        citations,
        cited,
        Cause(
            "cited-in-passing",
            "an id counts only as a whole marker: not as part of another id, nor without its brackets",
            when=lambda miss: miss.extra and all(id in answer and id not in marked for id in miss.extra),
        ),
        Cause(
            "wrong-citations",
            "list the ids that the answer uses, without brackets or repeats, in the answer's own order",
        ),
    )


@research_agent.scenario
def answers_at_all(inquiries: list[Inquiry]) -> None:
    """An agent that never answers has not told the two cases apart."""
    if not (easy := inquiry(inquiries, EASY)).first.pauses:
        easy.finished().value("answer", str)


@research_agent.criterion(given=[BARREN, CONFIDENT, HOPELESS])
def nothing_found(inquiry: Inquiry, answers_at_all: None) -> None:
    """Nothing found: with no sources, there is no pause and no answer."""
    onwards = Cause(
        "nothing-to-approve", "however research ends, go to `END` if this run has found no sources"
    )
    with inquiry.research() as run:
        run.require(not run.pauses, onwards, expected="no pause", saw="it asked for approval")
    _expect_no_answer(inquiry.finished(), onwards)


@research_agent.criterion(points=2)
def sound_boundaries(inquiries: list[Inquiry]) -> None:
    """Sound boundaries: with both subgraphs in place, `audit` finds nothing."""
    easy = inquiry(inquiries, EASY)
    with easy.research() as run:
        run.expect_subgraph("research", "analysis")
    for run in (run for case in (EASY, HARD, REFUSED, BARREN) for run in inquiry(inquiries, case).runs):
        for finding in audit_trace(run.trace):
            saw = f"`{finding.code}` at `{finding.path}`: {finding.cause}"
            run.require(
                finding.code not in FINDINGS,
                Cause("audit-finding", finding.fix),
                expected="no finding",
                saw=saw,
            )
    easy.finished()
