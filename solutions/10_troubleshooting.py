# %% [markdown]
# # 10 · Troubleshooting
#
# The research assistant has users now, and seven bug reports are waiting. Each report gives a **symptom**: what
# somebody saw. None gives the cause. With subgraphs, the two are often far apart. A value is lost at one boundary,
# and the user notices it many steps later.
#
# By the end you can find the cause of a symptom, and repair the fault instead of hiding it. Allow about
# 75 minutes.

# %% role="setup"
# %load_ext autograder
import operator
from typing import Annotated, TypedDict

from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage, SystemMessage
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from langgraph.managed import RemainingSteps

from autograder import chat_model, search_library
from autograder import audit, check, hint, solution, starter, trace, xray

model = chat_model()

# %% [markdown]
# ## An example report
#
# > The reading tip is always "Read anything", even for topics that the library covers well.
#
# We solve this report together, to learn the method. The child `shelf` chooses a title, and its parent `tipster`
# writes the tip.


# %%
class ShelfState(TypedDict):
    topic: str
    titles: list[str]
    best_title: str


class TipState(TypedDict):
    topic: str
    best_title: str
    tip: str


def list_titles(state):
    return {"titles": [document.title for document in search_library(state["topic"])]}


def choose(state):
    return {"best": state["titles"][0]} if state["titles"] else {}


def word_tip(state):
    return {"tip": f"Read {state.get('best_title', 'anything')}"}


shelf_builder = StateGraph(ShelfState).add_sequence([list_titles, choose])
shelf = shelf_builder.add_edge(START, "list_titles").compile()
tip_builder = StateGraph(TipState).add_sequence([("shelf", shelf), word_tip])
tipster = tip_builder.add_edge(START, "shelf").compile()

# %% [markdown]
# Before you study the code, **reproduce** the report: make the symptom happen yourself. Then **run the child
# alone**. If the child is wrong alone, the fault is inside it. If it is right alone, look at the boundary.

# %% tags=["display-only"]
print("parent:", tipster.invoke({"topic": "honeybees"})["tip"])
print("child: ", list(shelf.invoke({"topic": "honeybees"})))

# %% [markdown]
# Even alone, the child returns no `best_title`. Now **follow the value**. Read the trace from the top, and stop at
# the first row that is not what you expected.

# %% tags=["display-only"]
trace(tipster, {"topic": "honeybees"})

# %% [markdown]
# `choose` returns `best`, a key that its graph does not have. The symptom appeared in `word_tip`, but only because
# its `.get` replaced the missing value with a default. So the node to repair is `choose`.

# %% [markdown] predict="repaired-child"
# The next cell repairs that node, and compiles a new `shelf`. What does `tipster` say now?
#
# - [ ] It names a title
#   if: False
#   why: That needs `tipster` to look up the name `shelf` on each run. What was `add_sequence` given: a name, or an object?
# - [x] Still "Read anything"
#   if: True
#   why: A parent keeps the graph object that was mounted in it. Giving the name `shelf` to a new graph does not change the parent.
#
# value: "parent: Read anything" in printed


# %% tags=["display-only"]
def choose_best(state):
    return {"best_title": state["titles"][0]} if state["titles"] else {}


shelf_builder = StateGraph(ShelfState).add_sequence([list_titles, choose_best])
shelf = shelf_builder.add_edge(START, "list_titles").compile()
print("parent:", tipster.invoke({"topic": "honeybees"})["tip"])
print("child: ", shelf.invoke({"topic": "honeybees"})["best_title"])

# %% [markdown]
# After you change a child, **build every graph above it again**. Then turn the report into a test, so that you
# notice if the fault returns.

# %% tags=["display-only"]
mended_builder = StateGraph(TipState).add_sequence([("shelf", shelf), word_tip])
mended = mended_builder.add_edge(START, "shelf").compile()
run = trace(mended, {"topic": "honeybees"})

assert run.output["tip"] != "Read anything"
assert not audit(mended, {"topic": "honeybees"})
xray(mended, run=run)

# %% [markdown]
# That is the whole method. Each of the three tools answers one question:
#
# | Question | Tool |
# |---|---|
# | Where did the value go wrong? | `trace(graph, input)`, and `.play()` to step through it |
# | Which steps exist, which ran, and how often? | `xray(graph, run=trace(graph, input))` |
# | Do the two sides of each boundary agree? | `audit(graph, input)` |
#
# In each exercise below, the answer cell holds the broken code. Run it unchanged first, and investigate in a new
# cell. In some exercises, a second fault appears when you have repaired the first. To see the original code again,
# call `starter` with the exercise's name, as in `starter("nothing-arrives")`. Where a task says that a node runs a
# subgraph, you may mount it or wrap it.
#
# ## A wrong result, with no error
#
# Many faults raise no error, because reading a missing key does not always fail.

# %% [markdown] predict="missing-keys"
# This graph gets no `note` and no `notes`. `notes` has a reducer. Which of the three reads raise an error?
#
# - [ ] `state["notes"]` and `state["note"]`
#   if: ['state["notes"]', 'state["note"]']
#   why: That is how a plain dict behaves. But a reducer needs a first value to add to.
# - [x] Only `state["note"]`
#   if: ['state["note"]']
#   why: `.get` returns `None`, and a list with a reducer starts as `[]`. So an empty list can mean that nothing was found, or that nothing arrived.
# - [ ] None of them
#   if: []
#   why: Declaring a key in a `TypedDict` does not give it a value.
#
# value: [read for read in ['state["notes"]', 'state["note"]'] if f"{read} gives" not in printed]


# %% tags=["display-only"]
class ProbeState(TypedDict):
    note: str
    notes: Annotated[list[str], operator.add]


def probe(state):
    print('state.get("note") gives', state.get("note"))
    print('state["notes"] gives', state["notes"])
    print('state["note"] gives', state["note"])


probe_run = trace(StateGraph(ProbeState).add_node(probe).add_edge(START, "probe").compile(), {})
print("error:", repr(probe_run.error))

# %% [markdown]
# A read that raises no error gives an empty value instead. So a run that ends without an error may still have
# lost a value.
#
# The first report is about `condenser`, which turns passages into a short list. Several teams use this graph.


# %%
class CondenseState(TypedDict):
    passages: Annotated[list[str], operator.add]
    limit: int
    picked: list[str]
    digest: str


def pick(state):
    return {"picked": state["passages"][: state.get("limit", 1)]}


def make_bullets(state):
    return {"digest": "\n".join(f"- {passage}" for passage in state["picked"]) or "No sources."}


condense_builder = StateGraph(CondenseState).add_sequence([pick, make_bullets])
condenser = condense_builder.add_edge(START, "pick").compile()

# %% [markdown] task="nothing-arrives"
# ### Exercise: nothing-arrives
# *Easy · 3 points*
#
# > I asked for two points on sourdough and got "No sources." I get that for every topic. Is the library broken?
#
# Reproduce it with `trace(briefer, {"question": "sourdough", "how_many": 2})`, and repair `briefer`.
#
# - Its callers pass `question` and `how_many`. They read `digest`, and `sources`, which holds all the titles found.
# - `digest` has one bullet point for each of the first `how_many` sources. It is `"No sources."` if there really
#   are none. If `how_many` is 0, it has no bullet point, and may be empty or say `"No sources."`.
# - `condenser` makes the digest, in the node `condense`. Do not change `condenser`. You may add keys to the
#   parent's state.


# %% answer="nothing-arrives"
class BriefState(TypedDict):
    question: str
    how_many: int
    sources: list[str]
    digest: str


def find_sources(state):
    return {"sources": [document.title for document in search_library(state["question"])]}


### BEGIN SOLUTION
#: brief_builder = StateGraph(BriefState).add_sequence([find_sources, ("condense", condenser)])
def condense(state):
    result = condenser.invoke({"passages": state["sources"], "limit": state["how_many"]})
    return {"digest": result["digest"]}


brief_builder = StateGraph(BriefState).add_sequence([find_sources, condense])
### END SOLUTION
briefer = brief_builder.add_edge(START, "find_sources").compile()

# %% check="nothing-arrives"
check("nothing-arrives", briefer, points=3)

# %% [markdown]
# The next report is about `claim_checker`. It lists every line of a draft that cites no source, under the key
# `doubts`. Its authors say that it works, so we run it alone to see.


# %%
class ClaimInput(TypedDict):
    draft: str


class ClaimOutput(TypedDict):
    doubts: list[str]


class ClaimState(ClaimInput, ClaimOutput):
    claims: list[str]


def split_claims(state):
    return {"claims": state["draft"].splitlines()}


def flag_uncited(state):
    return {"doubts": [claim for claim in state["claims"] if "[" not in claim]}


claim_builder = StateGraph(ClaimState, input_schema=ClaimInput, output_schema=ClaimOutput)
claim_builder.add_sequence([split_claims, flag_uncited]).add_edge(START, "split_claims")
claim_checker = claim_builder.compile()
DRAFT = "Bees dance [bees-1].\n\nBees can count to a million."

# %% tags=["display-only"]
claim_checker.invoke({"draft": "Bees dance [bees-1].\nBees can count to a million."})

# %% [markdown] task="nothing-returns"
# ### Exercise: nothing-returns
# *Medium · 4 points*
#
# > We published "Bees can count to a million", with no source. A draft like that should get the status "held".
# > In fact, I have never seen that status.
#
# Reproduce it with `trace(press, {"draft": DRAFT})`, and repair `press`.
#
# - Keep the structure. `press` has the nodes `review` and `decide`. The subgraph in `review` runs `tidy_draft` and
#   then `check_claims`, which runs `claim_checker` unchanged. Each subgraph may be mounted or wrapped.
# - `decide` uses the checker's `doubts`. The result holds `doubts`, the tidied `draft` and the `status`.
# - Editors correct the `draft` in an earlier result, and pass that whole dict in again. The new result must not
#   keep the old doubts or the old `status`: both are computed again.


# %% answer="nothing-returns"
### BEGIN SOLUTION
#: class ReviewState(TypedDict):
#:     draft: str
#:
#:
#: class PressState(TypedDict):
#:     draft: str
#:     status: str
#:
#:
#: def decide(state):
#:     return {"status": "held" if state.get("doubts") else "published"}
class ReviewState(TypedDict):
    draft: str
    doubts: list[str]  # no step of review uses it, but it is the only way up


class PressState(TypedDict):
    draft: str
    doubts: list[str]
    status: str


def decide(state):
    return {"status": "held" if state["doubts"] else "published"}


### END SOLUTION


def tidy_draft(state):
    return {"draft": "\n".join(line for line in state["draft"].splitlines() if line.strip())}


review_builder = StateGraph(ReviewState)
review_builder.add_sequence([tidy_draft, ("check_claims", claim_checker)])
review = review_builder.add_edge(START, "tidy_draft").compile()
press_builder = StateGraph(PressState).add_sequence([("review", review), decide])
press = press_builder.add_edge(START, "review").compile()

# %% check="nothing-returns"
check("nothing-returns", press, points=4)

# %% [markdown]
# ## An error before the run
#
# If a graph cannot be built, there is no run to trace. Look at its parts instead: call `xray` on each one, and
# compare the diagram with what you expect from the code.
#
# The next report is about a service that writes short notes. These are its four steps.


# %%
class NoteState(TypedDict):
    topic: str
    found: list[str]
    fact: str
    note: str


def look_up(state):
    return {"found": [document.text for document in search_library(state["topic"])]}


def keep_first(state):
    return {"fact": state["found"][0] if state["found"] else "Nothing found."}


def word_note(state):
    return {"note": f"On {state['topic']}: {state['fact']}"}


def sign_note(state):
    return {"note": state["note"] + " (Written by a machine.)"}


# %% [markdown] task="not-compiled"
# ### Exercise: not-compiled
# *Easy · 3 points*
#
# > The note service has not started since Friday's release. The log ends with
# > `TypeError: Expected a Runnable, callable or dict`. We only added a step that signs the notes.
#
# A `Runnable` is any object that has `invoke`, such as a model or a compiled graph.
#
# Reproduce it with `build_service()`. Then call `xray` on what each of the other two functions returns. Repair the
# code, and keep the four steps and their names.
#
# - `build_service()` returns a graph that takes a `topic` and runs the subgraphs `find` and `write`. Inside
#   `write`, `word_note` writes the `note` and then `sign_note` signs it.
# - Other services also call `build_finder()` and `build_writer()`. Each must return a graph that runs alone. The
#   finder takes a `topic`, and returns a `fact`. The writer takes both, and returns the signed `note`.


# %% answer="not-compiled"
### BEGIN SOLUTION
#: def build_finder():
#:     builder = StateGraph(NoteState).add_sequence([look_up, keep_first])
#:     return builder.add_edge(START, "look_up").compile()
#:
#:
#: def build_writer():
#:     builder = StateGraph(NoteState).add_node(word_note).add_edge(START, "word_note")
#:     builder.compile()
#:     return builder.add_node(sign_note).add_edge("word_note", "sign_note")
#:
#:
#: def build_service():
#:     builder = StateGraph(NoteState)
#:     builder.add_sequence([("find", build_finder()), ("write", build_writer())])
#:     return builder.add_edge(START, "find").compile()
def build_finder():
    builder = StateGraph(NoteState).add_sequence([look_up, keep_first])
    return builder.add_edge(START, "look_up").compile()


def build_writer():
    builder = StateGraph(NoteState).add_node(word_note).add_edge(START, "word_note")
    builder.add_node(sign_note).add_edge("word_note", "sign_note")
    return builder.compile()


def build_service():
    builder = StateGraph(NoteState)
    builder.add_sequence([("find", build_finder()), ("write", build_writer())])
    return builder.add_edge(START, "find").compile()


### END SOLUTION

# %% check="not-compiled"
check("not-compiled", build_service, build_finder, build_writer, points=3)

# %% [markdown]
# ## When the diagram is wrong
#
# LangGraph always knows about a mounted child. For a child in a wrapper, it has to guess. When the parent is
# compiled, LangGraph looks for a graph among the variables that the function uses. `get_subgraphs()` lists the
# children that it found.

# %% [markdown] predict="found-children"
# All three of these nodes run `condenser`. In which of them does LangGraph find it?
#
# - [ ] In all three
#   if: ["by_name", "by_helper", "by_default"]
#   why: All three work. But LangGraph does not run a function to see what it calls.
# - [ ] In `by_name` and `by_default`
#   if: ["by_name", "by_default"]
#   why: Inside `by_default`, the graph is only a parameter called `child`.
# - [x] Only in `by_name`
#   if: ["by_name"]
#   why: LangGraph finds a child only if the function's own body names it. It does not look into helper functions or default arguments.
#
# value: shown[0]


# %% tags=["display-only"]
def by_name(state):
    return {"digest": condenser.invoke({"passages": ["A fact."]})["digest"]}


def by_helper(state):
    return by_name(state)


def by_default(state, child=condenser):
    return {"digest": child.invoke({"passages": ["A fact."]})["digest"]}


guess_builder = StateGraph(CondenseState).add_sequence([by_name, by_helper, by_default])
guesswork = guess_builder.add_edge(START, "by_name").compile()
[name for name, child in guesswork.get_subgraphs()]

# %% [markdown]
# A child that LangGraph does not find still works, but it is drawn as a plain node. A trace records every child
# that really runs. So if you doubt a diagram, give `xray` a run:

# %% tags=["display-only"]
xray(guesswork, run=trace(guesswork, {}))

# %% [markdown]
# `xray` belongs to this course. LangGraph's own diagram comes from `graph.get_graph().draw_mermaid()`, as text in
# the Mermaid diagram language. The next report is about that diagram.
#
# A newsletter has three modules. One gathers stories, and the other two are its short and long layouts.


# %%
class LetterState(TypedDict):
    topic: str
    layout: str  # "short" or "long"
    stories: list[str]
    letter: str


def fetch_stories(state):
    return {"stories": [document.title for document in search_library(state["topic"])]}


def sort_stories(state):
    return {"stories": sorted(state["stories"])}


def lead_story(state):
    return {"letter": "".join(state["stories"][:1])}


def add_link(state):
    return {"letter": state["letter"] + " (more online)"}


def all_stories(state):
    return {"letter": "\n".join(state["stories"])}


def add_heading(state):
    return {"letter": f"{state['topic'].upper()}\n{state['letter']}"}


def letter_module(first, second):
    builder = StateGraph(LetterState).add_sequence([first, second])
    return builder.add_edge(START, first.__name__).compile()


gatherer = letter_module(fetch_stories, sort_stories)
short_layout = letter_module(lead_story, add_link)
long_layout = letter_module(all_stories, add_heading)

# %% [markdown] task="opaque-box"
# ### Exercise: opaque-box
# *Medium · 4 points*
#
# > The diagram of the newsletter in our handbook shows two plain boxes. I was told that there are six steps. The
# > newsletter itself is correct.
#
# Compare `print(draw(newsletter))` with
# `xray(newsletter, run=trace(newsletter, {"topic": "sourdough", "layout": "long"}))`, and repair the diagram.
#
# - `draw(graph)` returns **LangGraph's own** Mermaid text for any graph, with subgraphs opened at every depth.
#   `help(newsletter.get_graph)` shows the arguments that you can use.
# - For `newsletter`, that text shows all six steps, two from each module. Each is inside its subgraph's box,
#   which in Mermaid is a `subgraph ... end` block. You can follow arrows from the start to every step.
# - `newsletter` works as before. It runs `gatherer`, then only the module that `layout` asks for, and returns the
#   `letter`. `layout` is always `"short"` or `"long"`. Do not change the three modules.
#   You may change the parent's nodes and edges.

# %% answer="opaque-box"
### BEGIN SOLUTION
#: LAYOUTS = {"short": short_layout, "long": long_layout}
#:
#:
#: def lay_out(state):
#:     return {"letter": LAYOUTS[state["layout"]].invoke(state)["letter"]}
#:
#:
#: letter_builder = StateGraph(LetterState).add_sequence([("gather", gatherer), lay_out])
#: newsletter = letter_builder.add_edge(START, "gather").compile()
#:
#:
#: def draw(graph):
#:     return graph.get_graph().draw_mermaid()
letter_builder = StateGraph(LetterState)
letter_builder.add_node("gather", gatherer)
letter_builder.add_node("short", short_layout)
letter_builder.add_node("long", long_layout)
letter_builder.add_edge(START, "gather")
letter_builder.add_conditional_edges("gather", lambda state: state["layout"], ["short", "long"])
newsletter = letter_builder.compile()


def draw(graph):
    return graph.get_graph(xray=True).draw_mermaid()


### END SOLUTION

# %% check="opaque-box"
check("opaque-box", newsletter, draw, points=4)

# %% [markdown]
# ## A run that does not end
#
# The config's `recursion_limit` is the number of steps that a run may take. At that limit, LangGraph raises
# `GraphRecursionError`. Is that enough protection against an endless loop? A key of the type `RemainingSteps`
# lets a node read how many steps are left.

# %% [markdown] predict="default-limit"
# About how many steps may a run take if nobody sets a limit?
#
# - [ ] 25
#   if: 25
#   why: Older versions of LangGraph had this limit, and many tutorials still give it.
# - [ ] 1,000
#   if: 1000
#   why: That is Python's own limit for nested calls. LangGraph counts steps, and has its own number.
# - [x] 10,000
#   if: 10000
#   why: Each of those steps may be a model call that you pay for. So the default limit does not protect you.
#
# value: round(one_turn.invoke({})["seen"], -2)


# %% tags=["display-only"]
class SpinState(TypedDict):
    steps_left: RemainingSteps  # filled in by LangGraph
    seen: int


def spin(state):
    return {"seen": state["steps_left"]}


one_turn = StateGraph(SpinState).add_node(spin).add_edge(START, "spin").compile()
print("steps left:", one_turn.invoke({})["seen"])

# %% [markdown] predict="limit-in-child"
# The child `spinner` loops without end. We run its parent with a limit of 6. What happens?
#
# - [x] The child is stopped after 6 steps, with an error and no result
#   if: [6, "GraphRecursionError"]
#   why: The parent's limit also applies inside the child. Reaching it is a crash, so the caller gets no result.
# - [ ] The child is stopped after 6 steps, and the parent continues
#   if: [6, "NoneType"]
#   why: The limit does not end a graph normally. It raises an exception, and nothing here catches it.
# - [ ] The child runs up to the default limit
#   if: [10007, "GraphRecursionError"]
#   why: The child is one step of the parent. But it also receives the parent's config.
#
# value: [len(spun.boundaries[0].steps), type(spun.error).__name__]

# %% tags=["display-only"]
spin_builder = StateGraph(SpinState).add_sequence([("tick", spin), ("tock", spin)])
spin_builder.add_edge(START, "tick")
spin_builder.add_conditional_edges("tock", lambda state: "tick", ["tick", END])
spinner = spin_builder.compile()

carousel_builder = StateGraph(SpinState).add_node("spinner", spinner)
carousel = carousel_builder.add_edge(START, "spinner").compile()
spun = trace(carousel, {}, {"recursion_limit": 6})
print("error:", type(spun.error).__name__, "| output:", spun.output)
xray(carousel, run=spun)

# %% [markdown]
# A low limit is a good way to *investigate* an endless loop, but it is not a repair. **Always pass one** while you
# work on the next report, especially with a real model.

# %% [markdown] task="never-stops"
# ### Exercise: never-stops
# *Medium · 4 points*
#
# > A question about sourdough takes a second. Then I asked about black holes, and an hour later it was still
# > running. We were charged for five thousand model calls.
#
# Reproduce it with `trace(oracle, {"question": "black holes"}, {"recursion_limit": 8})`, and repair it.
#
# - The subgraph in the node `hunt` searches for the question. If it finds nothing, the model rewords the question,
#   and the subgraph searches for that.
# - It stops at the first search that finds something, or after **three searches** in total. The model is called
#   only if another search will follow.
# - Finding nothing is a normal end. The subgraph finishes without an error, also when it runs alone on a
#   `question`. The parent's `answer` is then `"Nothing found."`
# - Every question starts a new count of searches, even if it is passed in with the other keys of an earlier result
#   of `oracle`.


# %% answer="never-stops"
### BEGIN SOLUTION
#: class HuntState(TypedDict):
#:     question: str
#:     query: str
#:     hits: list[str]
#:
#:
#: def try_search(state):
#:     documents = search_library(state.get("query", state["question"]))
#:     return {"hits": [document.text for document in documents]}
#:
#:
#: def after_search(state):
#:     return END if state["hits"] else "reword"
class HuntState(TypedDict):
    question: str
    query: str
    hits: list[str]
    searches: int  # private, so each call starts without it


def try_search(state):
    documents = search_library(state.get("query", state["question"]))
    hits = [document.text for document in documents]
    return {"hits": hits, "searches": state.get("searches", 0) + 1}


def after_search(state):
    return END if state["hits"] or state["searches"] >= 3 else "reword"


### END SOLUTION


def reword(state):
    return {"query": model.invoke(f"Suggest a search query for: {state['question']}").text}


hunt_builder = StateGraph(HuntState).add_node(try_search).add_node(reword)
hunt_builder.add_edge(START, "try_search").add_edge("reword", "try_search")
hunt_builder.add_conditional_edges("try_search", after_search, ["reword", END])
hunter = hunt_builder.compile()


class OracleState(TypedDict):
    question: str
    hits: list[str]
    answer: str


def pronounce(state):
    return {"answer": state["hits"][0] if state["hits"] else "Nothing found."}


oracle_builder = StateGraph(OracleState).add_sequence([("hunt", hunter), pronounce])
oracle = oracle_builder.add_edge(START, "hunt").compile()

# %% check="never-stops"
check("never-stops", oracle, points=4)

# %% [markdown]
# ## A fault that appears only sometimes
#
# A trace shows only the path that its input took, and an audit can miss a fault on another path. So draw a run
# that works, and look at the nodes that are not green. They did not run, so you know nothing about them yet. Then find an input
# that reaches them.

# %% [markdown] task="hidden-key"
# ### Exercise: hidden-key
# *Medium · 4 points*
#
# > About one question in twenty ends in "Internal error". It happens to all of our librarians. When I try it
# > myself, with `{"question": "sourdough", "librarian": "Imani"}`, it always works.
#
# Draw that run of `front_desk` with `xray`. Then find an input that makes it fail, and repair both graphs. Keep the
# subgraph in the node `enquire`, its three steps, and the names of all keys. You may add steps.
#
# - The `reply` is the text of the first document found. If there is none, it has the form
#   `"Nothing on owls. Ask Imani."`, with the name of the `librarian`.
# - The subgraph's input schema lists exactly the keys that it needs from a caller.
# - A caller that forgets one of those keys must get an error in that same call. If the subgraph runs alone without such a key, it
#   raises an error of any type whose text has the subgraph's name for that key, **for every topic**.
# - Without `librarian`, `front_desk` raises an error too. Neither graph replaces a missing name with a default,
#   or with `None`.


# %% answer="hidden-key"
### BEGIN SOLUTION
#: class EnquiryInput(TypedDict):
#:     topic: str
#:
#:
#: class EnquiryState(TypedDict):
#:     topic: str
#:     contact: str
#:     texts: list[str]
#:     response: str
#:
#:
#: def consult(state):
#:     return {"texts": [document.text for document in search_library(state["topic"])]}
#:
#:
#: def enquire(state):
#:     return {"reply": enquirer.invoke({"topic": state["question"]})["response"]}
class EnquiryInput(TypedDict):
    topic: str
    contact: str


class EnquiryState(EnquiryInput):
    texts: list[str]
    response: str


def consult(state):
    if "contact" not in state:  # a TypedDict declares a key, but does not check it
        raise ValueError("enquirer needs a contact")
    return {"texts": [document.text for document in search_library(state["topic"])]}


def enquire(state):
    result = enquirer.invoke({"topic": state["question"], "contact": state["librarian"]})
    return {"reply": result["response"]}


### END SOLUTION


def quote(state):
    return {"response": state["texts"][0]}


def refer(state):
    return {"response": f"Nothing on {state['topic']}. Ask {state['contact']}."}


def after_consult(state):
    return "quote" if state["texts"] else "refer"


enquiry_builder = StateGraph(EnquiryState, input_schema=EnquiryInput)
enquiry_builder.add_node(consult).add_node(quote).add_node(refer).add_edge(START, "consult")
enquiry_builder.add_conditional_edges("consult", after_consult, ["quote", "refer"])
enquirer = enquiry_builder.compile()


class FrontDeskState(TypedDict):
    question: str
    librarian: str
    reply: str


front_desk = StateGraph(FrontDeskState).add_node(enquire).add_edge(START, "enquire").compile()

# %% check="hidden-key"
check("hidden-key", front_desk, points=4)

# %% [markdown]
# ## A child that works only alone
#
# A long conversation is expensive, because the model is sent all of it on every call. So the assistant has a
# `compactor`. Given more than six messages, it keeps the last three and replaces the others with a
# summary.
#
# To delete a message, a node returns a `RemoveMessage` with that message's id. The special id `REMOVE_ALL_MESSAGES`
# deletes every message before it. The deleting is done by `add_messages`, the reducer of `messages`.


# %%
class CompactState(MessagesState):
    summary: str


def summarise_old(state):
    old = "\n".join(message.text for message in state["messages"][:-3])
    return {"summary": model.invoke(f"Summarise this conversation:\n{old}").text}


def replace_old(state):
    summary = AIMessage(f"Earlier: {state['summary']}")
    latest = state["messages"][-3:]
    return {"messages": [RemoveMessage(id=REMOVE_ALL_MESSAGES), summary, *latest]}


def if_long(state):
    return "summarise_old" if len(state["messages"]) > 6 else END


compact_builder = StateGraph(
    CompactState,
    input_schema=MessagesState,
    output_schema=MessagesState,
)
compact_builder.add_sequence([summarise_old, replace_old])
compact_builder.add_conditional_edges(START, if_long, ["summarise_old", END])
compactor = compact_builder.compile()

CHAT = [
    SystemMessage("House rules: be brief, and never guess."),
    HumanMessage("What is sourdough?"),
    AIMessage("Bread raised by wild yeast."),
    HumanMessage("Why is it sour?"),
    AIMessage("Bacteria make acids."),
    HumanMessage("Is it slow?"),
    AIMessage("Slower than other bread."),
    HumanMessage("How do I feed a sourdough starter?"),
]

# %% [markdown]
# Alone, it works. The eight messages of `CHAT` become four:

# %% tags=["display-only"]
for message in compactor.invoke({"messages": CHAT})["messages"]:
    print(f"{message.type:6} {message.text[:70]}")

# %% [markdown] task="undead-messages"
# ### Exercise: undead-messages
# *Hard · 5 points*
#
# > The compactor should have lowered our costs, but they have gone up. Long chats are still too long for the
# > model. And now it sometimes answers a summary instead of my question.
#
# These messages are "undead": they were deleted, but they are still there.
#
# Reproduce it with `trace(chatbot, {"messages": CHAT}).play()`, and repair `chatbot`. Keep its two nodes: `compact`,
# which runs `compactor` unchanged, and `respond`.
#
# - If the input is a long chat, the result's `messages` are the summary, the last three messages and the reply, in that
#   order. `respond` sends the model all of those except the reply.
# - A short chat stays as it is, with the reply added.
# - Some chats begin with a `SystemMessage` of house rules, which are instructions for the model. That message must
#   stay first, in short chats and in long ones, where it comes before the summary. You may choose whether it counts
#   towards the six messages.
# - Only the first message can be the house rules. A later `SystemMessage` is like any other message.


# %% answer="undead-messages"
def respond(state):
    return {"messages": [model.invoke(state["messages"])]}


### BEGIN SOLUTION
#: chat_builder = StateGraph(MessagesState).add_sequence([("compact", compactor), respond])
def compact(state):
    messages = state["messages"]
    rules = messages[:1] if isinstance(messages[0], SystemMessage) else []
    kept = compactor.invoke({"messages": messages[len(rules) :]})["messages"]
    return {"messages": [RemoveMessage(id=REMOVE_ALL_MESSAGES), *rules, *kept]}


chat_builder = StateGraph(MessagesState).add_sequence([compact, respond])
### END SOLUTION
chatbot = chat_builder.add_edge(START, "compact").compile()

# %% check="undead-messages"
check("undead-messages", chatbot, points=5)

# %% [markdown]
# ## Recap
#
# 1. Reproduce the report.
# 2. Run the child alone.
# 3. Follow the value, and repair the first thing that is wrong.
# 4. Build the graphs above it again.
# 5. Test again, because one fault can hide another.
#
# | Symptom | Likely cause | What only hides it |
# |---|---|---|
# | the child acts as if it got nothing | the two sides name a key differently | doing its work in the parent |
# | the child's result is missing | a graph above it lacks the key | computing the result a second time |
# | `TypeError` from `add_node` | a builder instead of a compiled graph | compiling it for one caller only |
# | a plain box in the diagram | no `xray=True`, or a child that LangGraph cannot find | moving its steps into the parent |
# | a run that does not end | a loop with no limit of its own | catching `GraphRecursionError` |
# | an occasional `KeyError` | a rare branch needs an undeclared input | `.get` with a default |
# | deleted messages come back | the child returns what is left, and the parent merges it | shortening only the prompt |
#
# The course's `docs/reference.md` has a longer table.
#
# **Further reading:** [GRAPH_RECURSION_LIMIT](https://docs.langchain.com/oss/python/langgraph/errors/GRAPH_RECURSION_LIMIT)
# and [Subgraphs](https://docs.langchain.com/oss/python/langgraph/use-subgraphs), in LangGraph's docs.
#
# **Practice:** run `practice("keys")`, `practice("loops")` or `practice("removals")` in the [practice notebook](practice.ipynb) for a new problem each time.
#
# **Next:** [11 · Capstone](11_capstone.ipynb), where you build the whole research agent from a specification.
