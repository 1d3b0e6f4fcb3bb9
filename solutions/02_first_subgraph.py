# %% [markdown]
# # 02 · Your first subgraph
#
# The research assistant of lesson 01 was one large graph. You could not try its research phase without running
# everything else. In this lesson that phase becomes a separate graph, and then one node of a larger graph.
#
# By the end you can build a subgraph, run it alone, put it inside another graph, and follow a run through both.
# Allow about 45 minutes.

# %% role="setup"
# %load_ext autograder
from typing import TypedDict

from langchain_core.messages import HumanMessage, SystemMessage
from langgraph.graph import END, START, MessagesState, StateGraph

from autograder import audit, chat_model, search_library, trace, xray
from autograder import check, hint, solution, starter

model = chat_model()

# %% [markdown]
# ## A part that you cannot try alone
#
# This small assistant has four steps. `tidy` takes the topic from a request, `look_up` searches for it,
# `keep_best` keeps one fact, and `present` writes the reply.


# %%
class FlatState(TypedDict):
    request: str
    topic: str
    hits: list[str]
    fact: str
    reply: str


def tidy(state):
    return {"topic": state["request"].removeprefix("Tell me about ").strip(". ")}


def look_up(state):
    return {"hits": [document.text for document in search_library(state["topic"])]}


def keep_best(state):
    return {"fact": state["hits"][0] if state["hits"] else "Nothing found."}


def present(state):
    return {"reply": f"On {state['topic']}: {state['fact']}"}


flat_builder = StateGraph(FlatState).add_sequence([tidy, look_up, keep_best, present])
flat = flat_builder.add_edge(START, "tidy").compile()

# %% [markdown]
# Suppose that you want to test only the two middle steps. They need only a `topic`, so you try that input:

# %% tags=["display-only"]
trace(flat, {"topic": "sourdough"})

# %% [markdown]
# The run fails in `tidy`, a step that you did not want to test. This is problem 2 of lesson 01 again.
#
# ## A subgraph is an ordinary graph
#
# Give the two steps their own state, with only the keys that they use, and compile them. LangGraph has no special
# class for subgraphs. You build one like any other graph, and it can run alone.


# %%
class FactState(TypedDict):
    topic: str
    hits: list[str]
    fact: str


fact_builder = StateGraph(FactState)
fact_builder.add_node("look_up", look_up)
fact_builder.add_node("keep_best", keep_best)
fact_builder.add_edge(START, "look_up")
fact_builder.add_edge("look_up", "keep_best")
fact_builder.add_edge("keep_best", END)
fact_finder = fact_builder.compile()

# %% tags=["display-only"]
fact_finder.invoke({"topic": "sourdough"})["fact"]

# %% [markdown]
# In the exercise you build a research phase that calls a model. A model remembers nothing between calls. It
# knows only the messages that you send it, so each call must include everything that it needs:

# %% tags=["display-only"]
example = [SystemMessage("Summarise the answer."), HumanMessage("How does tidal power work?")]
model.invoke(example).text

# %% [markdown] task="first-subgraph"
# ### Exercise: first-subgraph
# *Easy · 3 points*
#
# Build `researcher`, a compiled graph with the schema `MessagesState`. It runs the node `search`, and then the
# node `process`.
#
# - `search` is written for you. It uses the last message as the query, and adds the sources to `messages`.
# - `process` sends the model the **whole** conversation so far, including the sources. Send the list of messages,
#   or one string that has them all. You may also send instructions of your own.
# - `process` then adds the model's reply to `messages`, as an AI message. (A plain string, such as the reply's
#   `.text`, would become a human message.)
#
# Then try it alone: `researcher.invoke({"messages": ["How do honeybees communicate?"]})`.


# %% answer="first-subgraph"
def search(state):
    documents = search_library(state["messages"][-1].text)
    return {"messages": [HumanMessage("Sources:\n" + "\n".join(map(str, documents)))]}


### BEGIN SOLUTION
#: def process(state):
#:     ...  # call the model, and return {"messages": [its reply]}
#:
#:
#: researcher_builder = StateGraph(MessagesState)
#: ...  # two nodes, and the edges from START to END
#: researcher = ...
def process(state):
    reply = model.invoke([SystemMessage("Summarise what the sources say."), *state["messages"]])
    return {"messages": [reply]}


researcher_builder = StateGraph(MessagesState)
researcher_builder.add_node("search", search)
researcher_builder.add_node("process", process)
researcher_builder.add_edge(START, "search")
researcher_builder.add_edge("search", "process")
researcher_builder.add_edge("process", END)
researcher = researcher_builder.compile()
### END SOLUTION

# %% check="first-subgraph"
check("first-subgraph", researcher, points=3)

# %% [markdown]
# ## Put it inside another graph
#
# You can give `add_node` a compiled graph instead of a function. We call this **mounting** the graph. The outer
# graph is the **parent**, and the inner graph is its **child**. Each has its own state.
#
# Here the parent `desk` mounts `fact_finder` as its node `find_fact`.

# %% [markdown] predict="private-hits"
# The child uses the key `hits`, but the parent's schema does not list it. What happens?
#
# - [ ] The child fails, because `hits` is missing
#   if: "fails"
#   why: The child's nodes use the child's own state, and `FactState` lists `hits`.
# - [x] The child works, and the result has no `hits`
#   if: False
#   why: `hits` exists in the child's state while the child runs. The parent keeps only the keys that its own
#   schema lists, so `hits` stays private.
# - [ ] The child works, and the result has `hits`
#   if: True
#   why: Mounting a child does not add keys to the parent's schema.
#
# value: "fails" if desk_run.error else "hits" in desk_run.output


# %%
class DeskState(TypedDict):
    request: str
    topic: str
    fact: str
    reply: str


desk_builder = StateGraph(DeskState)
desk_builder.add_node("tidy", tidy)
desk_builder.add_node("find_fact", fact_finder)  # a compiled graph, as one node
desk_builder.add_node("present", present)
desk_builder.add_edge(START, "tidy")
desk_builder.add_edge("tidy", "find_fact")
desk_builder.add_edge("find_fact", "present")
desk_builder.add_edge("present", END)
desk = desk_builder.compile()

# %% tags=["display-only"]
desk_run = trace(desk, {"request": "Tell me about sourdough."})
desk_run.output

# %% [markdown]
# To see how this happened, call the trace's `play()` method. It opens the **player**, which shows a run one
# moment at a time. Click **Next** and **Back**, or move the slider. The diagram marks the current node, and the
# table shows the parent's state. While the child runs, a second column shows the child's state.
#
# Stop at "Into `find_fact`" and at "Out of `find_fact`". Which keys go from one column to the other?

# %% tags=["display-only"]
desk_run.play()

# %% [markdown]
# The place where values pass between parent and child is the **boundary**. A key **crosses** when its value
# passes this place. As in lesson 01, these are the keys that both sides use, because keys cross **by name**.
# `topic` goes in because both schemas list it, and `fact` comes out for the same reason. A key that the other side does
# not list is **dropped**: the other side ignores it, with no error.
#
# ## Two views of one graph
#
# For the parent, the child is one node. `depth=0` tells `xray` not to open any child:

# %% tags=["display-only"]
xray(desk, depth=0)

# %% [markdown]
# When you debug, you also want to see the child's nodes. Without `depth`, `xray` opens the child. The yellow
# nodes are the child's start and end, with the keys that can cross there. Its private keys are next to its name.

# %% tags=["display-only"]
xray(desk)

# %% [markdown]
# The function `xray` belongs to this course. In your own projects, use LangGraph's `get_graph()`, which
# describes a graph's nodes and edges. It shows a child as one node, unless you pass `xray=True`. In its list,
# `__start__` and `__end__` are the names of `START` and `END`:

# %% tags=["display-only"]
print("plain:", list(desk.get_graph().nodes))
print("xray: ", list(desk.get_graph(xray=True).nodes))

# %% [markdown]
# To get a picture from that, call `draw_mermaid()`. It returns text in [Mermaid](https://mermaid.js.org), a
# language for diagrams. JupyterLab and GitHub draw such text in a text cell or a Markdown file, between a
# line `` ```mermaid `` and a line `` ``` ``. The child is in the lines from `subgraph` to `end`. In a
# name, `\3a` is a code for `:`.

# %% tags=["display-only"]
print(desk.get_graph(xray=True).draw_mermaid())

# %% [markdown]
# Now you mount a child yourself. This cell has the parts: a finished research subgraph, `note_taker`, and two
# functions for the steps before and after it. `gather` searches with the first message, the user's question,
# because the last message will be the plan.


# %%
def gather(state):
    documents = search_library(state["messages"][0].text)
    return {"messages": [HumanMessage("Sources:\n" + "\n".join(map(str, documents)))]}


def take_notes(state):
    prompt = [SystemMessage("Extract the key points."), *state["messages"]]
    return {"messages": [model.invoke(prompt)]}


notes_builder = StateGraph(MessagesState).add_sequence([gather, take_notes])
note_taker = notes_builder.add_edge(START, "gather").compile()


def plan(state):
    prompt = [SystemMessage("Write a short research plan."), *state["messages"]]
    return {"messages": [model.invoke(prompt)]}


def synthesize(state):  # combines everything into one answer
    prompt = [SystemMessage("Synthesize a final answer."), *state["messages"]]
    return {"messages": [model.invoke(prompt)]}


# %% [markdown] task="mount-it"
# ### Exercise: mount-it
# *Easy · 3 points*
#
# Build `assistant`, a compiled graph with the schema `MessagesState`. It has three nodes, which run in this
# order: `plan`, `research` and `synthesize`.
#
# - The nodes `plan` and `synthesize` are the functions above.
# - Mount the subgraph `note_taker` as the node `research`. Parent and child share `messages`, so
#   `synthesize` then receives the notes that `take_notes` adds.
#
# Then look at your graph with `xray(assistant)`.

# %% answer="mount-it"
assistant_builder = StateGraph(MessagesState)
### BEGIN SOLUTION
#: assistant = ...
assistant_builder.add_node("plan", plan)
assistant_builder.add_node("research", note_taker)
assistant_builder.add_node("synthesize", synthesize)
assistant_builder.add_edge(START, "plan")
assistant_builder.add_edge("plan", "research")
assistant_builder.add_edge("research", "synthesize")
assistant_builder.add_edge("synthesize", END)
assistant = assistant_builder.compile()
### END SOLUTION

# %% check="mount-it"
check("mount-it", assistant, points=3)

# %% [markdown]
# ## What belongs in a subgraph
#
# A subgraph should do one job that you can name, and keep its scratch keys private. `fact_finder` turns a topic
# into a fact, which many parents could use. Reading the request and writing the reply are different for each
# application, so those steps stay in the parent. This drawing of a run shows how the work is divided:

# %% tags=["display-only"]
xray(desk, run=trace(desk, {"request": "Tell me about honeybees."}))

# %% [markdown] task="translation"
# ### Exercise: translation
# *Medium · 4 points*
#
# Users write to the assistant in many languages. Build `translator`, a compiled graph whose input looks like
# `{"raw": "  Bonjour le monde  "}`. It runs three nodes: `read_input`, `to_english` and `format_output`.
#
# The node `to_english` is a subgraph with two nodes, `detect` and then `translate`. This subgraph must also run
# alone, with only `text` as its input. The check finds it inside `translator`, so its variable may have any name.
#
# | Node | Where | What it does |
# |---|---|---|
# | `read_input` | parent | Writes `text`, which is `raw` without the white space at its start and end. |
# | `detect` | child | Asks the model which language `text` is in. Writes the reply's whole `.text` to `language`. |
# | `translate` | child | Sends the model both `text` and `language`, even if the text is English. Writes the reply's `.text` to `english`. |
# | `format_output` | parent | Writes `result` from `language` and `english`, as in `"[French] Hello world"`. |
#
# You design the two schemas. The child's needs the keys that `detect` and `translate` use, and the parent's
# needs the keys that `read_input` and `format_output` use. You also write the
# **prompts**, which are the texts that you send to the model. A prompt can be one string: `model.invoke("...")`.
# The check accepts any wording, but a real model works best if `detect` asks for only the language's name.
# You may remove white space around a reply. When you try your graph yourself, the fake
# model's translation begins with `(fake model)`.


# %% answer="translation"
### BEGIN SOLUTION
#: class ToEnglishState(TypedDict):
#:     ...  # the keys that detect and translate use
#:
#:
#: class TranslatorState(TypedDict):
#:     ...  # the keys that the parent's own steps use
#:
#:
#: translator = ...
class ToEnglishState(TypedDict):
    text: str
    language: str
    english: str


class TranslatorState(TypedDict):
    raw: str
    text: str
    language: str
    english: str
    result: str


def detect(state):
    prompt = f"Name the language of this text, in one word:\n{state['text']}"
    return {"language": model.invoke(prompt).text}


def translate(state):
    prompt = f"Translate from {state['language']} to English:\n{state['text']}"
    return {"english": model.invoke(prompt).text}


def read_input(state):
    return {"text": state["raw"].strip()}


def format_output(state):
    return {"result": f"[{state['language']}] {state['english']}"}


english_builder = StateGraph(ToEnglishState).add_sequence([detect, translate])
to_english = english_builder.add_edge(START, "detect").compile()

translator_builder = StateGraph(TranslatorState)
translator_builder.add_sequence([read_input, ("to_english", to_english), format_output])
translator_builder.add_edge(START, "read_input")
translator = translator_builder.compile()
### END SOLUTION

# %% check="translation"
check("translation", translator, points=4)

# %% [markdown]
# ## Two children, one parent
#
# A parent can mount several children. In the next graph, `fact_finder` finds a fact, and a second child,
# `headliner`, turns the fact into a newspaper headline.
#
# The code uses two short forms. `add_node(shorten)` names the node after its function. And in `add_sequence`, a
# pair `("name", child)` mounts a child.

# %% [markdown] predict="two-children"
# Both children list the key `fact`, but the parent does not. What happens?
#
# - [ ] The result has a headline
#   if: "headline"
#   why: That would need a direct connection between the children. Each child exchanges keys only with its parent.
# - [ ] The first child fails when it writes `fact`
#   if: ["find_fact", "keep_best"]
#   why: The first child's own schema lists `fact`, so it can write it. And a dropped key causes no error.
# - [x] The second child fails when it reads `fact`
#   if: ["headline", "shorten"]
#   why: The parent dropped `fact` when the first child returned it, so it had no `fact` for the second child.
#   The `KeyError` appears in `shorten`, but the mistake is in the parent's schema.
#
# value: ([step.name for step in shown[0].steps if step.status == "failed"]
#     if shown[0].error else "headline")


# %%
class HeadlineState(TypedDict):
    fact: str
    headline: str


class NewsState(TypedDict):
    topic: str
    headline: str


def shorten(state):
    return {"headline": " ".join(state["fact"].split()[:6]).upper()}


headliner = StateGraph(HeadlineState).add_node(shorten).add_edge(START, "shorten").compile()

news_builder = StateGraph(NewsState)
news_builder.add_sequence([("find_fact", fact_finder), ("headline", headliner)])
news = news_builder.add_edge(START, "find_fact").compile()

# %% tags=["display-only"]
trace(news, {"topic": "urban heat"})

# %% [markdown]
# Follow `fact` down the table. A child's steps are indented. The row `in` shows what went into the child,
# `back` shows what came out of it, and `dropped` shows what the other side ignored. `parent now` shows how the
# child's result changed the parent's state.
#
# `compile()` does not compare the schemas of a parent and its children. The course's `audit` does. It lists the
# problems at each boundary, and says how to fix them. (It also mentions a "wrapper node", which you will meet in
# the next lesson.)

# %% tags=["display-only"]
audit(news, {"topic": "urban heat"})

# %% [markdown] task="two-phases"
# ### Exercise: two-phases
# *Medium · 4 points*
#
# Build `report_writer`, a compiled graph that runs two subgraphs: first the node `research`, and then the node
# `writing`. It uses no model. Its input is only a topic, as in `{"topic": "sourdough"}`.
#
# - `research` writes `facts`: a list with the `.text` of each document that `search_library(topic)` returns.
# - `writing` writes `report`, one string. Its first line is the topic. Then it has a line `- <fact>` for each
#   fact, in order. If there are no facts, the report is only the topic. The check ignores white space at the
#   start and end of the report.
#
# Both subgraphs always run. The result must have the key `report`. It may have other keys too.
# You choose the nodes inside each subgraph, and their names. One node is enough.


# %% answer="two-phases"
### BEGIN SOLUTION
#: report_writer = ...
class CollectState(TypedDict):
    topic: str
    facts: list[str]


class WritingState(TypedDict):
    topic: str
    facts: list[str]
    bullets: list[str]
    report: str


class ReportState(TypedDict):
    topic: str
    facts: list[str]  # no step of the parent uses it, but it passes from child to child
    report: str


def collect(state):
    return {"facts": [document.text for document in search_library(state["topic"])]}


def make_bullets(state):
    return {"bullets": [f"- {fact}" for fact in state["facts"]]}


def assemble(state):
    return {"report": "\n".join([state["topic"], *state["bullets"]])}


collecting = StateGraph(CollectState).add_node(collect).add_edge(START, "collect").compile()
writing_builder = StateGraph(WritingState).add_sequence([make_bullets, assemble])
writing = writing_builder.add_edge(START, "make_bullets").compile()

report_builder = StateGraph(ReportState)
report_builder.add_sequence([("research", collecting), ("writing", writing)])
report_writer = report_builder.add_edge(START, "research").compile()
### END SOLUTION

# %% check="two-phases"
check("two-phases", report_writer, points=4)

# %% [markdown]
# ## Recap
#
# - A subgraph is an ordinary compiled graph. Run it alone before you mount it.
# - `add_node("name", compiled_graph)` mounts it. For the parent, it is one node.
# - Keys cross the boundary by name. Other keys are dropped with no error. This keeps scratch keys private, but it
#   also hides mistakes.
# - To pass a key from one child to another, the parent's schema must list it too.
# - `get_graph(xray=True)` shows the nodes inside a child.
#
# **Further reading:** [Subgraphs](https://docs.langchain.com/oss/python/langgraph/use-subgraphs) in
# LangGraph's docs.
#
# **Practice:** run `practice("keys")` in the [practice notebook](practice.ipynb) for a new problem each time.
#
# **Next:** [03 · State mapping](03_state_mapping.ipynb), where parent and child use different names.
