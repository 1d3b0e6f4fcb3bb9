# %% [markdown]
# # 04 · Composition
#
# You can now draw a boundary and decide what crosses it. Here the research assistant is rebuilt from modules,
# and then made to work harder: it searches again, goes back when its sources are thin, and does several things
# at once. Each of those has a way of going wrong that a straight line of nodes does not.
#
# By the end you can join modules in a sequence, in a loop, side by side, and one for each item of a list.
# Allow about an hour.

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
# ## Three modules in a row
#
# When an answer is poor, was it the search, the reasoning or the wording? With one graph you guess. With a
# module for each, you can ask them one at a time. Write down the interfaces first:
#
# | Module | Takes | Returns |
# |---|---|---|
# | `research_module` | `question` | `sources` |
# | `analysis_module` | `sources` | `insight` |
# | `synthesis_module` | `question`, `insight` | `answer` |
#
# Each row becomes an `input_schema` and an `output_schema`. A state inherits both, and adds its private keys.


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
research_module = research_builder.add_sequence([search, cite]).add_edge(START, "search").compile()


class Insight(TypedDict):
    insight: str


class AnalysisState(Sources, Insight): ...


def compare(state):
    return {"insight": model.invoke("Analyse these sources:\n" + "\n".join(state["sources"])).text}


analysis_builder = StateGraph(AnalysisState, input_schema=Sources, output_schema=Insight)
analysis_module = analysis_builder.add_node(compare).add_edge(START, "compare").compile()


class Answer(TypedDict):
    answer: str


class Brief(Question, Insight): ...


class SynthesisState(Brief, Answer): ...


def conclude(state):
    return {"answer": model.invoke(f"Synthesize an answer to: {state['question']}\n{state['insight']}").text}


synthesis_builder = StateGraph(SynthesisState, input_schema=Brief, output_schema=Answer)
synthesis_module = synthesis_builder.add_node(conclude).add_edge(START, "conclude").compile()

# %% [markdown]
# Run each alone. The input is made up on the spot, so no module waits for another.

# %% tags=["display-only"]
research_module.invoke({"question": "Do naps help?"})["sources"][0]

# %% tags=["display-only"]
made_up = ["Moths steer by the moon.", "Lamps confuse them."]
print(analysis_module.invoke({"sources": made_up})["insight"])

# %% tags=["display-only"]
synthesis_module.invoke({"question": "Why do moths circle lamps?", "insight": "They take them for the moon."})

# %% [markdown]
# The parent has no logic of its own. It names the order, and holds the keys that travel between its children.


# %%
class PipelineState(TypedDict):
    question: str
    sources: list[str]
    insight: str
    answer: str


phases = [("research", research_module), ("analysis", analysis_module), ("synthesis", synthesis_module)]
pipeline = StateGraph(PipelineState).add_sequence(phases).add_edge(START, "research").compile()

# %% tags=["display-only"]
xray(pipeline)

# %% tags=["display-only"]
pipeline.invoke({"question": "What does tidal power cost?"})["answer"]

# %% [markdown] task="two-modules"
# ### Exercise: two-modules
# *Medium · 4 points*
#
# One model call each is too little for analysis and writing. Build two better modules, `analyst` and `writer`.
# Each runs its two steps in order, as nodes with the names below. Each step calls the model and keeps the whole
# text of the reply.
#
# | Module | Step | Sends the model | The reply is |
# |---|---|---|---|
# | `analyst` | `extract` | every string in the list `sources` | the key points |
# | | `evaluate` | the key points | `assessment` |
# | `writer` | `draft` | `question` and `assessment` | a first draft |
# | | `refine` | the first draft | `report` |
#
# - `analyst` runs alone on `sources`, and returns **only** `assessment`.
# - `writer` runs alone on `question` and `assessment`, and returns **only** `report`.
#
# Then build `briefing`, which takes `question` and `sources`, runs the two as its nodes `analyse` and `write`,
# and has `report` in its result.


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
    return {"points": model.invoke("Extract the key points:\n" + "\n".join(state["sources"])).text}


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


briefing_builder = StateGraph(BriefingState).add_sequence([("analyse", analyst), ("write", writer)])
briefing = briefing_builder.add_edge(START, "analyse").compile()
### END SOLUTION

# %% check="two-modules"
check("two-modules", analyst, writer, briefing, points=4)

# %% [markdown]
# ## A loop inside a module
#
# `research_module` searches once, for the question as it was typed. A better researcher lets the model choose a query,
# read the results and choose again. A model that is offered a tool does not run it: it replies with **tool
# calls**, and your code answers each with a **tool message**, which holds the result and the call's id.
#
# `eager` is a fake that is scripted to ask for two searches in one turn, as real models often do.

# %%
two_searches = [call_tool("search_web", query="cool roofs"), call_tool("search_web", query="street trees")]
eager = FakeChatModel(lambda request: two_searches)

# %% tags=["display-only"]
turn = eager.bind_tools([search_web]).invoke("How can a city stay cool?")
for call in turn.tool_calls:
    result = search_web.invoke(call)  # given a whole tool call, a tool returns a tool message
    print("asked:   ", call["id"], call["args"])
    print("answered:", result.tool_call_id, result.text[:40])

# %% [markdown]
# Such a loop needs a cap, since nothing makes a model stop asking. Where you test the cap matters. The child
# below gives up right after the model's turn, as a loop does when its router checks the counter there.
#
# **Predict:** the child ends without an error. What happens in `summarize`?


# %%
def plan(state):
    return {"messages": [model.invoke([SystemMessage("Write a short research plan."), *state["messages"]])]}


def summarize(state):
    return {"messages": [model.invoke([SystemMessage("Summarise what was found."), *state["messages"]])]}


def ask_and_give_up(state):
    return {"messages": [eager.bind_tools([search_web]).invoke(state["messages"])]}


quitter = StateGraph(MessagesState).add_node(ask_and_give_up).add_edge(START, "ask_and_give_up").compile()
hasty_builder = StateGraph(MessagesState).add_sequence([("research", quitter), summarize])
hasty = hasty_builder.add_edge(START, "research").compile()

# %% tags=["display-only"]
trace(hasty, {"messages": [HumanMessage("How can a city stay cool?")]})

# %% [markdown]
# The child's messages cross into the parent, unanswered calls included, and the next model call is refused.
# The fake refuses such a history because OpenAI's API does. As in lesson 02, the error appears in code that is
# not at fault: a module must leave the conversation fit for whoever comes next.

# %% [markdown] task="reason-act"
# ### Exercise: reason-act
# *Medium · 5 points*
#
# Build `investigator`, a compiled graph on `MessagesState` that runs `plan`, `research` and `summarize`. Use the
# functions `plan` and `summarize` above. The node `research` is a subgraph that loops:
#
# - **Reason:** send the whole conversation to the model, with `search_web` bound, and append its reply.
# - **Act:** run **every** tool call in that reply, and append a tool message for each.
#
# A reply with tool calls and its results make one round. The loop ends when a reply has no tool call, or when
# **three rounds** are complete. Searches made for earlier questions in the conversation do not count. All the
# tool calls and their results stay in `messages`, and no call is left unanswered.
#
# Try it with `trace(investigator, {"messages": ["Do naps help?"]})`.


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


loop_builder = StateGraph(SearchLoopState, output_schema=MessagesState).add_node(reason).add_node(act)
loop_builder.add_edge(START, "reason")
loop_builder.add_conditional_edges("reason", after_reason, ["act", END])
loop_builder.add_conditional_edges("act", after_act, ["reason", END])
search_loop = loop_builder.compile()

investigator_builder = StateGraph(MessagesState).add_sequence([plan, ("research", search_loop), summarize])
investigator = investigator_builder.add_edge(START, "plan").compile()
### END SOLUTION

# %% check="reason-act"
check("reason-act", investigator, points=5)

# %% [markdown]
# ## A loop around a module
#
# A parent can also send the work back to a child. `digger` adds one new source to those it is given, and counts
# its visits in a private key. This parent returns to it until it has all three that the search finds.
#
# **Predict:** the child runs three times. What does its counter say on the last visit?


# %%
class DigState(Question, Sources):
    visits: int


def dig(state):
    known = state.get("sources", [])
    new = [str(document) for document in search_library(state["question"]) if str(document) not in known]
    return {"sources": known + new[:1], "visits": state.get("visits", 0) + 1}


digger = StateGraph(DigState, output_schema=Sources).add_node(dig).add_edge(START, "dig").compile()


class HoardState(Question, Sources):
    missing: int


def take_stock(state):
    return {"missing": len(search_library(state["question"])) - len(state["sources"])}


def wants_more(state):
    return "research" if state["missing"] else END


hoarder_builder = StateGraph(HoardState).add_sequence([("research", digger), take_stock])
hoarder_builder.add_edge(START, "research")
hoarder = hoarder_builder.add_conditional_edges("take_stock", wants_more, ["research", END]).compile()

# %% tags=["display-only"]
hoard = trace(hoarder, {"question": "How does tidal power work?"})
for visit in hoard.boundaries:
    print("sources:", len(visit.state["sources"]), " visits:", visit.state["visits"])
xray(hoarder, run=hoard)

# %% [markdown]
# It says 1 every time. A child starts afresh on each entry, with only what the parent hands it: `sources` grows
# because the parent keeps it, and `visits` does not. So a counter belongs to the graph that owns the loop.
#
# Counting sources is a poor test of quality. A model can rate them, but it answers in words. A common way to
# read them is to try `float`, and fall back on 0.5:

# %% tags=["display-only"]
for rating in ["0.9", "Score: 0.9", "8"]:
    try:
        score = float(rating)
    except ValueError:
        score = 0.5
    print(f"{rating!r:13} is read as {score}")

# %% [markdown]
# That sends a good result back for more work, and lets a mark out of ten pass any threshold.

# %% [markdown] task="quality-loop"
# ### Exercise: quality-loop
# *Hard · 6 points*
#
# First write `read_score(text)`. It returns the first number in the text that lies from 0 to 1, both included,
# or 0.5 if there is none. So `"Score: 0.9"`, `".9"` and `"Of 3 sources: 0.9."` give 0.9, while `"8"`, `"1.5"`,
# `"-0.9"` and `"No idea"` give 0.5.
#
# Then build `careful`, a compiled graph that takes a `question` and has these nodes:
#
# | Node | What it does |
# |---|---|
# | `research` | the subgraph `digger`, which adds one source on each visit, while the search has any left |
# | `rate` | asks the model to rate all the `sources` from 0 to 1, and writes `score`: `read_score` of the reply's text |
# | `respond` | the function below; it runs once, at the end |
#
# One cycle is `research`, then `rate`. While the score is **below 0.7**, go back to `research`, for **three
# cycles at most**. The result holds `sources`, the last `score` and `answer`.


# %% answer="quality-loop"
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
    numbers = map(float, re.findall(r"-?\d*\.?\d+", text))
    return next((number for number in numbers if 0 <= number <= 1), 0.5)


class CarefulState(TypedDict):
    question: str
    sources: list[str]
    score: float
    cycles: int
    answer: str


def rate(state):
    prompt = f"Rate from 0 to 1 how well these answer: {state['question']}\n" + "\n".join(state["sources"])
    return {"score": read_score(model.invoke(prompt).text), "cycles": state.get("cycles", 0) + 1}


def after_rate(state):
    return "research" if state["score"] < 0.7 and state["cycles"] < 3 else "respond"


careful_builder = StateGraph(CarefulState).add_sequence([("research", digger), rate]).add_node(respond)
careful_builder.add_edge(START, "research")
careful_builder.add_conditional_edges("rate", after_rate, ["research", "respond"])
careful = careful_builder.compile()
### END SOLUTION

# %% check="quality-loop"
check("quality-loop", read_score, careful, points=6)

# %% [markdown]
# ## Side by side
#
# Two edges from the same place run their nodes in the same step. Here one child finds a title and the other
# counts the hits. To save typing, both use the parent's state.
#
# **Predict:** they write different keys, and only read `topic`. Can they collide?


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
        child = StateGraph(schema).add_node(step).add_edge(START, step.__name__).compile()
        builder.add_node(name, child).add_edge(START, name)
    return builder.compile()


# %% tags=["display-only"]
audit(build_shelf(ShelfState), {"topic": "sourdough"})

# %% [markdown]
# They do. A child returns every output key that has a value, so both hand back `topic`, and a key without a
# reducer takes one write in a step. LangGraph's message suggests a reducer. The quickest one keeps the last write.
#
# **Predict:** the error goes away. Is the result right?


# %%
def keep_last(old, new):
    return new


class QuietShelfState(TypedDict):
    topic: Annotated[str, keep_last]
    title: Annotated[str, keep_last]
    hits: Annotated[int, keep_last]


# %% tags=["display-only"]
trace(build_shelf(QuietShelfState), {"topic": "sourdough"})

# %% [markdown]
# No. (`‖` marks a node that shared a step with the one above, and `parent now` is the state after that whole step.)
# A key with a reducer starts at its empty value, here 0. `count` found three hits, but `find` handed back
# that 0, and its write was applied last. A loud error has become a wrong answer. Use a reducer when several
# writers each have something to add. A child that has nothing to say about a key should not return that key.

# %% [markdown] task="side-by-side"
# ### Exercise: side-by-side
# *Medium · 4 points*
#
# Build `debate`, a compiled graph that takes a `proposal`. Its nodes `argue_for` and `argue_against` are
# subgraphs that run **in the same step**: the first around `list_pros`, the second around `list_cons`. When both
# have finished, the node `weigh` runs once.
#
# The result holds the unchanged `proposal`, and `pros`, `cons` and `verdict` as the three functions wrote them.
# Readers often edit the `proposal` of an earlier result and pass the whole dict back in. The old `pros`, `cons`
# and `verdict` must then all be replaced.


# %% answer="side-by-side"
def list_pros(state):
    return {"pros": model.invoke(f"Argue for this proposal:\n{state['proposal']}").text}


def list_cons(state):
    return {"cons": model.invoke(f"Argue against this proposal:\n{state['proposal']}").text}


def weigh(state):
    return {"verdict": model.invoke(f"Combine both sides:\n{state['pros']}\n{state['cons']}").text}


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


for_builder = StateGraph(DebateState, output_schema=Pros).add_node(list_pros).add_edge(START, "list_pros")
against_builder = StateGraph(DebateState, output_schema=Cons).add_node(list_cons).add_edge(START, "list_cons")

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
# ## One child for each item
#
# Edges fix the number of branches when you build the graph. When only the run knows the number, a router returns
# a list of `Send(node, payload)`. Each starts the node once, in the same step as the others, with the payload as
# its **whole** input. Here every writer does have something to add, so a reducer is right.


# %%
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

# %% tags=["display-only"]
piled = trace(pile, {"topics": ["sourdough", "honeybees"]})
print([source.split()[0] for source in piled.output["sources"]], "total:", piled.output["total"])
xray(pile, run=piled)

# %% [markdown]
# `research` ran twice and `add_up` once, and the sources are in the order of the `Send`s.
#
# **Predict:** what is `total` when there are no topics?

# %% tags=["display-only"]
pile.invoke({"topics": []})

# %% [markdown]
# There is none. With no `Send`, `research` never runs, so the edge that leaves it is never taken, and the graph
# ends without a word. A router may also return the name of a node, which gives you a way round.

# %% [markdown] task="fan-out"
# ### Exercise: fan-out
# *Hard · 5 points*
#
# Build `survey`, a compiled graph that takes a `question` and has these nodes:
#
# | Node | What it does |
# |---|---|
# | `split` | the function below; it writes `sub_questions` |
# | `look_into` | is started with `Send`, once for each sub-question, and runs `research_module` on it |
# | `combine` | the function below; it runs once, at the end, **even if there are no sub-questions** |
#
# A pile of sources does not say which question each one answers. So `findings` is a list with one dict for each
# sub-question, in their order: `{"question": the sub-question, "sources": what the module returned}`. A
# sub-question keeps its place even if it has no sources, or repeats another. The result holds `findings`, `answer`
# and the original `question`.


# %% answer="fan-out"
def split(state):
    reply = model.invoke(f"List up to four sub-questions, one per line, for:\n{state['question']}")
    return {"sub_questions": [line.strip() for line in reply.text.splitlines() if line.strip()][:4]}


def combine(state):
    notes = [line for finding in state["findings"] for line in [finding["question"], *finding["sources"]]]
    return {"answer": model.invoke("\n".join([f"Synthesize an answer to: {state['question']}", *notes])).text}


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
    return [Send("look_into", {"question": question}) for question in state["sub_questions"]] or "combine"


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
# - Write each module's interface first, and run it alone on made-up input before you join it to others.
# - Cap every loop. In a tool loop, test the cap after the tools have answered.
# - A child starts afresh on each entry, so a counter lives in the graph that owns the loop.
# - Parallel children collide on every key that both return. Narrow what they return; keep reducers for keys that
#   really have several writers.
# - `Send` starts one child for each item. An empty list starts nothing, and skips what follows.
#
# **Further reading:**
# [Build sequences, branches, and loops](https://docs.langchain.com/oss/python/langgraph/graph-api-control-flow)
# in LangGraph's docs.
#
# **Next:** [05 · Reuse](05_reuse.ipynb), where one module serves several parents.
