"""`create_agent` as one specialist among three."""

from typing import NamedTuple

from autograder.checks import Cause, Exercise, Graph, Run, Scene, counted, show
from autograder.exercises.lesson09_supervisor.chats import chat, texts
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
    "An agent with a limit can end without a result, so `stamp` tests for that first: no ruling does not "
    "mean that the claim is false.",
)
CLAIM = "Owls can turn their heads right round."
TOOLS = {"research": "search_web", "maths": "calculator"}
CAP = 3


class Check(NamedTuple):
    searches: list[int]  # how many the model makes in each turn before it rules
    supported: bool
    source_ids: list[str]
    earlier: int = 0  # exchanges before the claim


UPHELD = Check([1], True, ["owls-7"])
RULINGS = [
    UPHELD,
    Check([], True, []),
    Check([], False, []),
    Check([1], False, ["owls-7", "owls-2"], earlier=3),
]
SLOW = [Check([1] * 9, True, []), Check([1, 1], True, ["owls-2"]), Check([2, 3], True, ["owls-7"], earlier=1)]


@prebuilt_agent.scenario
def checked(newsroom: Graph, check: Check) -> Run:
    turns = iter(check.searches)
    ruling = {"supported": check.supported, "source_ids": check.source_ids}

    def script(request: Request) -> Reply:
        if searches := next(turns, 0):
            return [call_tool("search_web", query=f"owl neck {request.turns}-{n}") for n in range(searches)]
        return ruling if request.schema else "Scripted answer."

    searching = (
        f"{counted(sum(check.searches), 'search', 'searches')} in {counted(len(check.searches), 'turn')}"
    )
    about = f"a model that makes {searching}, and then rules {show(ruling)}"
    given = {"messages": chat(CLAIM, check.earlier), "desk": "fact_check"}
    return Scene(script, about=about, limit=40).run(newsroom, given, may_fail=True)


def _expect_label(run: Run, check: Check) -> None:
    if len(check.searches) >= CAP:
        label, likely = "unchecked", "a stopped agent has no ruling, which is not the same as ruling false"
    else:
        label, likely = (
            str(check.supported).lower(),
            "`stamp` must use only the ruling's `.supported`, whenever there is a ruling",
        )
    run.finished().expect("label", label, likely)


@prebuilt_agent.scenario
def upheld(newsroom: Graph) -> Run:
    return checked(newsroom, UPHELD)


@prebuilt_agent.criterion(gate=True)
def searches_and_rules(upheld: Run) -> None:
    """`fact_check` is an agent that searches and returns a `Ruling`."""
    if not upheld.calls:
        unlisted = "`'fact_check'` is missing from the router's list of destinations"
        upheld.finished(
            Cause("wrong-route", unlisted, when=isinstance(upheld.error, KeyError) and not upheld.steps)
        )
    agent = upheld.expect_subgraph("fact_check").model("fact_check")
    agent[0].expect_offered(["search_web"], "the agent was given other tools")
    agent[0].expect_sent("the claim", [CLAIM], "the agent is not given the parent's `messages`")
    agent[-1].asking_for("Ruling", "supported", "`create_agent` needs `response_format=Ruling`")


@prebuilt_agent.criterion(gate=True)
def keeps_the_ruling(upheld: Run) -> None:
    """The agent's `Ruling` reaches the parent as `structured_response`."""
    ruling = (upheld.trace.root.state if upheld.error else upheld.result).get("structured_response")
    upheld.require(
        getattr(ruling, "source_ids", None) == UPHELD.source_ids,
        Cause(
            "key-dropped",
            "the parent's state does not declare `structured_response`, or a wrapper does not pass it on as it is",
        ),
        expected="the agent's `Ruling` in the parent's `structured_response`",
        saw="the parent has none" if ruling is None else show(ruling),
    )


@prebuilt_agent.scenario
def other_desks(newsroom: Graph) -> None:
    for desk, tool in TOOLS.items():
        run = Scene(lambda request: "Scripted answer.").run(newsroom, {"messages": chat(CLAIM), "desk": desk})
        run.expect_steps(
            desk, why=["each desk leads to its own node, and only `fact_check` leads on to `stamp`"]
        )
        run.model(desk).expect_offered([tool], "that node runs another specialist")


@prebuilt_agent.criterion(given=RULINGS)
def stamps(upheld: Run, other_desks: None, checked: Run, check: Check) -> None:
    """`stamp` labels the claim as the ruling says, and the other desks work as before."""
    upheld.finished().expect_steps("fact_check", "stamp")
    _expect_label(checked, check)
    sources = getattr(checked.result.get("structured_response"), "source_ids", None)
    changed = Cause("key-dropped", "every `Ruling` should reach `structured_response` as it is")
    checked.expect_that("the ruling's `source_ids`", sources, check.source_ids, changed)
    checked.expect_kept(texts(chat(CLAIM, check.earlier)))


@prebuilt_agent.criterion(given=SLOW)
def gives_up(checked: Run, check: Check) -> None:
    """The agent has three model calls. If it has no ruling by then, the claim is `unchecked`."""
    cap = Cause("wrong-cap", "the agent needs `ModelCallLimitMiddleware(run_limit=3)` in its `middleware`")
    checked.expect_model_calls(CAP, cap)
    _expect_label(checked, check)
