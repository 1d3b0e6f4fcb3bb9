# %% [markdown]
# # 11 · Capstone
#
# You have built every part of a research assistant at least once. In this project you put the parts together. You
# get a specification, a **skeleton** of the code to fill in, and **milestones**: small goals that you can check one
# at a time.
#
# By the end you have an agent that plans, researches in parallel, judges its own work, asks for approval and cites
# its sources. You can save it as a project that runs without this course. Allow about two hours.

# %% role="setup"
# %load_ext autograder
import operator
import re
from typing import Annotated, TypedDict

from IPython.display import display
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, Send, interrupt
from pydantic import BaseModel, Field

from autograder import chat_model, search_library
from autograder import audit, check, hint, solution, starter, trace, xray

model = chat_model()

# %% [markdown]
# ## Why one search and one prompt are not enough
#
# The simplest research agent searches once, and asks the model for an answer. The answer **cites** a source by
# giving its id in square brackets, as in `[tides-4]`. This agent's fake model has a fixed reply, which imitates
# real models.

# %% [markdown] predict="cited-sources"
# The model is sent the sources, and its reply cites `tides-4` and `tides-9`. If the search did not find one of
# those, what does this graph do?
#
# - [ ] It raises an error
#   if: "error"
#   why: To LangGraph, the answer is only a string. Which step would compare it with the sources?
# - [ ] It removes that citation
#   if: "removed"
#   why: That would be useful, but look for a node that does it.
# - [x] It returns the answer unchanged
#   if: "unchanged"
#   why: The search found no `tides-9`: the model invented it. An invented citation looks like a real one, unless your code checks it.
#
# value: "unchanged" if "[tides-9]" in rushed["answer"] and "tides-9" not in str(rushed["found"]) else "removed"

# %% tags=["display-only"]
from autograder import FakeChatModel


class ShortcutState(TypedDict):
    question: str
    found: list[str]
    answer: str


def search_once(state):
    return {"found": [str(document) for document in search_library(state["question"])]}


def answer_at_once(state):
    reply = "(fake model) It is costly [tides-4], but prices halve each year [tides-9]."
    confident = FakeChatModel(reply)
    return {"answer": confident.invoke("\n".join([state["question"], *state["found"]])).text}


shortcut_builder = StateGraph(ShortcutState).add_sequence([search_once, answer_at_once])
shortcut = shortcut_builder.add_edge(START, "search_once").compile()

rushed = shortcut.invoke({"question": "What does tidal power cost?"})
print("found: ", *(line.split()[0] for line in rushed["found"]))
print("answer:", rushed["answer"])

# %% [markdown]
# Compare the ids in the two lines: a model can cite a source that it was never given. Also, no step asked
# whether one search was enough, and no person saw the findings before the answer was written. Your agent will
# solve all three problems.
#
# ## Part 1: the planner
#
# A planner turns a question into **sub-questions**, which are the queries to search for. `quick_planner` has the
# right input and output, but it always makes the same kind of plan. With it, you can do part 2 even if your own
# planner is not finished.


# %%
class PlannerInput(TypedDict):
    question: str


class PlannerOutput(TypedDict):
    sub_questions: list[str]


class QuickPlanState(PlannerInput, PlannerOutput):
    pass


def rephrase(state):
    return {"sub_questions": [state["question"], f"{state['question']} What are the problems?"]}


quick_builder = StateGraph(
    QuickPlanState,
    input_schema=PlannerInput,
    output_schema=PlannerOutput,
)
quick_planner = quick_builder.add_node(rephrase).add_edge(START, "rephrase").compile()

# %% tags=["display-only"]
preview_builder = StateGraph(QuickPlanState).add_node("planning", quick_planner)
preview = preview_builder.add_edge(START, "planning").compile()
xray(preview, run=trace(preview, {"question": "Is tidal power worth building?"}))

# %% [markdown]
# Your code has to act on three kinds of reply from the model, so each has a class for structured output. As in
# lesson 09, `model.with_structured_output(Plan).invoke(prompt)` returns a `Plan`.


# %%
class Plan(BaseModel):
    """What to search for."""

    sub_questions: list[str]


class Review(BaseModel):
    """Whether a plan covers the question."""

    approved: bool
    feedback: str = Field(description="What the next plan should do differently")


class Assessment(BaseModel):
    """How well the sources answer the question."""

    summary: str
    score: float = Field(description="From 0, not at all, to 1, fully")
    follow_up_queries: list[str] = Field(description="Searches that would fill the gaps")


# %% [markdown] task="planner"
# ### Exercise: planner
# *Medium · 5 points*
#
# Build `planner`, a compiled graph that takes a `question` and returns `sub_questions` and **no other key**.
#
# - The node `plan` sends the model the question, and asks for a `Plan`. Keep the **first three** of its
#   sub-questions, even if two are equal. If it has none, use a list with only the question. Either way, the list
#   that you keep is the plan.
# - The node `evaluate` sends the model the question and that plan, and asks for a `Review`.
# - An approved plan is the result. Otherwise `plan` runs again. This time it also sends the rejected plan and the
#   review's feedback, which may be empty. It may send earlier plans and feedback too.
# - There are **three plans at most**. The third is the result, even if it is not approved, so you may skip its
#   review.
#
# First build `plan` and `evaluate` with no loop, and run the check. Then add the loop and its limit.


# %% answer="planner"
### BEGIN SOLUTION
#: class PlannerState(PlannerInput, PlannerOutput):
#:     ...  # the private keys that the loop needs
#:
#:
#: def plan(state):
#:     ...  # ask for a Plan; after a rejection, also send that plan and the feedback
#:
#:
#: def evaluate(state):
#:     ...  # ask for a Review
#:
#:
#: def after_review(state):
#:     ...  # a router: "plan" or END
#:
#:
#: planner = ...
class PlannerState(PlannerInput, PlannerOutput):
    approved: bool
    feedback: str
    plans: int


def plan(state):
    lines = [f"Break this question into three sub-questions: {state['question']}"]
    if state.get("plans"):
        lines += ["This plan was rejected:", *state["sub_questions"]]
        lines += [f"Feedback: {state['feedback']}"]
    proposed = model.with_structured_output(Plan).invoke("\n".join(lines)).sub_questions
    sub_questions = proposed[:3] or [state["question"]]
    return {"sub_questions": sub_questions, "plans": state.get("plans", 0) + 1}


def evaluate(state):
    lines = [f"Would these searches cover the question? {state['question']}"]
    lines += state["sub_questions"]
    review = model.with_structured_output(Review).invoke("\n".join(lines))
    return {"approved": review.approved, "feedback": review.feedback}


def after_review(state):
    return END if state["approved"] or state["plans"] >= 3 else "plan"


planner_builder = StateGraph(
    PlannerState,
    input_schema=PlannerInput,
    output_schema=PlannerOutput,
)
planner_builder.add_sequence([plan, evaluate])
planner_builder.add_edge(START, "plan")
planner_builder.add_conditional_edges("evaluate", after_review, ["plan", END])
planner = planner_builder.compile()
### END SOLUTION

# %% check="planner"
check("planner", planner, points=5)

# %% [markdown]
# ## Part 2: the agent
#
# Two pieces of Python will help you with the agent.
#
# First, parallel searches often find the same document. If you keep documents in a dict by id, each is there only
# once. `operator.or_` merges two dicts, so it can be that key's reducer:
# `Annotated[dict[str, str], operator.or_]`.

# %% tags=["display-only"]
operator.or_({"tides-1": "A", "tides-4": "B"}, {"tides-4": "B", "bees-1": "C"})

# %% [markdown]
# Second, you have to find the citations in a reply. We call an id in square brackets a **marker**. The regular
# expression below matches one, and the skeleton includes it. `re.findall` lists the ids, and `str.replace` can
# remove a marker.

# %% tags=["display-only"]
sample_reply = "It is costly [tides-4], but getting cheaper [tides-9] [tides-4]."
print(re.findall(r"\[([\w-]+)\]", sample_reply))
print(sample_reply.replace("[tides-9]", ""))

# %% [markdown] task="research-agent"
# ### Exercise: research-agent
# *Hard · 15 points*
#
# Write `build_agent(planner, checkpointer)`. It returns a graph that is compiled with that checkpointer, and that
# takes `{"question": ...}` on a new thread. Two node names are fixed: `research` and `analysis`. Each is a subgraph,
# mounted or wrapped. You may change everything else in the skeleton.
#
# A **round** is one parallel step of `research`, followed by `analysis`. In later rounds, the follow-up queries are
# the sub-questions, and the same rules hold for them.
#
# | Capability | Points | Specification |
# |---|---|---|
# | Planning | 1 | The `planner` that is passed in runs once, on the question. It gives at least one sub-question. |
# | Parallel research | 2 | The subgraph `research` runs once for each sub-question, all in the same step. Each run passes its sub-question, unchanged, to `search_library`. If a sub-question is listed twice in one round, you may skip the repeat. |
# | Analysis | 2 | The subgraph `analysis` runs once in each round, even if nothing was found. It sends the model the question and the text of every document found so far, and asks for an `Assessment`. A document that was found twice, with the same id, is sent once. |
# | Quality loop | 2 | If the score is **below 0.7** and there are `follow_up_queries`, the next round searches for all of them, even one that an earlier round searched for. This also holds if nothing has been found yet. There are **three rounds at most**, including the first. |
# | Approval | 2 | When research is over, the agent pauses once with `interrupt`, and shows the latest `summary`, alone or inside a longer text or a dict. The person answers `True` or `False`. Resumed with `True`, it writes the answer and repeats no earlier work. Resumed with `False`, it ends with no answer and no more model calls. |
# | Cited answer | 3 | One model call, without structured output, is sent the question and every document's id and text. From its reply, remove every marker whose id no search returned. The rest is `answer`; you may tidy its spaces. `citations` lists the ids of the remaining markers, once each, in the order in which they first appear. |
# | Nothing found | 1 | If research is over and no search found anything, the agent ends with no pause and no answer. |
# | Sound boundaries | 2 | `audit` has no finding on a run of the agent, whichever way that run ends. |
#
# To audit the part after the pause, call `audit(agent, Command(resume=True), config)` with the paused thread's config.
# Only text that the regular expression matches is a marker, so `[tides-1, tides-4]` stays as it is.
#
# "No answer" means that `answer` and `citations` are empty or absent. A document has an `.id` and a `.text`, and
# `str(document)` holds both. The checkpointer has to store the state, so keep only plain data there: strings,
# numbers, booleans, lists and dicts. Do not keep `Document` or `Assessment` objects.
#
# **Milestones.** Build in this order, and run the check after each one. Before you write a subgraph, decide which
# keys go in, which come out, and which stay private.
#
# | Milestone | What to add | See lesson | Points so far |
# |---|---|---|---|
# | 1 | Mount `planner`, and return the compiled graph. | 02 | 1 |
# | 2 | The subgraph `research`, and one `Send` for each sub-question. | 03, 04 | 3 |
# | 3 | The subgraph `analysis`, after `research`. From here on, the 2 points for Sound boundaries count too. | 03, 09 | 7 |
# | 4 | A count of the rounds, and a router that starts the next round or ends. | 04 | 9 |
# | 5 | The pause, unless nothing was found. Then a node that writes the model's reply to `answer`. This earns Approval, Nothing found and 1 point of Cited answer. | 08 | 13 |
# | 6 | Remove invented markers, and list the `citations`. | above | 15 |

# %% answer="research-agent"
### BEGIN SOLUTION
#: MARKER = r"\[([\w-]+)\]"
#:
#:
#: class AgentState(PlannerInput, PlannerOutput):
#:     ...  # add the keys that each milestone needs
#:
#:
#: # Milestone 2: one query goes in, and only its documents come out
#: def search(state):
#:     ...
#:
#:
#: research = ...  # a compiled graph around `search`, with its own schemas
#:
#:
#: def research_the_plan(state):
#:     ...  # a router: a list with one Send("research", ...) for each sub-question
#:
#:
#: # Milestone 3: the question and the documents go in, and only the assessment comes out
#: def assess(state):
#:     ...
#:
#:
#: analysis = ...  # a compiled graph around `assess`, with its own schemas
#:
#:
#: # Milestone 4
#: def count_round(state):
#:     ...
#:
#:
#: def after_round(state):
#:     ...  # a router: a list of Sends or END, and from milestone 5 also "approve"
#:
#:
#: # Milestone 5
#: def approve(state):
#:     ...  # only the pause, because this node runs again on resume
#:
#:
#: def after_approval(state):
#:     ...  # a router: "write" or END
#:
#:
#: def write(state):
#:     ...  # ask for the answer; in milestone 6, check its markers
#:
#:
#: def build_agent(planner, checkpointer):
#:     builder = StateGraph(AgentState)
#:     # 1: START -> planning
#:     # 2: planning -> research, through research_the_plan
#:     # 3: research -> analysis
#:     # 4: analysis -> count_round -> research or END, through after_round
#:     # 5: count_round -> approve -> write or END, through after_approval
#:     return None  # from milestone 1: builder.compile(checkpointer=checkpointer)
MARKER = r"\[([\w-]+)\]"


class ResearchInput(TypedDict):
    query: str


class ResearchOutput(TypedDict):
    sources: dict[str, str]  # each document under its id


class ResearchState(ResearchInput, ResearchOutput):
    pass


def search(state):
    sources = {document.id: str(document) for document in search_library(state["query"])}
    return {"sources": sources}


research_builder = StateGraph(
    ResearchState,
    input_schema=ResearchInput,
    output_schema=ResearchOutput,
)
research = research_builder.add_node(search).add_edge(START, "search").compile()


class AnalysisInput(TypedDict):
    question: str
    sources: dict[str, str]


class AnalysisOutput(TypedDict):
    summary: str
    score: float
    follow_up_queries: list[str]


class AnalysisState(AnalysisInput, AnalysisOutput):
    notes: str


def extract(state):
    lines = [f"Extract the key points for: {state['question']}", *state["sources"].values()]
    return {"notes": model.invoke("\n".join(lines)).text}


def assess(state):
    prompt = f"Assess how well these notes answer: {state['question']}\n{state['notes']}"
    return model.with_structured_output(Assessment).invoke(prompt).model_dump()


analysis_builder = StateGraph(
    AnalysisState,
    input_schema=AnalysisInput,
    output_schema=AnalysisOutput,
)
analysis = analysis_builder.add_sequence([extract, assess]).add_edge(START, "extract").compile()


class AgentState(PlannerInput, PlannerOutput, AnalysisOutput):
    sources: Annotated[dict[str, str], operator.or_]
    rounds: int
    approved: bool
    answer: str
    citations: list[str]


def research_the_plan(state):
    return [Send("research", {"query": query}) for query in state["sub_questions"]]


def count_round(state):
    return {"rounds": state.get("rounds", 0) + 1}


def after_round(state):
    if state["score"] < 0.7 and state["follow_up_queries"] and state["rounds"] < 3:
        return [Send("research", {"query": query}) for query in state["follow_up_queries"]]
    return "approve" if state["sources"] else END


def approve(state):
    return {"approved": interrupt(f"{state['summary']}\nWrite the answer?")}


def after_approval(state):
    return "write" if state["approved"] else END


def write(state):
    sources = state["sources"]
    task = f"Synthesize an answer, citing each source as [id], to: {state['question']}"
    reply = model.invoke("\n".join([task, *sources.values()])).text
    answer = reply
    for cited in re.findall(MARKER, reply):
        if cited not in sources:
            answer = answer.replace(f" [{cited}]", "").replace(f"[{cited}]", "")
    citations = list(dict.fromkeys(re.findall(MARKER, answer)))  # once each, in order
    return {"answer": answer, "citations": citations}


def build_agent(planner, checkpointer):
    builder = StateGraph(AgentState)
    builder.add_node("planning", planner)
    builder.add_sequence([("research", research), ("analysis", analysis), count_round])
    builder.add_node(approve)
    builder.add_node(write)
    builder.add_edge(START, "planning")
    builder.add_conditional_edges("planning", research_the_plan, ["research"])
    builder.add_conditional_edges("count_round", after_round, ["research", "approve", END])
    builder.add_conditional_edges("approve", after_approval, ["write", END])
    return builder.compile(checkpointer=checkpointer)


### END SOLUTION

# %% check="research-agent"
check("research-agent", build_agent, points=15)

# %% [markdown]
# Use the next cell at any milestone to watch your agent. It runs the agent up to the pause, approves, and plays the
# whole run. To try both parts together, replace `quick_planner` with `planner`.

# %% tags=["display-only"]
if "build_agent" in dir() and (trial_agent := build_agent(quick_planner, InMemorySaver())):
    trial_thread = {"configurable": {"thread_id": "trial"}, "recursion_limit": 40}
    trial = trace(trial_agent, {"question": "Is tidal power worth building?"}, trial_thread)
    if "__interrupt__" in (trial.output or {}):
        trial = trace(trial_agent, Command(resume=True), trial_thread)
    print(trial.error or trial.output.get("answer") or "No answer.")
    display(trial.play())
else:
    print("build_agent does not return a graph yet.")

# %% [markdown]
# ## Part 3: explain your design

# %% [markdown] task="design-note"
# ### Exercise: design-note
# *Medium · 4 points, marked by hand*
#
# Double-click the next cell, and explain your agent's boundaries in a paragraph of about 150 words.
# Use the names of your own
# nodes and keys. You get one point for each of these:
#
# 1. Why one of your subgraphs is a subgraph, and why one of your plain nodes is not.
# 2. What crosses one boundary in each direction, and what stays private.
# 3. A fault that your design prevents, and what its symptom would be.
# 4. What the design costs, or what would make you move a boundary.
#
# To mark your own note, `hint("design-note")` gives the marking guide, and `solution("design-note")` gives a
# model-written example.

# %% [markdown] essay="design-note" points=4
# ### BEGIN SOLUTION
# The planner is a subgraph because it has a loop and three private keys of its own, and because I want to swap it.
# `write` is a plain node: it is one model call and needs nothing private. `analysis` takes `question` and `sources`
# and returns `summary`, `score` and `follow_up_queries`; its `notes` stay inside. Each `research` worker takes one
# `query` and returns only `sources`. Keeping `sources` out of its input, and merging by id in the parent, prevents
# repeats: with a list and `operator.add`, a document that two workers found would be sent to the model twice, and
# look like two sources in agreement. The planner's `approved` shares its name with the parent's, so without an
# output schema a reviewed plan would look like a person's approval. The cost is three schemas for each module.
# That is a lot for `research`, which has one step. I keep it because a real search will need retries and ranking.
# Without those, I would make it a plain function.
# ### END SOLUTION

# %% [markdown]
# ## Save your agent as a project
#
# Your agent uses two things from this course: `model` and `search_library`. The rest is plain LangGraph.
#
# `save_agent` writes a small project that needs neither the course nor an API key. It copies `planner`,
# `build_agent` and everything that they use from the cells that you have run. Before it saves the copy, it tests
# it in a new process, which takes some seconds.
#
# First choose **Kernel › Restart Kernel and Run All Cells**, so that no old code is copied. No file is ever
# overwritten: if your agent has changed, it goes to `my_agent_2`, and so on.

# %% tags=["display-only"]
from autograder.notebook.saving import save_agent

save_agent("my_agent")

# %% [markdown]
# When your agent is saved, the folder `my_agent` is next to this notebook, and you can move it anywhere. In a
# terminal, inside that folder:
#
# ```
# pip install -r requirements.txt
# python agent.py "Is tidal power worth building?"
# python -m unittest
# ```
#
# The second command shows the summary, waits for your approval, and prints the answer. The third runs the
# project's test.
#
# | To change | Edit |
# |---|---|
# | your graphs | `agent.py` |
# | the search, which is a copy of the course's library | `services.py` |
# | the command line and the checkpointer | `terminal.py` |
# | the model, which is a fake at first | a new file `.env`, with `COURSE_MODEL` and your key, as in lesson 00. A real model costs money. |
#
# ## Recap
#
# - Design the boundaries first: what goes in, what comes out, and what stays private.
# - Let parallel children return only their results, and give the parent a reducer that suits the data.
# - Limit each loop, with a count in the graph that has the loop.
# - Pause in a node that does nothing else, because it runs again on resume.
# - Check the model's reply in code: a citation counts only if a search returned it.
#
# **Further reading:** [Application structure](https://docs.langchain.com/oss/python/langgraph/application-structure)
# and [Run a local server](https://docs.langchain.com/oss/python/langgraph/local-server) in LangGraph's docs.
#
# **Practice:** run `practice("send")`, `practice("parallel")` or `practice("schemas")` in the [practice notebook](practice.ipynb) for a new problem each time.
#
# **Next:** [12 · When things fail](12_when_things_fail.ipynb), where a child raises an error or takes too long, and
# the parent has to handle it.
