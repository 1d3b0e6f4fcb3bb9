# %% [markdown]
# # 05 · Reuse
#
# The research assistant works, and other teams want parts of it: for a newsletter, a feedback tool and a help
# desk. You could copy the nodes for them, or share one module. This lesson shows what each choice costs.
#
# By the end you can use one compiled module in several parents, replace a module without changing its parent, and
# decide when a subgraph is not needed. Allow about 45 minutes.

# %% role="setup"
# %load_ext autograder
import re
from collections import Counter
from typing import TypedDict

from langgraph.graph import END, START, StateGraph

from autograder import audit, check, hint, search_library, solution, starter, trace, xray

# %% [markdown]
# ## The problem with copies
#
# The assistant shortens long sources to a few words. Last month the newsletter team copied that step. Later,
# somebody fixed the assistant's version so that it handles line breaks. Ask both versions for two words:


# %%
def assistants_version(state):
    return {"summary": " ".join(state["text"].split()[: state["limit"]])}


def newsletters_version(state):
    return {"summary": " ".join(state["text"].split(" ")[: state["limit"]])}


# %% tags=["display-only"]
sample = {"text": "Tides\nturn\nturbines twice a day", "limit": 2}
assistants_version(sample), newsletters_version(sample)

# %% [markdown]
# The copy never got the fix. So when a second graph needs some code, share it. Share a single step as a plain
# function, and steps that belong together as a module. A graph that invokes or mounts a module is its
# **caller**. Compare two callers: the values that differ between them become the module's
# input. Here they are the text and the limit.
#
# This module is very small, so that you can read all of it. The last section says when a module is too small.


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


shorten_builder = StateGraph(
    ShortenState,
    input_schema=ShortenInput,
    output_schema=ShortenOutput,
)
shorten_builder.add_sequence([to_words, keep_first]).add_edge(START, "to_words")
shortener = shorten_builder.compile()

# %% [markdown]
# Now both parents can mount the same compiled object. Each state inherits the module's input and output keys, and
# a first node writes `text` and `limit`.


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

newsletter_builder = StateGraph(NewsletterState)
newsletter_builder.add_sequence([lead_story, ("shorten", shortener)])
newsletter = newsletter_builder.add_edge(START, "lead_story").compile()

# %% tags=["display-only"]
xray(newsletter)

# %% [markdown] predict="shared-object"
# `lookup` runs first, and `shortener` fills its private key `words`. Then `newsletter` runs the same `shortener`
# object. Which keys does `to_words` get in that second run?
#
# - [ ] `text`, `limit` and the old `words`
#   if: ["limit", "text", "words"]
#   why: For that, the compiled graph would have to store the state of its last run.
# - [x] Only `text` and `limit`
#   if: ["limit", "text"]
#   why: A compiled graph is like a function: it holds the steps, and each run has its own state. So several parents can safely share it.
# - [ ] `text`, `limit` and the parent's `stories`
#   if: ["limit", "stories", "text"]
#   why: A child takes only the keys of its input schema.
#
# value: sorted(second.visits("shorten", "to_words")[0].input)

# %% tags=["display-only"]
first = trace(lookup, {"question": "Do naps help?"})
second = trace(newsletter, {"stories": ["Tides\nturn\nturbines twice a day"]})
# `.graph` is the compiled child that ran. `visits` takes a path: `to_words` inside `shorten`.
print("the same object:", first.boundaries[0].graph is second.boundaries[0].graph)
print("to_words was given:", second.visits("shorten", "to_words")[0].input)

# %% [markdown]
# Keep a module's data in its state. If a node changes a global variable, every caller sees that change. Lesson 08
# shows how to give a child a memory when you want one.

# %% [markdown] task="two-agents"
# ### Exercise: two-agents
# *Medium · 4 points*
#
# Two teams want to know what a list of texts has in common.
#
# **First** build one compiled module, `theme_finder`. It runs alone on `texts`, a list of strings. It returns
# `themes`: the sorted list of the words that occur in **at least two of the texts**. Two equal texts count as two.
# The module may return other keys too. Use the function `long_words` below to get the words of a text.
# Python's `Counter`, which is imported, can help: `Counter(["a", "b", "a"])["a"]` is 2.
#
# **Then** build two parents. Each runs its first step, and then a node `analyse`, which mounts or wraps that
# **same** compiled `theme_finder`. The first node may have any name. Each parent has `themes` in its result.
#
# | Parent | Takes | Its first step is the function |
# |---|---|---|
# | `research_agent` | `question` | `gather` |
# | `feedback_agent` | `comments`, a string with one comment on each line | `split_comments` |
#
# A run must not affect any later run, in either parent.


# %% answer="two-agents"
def long_words(text):
    """The words of four or more letters, in lower case."""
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
    counts = Counter(word for text in state["texts"] for word in set(long_words(text)))
    return {"counts": counts}


def pick_themes(state):
    return {"themes": sorted(word for word, count in state["counts"].items() if count >= 2)}


theme_builder = StateGraph(ThemeState, input_schema=Texts, output_schema=Themes)
theme_builder.add_sequence([count_words, pick_themes]).add_edge(START, "count_words")
theme_finder = theme_builder.compile()


class ResearchAgentState(Texts, Themes):
    question: str


class FeedbackAgentState(Texts, Themes):
    comments: str


research_builder = StateGraph(ResearchAgentState)
research_builder.add_sequence([gather, ("analyse", theme_finder)])
research_agent = research_builder.add_edge(START, "gather").compile()

feedback_builder = StateGraph(FeedbackAgentState)
feedback_builder.add_sequence([split_comments, ("analyse", theme_finder)])
feedback_agent = feedback_builder.add_edge(START, "split_comments").compile()
### END SOLUTION

# %% check="two-agents"
check("two-agents", theme_finder, research_agent, feedback_agent, points=4)

# %% [markdown]
# ## A caller with its own key names
#
# `lookup` and `newsletter` could mount `shortener` because their states were written for it. Often a caller's state
# exists already. In this book catalogue, `text` is the whole book, and `summary` was written by an editor. The
# catalogue wants a short form of `title`. It has every key that `shortener` needs, so its author mounts the module.


# %%
class BookState(TypedDict):
    title: str
    text: str
    limit: int
    summary: str


catalogue_builder = StateGraph(BookState).add_node("shorten", shortener)
catalogue = catalogue_builder.add_edge(START, "shorten").compile()

# %% [markdown] predict="same-names"
# What is `summary` after `catalogue` has run on the book below?
#
# - [ ] `A year`
#   if: "A year"
#   why: That is what the author wanted. But which key does `shortener` read?
# - [ ] `A keeper's diary.`
#   if: "A keeper's diary."
#   why: The child returns a `summary` too. What does the parent do with a key that it knows?
# - [x] `It began`
#   if: "It began"
#   why: Keys cross by name, whatever they mean. The child shortens `text`, not `title`, and its result overwrites the editor's summary. There is no error.
#
# value: shown[0].output["summary"]

# %% tags=["display-only"]
book = {
    "title": "A year among bees",
    "text": "It began in May.",
    "limit": 2,
    "summary": "A keeper's diary.",
}
trace(catalogue, book)

# %% [markdown]
# You could change `shortener` so that it knows about titles. But then it needs a change for every new caller, and
# each change can break the other callers. It is better to leave the module as it is. The caller knows both sets of
# key names, so the caller should map them, with a wrapper as in lesson 03.

# %% [markdown] task="second-caller"
# ### Exercise: second-caller
# *Medium · 4 points*
#
# A help desk stores each customer's request as a *ticket*, and sends its staff a short preview of it. Build
# `helpdesk`, a compiled graph on `TicketState`. Its node `make_preview` uses `shortener`, which you **must not
# change**.
#
# - The text to shorten is `"<subject>: <the latest comment>"`, or only the subject if there are no comments.
#   An empty comment, `""`, is still a comment.
# - The limit is 5 words if `channel` is `"sms"`, and 12 for any other channel.
# - `preview` is the shortened text. If words were left out, add `"..."` to it, with no space, even after a full stop.
#
# A ticket always has `subject`, `comments` (which may be `[]`), `channel` and `summary`.
# The result is the unchanged ticket, with `preview` added and nothing else.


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


helpdesk_builder = StateGraph(TicketState).add_node(make_preview)
helpdesk = helpdesk_builder.add_edge(START, "make_preview").compile()
### END SOLUTION

# %% check="second-caller"
check("second-caller", shortener, helpdesk, points=4)

# %% [markdown]
# ## One parent, several modules
#
# So far, several parents used one module. One parent can also work with several modules, if they have the same
# promised keys. The two modules below both promise to take a `question` and return `sources`.
#
# Everything else is a module's **internals**: its nodes, and the keys that it uses only for its own work. These two
# have no `output_schema`, so their internal keys are returned too.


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
# To choose the module later, write a function that takes a module and returns a parent. `make_tally` builds a parent
# that counts what the module found. Its author tested it only with `quick_finder`.


# %%
class TallyState(TypedDict):
    question: str
    total: int


def make_tally(finder):
    def tally(state):
        result = finder.invoke({"question": state["question"]})
        return {"total": len(result.get("hits", []))}

    return StateGraph(TallyState).add_node(tally).add_edge(START, "tally").compile()


# %% [markdown] predict="other-finder"
# Both modules find two sources for the question below. With `quick_finder`, `total` is 2. What is it with
# `tidy_finder`?
#
# - [x] 0
#   if: 0
#   why: `tally` reads `hits`, an internal key of `quick_finder`. `tidy_finder` has no such key, and `.get` hides that by returning an empty list.
# - [ ] 2
#   if: 2
#   why: That would be so if `tally` counted `sources`. Which key does it read?
# - [ ] There is no `total`: the run raises a `KeyError`
#   if: "KeyError"
#   why: Look at how `tally` reads the result. Can that raise a `KeyError`?
#
# value: make_tally(tidy_finder).invoke(asked)["total"]

# %% tags=["display-only"]
asked = {"question": "How do honeybees survive winter?"}
print("quick_finder:", make_tally(quick_finder).invoke(asked)["total"])
print("tidy_finder: ", make_tally(tidy_finder).invoke(asked)["total"])
audit(make_tally(tidy_finder), asked)

# %% [markdown]
# Read only the keys that a module promises to return. A module may also change a key that you gave it. Compare
# `question` in the results of the two modules:

# %% tags=["display-only"]
[finder.invoke(asked)["question"] for finder in (quick_finder, tidy_finder)]

# %% [markdown] task="swap-module"
# ### Exercise: swap-module
# *Medium · 4 points*
#
# Write the function `make_assistant(finder)`, which returns a compiled graph. `finder` is **any** compiled graph
# that takes `question` and returns `sources`, a list of strings. It promises nothing else. Its nodes and its other
# keys may have any names, and it may return those other keys, even `question`, with any value. You may assume that
# `finder.invoke` works: none of its nodes is async (lesson 07 explains those).
#
# The assistant takes a `question`, runs `finder` on it in the node `research`, and writes `answer`, in that node
# or in a later one:
#
# ```
# How do honeybees survive winter?
# 1. How hives survive winter
# 2. How honeybees communicate by dancing
# ```
#
# - The first line is the question as it was asked. Then comes a numbered line for each source, in order.
# - With no sources, the second and last line is `No sources.`
# - The result contains `answer` and the unchanged `question`. It may have other keys too.
# - Several assistants, each with its own finder, may exist at the same time.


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

    builder = StateGraph(AssistantState).add_sequence([research, respond])
    return builder.add_edge(START, "research").compile()
    ### END SOLUTION


# %% check="swap-module"
check("swap-module", make_assistant, points=4)

# %% [markdown]
# ## Too many subgraphs
#
# Not every step should be a module. The graph below makes a card with a heading and a text. To turn a title into
# the heading, it uses three levels of subgraphs, and each has only one caller. Start at the function
# `headline`, near the end, and follow the title upwards.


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


heading_builder = StateGraph(TextState)
heading_builder.add_node(squeeze).add_node("style", styler).add_node(untitled)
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


card_builder = StateGraph(CardState).add_sequence([headline, lay_out])
nested_cards = card_builder.add_edge(START, "headline").compile()

# %% tags=["display-only"]
xray(nested_cards, depth=2)  # `fit` holds the third level; leave out `depth` to open it

# %% [markdown] predict="steps-for-a-heading"
# Three nodes change the title below: `squeeze`, `clip` and `shout`. One more, `lay_out`, makes the card. How many
# nodes run in total, at all levels?
#
# - [ ] 4
#   if: 4
#   why: A node that holds a subgraph, or calls one, runs too.
# - [x] 7
#   if: 7
#   why: `headline`, `style` and `fit` run too. They only pass the title into a subgraph and out again.
# - [ ] 8
#   if: 8
#   why: The graphs have eight nodes, but the router chooses only one of two.
#
# value: len(shown[0].steps)

# %% tags=["display-only"]
card_input = {"title": "How  honeybees communicate by dancing", "text": "They waggle."}
trace(nested_cards, card_input)

# %% [markdown]
# Each boundary adds a schema to maintain, keys to map, and one more level in every trace. That is worth it when
# the module has a second caller, or enough work to test alone, such as a loop. Each of these three has one caller,
# and does the work of a line or two of Python. Even the branch is only one `if`.
#
# Use at most two levels of subgraphs. If a module has only a step or two and one caller, move its code back
# into the parent.

# %% [markdown] task="fold-back"
# ### Exercise: fold-back
# *Medium · 4 points*
#
# Build `flat_cards`, a compiled graph in which **no subgraph runs**, neither mounted nor wrapped. It takes `title`
# and `text`. For every input, its result has the same `title`, `text` and `card` as the result of `nested_cards`.
#
# You choose the nodes and any other keys, and you may call the plain functions above.
# Be careful: `text` does not mean the same thing at every level.


# %% answer="fold-back"
### BEGIN SOLUTION
#: flat_cards = ...
def make_heading(state):
    title = " ".join(state["title"].split())
    if not title:
        return {"heading": "(untitled)"}
    clipped = title if len(title) <= 20 else title[:19] + "…"
    return {"heading": clipped.upper()}


flat_builder = StateGraph(CardState).add_sequence([make_heading, lay_out])
flat_cards = flat_builder.add_edge(START, "make_heading").compile()
### END SOLUTION

# %% check="fold-back"
check("fold-back", flat_cards, points=4)

# %% [markdown]
# ## Recap
#
# - When a second graph needs the same steps, make them a module and share the compiled object. Each run has its own state.
# - When a caller's keys do not fit, the caller maps them. The module stays as it is.
# - Give a module what it asks for, and read only what it promises. Then any module with that interface can replace it.
# - Every boundary adds a schema and a mapping. Use at most two levels, and remove subgraphs that you do not need.
#
# **Further reading:** [Subgraphs](https://docs.langchain.com/oss/python/langgraph/use-subgraphs) in
# LangGraph's docs.
#
# **Practice:** run `practice("wrappers")` or `practice("keys")` in the [practice notebook](practice.ipynb) for a new
# problem each time.
#
# **Next:** [06 · Contracts](06_contracts.ipynb), on how to check that a module keeps its promises.
