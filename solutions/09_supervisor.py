# %% [markdown]
# # 09 · The supervisor
#
# Readers now ask the research assistant for calculations and word counts, as well as facts. One agent with
# every tool often picks the wrong one. In this lesson the assistant becomes a team. Each **specialist** is a
# compiled graph with one job, and a **supervisor** decides which specialist works next.
#
# By the end you can build a specialist, route on a model's decision, and pass work from one child to another. You
# can also use a prebuilt agent, and tools from another program. Allow about 75 minutes.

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

from autograder import chat_model, search_web
from autograder import audit, check, hint, solution, starter, trace, xray

model = chat_model()
# A config: a run that needs more than 20 steps raises an error, so no demo can loop for ever.
LIMIT = {"recursion_limit": 20}

# %% [markdown]
# ## One agent, every tool
#
# We have the tool `search_web`, and now write two more. `@tool` turns a function into a tool: the model is shown
# the function's name, parameters and docstring.
#
# The model writes a tool's arguments, and it may copy them from any user. So the calculator never passes them to
# `eval`, which would run any Python code. `work_out` accepts only numbers and four operators. You do not need to
# study it.

# %%
SIGNS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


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


# %% [markdown] predict="which-tool"
# The fake model picks a tool by simple patterns in the text. We offer it all three tools, and ask how long the
# headline "Tides run 24/7" is. Which tool does it call?
#
# - [ ] `count_words`
#   if: "count_words"
#   why: That is the right tool. But the question says neither count nor words, and part of it looks like another job.
# - [x] `calculator`
#   if: "calculator"
#   why: The fake sees `24/7` and divides. It could not make this mistake if the calculator were not offered.
# - [ ] `search_web`
#   if: "search_web"
#   why: The library does know about tides. But look for a pattern that fits another tool better.
#
# value: shown[0][0]["name"]

# %% tags=["display-only"]
generalist = model.bind_tools([search_web, calculator, count_words])
generalist.invoke('How long is the headline "Tides run 24/7"?').tool_calls

# %% [markdown]
# A real model chooses better. But every tool that you add is one more possible mistake, and one prompt has to
# explain them all. So a specialist gets a short prompt, and only the tools for its job.
#
# ## A specialist is a tool loop
#
# In a **tool loop**, the model asks for tools and reads their results, until it can answer. In lesson 04 you
# ran the tools and routed the loop yourself. LangGraph has a prebuilt part for each of those jobs.
#
# `ToolNode` is a node that answers every tool call in the last message. This one has only the calculator, and we
# give it three calls. A model would send them in an `AIMessage`, as its `tool_calls`; here we write that message
# ourselves. Each reply is a `ToolMessage`, whose `tool_call_id` says which call it answers.

# %% tags=["display-only"]
calls = [
    {"name": "calculator", "args": {"expression": "240 * 24"}, "id": "a"},
    {"name": "calculator", "args": {"expression": "open('notes.txt')"}, "id": "b"},
    {"name": "count_words", "args": {"text": "Tides run 24/7"}, "id": "c"},
]
bench_builder = StateGraph(MessagesState).add_node("tools", ToolNode([calculator]))
bench = bench_builder.add_edge(START, "tools").compile()
for message in bench.invoke({"messages": [AIMessage("", tool_calls=calls)]})["messages"][1:]:
    print(message.tool_call_id, "→", message.text)

# %% [markdown]
# It runs only the tools that it was given. A call of any other tool gets an error message as its reply.
#
# `tools_condition` is a router. It returns `"tools"` if the last message has a tool call, and `END` if not. So if
# your node is named `tools`, `add_conditional_edges` needs only the source node and this router:
# `builder.add_conditional_edges("agent", tools_condition)`.

# %% tags=["display-only"]
print(tools_condition({"messages": [AIMessage("", tool_calls=calls)]}))
print(tools_condition({"messages": [AIMessage("It is 5760.")]}))

# %% [markdown] task="specialist"
# ### Exercise: specialist
# *Medium · 4 points*
#
# Write `make_specialist(tools, instructions)`. `tools` is a list, and `instructions` is a string. The function
# returns a compiled graph on `MessagesState` with two nodes:
#
# - `agent` sends `model` the `instructions` and the whole conversation, offers it the tools, and appends the
#   reply. `SystemMessage(instructions)` is the usual way to send instructions. Do not store them in `messages`,
#   where other specialists would read them.
# - `tools` is a `ToolNode` that can run those tools and no others.
#
# `agent` runs first. The two nodes then alternate, until the model replies without a tool call. Add no limit of
# your own: the caller sets a `recursion_limit`, the most steps that a run may take, as `LIMIT` does.
#
# Use your function to build two specialists: `calculating`, whose only tool is `calculator`, and `counting`, whose
# only tool is `count_words`.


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
        prompt = [SystemMessage(instructions), *state["messages"]]
        return {"messages": [equipped.invoke(prompt)]}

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
# This loop is so common that LangChain provides it as `create_agent`. It returns a compiled graph like yours, so
# you can run it, draw it and mount it. Its diagram may list the private keys `jump_to` and `structured_response`.
# You can ignore them for now. The rest of the lesson uses the two specialists below.

# %%
from langchain.agents import create_agent

librarian = create_agent(model, [search_web], system_prompt="You look up facts in the library.")
mathematician = create_agent(model, [calculator], system_prompt="Always use the calculator.")

# %% tags=["display-only"]
xray(mathematician, run=trace(mathematician, {"messages": ["What is 240 * 24?"]}, LIMIT))

# %% [markdown]
# ## Choosing a specialist
#
# Something has to choose the specialist. Searching the question for keywords is not reliable, as `24/7` showed, so
# we ask the model.
#
# Our code has to act on the reply, so free text is not enough. With **structured output**, the model replies with
# an object of your Pydantic class. `Literal` lists the only values that `next` may have.


# %%
# The model is sent the docstring and each `description`, so they are part of the prompt.
class Decision(BaseModel):
    """Who should work next."""

    next: Literal["research", "maths", "done"] = Field(
        description="done, once the question is answered",
    )


decider = model.with_structured_output(Decision)

# %% tags=["display-only"]
for question in ["What is 240 * 24?", "How do honeybees communicate?"]:
    try:
        print(question, "→", decider.invoke(question))
    except Exception as error:  # a very small model may not follow the schema
        print(question, "→", type(error).__name__)

# %% [markdown]
# A router picks the next node, so it seems a good place for this model call. The next graph tries that.

# %% [markdown] predict="decided-in-router"
# The router calls `decider`, and the model chooses `maths`. Which keys does the result have?
#
# - [ ] `messages` and `next`
#   if: ["messages", "next"]
#   why: `next` is a field of the `Decision` object. Does anything write it to the state?
# - [x] Only `messages`
#   if: ["messages"]
#   why: A router cannot write to the state. The model call has no step in the trace, and its decision is stored nowhere.
#
# value: sorted(shown[0].output)


# %%
def ask_the_way(state):
    return decider.invoke(state["messages"]).next


hasty_builder = StateGraph(MessagesState)
hasty_builder.add_node("research", librarian).add_node("maths", mathematician)
ways = {"research": "research", "maths": "maths", "done": END}
hasty_builder.add_conditional_edges(START, ask_the_way, ways)
hasty = hasty_builder.compile()

# %% tags=["display-only"]
trace(hasty, {"messages": ["What is 240 * 24?"]}, LIMIT)

# %% [markdown]
# A better design splits the job. A **node** asks the model and writes the decision. An **edge** only reads it.
# Then you can stream the decision, correct it during a pause, and test the routing without a model.

# %% [markdown] task="supervisor"
# ### Exercise: supervisor
# *Medium · 5 points*
#
# Build `team`, a compiled graph that has three nodes. Its input is `{"messages": [...]}`, with no other keys.
#
# | Node | What it does |
# |---|---|
# | `supervisor` | Runs first. It sends `decider` all of `messages` in one call, tool messages included, with instructions if you like, and writes the choice to `next`, as a string. |
# | `research` | The subgraph `librarian`. |
# | `maths` | The subgraph `mathematician`. |
#
# - After `supervisor`, the run goes to the node that `next` names. It ends on `"done"`.
# - A specialist adds its messages to the conversation, or at least its final reply. Then `supervisor` runs again,
#   because a question may need both specialists.
# - A model might never say `"done"`. So the run also ends when the specialists have had **four turns** in total
#   in this run. Here a turn is one run of a specialist, however many messages it adds. After the fourth,
#   `supervisor` may run once more, or not. If it does, it may write `"done"` itself, with or without a call of
#   `decider`.
# - The result holds `messages`, and the last choice as `next`. It may hold other keys too.
#
# To watch it work, run `trace(team, {"messages": ["What is 240 * 24?"]}, LIMIT).play()`.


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
# ## Another design: agents as tools
#
# A supervisor can also be a tool loop itself. Each specialist is then called inside a tool. Below, `manager` has
# one tool, `ask_librarian`, and the librarian uses `search_web`. `get_subgraphs()` lists the children that
# LangGraph knows about.

# %% [markdown] predict="agent-as-tool"
# Which tools' replies are in the manager's `messages` at the end?
#
# - [ ] Those of `ask_librarian` and `search_web`
#   if: ["ask_librarian", "search_web"]
#   why: A mounted child would share its messages. Look at what this tool returns.
# - [ ] Only that of `search_web`
#   if: ["search_web"]
#   why: The manager's model called a tool, and every tool call gets a reply.
# - [x] Only that of `ask_librarian`
#   if: ["ask_librarian"]
#   why: The tool is a wrapper. One string goes in and one string comes out, so the librarian's search stays inside.
#
# value: sorted({message.name for message in shown[0].output["messages"] if message.type == "tool"})


# %% tags=["display-only"]
@tool
def ask_librarian(question: str) -> str:
    """Have the librarian research a question."""
    return librarian.invoke({"messages": [question]}, LIMIT)["messages"][-1].text


manager = create_agent(model, [ask_librarian])
print("subgraphs that LangGraph can see:", [name for name, _ in manager.get_subgraphs()])
trace(manager, {"messages": ["How do honeybees communicate?"]}, LIMIT)

# %% [markdown]
# In the trace above, look at the rows `← back` and `parent now`. The librarian's own messages do not join the
# manager's conversation. The table below compares the two designs:
#
# | | Specialists as nodes | Specialists as tools |
# |---|---|---|
# | A specialist reads | the shared conversation | the tool's arguments |
# | The supervisor gets back | the specialist's messages | what the tool returns |
# | The route is chosen by | edges that you write and can limit | the model's tool calls |
# | LangGraph's drawing | opens each specialist | shows one `tools` node |
#
# Choose tools to keep each conversation short. Choose nodes when you need to control and inspect the route.
#
# ## Hand-offs
#
# Sometimes a child finds that another specialist should do the job. Passing the work on is called a **hand-off**.
#
# In lesson 08, `Command` resumed a pause. It has a second use. A node can return `Command(goto=..., update=...)`:
# `update` is written to the state, and `goto` names the next node. With `graph=Command.PARENT`, both apply to the
# parent, and the child ends at once. No edge shows such a jump, so `destinations=` tells the diagram where a node
# may go. It does not change the run.

# %% [markdown] predict="ticket-after-hand-off"
# In the child, `open_ticket` writes `ticket`, a key that both graphs have. Then `pass_on` hands off to the parent's
# node `maths`. Is `ticket` in the parent's result?
#
# - [x] No
#   if: False
#   why: A child returns its state when it reaches its end, and this child never does. The parent gets the command's `update` and nothing else.
# - [ ] Yes
#   if: True
#   why: Shared keys cross when a child returns its state. Does this child reach that point?
#
# value: "ticket" in lobby_run.output


# %%
class TicketState(MessagesState):
    ticket: str


def open_ticket(state):
    return {"ticket": f"Asked: {state['messages'][-1].text}"}


def pass_on(state):
    return Command(graph=Command.PARENT, goto="maths")


porter_builder = StateGraph(TicketState).add_sequence([open_ticket, pass_on])
porter = porter_builder.add_edge(START, "open_ticket").compile()

lobby_builder = StateGraph(TicketState)
lobby_builder.add_node("porter", porter, destinations=("maths",))  # only for the diagram
lobby_builder.add_node("maths", mathematician)
lobby = lobby_builder.add_edge(START, "porter").compile()

# %% tags=["display-only"]
lobby_run = trace(lobby, {"messages": ["What is 240 * 24?"]}, LIMIT)
print("keys in the result:", list(lobby_run.output or {}))
lobby_run.play()

# %% [markdown]
# Step through the run, and watch `ticket` in the child's column and in the parent's. `audit` explains what you see:

# %% tags=["display-only"]
audit(lobby, {"messages": ["What is 240 * 24?"]}, LIMIT)

# %% [markdown]
# The same rule applies to messages. That matters when a model asks for a hand-off by calling a tool. Suppose
# that the tool's reply reaches the parent, but the AI message with the call does not. The next specialist then
# sends a conversation that model providers refuse. The fake model refuses it too:

# %% tags=["display-only"]
try:
    model.invoke(["What is 240 * 24?", ToolMessage("Transferred.", tool_call_id="a")])
except Exception as error:
    print(error)

# %% [markdown]
# In the next exercise, a receptionist answers questions from the library. For a calculation, its model calls
# `transfer_to_maths`. That tool does nothing by itself: your code has to see the call and make the hand-off.


# %%
@tool
def transfer_to_maths() -> str:
    """Hand the conversation to a colleague who can calculate."""
    return "Transferred to maths."


RECEPTION_TOOLS = {"search_web": search_web, "transfer_to_maths": transfer_to_maths}


def receptionist(state):
    equipped = model.bind_tools(list(RECEPTION_TOOLS.values()))
    return {"messages": [equipped.invoke(state["messages"])]}


# %% [markdown] task="hand-off"
# ### Exercise: hand-off
# *Hard · 5 points*
#
# The graphs below are built for you, but no edge leads from `reception` to `maths`. Write `use_tools`, which is
# the child's node `tools`.
#
# - It answers **every** call in the last message's `.tool_calls`. `RECEPTION_TOOLS[call["name"]].invoke(call)`
#   returns the tool message for one call.
# - If no call is to `transfer_to_maths`, the child continues with the receptionist's next turn.
# - If one is, the node hands off to the parent's node `maths`, with `Command.PARENT`. The child then ends, and
#   does not follow its edge from `tools` to `receptionist`.
#
# A hand-off must lose nothing. `maths` must be sent the whole conversation, including earlier searches, and the
# result of the parent graph, `office`, must hold the `ticket`. It is safe to send the parent a message that it already has, because
# `add_messages` merges messages by id.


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
# An agent can end with structured output. Give `create_agent` a Pydantic class as its `response_format`, and it
# writes an object of that class to the key `structured_response`.

# %% [markdown] predict="prebuilt-result"
# We mount such an agent in a parent on `MessagesState`. Which keys does the parent's result have?
#
# - [ ] `messages` and `structured_response`
#   if: ["messages", "structured_response"]
#   why: The agent returns both. Does the parent's state have both?
# - [x] Only `messages`
#   if: ["messages"]
#   why: The rule of lesson 02 also holds for a child that you did not write: a key that the parent does not declare is dropped.
# - [ ] Only `structured_response`
#   if: ["structured_response"]
#   why: The structured output is an extra result. It does not replace the conversation.
#
# value: sorted(shown[0].output)


# %%
class Total(BaseModel):
    """The result of a sum."""

    working: str


# %% tags=["display-only"]
accountant = create_agent(model, [calculator], response_format=Total)
ledger_builder = StateGraph(MessagesState).add_node("accounts", accountant)
ledger = ledger_builder.add_edge(START, "accounts").compile()
trace(ledger, {"messages": ["What is 240 * 24?"]}, LIMIT)

# %% [markdown]
# A prebuilt loop needs a limit, like any other loop. You add one as **middleware**: extra steps that run before or
# after the model. `run_limit` is the number of model calls in one run, including the call that gives the
# structured output. Here we allow only one. The tools answer that call, and then the agent stops. It adds
# a last message that says why, and has no structured output.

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
# In the newsroom, an editor picks the specialist, which is called a **desk**. A **ruling** is the decision on
# whether a claim is true. The input looks like `{"messages": [...], "desk": "maths"}`,
# with no other keys. Finish `newsroom` by adding a third desk: `"fact_check"` leads to a node of that name.
#
# - That node runs a `create_agent`, mounted or wrapped. Its only
#   tool is `search_web`, and its `response_format` is `Ruling`.
# - The agent is stopped if it has no `Ruling` after **three calls of the model**.
# - After `fact_check`, and after no other desk, a node `stamp` writes `label`. The label is `"true"` or `"false"`,
#   as the ruling's `supported` says. It is `"unchecked"` if the agent was stopped without a ruling.
# - After a fact check, the result holds `label`, and the agent's `Ruling` as `structured_response`. With no ruling,
#   that key may be absent or `None`. The agent's messages need not be in the result.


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
#: desks = ["research", "maths"]
#: newsroom_builder.add_conditional_edges(START, lambda state: state["desk"], desks)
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
desks = ["research", "maths", "fact_check"]
newsroom_builder.add_conditional_edges(START, lambda state: state["desk"], desks)
newsroom_builder.add_edge("fact_check", "stamp")
newsroom = newsroom_builder.compile()
### END SOLUTION

# %% check="prebuilt-agent"
check("prebuilt-agent", newsroom, points=4)

# %% [markdown]
# ## Tools from an MCP server
#
# The **Model Context Protocol (MCP)** is a standard way for one program, the server, to offer tools to any agent.
# A server usually runs elsewhere. Ours is an object in this notebook, so it needs no network.
#
# `MCPAdapter` asks a server for its tools, and turns each one into a LangChain tool. The adapter is still in beta
# (a test version), so its interface may change. The first cell hides the warning about that. The second makes a
# server with one tool.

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


unit_tools = await MCPAdapter(units).list_tools()
to_km = unit_tools[0]
print(to_km.name, to_km.args)

# %% [markdown]
# Each call of such a tool connects to the server and then disconnects, so you have nothing to close. The result
# is a list of parts, and a part with text has it under the key `"text"`.

# %% [markdown] predict="mcp-calls"
# We call `to_km` with `ainvoke`, and then with `invoke`. Which calls give a distance?
#
# - [ ] Both
#   if: [True, True]
#   why: That is true of `calculator`, which is a plain function. This tool has to wait for a server.
# - [ ] Only `invoke`
#   if: [False, True]
#   why: Look at how we asked the server for its tools.
# - [x] Only `ainvoke`
#   if: [True, False]
#   why: MCP tools are async. A graph that uses one, at any depth, must be run with `ainvoke`.
#
# value: ["8.0" in line for line in printed.splitlines()]

# %% tags=["display-only"]
print("ainvoke:", (await to_km.ainvoke({"miles": 5}))[0]["text"])
try:
    print("invoke: ", to_km.invoke({"miles": 5})[0]["text"])
except Exception as error:
    print("invoke: ", error)

# %% [markdown]
# The parent's nodes and edges do not depend on where a child's tools come from. This parent accepts any
# specialist that works on `messages`:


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
# Write `async def ask_help_desk(server, question)`. It does four things:
#
# 1. It builds a specialist with **all** the tools of that MCP server, and no others. Use `create_agent` or your
#    own `make_specialist`, with any instructions. Under `ainvoke`, plain `def` nodes work beside async tools.
# 2. It passes the specialist to `make_help_desk`, which you leave unchanged.
# 3. It runs that parent on the question.
# 4. It returns the text of the last message.
#
# The check uses a server of its own. To try yours, run
# `await ask_help_desk(units, "Bees fly up to 5 miles. How far is that in km?")`.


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
# - A supervisor decides in a node and keeps the decision in the state. The edge only reads it. Limit the loop.
# - A specialist that is a node shares the conversation. One that is a tool gets only its arguments.
# - `Command.PARENT` delivers its `update` and nothing else. Put the child's writes in it, with every tool call
#   and its reply.
# - To keep an agent's `structured_response`, declare that key in the parent.
# - MCP tools are async, so run the outermost graph with `ainvoke`.
#
# **Further reading:** [Multi-agent](https://docs.langchain.com/oss/python/langchain/multi-agent) and
# [MCP](https://docs.langchain.com/oss/python/langchain/mcp) in LangChain's docs.
#
# **Practice:** run `practice("hand-offs")` or `practice("loops")` in the [practice notebook](practice.ipynb) for a new problem each time.
#
# **Next:** [10 · Troubleshooting](10_troubleshooting.ipynb), where you repair seven broken graphs.
