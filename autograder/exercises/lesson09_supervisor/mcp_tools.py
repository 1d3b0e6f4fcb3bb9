"""A specialist whose tools come from an MCP server."""

from functools import cache
from typing import Any, NamedTuple

from autograder.checks import Cause, Exercise, Function, InTurn, Run, Scene, error_says, names
from autograder.model import call_tool

mcp_tools = Exercise(
    "mcp-tools",
    takes={"ask_help_desk": Function},
    hints=[
        "Two things need an `await`: asking the server for its tools, and running anything that uses them.",
        "`await MCPAdapter(server).list_tools()` gives a list that `create_agent` takes as it is.",
        "Pass the agent to `make_help_desk`, then `await` that graph's `ainvoke({'messages': [question]})`.",
    ],
    why="The parent sees a compiled graph on `messages`, and does not depend on where its tools come from. "
    "Only the call changes: `ainvoke` on the parent runs a mounted child, and so its tools, asynchronously.",
)


class Enquiry(NamedTuple):
    tools: tuple[str, ...]  # the server's
    used: list[str]  # the one that the model calls in each turn
    question: str
    answer: str


BARE = ("_help", "Map")  # tools with no argument and no description
FERRY = Enquiry(("fare", "next_ferry"), ["next_ferry"], "When does the ferry leave Oban?", "Scripted answer.")
TRAIN = Enquiry(
    ("trains", "buses", "taxis", "bikes", "walks", "tides", *BARE),
    ["tides", "trains"],
    "From OBAN:\nhow do I get home?",
    "Two ways:\n1. Walk.\n2. Swim.",
)
CANNOT_RUN = (
    Cause(
        "sync-call",
        "the parent, or a wrapper around the specialist, uses `invoke`; use `await ….ainvoke(...)`",
        when=error_says("sync invocation", "No synchronous function"),
    ),
    Cause(
        "not-awaited",
        "`list_tools()` and `ainvoke(...)` each need an `await`",
        when=error_says("'coroutine' object"),
    ),
)


@cache
def _server(tools: tuple[str, ...]) -> Any:
    from fastmcp import FastMCP  # slow to import, and no other check needs it

    def offer(name: str) -> None:
        async def look_up(port: str) -> str:
            return f"The {name} at {port}: 07:25."

        if name not in BARE:
            server.tool(look_up, name=name, description=f"The {name} at a port.", output_schema=None)
        else:
            server.tool(lambda: "Ask at the pier.", name=name, output_schema=None)

    server = FastMCP("harbour")
    for name in tools:
        offer(name)
    return server


def _ask(ask_help_desk: Function, enquiry: Enquiry) -> Run:
    script = InTurn(*(call_tool(name, port="Oban") for name in enquiry.used), enquiry.answer)
    scene = Scene(
        lambda request: script() if request.tools else enquiry.answer,
        about=f"a server that offers {names(enquiry.tools)}",
    )
    ran = f"`ask_help_desk(server, {enquiry.question!r})`"
    run = scene.call(ask_help_desk, _server(enquiry.tools), enquiry.question, may_fail=True, ran=ran)
    if not run.attempted("ask_help_desk").calls:
        run.finished(*CANNOT_RUN)
    run.require(
        any(call.path[:1] == ("specialist",) for call in run.calls) or run.visits("specialist"),
        Cause("no-parent", "the specialist is run alone; run `make_help_desk(specialist)`"),
        expected="the graph from `make_help_desk` to run",
        saw="no node `specialist` ran",
    )
    first = run.model("specialist")[0]
    first.expect_offered(
        enquiry.tools,
        Cause(
            "wrong-tools",
            "the list is filtered or cut; pass on every tool, also one with no argument or description",
            when=lambda miss: miss.seen and not miss.extra,
        ),
        Cause(
            "wrong-tools",
            lambda miss: (
                f"{names(miss.extra)} did not come from this server; add nothing to its list of tools"
            ),
            when=lambda miss: not miss.lacking and not {*miss.extra} & {*FERRY.tools, *TRAIN.tools},
        ),
        "the tools of an earlier call or another server are used; ask the `server` of this call, each time",
    )
    first.expect_sent(
        "the question", [enquiry.question], "`question` is not in the input's `messages` as it was given"
    )
    return run


@mcp_tools.scenario
def asked(ask_help_desk: Function) -> Run:
    return _ask(ask_help_desk, FERRY)


@mcp_tools.criterion(gate=True)
def offers_the_servers_tools(asked: Run) -> None:
    """Inside the help desk, the specialist offers the model all the server's tools."""


@mcp_tools.criterion(points=2)
def calls_the_server(asked: Run) -> None:
    """The tool runs on the server, and the model reads its result."""
    likely = "the specialist needs the whole loop: run the tool call, then go back to the model"
    last = asked.finished(*CANNOT_RUN).model("specialist")[-1]
    last.expect_sent("the tool's result", ["The next_ferry at Oban: 07:25."], likely)


@mcp_tools.criterion(given=[FERRY, TRAIN])
def returns_the_text(ask_help_desk: Function, asked: Run, enquiry: Enquiry) -> None:
    """For any server, the function returns the text of the parent's last message."""
    run = asked if enquiry == FERRY else _ask(ask_help_desk, enquiry)
    asked.finished(*CANNOT_RUN).expect_steps("specialist", "sign_off")
    run.finished(*CANNOT_RUN).expect_output(
        f"The help desk says: {enquiry.answer}",
        Cause("not-the-result", "return `result['messages'][-1].text`, as it is"),
    )
