# %% [markdown]
# # 06 · Contracts
#
# The assistant's modules now have several callers, and other people maintain them. A module's **contract** is
# what it takes, what it returns and what it promises. Its schemas look like a function's signature, but Python
# refuses a call with a wrong keyword, and LangGraph does not.
#
# By the end you can make a broken contract fail loudly: at the call, when the graph is built, and in a test.
# Allow about 60 minutes.

# %% role="setup"
# %load_ext autograder
import operator
from typing import Annotated, NotRequired, TypedDict, get_type_hints

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from autograder import FakeChatModel, audit, check, hint, search_library, solution, starter, trace, xray
from autograder.model import Document

# %% [markdown]
# ## A signature that nobody checks
#
# `lister` takes a `topic` and an optional `limit`, and returns `titles`. Last month the option was called
# `max_hits`, and one caller has not heard.
#
# **Predict:** that caller asks for one title. What does it get?


# %%
class ListInput(TypedDict):
    topic: str
    limit: NotRequired[int]


class ListOutput(TypedDict):
    titles: list[str]


class ListState(ListInput, ListOutput):
    hits: list[Document]


def fetch(state):
    return {"hits": search_library(state["topic"])}


def name_titles(state):
    return {"titles": [document.title for document in state["hits"][: state.get("limit", 3)]]}


list_builder = StateGraph(ListState, input_schema=ListInput, output_schema=ListOutput)
lister = list_builder.add_sequence([fetch, name_titles]).add_edge(START, "fetch").compile()


class TipState(TypedDict):
    subject: str
    reading: list[str]


def suggest(state):
    return {"reading": lister.invoke({"topic": state["subject"], "max_hits": 1})["titles"]}


tipster = StateGraph(TipState).add_node(suggest).add_edge(START, "suggest").compile()

# %% tags=["display-only"]
tipster.invoke({"subject": "honeybees"})

# %% [markdown]
# Three titles, and no complaint. The unknown key was dropped, and the default covered its tracks. The diagram
# shows the contract that the wrapper should have kept:

# %% tags=["display-only"]
xray(tipster)

# %% [markdown]
# `audit` compares the two sides of each boundary. What a wrapper passes is decided by code, so give `audit` an
# input, and it watches a run:

# %% tags=["display-only"]
audit(tipster, {"subject": "honeybees"})

# %% [markdown]
# Types are no safer than names. This parent keeps `titles` as a count, and mounts a child that returns a list.
# It compiles and runs. For a mounted child the schemas are proof enough, and `audit` needs no input.


# %%
class TallyState(TypedDict):
    topic: str
    titles: int


tally = StateGraph(TallyState).add_node("list", lister).add_edge(START, "list").compile()

# %% tags=["display-only"]
print(tally.invoke({"topic": "sourdough"}))
audit(tally)

# %% [markdown]
# An audit with no findings counts as false, like an empty list, so `assert not audit(graph, input)` makes a one-line test.
#
# ## The citations that went missing
#
# Another team owns `sourcer`, and has just shipped this version. Since then the assistant's answers have had no
# citations, and nothing has raised.


# %%
class SourceInput(TypedDict):
    query: str


class SourceOutput(TypedDict):
    summary: str
    references: list[str]


class SourceState(SourceInput, SourceOutput):
    sources: list[Document]


def retrieve(state):
    return {"sources": search_library(state["query"])}


def summarise(state):
    return {
        "summary": state["sources"][0].text if state["sources"] else "",
        "references": [document.id for document in state["sources"]],
    }


source_builder = StateGraph(SourceState, input_schema=SourceInput, output_schema=SourceOutput)
sourcer = source_builder.add_sequence([retrieve, summarise]).add_edge(START, "retrieve").compile()


class AnswerState(TypedDict):
    question: str
    answer: str
    citations: list[str]


# %% [markdown] task="renamed-field"
# ### Exercise: renamed-field
# *Easy · 4 points*
#
# `make_answerer(module)` builds a graph that takes a `question`, runs the module that it was given, and returns
# `answer` and `citations`. Find the fault with `audit(make_answerer(sourcer), {"question": "What is sourdough?"})`,
# then repair the wrapper:
#
# - With today's `sourcer`, `answer` is its summary and `citations` its list of ids.
# - Finding nothing is no error. Then `answer` is `"Nothing found."` and `citations` is empty.
# - A later version of the module may rename **either** output. Building or running the graph must
#   then raise an error that names the key it was looking for, whether or not the search finds anything.


# %% answer="renamed-field"
### BEGIN SOLUTION
#: def make_answerer(module):
#:     def consult(state):
#:         result = module.invoke({"query": state["question"]})
#:         return {"answer": result.get("summary") or "Nothing found.", "citations": result.get("sources", [])}
#:
#:     return StateGraph(AnswerState).add_node(consult).add_edge(START, "consult").compile()
def make_answerer(module):
    def consult(state):
        result = module.invoke({"query": state["question"]})
        return {"answer": result["summary"] or "Nothing found.", "citations": result["references"]}

    return StateGraph(AnswerState).add_node(consult).add_edge(START, "consult").compile()


### END SOLUTION

# %% check="renamed-field"
check("renamed-field", make_answerer, points=4)

# %% [markdown]
# ## Will Pydantic save us?
#
# A `TypedDict` checks nothing at run time. A state can also be a Pydantic model, which does: `Field` adds limits,
# and `extra="forbid"` refuses unknown keys. Nodes then read `state.topic` for `state["topic"]`.
#
# **Predict:** which of the four calls below are refused?


# %%
class StrictState(BaseModel):
    model_config = ConfigDict(extra="forbid")

    topic: str = Field(min_length=1)
    words: int = Field(default=50, ge=10, le=200)
    plan: str = ""


def one_step(step):
    return StateGraph(StrictState).add_node("step", step).add_edge(START, "step").compile()


def outcome(function, argument):
    try:
        return f"accepted: {function(argument)}"
    except ValidationError as error:
        return f"refused: {error.errors()[0]['msg']}"


planner = one_step(lambda state: {"plan": f"{state.words} words"})
sloppy_planner = one_step(lambda state: {"plan": 42})

# %% tags=["display-only"]
print("wrong type ", outcome(planner.invoke, {"topic": "bees", "words": "few"}))
print("too large  ", outcome(planner.invoke, {"topic": "bees", "words": 900}))
print("wrong key  ", outcome(planner.invoke, {"topic": "bees", "wrods": 20}))
print("wrong write", outcome(sloppy_planner.invoke, {"topic": "bees"}))

# %% [markdown]
# Only the first two. LangGraph builds the model when a node is about to read the state. By then `wrods` has been
# dropped, so `extra="forbid"` never meets it. And no node reads the last write, so `42` leaves unchecked.
#
# The model itself is strict enough. It only has to see the data before LangGraph does:

# %% tags=["display-only"]
outcome(StrictState.model_validate, {"topic": "bees", "wrods": 20})

# %% [markdown]
# Readers can now type search options of their own, which reach the assistant as a dict. `searcher` does the
# work. It needs all three of its inputs, and trusts them.


# %%
class SearchState(TypedDict):
    query: str
    limit: int
    titles_only: bool
    results: list[str]


def look_up(state):
    documents = search_library(state["query"])[: state["limit"]]
    return {"results": [d.title if state["titles_only"] else d.text for d in documents]}


searcher = StateGraph(SearchState).add_node(look_up).add_edge(START, "look_up").compile()


class PortalState(TypedDict):
    question: str
    options: dict
    results: list[str]


# %% [markdown] task="typed-state"
# ### Exercise: typed-state
# *Medium · 4 points*
#
# Write the wrapper `run_search(state)`. It gets a `PortalState`, such as
# `{"question": "sourdough", "options": {"limit": 1}}`, runs `searcher`, and returns a dict with its `results`.
#
# | `searcher` takes | From | Must be | If left out |
# |---|---|---|---|
# | `query` | `question` | text, not empty | |
# | `limit` | `options` | a whole number from 1 to 5 | 3 |
# | `titles_only` | `options` | true or false | `False` |
#
# Anything else, **including any other key in `options`** (even `query`), raises Pydantic's `ValidationError` before the library
# is searched. Pydantic may convert a value, such as `"2"` to `2`; `searcher` must then get the converted one.
#
# Try it with `trace(portal, {"question": "sourdough", "options": {"limt": 1}})`.


# %% answer="typed-state"
### BEGIN SOLUTION
#: def run_search(state):
#:     ...  # validate with a Pydantic model of your own, then invoke searcher
class SearchOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    limit: int = Field(default=3, ge=1, le=5)
    titles_only: bool = False


class SearchOrder(BaseModel):
    query: str = Field(min_length=1)
    options: SearchOptions


def run_search(state):
    order = SearchOrder(query=state["question"], options=state["options"])
    result = searcher.invoke({"query": order.query, **order.options.model_dump()})
    return {"results": result["results"]}


### END SOLUTION


portal = StateGraph(PortalState).add_node(run_search).add_edge(START, "run_search").compile()

# %% check="typed-state"
check("typed-state", run_search, points=4)

# %% [markdown]
# ## Fail before anything runs
#
# Brackets and validation fail only when a run reaches them, which on a rare branch may be weeks after the change.
# But most wrappers only rename keys, and a compiled graph knows its own schemas, so the names can be compared
# while the parent is being built.

# %% tags=["display-only"]
takes, returns = lister.builder.input_schema, lister.builder.output_schema
print("takes:   ", list(get_type_hints(takes)))
print("requires:", sorted(takes.__required_keys__))
print("returns: ", list(get_type_hints(returns)))
print("state:   ", list(get_type_hints(lister.builder.state_schema)))

# %% [markdown] task="checked-call"
# ### Exercise: checked-call
# *Hard · 5 points*
#
# Write `checked_call(parent_state, child, inputs, outputs)`, which returns a wrapper to use as a node:
#
# ```python
# node = checked_call(TipState, lister, {"subject": "topic"}, {"titles": "reading"})
# node({"subject": "honeybees"})  # {"reading": [...]}
# ```
#
# Both maps read *from → to*: `inputs` from the parent's keys to the child's, and `outputs` from the child's to the
# parent's. The wrapper carries exactly the mapped keys each way. You may assume that every schema is a
# `TypedDict`, and that each mapped key has a value when it is read.
#
# `checked_call` **itself** raises a `ValueError` that names a key at fault, without running the child, if:
#
# 1. either map names a parent key that `parent_state` lacks;
# 2. `inputs` names a key that the child does not take, or `outputs` one that it does not return;
# 3. a required input of the child is not supplied;
# 4. either map sends two keys to the same key.


# %% answer="checked-call"
### BEGIN SOLUTION
#: def checked_call(parent_state, child, inputs, outputs):
#:     ...
def require_among(keys, allowed, problem):
    if strays := sorted(set(keys) - set(allowed)):
        raise ValueError(f"{problem}: {strays}")


def checked_call(parent_state, child, inputs, outputs):
    takes, returns = child.builder.input_schema, child.builder.output_schema
    require_among([*inputs, *outputs.values()], get_type_hints(parent_state), "Not in the parent's state")
    require_among(inputs.values(), get_type_hints(takes), "The child does not take")
    require_among(outputs, get_type_hints(returns), "The child does not return")
    require_among(takes.__required_keys__, inputs.values(), "Required, and not supplied")
    for targets in (list(inputs.values()), list(outputs.values())):
        if twice := sorted({key for key in targets if targets.count(key) > 1}):
            raise ValueError(f"Written twice: {twice}")

    def call(state):
        result = child.invoke({theirs: state[ours] for ours, theirs in inputs.items()})
        return {ours: result[theirs] for theirs, ours in outputs.items()}

    return call


### END SOLUTION

# %% check="checked-call"
check("checked-call", checked_call, points=5)

# %% [markdown]
# ## Test the module alone
#
# Schemas cover names and types. Promises such as "answers from this question's sources" need tests, and a module
# is easiest to test when a function builds it from the parts that it depends on. A test can then pass in a
# **stub**: a stand-in that gives fixed answers and notes what it was asked.


# %%
class ExplainKeys(TypedDict):
    question: str
    explanation: str


class ExplainState(ExplainKeys):
    facts: Annotated[list[str], operator.add]  # private


def build_explainer(search, model, checkpointer=None):
    def gather(state):
        return {"facts": [document.text for document in search(state["question"])]}

    def explain(state):
        return {"explanation": model.invoke("\n".join([state["question"], *state["facts"]])).text}

    builder = StateGraph(ExplainState, input_schema=ExplainKeys, output_schema=ExplainKeys)
    builder.add_sequence([gather, explain]).add_edge(START, "gather")
    return builder.compile(checkpointer=checkpointer)


asked = []


def stub_search(query):
    asked.append(query)
    return [Document("stub-1", "A stub", f"A fact on {query}.")]


# %% tags=["display-only"]
asked.clear()
stub_model = FakeChatModel("Because.")
explained = build_explainer(stub_search, stub_model).invoke({"question": "owls"})

assert asked == ["owls"]
assert "A fact on owls." in stub_model.calls[0].request.text
assert explained["explanation"] == "Because."
print("All three hold.")

# %% [markdown]
# No network, no key, and the same result every time. But in service a module often runs with a **checkpointer**,
# which saves its state after each step. A later call with the same `thread_id` starts from that state.
# `InMemorySaver` is a checkpointer for tests; lesson 08 has the rest.
#
# **Predict:** we ask about owls, then about bats, on one thread. What is the model sent the second time?

# %%
thread = {"configurable": {"thread_id": "test"}}

# %% tags=["display-only"]
stub_model = FakeChatModel("Because.")
explainer = build_explainer(stub_search, stub_model, InMemorySaver())
explainer.invoke({"question": "owls"}, thread)
explainer.invoke({"question": "bats"}, thread)
print(stub_model.calls[-1].request.text)

# %% [markdown]
# The owls are still there, although `facts` is private: a thread keeps every key that a run does not reset. No
# test of a single call could have found that.
#
# Here is a module that gets it right. `digger` promises five things:
#
# 1. It searches for `topic`. If that finds anything, it searches no more.
# 2. If not, it searches exactly once more, for the topic's last word.
# 3. `citations` lists the ids found, in the order found, without repeats, and only the first three of those.
#    It is `[]` if there are none.
# 4. The result has no key but `citations`.
# 5. A later call on the same thread behaves just as it would on a new one.


# %%
class DigInput(TypedDict):
    topic: str


class DigOutput(TypedDict):
    citations: list[str]


class DigState(DigInput, DigOutput):
    found: list[str]


def build_digger(search, checkpointer=None):
    def search_topic(state):
        return {"found": [document.id for document in search(state["topic"])]}

    def search_wider(state):
        return {"found": [document.id for document in search(state["topic"].split()[-1])]}

    def cite(state):
        return {"citations": list(dict.fromkeys(state["found"]))[:3]}

    builder = StateGraph(DigState, input_schema=DigInput, output_schema=DigOutput)
    builder.add_node(search_topic).add_node(search_wider).add_node(cite)
    builder.add_edge(START, "search_topic").add_edge("search_wider", "cite").add_edge("cite", END)
    builder.add_conditional_edges(
        "search_topic", lambda state: "cite" if state["found"] else "search_wider", ["cite", "search_wider"]
    )
    return builder.compile(checkpointer=checkpointer)


# %% tags=["display-only"]
digger = build_digger(search_library)
xray(digger, run=trace(digger, {"topic": "urban heat"}))

# %% [markdown] task="test-it-alone"
# ### Exercise: test-it-alone
# *Hard · 5 points*
#
# Write tests of those five promises, and list them in `digger_tests`. Each test is a function that takes `build`,
# calls `build(search)` or `build(search, checkpointer)` with a stub of its own, and uses `assert`. A stub takes a
# query and returns a list of `Document(id, title, text)`.
#
# The check hands your tests other people's diggers in place of `build_digger`:
#
# - One is **sound**, though built differently inside. If any of your tests fails it, you score nothing, so test
#   the promises and not the nodes or private keys.
# - Ten are **faulty**, each in one small way. You earn a tenth of the points for each that makes a test fail.
#
# Try your tests with `for test in digger_tests: test(build_digger)`.


# %% answer="test-it-alone"
### BEGIN SOLUTION
#: def test_something(build):
#:     ...  # make a stub, build a digger with it, invoke it, and assert
#:
#:
#: digger_tests = ...  # a list of your test functions
def library_of(shelves):
    """A stub that finds the ids that `shelves` has for a query, and the list of the queries that it gets."""
    queries = []

    def search(query):
        queries.append(query)
        return [Document(id, "A title", "A text.") for id in shelves.get(query, [])]

    return search, queries


def test_cites_the_first_three_ids_of_one_search(build):
    search, queries = library_of({"barn owls": ["c", "a", "c", "d", "b"]})
    assert build(search).invoke({"topic": "barn owls"}) == {"citations": ["c", "a", "d"]}
    assert queries == ["barn owls"]


def test_gives_up_after_the_last_word(build):
    search, queries = library_of({})
    assert build(search).invoke({"topic": "rare barn owls"}) == {"citations": []}
    assert queries == ["rare barn owls", "owls"]


def test_a_second_call_on_a_thread_starts_afresh(build):
    search, _ = library_of({"owls": ["o"], "bats": ["b"]})
    module, config = build(search, InMemorySaver()), {"configurable": {"thread_id": "test"}}
    assert module.invoke({"topic": "barn owls"}, config) == {"citations": ["o"]}
    assert module.invoke({"topic": "fruit bats"}, config) == {"citations": ["b"]}


digger_tests = [
    test_cites_the_first_three_ids_of_one_search,
    test_gives_up_after_the_last_word,
    test_a_second_call_on_a_thread_starts_afresh,
]
### END SOLUTION

# %% check="test-it-alone"
check("test-it-alone", digger_tests, points=5)

# %% [markdown]
# ## Recap
#
# LangGraph does not hold either side to a module's contract, so you have to:
#
# | To catch | Use | It fails |
# |---|---|---|
# | a key map that does not fit | a comparison with the child's schemas | when the parent is built |
# | a wrong key or value going in | a Pydantic model, built in the wrapper | at the call |
# | a renamed key coming out | brackets, not `.get` with a default | at the call |
# | dropped keys and clashing types | `assert not audit(graph, input)` | in a test |
# | a broken promise | stubs, and two calls on one thread | in a test |
#
# **Further reading:** [Test](https://docs.langchain.com/oss/python/langgraph/test), and
# [Pydantic models as state](https://docs.langchain.com/oss/python/langgraph/graph-api-state), in LangGraph's docs.
#
# **Next:** [07 · Streaming](07_streaming.ipynb), to watch a child's work while it happens.
