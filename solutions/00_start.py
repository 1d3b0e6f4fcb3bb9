# %% [markdown]
# # 00 · Start here
#
# In this course you build a research assistant with LangGraph, watch it outgrow a single graph, and split it
# into **subgraphs** that you can test, reuse and debug. You need Python, but no API key and no network.
#
# This lesson covers the basics that the others rely on, and the tools that draw and check your work. By the
# end you can build a graph that loops and one that calls a model. Allow about 30 minutes.
#
# Click the cell below and press **Shift+Enter**, which runs a cell and moves to the next. Every lesson begins
# with a set-up cell like this one.

# %% role="setup"
# %load_ext autograder
import operator
from typing import Annotated, Literal, TypedDict

from langchain_core.messages import HumanMessage, SystemMessage
from langgraph.graph import END, START, MessagesState, StateGraph

from autograder import chat_model, check, hint, search_library, solution, starter, trace, xray

model = chat_model()

# %% [markdown]
# ## State, nodes and edges
#
# The assistant looks things up with `search_library`, in a small library on five topics: tidal power,
# honeybees, sleep and memory, sourdough, and urban heat. A search returns a list of documents, each with an
# `id`, a `title` and a `text`. Here is the assistant's first version, in the three parts that every graph has.
#
# - The **state** is a dict that the steps share. A class, its **schema**, lists the keys.
# - A **node** is a step: a function that takes the state and returns the keys that it wants to change.
# - An **edge** says which node runs next.


# %%
class AskState(TypedDict):
    question: str
    fact: str
    reply: str


def look_up(state):
    documents = search_library(state["question"])
    return {"fact": documents[0].text if documents else "Nothing found."}


def respond(state):
    return {"reply": "The library says: " + state["fact"]}


ask_builder = StateGraph(AskState)
ask_builder.add_node("look_up", look_up)
ask_builder.add_node("respond", respond)
ask_builder.add_edge(START, "look_up")
ask_builder.add_edge("look_up", "respond")
ask_builder.add_edge("respond", END)
asker = ask_builder.compile()

# %% [markdown]
# `compile()` turns the builder into a graph that can run. The course's `xray` draws it:

# %% tags=["display-only"]
xray(asker)

# %% [markdown]
# `invoke` runs it from `START` to `END`. Lessons often ask you to predict before you run a cell. Make up your
# mind, then click your choice: the times that you are wrong are the ones you will remember.

# %% [markdown] predict="result-keys"
# `respond` runs last, and returns only `reply`. Which keys does the result have?
#
# - [ ] Only `reply`
#   if: ["reply"]
#   why: That is what the last node returns, but `invoke` returns the state.
# - [ ] `fact` and `reply`
#   if: ["fact", "reply"]
#   why: Those are the keys that the nodes wrote. The input is part of the state too.
# - [x] `question`, `fact` and `reply`
#   if: ["fact", "question", "reply"]
#   why: The state starts as the input, each node adds to it, and `invoke` returns all of it.
#
# value: sorted(shown[0])

# %% tags=["display-only"]
asker.invoke({"question": "What makes sourdough rise?"})

# %% [markdown]
# What a node returns is called an **update**. To watch each one reach the state, use the course's `trace`,
# which runs a graph as `invoke` does and shows what each step wrote.

# %% tags=["display-only"]
trace(asker, {"question": "Do naps help memory?"})

# %% [markdown]
# ## Reducers
#
# Two nodes may write the same key. These two each put one topic on two lists, which differ only in how the
# state declares them.

# %% [markdown] predict="two-lists"
# Both lists start as `["sleep"]`. One node writes `["tides"]` to each, and the next `["bees"]`. What is on
# `plain` at the end?
#
# - [ ] `["sleep", "tides", "bees"]`
#   if: ["sleep", "tides", "bees"]
#   why: That is `reduced`. Being a list does not make a key collect its writes.
# - [x] `["bees"]`
#   if: ["bees"]
#   why: Each write to a plain key replaces its value, list or not, so the last one stays.
# - [ ] `["tides", "bees"]`
#   if: ["tides", "bees"]
#   why: The second node's write treats the first one's just as the first treated the input.
#
# value: shown[0]["plain"]


# %%
class ReadingState(TypedDict):
    plain: list[str]
    reduced: Annotated[list[str], operator.add]


def read_tides(state):
    return {"plain": ["tides"], "reduced": ["tides"]}


def read_bees(state):
    return {"plain": ["bees"], "reduced": ["bees"]}


reading_builder = StateGraph(ReadingState)
reading_builder.add_node("read_tides", read_tides)
reading_builder.add_node("read_bees", read_bees)
reading_builder.add_edge(START, "read_tides")
reading_builder.add_edge("read_tides", "read_bees")
reading_builder.add_edge("read_bees", END)
reader = reading_builder.compile()

# %% tags=["display-only"]
reader.invoke({"plain": ["sleep"], "reduced": ["sleep"]})

# %% [markdown]
# `Annotated` gives a key a **reducer**: a function that combines the old value with the write. Here it is
# `operator.add`, so the new value is `old + write`, and a node returns only what it adds.
#
# Your turn. An exercise has three cells: the task, your answer and a check. Run the answer and the check
# once as they are, to see what the check looks for.

# %% [markdown] task="two-steps"
# ### Exercise: two-steps
# *Easy · 3 points*
#
# Build `counter`, a compiled graph that runs the node `fetch` and then the node `tally`. Its input looks like
# `{"question": "Why do bees dance?", "log": ["asked"]}`.
#
# - `fetch` is written for you. It writes `titles`, and adds `"fetch"` to `log`.
# - `tally` writes `total`, the number of titles, and adds `"tally"` to `log`.
# - `log` loses nothing: for the input above it ends as `["asked", "fetch", "tally"]`.
#
# Replace each `...` with your code. Run the answer cell, then the check below it.


# %% answer="two-steps"
def fetch(state):
    return {"titles": [document.title for document in search_library(state["question"])], "log": ["fetch"]}


### BEGIN SOLUTION
#: class CountState(TypedDict):
#:     question: str
#:     titles: list[str]
#:     ...  # declare total and log
#:
#:
#: def tally(state):
#:     ...  # return an update with total and log
#:
#:
#: count_builder = StateGraph(CountState)
#: ...  # add two nodes, and the edges from START to END
#: counter = ...  # compile it
class CountState(TypedDict):
    question: str
    titles: list[str]
    total: int
    log: Annotated[list[str], operator.add]


def tally(state):
    return {"total": len(state["titles"]), "log": ["tally"]}


count_builder = StateGraph(CountState)
count_builder.add_node("fetch", fetch)
count_builder.add_node("tally", tally)
count_builder.add_edge(START, "fetch")
count_builder.add_edge("fetch", "tally")
count_builder.add_edge("tally", END)
counter = count_builder.compile()
### END SOLUTION

# %% check="two-steps"
check("two-steps", counter, points=3)

# %% [markdown]
# `check` runs your graph on inputs of its own and judges what happens, so any code that does the job passes.
# When something is off, it says what it ran, what it expected, what it saw and the likely cause. Run it as
# often as you like. Its card has more help, a click away, and so do these calls in any cell:
#
# | Call | What it shows |
# |---|---|
# | `hint("two-steps")` | a nudge, and a stronger one each time you run it |
# | `solution("two-steps")` | a worked answer and why it works (off if you take the course in a class) |
# | `starter("two-steps")` | the answer cell as it was at first, if you want to begin again |

# %% tags=["display-only"]
hint("two-steps")

# %% [markdown]
# ## Routing and loops
#
# A **conditional edge** chooses the next node while the graph runs. You give it a **router**: a function that
# reads the state and returns a node's name. Name a node that has already run, and you have a loop. This one
# drops words from a title until it fits in 24 characters.


# %%
class TitleState(TypedDict):
    title: str


def drop_word(state):
    return {"title": " ".join(state["title"].split()[:-1])}


def capitalise(state):
    return {"title": state["title"].upper()}


def after_drop(state) -> Literal["drop_word", "capitalise"]:
    return "drop_word" if len(state["title"]) > 24 else "capitalise"


title_builder = StateGraph(TitleState)
title_builder.add_node("drop_word", drop_word)
title_builder.add_node("capitalise", capitalise)
title_builder.add_edge(START, "drop_word")
title_builder.add_conditional_edges("drop_word", after_drop)
title_builder.add_edge("capitalise", END)
titler = title_builder.compile()

# %% tags=["display-only"]
xray(titler, run=trace(titler, {"title": "Why cities are hotter than fields"}))

# %% [markdown]
# Given a run, `xray` marks the path taken and counts the visits. Dashed arrows are the router's choices, which
# are known from the `Literal` in its signature.

# %% [markdown] predict="short-title"
# `"Bees dance"` fits already. What does the graph make of it?
#
# - [ ] `"BEES DANCE"`
#   if: "BEES DANCE"
#   why: That would need a test before the first `drop_word`. Look at where the edge from `START` leads.
# - [x] `"BEES"`
#   if: "BEES"
#   why: A router runs after its node and sees what the node has just written. So even a title that fitted has
#   lost a word before anything is tested.
# - [ ] `"Bees dance"`
#   if: "Bees dance"
#   why: Every way to `END` goes through `capitalise`, and through `drop_word` before it.
#
# value: shown[0].output["title"]

# %% tags=["display-only"]
trace(titler, {"title": "Bees dance"})

# %% [markdown]
# This loop ends because a title runs out of words. A loop that waits for a good result may wait for ever, so
# it needs a counter, and the counter needs a first value. Listing a plain key in the state does not give it
# one, as `title` shows when the input leaves it out:

# %% tags=["display-only"]
trace(titler, {})

# %% [markdown] task="loop-until"
# ### Exercise: loop-until
# *Medium · 4 points*
#
# A search service sometimes comes back empty and works a moment later. Build `retrier`, a compiled graph that
# tries again. Its input is like `{"query": "unicorns", "max_tries": 3}`, where `max_tries` is 1 or more. The
# input has no `tries`.
#
# - The node `attempt` calls `search_library(query)` **once**, writes the list that it returns to `hits`, and
#   keeps `tries` at the number of searches made so far.
# - The graph goes back to `attempt` until there are hits, or it has searched `max_tries` times.
# - Either way it ends with the node `report`, which is written for you.
#
# To see your loop give up, run `trace(retrier, {"query": "unicorns", "max_tries": 3})` in a new cell. (To add
# one, click **+** in the notebook's toolbar.)


# %% answer="loop-until"
class RetryState(TypedDict):
    query: str
    max_tries: int
    tries: int
    hits: list
    outcome: str


def report(state):
    return {"outcome": f"{'Found' if state['hits'] else 'Gave up'} on try {state['tries']}"}


### BEGIN SOLUTION
#: def attempt(state):
#:     ...  # search once, and return hits and tries
#:
#:
#: def after_attempt(state) -> Literal["attempt", "report"]:
#:     ...  # return the name of the next node
#:
#:
#: retry_builder = StateGraph(RetryState)
#: ...  # add two nodes and their edges
#: retrier = ...
def attempt(state):
    return {"hits": search_library(state["query"]), "tries": state.get("tries", 0) + 1}


def after_attempt(state) -> Literal["attempt", "report"]:
    return "report" if state["hits"] or state["tries"] >= state["max_tries"] else "attempt"


retry_builder = StateGraph(RetryState)
retry_builder.add_node("attempt", attempt)
retry_builder.add_node("report", report)
retry_builder.add_edge(START, "attempt")
retry_builder.add_conditional_edges("attempt", after_attempt)
retry_builder.add_edge("report", END)
retrier = retry_builder.compile()
### END SOLUTION

# %% check="loop-until"
check("loop-until", retrier, points=4)

# %% [markdown]
# ## A model in a node
#
# The set-up cell made `model`. Unless you ask for a real one, it is a **fake**: a LangChain chat model that
# puts its replies together from the library, at once and for free. A reply is a message, and its words are in
# `.text`.

# %% tags=["display-only"]
model.invoke("How do honeybees communicate?").text

# %% [markdown]
# A graph that holds a conversation can use `MessagesState`, LangGraph's ready-made state. It has one key,
# `messages`, with a reducer that appends new messages. A `HumanMessage` is the user's turn, and so is a bare
# string. A `SystemMessage` gives the model its instructions.
#
# There is also a shorter way to build a straight line. `add_sequence` adds each function as a node under its
# own name, or under another if you give a `(name, function)` pair, and joins them in order. You still add the
# edge from `START`. The edge to `END` is optional: a run ends when no node is next.


# %%
def add_source(state):
    documents = search_library(state["messages"][-1].text)
    return {"messages": [HumanMessage(f"Source: {documents[0] if documents else 'none'}")]}


def call_model(state):
    return {"messages": [model.invoke([SystemMessage("Summarise the source."), *state["messages"]])]}


chat_builder = StateGraph(MessagesState).add_sequence([add_source, ("answer", call_model)])
chat = chat_builder.add_edge(START, "add_source").compile()

# %% tags=["display-only"]
xray(chat)

# %% [markdown] predict="message-count"
# One message goes in. How many come out?
#
# - [ ] One: the model's reply
#   if: 1
#   why: It would be, if `messages` were a plain key. It has a reducer.
# - [x] Three
#   if: 3
#   why: The question, the source and the reply. The system message went to the model, but no node returned it,
#   so it is not in the state.
# - [ ] Four, with the system message
#   if: 4
#   why: The state gets what a node returns, not what it sends to the model.
#
# value: sum(line.startswith(("human: ", "ai: ", "system: ")) for line in printed.splitlines())

# %% tags=["display-only"]
for message in chat.invoke({"messages": ["Why are cities hotter?"]})["messages"]:
    print(f"{message.type}: {message.text}")

# %% [markdown]
# ## A real model, if you want one
#
# The whole course works on the fake. To run the lessons on a real model, save these two lines as `.env` in
# the course's folder, beside `start.py`, and run the set-up cell again:
#
# ```
# COURSE_MODEL=openai:gpt-4.1-mini
# OPENAI_API_KEY=your-key
# ```
#
# `chat_model()` then returns that model, and your provider charges for its calls. A key alone changes nothing,
# and checks always use the fake. Keep keys in `.env` and never in a notebook, which you may share one day.
#
# In a project of your own there is no `chat_model()`, and two calls do its job. `load_dotenv` copies `.env`
# into the environment, and `init_chat_model` builds a model from its name and finds the key there. This cell
# calls neither. Once you have a `.env`, change `False` to `True` to try them.

# %% tags=["display-only"]
import os

from dotenv import load_dotenv
from langchain.chat_models import init_chat_model

CALL_A_REAL_MODEL = False

if CALL_A_REAL_MODEL:
    load_dotenv()  # these settings stay until you restart the kernel
    real_model = init_chat_model(os.environ["COURSE_MODEL"])
    print(real_model.invoke("Say hello.").text)

print("The lessons are using", type(model).__name__)

# %% [markdown]
# ## Before you leave a lesson
#
# A notebook remembers everything that you have run, even code that you have since changed or deleted.

# %% [markdown] predict="redefined-node"
# This cell builds a graph and then defines its node anew. Which version runs?
#
# - [x] The old version
#   if: "the old version"
#   why: A compiled graph keeps the functions that it was built with, until you build it again.
# - [ ] The new version
#   if: "the new version"
#   why: The graph was given the function itself, not its name. The second `def` makes another function.
#
# value: shown[0]


# %% tags=["display-only"]
def sign(state):
    return {"reply": "the old version"}


signer = StateGraph(AskState).add_sequence([sign]).add_edge(START, "sign").compile()


def sign(state):
    return {"reply": "the new version"}


signer.invoke({"question": "Which version?"})["reply"]

# %% [markdown]
# What a check sees is what you have run, which is not always what is on the page. So end each lesson like this:
#
# 1. Choose **Kernel › Restart Kernel and Run All Cells**, and look at the checks.
# 2. Save with **Ctrl+S** (**Cmd+S** on a Mac).
# 3. For your progress, click **Course home** in the toolbar. To run all your notebooks afresh, as a grader
#    would, choose **File › New › Terminal** and run `course check`. (Outside JupyterLab, that is
#    `python start.py check`, in the course's folder.)
# 4. In a class, hand in the lesson's `.ipynb` file. The grader runs it from top to bottom too, so keep each
#    answer in its answer cell and leave the check cells as they are.
#
# ## When you come back
#
# Run `python start.py` again. The course opens on its home page, where **Continue** takes you to the place
# where you stopped. Your code and its old outputs are there, but the kernel is new and has run none of it. A
# cell that needs the cells above it says so, with a button that runs them. In the menus, that is
# **Run › Run All Above Selected Cell**.
#
# ## Recap
#
# - A node takes the state and returns an update. Edges set the order, and `compile()` makes it runnable.
# - A write replaces a key's value, unless the key has a reducer.
# - A router runs after its node and names the next one. Give a loop a counter, and the counter a first value.
# - `MessagesState` holds a conversation, and `add_sequence` builds a straight line.
# - `xray` draws a graph, `trace` shows a run and `check` judges an answer. These come with the course, and are
#   not part of LangGraph.
#
# **Further reading:** the [Graph API overview](https://docs.langchain.com/oss/python/langgraph/graph-api) in
# LangGraph's docs.
#
# **Next:** [01 · The monolith problem](01_monolith_problem.ipynb), where the assistant grows to fourteen nodes
# and starts to go wrong.
