"""A supervisor that decides in a node and routes on the state."""

from itertools import count
from typing import NamedTuple

from langgraph.errors import GraphRecursionError

from autograder.checks import Cause, Exercise, Graph, InTurn, ModelCall, Run, Scene, arrows, counted, lists_of
from autograder.exercises.lesson09_supervisor.chats import chat, texts
from autograder.model import Reply, Request, call_tool

supervisor = Exercise(
    "supervisor",
    takes={"team": Graph},
    hints=[
        "The state needs two keys besides `messages`: the decision, and a count.",
        "`supervisor` returns `{'next': decider.invoke(state['messages']).next}` and adds one to the count. "
        "Each specialist has a plain edge back to it.",
        "The router calls no model. It returns `END` if `next` is `'done'` or this is the fifth decision, and "
        "otherwise `state['next']`.",
    ],
    why="The decision is a write like any other, so it shows in a trace or a stream, is saved in a checkpoint and "
    "can be edited during a pause. The router is a plain function of the state. The count is in the parent, "
    "because the loop is there: a specialist's own keys start empty on each turn.",
)
QUESTION = "Who first proved that 2 + 2 is 4, and how long ago?"
TOOLS = {"research": "search_web", "maths": "calculator"}
CAP = 4


class Meeting(NamedTuple):
    choices: list[str]  # the model keeps to the last
    earlier: int = 0  # exchanges before the question
    tools: bool = False  # whether a specialist uses its tool before it reports

    @property
    def turns(self) -> list[str]:
        return [choice for choice in self.choices + self.choices[-1:] * CAP if choice != "done"][:CAP]


BOTH = Meeting(["research", "maths", "done"])
SHORT = [Meeting([*choices, "done"]) for choices in lists_of(TOOLS, most=3)]
LONG = [
    Meeting(["maths"]),
    Meeting(["maths", "maths", "research", "maths"]),
    Meeting(["research", "maths", "research", "research", "done"], earlier=5),
    Meeting(["research", "maths"], tools=True),
]


@supervisor.scenario
def met(team: Graph, meeting: Meeting) -> Run:
    decide, numbers = InTurn(*({"next": choice} for choice in meeting.choices)), count(1)

    def script(request: Request) -> Reply:
        if request.schema:
            return dict(decide(request))
        if meeting.tools and request.tools and request.last.type != "tool":
            query, total = (
                call_tool("search_web", query="proofs"),
                call_tool("calculator", expression="2 + 2"),
            )
            return query if query.name in request.tools else total
        return f"Scripted report {next(numbers)}: done."

    about = f"a model that chooses {arrows(meeting.choices)}" + " for ever" * ("done" not in meeting.choices)
    about += ", and specialists that use their tools" * meeting.tools
    ran = "your graph on a question" + f" that follows {meeting.earlier} answered ones" * bool(
        meeting.earlier
    )
    given = {"messages": chat(QUESTION, meeting.earlier)}
    endless = (
        "nothing ends the loop through `supervisor`: count the turns in a key of the state, "
        "and test it in the router"
    )
    return Scene(script, about=about).run(
        team, given, Cause("runaway", endless, when=GraphRecursionError), ran=ran
    )


def _decisions(run: Run) -> list[ModelCall]:
    return [call for call in run.calls if call.request.schema]


def _is_specialists(call: ModelCall) -> bool:
    return bool(call.path) and call.path[0] in TOOLS


def _turns(run: Run) -> list[str]:
    """Each ends with a report."""
    return [call.path[0] for call in run.calls if _is_specialists(call) and not call.reply.tool_calls]


def _expect_turns(run: Run, meeting: Meeting, *why: Cause) -> None:
    turns, decisions = _turns(run), len(_decisions(run))
    unreported = decisions == len(turns) < CAP and not (meeting.earlier or meeting.tools)
    no_way_back = Cause(
        "no-loop",
        lambda miss: f"no edge leads from `{turns[-1]}` back to `supervisor`, or a cap comes too early",
        when=unreported,
    )
    astray = Cause(
        "wrong-route", "the router reads something other than `next`, or a plain edge leaves `supervisor`"
    )
    run.expect_that("the specialists' turns", turns, meeting.turns, no_way_back, *why, astray)
    if len(turns) < CAP:
        onwards = Cause("does-not-stop", "`done` must lead to `END`")
        run.expect_that("the number of decisions", decisions, len(meeting.choices), no_way_back, onwards)


@supervisor.criterion(gate=True)
def decides_in_a_node(team: Graph) -> None:
    """`supervisor` asks the model for a `Decision` once per visit, and writes it to `next`."""
    run = met(team, BOTH)
    run.require(
        decisions := _decisions(run),
        Cause("not-structured", "the route comes from keywords or from free text; call `decider`"),
        expected="the model to be asked for a `Decision`",
        saw="it never was",
    ).model("supervisor")
    visits = run.visits("supervisor")
    run.require(
        len(decisions) == len(visits),
        Cause(
            "decided-in-edge",
            "a router calls the model too, or the node calls it twice; a router only reads `state['next']`",
        ),
        expected="one decision for each visit to `supervisor`",
        saw=f"{counted(len(decisions), 'decision')} in {counted(len(visits), 'visit')}",
    )
    for visit, decision in zip(visits, decisions, strict=True):
        run.expect_written(
            visit,
            "next",
            decision.said[0],
            Cause(
                "decided-in-edge",
                "the model is called in the router, or the node does not return its choice",
                when="next" not in visit.wrote,
            ),
            Cause("not-the-reply", "write the decision's `.next` as it is"),
        )


@supervisor.criterion(points=2, given=SHORT)
def follows_the_decision(met: Run, meeting: Meeting) -> None:
    """The chosen specialist runs and returns to `supervisor`, until the model says `done`."""
    for name in TOOLS:
        if met.visits(name):
            met.expect_subgraph(name)
            met.model(name).expect_offered([TOOLS[name]], "that node runs the other specialist")
    _expect_turns(met, meeting)
    met.expect("next", "done", "the last decision should stay in `next`")


@supervisor.criterion(given=[BOTH, BOTH._replace(earlier=9), BOTH._replace(tools=True)])
def shares_the_conversation(met: Run, meeting: Meeting) -> None:
    """Each decision is made on the whole conversation, with the specialists' replies."""
    heard, calls = texts(chat(QUESTION, meeting.earlier)), met.model()
    for n, call in enumerate(calls):
        if call.request.schema or _is_specialists(call):
            likely = "send all of `state['messages']`, and let each specialist's reply reach it"
            calls[n].expect_conversation(heard, likely)
        if _is_specialists(call) and not call.reply.tool_calls:  # its tool calls may stay inside
            heard += texts([call.reply])
    results = texts([message for message in met.messages if message.type == "tool"])
    met.model("supervisor")[-1].expect_conversation(
        results, "tool calls and their results are in `messages` too; leave none out"
    )
    likely = "each specialist's reply should reach the parent's `messages`"
    met.expect_kept([QUESTION, *(text for text in heard if "report" in text)], likely)


@supervisor.criterion(given=LONG)
def four_turns(met: Run, meeting: Meeting) -> None:
    """The specialists get four turns, and no more, if the model wants them."""
    turns = len(_turns(met))
    _expect_turns(
        met,
        meeting,
        Cause(
            "wrong-cap",
            "the cap comes too late: count the turns of both specialists together, and allow no fifth",
            when=turns > CAP,
        ),
        Cause(
            "messages-counted",
            "a turn is not a message: earlier answers and tool calls are AI messages too. Keep a count in the state",
            when=turns < CAP and bool(meeting.earlier or meeting.tools),
        ),
        Cause(
            "wrong-cap",
            "the cap comes too early: when the fourth decision is routed, only three turns have been taken",
            when=turns < CAP,
        ),
    )
