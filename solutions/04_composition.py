# %% [markdown]
# # 04 · Composition
#
# **Composition** means building a large graph from small ones. In this lesson you build the research assistant
# from modules, and you learn five ways to join them.
#
# | Part | You learn to | Exercise | Minutes |
# |---|---|---|---|
# | 1 | run modules one after another | `two-modules` | 20 |
# | 2 | put a loop inside a module | `reason-act` | 25 |
# | 3 | put a loop around a module | `quality-loop` | 20 |
# | 4 | run two modules in parallel | `side-by-side` | 15 |
# | 5 | run a module once for each item of a list | `fan-out` | 20 |
#
# You do not have to do it all at once. You can stop after any part. When you come back, click the heading of the
# next part and choose **Run › Run All Above Selected Cell**.

# %% role="setup"
# %load_ext autograder
import operator
import re
from typing import Annotated, TypedDict

from langchain_core.messages import HumanMessage, SystemMessage
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import Send

from autograder import FakeChatModel, call_tool, chat_model, search_library, search_web
from autograder import audit, check, hint, solution, starter, trace, xray

model = chat_model()

# %% [markdown]
# ## Part 1: Modules in a row
#
# When an answer is poor, which step is the cause: the search, the analysis or the writing? If each is a module,
# you can run each one alone and find out.
#
# Start with each module's **interface**: the keys that it takes and the keys that it returns.
#
# | Module | Takes | Returns |
# |---|---|---|
# | `research_module` | `question` | `sources` |
# | `analysis_module` | `sources` | `insight` |
# | `synthesis_module` | `question`, `insight` | `answer` |
#
# "Takes" becomes the module's `input_schema`, and "Returns" becomes its `output_schema`. Its state inherits from
# both classes, so it has the keys of both, and it may add private keys. The first module searches the library.


# %%
class Sources(TypedDict):
    sources: list[str]


class Question(TypedDict):
    question: str


class ResearchState(Question, Sources):
    documents: list  # private


def search(state):
    return {"documents": search_library(state["question"])}


def cite(state):
    return {"sources": [str(document) for document in state["documents"]]}


research_builder = StateGraph(ResearchState, input_schema=Question, output_schema=Sources)
research_builder.add_sequence([search, cite]).add_edge(START, "search")
research_module = research_builder.compile()

# %% [markdown]
# A module needs no parent to run, so you can try it now.

# %% tags=["display-only"]
research_module.invoke({"question": "Do naps help?"})["sources"][0]

# %% [markdown]
# The other two modules follow the same pattern, with one model call each. A class whose body is only `...`
# inherits its keys and adds none. Here `...` is finished code, and you do not replace it.


# %%
class Insight(TypedDict):
    insight: str


class AnalysisState(Sources, Insight): ...


def compare(state):
    prompt = "Analyse these sources:\n" + "\n".join(state["sources"])
    return {"insight": model.invoke(prompt).text}


analysis_builder = StateGraph(AnalysisState, input_schema=Sources, output_schema=Insight)
analysis_module = analysis_builder.add_node(compare).add_edge(START, "compare").compile()


class Answer(TypedDict):
    answer: str


class Brief(Question, Insight): ...


class SynthesisState(Brief, Answer): ...


def conclude(state):
    prompt = f"Synthesize an answer to: {state['question']}\n{state['insight']}"
    return {"answer": model.invoke(prompt).text}


synthesis_builder = StateGraph(SynthesisState, input_schema=Brief, output_schema=Answer)
synthesis_module = synthesis_builder.add_node(conclude).add_edge(START, "conclude").compile()

# %% [markdown]
# To try these two, you do not need a search. Write their input by hand.

# %% tags=["display-only"]
made_up = ["Moths steer by the moon.", "Lamps confuse them."]
print(analysis_module.invoke({"sources": made_up})["insight"])

# %% tags=["display-only"]
brief = {"question": "Why do moths circle lamps?", "insight": "Lamps look like the moon."}
print(synthesis_module.invoke(brief)["answer"])

# %% [markdown]
# Now join the three. The parent sets their order. Its state must list every key that goes from one child to
# another.


# %%
class PipelineState(TypedDict):
    question: str
    sources: list[str]
    insight: str
    answer: str


# %% tags=["display-only"]
phases = [
    ("research", research_module),
    ("analysis", analysis_module),
    ("synthesis", synthesis_module),
]
pipeline = StateGraph(PipelineState).add_sequence(phases).add_edge(START, "research").compile()

print(pipeline.invoke({"question": "What does tidal power cost?"})["answer"])
xray(pipeline)

# %% [markdown] task="two-modules"
# ### Exercise: two-modules
# *Medium · 4 points*
#
# Analysis and writing are better with two model calls each. Build two compiled modules, `analyst` and `writer`.
# Each runs its two steps in order, as nodes with the names below. Each step calls the model and keeps the
# whole text of the reply. You choose the words and the layout of the prompts. A list may go into a prompt
# as Python prints it.
#
# | Module | Node | Its prompt contains | The reply is |
# |---|---|---|---|
# | `analyst` | `extract` | every string in the list `sources` | the key points |
# | | `evaluate` | the key points | `assessment` |
# | `writer` | `draft` | `question` and `assessment` | a first draft |
# | | `refine` | the first draft | `report` |
#
# - `analyst` runs alone on `sources`, and returns **only** `assessment`.
# - `writer` runs alone on `question` and `assessment`, and returns **only** `report`.
#
# Then build their parent, `briefing`. It takes `question` and `sources`. It runs `analyst` as the node `analyse`,
# and then `writer` as the node `write`. Its result contains `report`.
#
# In every exercise of this lesson, you may call a subgraph from a wrapper, or mount it if its keys fit.


# %% answer="two-modules"
### BEGIN SOLUTION
#: analyst = ...
#: writer = ...
#: briefing = ...
class Assessment(TypedDict):
    assessment: str


class AnalystState(Assessment):
    sources: list[str]
    points: str


def extract(state):
    prompt = "Extract the key points:\n" + "\n".join(state["sources"])
    return {"points": model.invoke(prompt).text}


def evaluate(state):
    return {"assessment": model.invoke(f"Evaluate these points:\n{state['points']}").text}


analyst_builder = StateGraph(AnalystState, output_schema=Assessment)
analyst = analyst_builder.add_sequence([extract, evaluate]).add_edge(START, "extract").compile()


class Report(TypedDict):
    report: str


class WriterState(Report):
    question: str
    assessment: str
    first_draft: str


def draft(state):
    prompt = f"Draft an answer to: {state['question']}\n{state['assessment']}"
    return {"first_draft": model.invoke(prompt).text}


def refine(state):
    return {"report": model.invoke(f"Refine this text:\n{state['first_draft']}").text}


writer_builder = StateGraph(WriterState, output_schema=Report)
writer = writer_builder.add_sequence([draft, refine]).add_edge(START, "draft").compile()


class BriefingState(TypedDict):
    question: str
    sources: list[str]
    assessment: str  # on its way from one child to the other
    report: str


briefing_builder = StateGraph(BriefingState)
briefing_builder.add_sequence([("analyse", analyst), ("write", writer)])
briefing = briefing_builder.add_edge(START, "analyse").compile()
### END SOLUTION

# %% check="two-modules"
check("two-modules", analyst, writer, briefing, points=4)

# %% [markdown]
# *End of part 1. You can stop here.*
#
# ## Part 2: A loop inside a module
#
# `research_module` searches only once. A better researcher lets the model choose a query, read the results, and
# choose again. For that, the model needs a tool.
#
# ### Tool calls
#
# A **tool** is a function that a model may ask for. `search_web` is a tool that searches the course's library.
# Using a tool takes three steps:
#
# 1. `model.bind_tools([search_web])` returns a model that knows about the tool.
# 2. That model does not run the tool. Its reply has a list `.tool_calls`. Each **tool call** holds the tool's name,
#    the arguments and an id.
# 3. Your code runs each call, and answers it with a **tool message**. This holds the result and the call's id.
#
# Real models often ask for several searches in one reply. To show that, `eager` is a fake model that always asks
# for two. Two helpers of this course make it: `call_tool` writes a tool call, and `FakeChatModel` takes a function
# that gives the reply to each request.

# %%
two_searches = [
    call_tool("search_web", query="cool roofs"),
    call_tool("search_web", query="street trees"),
]
eager = FakeChatModel(lambda request: two_searches)

# %% tags=["display-only"]
turn = eager.bind_tools([search_web]).invoke("How can a city stay cool?")
for call in turn.tool_calls:
    result = search_web.invoke(call)  # given a whole tool call, a tool returns a tool message
    print("asked:   ", call["id"], call["args"])
    print("answered:", result.tool_call_id, result.text[:40])

# %% [markdown]
# ### Where to stop the loop
#
# A model may ask for searches forever, so the loop needs a limit. It matters *where* you test that limit. To see
# why, we need two nodes for the parent: `plan` runs before the research, and `summarize` runs after it. Each sends
# the model an instruction (a `SystemMessage`) and then the whole conversation.


# %%
def plan(state):
    instruction = SystemMessage("Write a short research plan.")
    return {"messages": [model.invoke([instruction, *state["messages"]])]}


def summarize(state):
    instruction = SystemMessage("Summarise what was found.")
    return {"messages": [model.invoke([instruction, *state["messages"]])]}


# %% [markdown] predict="unanswered-calls"
# The child `quitter` ends after the model asks for its searches, and before any search runs. A loop can end there
# too, if it tests its limit between those two steps. The parent then runs `summarize`. What happens?
#
# - [ ] The run succeeds, with a summary that has no search results
#   if: []
#   why: That needs a model that accepts any conversation. Think about the last message that `summarize` sends.
# - [ ] The child raises an error
#   if: ["research", "research/ask_and_give_up"]
#   why: LangGraph does not check tool calls when a graph ends. To LangGraph they are only data in a message.
# - [x] `summarize` raises an error
#   if: ["summarize"]
#   why: The child's messages reach the parent, with two tool calls that have no answer. OpenAI's API refuses such a conversation, and so does the fake model. The fault is in the child, but the error appears in the next node.
#
# value: sorted("/".join(step.path) for step in shown[0].steps if step.status == "failed")


# %% tags=["display-only"]
def ask_and_give_up(state):
    return {"messages": [eager.bind_tools([search_web]).invoke(state["messages"])]}


quitter_builder = StateGraph(MessagesState).add_node(ask_and_give_up)
quitter = quitter_builder.add_edge(START, "ask_and_give_up").compile()

hasty_builder = StateGraph(MessagesState).add_sequence([("research", quitter), summarize])
hasty = hasty_builder.add_edge(START, "research").compile()

trace(hasty, {"messages": [HumanMessage("How can a city stay cool?")]})

# %% [markdown]
# So a module should answer every tool call before it ends. Your own loop will have two nodes: `reason` calls
# the model, and `act` runs the tools. For it you need two more things:
#
# - A router can return `END` to end its graph. List the places that it can lead to as the third argument:
#   `add_conditional_edges("reason", router, ["act", END])`.
# - A class that inherits from `MessagesState` has `messages`, and also any keys that you add.

# %% [markdown] task="reason-act"
# ### Exercise: reason-act
# *Medium · 5 points*
#
# **First** build a subgraph, `search_loop`, that loops between two nodes:
#
# - `reason` sends the whole conversation to `searching_model`, which has `search_web` bound, and appends the reply.
# - `act` runs **every** tool call in that reply, and appends a tool message for each.
#
# One **round** is a reply with tool calls, together with their results. The loop ends when a reply has no tool
# call, or when **three rounds** are complete: `reason` does not run again after the third. The input may already hold earlier questions and their
# searches. Only the rounds of this run count towards the three.
# All tool calls and results stay in `messages`, and every call has its answer.
#
# **Then** build `investigator`, a compiled graph on `MessagesState` that runs the nodes `plan`, `research` and
# `summarize`. `research` runs your subgraph, mounted or from a wrapper. The other two are the functions above.
#
# To watch it run, use `trace(investigator, {"messages": ["Do naps help?"]}).play()`.

# %% answer="reason-act"
searching_model = model.bind_tools([search_web])


### BEGIN SOLUTION
#: class SearchLoopState(MessagesState):
#:     ...  # what does the loop need to remember?
#:
#:
#: def reason(state):
#:     ...
#:
#:
#: def act(state):
#:     ...
#:
#:
#: search_loop = ...
#: investigator = ...
class SearchLoopState(MessagesState):
    rounds: int


def reason(state):
    return {"messages": [searching_model.invoke(state["messages"])]}


def act(state):
    results = [search_web.invoke(call) for call in state["messages"][-1].tool_calls]
    return {"messages": results, "rounds": state.get("rounds", 0) + 1}


def after_reason(state):
    return "act" if state["messages"][-1].tool_calls else END


def after_act(state):
    return "reason" if state["rounds"] < 3 else END


loop_builder = StateGraph(SearchLoopState, output_schema=MessagesState)
loop_builder.add_node(reason).add_node(act)
loop_builder.add_edge(START, "reason")
loop_builder.add_conditional_edges("reason", after_reason, ["act", END])
loop_builder.add_conditional_edges("act", after_act, ["reason", END])
search_loop = loop_builder.compile()

investigator_builder = StateGraph(MessagesState)
investigator_builder.add_sequence([plan, ("research", search_loop), summarize])
investigator = investigator_builder.add_edge(START, "plan").compile()
### END SOLUTION

# %% check="reason-act"
check("reason-act", investigator, points=5)

# %% [markdown]
# *End of part 2. You can stop here.*
#
# ## Part 3: A loop around a module
#
# A parent can also run a child again when the result is not good enough. Here is a child for that. Each time
# `digger` runs, it adds one new source to those that it was given. It also adds 1 to `visits`, a key that it does
# not return and that the parent does not have.


# %%
class DigState(Question, Sources):
    visits: int


def dig(state):
    known = state.get("sources", [])
    found = [str(document) for document in search_library(state["question"])]
    new = [source for source in found if source not in known]
    return {"sources": known + new[:1], "visits": state.get("visits", 0) + 1}


dig_builder = StateGraph(DigState, output_schema=Sources)
digger = dig_builder.add_node(dig).add_edge(START, "dig").compile()

# %% [markdown] predict="child-counter"
# The parent `hoarder` runs `digger` again and again, until it has all three sources that the search finds.
# After each run, its node `take_stock` counts the sources that are still missing.
# What is `visits` at the end of each of the three runs?
#
# - [ ] 1, 2, 3
#   if: [1, 2, 3]
#   why: For that, something must keep `visits` between the runs. Does the parent's state have this key?
# - [x] 1, 1, 1
#   if: [1, 1, 1]
#   why: Each run of a child starts with only what the parent gives it. `sources` grows because the parent keeps it. `visits` is private, so it is lost when the child ends.
# - [ ] 1, 2, 2
#   if: [1, 2, 2]
#   why: The second and the third run start in the same way. Ask where each gets its state from.
#
# value: [visit.state["visits"] for visit in hoard.boundaries]


# %% tags=["display-only"]
class HoardState(Question, Sources):
    missing: int


def take_stock(state):
    return {"missing": len(search_library(state["question"])) - len(state["sources"])}


def wants_more(state):
    return "research" if state["missing"] else END


hoarder_builder = StateGraph(HoardState).add_sequence([("research", digger), take_stock])
hoarder_builder.add_edge(START, "research")
hoarder_builder.add_conditional_edges("take_stock", wants_more, ["research", END])
hoarder = hoarder_builder.compile()

hoard = trace(hoarder, {"question": "How does tidal power work?"})
# `boundaries` lists the child's runs, and `.state` is its state at the end of each.
print("visits:", [visit.state["visits"] for visit in hoard.boundaries])
hoard.play()

# %% [markdown]
# In the player, step to each "Out of `research`", and compare the parent's column with the child's. Keep a loop's
# counter in the graph that has the loop.
#
# ### A score from a model
#
# The number of sources says little about their quality. A model can rate them, but it replies with text, and the
# loop needs a number from 0 (bad) to 1 (good). A common way to get one is to try `float`, and to use 0.5 if that fails:

# %% tags=["display-only"]
for rating in ["0.9", "Score: 0.9", "8"]:
    try:
        score = float(rating)
    except ValueError:
        score = 0.5
    print(f"{rating!r:13} is read as {score}")

# %% [markdown]
# Two of the three are wrong. `Score: 0.9` is a good rating, but it becomes 0.5. `8` is not on a scale from 0 to 1,
# but it would count as very good. In the exercise you read the rating with more care.

# %% [markdown] task="quality-loop"
# ### Exercise: quality-loop
# *Hard · 6 points*
#
# **First** write `read_score(text)`. It returns the first number in the text that is from 0 to 1, both included.
# If there is none, it returns 0.5. The function `numbers_in` below finds the numbers for you:
#
# | `text` | `numbers_in(text)` | `read_score(text)` |
# |---|---|---|
# | `"Score: 0.9"` or `".9"` | `[0.9]` | 0.9 |
# | `"Of 3 sources: 0.9."` | `[3.0, 0.9]` | 0.9 |
# | `"8, 1.5 or -0.9"` | `[8.0, 1.5, -0.9]` | 0.5 |
# | `"No idea"` | `[]` | 0.5 |
#
# **Then** build `careful`, a compiled graph that takes a `question` and has these nodes:
#
# | Node | What it does |
# |---|---|
# | `research` | runs the subgraph `digger`. It adds one source on each run, while the search has any left |
# | `rate` | asks the model once for one rating of all the `sources` together, from 0 to 1, and writes `score`: `read_score` of the reply's text |
# | `respond` | is the function below. It runs once, at the end |
#
# One **cycle** is `research` and then `rate`. While the score is **below 0.7**, go back to `research`, but run
# **three cycles at most**. Every cycle asks the model, and only the score and this limit end the loop, even if
# there are no new sources, or none at all. The rating prompt must contain every source; its other words are your
# choice. The input has only `question`. The result contains `sources`, the last `score` and `answer`.


# %% answer="quality-loop"
def numbers_in(text):
    """Every number in the text, in order. You do not need to understand the pattern."""
    return [float(number) for number in re.findall(r"-?\d*\.?\d+", text)]


def respond(state):
    prompt = f"Synthesize an answer to: {state['question']}\n" + "\n".join(state["sources"])
    return {"answer": model.invoke(prompt).text}


### BEGIN SOLUTION
#: def read_score(text):
#:     ...
#:
#:
#: careful = ...
def read_score(text):
    scores = [number for number in numbers_in(text) if 0 <= number <= 1]
    return scores[0] if scores else 0.5


class CarefulState(TypedDict):
    question: str
    sources: list[str]
    score: float
    cycles: int
    answer: str


def rate(state):
    sources = "\n".join(state["sources"])
    prompt = f"Rate from 0 to 1 how well these answer: {state['question']}\n{sources}"
    score = read_score(model.invoke(prompt).text)
    return {"score": score, "cycles": state.get("cycles", 0) + 1}


def after_rate(state):
    return "research" if state["score"] < 0.7 and state["cycles"] < 3 else "respond"


careful_builder = StateGraph(CarefulState)
careful_builder.add_sequence([("research", digger), rate]).add_node(respond)
careful_builder.add_edge(START, "research")
careful_builder.add_conditional_edges("rate", after_rate, ["research", "respond"])
careful = careful_builder.compile()
### END SOLUTION

# %% check="quality-loop"
check("quality-loop", read_score, careful, points=6)

# %% [markdown]
# *End of part 3. You can stop here.*
#
# ## Part 4: Modules in parallel
#
# Modules that do not need each other's results can run at the same time. If two edges leave the same node, their
# targets run **in parallel**: both start from the same state, and their writes are merged when both have finished.
# This counts as one step of the graph.
#
# `build_shelf` builds a parent with two parallel children. The child `find` writes a `title`, and the child
# `count` writes the number of `hits`. All three graphs use the same state class.


# %%
class ShelfState(TypedDict):
    topic: str
    title: str
    hits: int


def first_title(state):
    return {"title": search_library(state["topic"])[0].title}


def count_hits(state):
    return {"hits": len(search_library(state["topic"]))}


def build_shelf(schema):
    builder = StateGraph(schema)
    for name, step in [("find", first_title), ("count", count_hits)]:
        child = StateGraph(schema).add_node("work", step).add_edge(START, "work").compile()
        builder.add_node(name, child).add_edge(START, name)
    return builder.compile()


# %% [markdown] predict="parallel-echo"
# Both children only read `topic`, and each writes a different key. What happens when the parent runs?
#
# - [ ] It returns a `title` and the number of `hits`
#   if: "NoneType"
#   why: That is true for two plain functions. But what does a mounted child return, besides the keys that it wrote?
# - [ ] It raises a `KeyError`
#   if: "KeyError"
#   why: Both children get `topic`, and they read no other key.
# - [x] It raises an `InvalidUpdateError`
#   if: "InvalidUpdateError"
#   why: A mounted child returns every output key that has a value, so both children return `topic`. A key without a reducer accepts only one write in a step.
#
# value: type(shown[0].error).__name__

# %% tags=["display-only"]
audit(build_shelf(ShelfState), {"topic": "sourdough"})

# %% [markdown]
# A key with a reducer accepts several writes in one step, so you may want to put a reducer on every key. The simplest
# reducer keeps the last write. Two facts matter here. A key with a reducer starts with an empty value, such as `""`
# or 0. And parallel writes are applied in the alphabetical order of the nodes' names.


# %%
def keep_last(old, new):
    return new


class QuietShelfState(TypedDict):
    topic: Annotated[str, keep_last]
    title: Annotated[str, keep_last]
    hits: Annotated[int, keep_last]


# %% [markdown] predict="keep-last"
# The search finds three documents. With `keep_last` on every key, what is `hits` in the result?
#
# - [x] 0
#   if: 0
#   why: `hits` starts as 0. `count` writes 3, but `find` returns the 0 that it was given, and that write is applied last. There is no error, and the result is wrong.
# - [ ] 3
#   if: 3
#   why: `count` does write 3. But is it the only child that returns `hits`?
# - [ ] 6
#   if: 6
#   why: `keep_last` adds nothing. It keeps one of the writes.
#
# value: shelved.output["hits"]

# %% tags=["display-only"]
shelved = trace(build_shelf(QuietShelfState), {"topic": "sourdough"})
print(shelved.output)
shelved.play()

# %% [markdown]
# Step through the player, and see which keys each child returns. Use a reducer only when several writers each have
# something to add. In other cases, let each child return only its own result.
#
# ### Waiting for both
#
# Paths that run in parallel are also called **branches**. A node that needs both results must wait for both
# branches. For that, give `add_edge` a list of nodes as its
# start. Here the branches are plain functions, which return only what they write. In the trace, `‖` marks a node
# that ran in the same step as the node above it.


# %% tags=["display-only"]
def announce(state):
    print(f"{state['hits']} hits. The first is: {state['title']}")


join_builder = StateGraph(ShelfState)
join_builder.add_node(first_title).add_node(count_hits).add_node(announce)
join_builder.add_edge(START, "first_title")
join_builder.add_edge(START, "count_hits")
join_builder.add_edge(["first_title", "count_hits"], "announce")

trace(join_builder.compile(), {"topic": "sourdough"})

# %% [markdown] task="side-by-side"
# ### Exercise: side-by-side
# *Medium · 4 points*
#
# Build `debate`, a compiled graph that takes a `proposal` and has these nodes:
#
# | Node | What it is | When it runs |
# |---|---|---|
# | `argue_for` | a subgraph that runs the function `list_pros` | first |
# | `argue_against` | a subgraph that runs the function `list_cons` | **in the same step** as `argue_for` |
# | `weigh` | the function `weigh` | once, when both have finished |
#
# The result contains the unchanged `proposal`, and `pros`, `cons` and `verdict` as the three functions wrote them.
#
# A user may change the `proposal` in an earlier result and pass that whole dict in again. The old `pros`, `cons`
# and `verdict` must then all be replaced.


# %% answer="side-by-side"
def list_pros(state):
    return {"pros": model.invoke(f"Argue for this proposal:\n{state['proposal']}").text}


def list_cons(state):
    return {"cons": model.invoke(f"Argue against this proposal:\n{state['proposal']}").text}


def weigh(state):
    prompt = f"Combine both sides:\n{state['pros']}\n{state['cons']}"
    return {"verdict": model.invoke(prompt).text}


### BEGIN SOLUTION
#: debate = ...
class DebateState(TypedDict):
    proposal: str
    pros: str
    cons: str
    verdict: str


class Pros(TypedDict):
    pros: str


class Cons(TypedDict):
    cons: str


for_builder = StateGraph(DebateState, output_schema=Pros)
for_builder.add_node(list_pros).add_edge(START, "list_pros")

against_builder = StateGraph(DebateState, output_schema=Cons)
against_builder.add_node(list_cons).add_edge(START, "list_cons")

debate_builder = StateGraph(DebateState)
debate_builder.add_node("argue_for", for_builder.compile())
debate_builder.add_node("argue_against", against_builder.compile())
debate_builder.add_node(weigh)
debate_builder.add_edge(START, "argue_for")
debate_builder.add_edge(START, "argue_against")
debate_builder.add_edge(["argue_for", "argue_against"], "weigh")
debate = debate_builder.compile()
### END SOLUTION

# %% check="side-by-side"
check("side-by-side", debate, points=4)

# %% [markdown]
# *End of part 4. You can stop here.*
#
# ## Part 5: One run for each item
#
# With edges, you choose the number of branches when you build the graph. But often it depends on the data: you
# want one search for each topic in a list. This is called **fan-out**.
#
# For that, a router returns a list of `Send(node, payload)`. Each `Send` runs the node once, in parallel with the
# others. The **payload** is a dict, and it is the node's **whole** input: the node does not see the parent's state.
# A function gets the payload as its argument. The payload may have keys that the parent's state does not have.
#
# Below, the router `one_each` comes directly after `START`. Every run of `research` has sources to add, so
# `sources` needs a reducer.


# %% tags=["display-only"]
class PileState(TypedDict):
    topics: list[str]
    sources: Annotated[list[str], operator.add]
    total: int


def one_each(state):
    return [Send("research", {"question": topic}) for topic in state["topics"]]


def add_up(state):
    return {"total": len(state["sources"])}


pile_builder = StateGraph(PileState).add_sequence([("research", research_module), add_up])
pile = pile_builder.add_conditional_edges(START, one_each, ["research"]).compile()

piled = trace(pile, {"topics": ["sourdough", "honeybees"]})
print([source.split()[0] for source in piled.output["sources"]])
piled.play()

# %% [markdown]
# `research` ran twice, each time with its own `question`. Then `add_up` ran once. The sources are in the order of
# the `Send`s.

# %% [markdown] predict="no-sends"
# What is `total` when the list of topics is empty?
#
# - [ ] 0
#   if: 0
#   why: `add_up` would write 0. But which edge leads to `add_up`?
# - [ ] `None`
#   if: None
#   why: LangGraph does not fill a key with `None`. A node would have to write that.
# - [x] The result has no `total`
#   if: "absent"
#   why: With no `Send`, `research` never runs. So the edge from `research` to `add_up` is never followed, and the graph ends with no error.
#
# value: shown[0].get("total", "absent")

# %% tags=["display-only"]
pile.invoke({"topics": []})

# %% [markdown]
# The same router may return a list of `Send`s in one case and the name of a node in another. That lets you choose
# where an empty list leads.

# %% [markdown] task="fan-out"
# ### Exercise: fan-out
# *Hard · 5 points*
#
# Build `survey`, a compiled graph that takes a `question` and has these nodes:
#
# | Node | What it does |
# |---|---|
# | `split` | is the function below. It writes `sub_questions`, a list of smaller questions |
# | `look_into` | is started with `Send`, once for each sub-question, and runs `research_module` on it |
# | `combine` | is the function below. It runs once, at the end, **even if there are no sub-questions** |
#
# `combine` needs to know which sources belong to which sub-question. So it reads `findings`, a list with one dict
# for each sub-question, in their order:
#
# ```python
# {"question": "What is a nap?", "sources": [...]}  # the sources that the module returned
# ```
#
# A sub-question gets its dict even if it has no sources, or if it repeats another. The result contains `findings`,
# `answer` and the original `question`. With no sub-questions, `findings` is `[]`.


# %% answer="fan-out"
def split(state):
    prompt = f"List up to four sub-questions, one per line, for:\n{state['question']}"
    lines = model.invoke(prompt).text.splitlines()
    return {"sub_questions": [line.strip() for line in lines if line.strip()][:4]}


def combine(state):
    lines = [f"Synthesize an answer to: {state['question']}"]
    for finding in state["findings"]:
        lines += [finding["question"], *finding["sources"]]
    return {"answer": model.invoke("\n".join(lines)).text}


### BEGIN SOLUTION
#: survey = ...
class SurveyState(TypedDict):
    question: str
    sub_questions: list[str]
    findings: Annotated[list[dict], operator.add]
    answer: str


def look_into(payload):
    sources = research_module.invoke({"question": payload["question"]})["sources"]
    return {"findings": [{"question": payload["question"], "sources": sources}]}


def after_split(state):
    sends = [Send("look_into", {"question": question}) for question in state["sub_questions"]]
    return sends or "combine"


survey_builder = StateGraph(SurveyState).add_node(split).add_node(look_into).add_node(combine)
survey_builder.add_edge(START, "split")
survey_builder.add_conditional_edges("split", after_split, ["look_into", "combine"])
survey_builder.add_edge("look_into", "combine")
survey = survey_builder.compile()
### END SOLUTION

# %% check="fan-out"
check("fan-out", survey, points=5)

# %% [markdown]
# ## Recap
#
# - Write each module's interface first. Run the module alone before you join it to others.
# - Give every loop a limit. In a tool loop, test the limit after the tool calls have been answered.
# - Each run of a child starts with only what the parent gives it. Keep a counter in the graph that has the loop.
# - Parallel children conflict on every key that both return. Give each a small `output_schema`, and use a reducer
#   only for a key that really has several writers.
# - `Send` runs a node once for each item. An empty list runs nothing, and the nodes after it do not run either.
#
# **Further reading:**
# [Build sequences, branches, and loops](https://docs.langchain.com/oss/python/langgraph/graph-api-control-flow)
# in LangGraph's docs.
#
# **Practice:** run `practice("loops")`, `practice("parallel")` or `practice("send")` in the
# [practice notebook](practice.ipynb) for a new problem each time.
#
# **Next:** [05 · Reuse](05_reuse.ipynb), where one module serves several parents.
