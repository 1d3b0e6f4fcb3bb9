# %% [markdown]
# # 06 · Contracts
#
# The assistant's modules now have several callers, and other people maintain them. A module's **contract** is
# what it takes, what it returns and what it promises to do. If you call a Python function with a wrong keyword,
# Python raises an error. If you call a graph with a wrong key, LangGraph does not.
#
# By the end you can make a broken contract raise an error: when the module is called, when the parent is built,
# or in a test. Allow about 70 minutes. You can stop after any exercise.

# %% role="setup"
# %load_ext autograder
import operator
from typing import Annotated, NotRequired, TypedDict, get_type_hints

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from autograder import FakeChatModel, search_library
from autograder import audit, check, hint, solution, starter, trace, xray
from autograder.model import Document

# %% [markdown]
# ## A renamed input
#
# The module `lister` takes a `topic` and returns `titles`. It also takes a `limit`, which is 3 by default.
# `NotRequired` marks a key that a caller may leave out. A `Document` is one search result, with an `id`, a `title`
# and a `text`.
#
# Until last month, `limit` was called `max_hits`. The parent `tipster` still uses the old name.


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
    limit = state.get("limit", 3)
    return {"titles": [document.title for document in state["hits"][:limit]]}


list_builder = StateGraph(ListState, input_schema=ListInput, output_schema=ListOutput)
lister = list_builder.add_sequence([fetch, name_titles]).add_edge(START, "fetch").compile()


class TipState(TypedDict):
    subject: str
    reading: list[str]


def suggest(state):
    return {"reading": lister.invoke({"topic": state["subject"], "max_hits": 1})["titles"]}


tipster = StateGraph(TipState).add_node(suggest).add_edge(START, "suggest").compile()

# %% [markdown] predict="old-key-name"
# `tipster` asks for one title, with the old name. How many titles does it get?
#
# - [ ] None, because `lister` raises an error
#   if: "error"
#   why: A Python function would refuse an unknown keyword. What does a graph do with an unknown key?
# - [ ] One
#   if: 1
#   why: `lister` reads only `limit`. It does not know the old name.
# - [x] Three
#   if: 3
#   why: LangGraph drops the unknown key `max_hits`. `lister` then uses its default, so nothing looks wrong.
#
# value: len(shown[0]["reading"])

# %% tags=["display-only"]
tipster.invoke({"subject": "honeybees"})

# %% [markdown]
# To see which keys a child takes, look at the `in:` box in the diagram:

# %% tags=["display-only"]
xray(tipster)

# %% [markdown]
# `audit` finds such mistakes for you: it compares the two sides of each boundary, and reports each problem as a
# **finding**. What a wrapper passes is known only when it runs. So give `audit` an input, and it runs the graph once:

# %% tags=["display-only"]
audit(tipster, {"subject": "honeybees"})

# %% [markdown]
# LangGraph does not check types either. The next parent declares `titles` as an `int`, but mounts a child that
# returns a list. It compiles and runs. For a mounted child, `audit` can see this in the schemas and needs no input.


# %%
class TallyState(TypedDict):
    topic: str
    titles: int


tally = StateGraph(TallyState).add_node("list", lister).add_edge(START, "list").compile()

# %% tags=["display-only"]
print(tally.invoke({"topic": "sourdough"}))
audit(tally)

# %% [markdown]
# An audit with no findings counts as false, like an empty list. So `assert not audit(graph, input)` is a complete
# test. If you know of a finding and accept it, `.waive(code, path)` removes it from the result. To *waive* a rule
# means to choose not to apply it. `code` is the kind of finding, and `path` is the node where it was found:

# %% tags=["display-only"]
findings = audit(tipster, {"subject": "honeybees"})
print("before:", findings.codes)
print("after: ", findings.waive("dropped-input", "suggest").codes)

# %% [markdown]
# ## A renamed output
#
# Outputs get renamed too. Another team maintains `sourcer`, and has just released the version below. Since then
# the assistant's answers have had no citations, and there has been no error.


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
source_builder.add_sequence([retrieve, summarise]).add_edge(START, "retrieve")
sourcer = source_builder.compile()


class AnswerState(TypedDict):
    question: str
    answer: str
    citations: list[str]


# %% [markdown] task="renamed-field"
# ### Exercise: renamed-field
# *Easy · 4 points*
#
# `make_answerer(module)` builds a graph that takes a `question`, runs the given module, and returns `answer` and
# `citations`. Its wrapper has a fault. To find it, run the cell below, and then this in a new cell:
#
# ```python
# audit(make_answerer(sourcer), {"question": "What is sourdough?"})
# ```
#
# Then repair the wrapper:
#
# - With today's `sourcer`, `answer` is the module's summary and `citations` is its list of ids.
# - If the search finds nothing, both of the module's outputs are empty, and that is not an error. `answer` is then
#   `"Nothing found."` and `citations` is empty.
# - A later version of the module may rename **either** output. Building or running the graph must then raise an
#   error, of any type, that names the missing key by its old name. It may name other keys too.
#   This also holds for a run that finds nothing.


# %% answer="renamed-field"
### BEGIN SOLUTION
#: def make_answerer(module):
#:     def consult(state):
#:         result = module.invoke({"query": state["question"]})
#:         answer = result.get("summary") or "Nothing found."
#:         return {"answer": answer, "citations": result.get("sources", [])}
#:
#:     return StateGraph(AnswerState).add_node(consult).add_edge(START, "consult").compile()
def make_answerer(module):
    def consult(state):
        result = module.invoke({"query": state["question"]})
        answer = result["summary"] or "Nothing found."
        return {"answer": answer, "citations": result["references"]}

    return StateGraph(AnswerState).add_node(consult).add_edge(START, "consult").compile()


### END SOLUTION

# %% check="renamed-field"
check("renamed-field", make_answerer, points=4)

# %% [markdown]
# ## Checking values with Pydantic
#
# A `TypedDict` checks nothing when the program runs. **Pydantic** is a library that does. You describe the data in a
# class that inherits from `BaseModel`. Such a class is called a *Pydantic model*; it has nothing to do with a chat
# model. It **validates** the data that it is given, and raises a `ValidationError` if something is wrong.
#
# - `Field` sets a default and limits. `ge` means "greater than or equal to", and `le` "less than or equal to".
#   `min_length` is the least number of characters.
# - `model_config = ConfigDict(...)` holds settings for the whole class. `extra="forbid"` refuses unknown keys.
#
# A graph's state can be a Pydantic model. Nodes then read `state.topic` instead of `state["topic"]`. Below,
# `planner` is a correct graph, and `sloppy_planner` writes a number to a key that should hold text. The helper
# `outcome` makes a call and says whether it was refused.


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

# %% [markdown] predict="pydantic-state"
# Each of the four calls below has a mistake. Which calls are refused?
#
# - [ ] All four
#   if: [True, True, True, True]
#   why: `StrictState` would refuse all four if it saw them. Does LangGraph show it everything?
# - [x] The first two
#   if: [True, True, False, False]
#   why: LangGraph validates the state just before a node reads it. By then it has dropped the unknown key `wrods`. And no node reads the last write, so `42` is never checked.
# - [ ] The first three
#   if: [True, True, True, False]
#   why: `extra="forbid"` refuses an unknown key only if that key reaches `StrictState`.
#
# value: ["refused:" in line for line in printed.splitlines()]

# %% tags=["display-only"]
print("wrong type ", outcome(planner.invoke, {"topic": "bees", "words": "few"}))
print("too large  ", outcome(planner.invoke, {"topic": "bees", "words": 900}))
print("wrong key  ", outcome(planner.invoke, {"topic": "bees", "wrods": 20}))
print("wrong write", outcome(sloppy_planner.invoke, {"topic": "bees"}))

# %% [markdown]
# For a full check, validate the data yourself, before you call the graph. `model_validate` takes a dict, and returns
# an instance of the class or raises the error. Now Pydantic sees the misspelled key:

# %% tags=["display-only"]
outcome(StrictState.model_validate, {"topic": "bees", "wrods": 20})

# %% [markdown]
# Validation also fills in defaults and converts values, such as `"20"` to `20`. It does not change your dict.
# `model_dump()` gives the validated values as a new dict, which you can pass to a graph:

# %% tags=["display-only"]
StrictState.model_validate({"topic": "bees", "words": "20"}).model_dump()

# %% [markdown]
# Now use this in the assistant. Users can type their own search options, which arrive as a dict. The module
# `searcher` does the search. It needs all three of its inputs, and does not check them.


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
# `{"question": "sourdough", "options": {"limit": 1}}`. Both keys are always there. It validates them with Pydantic,
# runs `searcher`, and returns a dict that contains `results`.
#
# | `searcher` takes | From | Must be | If left out |
# |---|---|---|---|
# | `query` | `question` | any text except `""` | |
# | `limit` | `options` | a whole number from 1 to 5 | 3 |
# | `titles_only` | `options` | true or false | `False` |
#
# - Any other value raises Pydantic's `ValidationError`, before the library is searched.
# - **Any other key in `options`** raises it too, even `query`.
# - The one exception is a value that Pydantic can convert, such as `"2"` to `2`. You may accept it or refuse it.
#   If you accept it, `searcher` must get the converted value.
#
# You may use more than one Pydantic model. Try your wrapper with
# `trace(portal, {"question": "sourdough", "options": {"limt": 1}})`.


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
# ## Checking keys when the parent is built
#
# A `KeyError` or a `ValidationError` comes only when a run reaches the wrapper. On a branch that rarely runs, that
# can be weeks after the mistake. You can find a wrong key name much earlier, because your code can read a graph's
# schemas without running it. This takes three steps.
#
# **Step 1: get the schemas.** A compiled graph keeps its `StateGraph` in `.builder`, and that has the three classes.
# If a graph was given no input or output schema, its state class is used there.

# %% tags=["display-only"]
print("input: ", lister.builder.input_schema.__name__)
print("output:", lister.builder.output_schema.__name__)
print("state: ", lister.builder.state_schema.__name__)

# %% [markdown]
# **Step 2: get the keys of a schema.** Python's `get_type_hints` turns a `TypedDict` class into a dict of its keys
# and their types. It works on a parent's state class too. The attribute `__required_keys__` is the set of the keys
# that are not marked `NotRequired`.

# %% tags=["display-only"]
takes = lister.builder.input_schema

print("with types:", get_type_hints(takes))
print("all keys:  ", list(get_type_hints(takes)))
print("required:  ", sorted(takes.__required_keys__))
print("a parent:  ", list(get_type_hints(TipState)))

# %% [markdown] predict="which-schema"
# A wrapper wants to read `hits` from the result of `lister`. Which of the three schemas have that key?
#
# - [ ] The output schema and the state
#   if: [False, True, True]
#   why: A node writes `hits`, but that does not make it an output. Look at `ListOutput`.
# - [x] Only the state
#   if: [False, False, True]
#   why: `hits` is private: it is in the state, but it does not cross the boundary. So compare a caller's keys with the input and output schemas, never with the state.
# - [ ] None of them
#   if: [False, False, False]
#   why: A node can write only a key that its graph's state has.
#
# value: ["True" in line for line in printed.splitlines()]

# %% tags=["display-only"]
print("input: ", "hits" in get_type_hints(lister.builder.input_schema))
print("output:", "hits" in get_type_hints(lister.builder.output_schema))
print("state: ", "hits" in get_type_hints(lister.builder.state_schema))

# %% [markdown]
# **Step 3: compare.** For two sets, `a - b` holds the items of `a` that are not in `b`. That finds both kinds of
# mistake in a caller that passes `subject` and `limit` to `lister`:

# %% tags=["display-only"]
passed = {"subject", "limit"}
takes = lister.builder.input_schema

print("passed, but not taken:   ", passed - set(get_type_hints(takes)))
print("required, but not passed:", set(takes.__required_keys__) - passed)

# %% [markdown] task="checked-call"
# ### Exercise: checked-call
# *Hard · 5 points*
#
# Most wrappers only rename keys, so one function can make them all, and check the names as it does so. Write
# `checked_call(parent_state, child, inputs, outputs)`. It returns a wrapper function, to use as a node:
#
# ```python
# node = checked_call(TipState, lister, {"subject": "topic"}, {"titles": "reading"})
# node({"subject": "honeybees"})  # {"reading": [...]}
# ```
#
# `inputs` and `outputs` are **key maps**: dicts of the form `{from: to}`. `inputs` maps the parent's keys to the
# child's, and `outputs` maps the child's keys to the parent's. The wrapper passes exactly the mapped keys in each
# direction, even a value of `None`, `0` or `""`, and runs the child once.
# You may assume that every schema is a `TypedDict`, and
# that each mapped key is present when it is read.
#
# In these four cases `checked_call` **itself** raises a `ValueError`, without running the child. The message names
# a key that is at fault, and may name others too.
#
# 1. Either map has a parent key that is not in `parent_state`.
# 2. `inputs` maps *to* a key that the child does not take, or `outputs` maps *from* one that it does not return.
# 3. A required input of the child is not supplied.
# 4. One map sends two keys to the same key. The message may name either source key, or their target.
#
# All other maps are accepted.


# %% answer="checked-call"
### BEGIN SOLUTION
#: def checked_call(parent_state, child, inputs, outputs):
#:     ...
def require_among(keys, allowed, problem):
    if strays := sorted(set(keys) - set(allowed)):
        raise ValueError(f"{problem}: {strays}")


def checked_call(parent_state, child, inputs, outputs):
    takes, returns = child.builder.input_schema, child.builder.output_schema
    parent_keys = get_type_hints(parent_state)
    require_among([*inputs, *outputs.values()], parent_keys, "Not in the parent's state")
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
# ## Testing a module alone
#
# Schemas describe names and types. A promise such as "the answer uses this question's sources" needs a test.
#
# A module is easy to test if a function builds it, and takes the search and the model as arguments. A test can then
# pass in a **stub**: a simple replacement that gives fixed answers and records what it was asked. Below,
# `stub_search` is a stub for the search. Ignore the argument `checkpointer` for now.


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
        prompt = "\n".join([state["question"], *state["facts"]])
        return {"explanation": model.invoke(prompt).text}

    builder = StateGraph(ExplainState, input_schema=ExplainKeys, output_schema=ExplainKeys)
    builder.add_sequence([gather, explain]).add_edge(START, "gather")
    return builder.compile(checkpointer=checkpointer)


asked = []


def stub_search(query):
    asked.append(query)
    return [Document("stub-1", "A stub", f"A fact on {query}.")]


# %% [markdown]
# The stub for the model is `FakeChatModel("Because.")`. It always gives that reply, and records each call in
# `.calls`. A call's `.request.text` is the prompt. The test checks what was searched for, what the model was sent, and what came back. `assert` raises an
# error if its condition is false.

# %% tags=["display-only"]
asked.clear()
stub_model = FakeChatModel("Because.")
explained = build_explainer(stub_search, stub_model).invoke({"question": "owls"})

assert asked == ["owls"]
assert "A fact on owls." in stub_model.calls[0].request.text
assert explained["explanation"] == "Because."
print("All three are true.")

# %% [markdown]
# This test needs no network, and gives the same result every time. But it makes only one call.
#
# In a real application, a graph often has a **checkpointer**, which saves its state after each step. The state is
# saved under a name, the `thread_id`. Calls with the same `thread_id` form a **thread**, and each starts from the
# state that the last one left. You pass the id in a **config**, a dict of settings that is the second argument of
# `invoke`. `InMemorySaver` is a checkpointer for tests. Lesson 08 explains all this in full.

# %%
thread = {"configurable": {"thread_id": "test"}}

# %% [markdown] predict="second-call"
# We ask about owls and then about bats, on one thread. `facts` is a private key with a reducer. Which facts is
# the model sent in the second call?
#
# - [ ] Only the fact on bats
#   if: [False, True]
#   why: That is so without a checkpointer. A private key is not returned, but is it saved?
# - [ ] Only the fact on owls
#   if: [True, False]
#   why: The second call runs `gather` again, with the new question.
# - [x] Both facts
#   if: [True, True]
#   why: A thread keeps every key, private ones too, and the reducer adds the new fact to the old one. A test with a single call cannot find this fault.
#
# value: ["fact on owls" in printed, "fact on bats" in printed]

# %% tags=["display-only"]
stub_model = FakeChatModel("Because.")
explainer = build_explainer(stub_search, stub_model, InMemorySaver())
explainer.invoke({"question": "owls"}, thread)
explainer.invoke({"question": "bats"}, thread)
print(stub_model.calls[-1].request.text)

# %% [markdown]
# So test a module with two calls on one thread as well. Here is a new module for you to test.
# `build_digger` builds it, but it is not the `digger` of lesson 04. It promises five things:
#
# 1. It searches for `topic`. If that finds anything, it does not search again.
# 2. If that finds nothing, it searches exactly once more, for the topic's last word, even if that is the whole topic.
# 3. `citations` lists the ids found, in the order found, each only at its first place. Of that list it keeps
#    the first three. It is `[]` if there are none.
# 4. The result has only the key `citations`.
# 5. A later call on the same thread behaves just as it would on a new thread.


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

    def after_search(state):
        return "cite" if state["found"] else "search_wider"

    builder = StateGraph(DigState, input_schema=DigInput, output_schema=DigOutput)
    builder.add_node(search_topic).add_node(search_wider).add_node(cite)
    builder.add_edge(START, "search_topic")
    builder.add_conditional_edges("search_topic", after_search, ["cite", "search_wider"])
    builder.add_edge("search_wider", "cite").add_edge("cite", END)
    return builder.compile(checkpointer=checkpointer)


# %% tags=["display-only"]
digger = build_digger(search_library)
xray(digger, run=trace(digger, {"topic": "urban heat"}))

# %% [markdown] task="test-it-alone"
# ### Exercise: test-it-alone
# *Hard · 5 points*
#
# Write tests of those five promises, and put them in the list `digger_tests`. Each test is a function with one
# argument, `build`, which works like `build_digger`. A test does three things:
#
# 1. It makes its own stub: a function that takes a query and returns a list of `Document(id, title, text)`.
# 2. It builds a module, with `build(stub)` or `build(stub, checkpointer)`.
# 3. It invokes the module, and uses `assert`.
#
# The check runs your tests on eleven other versions of the module:
#
# - One is **correct**, but has other nodes and private keys. If any of your tests fails on it, you get no points.
#   So test only the promises.
# - Ten are **faulty**. Each breaks one part of one promise, such as "in the order found". Once your tests pass the
#   correct version, you get a tenth of the points for each faulty one that makes a test fail, with any kind of error.
#
# Ten faults cannot cover every way to break a promise, so full points do not prove that your tests are complete.
# A topic always has at least one word.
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
    """A stub that looks up each query's ids in `shelves`, and the list of its queries."""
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
# LangGraph does not check a module's contract, so you must:
#
# | To find | Use | It fails |
# |---|---|---|
# | a key map that does not fit | a comparison with the child's schemas | when the parent is built |
# | a wrong key or value going in | a Pydantic model, validated in the wrapper | at the call |
# | a renamed key coming out | `result["key"]`, not `.get` with a default | at the call |
# | dropped keys and conflicting types | `assert not audit(graph, input)` | in a test |
# | a broken promise | stubs, and two calls on one thread | in a test |
#
# **Further reading:** [Test](https://docs.langchain.com/oss/python/langgraph/test), and
# [Pydantic models as state](https://docs.langchain.com/oss/python/langgraph/graph-api-state), in LangGraph's docs.
#
# **Practice:** run `practice("schemas")` or `practice("wrappers")` in the [practice notebook](practice.ipynb) for a
# new problem each time.
#
# **Next:** [07 · Streaming](07_streaming.ipynb), on how to watch a child's work while it happens.
