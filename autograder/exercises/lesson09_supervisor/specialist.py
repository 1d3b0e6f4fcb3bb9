"""A factory of tool loops."""

from typing import NamedTuple

from langchain_core.messages import AIMessage, SystemMessage, ToolMessage
from langchain_core.tools import BaseTool, StructuredTool

from autograder.checks import Cause, Exercise, Function, Graph, InTurn, Run, Scene, counted, show
from autograder.exercises.lesson09_supervisor.chats import chat, texts
from autograder.model import call_tool

specialist = Exercise(
    "specialist",
    takes={"make_specialist": Function, "calculating": Graph, "counting": Graph},
    hints=[
        "The tools are needed twice: the model must be told of them, and the `ToolNode` must be able to run them.",
        "Define `agent` inside `make_specialist`, so that it sees this call's `tools` and `instructions`. Put the "
        "`SystemMessage` in the list that you send, and return only the reply.",
        "Three edges: `START` to `agent`, `add_conditional_edges('agent', tools_condition)`, `tools` to `agent`.",
    ],
    why="`bind_tools` returns a new model and does not change the old one. `agent` is defined inside "
    "`make_specialist`, so each specialist has tools and instructions of its own. The instructions "
    "are added on the way to the model and "
    "never stored, so a shared conversation holds no specialist's prompt.",
)
QUESTION = "What is the weather on Skye and on Mull?"
INSTRUCTIONS = "You report from the islands."
FINAL = "Scripted forecast."
SHARED = "the tools live in a global or a default argument that every call of `make_specialist` changes"
TOO_MANY = Cause("tools-shared", "the `ToolNode` has more tools than this specialist was given")


class Talk(NamedTuple):
    turns: list[list[str]]  # the tools that the model calls in each
    earlier: int = 0  # exchanges before the question; the conversation then opens with a system message
    speaks: bool = True  # every second turn has text beside its calls


TALKS = [Talk([]), Talk([["rain", "rain"]], 6), Talk([["snow"], ["wind"]]), Talk([["wind"]] * 13)]


def _tool(name: str) -> BaseTool:
    return StructuredTool(
        name=name,
        description=f"The {name} at a place.",
        args_schema={"type": "object", "properties": {"place": {"type": "string"}}},
        func=lambda place: f"{name} reading for {place}.",
    )


@specialist.scenario
def forecaster(make_specialist: Function) -> Graph:
    """The middle one of three, so that tools left over from either neighbour show."""
    orders = [(["snow"], "You watch hills."), (["wind", "rain"], INSTRUCTIONS), (["fog"], "You watch ships.")]
    ran = "`make_specialist(tools, instructions)`"
    return [Scene().build(make_specialist, list(map(_tool, tools)), text, ran=ran) for tools, text in orders][
        1
    ]


def _forecast(forecaster: Graph, talk: Talk) -> Run:
    """An objection unless the loop runs to the model's last word, and the model sees all of it."""
    turns, readings = [], []
    for n, tools in enumerate(talk.turns, 1):
        calls = [
            {"name": tool, "args": {"place": f"isle {n}-{m}"}, "id": f"{n}-{m}"}
            for m, tool in enumerate(tools)
        ]
        turns.append(AIMessage("Let me look." * (talk.speaks and n % 2 == 0), tool_calls=calls))
        readings += [f"{tool} reading for isle {n}-{m}." for m, tool in enumerate(tools) if tool != "snow"]
    messages = [SystemMessage("Be polite.")] * bool(talk.earlier) + chat(QUESTION, talk.earlier)
    scene = Scene(InTurn(*turns, FINAL), about=f"a model that calls, turn by turn, {show(talk.turns)}")
    ran = "the second of three specialists from `make_specialist`, given `wind` and `rain`"
    ran += f", on {counted(len(messages), 'message')}"
    run = scene.run(forecaster, {"messages": messages}, ran=ran)
    agent = run.model("agent").expect_offered(["wind", "rain"], SHARED)
    run.expect_that(
        "the number of the model's turns",
        len(agent),
        len(turns) + 1,
        Cause(
            "no-loop",
            "no edge leads from `tools` back to `agent`",
            when=lambda miss: miss.run.steps == ["agent", "tools"],
            saw="the run ended after `tools`",
        ),
        Cause(
            "wrong-route",
            "go to `tools` whenever the reply has a tool call, with or without text and with no cap; else end",
        ),
    )
    run.expect_kept(
        [*texts(messages), *readings, FINAL], "the `ToolNode` has other tools, or a reply is not appended"
    )
    run.require(
        "snow reading" not in str(texts(run.messages)),
        TOO_MANY,
        expected="it to refuse `snow`",
        saw="it ran that tool",
    )
    agent[-1].expect_conversation([*texts(messages), *readings])
    return run


@specialist.criterion(gate=True)
def loops(forecaster: Graph) -> None:
    """`agent` and `tools` take turns until the model calls no tool."""
    _forecast(forecaster, Talk([["wind", "rain"], ["wind"]], speaks=False)).expect_steps(
        "agent", "tools", "agent", "tools", "agent"
    )


@specialist.criterion(given=TALKS)
def keeps_its_instructions(forecaster: Graph, talk: Talk) -> None:
    """For any number of turns, the instructions go to the model each time, and stay out of `messages`."""
    run = _forecast(forecaster, talk)
    own = Cause("wrong-cap", "`with_config` gives the graph a limit of its own; leave that to the caller")
    limit = (forecaster.config or {}).get("recursion_limit")
    run.expect_that("the graph's own `recursion_limit`", limit, None, own)
    for turn in range(len(agent := run.model("agent"))):
        likely = "put `SystemMessage(instructions)` before the conversation in each call, whatever that holds"
        agent[turn].expect_sent("its instructions", [INSTRUCTIONS], likely)
    run.require(
        not any(INSTRUCTIONS in text for text in texts(run.messages)),
        Cause(
            "instructions-leak",
            "`agent` returns the system message, or adds it to the state's own list; return only the reply",
        ),
        expected="no instructions in `messages`",
        saw=f"one message says `{INSTRUCTIONS}`",
    )


def _expect_own_tool(graph: Graph, who: str, own: str, result: str) -> None:
    uses = [
        call_tool("calculator", expression="37 * 41"),
        call_tool("count_words", text="wind and rain on Skye"),
    ]
    scene = Scene(InTurn(uses, FINAL), about="a model that calls both tools")
    run = scene.run(graph, {"messages": chat(QUESTION)}, ran=who)
    run.model("agent").expect_offered([own], f"{who} was built with other tools, or {SHARED}")
    replies = {m.name: m.text for m in run.messages if isinstance(m, ToolMessage) and m.status != "error"}
    lacking = Cause("wrong-tools", "the `ToolNode` does not have the tool that the model was offered")
    run.expect_that(f"the reply of `{own}`", replies.get(own), result, lacking)
    run.expect_that("the tools that ran", list(replies), [own], TOO_MANY)


@specialist.criterion()
def calculates(calculating: Graph) -> None:
    """`calculating` has the calculator, and no other tool."""
    _expect_own_tool(calculating, "`calculating`", "calculator", "1517")


@specialist.criterion()
def counts(counting: Graph) -> None:
    """`counting` has the word counter, and no other tool."""
    _expect_own_tool(counting, "`counting`", "count_words", "5")
