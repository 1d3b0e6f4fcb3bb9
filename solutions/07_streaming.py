# %% [markdown]
# # 07 · Streaming
#
# With a real model, the assistant's research takes many seconds, and a reader who sees nothing for that long
# assumes that it has hung. `stream` reports a run while it happens. But the slow work now sits in subgraphs,
# and a boundary changes what gets reported.
#
# By the end you can follow steps, tokens and progress at any depth, and tell which node each came from.
# Allow about 45 minutes.

# %% role="setup"
# %load_ext autograder
from typing import TypedDict

from langgraph.config import get_stream_writer
from langgraph.graph import END, START, StateGraph

from autograder import audit, chat_model, check, hint, search_library, solution, starter, trace, xray

model = chat_model()

# %% [markdown]
# ## The silent middle
#
# This assistant has three levels. `research` is a child, and `digest` is a child of that child. Two nodes are
# called `write`, as happens when modules are written apart.


# %%
class DigestState(TypedDict):
    hits: list[str]
    notes: str


class ResearchState(TypedDict):
    topic: str
    hits: list[str]
    notes: str


class AssistantState(TypedDict):
    topic: str
    notes: str
    answer: str


def look_up(state):
    return {"hits": [document.text for document in search_library(state["topic"])]}


def write_notes(state):
    return {"notes": model.invoke("Summarise this:\n" + "\n".join(state["hits"][:1])).text}


def write_answer(state):
    return {"answer": model.invoke(f"Synthesize a final answer from these notes:\n{state['notes']}").text}


digest = StateGraph(DigestState).add_node("write", write_notes).add_edge(START, "write").compile()

research_builder = StateGraph(ResearchState).add_sequence([look_up, ("digest", digest)])
research = research_builder.add_edge(START, "look_up").compile()

assistant_builder = StateGraph(AssistantState).add_sequence([("research", research), ("write", write_answer)])
assistant = assistant_builder.add_edge(START, "research").compile()
question = {"topic": "sourdough"}

# %% tags=["display-only"]
xray(assistant)

# %% [markdown]
# With `stream_mode="updates"`, a graph yields a chunk `{node: what it wrote}` whenever a step finishes.
#
# **Predict:** you will often read that streaming a parent includes its children. How many chunks will there be?

# %% tags=["display-only"]
for chunk in assistant.stream(question, stream_mode="updates"):
    for node, update in chunk.items():
        print(node, "wrote", list(update))

# %% [markdown]
# Two. To the parent `research` is one step, and nothing is heard until all of it is over. Its chunk even lists
# `topic`, which no step wrote: a mounted child returns whole values, as in lesson 03.
#
# ## Namespaces
#
# Ask for the inside with `subgraphs=True`. Each item is then a pair: a **namespace**, which says which graph is
# speaking, and the chunk.
#
# **Predict:** `hits` is private to `research`. Will it be in the parent's stream?

# %% tags=["display-only"]
for namespace, chunk in assistant.stream(question, stream_mode="updates", subgraphs=True):
    for node, update in chunk.items():
        print(f"{node} wrote {list(update)}\n    in {namespace}")

# %% [markdown]
# It is. A private key stays out of the parent's *state*, not out of its stream, so choose what you pass on to a
# browser.
#
# The namespace is `()` for the outermost graph and gains a part at each boundary: the name of the node that
# holds the child, a colon, and a **task id**. Run the cell again and the ids change. Notice the order too: a
# child's steps finish before the node that holds them.
#
# **Predict:** a wrapper calls the same child twice in one step. How will the two calls be told apart?


# %%
def two_digests(state):
    hits = look_up(state)["hits"]
    first, second = digest.invoke({"hits": hits[:1]}), digest.invoke({"hits": hits[1:]})
    return {"notes": first["notes"] + "\n" + second["notes"]}


thorough = StateGraph(AssistantState).add_node(two_digests).add_edge(START, "two_digests").compile()

# %% tags=["display-only"]
for namespace, chunk in thorough.stream(question, stream_mode="updates", subgraphs=True):
    print(list(chunk), "in", namespace)

# %% [markdown]
# A wrapped child streams just as a mounted one does, although the wrapper says `invoke`. The second call adds a
# part that is only a counter, so not every part of a namespace is a node.

# %% [markdown] task="who-spoke"
# ### Exercise: who-spoke
# *Easy · 4 points*
#
# Namespaces are no use in a log, since they differ on every run. Write `who_spoke(graph, input)`. It streams the
# graph and returns a list with a pair `(path, node)` for every step that finishes, at any depth, in the order
# of the stream. `path` is a tuple of the nodes around that step, outermost first, with no ids and no counters.
# A node that runs twice is listed twice, and a node may have any name, even `"2024"`. For `assistant` the list is:
#
# ```python
# [(("research",), "look_up"), (("research", "digest"), "write"), (("research",), "digest"),
#  ((), "research"), ((), "write")]
# ```


# %% answer="who-spoke"
def who_spoke(graph, input):
    ### BEGIN SOLUTION
    #: ...  # stream the updates, and turn each namespace into a path
    steps = []
    for namespace, chunk in graph.stream(input, stream_mode="updates", subgraphs=True):
        path = tuple(part.split(":")[0] for part in namespace if not part.isdigit())
        steps += [(path, node) for node in chunk]
    return steps
    ### END SOLUTION


# %% check="who-spoke"
check("who-spoke", who_spoke, points=4)

# %% [markdown]
# ## Tokens
#
# `stream_mode="messages"` yields `(token, metadata)` while a model writes, even though the node calls
# `model.invoke`. The metadata names the node.
#
# **Predict:** both `write` nodes call the model. Whose tokens arrive without `subgraphs=True`?

# %% tags=["display-only"]
for token, _ in assistant.stream(question, stream_mode="messages"):
    print(token.text, end="|")

# %% [markdown]
# Only those of the final answer. Tokens stop at a boundary just as updates do. So add `subgraphs=True`, and
# pick the node that you want by its name, as most examples do.
#
# **Predict:** we want the notes, which `write` produces. What do we get?

# %% tags=["display-only"]
for _, (token, metadata) in assistant.stream(question, stream_mode="messages", subgraphs=True):
    if metadata["langgraph_node"] == "write":
        print(token.text, end="")

# %% [markdown]
# The notes, with the final answer glued on. A node's name is unique only within its own graph; it takes the
# namespace as well to say which `write` you mean.
#
# ## Async
#
# A server streams to many readers at once, so its nodes are often `async`.
#
# **Predict:** one node of the child becomes async, and the parent has none. Does `stream` still work?


# %%
async def write_notes_async(state):
    reply = await model.ainvoke(f"Summarise what is known about {state['topic']}.")
    return {"notes": reply.text}


async_research = (
    StateGraph(ResearchState).add_node("write", write_notes_async).add_edge(START, "write").compile()
)
served = StateGraph(AssistantState).add_node("research", async_research).add_edge(START, "research").compile()

# %% tags=["display-only"]
try:
    list(served.stream(question))
except TypeError as error:
    print("TypeError:", str(error).splitlines()[0])

# %% [markdown]
# No: one async node, however deep, makes the whole run async. Use `astream`, which takes the same arguments,
# with `async for`. An `async def` with `yield` in it is an **async generator**: its caller gets each item as
# it comes. A notebook lets you write `async for` and `await` straight in a cell; in a script they go in a
# function that you give to `asyncio.run`.


# %% tags=["display-only"]
async def finished_nodes(graph, input):
    async for _, chunk in graph.astream(input, stream_mode="updates", subgraphs=True):
        for node in chunk:
            yield node


async for node in finished_nodes(served, question):
    print(node)

# %% [markdown] task="inner-tokens"
# ### Exercise: inner-tokens
# *Medium · 5 points*
#
# Write the async generator `tokens_from(graph, input, path)`. It runs any graph, async nodes included, and yields
# the text of each token that one node's model writes, as soon as it arrives.
#
# `path` is a tuple of node names from the outside in, and its last name is the node itself. In `assistant`,
# `("research", "digest", "write")` writes the notes and `("write",)` the answer. Yield nothing from any other
# node, whatever it is called. A node may have any name, even `"2024"`. If a wrapper calls a child twice, both calls
# count. To try it:
#
# ```python
# async for text in tokens_from(assistant, question, ("research", "digest", "write")):
#     print(text, end="|")
# ```


# %% answer="inner-tokens"
async def tokens_from(graph, input, path):
    ### BEGIN SOLUTION
    async for namespace, (token, metadata) in graph.astream(input, stream_mode="messages", subgraphs=True):
        around = [part.split(":")[0] for part in namespace if not part.isdigit()]
        if (*around, metadata["langgraph_node"]) == path:
            yield token.text
    ### END SOLUTION


# %% check="inner-tokens"
check("inner-tokens", tokens_from, points=5)

# %% [markdown]
# ## Events of your own
#
# A long step that calls no model is silent in both modes. It can speak for itself: inside a node,
# `get_stream_writer()` gives a function, and whatever you pass to that appears in `stream_mode="custom"`.
#
# **Predict:** these events are sent on purpose. Do they cross the boundary unasked?


# %%
def look_up_aloud(state):
    tell = get_stream_writer()
    tell(f"Searching for {state['topic']}")
    return look_up(state)


talker = StateGraph(ResearchState).add_node(look_up_aloud).add_edge(START, "look_up_aloud").compile()
listener = StateGraph(AssistantState).add_node("research", talker).add_edge(START, "research").compile()

# %% tags=["display-only"]
print("the child alone:", list(talker.stream(question, stream_mode="custom")))
print("the parent:     ", list(listener.stream(question, stream_mode="custom")))
print("subgraphs=True: ", list(listener.stream(question, stream_mode="custom", subgraphs=True)))

# %% [markdown]
# They do not, and nothing warns you: without `subgraphs=True` you hear only the nodes of the graph that you
# stream. There is a second way to lose them.
#
# **Predict:** this wrapper hands the child a config of its own, with a `thread_id`: the name under which a
# run is saved. We do pass `subgraphs=True`. What arrives?


# %% tags=["display-only"]
def on_its_own_thread(state):
    talker.invoke({"topic": state["topic"]}, {"configurable": {"thread_id": "research"}})


deaf = StateGraph(AssistantState).add_node(on_its_own_thread).add_edge(START, "on_its_own_thread").compile()
list(deaf.stream(question, stream_mode="custom", subgraphs=True))

# %% [markdown]
# Nothing. The child's link to its parent travels in the config, and a new `thread_id` **detaches** it: it
# becomes a run of its own. Call a child with no config, and LangGraph passes the right one for you.
#
# ## Several modes at once
#
# Give `stream_mode` a list, and each item becomes `(mode, chunk)`. The mode `"values"` is the whole state, at
# the start and after each step, so its last chunk is the result.

# %% tags=["display-only"]
for mode, chunk in talker.stream(question, stream_mode=["custom", "values"]):
    print(f"{mode:7}", chunk if mode == "custom" else list(chunk))

# %% [markdown]
# So an item changes shape with the arguments. With `version="v2"` it is always a dict, with the mode in
# `type`, the namespace in `ns` and the chunk in `data`:

# %% tags=["display-only"]
list(listener.stream(question, stream_mode="custom", subgraphs=True, version="v2"))

# %% [markdown] task="progress-events"
# ### Exercise: progress-events
# *Hard · 5 points*
#
# A web page shows a progress bar while the assistant surveys the library. Its code is not yours to change, and
# it does **not** pass `subgraphs=True`:
#
# ```python
# for event in surveyor.stream({"topics": ["sourdough", "honeybees"]}, stream_mode="custom"):
#     print(event)  # {"done": 1, "total": 2}, then {"done": 2, "total": 2}
# ```
#
# Build `surveyor`, a compiled graph whose node `survey` runs a subgraph.
#
# - The subgraph takes `topics` and calls `search_library` once for each, in order. After each search it sends an
#   event like those above. It does so when it is streamed alone, too.
# - The page gets every event once, as it happens. If the third search raises, it has already had two events.
# - The result of `surveyor` holds `counts`: a list of how many documents each topic found. With no topics it
#   is empty.


# %% answer="progress-events"
class SurveyState(TypedDict):
    topics: list[str]
    counts: list[int]


### BEGIN SOLUTION
#: surveyor = ...
def count_sources(state):
    tell, counts = get_stream_writer(), []
    for topic in state["topics"]:
        counts.append(len(search_library(topic)))
        tell({"done": len(counts), "total": len(state["topics"])})
    return {"counts": counts}


counter = StateGraph(SurveyState).add_node(count_sources).add_edge(START, "count_sources").compile()


def survey(state):
    relay = get_stream_writer()  # the parent's writer, since this is a node of the parent
    for mode, chunk in counter.stream({"topics": state["topics"]}, stream_mode=["custom", "values"]):
        if mode == "custom":
            relay(chunk)
        else:
            latest = chunk
    return {"counts": latest["counts"]}


surveyor = StateGraph(SurveyState).add_node(survey).add_edge(START, "survey").compile()
### END SOLUTION

# %% check="progress-events"
check("progress-events", surveyor, points=5)

# %% [markdown]
# ## Recap
#
# | To follow | `stream_mode` | A chunk is |
# |---|---|---|
# | steps | `"updates"` | `{node: what it wrote}` |
# | the state | `"values"` | all of it |
# | a model's words | `"messages"` | `(token, metadata)` |
# | your own events | `"custom"` | what you gave the writer |
#
# - A child is heard only with `subgraphs=True`, which shows its private keys too, or through a wrapper that
#   streams it and passes its events on.
# - Identify a node by its path. Take the task ids and counters out of the namespace first.
# - One async node anywhere calls for `astream`.
# - A new `thread_id` detaches a child, and its events with it.
#
# **Further reading:** [Streaming](https://docs.langchain.com/oss/python/langgraph/streaming) in LangGraph's docs.
#
# **Next:** [08 · Persistence](08_persistence.ipynb), where a child stops to ask a person, and carries on later.
