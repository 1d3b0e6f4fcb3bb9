# %% [markdown]
# # 13 · Context, memory and time
#
# The research assistant now serves many readers, over many days. It must know who is asking, remember each
# reader separately, and wait for answers that arrive late. And you want to release new code while some of its
# threads are still paused.
#
# By the end you can give settings to every child, keep memory between threads, answer several pauses, go back
# to a moment inside a child, and change a child safely. This lesson builds on lesson 08. Allow about 60 minutes.

# %% role="setup"
# %load_ext autograder
import operator
from dataclasses import dataclass
from typing import Annotated, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command, Send, interrupt

from autograder import check, hint, search_library, solution, starter, trace, xray

# %% [markdown]
# ## Who is asking?
#
# We will need many threads and many small parents, so here are two short functions. `thread` makes the config
# for a thread. `parent_of` makes a builder with one node, `child`.


# %%
def thread(name):
    return {"configurable": {"thread_id": name}}


def parent_of(child, state, **options):
    return StateGraph(state, **options).add_node("child", child).add_edge(START, "child")


# %% [markdown]
# A child wants to greet the reader by name. We pass `user_id` in the input, but the parent's state does not
# list that key. So it is dropped before it reaches the child, and Ana is greeted as a stranger.


# %%
class TopicState(TypedDict):
    topic: str
    reply: str


class GreetState(TopicState):
    user_id: str


def greet_from_state(state):
    return {"reply": f"Hello {state.get('user_id', 'stranger')}"}


greet_builder = StateGraph(GreetState).add_node("greet", greet_from_state)
state_greeter = greet_builder.add_edge(START, "greet").compile()

# %% tags=["display-only"]
front_desk = parent_of(state_greeter, TopicState).compile()
front_desk.invoke({"topic": "sleep", "user_id": "ana"})

# %% [markdown]
# You could add `user_id` to every state and every wrapper. But it is not a result of any step. It is a fact
# about this call. LangGraph has a separate place for such facts: the **runtime context**.
#
# - A class describes the context, and you give it to the outermost graph as `context_schema`.
# - You pass the values as `invoke(..., context=...)`. LangGraph turns a dict into that class.
# - A node with a parameter named `runtime` reads them from `runtime.context`.
#
# Our class uses Python's `@dataclass`, which makes a simple class from a list of fields. You read a field with
# a dot, as in `context.user_id`. The type hint `Runtime[Reader]` means "a runtime whose context is a `Reader`".


# %%
@dataclass
class Reader:
    user_id: str


def greet(state, runtime: Runtime[Reader]):
    return {"reply": f"Hello {runtime.context.user_id}"}


greeter = StateGraph(TopicState).add_node(greet).add_edge(START, "greet").compile()

# %% [markdown]
# The context reaches a mounted child and a wrapped child, although the wrapper does not pass it on.


# %% tags=["display-only"]
def call_greeter(state):
    return {"reply": greeter.invoke({"topic": state["topic"]})["reply"]}


for child in [greeter, call_greeter]:
    desk = parent_of(child, TopicState, context_schema=Reader).compile()
    print(desk.invoke({"topic": "sleep"}, context={"user_id": "ana"}))

# %% [markdown] predict="context-on-resume"
# We start a thread with Ana's context, and the child pauses. Then we resume it, and pass no context. What is
# `runtime.context` after the pause?
#
# - [ ] Ana's context, from the checkpoint
#   if: "Reader(user_id='ana')"
#   why: A checkpoint saves the state. The context is not part of the state.
# - [x] `None`
#   if: "None"
#   why: The context belongs to one call and is not saved. Pass it again in every call, also when you resume.
#
# value: shown[0]["reply"]


# %% tags=["display-only"]
def pause_then_look(state, runtime: Runtime[Reader]):
    interrupt("Continue?")
    return {"reply": repr(runtime.context)}


looker = StateGraph(TopicState).add_node(pause_then_look).add_edge(START, "pause_then_look")
look_builder = parent_of(looker.compile(), TopicState, context_schema=Reader)
look_desk = look_builder.compile(checkpointer=InMemorySaver())
look_desk.invoke({"topic": "sleep"}, thread("look"), context={"user_id": "ana"})
look_desk.invoke(Command(resume=True), thread("look"))

# %% [markdown]
# So use the state for what the steps produce and the thread must keep. Use the context for what the caller
# knows, such as the user, and for what must not be saved, such as a password.
#
# ## Memory between threads
#
# A checkpointer remembers one thread. When Ana starts a new conversation tomorrow, that is a new thread with an
# empty state. A **store** keeps data outside all threads. Each item has three parts:
#
# - a **namespace**: a tuple of strings, which works like the path of a folder. It is not related to the
#   namespace of a child in lessons 07 and 08;
# - a **key**: a string, like a file name;
# - a **value**: a dict.
#
# `put` saves an item, and replaces one with the same namespace and key.
# `get` returns one item, or `None` if there is none. `search` lists the items in a
# namespace. An item has `.key` and `.value`.

# %% tags=["display-only"]
shelf = InMemoryStore()
shelf.put(("settings", "ana"), "language", {"name": "Spanish"})
shelf.put(("settings", "ben"), "language", {"name": "German"})
print(shelf.get(("settings", "ana"), "language").value)
print(shelf.get(("settings", "eva"), "language"))
print([(item.key, item.value) for item in shelf.search(("settings", "ben"))])

# %% [markdown]
# Give the store to the parent's `compile`, and every child finds it at `runtime.store`. This child tells the
# reader the previous topic, and saves the new one.


# %%
def recall(state, runtime: Runtime[Reader]):
    previous = runtime.store.get(("history",), "last")
    runtime.store.put(("history",), "last", {"topic": state["topic"]})
    return {"reply": previous.value["topic"] if previous else "nothing yet"}


recaller = StateGraph(TopicState).add_node(recall).add_edge(START, "recall").compile()

# %% [markdown] predict="shared-store"
# Ana asks about sleep. Then Ben asks his first question, on another thread and with his own context. What is
# he told about his previous topic?
#
# - [ ] `"nothing yet"`
#   if: "nothing yet"
#   why: The store knows nothing about threads or users. Look at the namespace that `recall` uses.
# - [x] `"sleep"`, which is Ana's topic
#   if: "sleep"
#   why: All threads share the store, and both readers use the same namespace. Only your code keeps users
#   apart: put the user's id in the namespace.
#
# value: shown[0]["reply"]

# %% tags=["display-only"]
recall_builder = parent_of(recaller, TopicState, context_schema=Reader)
recall_desk = recall_builder.compile(checkpointer=InMemorySaver(), store=InMemoryStore())
recall_desk.invoke({"topic": "sleep"}, thread("ana-1"), context={"user_id": "ana"})
recall_desk.invoke({"topic": "honeybees"}, thread("ben-1"), context={"user_id": "ben"})

# %% [markdown]
# Before you repair that, you need two facts about `search`. It returns only ten items unless you give a
# `limit`. And it looks in every namespace that *starts with* the tuple that you give. It compares whole
# parts, so `"ana"` does not match `"anabel"`.

# %% tags=["display-only"]
big_shelf = InMemoryStore()
for user_id in ["ana", "anabel"]:
    for number in range(12):
        big_shelf.put(("notes", user_id), f"note {number}", {})
print("Ana, no limit given:", len(big_shelf.search(("notes", "ana"))))
print("Ana, limit=100:     ", len(big_shelf.search(("notes", "ana"), limit=100)))
print("everybody:          ", len(big_shelf.search(("notes",), limit=100)))

# %% [markdown]
# A part of a namespace cannot contain a dot, although a key can. So an email address does not work as the id
# there. Give each user an id of letters and digits.

# %% tags=["display-only"]
big_shelf.put(("files", "ana"), "notes.txt", {})
try:
    big_shelf.put(("files", "ana@example.com"), "notes.txt", {})
except ValueError as error:
    print(error)

# %% [markdown] task="own-history"
# ### Exercise: own-history
# *Medium · 4 points*
#
# Write `build_historian(store)`, which returns a compiled graph on `HistoryState` that keeps its memory in
# `store`. Its node `child` is a subgraph. A call looks like
# `graph.invoke({"topic": "sleep"}, context={"user_id": "ana"})`. It needs no checkpointer.
#
# - `earlier` lists the topics that this user asked about **before** this call, in the order that `sorted`
#   gives. Each topic is in it once. It includes this call's topic only if the user also asked about it before.
# - Compare topics and user ids exactly: `"Sleep"` and `"sleep"` are two topics. A topic can be any text. An id
#   has only letters and digits.
# - A user has at most 20 different topics, but may repeat them often. After a repeat, the store has the same
#   number of items as before.
# - No user sees the topics of another user.


# %% answer="own-history"
class HistoryState(TypedDict):
    topic: str
    earlier: list[str]


### BEGIN SOLUTION
#: def remember_topic(state, runtime: Runtime[Reader]):
#:     ...  # read this user's topics, save the new one, and return earlier
#:
#:
#: def build_historian(store):
#:     ...  # build the child, then return the compiled parent; you may use parent_of
def remember_topic(state, runtime: Runtime[Reader]):
    namespace = ("topics", runtime.context.user_id)
    earlier = sorted(item.key for item in runtime.store.search(namespace, limit=100))
    runtime.store.put(namespace, state["topic"], {"asked": True})
    return {"earlier": earlier}


def build_historian(store):
    builder = StateGraph(HistoryState).add_node(remember_topic)
    child = builder.add_edge(START, "remember_topic").compile()
    return parent_of(child, HistoryState, context_schema=Reader).compile(store=store)


### END SOLUTION

# %% check="own-history"
check("own-history", build_historian, points=4)

# %% [markdown]
# ## Several pauses at once
#
# Some sources cost money, so a child asks before it buys one. With `Send`, three such children run in
# parallel, and all three pause.


# %%
class PurchaseState(TypedDict):
    topic: str
    decided: list[str]


class PurchaseOutput(TypedDict):
    decided: list[str]


class BasketState(TypedDict):
    topics: list[str]
    decided: Annotated[list[str], operator.add]


def ask_to_buy(state):
    approved = interrupt({"topic": state["topic"]})
    return {"decided": [f"{'buy' if approved else 'skip'} {state['topic']}"]}


def send_topics(state):
    return [Send("purchase", {"topic": topic}) for topic in state["topics"]]


def paused_basket(config):
    child = StateGraph(PurchaseState, output_schema=PurchaseOutput).add_node(ask_to_buy)
    child.add_edge(START, "ask_to_buy")
    builder = StateGraph(BasketState).add_node("purchase", child.compile())
    builder.add_conditional_edges(START, send_topics, ["purchase"])
    graph = builder.compile(checkpointer=InMemorySaver())
    graph.invoke({"topics": ["honeybees", "sleep", "sourdough"]}, config)
    return graph


# %% [markdown]
# `get_state` lists the waiting pauses in `interrupts`. Each has the `value` that the child gave, and an `id`.

# %% tags=["display-only"]
basket = paused_basket(thread("basket"))
for pause in basket.get_state(thread("basket")).interrupts:
    print(pause.id, pause.value)

# %% [markdown] predict="one-answer"
# Three children are waiting, and we resume with `Command(resume=True)`. What happens?
#
# - [ ] All three get `True`
#   if: 3
#   why: Then one click could approve purchases that the reader has not seen.
# - [ ] The first child gets `True`
#   if: 1
#   why: The children run in parallel, so none of them is reliably the first.
# - [x] LangGraph raises an error
#   if: "RuntimeError"
#   why: LangGraph does not guess which pause you mean. You must name it by its id.
#
# value: type(one_answer.error).__name__ if one_answer.error else len(one_answer.output["decided"])

# %% tags=["display-only"]
one_answer = trace(paused_basket(thread("basket")), Command(resume=True), thread("basket"))
print(one_answer.error or one_answer.output)

# %% [markdown]
# So resume with a dict from id to answer. It does not need to answer every pause. The children without an
# answer stay paused.

# %% tags=["display-only"]
basket = paused_basket(thread("basket"))
chosen = basket.get_state(thread("basket")).interrupts[1]
print("decided:", basket.invoke(Command(resume={chosen.id: True}), thread("basket"))["decided"])
print("waiting:", [pause.value for pause in basket.get_state(thread("basket")).interrupts])

# %% [markdown] task="answer-pauses"
# ### Exercise: answer-pauses
# *Medium · 4 points*
#
# Write `answer_pauses(graph, config, decisions)`. The thread in `config` has one or more pauses, each with a
# value like `{"topic": "sleep"}`. `decisions` is a dict like `{"sleep": True, "honeybees": False}`.
#
# - Answer every pause whose topic is in `decisions` with that decision. Two pauses can have the same topic.
# - Leave the other pauses waiting, and ignore a decision that no pause asks for.
#   If there is nothing to answer, you do not need to resume.
# - A child may pause again after its answer. Do not answer that new pause.
# - Return a sorted list with the topic of each pause that waits at the end, old or new. Two pauses with the
#   same topic give that topic twice.
#
# Try it with `answer_pauses(paused_basket(thread("a")), thread("a"), {"sleep": False})`.


# %% answer="answer-pauses"
### BEGIN SOLUTION
#: def answer_pauses(graph, config, decisions):
#:     ...  # find the pauses, resume by id, and return the topics that still wait
def answer_pauses(graph, config, decisions):
    answers = {
        pause.id: decisions[pause.value["topic"]]
        for pause in graph.get_state(config).interrupts
        if pause.value["topic"] in decisions
    }
    if answers:
        graph.invoke(Command(resume=answers), config)
    return sorted(pause.value["topic"] for pause in graph.get_state(config).interrupts)


### END SOLUTION

# %% check="answer-pauses"
check("answer-pauses", answer_pauses, points=4)

# %% [markdown]
# ## Tasks: saved work inside a node
#
# Lesson 08 showed that a paused node runs again from its first line. Work that comes before the `interrupt`
# is repeated, unless you move it to another node. There is a second way. A function marked with `@task` is a
# **task**: the checkpointer saves its result. Calling a task returns a **future**, an object that stands for
# a result that may not be ready yet. Its `.result()` waits for that result.
#
# A node may call tasks several times. When it runs again, its first call gets the first saved result, its second
# call gets the second, and so on. Two calls with the same argument are still two tasks, each with its
# own result. Calls of `interrupt` get their answers in the same way. So keep the order of the calls the same in
# every run.
#
# The list `calls` records what runs.

# %%
calls = []


@task
def fetch_price(topic):
    calls.append("task")
    return len(topic)  # a real task would make a slow request here


def offer(state):
    calls.append("node")
    price = fetch_price(state["topic"]).result()
    return {"reply": "bought" if interrupt(f"Pay {price} euros?") else "skipped"}


offerer = StateGraph(TopicState).add_node(offer).add_edge(START, "offer").compile()

# %% [markdown] predict="task-on-resume"
# The child pauses, and we resume it. What is in `calls` at the end?
#
# - [ ] `["node", "task"]`
#   if: ["node", "task"]
#   why: A task does not change how a node resumes. Python cannot continue in the middle of the function.
# - [x] `["node", "task", "node"]`
#   if: ["node", "task", "node"]
#   why: The node runs again from its first line. When it calls the task, it gets the saved result.
# - [ ] `["node", "task", "node", "task"]`
#   if: ["node", "task", "node", "task"]
#   why: That is what a plain function would do. This one is marked with `@task`.
#
# value: shown[0]

# %% tags=["display-only"]
calls.clear()
shop = parent_of(offerer, TopicState).compile(checkpointer=InMemorySaver())
shop.invoke({"topic": "sleep"}, thread("shop"))
shop.invoke(Command(resume=True), thread("shop"))
calls

# %% [markdown]
# Tasks belong to LangGraph's **functional API**, in which you write functions instead of nodes and edges. Its
# other part is `@entrypoint`, which turns a function into a graph. Write it as `@entrypoint()`, with the
# parentheses. You can mount that graph like any child. It has no schema, so it receives the parent's whole state.
# Step through the player: `fetch_price` runs before the pause, and not after it.


# %% tags=["display-only"]
@entrypoint()
def offer_flow(state):
    price = fetch_price(state["topic"]).result()
    return {"reply": "bought" if interrupt(f"Pay {price} euros?") else "skipped"}


flow_shop = parent_of(offer_flow, TopicState).compile(checkpointer=InMemorySaver())
trace(flow_shop, {"topic": "sleep"}, thread("flow"))
trace(flow_shop, Command(resume=True), thread("flow")).play()

# %% [markdown] task="search-once"
# ### Exercise: search-once
# *Easy · 3 points*
#
# `review` goes through the `topics` in order. For each topic it searches, pauses with the first title that it
# found, and keeps that title if the answer is `True`. It skips a topic that finds nothing. But every resume
# repeats the earlier searches. A repeated search may also find a different title from the one that the reader
# approved.
#
# Repair it, so that there is exactly one search for each item in `topics`. A topic that is listed twice is two
# items. Keep the same pauses and the same `kept`. `build_reviewer(saver)` must still return the compiled parent.


# %% answer="search-once"
class ReviewState(TypedDict):
    topics: list[str]
    kept: list[str]


### BEGIN SOLUTION
#: def first_title(topic):
#:     documents = search_library(topic)
#:     return documents[0].title if documents else ""
#:
#:
#: def review(state):
#:     kept = []
#:     for topic in state["topics"]:
#:         title = first_title(topic)
#:         if title and interrupt(title):
#:             kept.append(title)
#:     return {"kept": kept}
@task
def first_title(topic):
    documents = search_library(topic)
    return documents[0].title if documents else ""


def review(state):
    kept = []
    for topic in state["topics"]:
        title = first_title(topic).result()
        if title and interrupt(title):
            kept.append(title)
    return {"kept": kept}


### END SOLUTION


def build_reviewer(saver):
    child = StateGraph(ReviewState).add_node(review).add_edge(START, "review").compile()
    return parent_of(child, ReviewState).compile(checkpointer=saver)


# %% check="search-once"
check("search-once", build_reviewer, points=3)

# %% [markdown]
# ## Going back to a moment inside a child
#
# A reader likes the start of a report, but wants the rest in another tone. You do not want to pay for the whole
# report again. This child makes an outline, and then writes one section in each step.


# %%
class ReportState(TypedDict):
    topic: str
    tone: str
    headings: list[str]
    sections: list[str]


def outline(state):
    calls.append("outline")
    return {"headings": ["Question", "Evidence", "Answer"], "sections": []}


def write_section(state):
    heading = state["headings"][len(state["sections"])]
    calls.append(heading)
    return {"sections": [*state["sections"], f"{heading} ({state['tone']})"]}


def after_section(state):
    return "write_section" if len(state["sections"]) < len(state["headings"]) else END


def finished_report(config, child_checkpointer):
    builder = StateGraph(ReportState).add_sequence([outline, write_section])
    builder.add_edge(START, "outline")
    builder.add_conditional_edges("write_section", after_section, ["write_section", END])
    child = builder.compile(checkpointer=child_checkpointer)
    graph = parent_of(child, ReportState).compile(checkpointer=InMemorySaver())
    graph.invoke({"topic": "sleep", "tone": "formal"}, config)
    calls.clear()
    return graph


# %% tags=["display-only"]
xray(finished_report(thread("report"), child_checkpointer=True))

# %% [markdown]
# `get_state_history` gives a **snapshot** of each checkpoint, newest first. A snapshot has the state in
# `values`, the nodes that were about to run in `next`, and its own address in `config`.
#
# The parent's history shows the child as one step. The child has its own history, and we reach it like this:
#
# 1. Find the parent's snapshot from just before the child.
# 2. Its `tasks` has one entry for each node in `next`, so `tasks[0]` is the child. This is not related to `@task`.
# 3. That entry's `state` is the child's config. Pass it to `get_state_history`.
#
# In lesson 08, `state` held a whole snapshot, because we passed `subgraphs=True`. Here it holds only the config.


# %%
def child_history(graph, config):
    before = [past for past in graph.get_state_history(config) if past.next == ("child",)]
    child_config = before[0].tasks[0].state
    return list(graph.get_state_history(child_config))


# %% tags=["display-only"]
reporter = finished_report(thread("report"), child_checkpointer=True)
for past in child_history(reporter, thread("report")):
    print(f"next: {past.next!s:20} sections: {past.values.get('sections')}")

# %% [markdown]
# You can use a snapshot's config in two ways. Both run the **parent** with the input `None`.
#
# - A **replay** runs again from that checkpoint: `graph.invoke(None, past.config)`.
# - A **fork** changes the state first. `graph.update_state(past.config, ...)` saves a new checkpoint and
#   returns its config, and you continue from that one. The old checkpoints stay, and the fork's result becomes
#   the thread's latest state.
#
# The child above was compiled with `checkpointer=True`. We go back to the moment before its last section.
# That is the second line of the list above, so its index is 1.

# %% tags=["display-only"]
reporter = finished_report(thread("report"), child_checkpointer=True)
before_last = child_history(reporter, thread("report"))[1]
print("replay:", reporter.invoke(None, before_last.config)["sections"], "ran:", calls)

calls.clear()
fork = reporter.update_state(before_last.config, {"tone": "simple"})
print("fork:  ", reporter.invoke(None, fork)["sections"], "ran:", calls)
print("latest:", reporter.get_state(thread("report")).values["sections"])

# %% [markdown] predict="fork-default-child"
# We make the same fork, but the child is compiled in the default way, with `checkpointer=None`. How many
# sections are in the simple tone?
#
# - [ ] One, as before
#   if: 1
#   why: The child's checkpoints exist, and `update_state` accepts the change. But does the new run use them?
# - [ ] All three
#   if: 3
#   why: For that, the new tone would have to be in the parent's state. It was saved only in the child's.
# - [x] Zero
#   if: 0
#   why: The parent starts this child again from its beginning, with the old tone. All the work repeats, and
#   your change is lost without an error.
#
# value: printed.count("(simple)")

# %% tags=["display-only"]
reporter = finished_report(thread("report"), child_checkpointer=None)
before_last = child_history(reporter, thread("report"))[1]
fork = reporter.update_state(before_last.config, {"tone": "simple"})
print(reporter.invoke(None, fork)["sections"])
print("ran:", calls)

# %% [markdown]
# In lesson 08 you could edit a default child, because it was still paused: its call had not ended. Going back
# to a child that has finished starts a new call, and a default child begins each call with no saved state.
#
# So, to go back into a child that has finished, compile it with `checkpointer=True`. Remember from lesson 08
# that such a child also keeps its state between calls on a thread. That is why `outline` empties `sections`.

# %% [markdown] task="fork-inside"
# ### Exercise: fork-inside
# *Medium · 4 points*
#
# Write `change_tone(graph, config, keep, tone)`. `graph` has the same nodes and keys as the one from
# `finished_report`, with `checkpointer=True` on the child, but the report can have any number of sections. It
# has run once on the thread in `config`.
#
# - The first `keep` sections stay as they are. `keep` is 0 or more, and less than the number of sections.
# - The graph writes the other sections again, in the new `tone`. No other step of the child runs again.
# - Return the new list of `sections`. Afterwards, `graph.get_state(config).values["sections"]` is that list too.
#
# Try it with `change_tone(finished_report(thread("a"), True), thread("a"), 1, "simple")`.


# %% answer="fork-inside"
### BEGIN SOLUTION
#: def change_tone(graph, config, keep, tone):
#:     ...  # choose a snapshot from child_history, fork it, and continue
def change_tone(graph, config, keep, tone):
    moments = [
        past
        for past in child_history(graph, config)
        if past.next == ("write_section",) and len(past.values["sections"]) == keep
    ]
    moment = moments[0]
    forked = graph.update_state(moment.config, {"tone": tone})
    return graph.invoke(None, forked)["sections"]


### END SOLUTION

# %% check="fork-inside"
check("fork-inside", change_tone, points=4)

# %% [markdown]
# ## Changing a child while threads are paused in it
#
# An editor may need days to approve an article, and in that time you release new code. A checkpoint holds no
# code. It holds the state and the **names** of the nodes that run next. Here is version 1 of a child that
# publishes articles. `paused_in_version_1` leaves a thread waiting at `approve`, and returns its saver.


# %%
class ArticleState(TypedDict):
    topic: str
    text: str
    label: str
    approved: bool
    outcome: str


def draft(state):
    return {"text": f"An article on {state['topic']}"}


def approve(state):
    return {"approved": interrupt(state["text"])}


def publish(state):
    return {"outcome": "published" if state["approved"] else "rejected"}


def newsroom(steps, saver):
    child = StateGraph(ArticleState).add_sequence(steps).add_edge(START, "draft").compile()
    return parent_of(child, ArticleState).compile(checkpointer=saver)


def paused_in_version_1(config):
    saver = InMemorySaver()
    newsroom([draft, approve, publish], saver).invoke({"topic": "sleep"}, config)
    return saver


# %% [markdown] predict="renamed-node"
# Version 2 only renames the node `approve` to `editor_review`. The editor now answers `True` on the old
# thread. What happens?
#
# - [ ] The article is published
#   if: "published"
#   why: The function is the same, but the checkpoint knows only the node's name.
# - [ ] LangGraph raises an error about the missing node
#   if: "error"
#   why: That would be helpful. But nothing compares a checkpoint with the new graph.
# - [x] The run ends with no error and no `outcome`
#   if: "nothing"
#   why: No node has the saved name, so the child has nothing to run and ends. The editor's answer is lost.
#
# value: "error" if shown[0].error else shown[0].output.get("outcome", "nothing")

# %% tags=["display-only"]
old_saver = paused_in_version_1(thread("old"))
renamed = newsroom([draft, ("editor_review", approve), publish], old_saver)
trace(renamed, Command(resume=True), thread("old"))

# %% [markdown]
# Adding a node is safer. An old thread runs a new node that comes *after* its pause. But it has already passed
# the place of a new node *before* its pause, so it never gets the keys which that node writes.


# %%
def add_label(state):
    return {"label": state["topic"].upper()}


# %% tags=["display-only"]
for place, steps in [
    ("after the pause: ", [draft, approve, add_label, publish]),
    ("before the pause:", [draft, add_label, approve, publish]),
]:
    extended = newsroom(steps, paused_in_version_1(thread("old")))
    result = extended.invoke(Command(resume=True), thread("old"))
    print(place, result["outcome"], "with the label", result.get("label"))

# %% [markdown]
# This gives two rules for a release:
#
# - Keep a node under its old name until no thread waits there. A graph compiles even if no edge leads to one of
#   its nodes, like `unused` in lesson 12. The old node still needs an edge to the node that follows it.
# - Read each new key with a default, as in `state.get(key, default)`, for the threads that do not have it.
#
# The first rule also applies to the parent's node that holds the child. Here we rename it from `child` to
# `article`, and the old thread ends without running anything:

# %% tags=["display-only"]
same_child = StateGraph(ArticleState).add_sequence([draft, approve, publish])
same_child.add_edge(START, "draft")
moved = StateGraph(ArticleState).add_node("article", same_child.compile())
moved.add_edge(START, "article")
old_saver = paused_in_version_1(thread("old"))
moved.compile(checkpointer=old_saver).invoke(Command(resume=True), thread("old"))

# %% [markdown] task="safe-upgrade"
# ### Exercise: safe-upgrade
# *Hard · 4 points*
#
# Write `build_version_2(saver)`, which returns the compiled parent with a new child in its node `child`.
#
# - In a new thread, the child runs exactly the nodes `draft`, `add_label`, `editor_review` and `publish`, in
#   this order. `publish` also runs after a rejection.
# - `editor_review` does what `approve` did: it pauses with the `text`, and the editor answers `True` or `False`.
# - `outcome` is `"rejected"` after `False`. After `True` it is `"published in "` and the label,
#   as in `"published in SLEEP"`.
# - A thread that is paused in version 1 finishes after one resume, and keeps its `text`. It did not run
#   `add_label`, so its `outcome` is `"published in GENERAL"` or `"rejected"`.
#
# To try it, build it on `paused_in_version_1(thread("a"))`, and resume `thread("a")`.


# %% answer="safe-upgrade"
### BEGIN SOLUTION
#: def publish_with_label(state):
#:     ...  # the new code for the node "publish"
#:
#:
#: def build_version_2(saver):
#:     ...  # build the new child, then return the compiled parent
def publish_with_label(state):
    label = state.get("label", "GENERAL")
    return {"outcome": f"published in {label}" if state["approved"] else "rejected"}


def build_version_2(saver):
    steps = [draft, add_label, ("editor_review", approve), ("publish", publish_with_label)]
    builder = StateGraph(ArticleState).add_sequence(steps).add_edge(START, "draft")
    builder.add_node("approve", approve).add_edge("approve", "publish")  # only for old threads
    return parent_of(builder.compile(), ArticleState).compile(checkpointer=saver)


### END SOLUTION

# %% check="safe-upgrade"
check("safe-upgrade", build_version_2, points=4)

# %% [markdown]
# ## Recap
#
# Data can be in three places, and each keeps it for a different time:
#
# | Place | Lasts for | A child gets it | Use it for |
# |---|---|---|---|
# | context | one call | always, as `runtime.context` | the user, settings, passwords |
# | state | one thread | key by key, through its schema | what the steps produce |
# | store | all threads | always, as `runtime.store` | memory, with the user's id in the namespace |
#
# And a thread can wait for a long time:
#
# | To | Do this |
# |---|---|
# | answer several pauses | resume with a dict from id to answer |
# | keep work that comes before a pause | make it a `@task` |
# | replay or fork inside a finished child | compile it with `checkpointer=True`, and use a config from its history |
# | change a child with paused threads | keep the old node names, and give new keys a default |
#
# **Further reading:** [Long-term memory](https://docs.langchain.com/oss/python/langchain/long-term-memory),
# [time travel](https://docs.langchain.com/oss/python/langgraph/use-time-travel) and
# [backward compatibility](https://docs.langchain.com/oss/python/langgraph/backward-compatibility), in the
# LangChain and LangGraph docs.
#
# **Practice:** run `practice("pauses")` in the [practice notebook](practice.ipynb) for a new problem each time.
#
# **Next:** this is the last lesson. Go back to your agent from [11 · Capstone](11_capstone.ipynb), and give it
# a retry, a fallback and a memory for each reader.
