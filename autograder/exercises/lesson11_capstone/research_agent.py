"""The whole agent. Each capability is judged apart from the others, as far as it can be."""

from collections.abc import Callable
from typing import Any

from autograder.checks import Exercise, NotYet, Run, brief
from autograder.exercises.lesson04_composition.calls import calls_in, require_sent
from autograder.exercises.lesson11_capstone import inquiry as case
from autograder.exercises.lesson11_capstone.inquiry import PLAN, QUESTION, Agent, Inquiry, inquire, pauses
from autograder.graphs.audit import audit_trace
from autograder.model import Document

research_agent = Exercise(
    "research-agent",
    takes={"build_agent": Callable},
    hints=[
        "Start with planning, `research` and nothing else, and run the check. Lesson 04 has `Send` and a quality "
        "loop, lesson 03 the input and output schemas, and lesson 08 the pause.",
        "Keep the sources as a dict from id to `str(document)`, with the reducer `operator.or_` in the parent: "
        "workers can write it together, and repeats merge. Let `research` return only that key, and `analysis` "
        "only the assessment's three.",
        "One router, after the analysis, returns a list of `Send`s, the approval node or `END`. The parent counts "
        "the rounds. Give `interrupt` a node to itself. For the markers, try `re.findall(r'\\[([\\w-]+)\\]', reply)`.",
    ],
    why="Each module returns only its result, so nothing collides or echoes, and a dict keyed by id makes a repeated "
    "document harmless. The parent owns the loop, so it keeps the count. `approve` does nothing but pause, so running "
    "it again on resume costs nothing. The model writes the answer, but code decides what counts as a citation.",
)


@research_agent.scenario
def agent(build_agent: Callable[..., Any]) -> Agent:
    return case.build(build_agent)


@research_agent.scenario
def easy(agent: Agent) -> Inquiry:
    return inquire(
        agent, [0.7], f"two searches that both find `{case.COMMON.id}`, and a score of exactly 0.7"
    )


@research_agent.scenario
def hard(agent: Agent) -> Inquiry:
    return inquire(agent, [0.69], "a model that always scores 0.69 and offers follow-up queries")


@research_agent.scenario
def refused(agent: Agent) -> Inquiry:
    return inquire(agent, [0.2, 0.9], "rounds that score 0.2 and 0.9", approve=False)


@research_agent.scenario
def barren(agent: Agent) -> Inquiry:
    about = "a library that finds nothing, and a low score with no follow-up queries"
    return inquire(agent, [0.1], about, gaps=False, library=lambda query: [])


@research_agent.scenario
def late(agent: Agent) -> Inquiry:
    def library(query: str) -> list[Document]:
        return [] if query in PLAN else case.documents(query)

    return inquire(agent, [0.1, 0.9], "a first round that finds nothing, and scores 0.1", library=library)


def _object(inquiry: Inquiry, code: str, expected: str, saw: str, likely: str) -> NotYet:
    """An objection to what happened before the pause."""
    return inquiry.unless_crashed(NotYet(code, run=inquiry.first, expected=expected, saw=saw, likely=likely))


def _require_subgraph(inquiry: Inquiry, name: str) -> None:
    try:
        inquiry.first.child(name)
    except NotYet as objection:
        raise inquiry.unless_crashed(objection) from None


def _found(run: Run) -> list[Document]:
    return list(dict.fromkeys(document for query in run.searches for document in case.documents(query)))


def _require_searches(inquiry: Inquiry, rounds: int, code: str, likely: str) -> None:
    expected = [*PLAN, *(query for round in range(1, rounds) for query in case.follow_ups(round))]
    if sorted(searches := inquiry.first.searches) != sorted(expected):
        wanted = f"{rounds} round(s) of research: `{brief(expected, 200)}`"
        raise _object(inquiry, code, wanted, f"{len(searches)} searches: `{brief(searches, 200)}`", likely)


def _require_no_answer(run: Run, code: str, likely: str) -> None:
    result = run.output or {}
    if said := result.get("answer") or result.get("citations"):
        raise NotYet(code, run=run, expected="no answer", saw=f"`{brief(said)}`", likely=likely)


@research_agent.criterion()
def planning(easy: Inquiry) -> None:
    """Planning: the planner that is passed in runs once, on the question."""
    if easy.planned != [QUESTION]:
        likely = "mount the argument `planner`, once, in a parent whose state has `question`"
        saw = f"it ran on `{brief(easy.planned)}`" if easy.planned else "it never ran"
        raise _object(easy, "planner-unused", "the check's planner to get the question once", saw, likely)


@research_agent.criterion(points=2)
def parallel_research(easy: Inquiry) -> None:
    """Parallel research: one `research` subgraph searches for each sub-question, all in one step."""
    _require_subgraph(easy, "research")
    if sorted(searches := easy.first.searches[: len(PLAN)]) != sorted(PLAN):
        likely = "each worker must pass its own sub-question, unchanged, to `search_library`"
        raise _object(easy, "wrong-searches", f"searches for `{PLAN}`", f"`{brief(searches)}`", likely)
    visits = easy.first.trace.visits("research")
    if (together := sum(visit.tick == visits[0].tick for visit in visits)) != len(PLAN):
        likely = "a router must return one `Send('research', ...)` for each sub-question"
        raise _object(
            easy, "not-parallel", "2 runs of `research` in one step", f"there was {together}", likely
        )
    if easy.first.trace.root.steps[-1].name == "research":
        easy.finished()  # the workers' results may have collided


@research_agent.criterion(points=2)
def analysis(easy: Inquiry, hard: Inquiry) -> None:
    """Analysis: after each round, `analysis` assesses every document so far, each sent once."""
    for inquiry in (easy, hard):
        run = inquiry.first
        _require_subgraph(inquiry, "analysis")
        if not any(case.is_assessment(call.request) for call in run.calls if call.path[:1] == ("analysis",)):
            likely = "call `model.with_structured_output(Assessment)` inside the subgraph"
            raise _object(
                inquiry, "not-structured", "`analysis` to ask for an `Assessment`", "it did not", likely
            )
        calls = calls_in(run, "analysis")
        rounds = len({visit.tick for visit in run.trace.visits("research")})
        if (visits := len(run.trace.visits("analysis"))) != rounds:
            likely = "a plain edge from `research` to `analysis` waits for all the workers of a round"
            raise _object(inquiry, "not-once-a-round", f"{rounds} run(s) of `analysis`", f"{visits}", likely)
        texts = [document.text for document in _found(run)]
        likely = "the prompt leaves it out, or the parent's reducer does not keep every worker's and round's sources"
        require_sent(run, calls[-max(1, len(calls) // visits) :], "all it has", [QUESTION, *texts], likely)
        if (times := max(call.request.text.count(case.COMMON.text) for call in calls)) > 1:
            saw = f"`{case.COMMON.id}` is in one prompt {times} times"
            likely = "several searches found it, or a child echoes the list; merge the sources by id"
            raise _object(inquiry, "repeated-source", "each document once", saw, likely)


@research_agent.criterion(points=2)
def quality_loop(easy: Inquiry, refused: Inquiry, hard: Inquiry, barren: Inquiry, late: Inquiry) -> None:
    """Quality loop: below 0.7 the follow-up queries are researched, for three rounds at most."""
    _require_searches(
        refused, 2, "wrong-rounds", "send the follow-up queries to `research` while the score is low"
    )
    _require_searches(easy, 1, "wrong-threshold", "0.7 is good enough; only a lower score goes round again")
    _require_searches(
        hard, 3, "wrong-cap", "count the rounds in the parent, the first included, and stop at three"
    )
    _require_searches(barren, 1, "wrong-rounds", "with no follow-up queries, research is over")
    likely = "an empty round is not the end: analyse it, and look at the score before you test for sources"
    _require_searches(late, 2, "gives-up-early", likely)


@research_agent.criterion(points=2)
def approval(agent: Agent, easy: Inquiry, refused: Inquiry) -> None:
    """Approval: it pauses once with the latest summary, and writes only if it is resumed with `True`."""
    stuck = inquire(agent, [0.1], "a low score and no follow-up queries", gaps=False)
    for inquiry in (easy, refused, stuck):
        if not (shown := pauses(inquiry.first)):
            likely = "every way out of the loop that has sources must reach a node that calls `interrupt`"
            likely += "; an empty list of `Send`s ends the run" if inquiry is stuck else ""
            raise _object(inquiry, "no-pause", "a pause for approval", "the run ended without one", likely)
        latest = case.summary(1 + (case.follow_ups(1)[0] in inquiry.first.searches))
        if len(inquiry.first.searches) <= 2 * len(PLAN) and latest not in str(shown):
            likely = "pass the latest assessment's `summary` to `interrupt`"
            raise _object(inquiry, "no-summary", f"the pause to show `{latest}`", f"`{brief(shown)}`", likely)
        _require_no_answer(inquiry.first, "answered-early", "the answer is written before the pause")
        run = inquiry.finished()
        if pauses(run) or run.searches or any(case.is_assessment(call.request) for call in run.calls):
            raise NotYet(
                "work-repeated",
                run=run,
                expected="only the answer to be left after the pause",
                saw="it paused, searched or assessed again",
                likely="a paused node runs again from its first line; give `interrupt` its own node, after the loop",
            )
    run, likely = refused.finished(), "route on what `interrupt` returns: `False` leads to `END`"
    _require_no_answer(run, "refusal-ignored", likely)
    if run.calls:
        raise NotYet("refusal-ignored", run=run, expected="no model call", saw="it made one", likely=likely)
    if not (run := easy.finished()).calls:
        likely = "`True` must lead to the node that asks the model for the answer"
        raise NotYet("approval-ignored", run=run, expected="the answer", saw="no model call", likely=likely)


@research_agent.criterion()
def answers_from_the_sources(easy: Inquiry, hard: Inquiry) -> None:
    """Cited answer: the model writes it from the question and every document."""
    for inquiry in (easy, hard):
        run = inquiry.finished()
        answer = run.value("answer", str)
        calls = [call for part in inquiry.runs for call in part.calls if call.path[:1] != ("analysis",)]
        if not calls or _squeezed(answer, case.INVENTED) != _squeezed(case.REPLY, case.INVENTED):
            raise NotYet(
                "not-the-reply",
                run=run,
                expected=f"the model's reply, with its true citations: `{case.REPLY}`",
                saw=f"`{brief(answer, 160)}`",
                likely="`answer` is not the text of a model call of its own, or too much was cut from it",
            )
        needed = [QUESTION, *(part for found in _found(inquiry.first) for part in (found.id, found.text))]
        likely = "a model can cite only what it is shown; send `str(document)` for the sources of every round"
        require_sent(run, calls[-1:], "the question and every source", needed, likely)


def _squeezed(text: str, without: str) -> str:
    return "".join(text.replace(without, "").split())


@research_agent.criterion(points=2)
def cites_only_the_search(easy: Inquiry) -> None:
    """Cited answer: only ids that a search returned are cited, once each and in order."""
    run = easy.finished()
    citations, answer = run.value("citations", list), run.value("answer", str)
    if case.INVENTED in answer or case.INVENTED[1:-1] in citations:
        raise NotYet(
            "invented-citation",
            run=run,
            expected=f"no `{case.INVENTED}`, which the model made up",
            saw="it is still in `answer`" if case.INVENTED in answer else "it is in `citations`",
            likely="compare each marker in the reply with the ids that the searches returned",
        )
    if citations != case.CITED:
        raise NotYet(
            "wrong-citations",
            run=run,
            expected=f"`{case.CITED}` for the reply `{case.REPLY}`",
            saw=f"`{brief(citations)}`",
            likely="list the ids that the answer uses, without brackets or repeats, in the answer's own order",
        )


@research_agent.criterion()
def nothing_found(easy: Inquiry, barren: Inquiry) -> None:
    """Nothing found: with no sources, there is no pause and no answer."""
    likely = "when research is over and there are no sources, go to `END`"
    if pauses(barren.first):
        raise _object(barren, "nothing-to-approve", "no pause", "it asked for approval", likely)
    _require_no_answer(barren.finished(), "answer-without-sources", likely)
    if not pauses(easy.first):
        easy.finished().value("answer", str)  # an agent that never answers has not told the two cases apart


@research_agent.criterion(points=2)
def sound_boundaries(easy: Inquiry, hard: Inquiry, refused: Inquiry, barren: Inquiry) -> None:
    """Sound boundaries: with both subgraphs in place, `audit` finds nothing."""
    _require_subgraph(easy, "research")
    _require_subgraph(easy, "analysis")
    for inquiry in (easy, hard, refused, barren):
        for run in inquiry.runs:
            for finding in audit_trace(run.trace):
                saw = f"`{finding.code}` at `{finding.path}`: {finding.cause}"
                raise NotYet("audit-finding", run=run, expected="no finding", saw=saw, likely=finding.fix)
    easy.finished()
