from tests.exercises.answers import Answers, edit

STOP = 'state["approved"] or state["plans"] >= 3'
PAUSE = """interrupt(f"{state['summary']}\\nWrite the answer?")"""
CITED = "re.findall(MARKER, answer)"
NO_APPROVAL = edit(PAUSE, "True")
TRUSTING = edit("if cited not in sources", "if False")
NO_LOOP = edit('state["score"] < 0.7', "False")
LISTED = (
    "Annotated[dict[str, str], operator.or_]",
    "Annotated[list, operator.add]",
    "sources: dict[str, str]",
    "sources: list",
    '{document.id: str(document) for document in search_library(state["query"])}',
    '[(d.id, str(d)) for d in search_library(state["query"])]',
    'sources = state["sources"]',
    'sources = dict(state["sources"])',
)

ANSWERS = {
    "planner": Answers(
        right={
            "async": edit(
                "def evaluate",
                "async def evaluate",
                "review = model.with_structured_output(Review).invoke",
                "review = await model.with_structured_output(Review).ainvoke",
            ),
            "the third plan is not reviewed": edit(
                "planner_builder.add_sequence([plan, evaluate])",
                "planner_builder.add_node(plan).add_node(evaluate)\n"
                'planner_builder.add_conditional_edges("plan", lambda s: END if s["plans"] == 3 else "evaluate")',
            ),
        },
        wrong={
            "no cap": ("runaway", edit(STOP, 'state["approved"]')),
            "four plans": ("wrong-cap", edit(">= 3", "> 3")),
            "deaf to approval": ("does-not-stop", edit(STOP, 'state["plans"] >= 3')),
            "no loop": ("no-loop", edit(STOP, "True")),
            "no feedback": ("not-sent", edit("{state['feedback']}", "")),
            "the first feedback every time": (
                "not-sent",
                edit('"feedback": review.feedback', '"feedback": state.get("feedback") or review.feedback'),
            ),
            "repeats dropped": ("repeats-dropped", edit("proposed[:3]", "list(dict.fromkeys(proposed))[:3]")),
            "no feedback, no rejected plan": (
                "not-sent",
                edit('if state.get("plans"):', 'if state.get("feedback"):'),
            ),
            "uncut": ("wrong-plan", edit("[:3]", "")),
            "no fallback": ("wrong-plan", edit(' or [state["question"]]', "")),
            "no output schema": ("keys-leak", edit("output_schema=PlannerOutput,", "")),
            "falls back on the last plan": (
                "wrong-plan",
                edit('or [state["question"]]', 'or state.get("sub_questions") or [state["question"]]'),
            ),
            "no feedback means yes": ("wrong-route", edit(STOP, STOP + ' or not state["feedback"]')),
        },
        canned="planner = quick_planner",
    ),
    "research-agent": Answers(
        right={
            "wrapped": edit(
                '("research", research)',
                '("research", lambda s: {"sources": research.invoke(s)["sources"]})',
                '"planning", planner',
                '"planning", lambda s: planner.invoke({"question": s["question"]})',
            ),
            "a list, with repeats dropped on reading": edit(
                *LISTED, 'state["sources"].values()', 'dict(state["sources"]).values()'
            ),
            "Command, and a dict to approve": edit(
                f'{{"approved": {PAUSE}}}',
                'Command(goto="write" if interrupt({"summary": state["summary"]}) else END)',
                '    builder.add_conditional_edges("approve", after_approval, ["write", END])\n',
                "",
            ),
            "async": edit("def write", "async def write", "def search", "async def search"),
            "a worker that overwrites its own list": edit(
                "class ResearchState(ResearchInput, ResearchOutput):\n    pass",
                "from langgraph.types import Overwrite\nclass ResearchState(ResearchInput):\n    "
                "sources: Annotated[dict, operator.or_]",
                "    sources: dict[str, str]  # each document under its id",
                "    sources: Annotated[dict, operator.or_]",
                '{document.id: str(document) for document in search_library(state["query"])}',
                'Overwrite({d.id: str(d) for d in search_library(state["query"])})',
            ),
            "a repeated sub-question": edit(
                'in state["sub_questions"]', 'in dict.fromkeys(state["sub_questions"])'
            ),
        },
        wrong={
            "its own planner": ("argument-ignored", edit('"planning", planner', '"planning", quick_planner')),
            "a function": ("not-a-subgraph", edit('("research", research)', '("research", search)')),
            "one sub-question": (
                "wrong-searches",
                edit('state["sub_questions"]', 'state["sub_questions"][:1]'),
            ),
            "no reducer": ("parallel-write", edit(LISTED[0], "dict[str, str]")),
            "last write wins": ("not-sent", edit("operator.or_", "lambda old, new: new")),
            "repeats": (
                "doubled",
                edit(*LISTED, 'state["sources"].values()', '[text for _, text in state["sources"]]'),
            ),
            "no loop": ("no-loop", NO_LOOP),
            "0.7 is too low": ("wrong-threshold", edit("< 0.7", "<= 0.7")),
            "four rounds": ("wrong-cap", edit("< 3", "<= 3")),
            "an empty fan-out": ("no-pause", edit(' and state["follow_up_queries"]', "")),
            "gives up on an empty round": (
                "gives-up-early",
                edit('if state["score"] < 0.7', 'if state["sources"] and state["score"] < 0.7'),
            ),
            "no pause": ("no-pause", NO_APPROVAL),
            "no summary": ("wrong-question", edit(PAUSE, 'interrupt("Go on?")')),
            "work before the pause": (
                "repeated-on-resume",
                edit(PAUSE, f"assess(state | {{'notes': ''}}) and {PAUSE}"),
            ),
            "no means yes": ("refusal-ignored", edit('if state["approved"]', "if True")),
            "no saver": ("saver-unused", edit("checkpointer=checkpointer", "")),
            "trusts the model": ("invented-citation", TRUSTING),
            "removes a marker only once": (
                "invented-citation",
                edit(
                    "in re.findall(MARKER, reply)",
                    "in set(re.findall(MARKER, reply))",
                    ']", "")',
                    ']", "", 1)',
                    '.replace(f" [{cited}]", "", 1)',
                    "",
                ),
            ),
            "cites everything": ("wrong-citations", edit(CITED, "sources")),
            "approves nothing": (
                "nothing-to-approve",
                edit('"approve" if state["sources"] else END', '"approve"'),
            ),
            "a dropped result": (
                "audit-finding",
                edit(
                    '("research", research)',
                    '("research", lambda s: research.invoke({"query": s["query"], "depth": 2}))',
                ),
            ),
            "an id inside another": (
                "cited-in-passing",
                edit(CITED, "sorted((id for id in sources if id in answer), key=answer.find)"),
            ),
            "a marker inside an id": (
                "invented-citation",
                edit("not in sources", "not in str(sources)"),
            ),
            "three follow-ups": (
                "wrong-searches",
                edit('in state["follow_up_queries"]', 'in state["follow_up_queries"][:3]'),
            ),
            "the score rounded": ("wrong-threshold", edit('state["score"] <', 'round(state["score"], 2) <')),
            "documents cut short": (
                "not-sent",
                edit('*state["sources"].values()', '*(text[:500] for text in state["sources"].values())'),
            ),
            "the first summary": (
                "wrong-question",
                edit(
                    "    summary: str\n    score",
                    "    summary: Annotated[str, lambda old, new: old or new]\n    score",
                ),
            ),
            "a good score needs no sources": (
                "nothing-to-approve",
                edit(
                    '"approve" if state["sources"]', '"approve" if state["sources"] or state["score"] >= 0.7'
                ),
            ),
            "0.6 is enough": ("wrong-threshold", edit("< 0.7", "< 0.6")),
        },
        canned="""
            def build_agent(planner, checkpointer):
                class State(PlannerInput):
                    answer: str
                    citations: list

                said = {"answer": "It is costly [tides-4].", "citations": ["tides-4"]}
                return StateGraph(State).add_node("say", lambda s: said).add_edge(START, "say").compile()
            """,
    ),
}
