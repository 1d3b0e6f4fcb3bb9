# %% [markdown]
# # 07 · Streaming
#
# With a real model, the assistant's research takes many seconds. A user who sees nothing for that long thinks that
# the program has stopped. `invoke` returns only at the end, but `stream` reports on a run while it happens. The slow
# work is now inside subgraphs, and that changes what `stream` reports.
#
# By the end you can stream steps, a model's words and your own progress events from any level, and tell which node
# each came from. Allow about 50 minutes.

# %% role="setup"
# %load_ext autograder
from typing import TypedDict

from langgraph.config import get_stream_writer
from langgraph.graph import END, START, StateGraph

from autograder import chat_model, search_library
from autograder import audit, check, hint, solution, starter, trace, xray

model = chat_model()

# %% [markdown]
# ## Streaming steps
#
# We need a graph with several levels. In this assistant, `research` is a child, and `digest` is a child of that
# child. Two nodes have the name `write`, which often happens when different people write the modules.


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
    prompt = f"Synthesize a final answer from these notes:\n{state['notes']}"
    return {"answer": model.invoke(prompt).text}


digest_builder = StateGraph(DigestState).add_node("write", write_notes)
digest = digest_builder.add_edge(START, "write").compile()

research_builder = StateGraph(ResearchState).add_sequence([look_up, ("digest", digest)])
research = research_builder.add_edge(START, "look_up").compile()

assistant_builder = StateGraph(AssistantState)
assistant_builder.add_sequence([("research", research), ("write", write_answer)])
assistant = assistant_builder.add_edge(START, "research").compile()
question = {"topic": "sourdough"}

# %% tags=["display-only"]
xray(assistant)

# %% [markdown]
# `stream` takes the same input as `invoke`, and you read it with a `for` loop. Each item is called a **chunk**.
# Two arguments say what the chunks are like:
#
# - `stream_mode` chooses what is reported. `"updates"` gives a chunk each time a node finishes.
# - `version="v2"` chooses the format that LangGraph's docs recommend. Always pass it: it is not the default.
#
# Start with `digest`, which has one node and no child:

# %% tags=["display-only"]
hits = look_up(question)
list(digest.stream(hits, stream_mode="updates", version="v2"))

# %% [markdown]
# Every chunk is a dict with these keys:
#
# | Key | Holds |
# |---|---|
# | `"type"` | the stream mode |
# | `"ns"` | the **namespace**, which says which graph sent the chunk. `()` is the graph that you are streaming |
# | `"data"` | the content. For `"updates"`, it is `{node: what the node wrote}` |

# %% [markdown] predict="parent-chunks"
# Now stream the whole `assistant`. It has five nodes, on three levels. How many chunks arrive?
#
# - [x] 2
#   if: 2
#   why: By default, a stream reports only the nodes of the graph that you stream. `research` is one node, so nothing arrives until all of it has finished.
# - [ ] 3
#   if: 3
#   why: Three nodes are plain functions. But a node that holds a child is reported like any other node.
# - [ ] 5
#   if: 5
#   why: That assumes that the stream of a parent includes its children. Does anything in the call ask for that?
#
# value: len(printed.splitlines())

# %% tags=["display-only"]
for chunk in assistant.stream(question, stream_mode="updates", version="v2"):
    for node, update in chunk["data"].items():
        print(node, "wrote", list(update))

# %% [markdown]
# The chunk for `research` also lists `topic`, which no node wrote. As in lesson 03, a mounted child returns every
# output key that has a value.
#
# ## Streaming from inside a child
#
# To get the chunks of the children too, pass `subgraphs=True`.

# %% [markdown] predict="private-in-stream"
# `hits` is a private key of `research`: the parent's state does not have it. With `subgraphs=True`, does it appear
# in the stream?
#
# - [ ] No, private keys are removed
#   if: False
#   why: They are removed from what the child returns to the parent. Does a chunk pass through the parent's state?
# - [x] Yes
#   if: True
#   why: A private key stays out of the parent's state, but not out of its stream. So do not send every chunk to a user without looking at it.
#
# value: "'hits'" in printed

# %% tags=["display-only"]
for chunk in assistant.stream(question, stream_mode="updates", subgraphs=True, version="v2"):
    for node, update in chunk["data"].items():
        print(node, "wrote", list(update))
        print("   ", chunk["ns"])

# %% [markdown]
# Look at the namespaces. Here each is a tuple with one part for each boundary. A part is the name of the node that
# holds the child, then a colon, then a **task id**, which identifies one run of that node. Run the cell again, and
# the ids change. Notice the order too: a child's nodes finish before the node that holds the child.
#
# A child that a wrapper calls with `invoke` is streamed in the same way. The next wrapper calls one child twice.


# %%
def two_digests(state):
    hits = look_up(state)["hits"]
    first, second = digest.invoke({"hits": hits[:1]}), digest.invoke({"hits": hits[1:]})
    return {"notes": first["notes"] + "\n" + second["notes"]}


thorough_builder = StateGraph(AssistantState).add_node(two_digests)
thorough = thorough_builder.add_edge(START, "two_digests").compile()

# %% [markdown] predict="two-calls"
# Both calls happen in one run of the node `two_digests`. How do their namespaces differ?
#
# - [ ] They do not differ
#   if: [True, 0]
#   why: LangGraph uses the namespace to keep the two calls apart, so something must differ.
# - [ ] They have different task ids
#   if: [False, 0]
#   why: A task id belongs to one run of a node, and `two_digests` runs only once.
# - [x] The second has one more part
#   if: [True, 1]
#   why: The second call adds the part `'1'`, a third would add `'2'`, and so on. Such a part counts the calls. It is not a node.
#
# value: [chunks[0]["ns"][0] == chunks[1]["ns"][0], len(chunks[1]["ns"]) - len(chunks[0]["ns"])]

# %% tags=["display-only"]
chunks = list(thorough.stream(question, stream_mode="updates", subgraphs=True, version="v2"))
for chunk in chunks:
    print(list(chunk["data"]), "in", chunk["ns"])

# %% [markdown]
# A part that has only digits, with no colon and no id, is a **counter**: it counts a wrapper's calls. The
# string method `.isdigit()` tests for that. A counter comes directly after its wrapper's part. So if the child has
# children too, the counter is in the middle of their namespaces.

# %% [markdown] task="who-spoke"
# ### Exercise: who-spoke
# *Easy · 4 points*
#
# Namespaces are hard to use in a log, because the ids differ on every run. Write `who_spoke(graph, input)`. It streams
# the graph, and returns a list with a pair `(path, node)` for every node that finishes, at any level, in the order
# of the stream.
#
# - `path` is a tuple of the names of the nodes that contain that node, from the outside in. It has no ids and no
#   counters.
# - A wrapper contains the nodes of the child that it calls.
# - A node that runs twice is listed twice. A node that writes nothing also sends a chunk, with `None` as its
#   update, and is listed too.
# - A node may have any name, even `"2024"`. LangGraph does not allow a colon in a name.
#
# For `assistant` the list is:
#
# ```python
# [
#     (("research",), "look_up"),
#     (("research", "digest"), "write"),
#     (("research",), "digest"),
#     ((), "research"),
#     ((), "write"),
# ]
# ```


# %% answer="who-spoke"
def who_spoke(graph, input):
    ### BEGIN SOLUTION
    #: ...  # stream the updates, and turn each namespace into a path
    steps = []
    for chunk in graph.stream(input, stream_mode="updates", subgraphs=True, version="v2"):
        path = tuple(part.split(":")[0] for part in chunk["ns"] if not part.isdigit())
        steps += [(path, node) for node in chunk["data"]]
    return steps
    ### END SOLUTION


# %% check="who-spoke"
check("who-spoke", who_spoke, points=4)

# %% [markdown]
# ## Streaming a model's words
#
# A model writes its reply in small pieces, called **tokens**. `stream_mode="messages"` gives a chunk for each token,
# even if the node calls `model.invoke`. The chunk's `"data"` is a pair `(token, metadata)`. `token.text` is the piece
# of text. `metadata` is a dict of facts about the token: `metadata["langgraph_node"]` is the name of the node that called the model.
#
# As with updates, you get a child's tokens only with `subgraphs=True`. Without it, only the final answer arrives:

# %% tags=["display-only"]
for chunk in assistant.stream(question, stream_mode="messages", version="v2"):
    token, metadata = chunk["data"]
    print(token.text, end="|")

# %% [markdown] predict="same-name"
# We want to show only the notes, which the node `write` in `digest` produces. So we add `subgraphs=True`, and keep
# the tokens whose node is called `write`. What is printed?
#
# - [ ] Only the notes
#   if: [True, False]
#   why: Look at the diagram again. How many nodes have that name?
# - [x] The notes, and then the final answer
#   if: [True, True]
#   why: Both nodes are called `write`. A name is unique only inside its own graph.
# - [ ] Only the final answer
#   if: [False, True]
#   why: That was so without `subgraphs=True`. Now the child's tokens arrive too.
#
# value: [assistant.invoke(question)[key] in printed for key in ("notes", "answer")]

# %% tags=["display-only"]
for chunk in assistant.stream(question, stream_mode="messages", subgraphs=True, version="v2"):
    token, metadata = chunk["data"]
    if metadata["langgraph_node"] == "write":
        print(token.text, end="")

# %% [markdown]
# To identify a node, use the chunk's namespace together with the node's name. The namespace lists only the nodes
# that contain it, and not the node itself. Here are both, for the first token:

# %% tags=["display-only"]
chunks = assistant.stream(question, stream_mode="messages", subgraphs=True, version="v2")
chunk, *others = chunks  # the first chunk, and a list of the others
print("namespace:", *chunk["ns"], sep="\n  ")
print("node:", chunk["data"][1]["langgraph_node"])

# %% [markdown]
# ## Async nodes
#
# A web server streams to many users at once. So its nodes are often **async**: while one waits for a model, Python
# can do other work. You define such a function with `async def`. Inside it, `await` waits for a slow call, such as
# `model.ainvoke`, the async form of `model.invoke`.
#
# Below, the child has one async node. The parent `served` has no async code of its own.


# %%
async def write_notes_async(state):
    reply = await model.ainvoke(f"Summarise what is known about {state['topic']}.")
    return {"notes": reply.text}


async_builder = StateGraph(ResearchState).add_node("write", write_notes_async)
async_research = async_builder.add_edge(START, "write").compile()

served_builder = StateGraph(AssistantState).add_node("research", async_research)
served = served_builder.add_edge(START, "research").compile()

# %% [markdown] predict="async-child"
# Does `served.stream(...)` work?
#
# - [ ] Yes, because the parent is not async
#   if: False
#   why: `stream` runs the child in the same way as the parent, without `await`. Can the child's node run like that?
# - [x] No, it raises an error
#   if: True
#   why: One async node, at any level, means that the whole graph must be run with `ainvoke` or `astream`.
#
# value: "TypeError" in printed

# %% tags=["display-only"]
try:
    print(list(served.stream(question, stream_mode="updates", version="v2")))
except Exception as error:
    print(f"{type(error).__name__}:", str(error).splitlines()[0])

# %% [markdown]
# `astream` is the async form of `stream`. It takes the same arguments, and you read it with `async for`. It runs
# plain nodes too.
#
# To pass items on as they arrive, write an **async generator**: an `async def` function that uses `yield` instead of
# `return`. Each `yield` gives one item to the caller, and then the function continues. The caller reads it with
# `async for` too.
#
# In a notebook you can write `async for` and `await` directly in a cell. In a script, they must be inside an
# `async def` function, which you start with `asyncio.run`.


# %% tags=["display-only"]
async def finished_nodes(graph, input):
    chunks = graph.astream(input, stream_mode="updates", subgraphs=True, version="v2")
    async for chunk in chunks:
        for node in chunk["data"]:
            yield node


async for node in finished_nodes(served, question):
    print(node)

# %% [markdown] task="inner-tokens"
# ### Exercise: inner-tokens
# *Medium · 5 points*
#
# Write the async generator `tokens_from(graph, input, path)`. It runs any graph, also one with async nodes. It
# yields the text of each token from one chosen node, as soon as that token arrives.
#
# `path` chooses the node. It is a tuple of node names from the outside in. **Unlike in `who-spoke`, its last name is
# the node itself.** In `assistant`, `("research", "digest", "write")` writes the notes, and `("write",)` writes the answer.
#
# - Yield nothing from any other node, even one with the same name, or one inside the chosen node.
# - Yield each text unchanged. You may skip a token whose text is `""`.
# - If a wrapper calls a child twice, yield the tokens of both calls.
# - A node may have any name, even `"2024"`.
# - You may assume that every `"messages"` chunk is a token from a model.
#
# To try it:
#
# ```python
# async for text in tokens_from(assistant, question, ("research", "digest", "write")):
#     print(text, end="|")
# ```


# %% answer="inner-tokens"
async def tokens_from(graph, input, path):
    ### BEGIN SOLUTION
    chunks = graph.astream(input, stream_mode="messages", subgraphs=True, version="v2")
    async for chunk in chunks:
        token, metadata = chunk["data"]
        around = [part.split(":")[0] for part in chunk["ns"] if not part.isdigit()]
        if (*around, metadata["langgraph_node"]) == path:
            yield token.text
    ### END SOLUTION


# %% check="inner-tokens"
check("inner-tokens", tokens_from, points=5)

# %% [markdown]
# ## Streaming your own events
#
# A slow node that calls no model sends nothing until it finishes. But it can report its own progress. Inside a node,
# `get_stream_writer()` returns a function, the **stream writer**. Each value that you pass to it is an **event**,
# and arrives as the `"data"` of a chunk in `stream_mode="custom"`.
#
# The child `talker` sends one event, and the parent `listener` mounts that child.


# %%
def look_up_aloud(state):
    tell = get_stream_writer()
    tell(f"Searching for {state['topic']}")
    return look_up(state)


talker_builder = StateGraph(ResearchState).add_node(look_up_aloud)
talker = talker_builder.add_edge(START, "look_up_aloud").compile()

listener_builder = StateGraph(AssistantState).add_node("research", talker)
listener = listener_builder.add_edge(START, "research").compile()

# %% [markdown] predict="custom-events"
# We stream the child alone, then the parent, and then the parent with `subgraphs=True`. In which streams does the
# event arrive?
#
# - [ ] In all three
#   if: [True, True, True]
#   why: The node sends the event on purpose, but the event still belongs to the child's graph.
# - [ ] Only in the first
#   if: [True, False, False]
#   why: `subgraphs=True` applies to every stream mode.
# - [x] In the first and the third
#   if: [True, False, True]
#   why: Events follow the same rule as updates and tokens. Without `subgraphs=True`, you get only those from the nodes of the graph that you stream.
#
# value: ["Searching" in line for line in printed.splitlines()]


# %% tags=["display-only"]
def events_of(graph, subgraphs=False):
    chunks = graph.stream(question, stream_mode="custom", subgraphs=subgraphs, version="v2")
    return [chunk["data"] for chunk in chunks]


print("the child alone:", events_of(talker))
print("the parent:     ", events_of(listener))
print("subgraphs=True: ", events_of(listener, subgraphs=True))

# %% [markdown] predict="own-thread"
# The next wrapper gives the child a config with its own `thread_id` (see lesson 06). We stream the parent with
# `subgraphs=True`. Does the event arrive?
#
# - [x] No
#   if: 0
#   why: LangGraph connects a child to its parent through the config. A new `thread_id` detaches the child: it becomes a separate run, and its events are not in the parent's stream.
# - [ ] Yes
#   if: 1
#   why: `subgraphs=True` reports the children of this run. Is a graph on another thread still part of this run?
#
# value: len(shown[0])


# %% tags=["display-only"]
def on_its_own_thread(state):
    talker.invoke({"topic": state["topic"]}, {"configurable": {"thread_id": "research"}})


own_builder = StateGraph(AssistantState).add_node(on_its_own_thread)
own_parent = own_builder.add_edge(START, "on_its_own_thread").compile()
list(own_parent.stream(question, stream_mode="custom", subgraphs=True, version="v2"))

# %% [markdown]
# So do not give a child a new `thread_id`. If you pass no config, LangGraph passes the parent's config for you.
#
# ## Several modes at once
#
# Often you want the progress and also the result, from one run. Give `stream_mode` a list, and use each chunk's
# `"type"` to see which mode it is from. The mode `"values"` gives the whole state, at the start and after each
# step. So the last `"values"` chunk holds the result.

# %% tags=["display-only"]
for chunk in talker.stream(question, stream_mode=["custom", "values"], version="v2"):
    if chunk["type"] == "custom":
        print("event:", chunk["data"])
    else:
        print("state has", list(chunk["data"]))

# %% [markdown]
# ## The older format
#
# You will see code that does not pass `version="v2"`. It gets the older format, which has the same information. But
# there the shape of a chunk depends on the arguments: it is the data alone, or a tuple that ends with the data.

# %% tags=["display-only"]
print("one mode:       ", *talker.stream(question, stream_mode="custom"))
print("a list of modes:", *talker.stream(question, stream_mode=["custom"]))
print("subgraphs=True: ", *talker.stream(question, stream_mode="custom", subgraphs=True))
print("both:           ", *talker.stream(question, stream_mode=["custom"], subgraphs=True))

# %% [markdown] task="progress-events"
# ### Exercise: progress-events
# *Hard · 5 points*
#
# A web page shows a progress bar while the assistant searches the library. You cannot change the page's code, and
# it does **not** pass `subgraphs=True`:
#
# ```python
# topics = {"topics": ["sourdough", "honeybees"]}
# for chunk in surveyor.stream(topics, stream_mode="custom", version="v2"):
#     print(chunk["data"])  # {"done": 1, "total": 2}, then {"done": 2, "total": 2}
# ```
#
# Build `surveyor`, a compiled graph whose node `survey` calls a subgraph from a wrapper. You choose the
# names of the subgraph's variable and of its nodes.
#
# - The subgraph takes `topics`, and calls `search_library` once for each, in order. After each search it sends an
#   event like those above. It also does that when you stream it alone.
# - The page gets every event once, as soon as it is sent. If the third search raises an error, the page has already
#   received two events. What a caller with `subgraphs=True` gets does not matter.
# - The result of `surveyor` contains `counts`: a list with the number of documents found for each topic. With no
#   topics, the list is empty and no event is sent.
#
# You choose how the events reach the page.
# Remember that a wrapper is a node of the parent, and that it can call `stream` on a child instead of `invoke`.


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


counter_builder = StateGraph(SurveyState).add_node(count_sources)
counter = counter_builder.add_edge(START, "count_sources").compile()


def survey(state):
    relay = get_stream_writer()  # the parent's writer, since this is a node of the parent
    topics = {"topics": state["topics"]}
    for chunk in counter.stream(topics, stream_mode=["custom", "values"], version="v2"):
        if chunk["type"] == "custom":
            relay(chunk["data"])
        else:
            latest = chunk["data"]
    return {"counts": latest["counts"]}


surveyor = StateGraph(SurveyState).add_node(survey).add_edge(START, "survey").compile()
### END SOLUTION

# %% check="progress-events"
check("progress-events", surveyor, points=5)

# %% [markdown]
# ## Recap
#
# With `version="v2"`, every chunk is a dict with `"type"`, `"ns"` and `"data"`.
#
# | To follow | `stream_mode` | `chunk["data"]` is |
# |---|---|---|
# | steps | `"updates"` | `{node: what it wrote}` |
# | the state | `"values"` | the whole state |
# | a model's words | `"messages"` | `(token, metadata)` |
# | your own events | `"custom"` | what you passed to the writer |
#
# - To get a child's chunks, pass `subgraphs=True`, which also shows its private keys. Or let a wrapper stream the
#   child and send its events again.
# - Identify a node by its path: the namespace without task ids and counters, and then the node's name.
# - If any node at any level is async, use `astream`.
# - A new `thread_id` detaches a child, and its chunks are no longer in the parent's stream.
#
# **Further reading:** [Streaming](https://docs.langchain.com/oss/python/langgraph/streaming) in LangGraph's docs.
#
# **Practice:** run `practice("wrappers")` in the [practice notebook](practice.ipynb) for a new problem each time.
#
# **Next:** [08 · Persistence](08_persistence.ipynb), where a child pauses to ask a person, and continues later.
