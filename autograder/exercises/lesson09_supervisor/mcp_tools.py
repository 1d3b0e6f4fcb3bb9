"""A specialist whose tools come from an MCP server."""

from collections.abc import Callable
from functools import cache
from typing import Any

from autograder.checks import Exercise, NotAttempted, NotYet, Run, Scene, brief
from autograder.checks.failures import diagnose
from autograder.exercises.lesson04_composition.calls import calls_in, require_sent
from autograder.exercises.lesson09_supervisor.tool_use import require_offered
from autograder.model import Reply, Request, call_tool

mcp_tools = Exercise(
    "mcp-tools",
    takes={"ask_help_desk": Callable},
    hints=[
        "Two things need an `await`: asking the server for its tools, and running anything that uses them.",
        "`await MCPAdapter(server).list_tools()` gives a list that `create_agent` takes as it is.",
        "Pass the agent to `make_help_desk`, then `await` that graph's `ainvoke({'messages': [question]})`.",
    ],
    why="The parent sees a compiled graph on `messages`, and neither knows nor cares where its tools come from. "
    "Only the call changes: `ainvoke` on the parent runs a mounted child, and so its tools, asynchronously.",
)
QUESTION = "When does the ferry leave Oban?"
DEPARTURE = "The ferry leaves Oban at 07:25."
FINAL = "Scripted answer."


@cache
def _harbour() -> Any:
    from fastmcp import FastMCP  # slow to import, and no other check needs it

    async def fare(port: str) -> str:
        """The price of a ticket from a port."""
        return f"A ticket from {port} costs 9 pounds."

    async def next_ferry(port: str) -> str:
        """When the next ferry leaves a port."""
        return f"The ferry leaves {port} at 07:25."

    server = FastMCP("harbour")
    for offer in (fare, next_ferry):
        server.tool(offer, output_schema=None)
    return server


def _script(request: Request) -> Reply:
    wants_tool = "next_ferry" in request.tools and not request.tool_results
    return call_tool("next_ferry", port="Oban") if wants_tool else FINAL


@mcp_tools.scenario
def asked(ask_help_desk: Callable[..., Any]) -> Run:
    ran = f"`ask_help_desk(server, {QUESTION!r})`"
    scene = Scene(_script, about="a server that offers `fare` and `next_ferry`")
    run = scene.call(ask_help_desk, _harbour(), QUESTION, may_fail=True, ran=ran)
    if run.output is None and not run.error and not run.traces:
        raise NotAttempted("`ask_help_desk` returns nothing")
    return run


def _require_finished(run: Run) -> None:
    if run.error is None:
        return
    if "sync invocation" in str(run.error) or "No synchronous function" in str(run.error):
        code, saw = "sync-call", "an async tool or node was called synchronously"
        likely = "the parent, or a wrapper round the specialist, uses `invoke`; use `await ….ainvoke(...)`"
    elif "'coroutine' object" in str(run.error):
        code, saw = "not-awaited", "a coroutine was used as if it were its result"
        likely = "`list_tools()` and `ainvoke(...)` each need an `await`"
    else:
        raise diagnose(run, run.error)
    raise NotYet(code, run=run, expected="the run to finish", saw=saw, likely=likely)


@mcp_tools.criterion(gate=True)
def offers_the_servers_tools(asked: Run) -> None:
    """Inside the help desk, the specialist offers the model all the server's tools."""
    if not asked.calls:
        _require_finished(asked)
    if not asked.trace.visits("specialist"):
        raise NotYet(
            "no-parent",
            run=asked,
            expected="the graph from `make_help_desk` to run",
            saw="no node `specialist` ran",
            likely="the specialist is run alone; run `make_help_desk(specialist)`",
        )
    calls = calls_in(asked, "specialist")
    likely = "use the whole list of tools, from the `server` that is passed in"
    require_offered(asked, calls[:1], ["fare", "next_ferry"], "the specialist", likely)
    require_sent(asked, calls[:1], "the question", [QUESTION], "`question` is not in the input's `messages`")


@mcp_tools.criterion(points=2)
def calls_the_server(asked: Run) -> None:
    """The tool runs on the server, and the model reads its result."""
    _require_finished(asked)
    likely = "the specialist needs the whole loop: run the tool call, then go back to the model"
    require_sent(asked, calls_in(asked, "specialist")[-1:], "the tool's result", [DEPARTURE], likely)


@mcp_tools.criterion()
def returns_the_text(asked: Run) -> None:
    """The function returns the text of the parent's last message."""
    _require_finished(asked)
    asked.require_steps("specialist", "sign_off")
    if asked.output != (expected := f"The help desk says: {FINAL}"):
        raise NotYet(
            "not-the-text",
            run=asked,
            expected=f"`{expected}`",
            saw=f"a `{type(asked.output).__name__}`: `{brief(asked.output)}`",
            likely="return `result['messages'][-1].text`",
        )
