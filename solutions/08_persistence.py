# %% [markdown]
# # 08 · Persistence
#
# The assistant should not publish a note, or spend money, until a person agrees. That person may answer
# tomorrow, after the server has restarted, and the question comes from inside a child.
#
# By the end you can pause and resume a child, keep its side effects from repeating, edit it while it waits,
# give it a memory, and bring it back from a file. Allow about 60 minutes.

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

from autograder import audit, chat_model, check, hint, search_library, solution, starter, trace, xray

model = chat_model()

# %% [markdown]
# ## Whose checkpointer?
#
# `interrupt(question)` stops a run. Invoking the graph again with `Command(resume=answer)` carries on, and
# `interrupt` then returns that answer. In between, the state must be kept somewhere. A **checkpointer**, or
# saver, stores it after every step, under the **thread** that the config names.
#
# Here a child drafts a note and asks for a review.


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


note_builder = StateGraph(NoteState).add_sequence([write_draft, review]).add_edge(START, "write_draft")
note_writer = note_builder.compile()


def desk_with(child, saver=None):
    builder = StateGraph(DeskState).add_sequence([tidy, ("write_note", child)])
    return builder.add_edge(START, "tidy").compile(checkpointer=saver)


request = {"request": "Write about sourdough."}
thread = {"configurable": {"thread_id": "ada"}}

# %% [markdown]
# **Predict:** only the child pauses, and it is often said that a child can persist on a checkpointer of its own.
# We give it one, and the parent none. Does the run pause? Does it resume?

# %% tags=["display-only"]
childs_saver = InMemorySaver()
unsaved_desk = desk_with(note_builder.compile(checkpointer=childs_saver))

print("asked:", unsaved_desk.invoke(request, thread)["__interrupt__"][0].value)
print("checkpoints in the child's saver:", len(list(childs_saver.list(None))))
try:
    unsaved_desk.invoke(Command(resume="yes"), thread)
except RuntimeError as error:
    print("RuntimeError:", error)

# %% [markdown]
# It pauses, so all looks well until the answer comes. The child's saver was never used: a child takes
# its parent's, even when that is none. `audit` knows the mistake.

# %% tags=["display-only"]
audit(unsaved_desk)

# %% [markdown]
# Give the saver to the outermost graph, and compile the child with nothing.

# %% tags=["display-only"]
desk = desk_with(note_writer, InMemorySaver())
xray(desk, run=trace(desk, request, thread))

# %% [markdown]
# **Predict:** which of the three steps run when we resume?

# %% tags=["display-only"]
trace(desk, Command(resume="yes"), thread)

# %% [markdown]
# Only `review`. The parent went back into `write_note`, and the child found its own place, because its
# checkpoints are in the same saver and the same thread, under the namespace that you met in lesson 07:

# %% tags=["display-only"]
sorted({saved.config["configurable"]["checkpoint_ns"] for saved in desk.checkpointer.list(thread)})

# %% [markdown]
# The assistant also arranges its researchers' field trips. Here is an airline to try the next two exercises on.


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
# Write `make_travel_chat(airline, saver)`, which returns a compiled graph on `messages` that can pause and resume
# with `saver`. If the **latest** message contains `flight`, even inside a word, it runs only the node
# `booking`; whether `Flight` counts is up to you. Otherwise it runs only `chat`, which is written for you.
# `booking` is a subgraph of four steps:
#
# | Step | What it does |
# |---|---|
# | `search` | calls `airline.search(text)` with the latest message's text, and gets one or more flights |
# | `compare` | picks the flight with the lowest `price` |
# | `reserve` | pauses with that flight's dict as the question. Only if the answer is exactly `"yes"`, it calls `airline.book(code)`, which returns a reference |
# | `confirm` | appends one AI message: one that contains the reference or, after any other answer, one that says in your own words that nothing was booked |
#
# To try it, build `make_travel_chat(DemoAirline(), InMemorySaver())`, invoke it with
# `{"messages": ["Find me a flight to Brest"]}` and `thread`, and resume.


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

    builder = StateGraph(MessagesState).add_node("chat", chat).add_node("booking", booking.compile())
    builder.add_conditional_edges(START, route, ["booking", "chat"])
    return builder.compile(checkpointer=saver)
    ### END SOLUTION


# %% check="book-a-flight"
check("book-a-flight", make_travel_chat, points=5)

# %% [markdown]
# ## What runs again
#
# `interrupt` reads like `input()`, as if the function waited on that line.
#
# **Predict:** a wrapper and the node that pauses each print a line first. After one pause and one resume, how
# often has each line been printed?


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
loud_desk.invoke(request, thread)
print("resume")
published = loud_desk.invoke(Command(resume="yes"), thread)

# %% [markdown]
# Twice. Nothing waits: LangGraph saves the state between steps, never a place inside a function. A step that had
# not finished starts again from its first line, and that means the node that paused **and every wrapper around
# it**.
#
# **Predict:** a careful wrapper catches whatever goes wrong in its child. What does it do to a pause?


# %% tags=["display-only"]
def call_carefully(state):
    try:
        return {"note": note_writer.invoke({"topic": state["topic"]})["note"]}
    except Exception as error:
        return {"note": f"Failed with {type(error).__name__}."}


desk_with(call_carefully, InMemorySaver()).invoke(request, thread)

# %% [markdown]
# It swallows it. A pause travels upwards as an exception, so the parent finished and nobody was asked.

# %% [markdown] task="book-once"
# ### Exercise: book-once
# *Medium · 5 points*
#
# This checkout reports `"failed"` for everybody, and that hides two more faults. Repair
# `make_checkout(airline, saver)`. Given `{"flight": code}`, its graph must:
#
# 1. call `airline.notify(code)` and then `airline.hold(code)`, which returns a seat, **once each** per checkout;
# 2. pause inside a subgraph, with that seat as the question;
# 3. on exactly `"yes"`, call `airline.pay(seat)` once and end with the `status` `"paid"`, or `"failed"` if `pay` raises
#    `ConnectionError` (other errors are up to you). On any other answer, pay nothing and end with `"declined"`.
#
# The answer may reach another server, which builds the graph anew with the same saver. One thread may see
# several checkouts, one after another. Add nodes and keys as you need.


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
    #: seating = StateGraph(SeatState).add_sequence([hold_and_pay]).add_edge(START, "hold_and_pay").compile()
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

    builder = StateGraph(CheckoutState).add_sequence([notify, checkout]).add_edge(START, "notify")
    return builder.compile(checkpointer=saver)
    ### END SOLUTION


# %% check="book-once"
check("book-once", make_checkout, points=5)

# %% [markdown]
# ## Inside a paused child
#
# The reviewer wants to read the draft. `get_state` gives a snapshot of a thread: its `values`, the nodes that
# come `next`, and a task for each node of the step in progress.
#
# **Predict:** `write_draft` has finished. Is `draft` among the values?

# %% tags=["display-only"]
waiting_desk = desk_with(note_writer, InMemorySaver())
waiting_desk.invoke(request, thread)

outer = waiting_desk.get_state(thread, subgraphs=True)
task = outer.tasks[0]
print("parent:", list(outer.values), "next:", outer.next)
print("task:  ", task.name, "asks", [pause.value for pause in task.interrupts])
print("child: ", list(task.state.values), "next:", task.state.next)
print("task:  ", task.state.tasks[0].name, "has the state", task.state.tasks[0].state)

# %% [markdown]
# Not among the parent's: it gets nothing from a child until the child ends. With `subgraphs=True`, the task's
# `state` is the child's own snapshot, with `values`, `tasks` and a `config` of its own. The task of a plain
# node has no `state`.
#
# Now the reviewer corrects the draft, with `update_state`.
#
# **Predict:** we update the thread, and resume. Is the correction published?

# %% tags=["display-only"]
waiting_desk.update_state(thread, {"draft": "Sourdough is slow bread."})
trace(waiting_desk, Command(resume="yes"), thread)

# %% [markdown]
# No, and it is worse than that: `write_draft` ran again. The update gave the *parent* a new checkpoint, so
# `write_note` became a new task and the child started over. The `"yes"` then approved a draft that nobody had
# read. Address the update to the child's config, and resume on the thread as before:

# %% tags=["display-only"]
edited_desk = desk_with(note_writer, InMemorySaver())
edited_desk.invoke(request, thread)

inner = edited_desk.get_state(thread, subgraphs=True).tasks[0].state
edited_desk.update_state(inner.config, {"draft": "Sourdough is slow bread."})
edited_desk.invoke(Command(resume="yes"), thread)["note"]

# %% [markdown] task="peek-and-edit"
# ### Exercise: peek-and-edit
# *Medium · 4 points*
#
# A review screen serves many graphs. The thread in `config` is paused at one `interrupt`, in a child **one
# or more levels down**. Other nodes, subgraphs among them, may have run in parallel with that child, and
# finished.
#
# - `peek(graph, config)` returns the state values of the child whose node called `interrupt`, and runs nothing.
# - `amend(graph, config, changes)` writes the dict `changes`, and nothing else, to that child's state, resumes with
#   `"yes"`, and returns the graph's result. No finished step runs again.
#
# For a pause two levels down, invoke `desk_with(desk_with(note_writer), InMemorySaver())` with `request` and
# `thread`.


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
# A child cannot choose its saver, but it can choose how to use its parent's: `compile(checkpointer=...)` also
# takes `True` and `False`. This child counts its visits in a private key.
#
# **Predict:** what does it report over three turns on one thread, in each mode?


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
    namespaces = {
        saved.config["configurable"]["checkpoint_ns"] for saved in counting_desk.checkpointer.list(thread)
    }
    print(f"{mode!s:5}", notes, sorted(namespace[:15] for namespace in namespaces if namespace))

# %% [markdown]
# The namespaces, shortened here, explain it. By default each call has a new task id, so the child is saved but
# starts afresh. With `True` the id is left out, and each call finds what the last one left. With `False`
# nothing of the child is saved.
#
# **Predict:** so can a child with `checkpointer=False` be resumed?

# %% tags=["display-only"]
forgetful_desk = desk_with(note_builder.compile(checkpointer=False), InMemorySaver())
forgetful_desk.invoke(request, thread)
trace(forgetful_desk, Command(resume="yes"), thread).paths

# %% [markdown]
# Only by starting it over: `write_draft` ran again. Keep `False` for children that never pause and are cheap to
# repeat.

# %% [markdown] task="remember"
# ### Exercise: remember
# *Medium · 4 points*
#
# Write `make_librarian(saver)`, which returns a compiled graph whose node `recommend` runs a subgraph. Each turn
# takes `{"topic": ...}` and writes `suggestion`: the `.title` of the first document in `search_library(topic)`
# that has not yet been suggested **on this thread**, under any topic. If there is none, it writes
# `"Nothing new."`.
#
# What has been suggested is the child's own business: the parent's state is `LibrarianState`, with no further
# keys. The memory lives in `saver`, so a graph that is built anew with the same saver still has it.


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
# ## After a restart
#
# `InMemorySaver` ends with the process. `SqliteSaver` writes to a file, and `from_conn_string` closes that file
# when its `with` block ends. The two blocks below have no saver and no parent graph in common, only a path.

# %% tags=["display-only"]
with TemporaryDirectory() as folder:
    database = str(Path(folder) / "desk.sqlite")

    with SqliteSaver.from_conn_string(database) as today:
        desk_with(note_writer, today).invoke(request, thread)

    with SqliteSaver.from_conn_string(database) as tomorrow:
        resumed = trace(desk_with(note_writer, tomorrow), Command(resume="yes"), thread)

resumed.paths

# %% [markdown]
# The new graph carried on in the middle of its child. A crash leaves checkpoints behind too, but there is no
# question to answer. In this child the second step fails on its first try.
#
# **Predict:** we try again on the same thread, once with the same input and once with `None`. Which steps run?


# %% tags=["display-only"]
def crashed_desk():
    outages = [ConnectionError("the press is down")]

    def publish(state):
        if outages:
            raise outages.pop()
        return {"note": state["draft"]}

    child = StateGraph(NoteState).add_sequence([write_draft, publish]).add_edge(START, "write_draft")
    graph = desk_with(child.compile(), InMemorySaver())
    trace(graph, request, thread)  # fails in publish
    return graph


print("same input:", trace(crashed_desk(), request, thread).paths)
print("None:      ", trace(crashed_desk(), None, thread).paths)

# %% [markdown]
# An input always starts a new turn from `START`, and the finished work is done again. `None` means "carry on".

# %% [markdown] task="survive-restart"
# ### Exercise: survive-restart
# *Hard · 5 points*
#
# A scheduler runs long jobs, and after a crash it simply makes the same call again, in a new process. Write
# `run_job(builder, path, job_id, input)`. `builder` is a parent `StateGraph`, not yet compiled, with subgraphs in
# it. `path` is a string that names a SQLite file, which may not exist yet and which holds many jobs. Use
# `SqliteSaver`, and return the graph's result.
#
# - A new job starts from `input`, which may be empty.
# - A job that crashed carries on where it stopped, even inside a child.
# - A job that has finished runs no step, and returns the same result again, also if `builder` has an
#   `output_schema`.
# - An exception from the graph reaches the caller, and the connection is closed however the call ends.
#
# Look at what `get_state` gives for a thread that has never run. If you try your function, keep its file in a
# `TemporaryDirectory`.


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
# ## Recap
#
# The saver goes on the outermost graph. A child shares it, and the thread:
#
# | The child's `checkpointer` | On its next call | After a pause |
# |---|---|---|
# | `None`, the default, or a saver, which is ignored | starts afresh | carries on |
# | `True` | remembers, for each thread | carries on |
# | `False` | starts afresh | starts over |
#
# - On resume, the paused node and its wrappers run again from the top. Put a side effect in a step of its own,
#   or after the `interrupt`.
# - `except Exception` around a child swallows its pause.
# - Read a paused child with `get_state(config, subgraphs=True)`, and edit it through its own config.
# - `Command(resume=...)` answers a pause, `None` carries on after a crash, and an input starts again.
#
# **Further reading:** [Persistence](https://docs.langchain.com/oss/python/langgraph/persistence) and
# [Interrupts](https://docs.langchain.com/oss/python/langgraph/interrupts) in LangGraph's docs.
#
# **Next:** [09 · The supervisor](09_supervisor.ipynb), where a model decides which child runs.
