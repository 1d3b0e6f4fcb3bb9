# %% [markdown]
# # 00 · Start here
#
# LangGraph is a Python library for programs that work in steps, such as an assistant that searches and then
# calls a language model. The steps and their connections form a **graph**.
#
# In this course you build a research assistant. When it becomes too large for one graph, you split it into
# **subgraphs**: smaller graphs that you can test, reuse and debug one at a time. You need to know Python. You
# need no API key and no network.
#
# This lesson teaches the basics, and the tools that draw and check your work. By the end you can build a graph
# that has a loop, and a graph that calls a model. Allow about 40 minutes.
#
# This page is a **notebook**, made of text cells and code cells. Click the code cell below and press
# **Shift+Enter**. This runs the cell in a Python process called the **kernel**, and moves to the next cell.
# Every lesson begins with a set-up cell like this one, which imports what the lesson needs. Run each code cell
# when you reach it.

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
# Every graph has three parts:
#
# - The **state** is a dict that all the steps share. Its **schema** is a class that lists its keys. We write
#   it as a `TypedDict`, with the name and the type of each key.
# - A **node** is one step. It is a function that takes the state and returns an **update**: a dict with only
#   the keys that it wants to change. We say that the node **writes** those keys.
# - An **edge** says which node runs next. `START` and `END` mark where a run begins and ends.
#
# You add the nodes and edges to a `StateGraph`, which is called the **builder**. Its `compile()` method then
# returns a graph that can run.
#
# Here is the first version of the assistant. One node finds a fact, and another writes the reply. The course's
# `search_library` searches a small library on five topics: tidal power, honeybees, sleep and memory, sourdough
# bread, and urban heat. It returns a list of documents, each with an `id`, a `title` and a `text`. As a
# string, a document looks like `[id] title: text`.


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
# A picture is the quickest way to see whether the edges are right. The course's `xray` draws a graph:

# %% tags=["display-only"]
xray(asker)

# %% [markdown]
# To run a graph, call its `invoke` method with the first values of the state.
#
# Lessons often ask you to predict a result, because this tests what you have understood. Click a choice to see
# whether it is right, and why. If it is wrong, try another. Predictions give no points.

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
# `invoke` gives only the end result. To see each step, use the course's `trace`. It runs the graph in the same
# way, and shows the update from each node.

# %% tags=["display-only"]
trace(asker, {"question": "Do naps help memory?"})

# %% [markdown]
# ## Reducers
#
# What happens when two nodes write the same key? It depends on the schema. The next graph has two lists, and
# its nodes treat them in the same way. `plain` is declared as an ordinary list. `reduced` has something extra
# in its declaration.

# %% [markdown] predict="two-lists"
# Both lists start as `["sleep"]`. The first node writes `["tides"]` to each, and the second writes `["bees"]`.
# What is `plain` at the end?
#
# - [ ] `["sleep", "tides", "bees"]`
#   if: ["sleep", "tides", "bees"]
#   why: That is the value of `reduced`. A key does not collect its writes just because it is a list.
# - [x] `["bees"]`
#   if: ["bees"]
#   why: Each write to a plain key replaces its value, even if the value is a list. Only the last write stays.
# - [ ] `["tides", "bees"]`
#   if: ["tides", "bees"]
#   why: LangGraph treats every write to a key in the same way. If the first write removes `"sleep"`, what does
#   the second write do?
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
# `Annotated[list[str], operator.add]` means "a list of strings, with the reducer `operator.add`". A **reducer**
# is a function that combines a key's old value with the value that a node writes. `operator.add` is Python's
# `+`, so the key becomes `old + written`. A node therefore returns only the items that it adds. We call a key
# with no reducer a **plain** key.
#
# Now it is your turn. An exercise has three cells: the task, your answer and a check. First run the answer and
# the check without changing them. The check then says that the exercise is not attempted, and lists what
# it will test.

# %% [markdown] task="two-steps"
# ### Exercise: two-steps
# *Easy · 3 points*
#
# Build `counter`, a compiled graph that runs the node `fetch` and then the node `tally` ("to tally" means "to
# count"). Its input looks like `{"question": "Why do bees dance?", "log": ["asked"]}`. The `log` may be empty.
#
# - `fetch` is written for you. It writes `titles`, and adds `"fetch"` to `log`.
# - `tally` writes `total`, the number of titles, and adds `"tally"` to `log`.
# - `log` keeps all its entries. For the input above, it ends as `["asked", "fetch", "tally"]`.
#
# Replace each `...` with your code, which may take several lines. Run the answer cell, then the check below it.
# After each change, run both again.


# %% answer="two-steps"
def fetch(state):
    documents = search_library(state["question"])
    return {"titles": [document.title for document in documents], "log": ["fetch"]}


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
# `check` runs your graph on several new inputs and looks at what happens, so any code that does the task passes.
# Run it as often as you like.
#
# The result is a **card** with a list of tests. You get points for each test that passes. For a test that
# fails, the card says what it ran, what it expected, what it saw, and the likely cause. Often it also lets you
# go through that run step by step.
#
# There are three kinds of help, and none costs points. Click one at the bottom of the card, or run its call in
# any code cell:
#
# | On the card | In a cell | What you get |
# |---|---|---|
# | Hint 1, then Hint 2… | `hint("two-steps")` | a small hint first, and a larger one each time |
# | The starter | `starter("two-steps")` | the original answer cell, to begin again |
# | The worked answer | `solution("two-steps")` | a full answer, and why it works |
#
# The worked answer is not available in work that a teacher grades.

# %% tags=["display-only"]
hint("two-steps")

# %% [markdown]
# ## Routing and loops
#
# Sometimes the next step depends on the state. A **conditional edge** chooses the next node while the graph
# runs. You give it a **router**: a function that reads the state and returns the name of a node. If that node
# has already run, the graph has a **loop**. `add_conditional_edges` takes the node that the edge starts from,
# and then the router.
#
# This graph removes words from the end of a title until the title has at most 24 characters. Its router is
# `after_drop`. `Literal[...]` is a Python type that lists the allowed values. As the router's return type, it
# tells LangGraph where the edge can lead, so that a picture can show it. The graph also runs without it.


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

# %% [markdown]
# To see which way a run went, give its trace to `xray`. The path is green, and `×2` means that a node ran
# twice. The dashed arrows are the router's choices.

# %% tags=["display-only"]
xray(titler, run=trace(titler, {"title": "Why cities are hotter than fields"}))

# %% [markdown] predict="short-title"
# `"Bees dance"` is already short enough. What is the title at the end of the run?
#
# - [ ] `"BEES DANCE"`
#   if: "BEES DANCE"
#   why: That would need a test before the first `drop_word`. Look at where the edge from `START` leads.
# - [x] `"BEES"`
#   if: "BEES"
#   why: A router runs after its node, and sees what the node has just written. So `drop_word` removes one word
#   before the length is tested for the first time.
# - [ ] `"Bees dance"`
#   if: "Bees dance"
#   why: Every path to `END` goes through `capitalise`, which changes the title to capital letters.
#
# value: shown[0].output["title"]

# %% tags=["display-only"]
trace(titler, {"title": "Bees dance"})

# %% [markdown]
# ## A key with no value yet
#
# That loop always ends, because the title gets shorter each time. A loop that waits for a good result may never
# end. It needs a counter, so that it can stop after some number of tries.
#
# But a counter needs a first value, and the schema does not give it one. A plain key is missing from the state
# until the input or a node writes it. Here the input has no `title`, so `state["title"]` raises a `KeyError`.
# `trace` shows the error at the node where it happened:

# %% tags=["display-only"]
trace(titler, {})

# %% [markdown]
# To read a key that may be missing, use the dict method `get`. `state.get("visits", 0)` returns the value of
# `visits` if there is one, and the **default** `0` if there is none. So the node in the next cell can count
# from its first visit.
#
# A list with the reducer `operator.add` needs no default, because it starts as `[]`. The next cell's last line
# shows this.


# %% tags=["display-only"]
class VisitState(TypedDict):
    visits: int


def count_visit(state):
    return {"visits": state.get("visits", 0) + 1}


visit_builder = StateGraph(VisitState)
visit_builder.add_node("count_visit", count_visit)
visit_builder.add_edge(START, "count_visit")
visit_builder.add_edge("count_visit", END)
visitor = visit_builder.compile()

print("with no value:", visitor.invoke({}))
print("with a value: ", visitor.invoke({"visits": 4}))
print("[] + two writes:", reader.invoke({})["reduced"])

# %% [markdown] task="loop-until"
# ### Exercise: loop-until
# *Medium · 4 points*
#
# A search service sometimes returns an empty list, and works a moment later. Build `retrier`, a compiled graph
# that tries again. Its input looks like `{"query": "unicorns", "max_tries": 3}`, where `max_tries` is 1 or
# more. The input has no `tries`.
#
# - Each time the node `attempt` runs, it calls `search_library` **once**, with the state's `query`. It writes the
#   returned list to `hits`, and the number of searches made so far to `tries`.
# - If `hits` is empty and `tries` is less than `max_tries`, the graph goes back to `attempt`.
# - Otherwise it ends with the node `report`, which is written for you.
#
# The library has nothing on unicorns. To see your loop stop at its limit, run
# `trace(retrier, {"query": "unicorns", "max_tries": 3})` in a new cell. To add a cell, click **+** in the
# notebook's toolbar. The check also tries a search that fails first and works later.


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
# The set-up cell made `model`, a **chat model**: you send it text or messages, and it replies with a message.
# This one is a **fake**. You call it like any chat model of LangChain, the library that LangGraph uses for
# models. But it builds its replies from the course's documents, so it is fast and free.
#
# The words of a message are in its `.text`:

# %% tags=["display-only"]
model.invoke("How do honeybees communicate?").text

# %% [markdown]
# A conversation is a list of messages, of three main types:
#
# - A `HumanMessage` comes from the user. A plain string in the list counts as one too.
# - An `AIMessage` is a reply from the model.
# - A `SystemMessage` gives the model its instructions.
#
# A message's `.type` says which it is: `"human"`, `"ai"` or `"system"`.
#
# LangGraph has a schema for conversations, `MessagesState`. It has one key, `messages`, with a reducer that
# adds new messages to the end. The reducer also turns a plain string into a `HumanMessage`.
#
# In the next graph, one node adds a document to the conversation. The other sends
# the model an instruction, followed by the whole conversation. What you send to a model is called a **prompt**.
# The second node is named `answer`, and its function is
# `call_model`.
#
# The cell also shows a shorter way to build a graph:
#
# - `add_sequence` adds several nodes and connects them in order. Each node gets the name of its function. For
#   another name, give a pair: `("name", function)`.
# - You still add the edge from `START`. The edge to `END` is optional, because a run ends when no node is next.
# - Each `add_` method returns the builder, so you can write the next call directly after it.


# %%
def add_source(state):
    documents = search_library(state["messages"][-1].text)  # [-1] is the last message
    return {"messages": [HumanMessage(f"Source: {documents[0] if documents else 'none'}")]}


def call_model(state):
    # The * puts each message of the conversation into this new list.
    prompt = [SystemMessage("Summarise the source."), *state["messages"]]
    return {"messages": [model.invoke(prompt)]}


chat_builder = StateGraph(MessagesState).add_sequence([add_source, ("answer", call_model)])
chat = chat_builder.add_edge(START, "add_source").compile()

# %% tags=["display-only"]
xray(chat)

# %% [markdown] predict="message-count"
# The input has one message. How many messages does the result have?
#
# - [ ] One: the model's reply
#   if: 1
#   why: That would be right if `messages` were a plain key. But it has a reducer.
# - [x] Three
#   if: 3
#   why: They are the question, the source and the reply. The system message went to the model, but no node
#   returned it, so it is not in the state.
# - [ ] Four, with the system message
#   if: 4
#   why: The state gets what a node returns, not what the node sends to the model.
#
# value: sum(line.startswith(("human: ", "ai: ", "system: ")) for line in printed.splitlines())

# %% tags=["display-only"]
for message in chat.invoke({"messages": ["Why are cities hotter?"]})["messages"]:
    print(f"{message.type}: {message.text}")

# %% [markdown]
# ## A real model (optional)
#
# The whole course works with the fake model. To use a real one, you need an **API key**, which is a password
# from the model's **provider**, the company that runs it. In a text editor, save these two lines as a file named `.env`, in the course's
# main folder, next to the file `start.py` that starts the course. Then run the set-up cell again.
#
# ```
# COURSE_MODEL=openai:gpt-4.1-mini
# OPENAI_API_KEY=your-key
# ```
#
# `chat_model()` now returns that model, and your provider charges you for its calls. Checks always use the fake.
# To go back to the fake in the lessons too, write `COURSE_MODEL=fake`, choose **Kernel › Restart Kernel**, and
# run the cells again. Never put a key in a notebook, because you may share the notebook later.
#
# Your own projects will not have `chat_model()`. Two calls do the same job. `load_dotenv` copies the lines of
# `.env` into **environment variables**, which are named settings of a running program.
# `init_chat_model` builds a model from its name, and reads the key from those
# variables. When you have a `.env`, you can try them: change `False` to `True` in this cell.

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
# In a notebook you often change code and run it again. This can give surprising results.

# %% [markdown] predict="redefined-node"
# This cell builds a graph, and then defines the node's function a second time. Which version does the graph run?
#
# - [x] The old version
#   if: "the old version"
#   why: A compiled graph keeps the functions that it was built with. After you change a node, run the code that
#   builds the graph again.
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
# The kernel keeps what you have run, even code that you later changed or deleted. A check tests what is in the
# kernel, which is not always what is on the page. So end each lesson like this:
#
# 1. Choose **Kernel › Restart Kernel and Run All Cells**, and look at the checks again.
# 2. Click **Course home** in the notebook's toolbar. This saves your notebook and opens the home page, which
#    shows your points and marks each exercise: ✓ passed, ✗ not yet, ✎ edited but not checked, ○ not begun.
#
# The home page shows the results of your last checks. To run all your saved notebooks from the top, as a teacher
# does, choose **File › New › Terminal** and type `course check`. Outside JupyterLab, the same command is
# `python start.py check`.
#
# **If a teacher grades your work,** hand in the lesson's `.ipynb` file. It is in the folder `work`, under the assignment's name.
# Keep each answer in its answer cell. `course check` shows your score before you hand in, except for tests
# that only the teacher has, and answers that the teacher reads and grades.
#
# ## When you come back
#
# 1. Run `python start.py` again. The course opens on its home page.
# 2. Click **Continue** to go to the place where you stopped.
# 3. Your code and its old outputs are there, but the kernel is new and has run nothing. Click the cell where
#    you want to work, and choose **Run › Run All Above Selected Cell**. If you forget this, a cell that needs
#    the cells above tells you, and shows a button that runs them.
#
# ## Recap
#
# - A node takes the state and returns an update. Edges set the order. `compile()` makes a graph that can run.
# - A write replaces a key's value, unless the key has a reducer.
# - A router runs after its node, and names the next node.
# - A plain key is missing until something writes it. Read a loop's counter with `state.get("key", 0)`.
# - `MessagesState` holds a conversation. `add_sequence` adds nodes that run one after another.
# - `xray` draws a graph, `trace` shows a run, and `check` tests an answer. These belong to the course, not to
#   LangGraph.
#
# **Further reading:** the [Graph API overview](https://docs.langchain.com/oss/python/langgraph/graph-api) in
# LangGraph's docs.
#
# **Practice:** from lesson 02 on, the [practice notebook](practice.ipynb) has a new subgraph problem for you
# each time. The home page links to it, and shows which topics to repeat.
#
# **Next:** [01 · The monolith problem](01_monolith_problem.ipynb), where the assistant grows to fourteen nodes
# and starts to give wrong answers.
