# %% [markdown]
# # 09 · The supervisor
#
# Readers have begun to ask the research assistant for sums and word counts as well as facts. One agent with
# every tool soon reaches for the wrong one. Here it becomes a team: specialists that are compiled graphs, and a
# supervisor that decides who works next.
#
# By the end you can build a specialist, route on a model's decision, hand work from one child to another, and
# bring in a prebuilt agent and tools from an MCP server. Allow about an hour.

# %% role="setup"
# %load_ext autograder
import ast
import operator
from typing import Literal

from langchain_core.messages import AIMessage, SystemMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command
from pydantic import BaseModel, Field

from autograder import audit, chat_model, check, hint, search_web, solution, starter, trace, xray

model = chat_model()
LIMIT = {"recursion_limit": 20}  # stops a demo if a real model never stops calling tools

# %% [markdown]
# ## One agent, every tool
#
# Two new tools join `search_web`. `@tool` makes a tool of a function: the model is shown its name, its parameters
# and its docstring. The model writes the arguments, and may be repeating a stranger's words, so the calculator
# never passes them to `eval`. It parses the text and accepts only numbers and four signs.

# %%
SIGNS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


def work_out(node):
    match node:
        case ast.Constant(int() | float() as number):
            return number
        case ast.UnaryOp(ast.USub(), inner):
            return -work_out(inner)
        case ast.BinOp(left, sign, right) if type(sign) in SIGNS:
            return SIGNS[type(sign)](work_out(left), work_out(right))
    raise ValueError("only numbers, brackets and + - * / are allowed")


@tool
def calculator(expression: str) -> str:
    """Calculate an arithmetic expression, such as (2 + 3) * 4."""
    try:
        return str(work_out(ast.parse(expression.strip(), mode="eval").body))
    except (SyntaxError, ValueError, ArithmeticError, RecursionError) as error:
        return f"Error: {error}"


@tool
def count_words(text: str) -> int:
    """Count the words in a text."""
    return len(text.split())


# %% [markdown]
# **Predict:** offered all three tools, which does the model pick for this question?

# %% tags=["display-only"]
generalist = model.bind_tools([search_web, calculator, count_words])
generalist.invoke('How long is the headline "Tides run 24/7"?').tool_calls

# %% [markdown]
# The fake sees `24/7` and divides. A real model is harder to fool, but every tool that you add is one more wrong
# choice on offer, and one prompt has to explain them all. A **specialist** has one job, a short prompt and only
# the tools for that job.
#
# ## A specialist is a tool loop
#
# In lesson 04 you ran the tools and routed the loop by hand. LangGraph has both halves ready-made. `ToolNode` is a
# node that answers every call in the last message:

# %% tags=["display-only"]
calls = [
    {"name": "calculator", "args": {"expression": "240 * 24"}, "id": "a"},
    {"name": "calculator", "args": {"expression": "open('notes.txt')"}, "id": "b"},
    {"name": "count_words", "args": {"text": "Tides run 24/7"}, "id": "c"},
]
bench = StateGraph(MessagesState).add_node("tools", ToolNode([calculator])).add_edge(START, "tools").compile()
for message in bench.invoke({"messages": [AIMessage("", tool_calls=calls)]})["messages"][1:]:
    print(message.tool_call_id, "→", message.text)

# %% [markdown]
# It runs only the tools that it was given, whatever the model asks for. The other half, `tools_condition`, is a
# router: it names the node `tools` if the last message calls any, and `END` if not.

# %% tags=["display-only"]
print(tools_condition({"messages": [AIMessage("", tool_calls=calls)]}))
print(tools_condition({"messages": [AIMessage("It is 5760.")]}))

# %% [markdown] task="specialist"
# ### Exercise: specialist
# *Medium · 4 points*
#
# Write `make_specialist(tools, instructions)`. It returns a compiled graph on `MessagesState` with two nodes:
#
# - `agent` sends the model the `instructions` and the whole conversation, offers it the tools in the list, and
#   appends the reply. The instructions do not go into `messages`, where other specialists would read them.
# - `tools` is a `ToolNode` that can run those tools and no others.
#
# The two take turns, starting with `agent`, until the model replies without a tool call. Leave the cap to the
# caller's `recursion_limit`.
#
# Use it to build `calculating`, whose only tool is `calculator`, and `counting`, whose only tool is `count_words`.


# %% answer="specialist"
### BEGIN SOLUTION
#: def make_specialist(tools, instructions): ...
#:
#:
#: calculating = ...
#: counting = ...
def make_specialist(tools, instructions):
    equipped = model.bind_tools(tools)

    def agent(state):
        return {"messages": [equipped.invoke([SystemMessage(instructions), *state["messages"]])]}

    builder = StateGraph(MessagesState)
    builder.add_node("agent", agent)
    builder.add_node("tools", ToolNode(tools))
    builder.add_edge(START, "agent")
    builder.add_conditional_edges("agent", tools_condition)
    builder.add_edge("tools", "agent")
    return builder.compile()


calculating = make_specialist([calculator], "You do sums. Always use the calculator.")
counting = make_specialist([count_words], "You count words. Always use your tool.")
### END SOLUTION

# %% check="specialist"
check("specialist", make_specialist, calculating, counting, points=4)

# %% [markdown]
# That loop is so common that LangChain ships it as `create_agent`. What it returns is a compiled graph like
# yours, so you can run it, draw it and mount it. These two are the team for the rest of the lesson.

# %%
from langchain.agents import create_agent

librarian = create_agent(model, [search_web], system_prompt="You look up facts in the library.")
mathematician = create_agent(model, [calculator], system_prompt="You do sums. Always use the calculator.")

# %% tags=["display-only"]
xray(mathematician, run=trace(mathematician, {"messages": ["What is 240 * 24?"]}, LIMIT))

# %% [markdown]
# ## Deciding is a node, routing is an edge
#
# Someone has to choose the specialist. Looking for keywords fails just as the fake did on `24/7`, so ask the
# model. With **structured output** it answers with an object of your Pydantic class and not in free text, so a
# `Literal` holds it to the names that exist.


# %%
class Decision(BaseModel):
    """Who should work next."""

    next: Literal["research", "maths", "done"] = Field(description="done, once the question is answered")


decider = model.with_structured_output(Decision)

# %% tags=["display-only"]
for question in ["What is 240 * 24?", "How do honeybees communicate?"]:
    try:
        print(question, "→", decider.invoke(question))
    except Exception as error:  # a very small model may not keep to the schema
        print(question, "→", type(error).__name__)

# %% [markdown]
# It is tempting to make that call in a router, since a router is what picks the next node.
#
# **Predict:** this graph does so. Afterwards, where can you read what the model decided?


# %%
def ask_the_way(state):
    return decider.invoke(state["messages"]).next


hasty_builder = StateGraph(MessagesState).add_node("research", librarian).add_node("maths", mathematician)
hasty_builder.add_conditional_edges(
    START, ask_the_way, {"research": "research", "maths": "maths", "done": END}
)
hasty = hasty_builder.compile()

# %% tags=["display-only"]
trace(hasty, {"messages": ["What is 240 * 24?"]}, LIMIT)

# %% [markdown]
# Nowhere. You can see that `maths` ran, but the model call that chose it has no step and left nothing in the
# state. There is no update to stream, no value for a person to correct during a pause, and no way to test the
# routing without a model. So split the job: a **node** asks the model and writes the decision, and an **edge**
# only reads it.

# %% [markdown] task="supervisor"
# ### Exercise: supervisor
# *Medium · 5 points*
#
# Build `team`, a compiled graph that takes `{"messages": [...]}` and has three nodes.
#
# | Node | What it does |
# |---|---|
# | `supervisor` | runs first; to choose, it sends `decider` the whole conversation in one call, and writes the choice to `next` as a string |
# | `research` | the subgraph `librarian` |
# | `maths` | the subgraph `mathematician` |
#
# The run goes where `next` says, and ends on `"done"`. A specialist adds all its messages to the conversation and
# reports back to `supervisor`, since a question may need both. A model might never say `"done"`, so the run also
# ends once specialists have had **four turns** between them, however many messages a turn adds or the input held.
# The result holds `messages` and `next`.
#
# Then watch it work: `xray(team, run=trace(team, {"messages": ["What is 240 * 24?"]}, LIMIT))`.


# %% answer="supervisor"
### BEGIN SOLUTION
#: class TeamState(MessagesState): ...
#:
#:
#: team = ...
class TeamState(MessagesState):
    next: str
    decisions: int


def supervisor(state):
    brief = SystemMessage("Choose who works next: research finds facts, maths does sums.")
    decision = decider.invoke([brief, *state["messages"]])
    return {"next": decision.next, "decisions": state.get("decisions", 0) + 1}


def follow_decision(state):
    return END if state["next"] == "done" or state["decisions"] > 4 else state["next"]


team_builder = StateGraph(TeamState)
team_builder.add_node("supervisor", supervisor)
team_builder.add_node("research", librarian)
team_builder.add_node("maths", mathematician)
team_builder.add_edge(START, "supervisor")
team_builder.add_conditional_edges("supervisor", follow_decision, ["research", "maths", END])
team_builder.add_edge("research", "supervisor")
team_builder.add_edge("maths", "supervisor")
team = team_builder.compile()
### END SOLUTION

# %% check="supervisor"
check("supervisor", team, points=5)

# %% [markdown]
# ## The other way: agents as tools
#
# You will also meet supervisors that are themselves tool loops, with each specialist wrapped in a tool.
#
# **Predict:** will the librarian's search be in the manager's `messages`?


# %% tags=["display-only"]
@tool
def ask_librarian(question: str) -> str:
    """Have the librarian research a question."""
    return librarian.invoke({"messages": [question]}, LIMIT)["messages"][-1].text


manager = create_agent(model, [ask_librarian])
print("subgraphs that LangGraph can see:", [name for name, _ in manager.get_subgraphs()])
trace(manager, {"messages": ["How do honeybees communicate?"]}, LIMIT)

# %% [markdown]
# No: the tool is a wrapper, and lets one string through each way.
#
# | | Specialists as nodes | Specialists as tools |
# |---|---|---|
# | A specialist reads | the shared conversation | only the tool's arguments |
# | The supervisor gets back | every message, tool calls included | only what the tool returns |
# | The route is | edges that you wrote, and can cap or force | whatever the model calls |
# | LangGraph's drawing | opens each specialist | shows one `tools` node |
#
# Choose tools to keep each conversation short, and nodes when you need to control and inspect the route.
#
# ## Handing over
#
# Sometimes a child finds out halfway that the job belongs to a colleague. `Command`, which resumed a pause in
# lesson 08, has a second use: a node can return `Command(goto=..., update=...)` to write and route in one move.
# With `graph=Command.PARENT` both apply to the parent, and the child ends there.
#
# **Predict:** `open_ticket` writes `ticket`, a key that both graphs have. Is it in the result?


# %%
class TicketState(MessagesState):
    ticket: str


def open_ticket(state):
    return {"ticket": f"Asked: {state['messages'][-1].text}"}


def pass_on(state):
    return Command(graph=Command.PARENT, goto="maths")


porter = StateGraph(TicketState).add_sequence([open_ticket, pass_on]).add_edge(START, "open_ticket").compile()

lobby_builder = StateGraph(TicketState)
lobby_builder.add_node("porter", porter, destinations=("maths",))  # only so that the jump is drawn
lobby_builder.add_node("maths", mathematician)
lobby = lobby_builder.add_edge(START, "porter").compile()

# %% tags=["display-only"]
lobby_run = trace(lobby, {"messages": ["What is 240 * 24?"]}, LIMIT)
print("keys in the result:", list(lobby_run.output or {}))
xray(lobby, run=lobby_run)

# %% [markdown]
# It is gone. A child returns its state when it reaches its end, and this one never did. The parent gets the
# command's `update` and **nothing else**.

# %% tags=["display-only"]
audit(lobby, {"messages": ["What is 240 * 24?"]}, LIMIT)

# %% [markdown]
# That goes for messages too, which matters when a model asks for the hand-off by calling a tool. If the reply to
# that call crosses and the call does not, the next specialist starts from a history that a provider refuses:

# %% tags=["display-only"]
try:
    model.invoke(["What is 240 * 24?", ToolMessage("Transferred.", tool_call_id="a")])
except Exception as error:
    print(error)

# %% [markdown]
# In the next exercise a receptionist answers from the library, and can ask for a transfer.


# %%
@tool
def transfer_to_maths() -> str:
    """Hand the conversation to a colleague who can calculate."""
    return "Transferred to maths."


RECEPTION_TOOLS = {"search_web": search_web, "transfer_to_maths": transfer_to_maths}


def receptionist(state):
    return {"messages": [model.bind_tools(list(RECEPTION_TOOLS.values())).invoke(state["messages"])]}


# %% [markdown] task="hand-off"
# ### Exercise: hand-off
# *Hard · 5 points*
#
# The graphs below are wired, but nothing leads from `reception` to `maths`. Write `use_tools`, the child's node `tools`.
#
# - It answers **every** tool call in the last message. `RECEPTION_TOOLS[call["name"]].invoke(call)` gives the
#   tool message for one call.
# - If none of them was `transfer_to_maths`, the child carries on with the receptionist's next turn.
# - If one was, it hands over to the parent's node `maths` with `Command.PARENT`.
#
# Nothing may be lost in a hand-off: `maths` must be sent the whole conversation, with any earlier searches, and
# the result of `office` must hold the `ticket`.


# %% answer="hand-off"
def use_tools(state):
    ### BEGIN SOLUTION
    calls = state["messages"][-1].tool_calls
    replies = [RECEPTION_TOOLS[call["name"]].invoke(call) for call in calls]
    if all(call["name"] != "transfer_to_maths" for call in calls):
        return {"messages": replies}
    update = {"messages": [*state["messages"], *replies], "ticket": state["ticket"]}
    return Command(graph=Command.PARENT, goto="maths", update=update)
    ### END SOLUTION


reception_builder = StateGraph(TicketState).add_sequence([open_ticket, receptionist])
reception_builder.add_node("tools", use_tools)
reception_builder.add_edge(START, "open_ticket")
reception_builder.add_conditional_edges("receptionist", tools_condition)
reception_builder.add_edge("tools", "receptionist")

office_builder = StateGraph(TicketState)
office_builder.add_node("reception", reception_builder.compile(), destinations=("maths", END))
office_builder.add_node("maths", mathematician)
office = office_builder.add_edge(START, "reception").compile()

# %% check="hand-off"
check("hand-off", office, points=5)

# %% [markdown]
# ## A prebuilt agent has an interface too
#
# Given a `response_format`, `create_agent` finishes with an object of that class, under the key
# `structured_response`.
#
# **Predict:** this parent is on `MessagesState`. What does it get from such an agent?


# %%
class Total(BaseModel):
    """The result of a sum."""

    working: str


# %% tags=["display-only"]
accountant = create_agent(model, [calculator], response_format=Total)
ledger = StateGraph(MessagesState).add_node("accounts", accountant).add_edge(START, "accounts").compile()
trace(ledger, {"messages": ["What is 240 * 24?"]}, LIMIT)

# %% [markdown]
# Only the messages. Somebody else wrote this child, but the rule is the one from lesson 02: a key that the parent
# does not declare is dropped.
#
# A prebuilt loop needs a cap like any other. It takes one as **middleware**, extra steps that run around the
# model. Allow it one call, and it stops once that call's tools have answered, with a last message of its own and
# no result:

# %%
from langchain.agents.middleware import ModelCallLimitMiddleware

# %% tags=["display-only"]
one_call = ModelCallLimitMiddleware(run_limit=1)
hurried = create_agent(model, [calculator], response_format=Total, middleware=[one_call])
cut_short = trace(hurried, {"messages": ["What is 240 * 24?"]}).output or {"messages": []}
for message in cut_short["messages"]:
    print(f"{message.type:6}", message.text[:70] or "(a tool call)")
print("structured_response:", cut_short.get("structured_response"))

# %% [markdown] task="prebuilt-agent"
# ### Exercise: prebuilt-agent
# *Medium · 4 points*
#
# In the newsroom an editor picks the specialist: the input is `{"messages": [...], "desk": "maths"}`. Finish
# `newsroom` with a third desk: `"fact_check"` leads to a node of that name.
#
# - It is a `create_agent` whose only tool is `search_web`, whose `response_format` is `Ruling`, and which is
#   stopped if it has not ruled in **three calls of the model**.
# - After it, and after no other desk, a node `stamp` writes `label`: `"true"` or `"false"` as the ruling's
#   `supported` says, or `"unchecked"` if the agent was stopped before it ruled.
# - The result holds `label`, and the agent's `Ruling` as `structured_response`.


# %% answer="prebuilt-agent"
class Ruling(BaseModel):
    """Whether the library supports a claim."""

    supported: bool
    source_ids: list[str]


### BEGIN SOLUTION
#: class NewsroomState(MessagesState):
#:     desk: str
#:
#:
#: newsroom_builder = StateGraph(NewsroomState)
#: newsroom_builder.add_node("research", librarian)
#: newsroom_builder.add_node("maths", mathematician)
#: newsroom_builder.add_conditional_edges(START, lambda state: state["desk"], ["research", "maths"])
#: newsroom = ...
class NewsroomState(MessagesState):
    desk: str
    structured_response: Ruling | None
    label: str


fact_checker = create_agent(
    model,
    [search_web],
    system_prompt="Check the claim against the library.",
    response_format=Ruling,
    middleware=[ModelCallLimitMiddleware(run_limit=3)],
)


def stamp(state):
    ruling = state.get("structured_response")
    if ruling is None:
        return {"label": "unchecked"}
    return {"label": "true" if ruling.supported else "false"}


newsroom_builder = StateGraph(NewsroomState)
newsroom_builder.add_node("research", librarian)
newsroom_builder.add_node("maths", mathematician)
newsroom_builder.add_node("fact_check", fact_checker)
newsroom_builder.add_node("stamp", stamp)
newsroom_builder.add_conditional_edges(
    START, lambda state: state["desk"], ["research", "maths", "fact_check"]
)
newsroom_builder.add_edge("fact_check", "stamp")
newsroom = newsroom_builder.compile()
### END SOLUTION

# %% check="prebuilt-agent"
check("prebuilt-agent", newsroom, points=4)

# %% [markdown]
# ## Tools from an MCP server
#
# The Model Context Protocol (MCP) lets one program offer tools to any agent. A server usually runs elsewhere;
# this one is an object in the notebook, so it needs no network. `MCPAdapter` asks a server what it offers, and
# makes a LangChain tool of each answer. It is in beta, and the import would warn you of that.

# %%
from langchain_core._api import suppress_langchain_beta_warning

with suppress_langchain_beta_warning():
    from langchain.mcp import MCPAdapter

# %% tags=["display-only"]
from fastmcp import FastMCP

units = FastMCP("units")


@units.tool
def miles_to_km(miles: float) -> float:
    """Convert miles to kilometres."""
    return round(miles * 1.609344, 1)


[to_km] = await MCPAdapter(units).list_tools()
print(to_km.name, to_km.args)

# %% [markdown]
# Each call of such a tool connects to the server and disconnects again, so there is nothing to keep open.
#
# **Predict:** it is a LangChain tool like `calculator`. Do both of these calls work?

# %% tags=["display-only"]
print("ainvoke:", (await to_km.ainvoke({"miles": 5}))[0]["text"])
try:
    to_km.invoke({"miles": 5})
except NotImplementedError as error:
    print("invoke: ", error)

# %% [markdown]
# Only the first. MCP tools are async, so whoever starts the outermost graph must use `ainvoke`. The parent's
# wiring does not change at all. This one takes any specialist that works on `messages`:


# %%
def sign_off(state):
    return {"messages": [AIMessage(f"The help desk says: {state['messages'][-1].text}")]}


def make_help_desk(specialist):
    builder = StateGraph(MessagesState).add_sequence([("specialist", specialist), sign_off])
    return builder.add_edge(START, "specialist").compile()


# %% tags=["display-only"]
xray(make_help_desk(mathematician))

# %% [markdown] task="mcp-tools"
# ### Exercise: mcp-tools
# *Medium · 4 points*
#
# Write `async def ask_help_desk(server, question)`. It builds a specialist with **all** the tools of that MCP
# server and no others, puts it in the unchanged parent from `make_help_desk`, runs the parent on the question,
# and returns the text of the last message. The check brings a server of its own.
#
# Then try it: `await ask_help_desk(units, "Bees fly up to 5 miles. How far is that in km?")`.


# %% answer="mcp-tools"
async def ask_help_desk(server, question):
    ### BEGIN SOLUTION
    tools = await MCPAdapter(server).list_tools()
    help_desk = make_help_desk(create_agent(model, tools))
    result = await help_desk.ainvoke({"messages": [question]}, LIMIT)
    return result["messages"][-1].text
    ### END SOLUTION


# %% check="mcp-tools"
check("mcp-tools", ask_help_desk, points=4)

# %% [markdown]
# ## Recap
#
# - A specialist is a compiled tool loop with its own prompt and tools. `create_agent` builds one for you.
# - A supervisor decides in a node and keeps the decision in the state. The edge only reads it. Cap the loop.
# - A specialist as a node shares the conversation. As a tool, it gets only its arguments.
# - `Command.PARENT` delivers its `update` and nothing else: put the child's writes in it, and a reply to every
#   tool call.
# - Declare `structured_response` in the parent to keep it.
# - MCP tools are async, so run the outermost graph with `ainvoke`.
#
# **Further reading:** [Multi-agent](https://docs.langchain.com/oss/python/langchain/multi-agent) and
# [MCP](https://docs.langchain.com/oss/python/langchain/mcp) in LangChain's docs.
#
# **Next:** [10 · Troubleshooting](10_troubleshooting.ipynb), where the graphs arrive broken.
