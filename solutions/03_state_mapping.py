# %% [markdown]
# # 03 · State mapping
#
# In lesson 02, parent and child happened to use the same names. The research assistant now takes on modules
# that were written for other callers. Their names differ where they should match, and match where they should
# differ, and LangGraph says nothing about either.
#
# By the end you can predict what crosses a boundary, translate between two states, keep a child's working keys
# private, and stop a list from doubling. Allow about 55 minutes.

# %% role="setup"
# %load_ext autograder
import operator
import re
from typing import Annotated, TypedDict

from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import Overwrite

from autograder import audit, check, hint, search_library, solution, starter, trace, xray

# %% [markdown]
# ## The summary that never came
#
# A colleague lends you `skimmer`, which boils a `passage` down to its `gist`. Your assistant calls the same
# two things `article` and `summary`.
#
# **Predict:** you mount it anyway. Does that fail when it compiles, fail when it runs, or not fail?


# %%
class SkimState(TypedDict):
    passage: str
    sentences: list[str]
    gist: str


def split(state):
    return {"sentences": state.get("passage", "").split(". ")}


def keep_first(state):
    return {"gist": state["sentences"][0]}


skimmer = StateGraph(SkimState).add_sequence([split, keep_first]).add_edge(START, "split").compile()


class ReaderState(TypedDict):
    article: str
    summary: str


mismatched = StateGraph(ReaderState).add_node("skim", skimmer).add_edge(START, "skim").compile()
ARTICLE = "Bees dance to share directions. The angle points to the food."

# %% tags=["display-only"]
trace(mismatched, {"article": ARTICLE})

# %% [markdown]
# It does not fail, and there is no summary. The child never got the article, skimmed an empty string, and its
# result was thrown away.
#
# ## The rule
#
# Three things happen at the boundary of a mounted child:
#
# 1. **In.** It is offered every key of the parent that has a value, and keeps those that it knows by name.
# 2. **Out.** It returns the *whole final value* of each of its keys that has one, changed or not.
# 3. **Merge.** The parent drops the names that it does not know, and treats the rest as *new writes*.
#
# A key that both sides list is **shared**. A key that only the child lists is **private**. Here is a parent
# that uses the child's names.
#
# **Predict:** no step of `skimmer` writes `passage`. Is it among the keys that come back?


# %%
class ShelfState(TypedDict):
    shelf: str
    passage: str
    gist: str


librarian = StateGraph(ShelfState).add_node("skim", skimmer).add_edge(START, "skim").compile()

# %% tags=["display-only"]
trace(librarian, {"shelf": "insects", "passage": ARTICLE})

# %% [markdown]
# It is. A function node returns what it changed, but a child returns all that it has. We call the unchanged
# part its **echo**. This echo is harmless, since `passage` is replaced by an equal value. Keep it in mind for
# the end of the lesson.
#
# The next cell only builds a graph. Read it closely, and work out its run in your head.


# %%
class WriterState(TypedDict):
    topic: str
    tone: str
    outline: str
    draft: str


class EditorState(TypedDict):
    topic: str
    tone: str
    audience: str
    draft: str


def make_outline(state):
    return {"outline": f"What {state['topic']} is, and why it matters"}


def write_draft(state):
    return {"draft": f"Draft: {state['outline']}.", "audience": "experts"}


writer = (
    StateGraph(WriterState)
    .add_sequence([make_outline, write_draft])
    .add_edge(START, "make_outline")
    .compile()
)
editor = StateGraph(EditorState).add_node("write", writer).add_edge(START, "write").compile()
COMMISSION = {"topic": "urban heat", "audience": "children", "outline": "Start with a joke"}

# %% [markdown] task="who-sees-what"
# ### Exercise: who-sees-what
# *Easy · 4 points*
#
# Somebody calls `editor.invoke(COMMISSION)`. Fill in `prediction` with the set of keys that are present at
# each of four places, written like `{"tone", "draft"}`.
#
# Afterwards, compare your answer with `trace(editor, COMMISSION)`.

# %% answer="who-sees-what"
### BEGIN SOLUTION
#: prediction = {
#:     "make_outline receives": ...,
#:     "write_draft receives": ...,
#:     "writer returns": ...,  # before the parent drops anything
#:     "editor returns": ...,
#: }
prediction = {
    "make_outline receives": {"topic"},
    "write_draft receives": {"topic", "outline"},
    "writer returns": {"topic", "outline", "draft"},
    "editor returns": {"topic", "audience", "draft"},
}
### END SOLUTION

# %% check="who-sees-what"
check("who-sees-what", prediction, points=4)

# %% [markdown]
# ## Different names: wrap the child
#
# You could rename your keys to suit `skimmer`, until the next module wants other names. Instead, write a
# **wrapper**: an ordinary node function that builds the child's input, invokes the child, and turns the result
# into an update for the parent.


# %%
def skim(state):
    result = skimmer.invoke({"passage": state["article"]})  # in: the parent's name to the child's
    return {"summary": result["gist"]}  # out: the child's name to the parent's


reader = StateGraph(ReaderState).add_node(skim).add_edge(START, "skim").compile()

# %% tags=["display-only"]
trace(reader, {"article": ARTICLE})

# %% [markdown]
# Nothing crosses now unless you carry it, so a wrapper always has two halves. The child is still a subgraph,
# and the diagram still opens it. For a wrapped child, the box lists all that the child *could* take and return.

# %% tags=["display-only"]
xray(reader)

# %% [markdown]
# The assistant also reads web pages. `cleaner` turns one into plain text, and has names of its own.


# %%
class CleanState(TypedDict):
    input_text: str
    bare_text: str
    tags_removed: int
    output_text: str


def strip_tags(state):
    bare_text, count = re.subn(r"<[^>]*>", " ", state["input_text"])
    return {"bare_text": bare_text, "tags_removed": count}


def squeeze(state):
    return {"output_text": " ".join(state["bare_text"].split())}


cleaner = StateGraph(CleanState).add_sequence([strip_tags, squeeze]).add_edge(START, "strip_tags").compile()


class IntakeState(TypedDict):
    raw_data: str
    clean_data: str
    was_html: bool


# %% [markdown] task="wrapper"
# ### Exercise: wrapper
# *Easy · 3 points*
#
# Finish the wrapper `clean`, and build `intake`: a compiled graph on `IntakeState` whose node `clean` runs
# `cleaner` on `raw_data`. Leave `cleaner` and both states as they are. In the result:
#
# - `clean_data` is the finished text that `cleaner` made;
# - `was_html` is `True` if `cleaner` removed at least one tag, and otherwise `False`.
#
# Try it with `trace(intake, {"raw_data": "<p>Bees  <b>dance</b></p>"})`.


# %% answer="wrapper"
### BEGIN SOLUTION
#: def clean(state):
#:     ...  # invoke cleaner, and return an update in the parent's names
#:
#:
#: intake = ...
def clean(state):
    result = cleaner.invoke({"input_text": state["raw_data"]})
    return {"clean_data": result["output_text"], "was_html": result["tags_removed"] > 0}


intake = StateGraph(IntakeState).add_node(clean).add_edge(START, "clean").compile()
### END SOLUTION

# %% check="wrapper"
check("wrapper", intake, points=3)

# %% [markdown]
# ## Same name, different meaning
#
# Two states can differ in shape as well as in names. The help desk keeps a list of questions, while `finder`
# wants one query. They have one name in common, by accident: the desk's `status` is that of the reader's
# ticket, and the finder's is that of its search.
#
# **Predict:** this wrapper saves typing by passing on the child's whole result. What becomes of the ticket?


# %%
class FinderState(TypedDict):
    query: str
    limit: int
    found: list[dict]  # each is {"id": ..., "text": ...}, best first
    status: str


class HelpDeskState(TypedDict):
    questions: list[str]  # oldest first
    hurried: bool
    status: str
    answer: str
    citations: list[str]


def find(state):
    documents = search_library(state["query"])[: state["limit"]]
    return {"found": [{"id": d.id, "text": d.text} for d in documents], "status": "finished"}


finder = StateGraph(FinderState).add_node(find).add_edge(START, "find").compile()


def ask_lazily(state):
    result = finder.invoke({"query": state["questions"][0], "limit": 1})
    return {**result, "answer": "See the library."}


lazy_desk = StateGraph(HelpDeskState).add_node(ask_lazily).add_edge(START, "ask_lazily").compile()

# %% tags=["display-only"]
lazy_desk.invoke({"questions": ["What is sourdough?"], "status": "open"})

# %% [markdown]
# The ticket was closed by a module that has never heard of tickets. Name every key that crosses, in both
# directions. Once that takes more than a line, give each direction a plain function: you can then test the
# translation without running any graph.

# %% [markdown] task="both-ways"
# ### Exercise: both-ways
# *Medium · 4 points*
#
# Write the two functions that `ask_finder` needs. Each returns a new dict with **exactly** the two keys below,
# and leaves its argument unchanged.
#
# | Function | Key | Value |
# |---|---|---|
# | `to_finder(state)` | `query` | the latest of the desk's `questions` |
# | | `limit` | 1 if the reader is `hurried`, and otherwise 3 |
# | `from_finder(result)` | `answer` | the texts in `found`, in order, joined by a space; `"Nothing found."` if there are none |
# | | `citations` | a list of their ids, in order |


# %% answer="both-ways"
### BEGIN SOLUTION
#: def to_finder(state):
#:     ...  # from a HelpDeskState to the finder's input
#:
#:
#: def from_finder(result):
#:     ...  # from the finder's final FinderState to an update for the desk
def to_finder(state):
    return {"query": state["questions"][-1], "limit": 1 if state["hurried"] else 3}


def from_finder(result):
    return {
        "answer": " ".join(item["text"] for item in result["found"]) or "Nothing found.",
        "citations": [item["id"] for item in result["found"]],
    }


### END SOLUTION


def ask_finder(state):
    return from_finder(finder.invoke(to_finder(state)))


help_desk = StateGraph(HelpDeskState).add_node(ask_finder).add_edge(START, "ask_finder").compile()

# %% check="both-ways"
check("both-ways", to_finder, from_finder, points=4)

# %% [markdown]
# ## Let the child say what is private
#
# So far a key was private only while the parent happened not to use its name. If you own the child, you can do
# better: `input_schema` lists the keys that may enter, and `output_schema` those that may leave.
# Together they are the child's **interface**.
#
# **Predict:** this parent keeps the reader's favourite `sentences`. What is left of them after `skimmer`, and
# after the same two steps with a narrow interface?


# %%
class SkimInput(TypedDict):
    passage: str


class SkimOutput(TypedDict):
    gist: str


narrow_builder = StateGraph(SkimState, input_schema=SkimInput, output_schema=SkimOutput)
narrow_skimmer = narrow_builder.add_sequence([split, keep_first]).add_edge(START, "split").compile()


class ScrapbookState(TypedDict):
    passage: str
    sentences: list[str]
    gist: str


def scrapbook_with(child):
    return StateGraph(ScrapbookState).add_node("skim", child).add_edge(START, "skim").compile()


# %% tags=["display-only"]
scraps = {"passage": ARTICLE, "sentences": ["Sleep on it."]}
print("wide:  ", scrapbook_with(skimmer).invoke(scraps)["sentences"])
print("narrow:", scrapbook_with(narrow_skimmer).invoke(scraps)["sentences"])

# %% [markdown]
# The steps inside still use all of `SkimState`. But `sentences` now stays private whoever the parent is, and
# `passage` is no longer echoed:

# %% tags=["display-only"]
xray(scrapbook_with(narrow_skimmer))

# %% [markdown]
# The newsroom has the same trouble in both directions. Its fact checker has just approved a claim on which the
# library has nothing.


# %%
class CheckerState(TypedDict):
    claim: str
    needed: int
    notes: Annotated[list[str], operator.add]
    status: str
    verdict: str


def collect_evidence(state):
    return {"notes": [document.id for document in search_library(state["claim"])], "status": "searched"}


def weigh(state):
    enough = len(state["notes"]) >= state["needed"]
    return {"verdict": "supported" if enough else "unsupported", "status": "weighed"}


class NewsroomState(TypedDict):
    claim: str
    needed: int  # how many sources a claim must have
    notes: list[str]  # the editor's own
    status: str  # of the story
    verdict: str


def newsroom_with(checker):
    return StateGraph(NewsroomState).add_node("fact_check", checker).add_edge(START, "fact_check").compile()


wide_builder = StateGraph(CheckerState).add_sequence([collect_evidence, weigh])
wide_checker = wide_builder.add_edge(START, "collect_evidence").compile()
STORY = {"claim": "Unicorns can fly", "needed": 2, "notes": ["Call Ana", "Find a photo"], "status": "draft"}

# %% tags=["display-only"]
trace(newsroom_with(wide_checker), STORY)

# %% [markdown] task="narrow-interface"
# ### Exercise: narrow-interface
# *Medium · 4 points*
#
# Repair `fact_checker` so that the newsroom can mount it safely. Keep its two steps as they are, and give it
# the narrowest interface that works:
#
# - it takes only the keys that its steps need from a caller;
# - it returns only what the newsroom wants from it, the `verdict`.
#
# The editor's `notes` must not count as evidence, and the newsroom's `notes` and `status` must survive.
# Try it with `trace(newsroom_with(fact_checker), STORY)`.


# %% answer="narrow-interface"
### BEGIN SOLUTION
#: checker_builder = StateGraph(CheckerState)
class CheckerInput(TypedDict):
    claim: str
    needed: int


class CheckerOutput(TypedDict):
    verdict: str


checker_builder = StateGraph(CheckerState, input_schema=CheckerInput, output_schema=CheckerOutput)
### END SOLUTION
checker_builder.add_sequence([collect_evidence, weigh])
checker_builder.add_edge(START, "collect_evidence")
fact_checker = checker_builder.compile()

# %% check="narrow-interface"
check("narrow-interface", fact_checker, points=4)

# %% [markdown]
# ## The echo meets a reducer
#
# It sounds sensible to give a shared key the same reducer on both sides. Here both append to `trail` and both
# sum `cost`.
#
# **Predict:** the parent starts with `["asked"]` and a cost of 5. The child appends `"stamped"` and never
# touches the cost. What does the parent end with?


# %%
class TrailState(TypedDict):
    topic: str
    trail: Annotated[list[str], operator.add]
    cost: Annotated[int, operator.add]


def stamp(state):
    return {"trail": ["stamped"]}


stamper = StateGraph(TrailState).add_node(stamp).add_edge(START, "stamp").compile()
office = StateGraph(TrailState).add_node("child", stamper).add_edge(START, "child").compile()
FORM = {"topic": "tidal power", "trail": ["asked"], "cost": 5}

# %% tags=["display-only"]
trace(office, FORM)

# %% [markdown]
# `"asked"` is there twice, and the cost is 10. This is the rule at work: the child returns whole values, and the
# parent's reducers add them to what it already has. `audit` can tell from the schemas alone:

# %% tags=["display-only"]
audit(office)

# %% [markdown]
# Then why did `messages` not double in lesson 02? Its reducer, `add_messages`, merges by id, so an echoed
# message replaces itself:

# %% tags=["display-only"]
greeter_builder = StateGraph(MessagesState).add_node("greet", lambda state: {"messages": [("ai", "Hello")]})
greeter = greeter_builder.add_edge(START, "greet").compile()
chat = StateGraph(MessagesState).add_node("child", greeter).add_edge(START, "child").compile()
[message.text for message in chat.invoke({"messages": ["Hi"]})["messages"]]

# %% [markdown]
# For `operator.add`, the simplest cure is to keep the key from going **in**. The child then starts from an
# empty list, and its whole value is just what it added.


# %%
class StampInput(TypedDict):
    topic: str


fresh_builder = StateGraph(TrailState, input_schema=StampInput)
fresh_stamper = fresh_builder.add_node(stamp).add_edge(START, "stamp").compile()
tidy_office = StateGraph(TrailState).add_node("child", fresh_stamper).add_edge(START, "child").compile()

# %% tags=["display-only"]
tidy_office.invoke(FORM)

# %% [markdown]
# That cure has a price: the child cannot read the earlier items. `surveyor` has to, because it counts how often
# the assistant has searched for a topic.


# %%
class SurveyState(TypedDict):
    topic: str
    log: Annotated[list[str], operator.add]
    times_searched: int


def log_search(state):
    read = [f"read {document.id}" for document in search_library(state["topic"])]
    return {"log": [f"search {state['topic']}", *read]}


def count_searches(state):
    return {"times_searched": state["log"].count(f"search {state['topic']}")}


survey_builder = StateGraph(SurveyState).add_sequence([log_search, count_searches])
surveyor = survey_builder.add_edge(START, "log_search").compile()


def open_log(state):
    return {"log": ["start"]}


def close_log(state):
    return {"log": ["done"]}


# %% [markdown] task="doubled-list"
# ### Exercise: doubled-list
# *Hard · 4 points*
#
# `logbook` repeats entries of its log: see `trace(logbook, {"topic": "sourdough"})`. Repair it. It must still
# run just the nodes `open_log`, `survey` and `close_log`, with a subgraph doing the work in `survey`. The
# parent's state, and how it calls the child, are up to you.
#
# - The final `log` is the log that was passed in, if any, followed by each entry that a step wrote, once and
#   in order.
# - Honest repeats stay. A reader who comes back to a topic passes in the old log, and gets `"start"` and the
#   same search in it a second time.
# - `times_searched` is in the result, and counts the searches for this topic in the old log too.


# %% answer="doubled-list"
### BEGIN SOLUTION
#: logbook_builder = StateGraph(SurveyState).add_sequence([open_log, ("survey", surveyor), close_log])
#: logbook = logbook_builder.add_edge(START, "open_log").compile()
def survey(state):
    result = surveyor.invoke({"topic": state["topic"], "log": state["log"]})
    return {"log": result["log"][len(state["log"]) :], "times_searched": result["times_searched"]}


logbook_builder = StateGraph(SurveyState).add_sequence([open_log, survey, close_log])
logbook = logbook_builder.add_edge(START, "open_log").compile()
### END SOLUTION

# %% check="doubled-list"
check("doubled-list", logbook, points=4)

# %% [markdown]
# One more tool is worth knowing. A value inside `Overwrite` bypasses the reducer and replaces what the parent
# had, so a wrapper can also hand back the child's whole list, meaning "this is the list now".


# %% tags=["display-only"]
def stamp_over(state):
    return {"trail": Overwrite(stamper.invoke(state)["trail"])}


StateGraph(TrailState).add_node(stamp_over).add_edge(START, "stamp_over").compile().invoke(FORM)

# %% [markdown]
# ## Recap
#
# A mounted child takes the keys that it knows by name and returns whole values, which the parent treats as new
# writes. The rest follows from that:
#
# | When | Do this |
# |---|---|
# | the names and meanings match | mount the child |
# | the names or shapes differ | wrap it, and name each key in both directions |
# | its working keys could meet the parent's | give it an `input_schema` and an `output_schema` |
# | the parent has `operator.add` on a shared key | keep the key from going in, or return only what is new |
#
# **Further reading:** [Subgraphs](https://docs.langchain.com/oss/python/langgraph/use-subgraphs), and
# [state, reducers and schemas](https://docs.langchain.com/oss/python/langgraph/graph-api-state), in
# LangGraph's docs.
#
# **Next:** [04 · Composition](04_composition.ipynb), where several modules work under one parent.
