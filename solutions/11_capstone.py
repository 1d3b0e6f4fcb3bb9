# %% [markdown]
# # 11 · Capstone
#
# You have built every part of a research assistant at least once. Now you get a specification and an empty cell.
# Each capability earns its own points, so you can build the agent a piece at a time and check as you go.
#
# By the end you have an agent that plans, researches in parallel, judges its own work, asks for approval and cites
# its sources, saved as a Python file that runs without this course. Allow an hour for the agent, and a little
# more for the rest.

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

from autograder import audit, chat_model, check, hint, search_library, solution, starter, trace, xray

model = chat_model()

# %% [markdown]
# ## What one search and one prompt get you
#
# Here is the shortest research agent there is. Its model is scripted to do something that real ones do.
#
# **Predict:** the model is shown the sources and cites two. Did the search find both?


# %% tags=["display-only"]
from autograder import FakeChatModel


class ShortcutState(TypedDict):
    question: str
    found: list[str]
    answer: str


def search_once(state):
    return {"found": [str(document) for document in search_library(state["question"])]}


def answer_at_once(state):
    confident = FakeChatModel("(fake model) It is costly [tides-4], but prices halve each year [tides-9].")
    return {"answer": confident.invoke("\n".join([state["question"], *state["found"]])).text}


shortcut_builder = StateGraph(ShortcutState).add_sequence([search_once, answer_at_once])
shortcut = shortcut_builder.add_edge(START, "search_once").compile()

rushed = shortcut.invoke({"question": "What does tidal power cost?"})
print("found: ", *(line.split()[0] for line in rushed["found"]))
print("answer:", rushed["answer"])

# %% [markdown]
# There is no `tides-9`. Nobody asked whether one search was enough, nobody saw the findings before they went out,
# and an invented citation looks just like a real one. Your agent will close each of those gaps.
#
# ## Part 1: the planner
#
# A planner turns a question into sub-questions to search for. This one has the right interface and no judgement.
# It lets you build the agent of part 2 whether or not your own planner is finished.


# %%
class PlannerInput(TypedDict):
    question: str


class PlannerOutput(TypedDict):
    sub_questions: list[str]


class QuickPlanState(PlannerInput, PlannerOutput):
    pass


def rephrase(state):
    return {"sub_questions": [state["question"], f"{state['question']} What are the problems?"]}


quick_builder = StateGraph(QuickPlanState, input_schema=PlannerInput, output_schema=PlannerOutput)
quick_planner = quick_builder.add_node(rephrase).add_edge(START, "rephrase").compile()

# %% tags=["display-only"]
preview = StateGraph(QuickPlanState).add_node("planning", quick_planner).add_edge(START, "planning").compile()
xray(preview, run=trace(preview, {"question": "Is tidal power worth building?"}))

# %% [markdown]
# Wherever your code has to act on what the model says, ask for one of these with
# `model.with_structured_output(...)`, as in lesson 09.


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
# - The node `plan` sends the model the question and asks for a `Plan`. The plan is the **first three** of its
#   sub-questions or, if it has none, just the question itself.
# - The node `evaluate` sends the model the question and that plan, and asks for a `Review`.
# - An approved plan is the result. Otherwise `plan` runs again, and this time also sends the rejected plan and the
#   review's feedback.
# - There are **three plans at most**. The third is the result, approved or not.


# %% answer="planner"
### BEGIN SOLUTION
#: planner = ...
class PlannerState(PlannerInput, PlannerOutput):
    approved: bool
    feedback: str
    plans: int


def plan(state):
    lines = [f"Break this question into three sub-questions: {state['question']}"]
    if state.get("plans"):
        lines += ["This plan was rejected:", *state["sub_questions"], f"Feedback: {state['feedback']}"]
    proposed = model.with_structured_output(Plan).invoke("\n".join(lines)).sub_questions
    return {"sub_questions": proposed[:3] or [state["question"]], "plans": state.get("plans", 0) + 1}


def evaluate(state):
    lines = [f"Would these searches cover the question? {state['question']}", *state["sub_questions"]]
    review = model.with_structured_output(Review).invoke("\n".join(lines))
    return {"approved": review.approved, "feedback": review.feedback}


def after_review(state):
    return END if state["approved"] or state["plans"] >= 3 else "plan"


planner_builder = StateGraph(PlannerState, input_schema=PlannerInput, output_schema=PlannerOutput)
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
# Before you write a node, write down each module's keys: what goes in, what comes out, what stays private. Then
# build from the top of the table down, and run the check after each row.

# %% [markdown] task="research-agent"
# ### Exercise: research-agent
# *Hard · 15 points*
#
# Write `build_agent(planner, checkpointer)`. It returns a graph, compiled with that checkpointer, that takes
# `{"question": ...}` on a new thread. Two node names are fixed, `research` and `analysis`: each is a subgraph,
# mounted or wrapped. The other nodes and all the states are yours to design.
#
# | Capability | Points | Specification |
# |---|---|---|
# | Planning | 1 | The `planner` that is passed in runs once, on the question. It gives at least one sub-question. |
# | Parallel research | 2 | The subgraph `research` runs once for each sub-question in the list, a repeated one too, all in the same step. Each run passes its sub-question, unchanged, to `search_library`. |
# | Analysis | 2 | After each round of research, even one that found nothing, the subgraph `analysis` runs once. It sends the model the question and the text of every document found so far, and asks for an `Assessment`. A document that was found twice, under the same id, is sent once. |
# | Quality loop | 2 | If the score is **below 0.7** and there are `follow_up_queries`, the next round of research searches for every one of them. There are **three rounds at most**, counting the first. |
# | Approval | 2 | When research is over, the agent pauses once with `interrupt`, showing the latest `summary`. Resumed with `True` it writes the answer, and repeats no earlier work. Resumed with `False` it ends with no answer and no more model calls. |
# | Cited answer | 3 | One plain model call is sent the question and every document's id and text. Its reply cites with markers, each one id in square brackets: `[tides-4]`. Remove every marker whose id no search returned, and the rest of the reply is `answer`. `citations` lists the ids that remain, once each, in order of first mention. |
# | Nothing found | 1 | If research is over and no search found anything, it ends with no pause and no answer. |
# | Sound boundaries | 2 | `audit` has no finding on any of these runs. |
#
# "No answer" means that `answer` and `citations` are empty or absent. A document has an `.id` and a `.text`, and
# `str(document)` holds both. Keep such strings in the state, not the `Document` itself: a checkpointer has to
# store it.


# %% answer="research-agent"
### BEGIN SOLUTION
#: def build_agent(planner, checkpointer): ...
class ResearchInput(TypedDict):
    query: str


class ResearchOutput(TypedDict):
    sources: dict[str, str]  # each document under its id


class ResearchState(ResearchInput, ResearchOutput):
    pass


def search(state):
    return {"sources": {document.id: str(document) for document in search_library(state["query"])}}


research_builder = StateGraph(ResearchState, input_schema=ResearchInput, output_schema=ResearchOutput)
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


analysis_builder = StateGraph(AnalysisState, input_schema=AnalysisInput, output_schema=AnalysisOutput)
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
    answer = re.sub(r" ?\[([\w-]+)\]", lambda marker: marker[0] if marker[1] in sources else "", reply)
    return {"answer": answer, "citations": list(dict.fromkeys(re.findall(r"\[([\w-]+)\]", answer)))}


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
# Once `build_agent` returns a graph, this cell runs it up to the pause, draws the run, and approves it. Remove
# `depth=0` to open the subgraphs. Put `planner` in the place of `quick_planner` to try both parts together.

# %% tags=["display-only"]
if "build_agent" in dir() and (trial_agent := build_agent(quick_planner, InMemorySaver())):
    trial_thread = {"configurable": {"thread_id": "trial"}, "recursion_limit": 40}
    trial = trace(trial_agent, {"question": "Is tidal power worth building?"}, trial_thread)
    display(xray(trial_agent, run=trial, depth=0))
    if "__interrupt__" in (trial.output or {}):
        trial = trace(trial_agent, Command(resume=True), trial_thread)
    print(trial.error or trial.output.get("answer") or "No answer.")

# %% [markdown]
# ## Part 3: defend it

# %% [markdown] task="design-note"
# ### Exercise: design-note
# *Medium · 4 points, marked by hand*
#
# In the next cell, defend your agent's boundaries in a paragraph of about 150 words. Name your own nodes and keys.
# There is a point for each of these:
#
# 1. Why one of your subgraphs is a subgraph, and why one of your plain nodes is not.
# 2. What crosses one boundary in each direction, and what stays private.
# 3. A fault that your design prevents, and how it would have shown itself.
# 4. What the design costs, or what would make you draw a boundary elsewhere.
#
# To mark your own, `hint("design-note")` gives the rubric and `solution("design-note")` a model-written note.

# %% [markdown] essay="design-note" points=4
# ### BEGIN SOLUTION
# The planner is a subgraph because it has a loop and three scratch keys of its own, and because I want to swap it.
# `write` is a plain node: it is one model call and needs nothing private. `analysis` takes `question` and `sources`
# and returns `summary`, `score` and `follow_up_queries`; its `notes` stay inside. Each `research` worker takes one
# `query` and returns only `sources`. Keeping `sources` out of its input, and merging by id in the parent, prevents
# repeats: with a list and `operator.add`, a document that two workers found would be sent to the model twice, and
# look like two sources in agreement. The planner's `approved` shares its name with the parent's, so without an
# output schema a reviewed plan would look like a person's approval. The cost is three schemas for each module.
# `research` is a single step and hardly earns them; I keep it because a real search will need retries and ranking,
# and would fold it into a function if those never came.
# ### END SOLUTION

# %% [markdown]
# ## Take it with you
#
# Your agent uses two things from this course, `model` and `search_library`. The rest is plain LangGraph.
# `save_agent` copies `planner`, `build_agent` and everything they use from the cells that you have run into
# `my_agent/agent.py`, and puts ordinary code in the place of those two. Restart the kernel and run all cells
# first, so that it copies what you see. It never overwrites a file: a changed agent is saved under a new name.

# %% tags=["display-only"]
from autograder.notebook.saving import save_agent

save_agent("my_agent")

# %% [markdown]
# The folder can go anywhere. Give it a `.env` with `COURSE_MODEL` and your key, as in lesson 00. This runs a real
# model, and so costs money:
#
# ```
# pip install langgraph langchain langchain-openai python-dotenv
# python agent.py "Is tidal power worth building?"
# ```
#
# It shows you the summary, waits for your approval and prints the answer. From there the file is yours. Replace
# `search_library` with a real search first, and `InMemorySaver` with lesson 08's `SqliteSaver` if an approval
# should be able to wait overnight.
#
# ## Recap
#
# - Design the boundaries first: what goes in, what comes out, what stays private.
# - Give parallel workers narrow outputs, and the parent a reducer that suits the data.
# - Cap each loop in the graph that owns it.
# - Pause in a node that does nothing else, since it runs again on resume.
# - Let the model write, and let code check: a citation counts only if a search returned it.
#
# **Further reading:** [Application structure](https://docs.langchain.com/oss/python/langgraph/application-structure)
# and [Run a local server](https://docs.langchain.com/oss/python/langgraph/local-server) in LangGraph's docs.
#
# **Next:** a graph of your own. `xray`, `trace` and `audit` work on any compiled graph.
