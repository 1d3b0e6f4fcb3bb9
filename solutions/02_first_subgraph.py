# %% [markdown]
# # 02 · Your first subgraph
#
# The research assistant of lesson 01 had one large graph, and no way to try its research phase without
# running everything else. Here that phase becomes a graph of its own, and then a single node of a larger one.
#
# By the end you can build a subgraph, run it alone, mount it in a parent, and see inside it while it runs.
# Allow about 40 minutes.

# %% role="setup"
# %load_ext autograder
from typing import TypedDict

from langchain_core.messages import HumanMessage, SystemMessage
from langgraph.graph import END, START, MessagesState, StateGraph

from autograder import audit, chat_model, check, hint, search_library, solution, starter, trace, xray

model = chat_model()

# %% [markdown]
# ## The part you cannot try alone
#
# This small assistant tidies a request, looks up sources, keeps the best one and presents it. Suppose you
# doubt `keep_best`, and want to try the two middle steps on a topic of your choice.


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

# %% tags=["display-only"]
trace(flat, {"topic": "sourdough"})

# %% [markdown]
# This is the monolith's second problem again: the run fails in `tidy`, a step that you did not want to test.
#
# ## A subgraph is just a graph
#
# Give the two steps their own state, with only the keys they use, and compile them. There is no `Subgraph`
# class: this is an ordinary graph, and it runs alone.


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
# The assistant's real research phase works on a conversation, so its state is `MessagesState`. A model
# remembers nothing between calls, and knows only the messages that you send it.

# %% tags=["display-only"]
model.invoke([SystemMessage("Summarise the answer."), HumanMessage("How does tidal power work?")]).text

# %% [markdown] task="first-subgraph"
# ### Exercise: first-subgraph
# *Easy · 3 points*
#
# Build `researcher`, a compiled graph on `MessagesState` that runs `search`, then `process`.
#
# - `search` is written for you. It appends what the library says about the latest message.
# - `process` sends the model the **whole** conversation so far, including what `search` added, and appends
#   the reply to `messages`. You may add instructions of your own.
#
# Once it compiles, try it alone: `researcher.invoke({"messages": ["How do honeybees communicate?"]})`.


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
# ## Mount it
#
# `add_node` takes a compiled graph wherever it takes a function. We call that **mounting**: the outer graph
# is the **parent** and the inner one its **child**.
#
# **Predict:** the parent's state has no `hits`. Will the child still work, and will `hits` be in the result?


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
trace(desk, {"request": "Tell me about sourdough."})

# %% [markdown]
# The child works, and `hits` is not in the result. The coloured rows are the boundary. Keys cross it **by name**:
# `topic` goes in because both states have it, and `fact` comes out for the same reason. `request` means
# nothing to the child and `hits` nothing to the parent, so each is dropped at the boundary. That is how
# `hits` stays private.
#
# ## Two views of one graph
#
# To the parent, the child is one node:

# %% tags=["display-only"]
xray(desk, depth=0)

# %% [markdown]
# The xray view opens it. The yellow nodes are the child's own start and end, with the keys that can cross
# there. The keys that stay private are beside its name.

# %% tags=["display-only"]
xray(desk)

# %% [markdown]
# `xray` belongs to this course. At work, use LangGraph's own drawing, where `xray` is an argument of
# `get_graph`. Without it you get the plain view:

# %% tags=["display-only"]
print("plain:", list(desk.get_graph().nodes))
print("xray: ", list(desk.get_graph(xray=True).nodes))

# %% [markdown]
# `draw_mermaid()` turns either view into [Mermaid](https://mermaid.js.org) text, which JupyterLab and GitHub
# draw when you put it in a `mermaid` code block. Look for the lines from `subgraph` to `end`.

# %% tags=["display-only"]
print(desk.get_graph(xray=True).draw_mermaid())

# %% [markdown]
# For the next exercise, here is a finished research subgraph, and the steps that go on either side of it.


# %%
def gather(state):
    documents = search_library(state["messages"][0].text)
    return {"messages": [HumanMessage("Sources:\n" + "\n".join(map(str, documents)))]}


def take_notes(state):
    return {"messages": [model.invoke([SystemMessage("Extract the key points."), *state["messages"]])]}


note_taker = StateGraph(MessagesState).add_sequence([gather, take_notes]).add_edge(START, "gather").compile()


def plan(state):
    return {"messages": [model.invoke([SystemMessage("Write a short research plan."), *state["messages"]])]}


def synthesize(state):
    return {"messages": [model.invoke([SystemMessage("Synthesize a final answer."), *state["messages"]])]}


# %% [markdown] task="mount-it"
# ### Exercise: mount-it
# *Easy · 3 points*
#
# Build `assistant`, a compiled graph on `MessagesState` with three nodes that run in this order: `plan`,
# `research` and `synthesize`. Use the functions `plan` and `synthesize` above. The node `research` is the
# subgraph `note_taker`, kept whole, so that its notes reach `synthesize`.
#
# Then look at what you built with `xray(assistant)`.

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
# ## What belongs inside
#
# A subgraph should do one job that you can name, and keep its working keys to itself. `fact_finder` turns a
# topic into a fact. Tidying a request and wording a reply depend on who is asking, so they stay with the parent.
# Pass a run to `xray` to see which steps did the work:

# %% tags=["display-only"]
xray(desk, run=trace(desk, {"request": "Tell me about honeybees."}))

# %% [markdown] task="translation"
# ### Exercise: translation
# *Medium · 4 points*
#
# Readers write to the assistant in many languages. Build `translator`, a compiled graph that takes
# `{"raw": "  Bonjour le monde  "}` and runs three nodes: `read_input`, `to_english` and `format_output`.
#
# | Step | Where | What it does |
# |---|---|---|
# | `read_input` | parent | writes `text`: `raw` without the white space around it |
# | `detect` | inside `to_english` | asks the model which language `text` is in, and writes the reply's text to `language` |
# | `translate` | inside `to_english` | sends the model both `text` and `language`, and writes the reply's text to `english` |
# | `format_output` | parent | writes `result`, as in `"[French] Hello world"` |
#
# The node `to_english` is a subgraph with the two nodes `detect` and `translate`, and must also run alone on
# `{"text": ...}`. The two states and the prompts are yours to design.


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
    return {"language": model.invoke(f"Name the language of this text, in one word:\n{state['text']}").text}


def translate(state):
    return {"english": model.invoke(f"Translate from {state['language']} to English:\n{state['text']}").text}


def read_input(state):
    return {"text": state["raw"].strip()}


def format_output(state):
    return {"result": f"[{state['language']}] {state['english']}"}


to_english = StateGraph(ToEnglishState).add_sequence([detect, translate]).add_edge(START, "detect").compile()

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
# Children never talk to each other. Whatever one leaves for the next travels through the parent's state.
# Here a second child turns a fact into a headline.
#
# **Predict:** both children have the key `fact`, and the parent does not. Does the headline get written?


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

news_builder = StateGraph(NewsState).add_sequence([("find_fact", fact_finder), ("headline", headliner)])
news = news_builder.add_edge(START, "find_fact").compile()

# %% tags=["display-only"]
trace(news, {"topic": "urban heat"})

# %% [markdown]
# No. The parent had no place for `fact` and dropped it without a word; the `KeyError` came a step later, in
# code that is not at fault. A schema only lists the keys that *may* exist, and a key has no value until
# something writes it.
#
# LangGraph compiled this graph happily. The course's `audit` compares the two sides of each boundary. (The
# wrapper node that it mentions comes in the next lesson.)

# %% tags=["display-only"]
audit(news, {"topic": "urban heat"})

# %% [markdown] task="two-phases"
# ### Exercise: two-phases
# *Medium · 4 points*
#
# Build `report_writer`, a compiled graph that runs two subgraphs, as the nodes `research` and then `writing`.
# It uses no model, and its input is only a topic: `{"topic": "sourdough"}`.
#
# - `research` writes `facts`: a list with the `.text` of each document in `search_library(topic)`.
# - `writing` writes `report`: the topic on the first line, then a line `- <fact>` for each fact, in order.
#   With no facts, the report is just the topic.
#
# The result must hold `report`. The steps inside each subgraph, and their names, are up to you.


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
    facts: list[str]  # no step of the parent uses it, but it carries the facts from one child to the other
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

report_builder = StateGraph(ReportState).add_sequence([("research", collecting), ("writing", writing)])
report_writer = report_builder.add_edge(START, "research").compile()
### END SOLUTION

# %% check="two-phases"
check("two-phases", report_writer, points=4)

# %% [markdown]
# ## Recap
#
# - A subgraph is an ordinary compiled graph. Run it alone before you mount it.
# - `add_node("name", compiled_graph)` mounts it, and the parent sees one node.
# - Keys cross the boundary by name. The others are dropped silently, which gives privacy and hides mistakes.
# - What one child leaves for another must be in the parent's state.
# - `get_graph(xray=True)` shows the inside.
#
# **Further reading:** [Subgraphs](https://docs.langchain.com/oss/python/langgraph/use-subgraphs) in
# LangGraph's docs.
#
# **Next:** [03 · State mapping](03_state_mapping.ipynb), for when the two sides do not use the same names.
