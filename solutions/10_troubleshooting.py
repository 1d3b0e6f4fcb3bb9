# %% [markdown]
# # 10 · Troubleshooting
#
# The research assistant has users now, and seven bug reports are waiting. Each says what somebody saw, and none
# says why. With subgraphs the two are often far apart: a value goes missing at one boundary, and the complaint is
# about a step much later.
#
# By the end you can get from a symptom to its cause, and tell a repair from a cover-up. Allow about 60 minutes.

# %% role="setup"
# %load_ext autograder
import operator
from typing import Annotated, TypedDict

from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage, SystemMessage
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from langgraph.managed import RemainingSteps

from autograder import audit, chat_model, check, hint, search_library, solution, starter, trace, xray

model = chat_model()

# %% [markdown]
# ## One report, worked through
#
# > The reading tip is always "Read anything", even for topics that the library covers well.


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


shelf = StateGraph(ShelfState).add_sequence([list_titles, choose]).add_edge(START, "list_titles").compile()
tip_builder = StateGraph(TipState).add_sequence([("shelf", shelf), word_tip])
tipster = tip_builder.add_edge(START, "shelf").compile()

# %% [markdown]
# Before you study the code, **reproduce** the report, and **run the child alone**. If the child is wrong alone,
# the fault is inside it. If it is right alone, look at the boundary.

# %% tags=["display-only"]
print("parent:", tipster.invoke({"topic": "honeybees"})["tip"])
print("child: ", list(shelf.invoke({"topic": "honeybees"})))

# %% [markdown]
# Even alone, the child returns no `best_title`. Now **follow the value**: read the trace from the top, and stop at
# the first row that is not what you expected.

# %% tags=["display-only"]
trace(tipster, {"topic": "honeybees"})

# %% [markdown]
# `choose` returns `best`, which its graph does not have. The complaint was about `word_tip`, whose only part in
# this was a `.get` that turned a missing key into a believable sentence. So we repair `choose`.
#
# **Predict:** the next cell does that, and compiles `shelf` again. What does `tipster` say now?


# %% tags=["display-only"]
def choose_best(state):
    return {"best_title": state["titles"][0]} if state["titles"] else {}


shelf_builder = StateGraph(ShelfState).add_sequence([list_titles, choose_best])
shelf = shelf_builder.add_edge(START, "list_titles").compile()
print("parent:", tipster.invoke({"topic": "honeybees"})["tip"])
print("child: ", shelf.invoke({"topic": "honeybees"})["best_title"])

# %% [markdown]
# The same as before. A parent keeps the graph that was mounted in it, whatever the name `shelf` means later.
# After you change a child, **rebuild every graph above it**. Then keep the report as a test.

# %% tags=["display-only"]
mended_builder = StateGraph(TipState).add_sequence([("shelf", shelf), word_tip])
mended = mended_builder.add_edge(START, "shelf").compile()
run = trace(mended, {"topic": "honeybees"})

assert run.output["tip"] != "Read anything"
assert not audit(mended, {"topic": "honeybees"})
xray(mended, run=run)

# %% [markdown]
# That is the whole method, and each tool answers one question:
#
# | Question | Ask |
# |---|---|
# | Where did the value go wrong? | `trace(graph, input)` |
# | Which steps exist, which ran, and how often? | `xray(graph, run=trace(graph, input))` |
# | Do the two sides of each boundary agree? | `audit(graph, input)` |
#
# In each exercise below, the answer cell holds the broken code. Run it as it is, and investigate in a new cell.
# Some have a second fault behind the first. If you lose your way, `starter("the-id")` shows the original.
#
# ## Wrong, and no error
#
# **Predict:** nobody gives this graph a `note` or any `notes`. Which of the three reads raises?


# %% tags=["display-only"]
class ProbeState(TypedDict):
    note: str
    notes: Annotated[list[str], operator.add]


def probe(state):
    print('state.get("note") gives', state.get("note"))
    print('state["notes"] gives', state["notes"])
    print('state["note"] gives', state["note"])


probe_run = trace(StateGraph(ProbeState).add_node(probe).add_edge(START, "probe").compile(), {})
print('state["note"] raises', repr(probe_run.error))

# %% [markdown]
# Only the last. A list with a reducer starts empty, so even brackets cannot tell "nothing was found" from "nothing
# was delivered". A run that ends without an error has proved very little.
#
# The first report involves `condenser`, which several teams share.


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


condenser = StateGraph(CondenseState).add_sequence([pick, make_bullets]).add_edge(START, "pick").compile()

# %% [markdown] task="nothing-arrives"
# ### Exercise: nothing-arrives
# *Easy · 3 points*
#
# > I asked for two points on sourdough and got "No sources." I get that for every topic. Is the library down?
#
# Reproduce it with `trace(briefer, {"question": "sourdough", "how_many": 2})`, and repair `briefer`.
#
# - Its callers pass `question` and `how_many`. They read `sources`, all the titles found, and `digest`.
# - `digest` has a bullet for each of the first `how_many` sources, or is `"No sources."` if there really are none.
# - `condenser` makes the digest, in the node `condense`. Leave `condenser` as it is.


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
# The next report is about `claim_checker`, which doubts every line of a draft that cites no source. Its owners
# have run it alone, and say that it works.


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
# > We published "Bees can count to a million", with no source. I thought that drafts like that were held back.
# > Come to think of it, I have never seen one held.
#
# Reproduce it with `trace(press, {"draft": DRAFT})`, and repair `press`.
#
# - Keep the nesting and the steps: `review`, then `decide`; and inside `review`, `tidy_draft`, then
#   `check_claims`, which runs `claim_checker` as it is.
# - `decide` goes by the checker's `doubts`. The result holds them, the tidied `draft` and the `status`.
# - Editors correct the `draft` in an earlier result and pass the whole dict back in. Old doubts must not linger.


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


review_builder = StateGraph(ReviewState).add_sequence([tidy_draft, ("check_claims", claim_checker)])
review = review_builder.add_edge(START, "tidy_draft").compile()
press = StateGraph(PressState).add_sequence([("review", review), decide]).add_edge(START, "review").compile()

# %% check="nothing-returns"
check("nothing-returns", press, points=4)

# %% [markdown]
# ## An error, and no run to trace
#
# When a graph cannot even be built, take it apart: call `xray` on each piece, and compare what you see with what
# the code seems to say. These are the steps of a service that writes short notes.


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
# > `TypeError: Expected a Runnable, callable or dict`. We only added a signature to the notes.
#
# Reproduce it with `build_service()`, then try `xray` on what each of the other two functions returns. Keep the four
# steps, under their own names.
#
# - `build_service()` returns a graph that takes a `topic` and runs the subgraphs `find` and `write`. Its `note` is
#   worded and then signed, both inside `write`.
# - Other services call `build_finder()` and `build_writer()` too. Each must return a module that runs alone: the
#   finder on a `topic`, and the writer on a `topic` and a `fact`.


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
#:     builder = StateGraph(NoteState).add_sequence([("find", build_finder()), ("write", build_writer())])
#:     return builder.add_edge(START, "find").compile()
def build_finder():
    builder = StateGraph(NoteState).add_sequence([look_up, keep_first])
    return builder.add_edge(START, "look_up").compile()


def build_writer():
    builder = StateGraph(NoteState).add_node(word_note).add_edge(START, "word_note")
    builder.add_node(sign_note).add_edge("word_note", "sign_note")
    return builder.compile()


def build_service():
    builder = StateGraph(NoteState).add_sequence([("find", build_finder()), ("write", build_writer())])
    return builder.add_edge(START, "find").compile()


### END SOLUTION

# %% check="not-compiled"
check("not-compiled", build_service, build_finder, build_writer, points=3)

# %% [markdown]
# ## When the diagram is wrong
#
# A mounted child is there for LangGraph to see. For a wrapped one it has to guess: when the parent is compiled,
# it looks through the variables that the function refers to, in search of a graph.
#
# **Predict:** all three of these nodes run `condenser`. In which of them does LangGraph find it?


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
# Only in the one that names it directly. The others work just as well, but LangGraph draws them as plain nodes. A
# run cannot be fooled in that way, so give `xray` one when you doubt a diagram:

# %% tags=["display-only"]
xray(guesswork, run=trace(guesswork, {}))

# %% [markdown]
# The newsletter is made of three modules: one that gathers stories, and one for each of its two layouts.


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
    return StateGraph(LetterState).add_sequence([first, second]).add_edge(START, first.__name__).compile()


gatherer = letter_module(fetch_stories, sort_stories)
short_layout = letter_module(lead_story, add_link)
long_layout = letter_module(all_stories, add_heading)

# %% [markdown] task="opaque-box"
# ### Exercise: opaque-box
# *Medium · 4 points*
#
# > The handbook's diagram of the newsletter is two plain boxes. I am new here, and I was told that there are six
# > steps. The newsletter itself comes out fine.
#
# Compare `print(draw(newsletter))` with
# `xray(newsletter, run=trace(newsletter, {"topic": "sourdough", "layout": "long"}))`, and repair the diagram.
#
# - `draw(graph)` returns **LangGraph's own** Mermaid text for any graph, with subgraphs opened at every depth.
# - For `newsletter`, that shows all six steps, each inside the node that runs it, with arrows that lead to it
#   from the start.
# - `newsletter` works as before: it runs `gatherer`, then only the module that `layout` asks for, and returns the
#   `letter`. Leave the three modules as they are. The parent's nodes and edges are yours to change.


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
# LangGraph stops a graph with `GraphRecursionError` once it has used up its `recursion_limit` of steps. That
# sounds like protection enough. Below, one graph reads how many steps it has left, and a child goes round for ever.
#
# **Predict:** how many steps are allowed if nobody sets a limit? If the parent is given 6, does the child obey?


# %% tags=["display-only"]
class SpinState(TypedDict):
    steps_left: RemainingSteps  # filled in by LangGraph
    seen: int


def spin(state):
    return {"seen": state["steps_left"]}


one_turn = StateGraph(SpinState).add_node(spin).add_edge(START, "spin").compile()
print("By default, the first step has", one_turn.invoke({})["seen"], "more to spare")

spin_builder = StateGraph(SpinState).add_sequence([("tick", spin), ("tock", spin)]).add_edge(START, "tick")
spinner = spin_builder.add_conditional_edges("tock", lambda state: "tick", ["tick", END]).compile()
carousel = StateGraph(SpinState).add_node("spinner", spinner).add_edge(START, "spinner").compile()
spun = trace(carousel, {}, {"recursion_limit": 6})
print(f"With a limit of 6, the error is {type(spun.error).__name__} and the output is {spun.output}")
xray(carousel, run=spun)

# %% [markdown]
# The child obeys. But the default allows some ten thousand steps, any of which may be a model call that you pay
# for, and reaching the limit is a crash with no result. A low limit is the way to *investigate* a runaway.
# **Always pass one** while you work on the next report, above all with a real model.

# %% [markdown] task="never-stops"
# ### Exercise: never-stops
# *Medium · 4 points*
#
# > Sourdough takes a second. Then I asked about black holes, and it was still thinking when I came back from
# > lunch. Accounts would like a word about five thousand model calls.
#
# Reproduce it with `trace(oracle, {"question": "black holes"}, {"recursion_limit": 8})`, and repair it.
#
# - The subgraph in the node `hunt` searches for the question. After a miss, it searches for the model's rewording.
# - It stops at the first search that finds something, or after **three searches** in all. The model is called only
#   if another search will follow.
# - Giving up is a normal end: the subgraph finishes without an error, also when it runs alone on a `question`, and
#   the `answer` is `"Nothing found."`
# - Every question starts afresh, with all three searches, even if it is passed in with the rest of an earlier result.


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
    searches: int  # private, so it starts afresh on each call


def try_search(state):
    documents = search_library(state.get("query", state["question"]))
    return {"hits": [document.text for document in documents], "searches": state.get("searches", 0) + 1}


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
# ## Only sometimes
#
# A trace or an audit knows only the path that its input took. When a fault comes and goes, draw a run that works
# and look at what is dimmed: that is the code about which you have learnt nothing. Then find an input that goes
# there.

# %% [markdown] task="hidden-key"
# ### Exercise: hidden-key
# *Medium · 4 points*
#
# > About one enquiry in twenty ends in "Internal error". It is not the person on duty: it happens to all of us.
# > Whenever I try it myself, with `{"question": "sourdough", "librarian": "Imani"}`, it works.
#
# Draw that run with `xray`. Then find an input that makes `front_desk` fail, and repair both graphs. Keep the
# subgraph in the node `enquire`, its three steps, and the names of all keys. You may add steps.
#
# - The `reply` is the text of the first document found, or else reads like `"Nothing on owls. Ask Imani."`, with
#   the name of the `librarian`.
# - The subgraph's input schema lists just the keys that it needs from a caller.
# - The next caller to leave one out must learn of it at once. Run alone without such a key, the subgraph raises
#   an error that names it, **whatever the topic**. No default stands in for a missing name, in either graph.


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
    if "contact" not in state:  # a TypedDict declares a key, but does not insist on it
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
enquirer = enquiry_builder.add_conditional_edges("consult", after_consult, ["quote", "refer"]).compile()


class FrontDeskState(TypedDict):
    question: str
    librarian: str
    reply: str


front_desk = StateGraph(FrontDeskState).add_node(enquire).add_edge(START, "enquire").compile()

# %% check="hidden-key"
check("hidden-key", front_desk, points=4)

# %% [markdown]
# ## Right alone, wrong together
#
# Long conversations are dear, so the assistant has a `compactor`. Given more than six messages, it replaces all
# but the last three with a summary. To delete a message, a node returns a `RemoveMessage` with that message's id,
# or with `REMOVE_ALL_MESSAGES` to delete everything so far. The reducer `add_messages` carries out the order.


# %%
class CompactState(MessagesState):
    summary: str


def summarise_old(state):
    old = "\n".join(message.text for message in state["messages"][:-3])
    return {"summary": model.invoke(f"Summarise this conversation:\n{old}").text}


def replace_old(state):
    summary = AIMessage(f"Earlier: {state['summary']}")
    return {"messages": [RemoveMessage(id=REMOVE_ALL_MESSAGES), summary, *state["messages"][-3:]]}


def if_long(state):
    return "summarise_old" if len(state["messages"]) > 6 else END


compact_builder = StateGraph(CompactState, input_schema=MessagesState, output_schema=MessagesState)
compact_builder.add_sequence([summarise_old, replace_old])
compactor = compact_builder.add_conditional_edges(START, if_long, ["summarise_old", END]).compile()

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

# %% tags=["display-only"]
for message in compactor.invoke({"messages": CHAT})["messages"]:
    print(f"{message.type:6} {message.text[:70]}")

# %% [markdown] task="undead-messages"
# ### Exercise: undead-messages
# *Hard · 5 points*
#
# > Compaction was meant to cut our bill, and the bill has gone up. Long chats still overflow the model's context,
# > and now it sometimes answers a summary and not my question.
#
# Reproduce it with `trace(chatbot, {"messages": CHAT})`, and repair `chatbot`. It keeps its nodes `compact`, which
# runs `compactor` as it is, and `respond`.
#
# - After a long chat, the result's `messages` are the summary, the last three messages and the reply, in that
#   order. The model that replies is sent all of those but the reply.
# - A short chat only gains the reply.
# - Some chats open with a `SystemMessage` of house rules. Today it always stays in first place, and it still must.
#   A system message further on is a message like any other.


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
# Reproduce the report, run the child alone, follow the value, repair the first thing that is wrong, and rebuild
# the graphs above it. Then look again, since one fault can hide another.
#
# | Symptom | Suspect | The cover-up to avoid |
# |---|---|---|
# | the child acts as if it got nothing | the two sides name a key differently | doing its work in the parent |
# | its result vanishes | a graph on the way up lacks the key | working it out a second time |
# | `TypeError` from `add_node` | a builder in place of a compiled graph | compiling it for one caller only |
# | a plain box in the diagram | no `xray=True`, or a child that LangGraph cannot find | flattening the child |
# | a run that does not end | a loop with no cap of its own | catching `GraphRecursionError` |
# | a `KeyError` now and then | a rare branch needs an undeclared input | `.get` with a default |
# | deleted messages come back | the child returns what is left, and the parent merges it | trimming only the prompt |
#
# The course's `docs/reference.md` has a longer table to keep beside you.
#
# **Further reading:** [GRAPH_RECURSION_LIMIT](https://docs.langchain.com/oss/python/langgraph/errors/GRAPH_RECURSION_LIMIT)
# and [Subgraphs](https://docs.langchain.com/oss/python/langgraph/use-subgraphs), in LangGraph's docs.
#
# **Next:** [11 · Capstone](11_capstone.ipynb), where you build the whole research agent from a specification.
