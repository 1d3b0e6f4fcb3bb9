# %% [markdown]
# # 05 · Reuse
#
# The research assistant works, and other people now want parts of it: a newsletter, a feedback tool, a help desk.
# The quick way to oblige is to copy the nodes. This lesson shows what that costs, and what sharing costs.
#
# By the end you can serve several parents from one compiled module, replace a module without touching its
# parent, and tell when a boundary is not worth having. Allow about 45 minutes.

# %% role="setup"
# %load_ext autograder
import re
from collections import Counter
from typing import TypedDict

from langgraph.graph import END, START, StateGraph

from autograder import audit, check, hint, search_library, solution, starter, trace, xray

# %% [markdown]
# ## Two copies drift apart
#
# The assistant cuts long sources down to a few words. Last month the newsletter copied that step. Since then,
# somebody has taught the assistant's version to cope with line breaks.


# %%
def assistants_version(state):
    return {"summary": " ".join(state["text"].split()[: state["limit"]])}


def newsletters_version(state):
    return {"summary": " ".join(state["text"].split(" ")[: state["limit"]])}


# %% tags=["display-only"]
sample = {"text": "Tides\nturn\nturbines twice a day", "limit": 2}
assistants_version(sample), newsletters_version(sample)

# %% [markdown]
# The fix never reached the copy. The second use is the moment to extract a module: with one caller you can only
# guess at the interface, and with two you can see what differs between them. Here that is the text and the limit.
# (This module is tiny so that you can see all of it. The last section asks when that is too tiny.)


# %%
class ShortenInput(TypedDict):
    text: str
    limit: int  # in words


class ShortenOutput(TypedDict):
    summary: str
    cut: bool  # whether words were left out


class ShortenState(ShortenInput, ShortenOutput):
    words: list[str]


def to_words(state):
    return {"words": state["text"].split()}


def keep_first(state):
    return {
        "summary": " ".join(state["words"][: state["limit"]]),
        "cut": len(state["words"]) > state["limit"],
    }


shorten_builder = StateGraph(ShortenState, input_schema=ShortenInput, output_schema=ShortenOutput)
shortener = shorten_builder.add_sequence([to_words, keep_first]).add_edge(START, "to_words").compile()

# %% [markdown]
# Both parents now add its interface to their state, and mount the same object. Neither knows of the other.


# %%
class LookupState(ShortenInput, ShortenOutput):
    question: str


class NewsletterState(ShortenInput, ShortenOutput):
    stories: list[str]


def best_source(state):
    return {"text": search_library(state["question"])[0].text, "limit": 8}


def lead_story(state):
    return {"text": state["stories"][0], "limit": 2}


lookup_builder = StateGraph(LookupState).add_sequence([best_source, ("shorten", shortener)])
lookup = lookup_builder.add_edge(START, "best_source").compile()

newsletter_builder = StateGraph(NewsletterState).add_sequence([lead_story, ("shorten", shortener)])
newsletter = newsletter_builder.add_edge(START, "lead_story").compile()

# %% tags=["display-only"]
xray(newsletter)

# %% [markdown]
# **Predict:** `lookup` has just used `shortener`, and filled its private key `words`. When `newsletter` enters
# the same object, what does `to_words` find there?

# %% tags=["display-only"]
first = trace(lookup, {"question": "Do naps help?"})
second = trace(newsletter, {"stories": ["Tides\nturn\nturbines twice a day"]})
print("the same object:", first.boundaries[0].graph is second.boundaries[0].graph)
print("to_words was given:", second.visits("shorten", "to_words")[0].input)

# %% [markdown]
# Only its own input, and no `words`. A compiled graph is a program, and state belongs to one run of it, so sharing is safe. That covers only
# what is *in* the state. A global list or a default argument that a node changes is shared by every caller.
# (Lesson 08 shows how to give a child a memory on purpose.)

# %% [markdown] task="two-agents"
# ### Exercise: two-agents
# *Medium · 4 points*
#
# Two teams want to know what a pile of texts has in common. Build one compiled module, `theme_finder`. It runs
# alone on `texts`, a list of strings, and returns `themes`: the sorted list of the words that occur in **at least
# two of the texts**, even two equal ones. `long_words` below says what the words of a text are.
#
# Then build two agents. Each runs its first step and then a node `analyse`, which is that **same** compiled
# `theme_finder`, and has `themes` in its result.
#
# | Agent | Takes | Its first step is the function |
# |---|---|---|
# | `research_agent` | `question` | `gather` |
# | `feedback_agent` | `comments`, a string with one comment on each line | `split_comments` |
#
# No run may affect a later one, in either agent.


# %% answer="two-agents"
def long_words(text):
    return re.findall(r"[a-z]{4,}", text.lower())


def gather(state):
    return {"texts": [document.text for document in search_library(state["question"])]}


def split_comments(state):
    return {"texts": state["comments"].splitlines()}


### BEGIN SOLUTION
#: theme_finder = ...
#: research_agent = ...
#: feedback_agent = ...
class Texts(TypedDict):
    texts: list[str]


class Themes(TypedDict):
    themes: list[str]


class ThemeState(Texts, Themes):
    counts: dict[str, int]


def count_words(state):
    return {"counts": Counter(word for text in state["texts"] for word in set(long_words(text)))}


def pick_themes(state):
    return {"themes": sorted(word for word, count in state["counts"].items() if count >= 2)}


theme_builder = StateGraph(ThemeState, input_schema=Texts, output_schema=Themes)
theme_finder = theme_builder.add_sequence([count_words, pick_themes]).add_edge(START, "count_words").compile()


class ResearchAgentState(Texts, Themes):
    question: str


class FeedbackAgentState(Texts, Themes):
    comments: str


research_builder = StateGraph(ResearchAgentState).add_sequence([gather, ("analyse", theme_finder)])
research_agent = research_builder.add_edge(START, "gather").compile()

feedback_builder = StateGraph(FeedbackAgentState).add_sequence([split_comments, ("analyse", theme_finder)])
feedback_agent = feedback_builder.add_edge(START, "split_comments").compile()
### END SOLUTION

# %% check="two-agents"
check("two-agents", theme_finder, research_agent, feedback_agent, points=4)

# %% [markdown]
# ## A caller with names of its own
#
# Those parents could mount `shortener` because they were written to fit it. The next caller's state exists
# already. In this catalogue, `text` is the whole book and `summary` was written by an editor. The catalogue wants
# a short form of its `title`.
#
# **Predict:** every key that `shortener` needs is there, with the right type. What does mounting it do?


# %%
class BookState(TypedDict):
    title: str
    text: str
    limit: int
    summary: str


catalogue = StateGraph(BookState).add_node("shorten", shortener).add_edge(START, "shorten").compile()

# %% tags=["display-only"]
book = {"title": "A year among bees", "text": "It began in May.", "limit": 2, "summary": "A keeper's diary."}
trace(catalogue, book)

# %% [markdown]
# It shortens the wrong thing and overwrites the editor's work, and nothing raises: the names agree, and only
# the meanings differ. You could teach `shortener` about titles. But then it must learn about every caller, and
# each such edit puts the others at risk. The caller knows both vocabularies, so the mapping is the caller's job.

# %% [markdown] task="second-caller"
# ### Exercise: second-caller
# *Medium · 4 points*
#
# A help desk notifies its staff of new activity on a ticket. Build `helpdesk`, a compiled graph on `TicketState`
# with a node `make_preview`, which uses `shortener` **as it is**.
#
# - The text to shorten is `"<subject>: <the latest comment>"`, or just the subject if there are no comments.
# - The limit is 5 words if `channel` is exactly `"sms"`, and 12 for any other channel.
# - `preview` is the shortened text, followed by `"..."` (with no space) if words were left out.
#
# The result is the ticket as it came in, with `preview` added and nothing else.


# %% answer="second-caller"
class TicketState(TypedDict):
    subject: str
    comments: list[str]  # oldest first
    channel: str
    summary: str  # written by the person who handles the ticket
    preview: str


### BEGIN SOLUTION
#: helpdesk = ...
def make_preview(state):
    text = ": ".join([state["subject"], *state["comments"][-1:]])
    result = shortener.invoke({"text": text, "limit": 5 if state["channel"] == "sms" else 12})
    return {"preview": result["summary"] + ("..." if result["cut"] else "")}


helpdesk = StateGraph(TicketState).add_node(make_preview).add_edge(START, "make_preview").compile()
### END SOLUTION

# %% check="second-caller"
check("second-caller", shortener, helpdesk, points=4)

# %% [markdown]
# ## Use outputs, not internals
#
# Reuse also runs the other way: one parent, and a choice of modules. These two keep the same promise, to take a
# `question` and return `sources`. Neither has an `output_schema`, so their working keys come out as well.


# %%
class QuickState(TypedDict):
    question: str
    hits: list
    sources: list[str]


def find_hits(state):
    return {"hits": search_library(state["question"])}


def list_titles(state):
    return {"sources": [hit.title for hit in state["hits"]]}


quick_builder = StateGraph(QuickState).add_sequence([find_hits, list_titles])
quick_finder = quick_builder.add_edge(START, "find_hits").compile()


class TidyState(TypedDict):
    question: str
    sources: list[str]


def to_keywords(state):
    return {"question": " ".join(re.findall(r"\w{4,}", state["question"].lower()))}


def find_titles(state):
    return {"sources": [document.title for document in search_library(state["question"])]}


tidy_builder = StateGraph(TidyState).add_sequence([to_keywords, find_titles])
tidy_finder = tidy_builder.add_edge(START, "to_keywords").compile()

# %% [markdown]
# A function that takes a module and returns a parent makes the choice a parameter. The author of this one had
# `quick_finder` open in another window.
#
# **Predict:** does it work with both?


# %%
class TallyState(TypedDict):
    question: str
    total: int


def make_tally(finder):
    def tally(state):
        return {"total": len(finder.invoke({"question": state["question"]}).get("hits", []))}

    return StateGraph(TallyState).add_node(tally).add_edge(START, "tally").compile()


# %% tags=["display-only"]
asked = {"question": "How do honeybees survive winter?"}
print("quick_finder:", make_tally(quick_finder).invoke(asked)["total"])
print("tidy_finder: ", make_tally(tidy_finder).invoke(asked)["total"])
audit(make_tally(tidy_finder), asked)

# %% [markdown]
# `hits` was never part of the promise, and `.get` turned the broken assumption into a plausible 0. A parent can
# also lean on what a module does *not* do. Look at `question` after each has run:

# %% tags=["display-only"]
[finder.invoke(asked)["question"] for finder in (quick_finder, tidy_finder)]

# %% [markdown] task="swap-module"
# ### Exercise: swap-module
# *Medium · 4 points*
#
# Write `make_assistant(finder)`, which returns a compiled graph. `finder` is **any** compiled graph that takes
# `question` and returns `sources`, a list of strings. That is all it promises: its nodes and its other keys may be
# called anything, and it may return any of its keys, `question` included, with any value.
#
# The assistant takes a `question`, runs `finder` on it in the node `research`, and writes `answer`:
#
# ```
# How do honeybees survive winter?
# 1. How hives survive winter
# 2. How honeybees communicate by dancing
# ```
#
# That is the question as it was asked, then a numbered line for each source, in order. With no sources, the second
# and last line is `No sources.` The result holds `answer` and the unchanged `question`. Several assistants, each
# with its own finder, may be in use at once.


# %% answer="swap-module"
def make_assistant(finder):
    ### BEGIN SOLUTION
    #: ...
    class AssistantState(TypedDict):
        question: str
        sources: list[str]
        answer: str

    def research(state):
        return {"sources": finder.invoke({"question": state["question"]})["sources"]}

    def respond(state):
        lines = [f"{number}. {source}" for number, source in enumerate(state["sources"], 1)]
        return {"answer": "\n".join([state["question"], *(lines or ["No sources."])])}

    return StateGraph(AssistantState).add_sequence([research, respond]).add_edge(START, "research").compile()
    ### END SOLUTION


# %% check="swap-module"
check("swap-module", make_assistant, points=4)

# %% [markdown]
# ## Every boundary has a price
#
# Once modules are easy to make, it is tempting to make everything one. This graph lays out an index card. It has
# three levels of subgraphs, each with one caller.


# %%
class ClipState(TypedDict):
    text: str
    width: int


def clip(state):
    text, width = state["text"], state["width"]
    return {"text": text if len(text) <= width else text[: width - 1] + "…"}


clipper = StateGraph(ClipState).add_node(clip).add_edge(START, "clip").compile()


class TextState(TypedDict):
    text: str


def fit(state):
    return {"text": clipper.invoke({"text": state["text"], "width": 20})["text"]}


def shout(state):
    return {"text": state["text"].upper()}


styler = StateGraph(TextState).add_sequence([fit, shout]).add_edge(START, "fit").compile()


def squeeze(state):
    return {"text": " ".join(state["text"].split())}


def untitled(state):
    return {"text": "(untitled)"}


def after_squeeze(state):
    return "style" if state["text"] else "untitled"


heading_builder = StateGraph(TextState).add_node(squeeze).add_node("style", styler).add_node(untitled)
heading_builder.add_edge(START, "squeeze")
heading_builder.add_conditional_edges("squeeze", after_squeeze, ["style", "untitled"])
heading_maker = heading_builder.compile()


class CardState(TypedDict):
    title: str
    text: str
    heading: str
    card: str


def headline(state):
    return {"heading": heading_maker.invoke({"text": state["title"]})["text"]}


def lay_out(state):
    return {"card": f"{state['heading']}\n{state['text']}"}


nested_cards = StateGraph(CardState).add_sequence([headline, lay_out]).add_edge(START, "headline").compile()

# %% tags=["display-only"]
xray(nested_cards, depth=2)  # `fit` holds the third level; leave out `depth` to open it

# %% [markdown]
# **Predict:** three steps change the title below. How many rows of the trace are only about carrying it around?

# %% tags=["display-only"]
trace(nested_cards, {"title": "How  honeybees communicate by dancing", "text": "They waggle."})

# %% [markdown]
# Most of them. Each boundary is a schema to keep up, a mapping to get right, and one more level in every trace.
# It pays when the module has a second caller, a loop or scratch keys of its own, or tests of its own. None of these
# three has. Nest one or two levels deep, and when a module is a step or two with one caller, fold it back in.

# %% [markdown] task="fold-back"
# ### Exercise: fold-back
# *Medium · 4 points*
#
# Build `flat_cards`, a compiled graph in which **no subgraph runs**, mounted or wrapped. It takes `title` and
# `text`. For every input, its result has the same `title`, `text` and `card` as that of `nested_cards`.
#
# The nodes, and any other keys, are up to you. Take care: the boundaries were doing some work.


# %% answer="fold-back"
### BEGIN SOLUTION
#: flat_cards = ...
def make_heading(state):
    title = " ".join(state["title"].split())
    if not title:
        return {"heading": "(untitled)"}
    clipped = title if len(title) <= 20 else title[:19] + "…"
    return {"heading": clipped.upper()}


flat_cards = (
    StateGraph(CardState).add_sequence([make_heading, lay_out]).add_edge(START, "make_heading").compile()
)
### END SOLUTION

# %% check="fold-back"
check("fold-back", flat_cards, points=4)

# %% [markdown]
# ## Recap
#
# - Extract a module on its second use, and share the compiled object. State belongs to a run, not to the graph.
# - When a caller's keys do not fit, the caller maps them. The module stays as it is.
# - Pass what a module asks for and read what it promises. Then any module with that interface can take its place.
# - Every boundary costs a schema and a mapping. Nest one or two levels deep, and fold back what does not pay.
#
# **Further reading:** [Subgraphs](https://docs.langchain.com/oss/python/langgraph/use-subgraphs) in
# LangGraph's docs.
#
# **Next:** [06 · Contracts](06_contracts.ipynb), on making a module's promise something that is checked.
