# %% [markdown]
# # 08 · Persistence
#
# The assistant should not publish a note, or spend money, until a person agrees. That person may answer
# tomorrow, after the server has restarted. And the step that asks the person may be inside a child.
#
# **Persistence** means that a run is saved, so that it can continue later. By the end of this lesson you can
# pause a child, edit it while it waits, and resume it, even after a restart. You can also give a child a
# memory. Allow about 75 minutes.

# %% role="setup"
# %load_ext autograder
import operator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, TypedDict

from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import Command, interrupt

from autograder import chat_model, search_library
from autograder import audit, check, hint, solution, starter, trace, xray

model = chat_model()

# %% [markdown]
# ## Pausing inside a child
#
# A pause has three parts:
#
# 1. A node calls `interrupt(question)`. The run **pauses**: `invoke` returns early, and its result has the
#    key `"__interrupt__"`. That is a list of pauses, and each has its question in `.value`.
#    The question can be a string, a dict or other plain data.
# 2. A **checkpointer**, also called a **saver**, keeps the state. It stores a copy, a **checkpoint**, after
#    every step. The checkpoints of one conversation form a **thread**, which you name in the config.
# 3. You invoke the graph on the same thread with `Command(resume=answer)`. The run **resumes**, and now
#    `interrupt` returns that answer.
#
# We need a graph to try this on. The child `note_writer` drafts a note and asks for a review.
# `desk_with(child, saver)` builds a parent around any child, so that we can compare several.
#
# To look into a saver, `saver.list(thread)` gives one thread's checkpoints, and `saver.list(None)` gives all.


# %%
class NoteState(TypedDict):
    topic: str
    draft: str
    note: str


class DeskState(TypedDict):
    request: str
    topic: str
    note: str


def tidy(state):
    return {"topic": state["request"].removeprefix("Write about ").strip(". ")}


def write_draft(state):
    return {"draft": model.invoke(f"Summarise what is known about {state['topic']}.").text}


def review(state):
    answer = interrupt("Publish this draft?")
    return {"note": state["draft"] if answer == "yes" else "Withdrawn."}


note_builder = StateGraph(NoteState).add_sequence([write_draft, review])
note_builder.add_edge(START, "write_draft")
note_writer = note_builder.compile()


def desk_with(child, saver=None):
    builder = StateGraph(DeskState).add_sequence([tidy, ("write_note", child)])
    return builder.add_edge(START, "tidy").compile(checkpointer=saver)


request = {"request": "Write about sourdough."}
thread = {"configurable": {"thread_id": "ada"}}

# %% [markdown] predict="childs-saver"
# Only the child pauses, so we give a saver to the child, and none to the parent. What happens?
#
# - [ ] The run pauses, and then resumes
#   if: [True, False]
#   why: That needs the child to use the saver that it was compiled with. Look at how many checkpoints it holds.
# - [x] The run pauses, but cannot resume
#   if: [True, True]
#   why: A child ignores its own saver and uses its parent's. This parent has none, so nothing is saved. You notice only when the answer arrives.
# - [ ] The run cannot even pause
#   if: [False, True]
#   why: To pause, a run only has to stop and return the question. That needs no saver.
#
# value: ["asked: Publish" in printed, "RuntimeError" in printed]

# %% tags=["display-only"]
childs_saver = InMemorySaver()
unsaved_desk = desk_with(note_builder.compile(checkpointer=childs_saver))

print("asked:", unsaved_desk.invoke(request, thread)["__interrupt__"][0].value)
print("checkpoints in the child's saver:", len(list(childs_saver.list(None))))
try:
    unsaved_desk.invoke(Command(resume="yes"), thread)
except Exception as error:
    print(f"{type(error).__name__}:", error)

# %% [markdown]
# `audit` can warn you about this graph without running it.

# %% tags=["display-only"]
audit(unsaved_desk)

# %% [markdown]
# So give the saver to the outermost graph, and compile the child without one. The diagram shows where the
# run pauses.

# %% tags=["display-only"]
desk = desk_with(note_writer, InMemorySaver())
xray(desk, run=trace(desk, request, thread))

# %% [markdown] predict="what-resumes"
# Now we resume with `"yes"`. Which of `tidy`, `write_draft` and `review` run in this second call?
#
# - [ ] All three
#   if: ["tidy", "write_draft", "review"]
#   why: That would be a new run. A resume begins at the last checkpoint.
# - [ ] `write_draft` and `review`
#   if: ["write_draft", "review"]
#   why: That would happen if only the parent's steps were saved. The child has checkpoints too.
# - [x] Only `review`
#   if: ["review"]
#   why: The parent enters `write_note` again, and the child continues from its own last checkpoint. Finished steps do not run again.
#
# value: [step.name for step in approved_run.steps if not step.children]

# %% tags=["display-only"]
approved_run = trace(desk, Command(resume="yes"), thread)
# `.paths` lists the steps that ran. A step inside a child is written "node/step".
print("ran in the second call:", approved_run.paths)
approved_run.play()

# %% [markdown]
# We traced both calls, so the player shows them as one run. Step to the pause, and then past it.
#
# Where are the child's checkpoints? They are in the parent's saver and thread, under the child's **namespace**:
# the node's name and a task id, as in lesson 07. The parent's own namespace is the empty string. Each
# checkpoint has its namespace under the key `checkpoint_ns`.


# %% tags=["display-only"]
def namespaces_in(graph):
    checkpoints = graph.checkpointer.list(thread)
    return sorted({saved.config["configurable"]["checkpoint_ns"] for saved in checkpoints})


namespaces_in(desk)

# %% [markdown]
# The assistant also books flights for its researchers. The next two exercises need an airline. This one
# prints a line whenever it books, notifies, holds or charges.


# %%
class DemoAirline:
    def search(self, request):
        return [{"code": "LG101", "price": 240}, {"code": "LG202", "price": 180}]

    def book(self, code):
        print("airline: booked", code)
        return f"REF-{code}"

    def notify(self, code):
        print("airline: told the travel office about", code)

    def hold(self, code):
        print("airline: holding a seat on", code)
        return f"SEAT-{code}"

    def pay(self, seat):
        print("airline: charged for", seat)


# %% [markdown] task="book-a-flight"
# ### Exercise: book-a-flight
# *Medium · 5 points*
#
# Write `make_travel_chat(airline, saver)`. It returns a compiled graph that can pause and resume with `saver`.
# Its state has the key `messages`, and may have others. Each call runs one of two nodes, and no third:
#
# - `booking`, if the text of the **latest** message contains `flight`, even inside a longer word. You may choose
#   whether `Flight` counts.
# - `chat` otherwise. It is written for you.
#
# `booking` runs a subgraph, mounted or wrapped. It has four steps, with these names:
#
# | Step | What it does |
# |---|---|
# | `search` | Calls `airline.search(text)` with the latest message's text, and gets one or more flights. |
# | `compare` | Picks the flight with the lowest `price`. If several have that price, it picks any of them. |
# | `reserve` | Pauses, with that flight's dict as the question. Only if the answer is `"yes"`, it calls `airline.book` with that flight's `code`, which returns a booking reference. |
# | `confirm` | Appends one AI message. After a booking, it contains the reference. After any other answer, it says that nothing was booked, in any words that you like. |
#
# You may choose whether `"Yes"` or `"yes "` counts as `"yes"`.
#
# To try it, build `make_travel_chat(DemoAirline(), InMemorySaver())`. Invoke it with
# `{"messages": ["Find me a flight to Brest"]}` and `thread`, and then resume it.


# %% answer="book-a-flight"
def chat(state):
    return {"messages": [model.invoke(state["messages"])]}


class BookingState(MessagesState):
    flights: list[dict]
    choice: dict
    reference: str | None


def make_travel_chat(airline, saver):
    def search(state):
        return {"flights": airline.search(state["messages"][-1].text)}

    ### BEGIN SOLUTION
    #: ...  # the other three steps, the child, a router from START, and the parent to return
    def compare(state):
        return {"choice": min(state["flights"], key=lambda flight: flight["price"])}

    def reserve(state):
        approved = interrupt(state["choice"]) == "yes"
        return {"reference": airline.book(state["choice"]["code"]) if approved else None}

    def confirm(state):
        text = f"Booked: {state['reference']}" if state["reference"] else "Nothing was booked."
        return {"messages": [AIMessage(text)]}

    def route(state):
        return "booking" if "flight" in state["messages"][-1].text else "chat"

    booking = StateGraph(BookingState).add_sequence([search, compare, reserve, confirm])
    booking.add_edge(START, "search")

    builder = StateGraph(MessagesState).add_node("chat", chat)
    builder.add_node("booking", booking.compile())
    builder.add_conditional_edges(START, route, ["booking", "chat"])
    return builder.compile(checkpointer=saver)
    ### END SOLUTION


# %% check="book-a-flight"
check("book-a-flight", make_travel_chat, points=5)

# %% [markdown]
# ## Side effects and pauses
#
# A **side effect** is something that a step does outside the state, such as sending an email or taking a
# payment. It matters how often such a line runs. Below, two `print` calls represent side effects.

# %% [markdown] predict="lines-printed"
# A wrapper prints a line and then calls the child. In the child, a node prints a line and then pauses. After
# one pause and one resume, how often has each line been printed?
#
# - [ ] Each line once
#   if: [1, 1]
#   why: `interrupt` looks like `input()`, but no function waits on that line. The first call really ends.
# - [ ] The wrapper's line once, and the node's line twice
#   if: [1, 2]
#   why: The wrapper is a step too. Had it finished when the run paused?
# - [x] Each line twice
#   if: [2, 2]
#   why: LangGraph saves the state between steps, never a place inside a function. An unfinished step starts again from its first line. That is true of the node that paused, and of every wrapper around it.
#
# value: [printed.count("wrapper:"), printed.count("node:")]


# %% tags=["display-only"]
def review_aloud(state):
    print("  node: emailing the reviewer")
    return review(state)


loud_builder = StateGraph(NoteState).add_sequence([write_draft, review_aloud])
loud_writer = loud_builder.add_edge(START, "write_draft").compile()


def call_aloud(state):
    print("  wrapper: charging the reader")
    return {"note": loud_writer.invoke({"topic": state["topic"]})["note"]}


loud_desk = desk_with(call_aloud, InMemorySaver())
print("first call")
trace(loud_desk, request, thread)
print("resume")
trace(loud_desk, Command(resume="yes"), thread).play()

# %% [markdown]
# There are two safe places for a side effect: after the node's last `interrupt`, or in a separate, earlier step.
# A resume repeats neither.
#
# Wrappers bring a second risk. They often have a `try` block, in case the child fails.

# %% [markdown] predict="caught-pause"
# This wrapper catches every `Exception` from its child. What happens when the child pauses?
#
# - [x] The parent finishes, and nobody is asked
#   if: False
#   why: A pause travels to the parent as an exception, `GraphInterrupt`. `except Exception` catches it like any error.
# - [ ] The parent pauses as usual
#   if: True
#   why: A pause is not an error. But how can `interrupt` leave a function in the middle, without a `return`?
#
# value: "__interrupt__" in shown[0]


# %% tags=["display-only"]
def call_carefully(state):
    try:
        return {"note": note_writer.invoke({"topic": state["topic"]})["note"]}
    except Exception as error:
        return {"note": f"Failed with {type(error).__name__}."}


desk_with(call_carefully, InMemorySaver()).invoke(request, thread)

# %% [markdown]
# `audit` reports this too, if you give it an input to run. Catch only the errors that you expect.

# %% tags=["display-only"]
audit(desk_with(call_carefully, InMemorySaver()), request, thread)

# %% [markdown] task="book-once"
# ### Exercise: book-once
# *Medium · 5 points*
#
# This checkout reports `"failed"` for every customer, and that hides two more faults. Repair
# `make_checkout(airline, saver)`. A **checkout** is one purchase, from the input `{"flight": code}` to its
# `status`. In each checkout, the graph must do this:
#
# 1. Call `airline.notify(code)`, and then `airline.hold(code)`, which returns a seat. Call them **once each** per
#    checkout.
# 2. Pause inside a subgraph, with that seat as the question.
# 3. If the answer is `"yes"`, call `airline.pay(seat)` once. End with the `status` `"paid"`, or with `"failed"` if
#    `pay` raises `ConnectionError`. You may choose what happens on other errors.
# 4. On any other answer, pay nothing and end with `"declined"`. Again, `"Yes"` or `"yes "` may count as `"yes"`.
#
# One thread may have several checkouts, one after another. Each holds a new seat, and pays only for that seat.
# The answer may arrive at another server, which builds the graph again with the same saver. Add or move nodes and
# keys as you need, anywhere in the cell. Only the pause has to be in the subgraph.


# %% answer="book-once"
class SeatState(TypedDict):
    code: str
    seat: str
    outcome: str


class CheckoutState(TypedDict):
    flight: str
    status: str


def make_checkout(airline, saver):
    ### BEGIN SOLUTION
    #: def hold_and_pay(state):
    #:     seat = airline.hold(state["code"])
    #:     if interrupt(seat) != "yes":
    #:         return {"outcome": "declined"}
    #:     airline.pay(seat)
    #:     return {"outcome": "paid"}
    #:
    #: seat_builder = StateGraph(SeatState).add_sequence([hold_and_pay])
    #: seating = seat_builder.add_edge(START, "hold_and_pay").compile()
    #:
    #: def checkout(state):
    #:     airline.notify(state["flight"])
    #:     try:
    #:         return {"status": seating.invoke({"code": state["flight"]})["outcome"]}
    #:     except Exception:
    #:         return {"status": "failed"}
    #:
    #: builder = StateGraph(CheckoutState).add_sequence([checkout]).add_edge(START, "checkout")
    #: return builder.compile(checkpointer=saver)
    def hold(state):
        return {"seat": airline.hold(state["code"])}

    def pay(state):
        if interrupt(state["seat"]) != "yes":
            return {"outcome": "declined"}
        airline.pay(state["seat"])
        return {"outcome": "paid"}

    seating = StateGraph(SeatState).add_sequence([hold, pay]).add_edge(START, "hold").compile()

    def notify(state):
        airline.notify(state["flight"])

    def checkout(state):
        try:
            return {"status": seating.invoke({"code": state["flight"]})["outcome"]}
        except ConnectionError:
            return {"status": "failed"}

    builder = StateGraph(CheckoutState).add_sequence([notify, checkout])
    return builder.add_edge(START, "notify").compile(checkpointer=saver)
    ### END SOLUTION


# %% check="book-once"
check("book-once", make_checkout, points=5)

# %% [markdown]
# ## Inside a paused child
#
# The reviewer wants to read the draft before answering. `get_state` returns a **snapshot** of a thread:
#
# | Part | What it holds |
# |---|---|
# | `values` | the state |
# | `next` | the names of the nodes that still have to run in this step |
# | `tasks` | one **task** for each node of this step, with its `name`, its `interrupts` and its `state` |
# | `interrupts` | the pauses of all those tasks |
# | `config` | the address of this checkpoint |
# | `created_at` | the time when this checkpoint was saved, or `None` if the thread has no checkpoint |
#
# With `subgraphs=True`, the `state` of a subgraph's task is a snapshot too: the child's own. For a plain node, it
# is `None`.

# %% [markdown] predict="where-is-draft"
# The run is paused, and `write_draft` has finished. Whose `values` contain `draft`?
#
# - [ ] The parent's and the child's
#   if: [True, True]
#   why: A child's writes do not reach the parent one by one. Also, look at the keys of `DeskState`.
# - [x] Only the child's
#   if: [False, True]
#   why: The parent gets nothing from a child until the child ends. To read a paused child, you need its own snapshot.
# - [ ] Nobody's, until the run resumes
#   if: [False, False]
#   why: A step that has finished is saved at once, also inside a child.
#
# value: ["draft" in outer.values, "draft" in task.state.values]

# %% tags=["display-only"]
waiting_desk = desk_with(note_writer, InMemorySaver())
trace(waiting_desk, request, thread)

outer = waiting_desk.get_state(thread, subgraphs=True)
task = outer.tasks[0]
print("parent:", list(outer.values), "next:", outer.next)
print("task:  ", task.name, "asks", [pause.value for pause in task.interrupts])
print("child: ", list(task.state.values), "next:", task.state.next)
print("task:  ", task.state.tasks[0].name, "has the state", task.state.tasks[0].state)

# %% [markdown]
# A step can have several tasks. Below, two children start together, and only one pauses. The one that has finished
# is still in `tasks`, and has a `state`. But it has no `interrupts`.

# %% tags=["display-only"]
quick_child = StateGraph(NoteState).add_node("rest", lambda state: {}).add_edge(START, "rest")
pair_builder = StateGraph(NoteState)
pair_builder.add_node("quick", quick_child.compile()).add_edge(START, "quick")
pair_builder.add_node("write_note", note_writer).add_edge(START, "write_note")
pair = pair_builder.compile(checkpointer=InMemorySaver())
pair.invoke({"topic": "sourdough"}, thread)

for each in pair.get_state(thread, subgraphs=True).tasks:
    print(each.name, "| has a state:", bool(each.state), "| interrupts:", len(each.interrupts))

# %% [markdown]
# Now the reviewer corrects the draft. `update_state(config, changes)` writes to a saved state, as a node
# would: the changes go through the reducers.

# %% [markdown] predict="edit-the-thread"
# We call `update_state` with the thread's config, and resume with `"yes"`. What is published?
#
# - [ ] The corrected draft
#   if: [True, False]
#   why: The thread's config is the address of the parent's state. Is the draft there?
# - [ ] The draft that the reviewer read, without the correction
#   if: [False, False]
#   why: The update does have an effect: it makes a new checkpoint. Look at which steps run.
# - [x] A draft that is written again, and that nobody has read
#   if: [False, True]
#   why: The update gives the parent a new checkpoint. So `write_note` becomes a new task, and the child starts again. The `"yes"` then approves the new draft.
#
# value: ["slow bread" in misdirected.output["note"], "write_note/write_draft" in misdirected.paths]

# %% tags=["display-only"]
waiting_desk.update_state(thread, {"draft": "Sourdough is slow bread."})
misdirected = trace(waiting_desk, Command(resume="yes"), thread)
misdirected

# %% [markdown]
# To edit a child, give `update_state` the config of the **child's snapshot**. Then resume with the thread's
# config, as before. In the player, watch `draft` before and after the pause.

# %% tags=["display-only"]
edited_desk = desk_with(note_writer, InMemorySaver())
trace(edited_desk, request, thread)

inner = edited_desk.get_state(thread, subgraphs=True).tasks[0].state
edited_desk.update_state(inner.config, {"draft": "Sourdough is slow bread."})
corrected = trace(edited_desk, Command(resume="yes"), thread)
print("published:", corrected.output["note"])
corrected.play()

# %% [markdown] task="peek-and-edit"
# ### Exercise: peek-and-edit
# *Medium · 4 points*
#
# Write two functions for a review screen that serves many different graphs. The thread in `config` is paused at one
# `interrupt`, in a child **one or more levels down**. Other nodes may have run in parallel with that child, and
# finished. Some of those may be subgraphs too. Every child shows in `get_state(config, subgraphs=True)`. Inside
# the paused child, no node runs in parallel with another, so you need no code for that case.
#
# - `peek(graph, config)` returns the state values of the innermost child, whose node called `interrupt`. It runs nothing.
# - `amend(graph, config, changes)` writes the dict `changes`, and nothing else, to that child's state. Then it
#   resumes with `"yes"`, and returns the graph's result. No finished step runs again.
#
# To try a pause two levels down, build `desk_with(desk_with(note_writer), InMemorySaver())`, and invoke it with
# `request` and `thread`.


# %% answer="peek-and-edit"
### BEGIN SOLUTION
#: def peek(graph, config):
#:     ...
#:
#:
#: def amend(graph, config, changes):
#:     ...
def innermost(snapshot):
    for task in snapshot.tasks:
        if task.interrupts and task.state:
            return innermost(task.state)
    return snapshot


def peek(graph, config):
    return innermost(graph.get_state(config, subgraphs=True)).values


def amend(graph, config, changes):
    paused = innermost(graph.get_state(config, subgraphs=True))
    graph.update_state(paused.config, changes)
    return graph.invoke(Command(resume="yes"), config)


### END SOLUTION

# %% check="peek-and-edit"
check("peek-and-edit", peek, amend, points=4)

# %% [markdown]
# ## The three modes
#
# A child can choose how it uses its parent's saver. `compile(checkpointer=...)` has three **modes** for a child:
# `None`, which is the default, `True` and `False`. To compare them, this child counts its visits in a private
# key. A **turn** is one call of the parent with a new input.

# %% [markdown] predict="who-remembers"
# We run three turns on one thread, in each mode. In which modes does the count reach 3?
#
# - [ ] `None` and `True`
#   if: ["None", "True"]
#   why: Both modes save the child. But the next turn must also find what was saved. Compare the namespaces.
# - [x] Only `True`
#   if: ["True"]
#   why: With `None`, each call has a new task id in its namespace, so the child starts empty. With `True`, the namespace has no id, so each call finds the last state. With `False`, the child is not saved at all.
# - [ ] In no mode
#   if: []
#   why: A private key does not reach the parent's state. It can still be in the child's own checkpoints.
#
# value: [line.split()[0] for line in printed.splitlines() if "visit 3" in line]


# %%
class VisitState(TypedDict):
    visits: int
    note: str


def count_visit(state):
    visits = state.get("visits", 0) + 1
    return {"visits": visits, "note": f"visit {visits}"}


visit_builder = StateGraph(VisitState).add_node(count_visit).add_edge(START, "count_visit")

# %% tags=["display-only"]
for mode in (None, True, False):
    counting_desk = desk_with(visit_builder.compile(checkpointer=mode), InMemorySaver())
    notes = [counting_desk.invoke(request, thread)["note"] for turn in range(3)]
    namespaces = [name[:15] for name in namespaces_in(counting_desk) if name]  # shortened
    print(f"{mode!s:5}", notes, namespaces)

# %% [markdown] predict="unsaved-child"
# A child with `checkpointer=False` pauses in `review`, and we resume. Which of its steps run?
#
# - [x] `write_draft` and `review`
#   if: ["write_draft", "review"]
#   why: The parent saved its own place, but the child has no checkpoint. So the child starts again from its first step.
# - [ ] Only `review`
#   if: ["review"]
#   why: To skip a finished step, the child needs a checkpoint that holds the step's result.
# - [ ] Neither: the resume raises an error
#   if: []
#   why: That happens when the outermost graph has no saver. This parent has one.
#
# value: [path.split("/")[1] for path in shown[0] if "/" in path]

# %% tags=["display-only"]
forgetful_desk = desk_with(note_builder.compile(checkpointer=False), InMemorySaver())
trace(forgetful_desk, request, thread)
trace(forgetful_desk, Command(resume="yes"), thread).paths

# %% [markdown]
# Use `False` only for a child that never pauses and costs little to repeat.

# %% [markdown] task="remember"
# ### Exercise: remember
# *Medium · 4 points*
#
# Write `make_librarian(saver)`. It returns a compiled graph whose node `recommend` runs a subgraph, mounted or
# wrapped.
#
# - Each turn takes `{"topic": ...}` and writes `suggestion`.
# - The suggestion is the `.title` of the first document in `search_library(topic)` whose title has not yet been
#   suggested **on this thread**, under any topic. If there is no such document, it is `"Nothing new."`.
# - Only the child knows what has been suggested. The parent's state is `LibrarianState`, with no other keys.
# - The memory is kept in `saver`. A graph that is built again with the same saver still has it.


# %% answer="remember"
class LibrarianState(TypedDict):
    topic: str
    suggestion: str


### BEGIN SOLUTION
#: def make_librarian(saver):
#:     ...
class RecommendState(LibrarianState):
    seen: Annotated[list[str], operator.add]


def pick_unseen(state):
    for document in search_library(state["topic"]):
        if document.title not in state["seen"]:
            return {"suggestion": document.title, "seen": [document.title]}
    return {"suggestion": "Nothing new."}


def make_librarian(saver):
    child = StateGraph(RecommendState).add_node(pick_unseen).add_edge(START, "pick_unseen")
    builder = StateGraph(LibrarianState).add_node("recommend", child.compile(checkpointer=True))
    return builder.add_edge(START, "recommend").compile(checkpointer=saver)


### END SOLUTION

# %% check="remember"
check("remember", make_librarian, points=4)

# %% [markdown]
# ## Saving to a file
#
# `InMemorySaver` loses everything when Python stops. `SqliteSaver` writes to a SQLite database, which is one
# file. `from_conn_string(path)` opens the file, and closes it at the end of the `with` block.
#
# Each of the two inner blocks below has its own saver and its own parent graph. They share only the file.
# `TemporaryDirectory` makes a folder for it, and deletes that folder afterwards.

# %% tags=["display-only"]
with TemporaryDirectory() as folder:
    database = str(Path(folder) / "desk.sqlite")

    with SqliteSaver.from_conn_string(database) as today:
        trace(desk_with(note_writer, today), request, thread)

    with SqliteSaver.from_conn_string(database) as tomorrow:
        resumed = trace(desk_with(note_writer, tomorrow), Command(resume="yes"), thread)

resumed.paths

# %% [markdown]
# The second graph continued in the middle of its child.
#
# A run that **crashes**, which means that a step raises an exception, also leaves checkpoints. But there is no
# question to answer, so `Command(resume=...)` does not fit. In the next child, `publish` fails on its first try.

# %% [markdown] predict="after-a-crash"
# After the crash we try again on the same thread, with the same input or with `None` as the input. Which of the
# two runs `write_draft` again?
#
# - [ ] Both
#   if: [True, True]
#   why: A crash does not delete the checkpoints of the steps that finished before it.
# - [ ] Neither
#   if: [False, False]
#   why: LangGraph does not compare an input with the earlier one. Think of a user who sends the same message twice.
# - [x] Only the one with the same input
#   if: [True, False]
#   why: An input always starts a new turn from `START`. `None` means: continue from the last checkpoint.
#
# value: ["write_draft" in line for line in printed.splitlines()]


# %% tags=["display-only"]
def crashed_desk():
    outages = [ConnectionError("the printer does not answer")]

    def publish(state):
        if outages:
            raise outages.pop()
        return {"note": state["draft"]}

    child = StateGraph(NoteState).add_sequence([write_draft, publish])
    graph = desk_with(child.add_edge(START, "write_draft").compile(), InMemorySaver())
    trace(graph, request, thread)  # fails in publish
    return graph


print("same input:", trace(crashed_desk(), request, thread).paths)
print("None:      ", trace(crashed_desk(), None, thread).paths)

# %% [markdown]
# The next exercise has to find out whether a thread is new or used. Compare their snapshots. The last line shows
# what `None` does on a thread that has finished.

# %% tags=["display-only"]
for name, config in [("new", {"configurable": {"thread_id": "nobody"}}), ("finished", thread)]:
    snapshot = desk.get_state(config)
    print(name, "values:", list(snapshot.values))
    print(name, "next:", snapshot.next, "created_at:", snapshot.created_at)

again = trace(desk, None, thread)
print("None on the finished thread runs", again.paths, "and returns", list(again.output))

# %% [markdown] task="survive-restart"
# ### Exercise: survive-restart
# *Hard · 5 points*
#
# A scheduler is a program that starts long jobs. After a crash, it makes the same call again, in a new Python
# process. Write the function that it calls: `run_job(builder, path, job_id, input)`.
#
# `builder` is a parent `StateGraph` with subgraphs in it, not yet compiled. `path` is a string that names a SQLite
# file. The file may not exist yet, and it holds many jobs. `job_id` is a string. No job pauses. Use `SqliteSaver`,
# and return the graph's result. Every call for one job has the same `input`.
#
# - A new job starts from `input`. That may be the empty dict `{}`, so a job that has started may still have an
#   empty state.
# - A job that crashed continues where it stopped, even inside a child.
# - A job that has finished runs no step, and returns the same result again. That must also hold if `builder` has
#   an `output_schema`. If the state is still empty at the end, return `None` or `{}`.
# - An exception from the graph reaches the caller. Your function must close the file in every case.
#
# If you try your function, keep its file in a `TemporaryDirectory`.


# %% answer="survive-restart"
def run_job(builder, path, job_id, input):
    ### BEGIN SOLUTION
    config = {"configurable": {"thread_id": job_id}}
    with SqliteSaver.from_conn_string(path) as saver:
        graph = builder.compile(checkpointer=saver)
        is_new = graph.get_state(config).created_at is None
        return graph.invoke(input if is_new else None, config)
    ### END SOLUTION


# %% check="survive-restart"
check("survive-restart", run_job, points=5)

# %% [markdown]
# ## A real restart
#
# So far, Python has never really stopped. Now you will pause a run, restart the kernel, and resume the run.
#
# The file holds the state, but not your code. A new process has to build the same graph again, so the next
# cell has its own imports and needs no cell above it. Each step notes its **process id**, the number that the
# operating system gives to a running program. A restarted kernel has a new one.

# %% tags=["display-only"]
# Cell A: the graph
import os
from pathlib import Path
from typing import TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt


class OrderState(TypedDict):
    prepared_in: int
    sent_in: int


def prepare_order(state):
    print("prepare_order runs")
    return {"prepared_in": os.getpid()}


def send_order(state):
    interrupt("Send the order?")
    return {"sent_in": os.getpid()}


order_builder = StateGraph(OrderState).add_sequence([prepare_order, send_order])
ordering = order_builder.add_edge(START, "prepare_order").compile()
shop_builder = StateGraph(OrderState).add_node("ordering", ordering).add_edge(START, "ordering")

ORDER_FILE = "lesson08_order.sqlite"  # in the same folder as this notebook
order_thread = {"configurable": {"thread_id": "order"}}

# %% [markdown]
# Cell B runs the graph until it pauses. If an order is already waiting in the file, the cell leaves it there.

# %% tags=["display-only"]
# Cell B: pause
with SqliteSaver.from_conn_string(ORDER_FILE) as order_saver:
    shop = shop_builder.compile(checkpointer=order_saver)
    if not shop.get_state(order_thread).interrupts:
        shop.invoke({}, order_thread)
    print("waiting:", shop.get_state(order_thread).interrupts[0].value)

# %% [markdown]
# Now restart:
#
# 1. Choose **Kernel › Restart Kernel…**, and confirm. Python forgets every variable.
# 2. Run cell A again, to build the graph. Skip cell B.
# 3. Run cell C, below. It resumes the order, and then deletes the file, so that you can repeat the experiment.

# %% tags=["display-only"]
# Cell C: resume
with SqliteSaver.from_conn_string(ORDER_FILE) as order_saver:
    shop = shop_builder.compile(checkpointer=order_saver)
    is_waiting = shop.get_state(order_thread).interrupts
    order = shop.invoke(Command(resume="yes"), order_thread) if is_waiting else None
Path(ORDER_FILE).unlink()

if order is None:
    print("No order is waiting. Run cell B first.")
elif order["prepared_in"] == order["sent_in"]:
    print("Resumed, but with no restart. Run cell B again, and then follow the three steps.")
else:
    print(f"Prepared in process {order['prepared_in']}, sent in process {order['sent_in']}.")

# %% [markdown]
# After a restart, cell C prints two different numbers. They mean that one process began the child and another
# finished it. `prepare_order` printed nothing this time, because its result came from the file.
#
# The restart also cleared the rest of this lesson. To work on an exercise again, click its answer cell and choose
# **Run › Run All Above Selected Cell**.
#
# ## Recap
#
# Give the saver to the outermost graph. A child shares that saver and the thread:
#
# | The child's `checkpointer` | On its next call | After a pause |
# |---|---|---|
# | `None`, the default, or a saver, which is ignored | starts empty | continues |
# | `True` | remembers, for each thread | continues |
# | `False` | starts empty | starts again from its first step |
#
# - On resume, the paused node and its wrappers run again from their first line. Put a side effect in a step of
#   its own, or after the `interrupt`.
# - `except Exception` around a child also catches its pause.
# - Read a paused child with `get_state(config, subgraphs=True)`. Edit it through its own config: an update to the
#   parent makes the child start again.
# - `Command(resume=...)` answers a pause, `None` continues after a crash, and an input starts a new turn.
#
# **Further reading:** [Persistence](https://docs.langchain.com/oss/python/langgraph/persistence) and
# [Interrupts](https://docs.langchain.com/oss/python/langgraph/interrupts) in LangGraph's docs.
#
# **Practice:** run `practice("pauses")` or `practice("memory")` in the [practice notebook](practice.ipynb) for a new problem each time.
#
# **Next:** [09 · The supervisor](09_supervisor.ipynb), where a model decides which child runs.
