"""A supervisor that decides in a node and routes on the state."""

from collections.abc import Iterable
from itertools import count, cycle

from langchain_core.messages import HumanMessage

from autograder.checks import Exercise, Graph, ModelCall, NotYet, Run, Scene, arrows, brief
from autograder.exercises.lesson04_composition.calls import calls_in, require_sent
from autograder.exercises.lesson09_supervisor.tool_use import require_kept, require_offered
from autograder.model import Reply, Request

supervisor = Exercise(
    "supervisor",
    takes={"team": Graph},
    hints=[
        "The state needs two keys beside `messages`: the decision, and a count.",
        "`supervisor` returns `{'next': decider.invoke(state['messages']).next}` and adds one to the count. "
        "Each specialist has a plain edge back to it.",
        "The router calls no model. It returns `END` if `next` is `'done'` or this is the fifth decision, and "
        "otherwise `state['next']`.",
    ],
    why="The decision is a write like any other, so it shows in a trace or a stream, is saved in a checkpoint and "
    "can be edited during a pause. The router is a plain function of the state. The count lives in the parent, "
    "which owns the loop: the specialists start afresh on each turn.",
)
QUESTION = "Who first proved that 2 + 2 is 4, and how long ago?"
TOOLS = {"research": "search_web", "maths": "calculator"}


def _consult(team: Graph, choices: Iterable[str], about: str) -> Run:
    decisions, numbers = iter(choices), count(1)

    def script(request: Request) -> Reply:
        return {"next": next(decisions, "done")} if request.schema else f"Scripted report {next(numbers)}."

    return Scene(script, about=about).run(team, {"messages": [HumanMessage(QUESTION)]})


@supervisor.scenario
def both(team: Graph) -> Run:
    return _consult(team, ["research", "maths"], "a model that chooses `research`, `maths`, then `done`")


@supervisor.scenario
def neither(team: Graph) -> Run:
    return _consult(team, [], "a model that chooses `done` at once")


@supervisor.scenario
def undecided(team: Graph) -> Run:
    return _consult(team, cycle(["maths", "maths", "research"]), "a model that never chooses `done`")


def _decisions(run: Run) -> list[ModelCall]:
    return [call for call in run.calls if call.request.schema]


def _turns(run: Run) -> list[str]:
    return [step.name for step in run.trace.root.steps if step.name in TOOLS]


def _require_turns(run: Run, *expected: str) -> None:
    if (turns := _turns(run)) != list(expected):
        stopped = bool(turns) and len(_decisions(run)) == len(turns) and turns == list(expected[: len(turns)])
        raise NotYet(
            "no-report-back" if stopped else "wrong-route",
            run=run,
            expected=f"the specialists' turns to be: {arrows(expected)}",
            saw=arrows(turns),
            likely=f"no edge leads from `{turns[-1]}` back to `supervisor`"
            if stopped
            else "the router goes by something other than `next`, or a plain edge leaves `supervisor`",
        )


@supervisor.criterion(gate=True)
def decides_in_a_node(both: Run) -> None:
    """`supervisor` asks the model for a `Decision` once per visit, and writes it to `next`."""
    if not (decisions := _decisions(both)):
        raise NotYet(
            "not-structured",
            run=both,
            expected="the model to be asked for a `Decision`",
            saw="it never was",
            likely="the route comes from keywords or from free text; call `decider`",
        )
    calls_in(both, "supervisor")
    visits = both.trace.visits("supervisor")
    if len(decisions) != len(visits):
        raise NotYet(
            "decided-in-edge",
            run=both,
            expected="one decision for each visit to `supervisor`",
            saw=f"{len(decisions)} decision(s) in {len(visits)} visit(s)",
            likely="a router calls the model too; it should only read `state['next']`",
        )
    for visit, decision in zip(visits, decisions, strict=True):
        choice = decision.reply.additional_kwargs.get("parsed", {}).get("next")
        if "next" not in visit.wrote:
            raise NotYet(
                "key-dropped" if "next" in visit.ignored else "decided-in-edge",
                run=both,
                expected="`supervisor` to write `next`",
                saw="the decision is not in the state",
                likely="the state has no key `next`"
                if "next" in visit.ignored
                else "the model is called in the router, or the node does not return its choice",
            )
        if choice and visit.wrote["next"] != choice:
            raise NotYet(
                "not-the-decision",
                run=both,
                expected=f"`next` to be the model's choice, `{choice!r}`",
                saw=f"`{brief(visit.wrote['next'])}`",
                likely="write the decision's `.next` as it is",
            )


@supervisor.criterion(points=2)
def follows_the_decision(both: Run, neither: Run) -> None:
    """The chosen specialist runs and reports back, until the model says `done`."""
    _require_turns(both, "research", "maths")
    _require_turns(neither)
    if len(_decisions(both)) != 3:
        raise NotYet(
            "no-report-back" if len(_decisions(both)) < 3 else "does-not-stop",
            run=both,
            expected="three decisions, the last of them `done`",
            saw=f"there were {len(_decisions(both))}",
            likely="`maths` needs an edge back to `supervisor`, and `done` must lead to `END`",
        )
    both.value("next", str)
    for name, tool in TOOLS.items():
        both.child(name)
        require_offered(
            both, calls_in(both, name), [tool], f"`{name}`", "that node runs the other specialist"
        )


@supervisor.criterion()
def shares_the_conversation(both: Run) -> None:
    """Each decision is made on the whole conversation, with the specialists' reports."""
    reports = [call.reply.text for call in both.calls if call.request.tools]
    require_kept(both, [QUESTION, *reports], "a specialist's messages do not reach the parent's `messages`")
    heard = [QUESTION]
    for call in both.calls:
        require_sent(both, [call], "the whole conversation", heard, "send all of `state['messages']`")
        heard += [call.reply.text] if call.request.tools else []


@supervisor.criterion()
def four_turns(undecided: Run) -> None:
    """A model that never says `done` gets exactly four turns of the specialists."""
    if (turns := len(_turns(undecided))) != 4:
        raise NotYet(
            "wrong-cap",
            run=undecided,
            expected="4 turns",
            saw=f"there were {turns}",
            likely="the cap comes too early: when the fourth decision is routed, only three turns have been taken"
            if turns < 4
            else "the cap comes too late: count the turns of both specialists together, and allow no fifth",
        )
    _require_turns(undecided, "maths", "maths", "research", "maths")
