# %% [markdown]
# # 01 · The monolith problem
#
# The research assistant was a success, so people asked for more: several searches, ranked findings, a word
# limit, references. Each request added a node and a key or two. Every one of those nodes is simple, and the
# assistant now gives wrong answers.
#
# By the end you can name four problems of one large graph, find where to cut it, and tell when cutting is not
# worth it. Allow about 45 minutes.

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
# Here is all of it, in one graph with one state: a **monolith**. Skim it as you would a colleague's code. The
# headings mark its three phases.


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


def dedupe(state):
    sources = list(dict.fromkeys(state["hits"]))
    return {"sources": sources, "repeats": len(state["hits"]) - len(sources)}


def pick_terms(state):
    return {"terms": [word.strip("?").lower() for word in state["question"].split() if len(word) > 4]}


def extract(state):
    return {"claims": [(source.id, source.text.split(". ")[0]) for source in state["sources"]]}


# Analysis
def weigh(state):
    return {"weights": [sum(term in text.lower() for term in state["terms"]) for _, text in state["claims"]]}


def select(state):
    ranked = sorted(zip(state["weights"], state["claims"], strict=True), key=lambda pair: -pair[0])
    return {"findings": [claim for _, claim in ranked[:3]], "confidence": max(state["weights"], default=0)}


def after_select(state) -> Literal["warn", "compose"]:
    return "warn" if state["confidence"] < 2 else "compose"


def warn(state):
    return {"caveat": f"Take care: no source has more than {state['confidence']} of your terms."}


def compose(state):
    facts = "\n".join(f"[{source}] {text}." for source, text in state["findings"])
    return {"title": state["question"], "draft": model.invoke(f"Summarise, citing each [id]:\n{facts}").text}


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
    return {"references": [source for source, _ in state["findings"] if source in state["draft"]]}


def publish(state):
    footer = f"{state['length']} words. Sources: {', '.join(state['references'])}. {state.get('caveat', '')}"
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
# ## Problem 1: every phase shares the scratch space
#
# If the draft is over `max_words`, the graph goes round `measure` and `shorten`, dropping a sentence each time,
# twice at most. The fake model's draft has three sentences, and the first alone would fit.
#
# **Predict:** will the answer keep to 35 words?

# %% tags=["display-only"]
order = {"request": "How does tidal power make electricity?", "max_words": 35}
run = trace(monolith, order)
print(run.output["answer"])

# %% [markdown]
# The fake's answer is well over, and nothing raised an error. Draw the run, and look for `shorten`:

# %% tags=["display-only"]
xray(monolith, run=run)

# %% [markdown]
# It never ran. The router before it, `after_measure`, looks at `excess` and `attempts`. A trace keeps its
# steps, so we can ask who wrote those:

# %% tags=["display-only"]
for step in run.steps:
    for key in ("attempts", "excess"):
        if key in step.wrote:
            print(f"{step.name} wrote {key} = {step.wrote[key]}")

# %% [markdown]
# The search loop and the shortening loop both count in `attempts`. The searches have used up the writer's two
# tries before the writer starts. Each loop is right by itself, and the bug lies between them.
#
# `attempts` is a **scratch** key: working space that matters to one phase only. In a single graph there is no
# such thing as a local variable that lasts for a few nodes. Every key is global, and whoever adds one must know
# all the others.

# %% [markdown] task="find-the-leak"
# ### Exercise: find-the-leak
# *Easy · 3 points*
#
# `fact_sheet` researches a topic, reviews what it found, and lays out a sheet. Its review finds problems in
# perfectly good research. Run the cell, then try `trace(fact_sheet, {"topic": "honeybees"})` in a new one.
#
# Find the leak and repair it, so that both phases do their jobs:
#
# - `problem_count` counts the review's complaints: one for fewer than two documents, and one if any document
#   has more than 40 words. So it is 0, 1 or 2.
# - `sheet` has the topic, the first document's text, and a `See also:` line for each other document,
#   each on a line of its own. Nothing else appears on it, and so no complaint.
#
# The input stays just a `topic`. You may change the state and any node.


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
#: sheet_steps = [fetch, quote_first, list_others, review_breadth, review_length, count_problems, lay_out]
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


sheet_steps = [fetch, quote_first, list_others, review_breadth, review_length, count_problems, lay_out]
fact_sheet = StateGraph(SheetState).add_sequence(sheet_steps).add_edge(START, "fetch").compile()
### END SOLUTION

# %% check="find-the-leak"
check("find-the-leak", fact_sheet, points=3)

# %% [markdown]
# ## Problem 2: you cannot test one part
#
# A test of the shortening loop would need only a draft and a limit. You can call `shorten` by itself, but the
# loop is in the edges, and those belong to the monolith.
#
# **Predict:** we put a test draft in the input. Is it the one that `measure` gets?

# %% tags=["display-only"]
test_run = trace(monolith, {**order, "draft": "One two. Three four. Five six.", "max_words": 3})
print("steps before measure:", test_run.paths.index("measure"))
print("the draft it was given:", test_run.visits("measure")[0].input["draft"][:60], "…")

# %% [markdown]
# No. A run begins at `START`, so the test pays for all the searches and two model calls, and then `compose`
# overwrites its draft. When such a test fails, any of those steps may be the reason.
#
# ## Problem 3: you cannot reuse one part
#
# Another team wants to rank the claims in its own documents. There is no "ranking" to import, so they pick out
# the three functions that seem to do it, and copy the wiring and the twenty-key state.
#
# **Predict:** they supply `sources` and a `question`. Is that enough?

# %% tags=["display-only"]
borrowed = StateGraph(AssistantState).add_sequence([extract, weigh, select]).add_edge(START, "extract")
trace(borrowed.compile(), {"sources": search_library("sourdough"), "question": "Why is sourdough sour?"})

# %% [markdown]
# `weigh` also needs `terms`, from a node that they did not pick. Nothing says what a part needs: you find out
# one `KeyError` at a time. And once their copy works, your later changes to the wiring never reach it.
#
# ## Problem 4: the routes multiply
#
# The search loop goes round one to three times, `warn` runs or does not, and `measure` is meant to run one
# to three times.
#
# **Predict:** how many different routes lead from `START` to `END`?


# %% tags=["display-only"]
def count_routes(edges, path):
    if path[-1] == END:
        return 1
    onward = [edge.target for edge in edges if edge.source == path[-1] and path.count(edge.target) < 3]
    return sum(count_routes(edges, [*path, node]) for node in onward)


count_routes(monolith.get_graph().edges, [START])

# %% [markdown]
# 3 × 2 × 3. While any node may touch any key, each combination can behave differently, and the `attempts` bug
# is just such a case: how often one loop ran decides what the other may do. Three parts that could not reach
# into each other would have 3 + 2 + 3 = 8 routes to test, and the hand-overs between them.
#
# ## Where to cut
#
# The cure for all four problems is the one that you use for a long function. Split it into **modules**: parts with
# one job each, which share a few keys and keep the rest **private**.
#
# To find the parts, follow the data. This table lists what each node reads and writes, with a router's reads
# counted under the node before it. The row `caller` stands for whoever invokes the graph.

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
    "select": {"reads": {"claims", "weights", "confidence"}, "writes": {"findings", "confidence"}},
    "warn": {"reads": {"confidence"}, "writes": {"caveat"}},
    "compose": {"reads": {"question", "findings"}, "writes": {"title", "draft"}},
    "measure": {"reads": {"draft", "max_words", "excess", "attempts"}, "writes": {"length", "excess"}},
    "shorten": {"reads": {"draft", "attempts"}, "writes": {"draft", "attempts"}},
    "cite": {"reads": {"findings", "draft"}, "writes": {"references"}},
    "publish": {"reads": {"title", "draft", "length", "references", "caveat"}, "writes": {"answer"}},
}

PHASES = {  # as the headings in the code have them
    "research": ["tidy", "plan", "search", "dedupe", "pick_terms", "extract"],
    "analysis": ["weigh", "select", "warn", "compose"],
    "writing": ["measure", "shorten", "cite", "publish"],
}

# %% [markdown] task="key-owners"
# ### Exercise: key-owners
# *Medium · 4 points*
#
# Write `private_keys(uses, phases)`, for any two tables shaped like `USES` and `PHASES`. It returns a dict with
# every phase's name, and for each the set of keys that are private to it, which may be empty.
#
# A key is private to a phase if some node of that phase reads or writes it, and no row of `uses` **outside
# that phase** does. That includes rows in no phase, such as `caller`.
#
# In `private_keys(USES, PHASES)`, for example, `queries` is private to `research` and `request` is not.


# %% answer="key-owners"
def private_keys(uses, phases):
    ### BEGIN SOLUTION
    #: ...  # return {phase: its private keys}
    def touched_by(nodes):
        return {key for node in nodes for key in uses[node]["reads"] | uses[node]["writes"]}

    return {phase: touched_by(nodes) - touched_by(set(uses) - set(nodes)) for phase, nodes in phases.items()}
    ### END SOLUTION


# %% check="key-owners"
check("key-owners", private_keys, points=4)

# %% [markdown]
# A key **crosses** if nodes in two or more modules read or write it. Each crossing key is something that the
# modules' authors must agree on, so fewer is better. The headings in the code grew by accident, and eight keys
# cross between them: `question`, `attempts`, `terms`, `claims`, `findings`, `caveat`, `title` and `draft`.

# %% [markdown] task="cut-modules"
# ### Exercise: cut-modules
# *Medium · 3 points*
#
# Find a better cut. Set `modules` to a dict shaped like `PHASES`, with names of your choice, in which:
#
# - there are three modules, each with at least four nodes;
# - each of the monolith's fourteen nodes is in exactly one (`caller` is not a node, and plays no part here);
# - at most **five** keys cross, going by `USES`.
#
# More than one cut will do. If too many keys cross in yours, the check names them.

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
# ## What a module buys
#
# In LangGraph, a module is a graph of its own that runs inside another: a **subgraph**. Here is a taste. The
# shortening loop gets its own state and keeps its three functions, unchanged.


# %%
class TrimState(TypedDict):
    draft: str
    max_words: int
    attempts: int
    length: int
    excess: int


trim_builder = StateGraph(TrimState).add_node("measure", measure).add_node("shorten", shorten)
trim_builder.add_edge(START, "measure").add_edge("shorten", "measure")
trim_builder.add_conditional_edges("measure", after_measure, {"shorten": "shorten", "cite": END})
trimmer = trim_builder.compile()

# %% tags=["display-only"]
trim_run = trace(trimmer, {"draft": "One two. Three four. Five six.", "max_words": 3})
print(trim_run.output["draft"])
xray(trimmer, run=trim_run)

# %% [markdown]
# The loop was sound all along. (The dict given to `add_conditional_edges` maps the router's answers to nodes,
# so that `"cite"` now means the end.) As a graph of its own, it has none of the four problems:
#
# 1. Its `attempts` is in its own state. The next two lessons show how to keep it there inside a larger graph.
# 2. The test that we could not write takes one line and no model.
# 3. Any team can import `trimmer`, wiring included.
# 4. It has three routes, not eighteen.
#
# ## When not to make one
#
# A module has a price: a second state to keep up, keys to pass in and out, and one more level to look through
# when you debug. Keep plain functions as the nodes of the graph you have when the part:
#
# - is only **a step or two** in a row. A function can already be named, tested and shared.
# - has **no loop or branch**, and no scratch keys. There is no wiring to protect and nothing to hide.
# - would need **ten keys each way**. It is tangled with its neighbours, and a boundary only adds paperwork.

# %% [markdown] task="graph-or-function"
# ### Exercise: graph-or-function
# *Easy · 3 points*
#
# For each case, choose `"subgraph"`, or `"function"` to keep it as one or more plain function nodes.
#
# | Case | The part |
# |---|---|
# | `slug` | Turns a title into a file name, in one step. Five different graphs need it. |
# | `fact_check` | Searches, judges the evidence, and searches again up to three times. A claim goes in and a verdict comes out, with four working keys between. |
# | `dashboard` | Five steps with one branch. They read eleven of the graph's keys and write ten, all of which other nodes use. |
# | `pdf_reader` | Three hundred lines of Python with several `for` loops. A file goes in and text comes out, with nothing on the way that the graph needs to see. |
# | `polish` | Drafts, criticises and revises until the critic is content. Only one graph uses it, and its `rounds` and `feedback` keys keep clashing with another phase's. |
# | `licences` | Six steps with two branches, maintained and tested by another team. Three assistants give it a list of sources and get back those they may quote. |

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
# - In one large graph every key is global, so phases leak into each other without an error.
# - You cannot test or reuse a part of it, and its routes multiply.
# - Cut where few keys cross. The keys that only one module touches become its private state.
# - A subgraph pays when a part has wiring of its own, scratch keys and a narrow way in and out. Otherwise
#   write a function.
#
# **Further reading:** [Subgraphs](https://docs.langchain.com/oss/python/langgraph/use-subgraphs) in
# LangGraph's docs.
#
# **Next:** [02 · Your first subgraph](02_first_subgraph.ipynb), where you build one and put it inside another
# graph.
