# %% [markdown]
# # 12 · When things fail
#
# The research assistant now has real readers, and it searches over a real network. Some searches fail, some
# never answer, and each one costs money. One failed search can end a whole run.
#
# By the end you can retry the right step, limit how long a child may take, continue without a child that
# failed, and avoid paying twice for the same work. Allow about 60 minutes.

# %% role="setup"
# %load_ext autograder
import asyncio
import operator
import time
from typing import Annotated, TypedDict

from langgraph.cache.memory import InMemoryCache
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import NodeError, NodeTimeoutError
from langgraph.graph import END, START, StateGraph
from langgraph.types import CachePolicy, Command, RetryPolicy, Send

from autograder import check, hint, search_library, solution, starter, trace, xray

# %% [markdown]
# ## One failed search
#
# To study failures, we need a search that fails when we want it to. `search_service` returns the titles that
# the library finds. After `simulate(sourdough=2)`, its next two searches whose query contains
# "sourdough" raise a `ConnectionError`. The list `calls` records the work that was done since the last
# `simulate`.

# %%
calls = []
failures_left = {}


def simulate(**failures):
    calls.clear()
    failures_left.clear()
    failures_left.update(failures)


def search_service(query):
    calls.append(f"search {query}")
    for topic, left in failures_left.items():
        if topic in query and left > 0:
            failures_left[topic] -= 1
            raise ConnectionError("the search service is not available")
    return [document.title for document in search_library(query)]


# %% [markdown]
# The child, `researcher`, plans a query and then searches. In a real assistant, `plan` would call a model, so
# think of it as expensive.


# %%
class ResearchState(TypedDict):
    topic: str
    query: str
    notes: list[str]


class ResearchOutput(TypedDict):
    notes: list[str]


def plan(state):
    calls.append("plan")
    return {"query": state["topic"].lower()}


def search(state):
    return {"notes": search_service(state["query"])}


research_builder = StateGraph(ResearchState, output_schema=ResearchOutput)
researcher = research_builder.add_sequence([plan, search]).add_edge(START, "plan").compile()

# %% [markdown]
# The parent runs a child and then writes a reply. We will try several options of `add_node` on the child, so
# `desk_with` passes any extra arguments on to `add_node`.


# %%
class DeskState(TypedDict):
    topic: str
    notes: list[str]
    reply: str


def write(state):
    return {"reply": "; ".join(state["notes"]) or "Sorry, I have no sources now."}


def desk_with(child, cache=None, **options):
    builder = StateGraph(DeskState).add_node("research", child, **options).add_node(write)
    builder.add_edge(START, "research").add_edge("research", "write")
    return builder.compile(cache=cache)


# %% [markdown]
# Now let one search fail. The error leaves the child and ends the parent too, so `write` never runs.

# %% tags=["display-only"]
simulate(sourdough=1)
plain_desk = desk_with(researcher)
failed_run = trace(plain_desk, {"topic": "sourdough"})
xray(plain_desk, run=failed_run)

# %% [markdown]
# ## Retries, and what repeats
#
# A second search would have worked. A **retry policy** tells LangGraph to run a node again when it raises an
# error. `max_attempts` is the number of tries, including the first. `initial_interval` is the first wait, in
# seconds. `jitter=False` turns off a random extra wait. We keep the waits very short here. With a real
# service, leave out `initial_interval` and `jitter`, so that the service has time to recover.

# %%
three_tries = RetryPolicy(max_attempts=3, initial_interval=0.001, jitter=False)

# %% [markdown] predict="retry-child"
# The policy is on the parent's node `research`, which is the whole child. The search fails twice and then
# works. How many times does `plan` run?
#
# - [ ] Once, because `plan` did not fail
#   if: 1
#   why: The policy does not know about the steps inside. For the parent, the child is one node.
# - [ ] Twice, once for each failure
#   if: 2
#   why: Count the attempts, not the failures. The first attempt is one of them.
# - [x] Three times
#   if: 3
#   why: A retry runs its node again from the start. This node is the whole child, so you pay for `plan` in
#   every attempt.
#
# value: shown[0].count("plan")

# %% tags=["display-only"]
simulate(sourdough=2)
desk_with(researcher, retry_policy=three_tries).invoke({"topic": "sourdough"})
calls

# %% [markdown]
# To repeat less work, put the policy inside the child, on the node that can fail.

# %%
careful_builder = StateGraph(ResearchState, output_schema=ResearchOutput)
careful_builder.add_node(plan).add_node(search, retry_policy=three_tries)
careful_builder.add_edge(START, "plan").add_edge("plan", "search")
careful_researcher = careful_builder.compile()

# %% tags=["display-only"]
simulate(sourdough=2)
desk_with(careful_researcher).invoke({"topic": "sourdough"})
calls

# %% [markdown] predict="retry-both"
# Now there is a policy of three attempts on `search`, and another on the whole child. The service never
# recovers. How many searches are made?
#
# - [ ] 3
#   if: 3
#   why: The two policies do not share a counter.
# - [ ] 6
#   if: 6
#   why: The outer policy does not add three searches. It repeats the child, with all that the child does.
# - [x] 9
#   if: 9
#   why: Each of the three attempts of the child makes three searches. Nested policies multiply, so choose one
#   level.
#
# value: shown[0]

# %% tags=["display-only"]
simulate(sourdough=100)  # we use trace, because it keeps the error and lets the cell continue
trace(desk_with(careful_researcher, retry_policy=three_tries), {"topic": "sourdough"})
calls.count("search sourdough")

# %% [markdown]
# A retry helps only if the error may go away. A bug in your code will fail in the same way each time. So a
# policy has `retry_on`, which says which errors to retry. Its default is a function, and we can ask it:


# %% tags=["display-only"]
class QuotaError(Exception):
    """An error class of our own."""


for error in [ConnectionError(), TimeoutError(), KeyError(), ValueError(), QuotaError()]:
    print(f"{type(error).__name__:16} retried: {RetryPolicy().retry_on(error)}")

# %% [markdown]
# The default retries a `ConnectionError`, and errors that it does not know, such as our own. It does not retry
# most of Python's other errors, not even `TimeoutError`. To choose for yourself, give a class or a tuple of
# classes, as in `RetryPolicy(retry_on=(KeyError, ValueError))`. This replaces the default.
#
# As in Python's `except`, a class includes its subclasses. For example, a `ConnectionResetError` is a
# `ConnectionError`. The same is true wherever an exercise in this lesson names an error.

# %% [markdown] task="retry-the-step"
# ### Exercise: retry-the-step
# *Easy · 4 points*
#
# Build `balanced`, a compiled graph on `SidesState`. Its node `compare` runs a subgraph, mounted or in a
# wrapper, with the nodes `find_benefits` and then `find_problems`. Both functions are written for you, and both
# searches can fail.
#
# - Each search is tried again after a `ConnectionError` or a `TimeoutError`, up to **four** attempts in total
#   for that search. After the fourth failure, the run ends with that error.
# - Any other error ends the run at once.
# - A search that has worked is never repeated.
#
# A retry policy is the shortest way, but a loop of your own is allowed too.
#
# To try it, run `simulate(problems=3)`, then `balanced.invoke({"topic": "tidal power"})`, and look at `calls`.


# %% answer="retry-the-step"
class SidesState(TypedDict):
    topic: str
    benefits: list[str]
    problems: list[str]


def find_benefits(state):
    return {"benefits": search_service(f"{state['topic']} benefits")}


def find_problems(state):
    return {"problems": search_service(f"{state['topic']} problems")}


### BEGIN SOLUTION
#: sides_policy = ...  # a RetryPolicy
#: sides_builder = StateGraph(SidesState)
#: ...  # add the child's two nodes and their edges
#: balanced = ...  # the parent, with the compiled child as its node "compare"
sides_policy = RetryPolicy(
    max_attempts=4,
    retry_on=(ConnectionError, TimeoutError),
    initial_interval=0.001,
    jitter=False,
)
sides_builder = StateGraph(SidesState)
sides_builder.add_node(find_benefits, retry_policy=sides_policy)
sides_builder.add_node(find_problems, retry_policy=sides_policy)
sides_builder.add_edge(START, "find_benefits").add_edge("find_benefits", "find_problems")
balanced_builder = StateGraph(SidesState).add_node("compare", sides_builder.compile())
balanced = balanced_builder.add_edge(START, "compare").compile()
### END SOLUTION

# %% check="retry-the-step"
check("retry-the-step", balanced, points=4)

# %% [markdown]
# ## Timeouts
#
# A search that never answers raises no error, so no retry starts. A **timeout** is a time limit: with
# `timeout=0.05`, LangGraph stops the node after 0.05 seconds and raises `NodeTimeoutError`. That is LangGraph's own
# class, and not a kind of Python's `TimeoutError`.
#
# This child needs half a second. `await asyncio.sleep(...)` waits and lets other code run meanwhile, as a
# network request does. The child is async, so we run it with `await` and `ainvoke`, as in lesson 07.


# %%
async def wait_for_service(state):
    for _ in range(50):  # many short waits, like an answer that arrives in small parts
        await asyncio.sleep(0.01)
    return {"notes": ["A late answer"]}


slow_builder = StateGraph(ResearchState, output_schema=ResearchOutput)
slow_builder.add_node(wait_for_service).add_edge(START, "wait_for_service")
slow_researcher = slow_builder.compile()

# %% tags=["display-only"]
try:
    await desk_with(slow_researcher, timeout=0.05).ainvoke({"topic": "sourdough"})
except NodeTimeoutError as error:
    print("NodeTimeoutError:", error)
    print("Is it a TimeoutError?", isinstance(error, TimeoutError))

# %% [markdown]
# Python can safely stop a function only where it says `await`. So LangGraph refuses a timeout on an ordinary
# function:

# %% tags=["display-only"]
try:
    desk_with(search, timeout=0.05)
except ValueError as error:
    print(error)

# %% [markdown]
# A compiled child accepts a timeout under `ainvoke`, even if its nodes are ordinary functions. But then the
# parent only stops waiting, and the function still runs to its end. So for an ordinary function, give the time
# limit to the library that makes the request, as in `requests.get(url, timeout=5)`.


# %% tags=["display-only"]
def block(state):
    time.sleep(0.3)  # a wait with no await
    finished.append("block")


finished = []
blocking_child = StateGraph(ResearchState).add_node(block).add_edge(START, "block").compile()
try:
    await desk_with(blocking_child, timeout=0.1).ainvoke({"topic": "sourdough"})
except NodeTimeoutError:
    print("finished at the timeout:", finished)
await asyncio.sleep(0.4)
print("finished a little later:", finished)

# %% [markdown]
# ## A fallback
#
# When a child has failed, a simple reply is often better than an error. A **fallback** is what the graph does
# instead. Give `add_node` an `error_handler`: a function that runs when the node fails or reaches its timeout,
# after any retries. It receives the node's input. If it needs to know what failed, add the parameter
# `error: NodeError`, with exactly this name and this type hint.
#
# A `NodeError` is not an exception. It is a record with two fields: `error.node` is the name of the node that
# failed, and `error.error` is the exception. After a timeout, that exception is the `NodeTimeoutError`.


# %%
def use_no_notes(state, error: NodeError):
    print(f"{error.node} failed with {error.error!r}")
    return {"notes": []}


# %% [markdown] predict="after-handler"
# The child fails, and the handler writes empty `notes`. There is an edge from `research` to `write`. What
# does the run return?
#
# - [ ] `topic`, `notes` and a `reply` that says sorry
#   if: ["notes", "reply", "topic"]
#   why: That needs `write` to run. The edge to `write` starts at `research`, and `research` did not finish.
# - [x] `topic` and `notes`, but no `reply`
#   if: ["notes", "topic"]
#   why: The handler is a separate node, and it does not follow the edges of the node that failed. The run
#   ends there, with no error and no reply.
# - [ ] Only `topic`
#   if: ["topic"]
#   why: What a handler returns is an update, like that of any node.
#
# value: sorted(shown[0])

# %% tags=["display-only"]
simulate(sourdough=1)
desk_with(researcher, error_handler=use_no_notes).invoke({"topic": "sourdough"})

# %% [markdown]
# To continue, the handler must name the next node. It does that with a `Command`, which holds an `update` and
# a `goto`. Press **Next** in the player to follow the run from the failed search to the reply. LangGraph names
# the handler's node `__error_handler__research`.


# %% tags=["display-only"]
def continue_without_notes(state):
    return Command(update={"notes": []}, goto="write")


simulate(sourdough=1)
fallback_desk = desk_with(researcher, error_handler=continue_without_notes)
trace(fallback_desk, {"topic": "sourdough"}).play()

# %% [markdown]
# This handler treats every error as a network problem, so it would also hide a bug in the child. A better one
# tests `error.error` with `isinstance`, and uses `raise error.error` for an error that it does not expect.

# %% [markdown] task="fall-back"
# ### Exercise: fall-back
# *Medium · 4 points*
#
# Write `build_safe_desk(child, seconds)`, which returns a compiled graph on `DeskState`. It runs `child` in
# the node `research`, and then the node `write` from above. `child` is a compiled graph with `async def`
# nodes, like `slow_researcher`. It takes `topic` and returns `notes`.
#
# - If the child raises a `ConnectionError`, or takes longer than `seconds`, then `notes` is `[]` and `write`
#   still runs. This is also true if the state already had `notes`.
# - Any other error ends the run with that error. That includes a `TimeoutError` that the child itself raises.
#
# Try it with `trace(build_safe_desk(slow_researcher, 0.05), {"topic": "sourdough"})`. `trace` needs no
# `await`, even for an async graph.


# %% answer="fall-back"
### BEGIN SOLUTION
#: def recover(state, error: NodeError):
#:     ...  # continue after an expected error, and raise any other
#:
#:
#: def build_safe_desk(child, seconds):
#:     ...  # return the compiled graph; you may use desk_with
def recover(state, error: NodeError):
    if not isinstance(error.error, (ConnectionError, NodeTimeoutError)):
        raise error.error
    return Command(update={"notes": []}, goto="write")


def build_safe_desk(child, seconds):
    return desk_with(child, timeout=seconds, error_handler=recover)


### END SOLUTION

# %% check="fall-back"
check("fall-back", build_safe_desk, points=4)

# %% [markdown]
# ## One failure among parallel children
#
# For a survey, the assistant uses `Send` to start one `researcher` for each topic, as in lesson 04. With more
# children, it is more likely that one of them fails.


# %%
class SurveyState(TypedDict):
    topics: list[str]
    notes: Annotated[list[str], operator.add]
    failed: Annotated[list[str], operator.add]
    report: str


def send_topics(state):
    return [Send("research", {"topic": topic}) for topic in state["topics"]]


def report(state):
    return {"report": f"{len(state['notes'])} sources, {len(state['failed'])} failed"}


def survey_with(child, saver=None, **options):
    builder = StateGraph(SurveyState).add_node("research", child, **options).add_node(report)
    builder.add_conditional_edges(START, send_topics, ["research"])
    return builder.add_edge("research", "report").compile(checkpointer=saver)


THREE_TOPICS = {"topics": ["honeybees", "sourdough", "sleep"]}

# %% [markdown]
# Parallel children can finish in any order. To get the same run every time, the next example sets
# `max_concurrency` to 1. The children then run one at a time, and sourdough is the last.

# %% [markdown] predict="resume-survey"
# The search for sourdough fails once, and that ends the run. The parent has a checkpointer, so we continue
# the thread with the input `None`. Over both calls, which topics are searched twice?
#
# - [x] Only sourdough
#   if: ["sourdough"]
#   why: The checkpointer keeps the work that was finished. Even the failed child continues at `search`, so
#   `plan` runs only once for each topic.
# - [ ] All three
#   if: ["honeybees", "sleep", "sourdough"]
#   why: That happens if you send the input again. `None` continues from what was saved.
# - [ ] None of them
#   if: []
#   why: The failed search has no result to save, and `report` must wait for one.
#
# value: sorted(t for t in THREE_TOPICS["topics"] if calls.count(f"search {t}") == 2)

# %% tags=["display-only"]
saved_survey = survey_with(researcher, InMemorySaver())
survey_thread = {"configurable": {"thread_id": "survey"}, "max_concurrency": 1}
simulate(sourdough=1)
try:
    saved_survey.invoke({"topics": ["honeybees", "sleep", "sourdough"]}, survey_thread)
except ConnectionError as error:
    print("first call: ", error)
print("second call:", saved_survey.invoke(None, survey_thread)["report"])
sorted(calls)

# %% [markdown]
# Continuing the thread is a good choice when you need every result. But often the reader does not want to
# wait, and two of the three topics are enough. Then each child needs its own fallback.
#
# A handler runs once for each child that fails, and receives that child's input: the dict in the `Send`. When
# several handlers and edges lead to `report` together, it runs once. The handlers' updates are merged in the
# order of the `Send`s, like those of the children. Here two of the three children fail. To show its input, this
# handler adds it to `notes`, so `report` counts it as a source. You will do better in the exercise.


# %% tags=["display-only"]
def skip_topic(state):
    return Command(update={"notes": [f"skipped {state}"]}, goto="report")


simulate(honeybees=1, sleep=1)
skipping = trace(survey_with(researcher, error_handler=skip_topic), THREE_TOPICS)
print([note for note in skipping.output["notes"] if note.startswith("skipped")])
skipping

# %% [markdown] task="partial-results"
# ### Exercise: partial-results
# *Medium · 4 points*
#
# Build `tolerant_survey`, a compiled graph on `SurveyState`. It runs `researcher` once for each of the
# `topics`, in parallel, and then `report`. There is at least one topic. Do not retry.
#
# - `notes` has the notes of the children that worked, in the order of the topics.
# - `failed` has each topic whose child raised a `ConnectionError`, in the same order. A child that finds
#   nothing has not failed.
# - `report` runs even if every child failed.
# - Any other error ends the run with that error.
#
# To try it, run `simulate(sourdough=1)` and then `trace(tolerant_survey, THREE_TOPICS)`.


# %% answer="partial-results"
### BEGIN SOLUTION
#: tolerant_survey = ...  # you may use survey_with
def note_failure(state, error: NodeError):
    if not isinstance(error.error, ConnectionError):
        raise error.error
    return Command(update={"failed": [state["topic"]]}, goto="report")


tolerant_survey = survey_with(researcher, error_handler=note_failure)
### END SOLUTION

# %% check="partial-results"
check("partial-results", tolerant_survey, points=4)

# %% [markdown]
# ## How many at once
#
# A service may refuse you when you send too many requests at the same time. `max_concurrency`, in the config
# of a run, limits how many nodes run at once. To see its effect, this child makes two requests in parallel,
# and each request records how many are open.

# %% tags=["display-only"]
open_requests = []
open_counts = []


async def request(state):
    open_requests.append(state["topic"])
    open_counts.append(len(open_requests))
    for _ in range(300):  # like waiting for the network: other nodes can run meanwhile
        await asyncio.sleep(0)
    open_requests.pop()


double_builder = StateGraph(ResearchState, output_schema=ResearchOutput)
double_builder.add_node("books", request).add_edge(START, "books")
double_builder.add_node("papers", request).add_edge(START, "papers")
busy_survey = survey_with(double_builder.compile())

# %% [markdown] predict="most-at-once"
# Three children make two requests each. With `max_concurrency` set to 2, how many requests are open at the
# busiest moment?
#
# - [ ] 2
#   if: 2
#   why: That would need one counter for the whole run. Each running graph has its own.
# - [x] 4
#   if: 4
#   why: The parent runs two children, and each child runs two nodes. The limit applies to each graph
#   separately, so nested graphs multiply it.
# - [ ] 6
#   if: 6
#   why: That is the number without a limit. The parent does make one child wait.
#
# value: busiest[2]

# %% tags=["display-only"]
busiest = {}
for limit in [None, 2, 1]:
    open_counts.clear()
    await busy_survey.ainvoke(THREE_TOPICS, {"max_concurrency": limit})
    busiest[limit] = max(open_counts)
    print(f"max_concurrency={limit}: {busiest[limit]} open at once")

# %% [markdown]
# ## Branches of unequal length
#
# Parallel work has one more common problem. LangGraph runs in **steps**: it runs all the nodes that are ready,
# merges their updates, and then looks for the next nodes. Here one branch has one node, the other has two, and
# both lead to `combine`. That node writes a **brief**: a short text made from the notes.


# %%
class BriefState(TypedDict):
    topic: str
    thorough: bool
    notes: Annotated[list[str], operator.add]
    briefs: Annotated[list[str], operator.add]


def read_books(state):
    return {"notes": [f"books on {state['topic']}"]}


def read_web(state):
    return {"notes": [f"web pages on {state['topic']}"]}


def verify_web(state):
    return {"notes": ["web pages verified"]}


def combine(state):
    return {"briefs": [" + ".join(sorted(state["notes"]))]}


def two_branches(**options):
    builder = StateGraph(BriefState).add_node(combine, **options)
    builder.add_node(read_books).add_sequence([read_web, verify_web])
    return builder.add_edge(START, "read_books").add_edge(START, "read_web")


# %% [markdown] predict="uneven-join"
# Each branch gets its own edge to `combine`. How many briefs are written?
#
# - [ ] One, when both branches have finished
#   if: 1
#   why: An edge does not wait for other edges. It means: after this node, run that one.
# - [x] Two
#   if: 2
#   why: `combine` runs in step 2, after `read_books`, and again in step 3, after `verify_web`. The first brief
#   was written before the web pages were verified.
# - [ ] Three, one for each note
#   if: 3
#   why: Only two edges lead to `combine`.
#
# value: len(shown[0].output["briefs"])

# %% tags=["display-only"]
uneven = two_branches().add_edge("read_books", "combine").add_edge("verify_web", "combine")
trace(uneven.compile(), {"topic": "sleep"})

# %% [markdown]
# There are two ways to **join** the branches, which means to wait for them and then run once:
#
# - An edge from a **list** of nodes waits until every node in the list has run. If one of them never runs, the
#   run ends without the join, and with no error.
# - A node with `defer=True` is delayed until no edge leads to another node that still has to run.

# %% tags=["display-only"]
listed = two_branches().add_edge(["read_books", "verify_web"], "combine")
deferred = two_branches(defer=True)
deferred.add_edge("read_books", "combine").add_edge("verify_web", "combine")
print("list: ", listed.compile().invoke({"topic": "sleep"})["briefs"])
print("defer:", deferred.compile().invoke({"topic": "sleep"})["briefs"])

stuck = two_branches().add_node("unused", read_books)  # no edge leads to this node
stuck.add_edge(["verify_web", "unused"], "combine")
print("list, one node unused:", stuck.compile().invoke({"topic": "sleep"})["briefs"])

# %% [markdown] task="wait-for-all"
# ### Exercise: wait-for-all
# *Medium · 3 points*
#
# Build `briefer`, a compiled graph on `BriefState`, from the four functions above. Its input is like
# `{"topic": "sleep", "thorough": True}`.
#
# - `read_books` always runs.
# - `read_web` and then `verify_web` run only if `thorough` is true. This branch starts together with
#   `read_books`, and runs in parallel with it.
# - `combine` runs exactly once, after all the others that run.
#
# Try both values of `thorough`. A router may return a list of names, and then all those nodes run.


# %% answer="wait-for-all"
### BEGIN SOLUTION
#: def choose_branches(state):
#:     ...  # return a list with the first node of each branch that should run
#:
#:
#: brief_builder = StateGraph(BriefState)
#: ...  # add the four nodes, the router from START, and the other edges
#: briefer = ...
def choose_branches(state):
    return ["read_books", "read_web"] if state["thorough"] else ["read_books"]


brief_builder = StateGraph(BriefState).add_node(combine, defer=True)
brief_builder.add_node(read_books).add_sequence([read_web, verify_web])
brief_builder.add_conditional_edges(START, choose_branches, ["read_books", "read_web"])
brief_builder.add_edge("read_books", "combine").add_edge("verify_web", "combine")
briefer = brief_builder.compile()
### END SOLUTION

# %% check="wait-for-all"
check("wait-for-all", briefer, points=3)

# %% [markdown]
# ## Caching
#
# A search that you do not make cannot fail. A **cache** keeps the update that a node returned, and uses it
# again when the node gets the same input. It needs two things: a `cache_policy` on the node, and a `cache`
# given to `compile`. We ask the same question twice, and the second run does not enter the child.

# %% tags=["display-only"]
cached_desk = desk_with(researcher, cache=InMemoryCache(), cache_policy=CachePolicy())
simulate()
cached_desk.invoke({"topic": "sourdough"})
trace(cached_desk, {"topic": "sourdough"})

# %% [markdown] predict="cache-inside"
# This time the policy is on `search`, inside the child, and the cache is given to the parent. How many
# searches do two equal questions make?
#
# - [ ] One
#   if: 1
#   why: A child uses its parent's checkpointer, so this is a natural guess. A cache behaves differently.
# - [x] Two
#   if: 2
#   why: A child does not use its parent's cache, and a policy without a cache does nothing. Give the cache to
#   the graph whose node has the policy.
#
# value: shown[0].count("search sourdough")

# %% tags=["display-only"]
inner_builder = StateGraph(ResearchState, output_schema=ResearchOutput)
inner_builder.add_node(plan).add_node(search, cache_policy=CachePolicy())
inner_builder.add_edge(START, "plan").add_edge("plan", "search")
inner_desk = desk_with(inner_builder.compile(), cache=InMemoryCache())
simulate()
inner_desk.invoke({"topic": "sourdough"})
inner_desk.invoke({"topic": "sourdough"})
calls

# %% [markdown]
# The cache finds an update by its **cache key**. By default the key is made from the node's whole input, so
# `"Sleep"` and `"sleep"` are different. You can give a `key_func`, which takes the input and returns a string.
#
# Be careful with a mounted child. As lesson 03 showed, it also returns keys that it only received, and the
# cache keeps those too. This child has no `output_schema`. Look at the `topic` in the second result:

# %% tags=["display-only"]
wide_builder = StateGraph(ResearchState).add_sequence([plan, search]).add_edge(START, "plan")
any_case = CachePolicy(key_func=lambda state: state["topic"].lower())
wide_desk = desk_with(wide_builder.compile(), cache=InMemoryCache(), cache_policy=any_case)
for topic in ["SLEEP", "sleep"]:
    print("asked:", topic, "  result:", wide_desk.invoke({"topic": topic})["topic"])

# %% [markdown]
# The second reader received the first reader's text. If `topic` held a name or an address, this would be a
# serious leak. So the cache key must include everything that the update depends on, and the child should return
# only its results.

# %% [markdown] task="cache-the-child"
# ### Exercise: cache-the-child
# *Hard · 4 points*
#
# Write `build_cached(cache)`, which returns a compiled graph on `RequestState` that keeps its results in
# `cache`. Its node `look_up` runs a subgraph with the node `find_titles`, which is written for you. An input
# is like `{"reader": "Ana", "topic": "Sleep", "limit": 2}`. The `cache_policy` may be on the parent's
# `look_up` or on the child's `find_titles`.
#
# - Two requests are the same if they have the same `limit` and the same `topic`. Ignore upper and lower case,
#   and spaces at the start and end of the topic. (A topic has no tabs or line breaks.) The `reader` does not
#   matter.
# - A request that was made before makes no search, and gets the same `titles`.
# - `reader` and `topic` in the result are exactly those of this request.


# %% answer="cache-the-child"
class RequestState(TypedDict):
    reader: str
    topic: str
    limit: int
    titles: list[str]


def find_titles(state):
    return {"titles": search_service(state["topic"].strip().lower())[: state["limit"]]}


### BEGIN SOLUTION
#: def build_cached(cache):
#:     ...  # build the child, then return the compiled parent
class TitlesOutput(TypedDict):
    titles: list[str]


def request_key(state):
    return f"{state['limit']}:{state['topic'].strip().lower()}"


def build_cached(cache):
    child_builder = StateGraph(RequestState, output_schema=TitlesOutput).add_node(find_titles)
    child = child_builder.add_edge(START, "find_titles").compile()
    builder = StateGraph(RequestState)
    builder.add_node("look_up", child, cache_policy=CachePolicy(key_func=request_key))
    return builder.add_edge(START, "look_up").compile(cache=cache)


### END SOLUTION

# %% check="cache-the-child"
check("cache-the-child", build_cached, points=4)

# %% [markdown]
# ## When the process itself stops
#
# No handler runs when the machine loses power. Only the checkpoints that are already saved remain. The
# `durability` argument of `invoke` chooses when they are saved:
#
# | `durability` | A checkpoint is saved | Choose it when |
# |---|---|---|
# | `"sync"` | after each step, before the next step starts | repeating a step would be expensive or harmful |
# | `"async"` (the default) | after each step, while the next step runs | you can accept losing the latest work |
# | `"exit"` | only when the run ends, pauses or raises an error | the run is short and cheap to repeat |
#
# Here, `"sync"` and `"async"` describe only the saving. They are not about `async def`.
#
# To see the difference, we use a child with two nodes. First `plan` runs. Then `count_saved` counts the
# checkpoints that the saver has at that moment.

# %% tags=["display-only"]
saved_so_far = {}


def count_saved(state):
    saved_so_far[durability] = len(list(counted_saver.list(None)))


counting_builder = StateGraph(ResearchState, output_schema=ResearchOutput)
counting_child = counting_builder.add_sequence([plan, count_saved]).add_edge(START, "plan")

# %% [markdown] predict="exit-durability"
# We give `durability="exit"` to the parent only. `plan` has finished inside the child. If the process stopped
# now, whose checkpoints would remain?
#
# - [ ] The child's, because it was not given the argument
#   if: True
#   why: A child is part of its parent's run, and takes this setting from it.
# - [x] Nobody's
#   if: False
#   why: The child uses the parent's durability. Nothing is saved until the run ends, so the work of `plan`
#   would be lost.
#
# value: saved_so_far["exit"] > 0

# %% tags=["display-only"]
for durability in ["sync", "exit"]:
    counted_saver = InMemorySaver()
    counting_survey = survey_with(counting_child.compile(), counted_saver)
    thread = {"configurable": {"thread_id": "count"}}
    counting_survey.invoke({"topics": ["sleep"]}, thread, durability=durability)
    at_end = len(list(counted_saver.list(None)))
    during = saved_so_far[durability]
    print(f"{durability}: {during} saved during the child, {at_end} at the end")

# %% [markdown]
# `"async"` is not in this cell, because its count during the run depends on how fast the saver is.
#
# ## Recap
#
# For its parent, a child is one node. A retry, a timeout, a handler or a cache on that node applies to the
# whole child.
#
# | Problem | Use | Remember |
# |---|---|---|
# | an error that may go away | `retry_policy` | put it on the smallest node; nested policies multiply |
# | no answer | `timeout` | only async code is really stopped |
# | a child has failed | `error_handler` | return a `goto`; raise the errors that you do not expect |
# | one of many children has failed | continue with `None`, or a handler | a checkpointer keeps finished work |
# | too many requests at once | `max_concurrency` | each graph counts separately |
# | a node runs once for each branch | an edge from a list, or `defer=True` | a list waits for every node in it |
# | the same work twice | `cache_policy` and `cache` | choose the key, and return only results |
# | the process stops | `durability` | `"exit"` saves nothing during the run |
#
# **Further reading:** [Fault tolerance](https://docs.langchain.com/oss/python/langgraph/fault-tolerance), and
# [options for nodes](https://docs.langchain.com/oss/python/langgraph/graph-api-nodes), in LangGraph's docs.
#
# **Practice:** run `practice("parallel")` in the [practice notebook](practice.ipynb) for a new problem each time.
#
# **Next:** [13 · Context, memory and time](13_context_memory_time.ipynb), where the assistant serves many
# readers over many days.
