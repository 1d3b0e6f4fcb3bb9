from tests.exercises.answers import Answers, edit

RESULTS = '[search_web.invoke(call) for call in state["messages"][-1].tool_calls]'
COUNT = 'state.get("rounds", 0) + 1'
NUMBERS = "in numbers_in(text)"
FIRST = "scores[0] if scores else 0.5"
JOIN = 'debate_builder.add_edge(["argue_for", "argue_against"], "weigh")'
WIDE = (", output_schema=Pros", "", ", output_schema=Cons", "")
DEBATE = "    proposal: str\n    pros: str\n    cons: str\n    verdict: str\n"
FINDING = '{"findings": [{"question": payload["question"], "sources": sources}]}'
SENDS = '[Send("look_into", {"question": question}) for question in state["sub_questions"]]'
SAVER = "from langgraph.checkpoint.memory import InMemorySaver\n"


def merged_by(reducer):
    return edit(*WIDE, DEBATE, DEBATE.replace("str", f"Annotated[str, {reducer}]"))


ANSWERS = {
    "two-modules": Answers(
        right={
            "wrapped": edit(
                '("write", writer)',
                '("write", lambda s: writer.invoke({"question": s["question"], "assessment": s["assessment"]}))',
            ),
            "async, with messages": edit(
                "def refine",
                "async def refine",
                "model.invoke(f\"Refine this text:\\n{state['first_draft']}\").text",
                '(await model.ainvoke([SystemMessage("Polish."), HumanMessage(state["first_draft"])])).text',
            ),
            "a printed list": edit('"\\n".join(state["sources"])', 'str(state["sources"])'),
            "plain dicts": """
    def step(key, *needs):
        return lambda state: {key: model.invoke(str([state[need] for need in needs])).text.strip()}

    def line(*steps):
        return StateGraph(dict).add_sequence(steps).add_edge(START, steps[0][0]).compile()

    analyst = line(("extract", step("points", "sources")), ("evaluate", step("assessment", "points")))
    writer = line(("draft", step("text", "question", "assessment")), ("refine", step("report", "text")))
    briefing = line(("analyse", lambda state: state | analyst.invoke(state)), ("write", writer))
""",
        },
        wrong={
            "writer reads the analyst's scratch": (
                "needs-more",
                edit("{state['assessment']}", "{state['assessment']} {state['points']}"),
            ),
            "analyst reads the question": (
                "needs-more",
                edit('"Extract the key points:\\n"', 'state["question"]'),
            ),
            "no output schema": ("keys-leak", edit(", output_schema=Report", "")),
            "draft unused": ("not-sent", edit("{state['first_draft']}", "{state['assessment']}")),
            "first source only": ("not-sent", edit('state["sources"])', 'state["sources"][:1])')),
            "no carrier": ("missing-key", edit("    assessment: str  # on", "    # on")),
            "whole message": ("wrong-result-type", edit("{state['points']}\").text", "{state['points']}\")")),
            "five sources at most": ("not-sent", edit('state["sources"])', 'state["sources"][:5])')),
            "first line of the points": (
                "not-sent",
                edit("{state['points']}", "{state['points'].splitlines()[0]}"),
            ),
            "first paragraph of the draft": (
                "not-the-reply",
                edit(
                    '{"first_draft": model.invoke(prompt).text',
                    '{"first_draft": model.invoke(prompt).text.split("\\n\\n")[0]',
                ),
            ),
            "report cut short": (
                "not-the-reply",
                edit("{state['first_draft']}\").text", "{state['first_draft']}\").text[:500]"),
            ),
        },
        canned=edit(
            "model.invoke(f\"Refine this text:\\n{state['first_draft']}\").text", '"Tides cost a lot."'
        ),
    ),
    "reason-act": Answers(
        right={
            "ToolNode, counting in reason": edit(
                "class SearchLoopState",
                "from langgraph.prebuilt import ToolNode\nclass SearchLoopState",
                ".add_node(act)",
                '.add_node("act", ToolNode([search_web]))',
                'invoke(state["messages"])]}',
                f'invoke(state["messages"])], "rounds": {COUNT}}}',
            ),
            "a last word without tools": edit(
                'searching_model.invoke(state["messages"])',
                '(searching_model if state.get("rounds", 0) < 3 else model).invoke(state["messages"])',
                '"reason" if state["rounds"] < 3 else END',
                '"reason"',
            ),
            "wrapped": edit('("research", search_loop)', '("research", lambda s: search_loop.invoke(s))'),
            "counts since the question": edit(
                'state["rounds"] < 3',
                '"".join(m.type[0] for m in state["messages"]).split("h")[-1].count("at") < 3',
            ),
            "a parent with a saver": edit(
                '"plan").compile()',
                '"plan").compile(InMemorySaver())',
                "class SearchLoopState",
                SAVER + "class SearchLoopState",
            ),
        },
        wrong={
            "cap before the tools": (
                "unanswered-call",
                edit(
                    ".tool_calls else END",
                    '.tool_calls and state.get("rounds", 0) < 3 else END',
                    '"reason" if state["rounds"] < 3 else END',
                    '"reason"',
                ),
            ),
            "first call only": ("one-call-only", edit(".tool_calls]", ".tool_calls[:1]]")),
            "bare results": ("not-a-tool-message", edit("invoke(call)", 'invoke(call["args"])')),
            "four rounds": ("wrong-cap", edit("< 3", "<= 3")),
            "counts calls": ("wrong-cap", edit(COUNT, 'state.get("rounds", 0) + len(results)')),
            "counts the history": (
                "wrong-cap",
                edit(COUNT, 'sum(bool(getattr(m, "tool_calls", 0)) for m in state["messages"])'),
            ),
            "no cap": ("runaway", edit(COUNT, "0")),
            "no key for the count": ("key-dropped", edit("    rounds: int", "    pass")),
            "no way back": ("no-loop", edit("< 3", "< 1")),
            "no tools": ("no-tools", edit("searching_model.invoke", "model.invoke")),
            "question only": ("not-sent", edit('invoke(state["messages"])', 'invoke(state["messages"][:1])')),
            "three calls at most": ("one-call-only", edit(".tool_calls]", ".tool_calls[:3]]")),
            "each query once": (
                "repeats-dropped",
                edit(
                    'state["messages"][-1].tool_calls]',
                    '{str(c["args"]): c for c in state["messages"][-1].tool_calls}.values()]',
                ),
            ),
            "words end the loop": (
                "unanswered-call",
                edit('if state["messages"][-1].tool_calls else', 'if not state["messages"][-1].text else'),
            ),
            "the last ten messages": (
                "not-sent",
                edit(
                    'invoke(state["messages"])',
                    'invoke(state["messages"][4 * (len(state["messages"]) > 10):])',
                ),
            ),
            "the last reply left out": (
                "not-sent",
                edit(
                    '[searching_model.invoke(state["messages"])]',
                    '[m for m in [searching_model.invoke(state["messages"])] if m.tool_calls]',
                    'state["messages"][-1].tool_calls else',
                    'getattr(state["messages"][-1], "tool_calls", 0) else',
                ),
            ),
            "the count is remembered": (
                "wrong-cap",
                edit(
                    '"plan").compile()',
                    '"plan").compile(InMemorySaver())',
                    "loop_builder.compile()",
                    "loop_builder.compile(True)",
                    "class SearchLoopState",
                    SAVER + "class SearchLoopState",
                ),
            ),
        },
        canned=edit(
            RESULTS, '[{"role": "tool", "content": "Naps help.", "tool_call_id": call["id"]}' + RESULTS[24:]
        ),
    ),
    "quality-loop": Answers(
        right={
            "Command": edit(
                "def after_rate",
                "from langgraph.types import Command\n"
                "def rate_and_route(state):\n"
                "    update = rate(state)\n"
                "    return Command(update=update, goto=after_rate(update))\n"
                "def after_rate",
                "digger), rate]",
                'digger), ("rate", rate_and_route)]',
                'careful_builder.add_conditional_edges("rate", after_rate, ["research", "respond"])',
                "",
            ),
            "its own pattern": edit(
                "def numbers_in",
                "def unused",
                NUMBERS,
                r'in map(float, re.findall(r"-?(?:\d+\.\d+|\.\d+|\d+)", text))',
            ),
            "a node that counts": edit(
                ', "cycles": state.get("cycles", 0) + 1',
                "",
                "cycles: int",
                "cycles: Annotated[int, operator.add]",
                "digger), rate]",
                'digger), ("count", lambda state: {"cycles": 1}), rate]',
            ),
            "Pydantic state": edit(
                "class CarefulState(TypedDict):",
                "from pydantic import BaseModel\nclass CarefulState(BaseModel):",
                "list[str]",
                "list[str] = []",
                "score: float",
                "score: float = 0",
                "cycles: int",
                "cycles: int = 0",
                "answer: str",
                'answer: str = ""',
                "digger), rate]).add_node(respond)",
                'digger), ("rate", lambda s: rate(dict(s)))]).add_node("respond", lambda s: respond(dict(s)))',
                '"rate", after_rate',
                '"rate", lambda s: after_rate(dict(s))',
            ),
        },
        wrong={
            "0.7 goes back": ("wrong-threshold", edit("< 0.7", "<= 0.7")),
            "four cycles": ("wrong-cap", edit("< 3", "<= 3")),
            "two cycles": ("wrong-cap", edit("< 3", "< 2")),
            "no cap": ("runaway", edit(' and state["cycles"] < 3', "")),
            "sources as the count": ("runaway", edit('state["cycles"] < 3', 'len(state["sources"]) < 3')),
            "the child's count": ("runaway", edit('state["cycles"] < 3', 'state.get("visits", 0) < 3')),
            "bare numbers only": (
                "rating-missed",
                edit(NUMBERS, r'in map(float, re.findall(r"^[\d.]+$", text))'),
            ),
            "8 passes": (
                "no-fallback",
                edit(FIRST, "min(found := numbers_in(text) or [0.5], key=lambda n: n > 1)"),
            ),
            "no default": ("raised", edit(FIRST, "scores[0]")),
            "doubled sources": ("doubled", edit("list[str]", "Annotated[list[str], operator.add]")),
            "newest source only": (
                "not-sent",
                edit('sources = "\\n".join(state["sources"])', 'sources = state["sources"][-1:]'),
            ),
            "rates again": (
                "wrong-route",
                edit('return "research"', 'return "rate"', '["research", "r', '["rate", "r'),
            ),
            "a digit before the point": ("rating-missed", edit(r"\d*\.?\d+", r"\d+\.?\d*")),
            "zero is no score": ("rating-missed", edit(FIRST, f"({FIRST}) or 0.5")),
            "the first number only": ("rating-missed", edit(NUMBERS, NUMBERS + "[:1]")),
            "no sign": ("rating-missed", edit('"-?', '"')),
            "rounded": ("wrong-threshold", edit('state["score"] <', 'round(state["score"], 2) <')),
            "gives up on zero": ("wrong-cap", edit('if state["score"] <', 'if 0 < state["score"] <')),
            "the best score": (
                "wrong-value:score",
                edit("score: float", "score: Annotated[float, lambda a, b: max(a, b)]"),
            ),
        },
        canned=edit("read_score(model.invoke(prompt).text)", "0.9"),
    ),
    "side-by-side": Answers(
        right={
            "wrapped": edit(
                *WIDE,
                "for_builder.compile()",
                'lambda state: {"pros": for_builder.compile().invoke(state)["pros"]}',
                "against_builder.compile()",
                'lambda state: {"cons": against_builder.compile().invoke(state)["cons"]}',
            ),
            "two edges": edit(
                JOIN, 'debate_builder.add_edge("argue_for", "weigh").add_edge("argue_against", "weigh")'
            ),
        },
        wrong={
            "wide children": ("parallel-write", edit(*WIDE)),
            "one wide child": ("parallel-write", edit(*WIDE[:2])),
            "last write wins": ("reducer-hides-collision", merged_by("keep_last")),
            "last filled write wins": ("reducer-hides-collision", merged_by("lambda old, new: new or old")),
            "appended": (
                "needless-reducer",
                edit(DEBATE, DEBATE.replace("s: str", "s: Annotated[str, operator.add]")),
            ),
            "in a row": ("not-parallel", edit('(START, "argue_against")', '("argue_for", "argue_against")')),
            "no join": ("not-joined", edit(JOIN, "")),
            "functions": ("not-a-subgraph", edit("for_builder.compile()", "list_pros")),
            "the longer text wins": (
                "needless-reducer",
                edit(
                    "    cons: str\n    v", "    cons: Annotated[str, lambda a, b: max(a, b, key=len)]\n    v"
                ),
            ),
            "old verdict kept": (
                "carried-over",
                edit("add_node(weigh)", 'add_node("weigh", lambda s: {} if s.get("verdict") else weigh(s))'),
            ),
            "proposal tidied": (
                "wrong-value:proposal",
                edit(
                    "add_node(weigh)",
                    'add_node("weigh", lambda s: weigh(s) | {"proposal": s["proposal"].strip()})',
                ),
            ),
        },
        canned=edit("add_node(weigh)", 'add_node("weigh", lambda state: {"verdict": "Build the barrage."})'),
    ),
    "fan-out": Answers(
        right={
            "a worker graph": edit(
                "def after_split",
                "class Findings(TypedDict):\n"
                "    findings: list[dict]\n"
                "class WorkerState(Findings, Question, Sources): ...\n"
                "def label(state):\n"
                '    return {"findings": [{"question": state["question"], "sources": state["sources"]}]}\n'
                "worker = StateGraph(WorkerState, output_schema=Findings)\n"
                'worker.add_sequence([("find", research_module), label])\n'
                "def after_split",
                "add_node(look_into)",
                'add_node("look_into", worker.set_entry_point("find").compile())',
            ),
            "another payload": edit('payload["question"]', "payload", '{"question": question})', "question)"),
            "Command": edit(
                "def after_split",
                "from langgraph.types import Command\ndef after_split",
                "add_node(split)",
                'add_node("split", lambda s: Command(update=(u := split(s)), goto=after_split(u)))',
                'survey_builder.add_conditional_edges("split", after_split, ["look_into", "combine"])',
                "",
            ),
        },
        wrong={
            "empty list": ("empty-list", edit(' or "combine"', "")),
            "no reducer": ("no-reducer", edit("Annotated[list[dict], operator.add]", "list[dict]")),
            "last write wins": ("items-lost", edit("operator.add", "keep_last")),
            "equal ones merged": (
                "items-lost",
                edit("operator.add", "lambda a, b: a + [f for f in b if f not in a]"),
            ),
            "empty ones skipped": ("items-lost", edit(FINDING, FINDING + " if sources else {}")),
            "payload echoed": ("parallel-write", edit('return {"findings"', 'return {**payload, "findings"')),
            "same question": ("wrong-searches", edit('{"question": question}', "state")),
            "sorted": (
                "wrong-order",
                edit('in state["sub_questions"]', 'in sorted(state["sub_questions"])'),
            ),
            "module as the worker": (
                "key-dropped",
                edit("add_node(look_into)", 'add_node("look_into", research_module)'),
            ),
            "an edge past the workers": (
                "edge-beside-router",
                edit('add_edge("look_into", "combine")', 'add_edge("split", "combine")'),
            ),
            "a deferred edge past the workers": (
                "edge-beside-router",
                edit(
                    'add_edge("look_into", "combine")',
                    'add_edge("split", "combine")',
                    "add_node(combine)",
                    "add_node(combine, defer=True)",
                ),
            ),
            "no Send": ("not-fanned-out", edit(SENDS, '"look_into"')),
            "no join": ("not-joined", edit('survey_builder.add_edge("look_into", "combine")', "")),
            "a repeat dropped": (
                "repeats-dropped",
                edit('in state["sub_questions"]', 'in dict.fromkeys(state["sub_questions"])'),
            ),
            "three at most": (
                "items-lost",
                edit('in state["sub_questions"]', 'in state["sub_questions"][:3]'),
            ),
            "sources sorted": (
                "wrong-value:findings",
                edit('"sources": sources', '"sources": sorted(sources)'),
            ),
            "the question stands in": (
                "made-up-item",
                edit('in state["sub_questions"]', 'in state["sub_questions"] or [state["question"]]'),
            ),
        },
        canned=edit('"sources": sources', '"sources": ["[tides-1] How tidal power works"]'),
    ),
}
