"""`create_agent` as one specialist among three."""

from langchain_core.messages import HumanMessage

from autograder.checks import Exercise, Graph, NotYet, Run, Scene, brief
from autograder.checks.failures import diagnose
from autograder.exercises.lesson04_composition.calls import calls_in, require_sent
from autograder.exercises.lesson09_supervisor.tool_use import require_offered
from autograder.model import Reply, Request, call_tool

prebuilt_agent = Exercise(
    "prebuilt-agent",
    takes={"newsroom": Graph},
    hints=[
        "The agent returns two keys. Which of them does `NewsroomState` have a place for?",
        "Add `structured_response` and `label` to the state, and `'fact_check'` to the router's list. The cap is "
        "`middleware=[ModelCallLimitMiddleware(run_limit=3)]`.",
        "In `stamp`, `state.get('structured_response')` is `None` if the cap ended the loop. Test for that first.",
    ],
    why="A prebuilt agent is a child like any other: its result crosses only under a key that the parent declares. "
    "A capped agent can end without a result, so `stamp` tells 'no ruling' from 'ruled false' and does not turn "
    "a stopped search into a verdict.",
)
CLAIM = "Owls can turn their heads right round."
SOURCES = ["owls-7"]


def _submit(newsroom: Graph, desk: str, supported: bool | None, about: str = "") -> Run:
    """With `supported` as None, the model never stops searching."""

    def script(request: Request) -> Reply:
        if desk == "fact_check" and (supported is None or not request.tool_results):
            return call_tool("search_web", query=f"owl neck {request.turns}")
        return {"supported": supported, "source_ids": SOURCES} if request.schema else "Scripted answer."

    given = {"messages": [HumanMessage(CLAIM)], "desk": desk}
    return Scene(script, about=about, limit=40).run(newsroom, given, may_fail=True)


@prebuilt_agent.scenario
def upheld(newsroom: Graph) -> Run:
    return _submit(newsroom, "fact_check", True, "a model that searches once and upholds the claim")


@prebuilt_agent.scenario
def refuted(newsroom: Graph) -> Run:
    return _submit(newsroom, "fact_check", False, "a model that searches once and rejects the claim")


@prebuilt_agent.scenario
def endless(newsroom: Graph) -> Run:
    return _submit(newsroom, "fact_check", None, "a model that never stops searching")


def _require_label(run: Run, expected: str, likely: str) -> None:
    if run.error:
        raise diagnose(run, run.error)
    run.require_steps("fact_check", "stamp")
    if (label := run.value("label", str)) != expected:
        raise NotYet("wrong-label", run=run, expected=f"`{expected!r}`", saw=f"`{label!r}`", likely=likely)


@prebuilt_agent.criterion(gate=True)
def has_three_desks(newsroom: Graph, upheld: Run) -> None:
    """`fact_check` is an agent that searches and rules, and the other desks work as before."""
    if isinstance(upheld.error, KeyError) and not upheld.trace.steps:
        raise NotYet(
            "no-route",
            run=upheld,
            expected="the desk `fact_check` to lead to that node",
            saw="the router could not go there",
            likely="`'fact_check'` is missing from the router's list of destinations",
        )
    if upheld.error and not upheld.calls:
        raise diagnose(upheld, upheld.error)
    upheld.child("fact_check")
    calls = calls_in(upheld, "fact_check")
    require_offered(upheld, calls[:1], ["search_web"], "`fact_check`", "the agent was given other tools")
    require_sent(upheld, calls[:1], "the claim", [CLAIM], "the agent is not given the parent's `messages`")
    if "supported" not in (calls[-1].request.schema or {}).get("properties", {}):
        raise NotYet(
            "not-structured",
            run=upheld,
            expected="the model to be asked for a `Ruling`",
            saw="it was not",
            likely="`create_agent` needs `response_format=Ruling`",
        )
    for desk in ("research", "maths"):
        if (run := _submit(newsroom, desk, None)).error:
            raise diagnose(run, run.error)
        run.require_steps(desk)


@prebuilt_agent.criterion(gate=True)
def keeps_the_ruling(upheld: Run) -> None:
    """The agent's `Ruling` reaches the parent as `structured_response`."""
    state = upheld.trace.root.state if upheld.error else upheld.output or {}
    ruling = state.get("structured_response")
    if getattr(ruling, "source_ids", None) != SOURCES:
        raise NotYet(
            "key-dropped",
            run=upheld,
            expected="the agent's `Ruling` in the parent's `structured_response`",
            saw="the parent has none" if ruling is None else f"`{brief(ruling)}`",
            likely="the parent's state does not declare `structured_response`, or a wrapper does not pass it on",
        )


@prebuilt_agent.criterion()
def stamps(upheld: Run, refuted: Run) -> None:
    """`stamp` labels the claim as the ruling says."""
    likely = "`stamp` must read the ruling's `.supported`"
    _require_label(upheld, "true", likely)
    _require_label(refuted, "false", likely)


@prebuilt_agent.criterion()
def gives_up(endless: Run) -> None:
    """An agent that never rules stops after three model calls, and the claim is `unchecked`."""
    if (calls := len(endless.calls)) != 3:
        raise NotYet(
            "wrong-cap",
            run=endless,
            expected="3 calls of the model",
            saw=f"there were {calls}" + (", and the run failed" if endless.error else ""),
            likely="the agent needs `ModelCallLimitMiddleware(run_limit=3)` in its `middleware`",
        )
    _require_label(
        endless, "unchecked", "a stopped agent has no ruling, which is not the same as ruling false"
    )
