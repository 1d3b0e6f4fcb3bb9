# %% [markdown]
# # 03 · State mapping
#
# In lesson 02, parent and child used the same names for the same things. Now the research assistant uses modules
# that other people wrote. Sometimes they use a different name for the same thing, and sometimes the same name
# for a different thing. **State mapping** means deciding which key of the parent goes to which key of the child,
# and back.
#
# By the end you can predict which keys cross a boundary, translate between two states, keep a child's scratch
# keys private, and stop a list from repeating its items. Allow about 60 minutes.

# %% role="setup"
# %load_ext autograder
import operator
import re
from typing import Annotated, TypedDict

from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import Overwrite

from autograder import audit, check, hint, search_library, solution, starter, trace, xray

# %% [markdown]
# ## When the names do not match
#
# A colleague gives you the graph `skimmer`. It takes a text, `passage`, and returns its main point, `gist`. Your
# assistant calls the same two things `article` and `summary`.

# %% [markdown] predict="no-shared-key"
# You mount `skimmer` in a parent that has only `article` and `summary`. What happens when you run it?
#
# - [ ] It raises an error
#   if: "error"
#   why: LangGraph does not compare the two schemas. And look at how `split` reads `passage`.
# - [ ] It returns a summary
#   if: "summary"
#   why: Keys cross by name only. LangGraph cannot know that `gist` and `summary` mean the same thing.
# - [x] It returns no summary, and no error
#   if: "nothing"
#   why: The child never gets the article. `get` gives it an empty string instead, so it does not fail. Then the
#   parent drops the child's result.
#
# value: "error" if shown[0].error else "summary" if "summary" in shown[0].output else "nothing"


# %%
class SkimState(TypedDict):
    passage: str
    sentences: list[str]
    gist: str


def split(state):
    return {"sentences": state.get("passage", "").split(". ")}


def keep_first(state):
    return {"gist": state["sentences"][0]}


skim_builder = StateGraph(SkimState).add_sequence([split, keep_first])
skimmer = skim_builder.add_edge(START, "split").compile()


class ReaderState(TypedDict):
    article: str
    summary: str


mismatched = StateGraph(ReaderState).add_node("skim", skimmer).add_edge(START, "skim").compile()
ARTICLE = "Bees dance to share directions. The angle points to the food."

# %% tags=["display-only"]
trace(mismatched, {"article": ARTICLE})

# %% [markdown]
# Read the two rows marked `dropped`. They show what happened on the way in and on the way out.
#
# ## What crosses the boundary
#
# A child's key is **shared** if it can cross the boundary, and **private** if it cannot. So far, a key is shared
# when both schemas list it, and private when only the child lists it.
# The next parent uses the child's names, so it shares `passage` and `gist`.

# %% [markdown] predict="returned-keys"
# The nodes of `skimmer` write `sentences` and `gist`. Which keys does `skimmer` return, before the parent drops
# any?
#
# - [ ] `sentences` and `gist`
#   if: ["gist", "sentences"]
#   why: A function node returns only what it changes. But a child is a graph. What does `invoke` return?
# - [x] `passage`, `sentences` and `gist`
#   if: ["gist", "passage", "sentences"]
#   why: A child returns its whole state, as `invoke` does. That includes `passage`, which it did not change.
# - [ ] `shelf`, `passage`, `sentences` and `gist`
#   if: ["gist", "passage", "sentences", "shelf"]
#   why: `SkimState` does not list `shelf`, so that key never enters the child.
#
# value: sorted(shelf_run.boundaries[0].came_back)


# %%
class ShelfState(TypedDict):
    shelf: str
    passage: str
    gist: str


librarian = StateGraph(ShelfState).add_node("skim", skimmer).add_edge(START, "skim").compile()

# %% tags=["display-only"]
shelf_run = trace(librarian, {"shelf": "insects", "passage": ARTICLE})
child_run = shelf_run.boundaries[0]  # a trace lists each run of a child here
print("the child returned:", list(child_run.came_back))

# %% [markdown]
# The boundary has three moments. Find them in the player: "Into `skim`", "Out of `skim`", and the moment after
# that, when the parent updates its state.

# %% tags=["display-only"]
shelf_run.play()

# %% [markdown]
# Every mounted child follows these three rules, and they explain the rest of the lesson:
#
# 1. **In.** The child takes each key of the parent that has a value and that the child's schema lists.
# 2. **Out.** The child returns each of its keys that has a value, changed or not. It returns the *whole final
#    value*: for a list, all the items and not only the new ones.
# 3. **Merge.** The parent drops the keys that its schema does not list. It treats the others as *new writes*.
#
# When a value goes into a child and comes back unchanged, we call it an **echo**. Here it does no
# harm, because the value is replaced by an equal value. Later you will see an echo that causes a bug.
#
# A graph also drops unknown keys in two other places: in its input, and in the update from one of its nodes.
# Here `colour` is not in the schema:


# %% tags=["display-only"]
def paint(state):
    return {"summary": "A short text.", "colour": "red"}


painter = StateGraph(ReaderState).add_node(paint).add_edge(START, "paint").compile()
painter.invoke({"article": "A long text.", "colour": "blue"})

# %% [markdown]
# Now use these rules yourself. The next cell only builds a graph. Read it carefully, because the exercise asks
# what happens when it runs.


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


writer_builder = StateGraph(WriterState).add_sequence([make_outline, write_draft])
writer = writer_builder.add_edge(START, "make_outline").compile()
editor = StateGraph(EditorState).add_node("write", writer).add_edge(START, "write").compile()
COMMISSION = {"topic": "urban heat", "audience": "children", "outline": "Start with a joke"}

# %% [markdown] task="who-sees-what"
# ### Exercise: who-sees-what
# *Easy · 4 points*
#
# `COMMISSION` is an order for a text. Somebody calls `editor.invoke(COMMISSION)`. The dict `prediction` names four places in that run. For each
# place, write the set of keys that have a value there, in the form `{"a_key", "another_key"}`. `editor` is the
# parent graph, and `writer` is the child graph. `make_outline` and `write_draft` are the child's two nodes.
#
# After the check, compare your answer with `trace(editor, COMMISSION)`.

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
# You could rename your keys to match `skimmer`, but the next module may need other names again. It is better to
# write a **wrapper**. This is an ordinary node function that does three things:
#
# 1. It builds the child's input from the parent's state.
# 2. It calls the child with `invoke`.
# 3. It turns the child's result into an update for the parent.


# %%
def skim(state):
    result = skimmer.invoke({"passage": state["article"]})  # in: article becomes passage
    return {"summary": result["gist"]}  # out: gist becomes summary


reader = StateGraph(ReaderState).add_node(skim).add_edge(START, "skim").compile()

# %% tags=["display-only"]
trace(reader, {"article": ARTICLE})

# %% [markdown]
# With a wrapper, no key crosses automatically. Your code must pass the values in, and also bring the results
# back.
#
# The child is still a subgraph, and `xray` still opens it. To find the child, `xray` looks at the variables
# that the function uses, here `skimmer`. A dashed box means a wrapped child (a dashed *arrow* is still a router's choice). The box lists all
# the keys that the child *could* take and return, and the wrapper chooses among them.

# %% tags=["display-only"]
xray(reader)

# %% [markdown]
# The assistant also reads web pages. The graph `cleaner` removes HTML tags such as `<p>` from a page, and then
# removes extra spaces. Its keys have different names from those of the parent's schema, `IntakeState`.


# %%
class CleanState(TypedDict):
    input_text: str
    bare_text: str
    tags_removed: int
    output_text: str


def strip_tags(state):
    # Replace each <tag> with a space, and count the replacements.
    bare_text, count = re.subn(r"<[^>]*>", " ", state["input_text"])
    return {"bare_text": bare_text, "tags_removed": count}


def squeeze(state):
    return {"output_text": " ".join(state["bare_text"].split())}


clean_builder = StateGraph(CleanState).add_sequence([strip_tags, squeeze])
cleaner = clean_builder.add_edge(START, "strip_tags").compile()


class IntakeState(TypedDict):
    raw_data: str
    clean_data: str
    was_html: bool


# %% [markdown] task="wrapper"
# ### Exercise: wrapper
# *Easy · 3 points*
#
# Finish the wrapper `clean`, which runs `cleaner` on the parent's `raw_data`. Then build `intake`, a compiled
# graph with the schema `IntakeState` and the node `clean`. Do not change `cleaner`, `CleanState` or
# `IntakeState`.
#
# In the result:
#
# - `clean_data` is the finished text that `cleaner` made.
# - `was_html` is `True` if `cleaner` removed at least one tag, and `False` if it removed none.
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
# Two states can also hold their data in different forms. A help desk keeps a list of a user's questions, but
# the graph `finder` takes one query. A wrapper can convert between them.
#
# These two schemas also have one name in common, by accident. The desk's `status` says whether the user's
# request is still open. The finder's `status` says whether its search has finished.
#
# To keep its code short, the wrapper below uses `**result`, which copies every key of the child's result into its update.

# %% [markdown] predict="same-name"
# The desk's `status` starts as `"open"`. What is it after the run?
#
# - [ ] Still `"open"`
#   if: "open"
#   why: The wrapper does not pass `status` in. But look at what `find` writes, and at what the wrapper returns.
# - [ ] It is missing from the result
#   if: None
#   why: The parent drops only the keys that its schema does not list, and `HelpDeskState` lists `status`.
# - [x] `"finished"`
#   if: "finished"
#   why: `**result` includes the finder's `status`, and the parent treats it as a write to its own `status`. The
#   user's request now looks finished, although the finder knows nothing about requests.
#
# value: shown[0].get("status")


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


lazy_builder = StateGraph(HelpDeskState).add_node(ask_lazily)
lazy_desk = lazy_builder.add_edge(START, "ask_lazily").compile()

# %% tags=["display-only"]
lazy_desk.invoke({"questions": ["What is sourdough?"], "status": "open"})

# %% [markdown]
# A safe wrapper names every key that crosses, in both directions. If that takes more than a line or two, write
# one function for each direction. You can then test the translation without running any graph.

# %% [markdown] task="both-ways"
# ### Exercise: both-ways
# *Medium · 4 points*
#
# Write the two functions that the wrapper `ask_finder` calls. Each returns a new dict with **exactly** its own two
# keys from this table, and does not change its argument. The desk's state always has `hurried`, and at least one
# question. `found` may be empty. If it has items, at least one of them has some text.
#
# | Function | Key | Value |
# |---|---|---|
# | `to_finder(state)` | `query` | The newest of the desk's `questions`, which is the last one. |
# | `to_finder(state)` | `limit` | 1 if `hurried` is true (the user has little time), and 3 if it is false. |
# | `from_finder(result)` | `answer` | The texts in `found`, in order, joined by a space. `"Nothing found."` if `found` is empty. |
# | `from_finder(result)` | `citations` | A list of the ids in `found`, in order. |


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


help_builder = StateGraph(HelpDeskState).add_node(ask_finder)
help_desk = help_builder.add_edge(START, "ask_finder").compile()

# %% check="both-ways"
check("both-ways", to_finder, from_finder, points=4)

# %% [markdown]
# ## Let the child decide what is private
#
# So far, a mounted child's key was private only if the parent did not use the same name. If you can edit the
# child, there is a safer way. `StateGraph` takes two more schemas:
#
# - `input_schema` lists the keys that may go in.
# - `output_schema` lists the keys that may come out.
#
# Together they are the child's **interface**. We call an interface **narrow** if it has few keys. Without these
# two schemas it is **wide**: every key of the child can cross.
#
# Below, `narrow_skimmer` has the same two nodes as `skimmer`, with a narrow interface. The parent keeps a user's
# favourite sentences in its own key `sentences`. We run it once with each child.

# %% [markdown] predict="narrow-child"
# Both children write their own `sentences`. With which child does the parent keep the user's sentences?
#
# - [x] Only with `narrow_skimmer`
#   if: [False, True]
#   why: `skimmer` returns its `sentences`, which replace the parent's. `narrow_skimmer` returns only the keys of
#   its `output_schema`.
# - [ ] With both
#   if: [True, True]
#   why: A child's key is not private just because the child uses it as scratch. Which keys does each child return?
# - [ ] With neither
#   if: [False, False]
#   why: A child's nodes write to the child's state. The parent sees only what the child returns at the end.
#
# value: ["Sleep well." in line for line in printed.splitlines()]


# %%
class SkimInput(TypedDict):
    passage: str


class SkimOutput(TypedDict):
    gist: str


narrow_builder = StateGraph(SkimState, input_schema=SkimInput, output_schema=SkimOutput)
narrow_builder.add_sequence([split, keep_first])
narrow_skimmer = narrow_builder.add_edge(START, "split").compile()


class ScrapbookState(TypedDict):
    passage: str
    sentences: list[str]
    gist: str


def scrapbook_with(child):
    return StateGraph(ScrapbookState).add_node("skim", child).add_edge(START, "skim").compile()


# %% tags=["display-only"]
scraps = {"passage": ARTICLE, "sentences": ["Sleep well."]}
print("wide:  ", scrapbook_with(skimmer).invoke(scraps)["sentences"])
print("narrow:", scrapbook_with(narrow_skimmer).invoke(scraps)["sentences"])

# %% [markdown]
# The nodes inside the child still use all of `SkimState`. The diagram shows the only keys that can now cross,
# even if a parent lists more. `passage` goes in but does not come back, so there is no echo:

# %% tags=["display-only"]
xray(scrapbook_with(narrow_skimmer))

# %% [markdown]
# The next child, a fact checker, has a wide interface. It collects sources for a claim in `notes`, and gives its
# decision in `verdict`. Its parent is a newsroom, where an editor uses `notes` and `status` for other things.


# %%
class CheckerState(TypedDict):
    claim: str
    needed: int
    notes: Annotated[list[str], operator.add]
    status: str
    verdict: str


def collect_evidence(state):
    documents = search_library(state["claim"])
    return {"notes": [document.id for document in documents], "status": "searched"}


def weigh(state):
    enough = len(state["notes"]) >= state["needed"]
    return {"verdict": "supported" if enough else "unsupported", "status": "weighed"}


class NewsroomState(TypedDict):
    claim: str
    needed: int  # how many sources a claim must have
    notes: list[str]  # the editor's own notes
    status: str  # the status of the news story
    verdict: str


def newsroom_with(checker):
    builder = StateGraph(NewsroomState).add_node("fact_check", checker)
    return builder.add_edge(START, "fact_check").compile()


wide_builder = StateGraph(CheckerState).add_sequence([collect_evidence, weigh])
wide_checker = wide_builder.add_edge(START, "collect_evidence").compile()
STORY = {
    "claim": "Unicorns can fly",
    "needed": 2,
    "notes": ["Call Ana", "Find a photo"],
    "status": "draft",
}

# %% [markdown]
# The library has nothing on unicorns, but the checker says that this claim is `"supported"`. Look in the trace
# for what goes in, and for what comes back:

# %% tags=["display-only"]
trace(newsroom_with(wide_checker), STORY)

# %% [markdown] task="narrow-interface"
# ### Exercise: narrow-interface
# *Medium · 4 points*
#
# The answer cell builds `fact_checker`, a copy of `wide_checker`. Repair it so that the newsroom can mount it
# safely. Do not change its two nodes. Give it the narrowest interface that works:
#
# - It takes only the keys that its nodes need from the parent. A key that the first node writes for the second
#   must not go in. (Remember that a list with `operator.add` starts as `[]`.)
# - It returns only the `verdict`.
#
# The editor's `notes` must not count as sources, and the newsroom's `notes` and `status` must stay unchanged.
# Try it with `trace(newsroom_with(fact_checker), STORY)`.


# %% answer="narrow-interface"
### BEGIN SOLUTION
#: checker_builder = StateGraph(CheckerState)
class CheckerInput(TypedDict):
    claim: str
    needed: int


class CheckerOutput(TypedDict):
    verdict: str


checker_builder = StateGraph(
    CheckerState,
    input_schema=CheckerInput,
    output_schema=CheckerOutput,
)
### END SOLUTION
checker_builder.add_sequence([collect_evidence, weigh])
checker_builder.add_edge(START, "collect_evidence")
fact_checker = checker_builder.compile()

# %% check="narrow-interface"
check("narrow-interface", fact_checker, points=4)

# %% [markdown]
# ## A shared key with a reducer
#
# Many examples give a shared key the same reducer in the parent and in the child. Here both use one schema, with
# `operator.add` on two keys. For the list `trail` it appends items, and for the number `cost` it adds.

# %% [markdown] predict="shared-reducer"
# The parent starts with the trail `["asked"]` and a cost of 5. The child's node appends `"stamped"`, and does
# not write the cost. What does the parent have at the end?
#
# - [ ] `["asked", "stamped"]` and 5
#   if: (["asked", "stamped"], 5)
#   why: That is the child's final state. What do the parent's reducers do when the child returns it?
# - [ ] `["asked", "asked", "stamped"]` and 5
#   if: (["asked", "asked", "stamped"], 5)
#   why: A child also returns the keys that it did not change, and `cost` has a reducer too.
# - [x] `["asked", "asked", "stamped"]` and 10
#   if: (["asked", "asked", "stamped"], 10)
#   why: The child returns whole values, `["asked", "stamped"]` and 5. The parent's reducers add them to what the
#   parent already has, `["asked"]` and 5.
#
# value: (shown[0]["trail"], shown[0]["cost"])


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
office.invoke(FORM)

# %% [markdown]
# To see where these values come from, go to "Out of `child`" in the player. Then click **Next**, and watch the
# parent's column.

# %% tags=["display-only"]
trace(office, FORM).play()

# %% [markdown]
# The parent treats the echo as a new write, so it goes through the reducer. `audit` finds this problem from the
# schemas alone, without a run:

# %% tags=["display-only"]
audit(office)

# %% [markdown]
# In lesson 02, parent and child shared `messages`, which also has a reducer. Why was no message repeated? The
# reducer of `messages` is named `add_messages`. Each message has an id, and this reducer replaces a message that has the same id. So an echoed
# message only replaces itself:


# %% tags=["display-only"]
def greet(state):
    return {"messages": [("ai", "Hello")]}  # a short way to write an AIMessage


greeter = StateGraph(MessagesState).add_node(greet).add_edge(START, "greet").compile()
chat = StateGraph(MessagesState).add_node("child", greeter).add_edge(START, "child").compile()
[message.text for message in chat.invoke({"messages": ["Hi"]})["messages"]]

# %% [markdown]
# For `operator.add`, the simplest fix is to leave the key out of the child's `input_schema`. A list with this
# reducer then starts empty in the child, and a number starts at 0. So the child returns only what it added.


# %%
class StampInput(TypedDict):
    topic: str


fresh_builder = StateGraph(TrailState, input_schema=StampInput)
fresh_stamper = fresh_builder.add_node(stamp).add_edge(START, "stamp").compile()
tidy_builder = StateGraph(TrailState).add_node("child", fresh_stamper)
tidy_office = tidy_builder.add_edge(START, "child").compile()

# %% tags=["display-only"]
tidy_office.invoke(FORM)

# %% [markdown]
# With that fix, the child cannot read the earlier items. The next child, `surveyor`, has to read them, because
# it counts how often the log shows a search for the topic.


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


# %% [markdown]
# If we simply mount it, we get the same bug. `open_log` writes `"start"` once. Count it in the final log:

# %% tags=["display-only"]
echo_builder = StateGraph(SurveyState)
echo_builder.add_sequence([open_log, ("survey", surveyor), close_log])
echo_builder.add_edge(START, "open_log").compile().invoke({"topic": "sourdough"})["log"]

# %% [markdown] task="doubled-list"
# ### Exercise: doubled-list
# *Hard · 4 points*
#
# The answer cell builds the same graph, and names it `logbook`. Repair it. The parent must still run only the
# nodes `open_log`, `survey` and `close_log`, and a subgraph must run in `survey`, mounted or wrapped. Any repair
# that gives the results below is accepted. You may change the schemas, give any of the three nodes a function of
# your own, and build the child again.
#
# - The final `log` starts with the log from the input, if there is one. Then it has the entries that
#   `open_log`, `log_search` and `close_log` return in this run, in order, and no echo.
# - So an entry that was really written twice is there twice. For example, a user may pass in the log of an earlier run
#   on the same topic. Then `"start"` and the same search appear a second time.
# - The result has `times_searched`. It counts this run's search, plus each search for exactly this topic in the
#   log from the input.
#
# Try it with `trace(logbook, {"topic": "sourdough"})`.


# %% answer="doubled-list"
### BEGIN SOLUTION
#: logbook_builder = StateGraph(SurveyState)
#: logbook_builder.add_sequence([open_log, ("survey", surveyor), close_log])
#: logbook = logbook_builder.add_edge(START, "open_log").compile()
def survey(state):
    result = surveyor.invoke({"topic": state["topic"], "log": state["log"]})
    new_entries = result["log"][len(state["log"]) :]
    return {"log": new_entries, "times_searched": result["times_searched"]}


logbook_builder = StateGraph(SurveyState).add_sequence([open_log, survey, close_log])
logbook = logbook_builder.add_edge(START, "open_log").compile()
### END SOLUTION

# %% check="doubled-list"
check("doubled-list", logbook, points=4)

# %% [markdown]
# There is one more way to avoid the repeat. When a node writes `Overwrite(value)` to a key,
# LangGraph skips the reducer
# and replaces the old value. So a wrapper can return the child's whole list. This helps when the child also
# changes or removes old items:


# %% tags=["display-only"]
def stamp_over(state):
    return {"trail": Overwrite(stamper.invoke(state)["trail"])}


StateGraph(TrailState).add_node(stamp_over).add_edge(START, "stamp_over").compile().invoke(FORM)

# %% [markdown]
# ## Recap
#
# A mounted child takes the keys that its schema lists, and returns their whole values. The parent treats those
# values as new writes.
#
# | When | Do this |
# |---|---|
# | The names and their meanings match | Mount the child. |
# | The names or the forms of the data differ | Write a wrapper, and name each key in both directions. |
# | The child's scratch keys could have the same names as the parent's keys | Give it an `input_schema` and an `output_schema`. |
# | The parent has `operator.add` on a shared key | Leave the key out of the `input_schema`, or write a wrapper that returns only the new items, or an `Overwrite`. |
#
# **Further reading:** [Subgraphs](https://docs.langchain.com/oss/python/langgraph/use-subgraphs), and
# [state, reducers and schemas](https://docs.langchain.com/oss/python/langgraph/graph-api-state), in
# LangGraph's docs.
#
# **Practice:** run `practice("wrappers")`, `practice("schemas")` or `practice("reducers")` in the
# [practice notebook](practice.ipynb) for a new problem each time.
#
# **Next:** [04 · Composition](04_composition.ipynb), where several modules work under one parent.
