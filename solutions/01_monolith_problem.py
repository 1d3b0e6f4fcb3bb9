# %% [markdown]
# # 01 · The monolith problem
#
# People liked the research assistant, so they asked for more: several searches, ranked findings, a word limit,
# references. Each request added a node and one or two keys. Every node is simple, but the assistant now gives
# wrong answers.
#
# By the end you can name four problems of one large graph, find where to split it, and tell when a split does
# not help. Allow about 45 minutes.

# %% role="setup"
# %load_ext autograder
import operator
from typing import Annotated, Literal, TypedDict

from langgraph.graph import END, START, StateGraph

from autograder import chat_model, check, hint, search_library, solution, starter, trace, xray

model = chat_model()

# %% [markdown]
# ## Fourteen nodes, twenty keys
#
# A program that is all one piece is called a **monolith**. Here is the whole assistant, as one graph with one
# state. It works in three **phases**, or groups of steps, which the comments mark:
#
# 1. **Research** plans three searches, runs them in a loop, and takes one claim from each source. The
#    `hits` are the documents found, the `sources` are those without repeats, and a claim is a source's first
#    sentence.
# 2. **Analysis** chooses the `findings`: the claims with the most `terms`. A term is a long word of the
#    question. This phase adds a warning, the `caveat`, if the findings are weak. Then it asks the model for a first text, the `draft`.
# 3. **Writing** shortens the draft in a loop, and adds references.
#
# You do not need to understand every line. Read it quickly, and notice which keys the nodes use. Each
# `add_sequence` call connects only the nodes in its own list.


# %%
class AssistantState(TypedDict):
    request: str
    max_words: int
    question: str
    queries: list[str]
    attempts: int
    hits: Annotated[list, operator.add]
    sources: list
    repeats: int
    terms: list[str]
    claims: list[tuple[str, str]]
    weights: list[int]
    findings: list[tuple[str, str]]
    confidence: int
    caveat: str
    title: str
    draft: str
    length: int
    excess: int
    references: list[str]
    answer: str


# Research
def tidy(state):
    return {"question": state["request"].strip()}


def plan(state):
    reply = model.invoke(f"List three sub-questions, one per line:\n{state['question']}")
    return {"queries": [state["question"], *reply.text.splitlines()[-2:]]}


def search(state):
    attempts = state.get("attempts", 0)
    return {"hits": search_library(state["queries"][attempts]), "attempts": attempts + 1}


def after_search(state) -> Literal["search", "dedupe"]:
    return "search" if state["attempts"] < len(state["queries"]) else "dedupe"


def dedupe(state):  # removes duplicates
    sources = list(dict.fromkeys(state["hits"]))
    return {"sources": sources, "repeats": len(state["hits"]) - len(sources)}


def pick_terms(state):
    words = state["question"].split()
    return {"terms": [word.strip("?").lower() for word in words if len(word) > 4]}


def extract(state):
    return {"claims": [(source.id, source.text.split(". ")[0]) for source in state["sources"]]}


# Analysis
def weigh(state):
    texts = [text.lower() for _, text in state["claims"]]
    return {"weights": [sum(term in text for term in state["terms"]) for text in texts]}


def select(state):
    pairs = zip(state["weights"], state["claims"], strict=True)
    ranked = [claim for _, claim in sorted(pairs, key=lambda pair: -pair[0])]
    return {"findings": ranked[:3], "confidence": max(state["weights"], default=0)}


def after_select(state) -> Literal["warn", "compose"]:
    return "warn" if state["confidence"] < 2 else "compose"


def warn(state):
    return {"caveat": f"Warning: the best source has only {state['confidence']} of your terms."}


def compose(state):
    facts = "\n".join(f"[{source}] {text}." for source, text in state["findings"])
    reply = model.invoke(f"Summarise, citing each [id]:\n{facts}")
    return {"title": state["question"], "draft": reply.text}


# Writing
def measure(state):
    length = len(state["draft"].split())
    return {"length": length, "excess": length - state["max_words"]}


def after_measure(state) -> Literal["shorten", "cite"]:
    return "shorten" if state["excess"] > 0 and state.get("attempts", 0) < 2 else "cite"


def shorten(state):
    all_but_the_last_sentence = state["draft"].rsplit(". ", 1)[0].rstrip(".") + "."
    return {"draft": all_but_the_last_sentence, "attempts": state.get("attempts", 0) + 1}


def cite(state):
    ids = [source for source, _ in state["findings"]]
    return {"references": [source for source in ids if source in state["draft"]]}


def publish(state):
    references = ", ".join(state["references"])
    footer = f"{state['length']} words. Sources: {references}. {state.get('caveat', '')}"
    return {"answer": "\n".join([state["title"], state["draft"], footer])}


builder = StateGraph(AssistantState)
builder.add_sequence([tidy, plan, search]).add_edge(START, "tidy")
builder.add_conditional_edges("search", after_search)
builder.add_sequence([dedupe, pick_terms, extract, weigh, select])
builder.add_conditional_edges("select", after_select)
builder.add_sequence([warn, compose, measure])
builder.add_conditional_edges("measure", after_measure)
builder.add_node("shorten", shorten).add_edge("shorten", "measure")
builder.add_sequence([cite, publish]).add_edge("publish", END)
monolith = builder.compile()

# %% [markdown]
# ## Problem 1: every phase shares every key
#
# The writing phase should keep the answer short. If the draft has more than `max_words` words, `shorten` removes
# its last sentence and `measure` counts again. The loop is meant to shorten the draft at most twice.

# %% [markdown] predict="word-limit"
# The fake model's draft has three sentences and 53 words. Its first sentence alone has fewer than 35 words. What
# happens when `max_words` is 35?
#
# - [ ] The draft is shortened until it fits
#   if: "fits"
#   why: The writing loop would do that if it were alone. Read `after_measure`, and look for other nodes that
#   write the keys it reads.
# - [ ] The run stops with an error
#   if: "error"
#   why: LangGraph knows nothing about the word limit, and every key that a node reads has a value.
# - [x] The draft stays too long, with no error
#   if: "too long"
#   why: The draft keeps all 53 words, and nothing warns you. The next cells find the reason.
#
# value: "error" if run.error else "fits" if run.output["length"] <= 35 else "too long"

# %% tags=["display-only"]
job = {"request": "How does tidal power make electricity?", "max_words": 35}
run = trace(monolith, job)
print(run.output["answer"])  # a trace's output is what invoke would return

# %% [markdown]
# To see why, draw the run. Nodes that ran are green. Look for `shorten`:

# %% tags=["display-only"]
xray(monolith, run=run)

# %% [markdown]
# The router `after_measure` decides whether `shorten` runs. It reads two keys: `excess`, the number of words
# over the limit, and `attempts`. Which nodes wrote them? A trace has a list of `steps`, and each step has the
# update that it `wrote`:

# %% tags=["display-only"]
for step in run.steps:
    for key in ("attempts", "excess"):
        if key in step.wrote:
            print(f"{step.name} wrote {key} = {step.wrote[key]}")

# %% [markdown]
# The search loop and the writing loop both count in `attempts`. After three searches it is already 3, so the
# writing loop has no tries left. Each loop is correct alone. The bug appears only when they share a state.
#
# `attempts` is a **scratch key**: a key for temporary values that only one phase needs. When one phase's scratch
# value affects another phase, we call it a **leak**. A single graph cannot prevent leaks, because every key is
# like a global variable. Before you add a key, you must know all the others.

# %% [markdown] task="find-the-leak"
# ### Exercise: find-the-leak
# *Easy · 3 points*
#
# The graph `fact_sheet` researches a topic, reviews what it found, and writes a short page, the `sheet`. It has
# a bug: the review counts problems even when the research is good. To see this, run the answer cell. Then run
# `trace(fact_sheet, {"topic": "honeybees"})` in a new cell.
#
# The research phase is `fetch`, `quote_first` and `list_others`. The review phase is the two `review_` nodes and
# `count_problems`. Then `lay_out` writes the sheet. Find the leak and repair it, so that both phases work:
#
# - `problem_count` is the number of complaints from the review. There is one complaint if there are fewer than
#   two documents, and one if any document has more than 40 words. So the count is 0, 1 or 2.
# - `sheet` has the topic, the first document's text, and a line `See also: <title>` for each other document.
#   Each is on its own line, in this order. With no documents, it has only the topic. The sheet has no other text, so it never
#   shows a complaint. The check ignores empty lines, and spaces around a line.
#
# The input is still only a `topic`. You may change the state, and change, add or remove any node. Keep using
# `search_library`: during the check it returns other documents, and some of them are long.


# %% answer="find-the-leak"
### BEGIN SOLUTION
#: class SheetState(TypedDict):
#:     topic: str
#:     documents: list
#:     notes: Annotated[list[str], operator.add]
#:     problem_count: int
#:     sheet: str
#:
#:
#: def fetch(state):
#:     return {"documents": search_library(state["topic"])}
#:
#:
#: def quote_first(state):
#:     return {"notes": [document.text for document in state["documents"][:1]]}
#:
#:
#: def list_others(state):
#:     return {"notes": [f"See also: {document.title}" for document in state["documents"][1:]]}
#:
#:
#: def review_breadth(state):
#:     return {"notes": ["Too few sources"] if len(state["documents"]) < 2 else []}
#:
#:
#: def review_length(state):
#:     wordy = any(len(document.text.split()) > 40 for document in state["documents"])
#:     return {"notes": ["A source is too long"] if wordy else []}
#:
#:
#: def count_problems(state):
#:     return {"problem_count": len(state["notes"])}
#:
#:
#: def lay_out(state):
#:     return {"sheet": "\n".join([state["topic"], *state["notes"]])}
#:
#:
#: sheet_steps = [fetch, quote_first, list_others]
#: sheet_steps += [review_breadth, review_length, count_problems, lay_out]
#: fact_sheet = StateGraph(SheetState).add_sequence(sheet_steps).add_edge(START, "fetch").compile()
class SheetState(TypedDict):
    topic: str
    documents: list
    notes: Annotated[list[str], operator.add]
    complaints: Annotated[list[str], operator.add]
    problem_count: int
    sheet: str


def fetch(state):
    return {"documents": search_library(state["topic"])}


def quote_first(state):
    return {"notes": [document.text for document in state["documents"][:1]]}


def list_others(state):
    return {"notes": [f"See also: {document.title}" for document in state["documents"][1:]]}


def review_breadth(state):
    return {"complaints": ["Too few sources"] if len(state["documents"]) < 2 else []}


def review_length(state):
    wordy = any(len(document.text.split()) > 40 for document in state["documents"])
    return {"complaints": ["A source is too long"] if wordy else []}


def count_problems(state):
    return {"problem_count": len(state["complaints"])}


def lay_out(state):
    return {"sheet": "\n".join([state["topic"], *state["notes"]])}


sheet_steps = [fetch, quote_first, list_others]
sheet_steps += [review_breadth, review_length, count_problems, lay_out]
fact_sheet = StateGraph(SheetState).add_sequence(sheet_steps).add_edge(START, "fetch").compile()
### END SOLUTION

# %% check="find-the-leak"
check("find-the-leak", fact_sheet, points=3)

# %% [markdown]
# ## Problem 2: you cannot test one part
#
# A test of the writing loop should need only a draft and a limit. You can call the function `shorten` alone. But
# the loop is made of edges, and the edges belong to the monolith. So we try to test it through the monolith.
#
# A trace's `visits("measure")` lists each run of that node. A visit's `input` is the state that the node received.
# In the code, `{**job, ...}` copies the dict `job`, and then adds or replaces some keys.

# %% [markdown] predict="test-draft"
# We put a test draft in the input. Which draft does `measure` receive?
#
# - [ ] Our test draft
#   if: "ours"
#   why: The input only gives the state its first values. Other nodes run before `measure`: does one of them
#   write `draft`?
# - [x] A draft from the model
#   if: "the model's"
#   why: A run always begins at `START`. All the searches and two model calls run first, and `compose` replaces
#   our draft.
# - [ ] Our draft, with the model's added to it
#   if: "both"
#   why: That would need a reducer, and `draft` is a plain key.
#
# value: {(True, False): "ours", (False, True): "the model's", (True, True): "both"}[
#     "One two" in received, "(fake model)" in received]

# %% tags=["display-only"]
test_run = trace(monolith, {**job, "draft": "One two. Three four. Five six.", "max_words": 3})
received = test_run.visits("measure")[0].input["draft"]  # its state at the first visit
print("steps before measure:", [step.name for step in test_run.steps].index("measure"))
print("the draft that it received:", received[:60], "…")

# %% [markdown]
# Look at the number of steps. If this test fails, any of them may be the cause.
#
# ## Problem 3: you cannot reuse one part
#
# Another team wants to rank the claims in its own documents. There is no ranking graph that they can import. So
# they take the three functions that seem to do the job, and copy the edges and the state with its twenty keys.

# %% [markdown] predict="borrowed-nodes"
# They run `extract`, `weigh` and `select`, with `sources` and a `question` as the input. What happens?
#
# - [x] A node raises a `KeyError`
#   if: "KeyError"
#   why: `weigh` also reads `terms`. That key comes from `pick_terms`, a node that they did not take.
# - [ ] They get ranked findings
#   if: "findings"
#   why: That needs a value for every key that the three functions read. Compare what `weigh` reads with what
#   the input and `extract` give it.
# - [ ] The run ends with no findings and no error
#   if: "nothing"
#   why: A key that nothing has written is not empty. It is missing from the state.
#
# value: (type(shown[0].error).__name__ if shown[0].error
#     else "findings" if shown[0].output.get("findings") else "nothing")

# %% tags=["display-only"]
borrowed = StateGraph(AssistantState).add_sequence([extract, weigh, select])
borrowed.add_edge(START, "extract")
their_input = {"sources": search_library("sourdough"), "question": "Why is sourdough sour?"}
trace(borrowed.compile(), their_input)

# %% [markdown]
# The schema lists twenty keys, but it does not say which of them one part needs. The team must read every
# function to find out. And when you later improve your edges, their copy does not change.
#
# ## Problem 4: there are too many routes
#
# A **route** is one possible path from `START` to `END`. A full test tries every route. The next cell counts the
# routes along the monolith's edges, with at most three visits to each node. You do not need to study its code.

# %% [markdown] predict="route-count"
# `search` runs one, two or three times. `warn` runs or does not run. Without the `attempts` bug, `measure`
# runs one, two or three times. How many routes are there?
#
# - [ ] 3
#   if: 3
#   why: That is the number of routers. Each router makes more than one route.
# - [ ] 8
#   if: 8
#   why: That is 3 + 2 + 3. But each choice in one phase can be followed by any choice in the next phase.
# - [x] 18
#   if: 18
#   why: The choices multiply: 3 × 2 × 3. Three independent parts would have only 3 + 2 + 3 routes to test,
#   plus the keys that they pass to each other.
#
# value: shown[0]


# %% tags=["display-only"]
def count_routes(edges, path):
    if path[-1] == END:
        return 1
    targets = [edge.target for edge in edges if edge.source == path[-1]]
    onward = [node for node in targets if path.count(node) < 3]
    return sum(count_routes(edges, [*path, node]) for node in onward)


count_routes(monolith.get_graph().edges, [START])

# %% [markdown]
# When any node can change any key, each route can behave differently. The `attempts` bug is an example: the
# number of searches decides what the writing loop may do.
#
# ## Where to split
#
# You split a function that is too long into smaller functions. The same idea solves all four problems. Split
# the graph into **modules**:
# parts that each do one job. (Here the word does not mean a Python file.) A module shares a few keys with the others. Its other keys are **private**, which
# means that nothing outside the module uses them.
#
# To find the modules, look at which nodes use the same keys. The dict `USES` lists what each node reads and
# writes. What a router reads is listed under the node before it. We call each entry of the dict a **row**. The
# row `caller` is the code that invokes the graph: it writes the input and reads the answer.

# %%
USES = {
    "caller": {"reads": {"answer"}, "writes": {"request", "max_words"}},
    "tidy": {"reads": {"request"}, "writes": {"question"}},
    "plan": {"reads": {"question"}, "writes": {"queries"}},
    "search": {"reads": {"queries", "attempts"}, "writes": {"hits", "attempts"}},
    "dedupe": {"reads": {"hits"}, "writes": {"sources", "repeats"}},
    "pick_terms": {"reads": {"question"}, "writes": {"terms"}},
    "extract": {"reads": {"sources"}, "writes": {"claims"}},
    "weigh": {"reads": {"claims", "terms"}, "writes": {"weights"}},
    "select": {
        "reads": {"claims", "weights", "confidence"},
        "writes": {"findings", "confidence"},
    },
    "warn": {"reads": {"confidence"}, "writes": {"caveat"}},
    "compose": {"reads": {"question", "findings"}, "writes": {"title", "draft"}},
    "measure": {
        "reads": {"draft", "max_words", "excess", "attempts"},
        "writes": {"length", "excess"},
    },
    "shorten": {"reads": {"draft", "attempts"}, "writes": {"draft", "attempts"}},
    "cite": {"reads": {"findings", "draft"}, "writes": {"references"}},
    "publish": {
        "reads": {"title", "draft", "length", "references", "caveat"},
        "writes": {"answer"},
    },
}

PHASES = {  # the same as the comments in the monolith's code
    "research": ["tidy", "plan", "search", "dedupe", "pick_terms", "extract"],
    "analysis": ["weigh", "select", "warn", "compose"],
    "writing": ["measure", "shorten", "cite", "publish"],
}

# %% [markdown] task="key-owners"
# ### Exercise: key-owners
# *Medium · 4 points*
#
# Write the function `private_keys(uses, phases)`. It must work for any two dicts with the same form as `USES`
# and `PHASES`. It returns a dict that maps the name of every phase to the set of its private keys. A set may be
# empty. A phase may have no nodes. Each node that a phase lists has a row in `uses`, and is in no other phase.
# `uses` may also have rows that are in no phase, with any names.
#
# A key is private to a phase if both of these are true:
#
# - At least one node of that phase reads or writes it.
# - No row of `uses` **outside that phase** reads or writes it. This includes rows that are in no phase, such as
#   `caller`.
#
# For example, in `private_keys(USES, PHASES)`, `queries` is private to `research`, and `request` is not.
#
# Python's set operators help here. `a | b` has the items that are in either set. `a - b` has the items of `a`
# that are not in `b`.


# %% answer="key-owners"
def private_keys(uses, phases):
    ### BEGIN SOLUTION
    #: ...  # return {phase: its private keys}
    def touched_by(nodes):
        return {key for node in nodes for key in uses[node]["reads"] | uses[node]["writes"]}

    def private_to(nodes):
        return touched_by(nodes) - touched_by(set(uses) - set(nodes))

    return {phase: private_to(nodes) for phase, nodes in phases.items()}
    ### END SOLUTION


# %% check="key-owners"
check("key-owners", private_keys, points=4)

# %% [markdown]
# A key **crosses** between modules if nodes in two or more modules read or write it. The authors of those
# modules must agree on what the key means, so fewer crossing keys are better. The caller is not a module, so
# `request` does not cross, although it is not private either.
#
# Nobody planned the three phases in `PHASES`, and eight keys cross between them: `question`, `attempts`,
# `terms`, `claims`, `findings`, `caveat`, `title` and `draft`.

# %% [markdown] task="cut-modules"
# ### Exercise: cut-modules
# *Medium · 3 points*
#
# Find a better way to split the nodes. Set `modules` to a dict with the same form as `PHASES`. You choose the
# names of the modules.
#
# - There are three modules, each with at least four nodes.
# - Each of the fourteen nodes is in exactly one module. `caller` is not a node, so ignore it here.
# - At most **five** keys cross, according to `USES`. A key such as `attempts` crosses if two modules use it,
#   even if it means something different in each.
#
# In this exercise only the keys count, so ignore the order in which the nodes run. There is more than one right answer.
# You need no program for this: start from `PHASES`, and move one node at a time into the module that uses most of its keys.
# If too many keys cross, the check lists them.

# %% answer="cut-modules"
### BEGIN SOLUTION
#: modules = ...  # {"a name": ["a node", "another node", ...], ...}
modules = {
    "research": ["tidy", "plan", "search", "dedupe"],
    "analysis": ["pick_terms", "extract", "weigh", "select"],
    "writing": ["warn", "compose", "measure", "shorten", "cite", "publish"],
}
### END SOLUTION

# %% check="cut-modules"
check("cut-modules", modules, points=3)

# %% [markdown]
# ## What a module gives you
#
# In LangGraph, a module is a separate graph that runs inside another graph: a **subgraph**. As a first example,
# we give the writing loop its own graph and its own state. Its three functions do not change.
#
# The router `after_measure` returns `"cite"` when it has finished, but this small graph has no such node. So we
# give `add_conditional_edges` a **path map**: a dict that says where each of the router's answers leads.


# %%
class TrimState(TypedDict):
    draft: str
    max_words: int
    attempts: int
    length: int
    excess: int


trim_builder = StateGraph(TrimState).add_node("measure", measure).add_node("shorten", shorten)
trim_builder.add_edge(START, "measure").add_edge("shorten", "measure")
path_map = {"shorten": "shorten", "cite": END}
trim_builder.add_conditional_edges("measure", after_measure, path_map)
trimmer = trim_builder.compile()

# %% [markdown]
# Now we can test the loop alone, with our own draft:

# %% tags=["display-only"]
trim_run = trace(trimmer, {"draft": "One two. Three four. Five six.", "max_words": 3})
print(trim_run.output["draft"])
xray(trimmer, run=trim_run)

# %% [markdown]
# The loop works. As a separate graph, it has none of the four problems:
#
# 1. Its `attempts` is in its own state. The next two lessons show how to keep it private inside a larger graph.
# 2. Its test takes one line and no model call.
# 3. Any team can import `trimmer`, with its edges.
# 4. It has only three routes.
#
# ## When not to make a subgraph
#
# The subgraphs in this course are often tiny, so that you can read them quickly. In a real program, a subgraph
# also has costs. You maintain a second state, you pass keys in and out, and you have one more level
# to look through when you debug. Keep a part as ordinary function nodes in any one of these cases:
#
# - It is only **one or two steps** in a straight line. You can already name, test and share a function.
# - It has **neither a loop, nor a branch, nor a scratch key**. (A branch is a choice made by a router.
#   A `for` or an `if` inside one function does not count.) Then it has no edges worth sharing, and nothing to keep private.
# - It needs **many keys in and many keys out**, such as ten of each. Then it depends too much on the other nodes,
#   and a subgraph only adds work.

# %% [markdown] task="graph-or-function"
# ### Exercise: graph-or-function
# *Easy · 3 points*
#
# For each case, choose `"subgraph"`, or choose `"function"` to keep it as one or more ordinary function nodes.
#
# | Case | The part |
# |---|---|
# | `slug` | Turns a title into a short file name (a "slug"), in one step. Five different graphs need it. |
# | `fact_check` | Searches, judges the evidence, and searches again up to three times. A claim goes in and a decision comes out. It uses four scratch keys. |
# | `dashboard` | Five steps with one branch. They read eleven of the graph's keys and write ten. Other nodes use all of those keys. |
# | `pdf_reader` | Three hundred lines of Python with several `for` loops. A file goes in and text comes out. The graph does not need to see anything in between. |
# | `polish` | Writes, reviews and rewrites a text until the review is good. One text goes in and one comes out. Only one graph uses it. Another phase also uses the names `rounds` and `feedback` for its keys, which causes bugs. |
# | `licences` | Six steps with two branches, maintained and tested by another team. Three assistants give it a list of sources, and get back the sources that they may quote. |

# %% answer="graph-or-function"
### BEGIN SOLUTION
#: choices = {
#:     "slug": ...,
#:     "fact_check": ...,
#:     "dashboard": ...,
#:     "pdf_reader": ...,
#:     "polish": ...,
#:     "licences": ...,
#: }
choices = {
    "slug": "function",
    "fact_check": "subgraph",
    "dashboard": "function",
    "pdf_reader": "function",
    "polish": "subgraph",
    "licences": "subgraph",
}
### END SOLUTION

# %% check="graph-or-function"
check("graph-or-function", choices, points=3)

# %% [markdown]
# ## Recap
#
# - In one large graph every key is global, so one phase can affect another without any error.
# - You cannot test or reuse one part of it, and it has too many routes to test.
# - Split it where few keys cross. The keys that only one module uses become its private state.
# - A subgraph is useful when a part has its own loop, branches or scratch keys, and also needs few keys in and
#   out. Otherwise, write a function.
#
# **Further reading:** [Subgraphs](https://docs.langchain.com/oss/python/langgraph/use-subgraphs) in
# LangGraph's docs.
#
# **Practice:** after the next lesson, run `practice("keys")` in the [practice notebook](practice.ipynb) for a
# new problem each time.
#
# **Next:** [02 · Your first subgraph](02_first_subgraph.ipynb), where you build a subgraph and put it inside
# another graph.
