"""One child for each sub-question."""

from langgraph.errors import InvalidUpdateError

from autograder.checks import (
    Exercise,
    Graph,
    NotYet,
    Run,
    Scene,
    arrows,
    brief,
    current_path,
    marked_documents,
    marked_reply,
    names,
)
from autograder.checks.failures import diagnose
from autograder.exercises.lesson04_composition.calls import calls_in, require_reply, require_sent
from autograder.model import Document, Reply, Request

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
    why="`Send` gives each worker its own `question`, and the wrapper returns only `findings`, so the workers "
    "neither collide nor overwrite the parent's `question`. `operator.add` joins their one-item lists in the order "
    "of the `Send`s. With nothing to send, the router names `combine` itself, since no worker will lead there.",
)
QUESTION = "Why do glaciers look blue?"
UNANSWERABLE = "Do yetis like it?"
SUB_QUESTIONS = ["What is old ice like?", UNANSWERABLE, "How does ice absorb light?"]


def _search(query: str) -> list[Document]:
    return [] if query == UNANSWERABLE else marked_documents(query)


def _surveyed(survey: Graph, sub_questions: list[str], about: str) -> Run:
    def script(request: Request) -> Reply:
        splitting = current_path()[:1] == ("split",)
        return "\n".join(sub_questions) if splitting else marked_reply(request)

    run = Scene(script, _search, about).run(survey, {"question": QUESTION}, may_fail=True)
    if isinstance(run.error, InvalidUpdateError) and run.traces:
        written = [key for step in run.trace.visits("look_into") for key in step.wrote]
        plain = {key for key in written if written.count(key) > 1} - set(run.trace.root.interface.reducers)
        if plain:
            raise NotYet(
                "no-reducer" if plain == {"findings"} else "parallel-write",
                run=run,
                expected="the workers' results to be joined",
                saw=f"several workers wrote {names(sorted(plain))}, and LangGraph raised `InvalidUpdateError`",
                likely="`findings` has several writers, so it needs a reducer such as `operator.add`"
                if plain == {"findings"}
                else "each worker hands back more than its finding; return only `findings`",
            )
    if run.error:
        raise diagnose(run, run.error)
    return run


@fan_out.scenario
def three(survey: Graph) -> Run:
    return _surveyed(survey, SUB_QUESTIONS, "three sub-questions, one of which finds nothing")


@fan_out.criterion(gate=True)
def one_child_each(three: Run) -> None:
    """`Send` starts `look_into` once for each sub-question, and each runs a subgraph on its own question."""
    calls_in(three, "split")
    three.child("look_into")
    workers = three.trace.visits("look_into")
    together = all(step.sent and step.children and step.tick == workers[0].tick for step in workers)
    if len(workers) != len(SUB_QUESTIONS) or not together:
        raise NotYet(
            "not-fanned-out",
            run=three,
            expected="three runs of `look_into` in one step, each with a subgraph",
            saw=arrows(step.name for step in three.trace.root.steps),
            likely="only a router should lead to `look_into`, with one `Send` for each sub-question",
        )
    if sorted(three.searches) != sorted(SUB_QUESTIONS):
        raise NotYet(
            "wrong-payload",
            run=three,
            expected="one search for each sub-question",
            saw=f"the searches were `{brief(sorted(three.searches), 160)}`",
            likely="each worker must hand `research_module` its own sub-question, under the key `question`",
        )


@fan_out.criterion(points=2)
def keeps_every_finding(three: Run) -> None:
    """`findings` pairs each sub-question with its sources, in order."""
    expected = [{"question": asked, "sources": list(map(str, _search(asked)))} for asked in SUB_QUESTIONS]
    if (findings := three.value("findings", list)) == expected:
        return
    if any("sources" in step.ignored and not step.wrote for step in three.trace.visits("look_into")):
        code = "key-dropped"
        likely = (
            "each worker returns `sources`, which the parent drops; a wrapper can turn them into `findings`"
        )
    elif len(findings) < len(expected):
        code = "items-lost"
        likely = (
            "each worker must return `findings`, even with no sources, and the reducer must keep them all"
        )
    elif all(finding in expected for finding in findings):
        code, likely = (
            "wrong-order",
            "the `Send`s or the reducer reorder or repeat them; `operator.add` does not",
        )
    else:
        code = "wrong-finding"
        likely = "each worker returns a list of one dict, with the keys `question` and `sources`"
    raise NotYet(
        code,
        run=three,
        expected=f"3 findings, starting with `{brief(expected[0], 120)}`",
        saw=f"{len(findings)}: `{brief(findings, 240)}`",
        likely=likely,
    )


@fan_out.criterion()
def combines_once(three: Run) -> None:
    """`combine` runs once, after the workers, and answers the original question."""
    if any(step.tick == three.trace.visits("look_into")[0].tick for step in three.trace.visits("combine")):
        raise NotYet(
            "combined-early",
            run=three,
            expected="`combine` to wait for the workers",
            saw="it ran in the same step as they did, before there were any findings",
            likely="`split` also leads straight to `combine`; take that way only when there is nothing to send",
        )
    _require_combined(three, "not-joined", "one edge, from `look_into`, should lead to `combine`")
    sent = calls_in(three, "combine")
    require_sent(three, sent, "every finding", SUB_QUESTIONS, "some findings had not reached `combine`")
    if (question := three.value("question", str)) != QUESTION:
        raise NotYet(
            "question-overwritten",
            run=three,
            expected=f"`question` to stay `{QUESTION!r}`",
            saw=f"`{brief(question)}`",
            likely="the workers hand back their own `question`, and a reducer lets it in; return only `findings`",
        )
    require_sent(three, sent, "the original question", [QUESTION], "use `combine` as it was given")


@fan_out.criterion()
def copes_with_none(survey: Graph) -> None:
    """With no sub-questions, `combine` still runs."""
    run = _surveyed(survey, [], "a model that gives no sub-questions")
    _require_combined(run, "empty-list", "an empty list of `Send`s leads nowhere; return `'combine'` instead")
    if run.trace.visits("look_into") or run.value("findings", list):
        raise NotYet(
            "made-up-finding",
            run=run,
            expected="no worker and no findings",
            saw=f"`findings` is `{brief(run.output.get('findings'))}`",
            likely="a stand-in question is sent; route straight to `combine` instead",
        )


def _require_combined(run: Run, code: str, likely: str) -> None:
    last_worker = max((step.tick for step in run.trace.visits("look_into")), default=-1)
    if [step.tick > last_worker for step in run.trace.visits("combine")] != [True]:
        ran = arrows(step.name for step in run.trace.root.steps)
        raise NotYet(code, run=run, expected="`combine` to run once, at the end", saw=ran, likely=likely)
    require_reply(run, "answer", "combine")
