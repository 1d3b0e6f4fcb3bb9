"""A factory of tool loops."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.messages import HumanMessage
from langchain_core.tools import BaseTool, StructuredTool

from autograder.checks import Exercise, Graph, NotAttempted, NotYet, Run, Scene, brief
from autograder.exercises.lesson04_composition.calls import calls_in, require_sent
from autograder.exercises.lesson09_supervisor.tool_use import conversation, require_kept, require_offered
from autograder.model import Reply, call_tool

specialist = Exercise(
    "specialist",
    takes={"make_specialist": Callable, "calculating": Graph, "counting": Graph},
    hints=[
        "The tools are needed twice: the model must be told of them, and the `ToolNode` must be able to run them.",
        "Define `agent` inside the factory, so that it sees this call's `tools` and `instructions`. Put the "
        "`SystemMessage` in the list that you send, and return only the reply.",
        "Three edges: `START` to `agent`, `add_conditional_edges('agent', tools_condition)`, `tools` to `agent`.",
    ],
    why="`bind_tools` returns a new model and leaves the old one alone, and `agent` closes over it, so each call of "
    "the factory has tools and instructions of its own. The instructions are added on the way to the model and "
    "never stored, so a shared conversation holds nobody's prompt.",
)
QUESTION = "What is the weather on Skye and on Mull?"
INSTRUCTIONS = "You report from the islands."
FINAL = "Scripted forecast."
SHARED = "the tools live in a global or a default argument that every call of the factory changes"


def _tool(name: str) -> BaseTool:
    return StructuredTool(
        name=name,
        description=f"The {name} at a place.",
        args_schema={"type": "object", "properties": {"place": {"type": "string"}}},
        func=lambda place: f"{name} reading for {place}",
    )


def _converse(graph: Graph, turns: Sequence[Reply], who: str, about: str) -> Run:
    replies = iter(turns)
    scene = Scene(lambda request: next(replies, FINAL), about=about)
    return scene.run(graph, {"messages": [HumanMessage(QUESTION)]}, ran=who)


@specialist.scenario
def forecaster(make_specialist: Callable[..., Any]) -> Graph:
    """The middle one of three, so that tools left over from either neighbour show."""
    orders = [(["snow"], "You watch hills."), (["wind", "rain"], INSTRUCTIONS), (["fog"], "You watch ships.")]
    ran = "`make_specialist(tools, instructions)`"
    made = [Scene().call(make_specialist, list(map(_tool, tools)), text, ran=ran) for tools, text in orders]
    graph = made[1].output
    if graph is None:
        raise NotAttempted("`make_specialist` returns nothing")
    if not hasattr(graph, "get_subgraphs"):
        raise NotYet(
            "not-compiled",
            ran=ran,
            expected="a compiled graph",
            saw=f"a `{type(graph).__name__}`",
            likely="the factory must return `builder.compile()`",
        )
    compiled: Graph = graph
    return compiled


@specialist.scenario
def forecast(forecaster: Graph) -> Run:
    turns: list[Reply] = [
        [call_tool("wind", place="Skye"), call_tool("rain", place="Skye")],
        call_tool("wind", place="Mull"),
    ]
    who = "the second of three specialists from your factory, given the tools `wind` and `rain`"
    return _converse(forecaster, turns, who, "a model that calls tools in two turns")


@specialist.criterion(gate=True)
def loops(forecast: Run) -> None:
    """`agent` and `tools` take turns until the model calls no tool."""
    require_offered(forecast, calls_in(forecast, "agent"), ["wind", "rain"], "the specialist", SHARED)
    if len(forecast.calls) == 1 and forecast.trace.visits("tools"):
        raise NotYet(
            "no-loop",
            run=forecast,
            expected="the model to read what its tools returned",
            saw="the run ended after `tools`",
            likely="no edge leads from `tools` back to `agent`",
        )
    forecast.require_steps("agent", "tools", "agent", "tools", "agent")
    readings = ["wind reading for Skye", "rain reading for Skye", "wind reading for Mull"]
    require_kept(forecast, [*readings, FINAL], "the `ToolNode` has other tools, or a reply is not appended")
    likely = "send all of `state['messages']`"
    require_sent(forecast, forecast.calls[-1:], "the whole conversation", [QUESTION, *readings], likely)


@specialist.criterion()
def keeps_its_instructions(forecast: Run) -> None:
    """The instructions go to the model on every turn, and stay out of `messages`."""
    for call in forecast.calls:
        likely = "put `SystemMessage(instructions)` before the conversation in each call"
        require_sent(forecast, [call], "its instructions", [INSTRUCTIONS], likely)
    if any(INSTRUCTIONS in message.text for message in conversation(forecast)):
        raise NotYet(
            "instructions-leak",
            run=forecast,
            expected="no instructions in `messages`",
            saw=f"one message says `{INSTRUCTIONS}`",
            likely="`agent` returns the system message, or adds it to the state's own list; return only the reply",
        )


def _require_own_tool(graph: Graph, who: str, own: str, other: str, result: str) -> None:
    uses = {
        "calculator": call_tool("calculator", expression="37 * 41"),
        "count_words": call_tool("count_words", text="wind and rain on Skye"),
    }
    run = _converse(graph, [[uses[own], uses[other]]], who, "a model that calls both tools")
    require_offered(run, calls_in(run, "agent"), [own], who, f"it was built with other tools, or {SHARED}")
    replies = {message.name: message for message in conversation(run) if message.type == "tool"}
    if own not in replies or replies[own].text != result:
        raise NotYet(
            "tool-not-run",
            run=run,
            expected=f"`{own}` to answer `{result}`",
            saw=f"`{brief(replies[own].text)}`" if own in replies else "no tool message from it",
            likely="the `ToolNode` does not have the tool that the model was offered",
        )
    if other in replies and getattr(replies[other], "status", "") != "error":
        raise NotYet(
            "tools-shared",
            run=run,
            expected=f"{who} to refuse a call of `{other}`",
            saw="it ran that tool",
            likely="the `ToolNode` has more tools than this specialist was given",
        )


@specialist.criterion()
def calculates(calculating: Graph) -> None:
    """`calculating` has the calculator, and no other tool."""
    _require_own_tool(calculating, "`calculating`", "calculator", "count_words", "1517")


@specialist.criterion()
def counts(counting: Graph) -> None:
    """`counting` has the word counter, and no other tool."""
    _require_own_tool(counting, "`counting`", "count_words", "calculator", "5")
