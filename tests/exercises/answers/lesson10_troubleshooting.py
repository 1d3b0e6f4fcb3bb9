from tests.exercises.answers import Answers, edit

CONDENSE = 'condenser.invoke({"passages": state["sources"], "limit": state["how_many"]})'
IN_REVIEW = "    doubts: list[str]  # no step of review uses it, but it is the only way up\n"
IN_PRESS = "    doubts: list[str]\n    status"
LENIENT = ('state["doubts"]', 'state.get("doubts")')
SIGN = '    builder.add_node(sign_note).add_edge("word_note", "sign_note")\n'
ROUTE = 'letter_builder.add_conditional_edges("gather", lambda state: state["layout"], ["short", "long"])'
ONE_NODE = """
    LAYOUTS = dict(short=short_layout, long=long_layout)

    def lay_out(state):
        return {body}

    builder = StateGraph(LetterState).add_sequence([("gather", gatherer), lay_out])
    newsletter = builder.add_edge(START, "gather").compile()
    draw = lambda graph: graph.get_graph(xray=True).draw_mermaid()
"""
CAP = ' or state["searches"] >= 3'
COUNT = ', "searches": state.get("searches", 0) + 1'
GUARD = 'if "contact" not in state:'
PASS = ', "contact": state["librarian"]'
CLEAR = "RemoveMessage(id=REMOVE_ALL_MESSAGES), *rules, *kept"
RULES = "messages[:1] if isinstance(messages[0], SystemMessage) else []"

ANSWERS = {
    "nothing-arrives": Answers(
        right={
            "sliced first": edit(
                'state["sources"], "limit"', 'state["sources"][: state["how_many"]], "limit"'
            ),
            "mounted, with both sets of names": """
                class Both(TypedDict):
                    question: str
                    how_many: int
                    limit: int
                    sources: list[str]
                    passages: list[str]
                    digest: str

                async def find(state):
                    titles = [document.title for document in search_library(state["question"])]
                    return {"sources": titles, "passages": titles, "limit": state["how_many"]}

                builder = StateGraph(Both).add_sequence([find, ("condense", condenser)])
                briefer = builder.add_edge(START, "find").compile()
            """,
        },
        wrong={
            "one key of two": ("not-passed:limit", edit(', "limit": state["how_many"]', "")),
            "written, not declared": (
                "key-dropped",
                edit(
                    '{"sources": [',
                    '{"passages": [',
                    "[find_sources, condense]",
                    '[find_sources, ("condense", condenser)]',
                ),
            ),
            "fixed limit": ("not-passed:limit", edit('state["how_many"]', "2")),
            "wrapped, not translated": ("names-differ", edit(CONDENSE, "condenser.invoke(state)")),
            "done in the parent": (
                "not-a-subgraph",
                edit(CONDENSE, 'make_bullets({"picked": state["sources"][: state["how_many"]]})'),
            ),
            "public key renamed": (
                "missing-result",
                edit("sources:", "passages:", '"sources"', '"passages"'),
            ),
            "child renamed": (
                "child-changed",
                """
                Renamed = TypedDict("Renamed", {"sources": list, "how_many": int, "picked": list, "digest": str})
                first = ("pick", lambda state: {"picked": state["sources"][: state["how_many"]]})
                child = StateGraph(Renamed).add_sequence([first, make_bullets]).add_edge(START, "pick").compile()
                parent = StateGraph(Renamed).add_node("condense", child).add_edge("find", "condense")
                parent.add_node("find", lambda state: {"sources": ["A title"]})
                briefer = parent.add_edge(START, "find").compile()
                """,
            ),
            "digest not passed on": ("wrong-result-type", edit('result["digest"]', 'result["picked"]')),
            "repeats dropped": (
                "repeats-dropped",
                edit('state["sources"], "limit"', 'list(dict.fromkeys(state["sources"])), "limit"'),
            ),
            "sorted": ("wrong-order", edit('state["sources"], "limit"', 'sorted(state["sources"]), "limit"')),
            "three at most": ("not-passed:limit", edit('state["how_many"]', 'min(3, state["how_many"])')),
            "one at least": ("not-passed:limit", edit('state["how_many"]', 'state["how_many"] or 1')),
        },
        canned=edit('result["digest"]', '"- What a starter is"'),
    ),
    "nothing-returns": Answers(
        right={
            "get is kept": edit(*LENIENT),
            "another name on the way up": edit(
                IN_REVIEW,
                "    problems: list[str]\n",
                '("check_claims", claim_checker)',
                '("check_claims", lambda state: {"problems": claim_checker.invoke(state)["doubts"]})',
                '("review", review)',
                '("review", lambda state: {**(result := review.invoke(state)), "doubts": result["problems"]})',
            ),
            "handed to the parent": edit(
                IN_REVIEW,
                "",
                "def tidy_draft",
                "from langgraph.types import Command\n\ndef check_claims(state):\n"
                "    return Command(graph=Command.PARENT, update={**state, **claim_checker.invoke(state)})\n\n"
                "def tidy_draft",
                '("check_claims", claim_checker)',
                "check_claims",
            ),
            "an output schema and a wrapper": edit(
                IN_REVIEW,
                "",
                "StateGraph(ReviewState)",
                "StateGraph(ReviewState, output_schema=ClaimState)",
                '("review", review)',
                '("review", lambda state: review.invoke({"draft": state["draft"]}))',
            ),
        },
        wrong={
            "top only": ("key-dropped:review", edit(IN_REVIEW, "", *LENIENT)),
            "middle only": ("key-dropped:press", edit(IN_PRESS, "    status", *LENIENT)),
            "worked out again": (
                "key-dropped:review",
                edit(
                    IN_REVIEW,
                    "",
                    IN_PRESS,
                    "    status",
                    'state["doubts"]',
                    'claim_checker.invoke(state)["doubts"]',
                ),
            ),
            "published for good": (
                "wrong-value:status",
                edit('if state["doubts"]', 'if state["doubts"] and state.get("status") != "published"'),
            ),
            "review cut out": ("missing-step", edit('("review", review)', '("review", claim_checker)')),
            "reducer": (
                "carried-over",
                edit(IN_PRESS, "    doubts: Annotated[list, operator.add]\n    status"),
            ),
            "one doubt is let through": (
                "wrong-value:status",
                edit('if state["doubts"]', 'if len(state["doubts"]) > 1'),
            ),
            "an empty list is no news": (
                "carried-over",
                edit(IN_PRESS, "    doubts: Annotated[list, lambda old, new: new or old]\n    status"),
            ),
        },
        canned=edit('"held" if state["doubts"] else "published"', '"held"'),
    ),
    "not-compiled": Answers(
        right={
            "named": edit("    return builder.compile()", '    return builder.compile(name="writer")'),
            "wrapped": edit(
                '("write", build_writer())', '("write", lambda state: build_writer().invoke(state))'
            ),
        },
        wrong={
            "compiled too early": (
                "compiled-too-early",
                edit(
                    SIGN + "    return builder.compile()",
                    f"    graph = builder.compile()\n{SIGN}    return graph",
                ),
            ),
            "compiled by one caller": (
                "not-compiled",
                edit(
                    "return builder.compile()",
                    "return builder",
                    "build_writer())",
                    "build_writer().compile())",
                ),
            ),
            "signed only with a fact": (
                "wrong-route",
                edit(
                    '.add_edge("word_note", "sign_note")',
                    '.add_conditional_edges("word_note", lambda s: END if "Nothing" in s["fact"] else "sign_note")',
                ),
            ),
            "a step renamed": (
                "child-changed",
                edit("(sign_note)", '("sign", sign_note)', '"sign_note")', '"sign")'),
            ),
            "signed by the service": (
                "flattened",
                edit(SIGN, "", "build_writer())]", "build_writer()), sign_note]"),
            ),
            "signature dropped": ("compiled-too-early", edit(SIGN, "")),
            "module bypassed": ("not-a-subgraph", edit('("write", build_writer())', '("write", word_note)')),
            "finder broken": ("not-compiled", edit('"look_up").compile()', '"look_up")')),
        },
        canned=edit("add_node(sign_note)", 'add_node("sign_note", lambda state: {"note": "On sourdough."})'),
    ),
    "opaque-box": Answers(
        right={
            "wrapped by name, plain text": edit(
                '"short", short_layout)',
                '"short", lambda state: short_layout.invoke(state))',
                "draw_mermaid()",
                "draw_mermaid(with_styles=False)",
            ),
            "Command": edit(
                ROUTE,
                "from langgraph.types import Command\n"
                'choose = lambda state: Command(goto=state["layout"])\n'
                'letter_builder.add_node("choose", choose, destinations=("short", "long"))\n'
                'letter_builder.add_edge("gather", "choose")',
            ),
        },
        wrong={
            "no xray": ("no-xray", edit("xray=True", "")),
            "one level": ("too-shallow", edit("xray=True", "xray=1")),
            "the course's diagram": (
                "not-mermaid",
                edit("graph.get_graph(xray=True).draw_mermaid()", "xray(graph).mermaid"),
            ),
            "only xray": (
                "undiscovered",
                ONE_NODE.format(body='LAYOUTS[state["layout"]].invoke(state)'),
            ),
            "two in one node": (
                "undiscovered",
                ONE_NODE.format(
                    body='short_layout.invoke(state) if state["layout"] == "short" else long_layout.invoke(state)'
                ),
            ),
            "one layout dropped": ("wrong-route", ONE_NODE.format(body="long_layout.invoke(state)")),
            "no targets": ("no-arrow", edit(', ["short", "long"])', ")")),
            "flat": (
                "flattened",
                edit(
                    'add_node("short", short_layout)',
                    "add_sequence([lead_story, add_link])",
                    '["short", "long"]',
                    '{"short": "lead_story", "long": "long"}',
                ),
            ),
            "ten levels": ("too-shallow", edit("xray=True", "xray=10")),
            "short if there is little": (
                "wrong-route",
                edit('state: state["layout"]', 'state: state["layout"] if state["stories"] else "short"'),
            ),
        },
        canned=edit("graph.get_graph(xray=True)", "newsletter.get_graph(xray=True)"),
    ),
    "never-stops": Answers(
        right={
            "a reducer counts": edit(
                "searches: int", "searches: Annotated[int, operator.add]", COUNT, ', "searches": 1'
            ),
            "rewordings are counted": edit(
                COUNT,
                "",
                CAP,
                ' or state.get("searches") == 2',
                '{"query": model',
                '{"searches": state.get("searches", 0) + 1, "query": model',
            ),
        },
        wrong={
            "limit caught": (
                "leans-on-the-limit",
                edit(
                    CAP,
                    "",
                    "def pronounce",
                    "def hunt(state):\n    try:\n        return hunter.invoke(state, {'recursion_limit': 5})\n"
                    "    except RecursionError:\n        return {'hits': []}\n\ndef pronounce",
                    '("hunt", hunter)',
                    "hunt",
                ),
            ),
            "steps left": (
                "wrong-cap",
                edit(
                    "    query: str",
                    "    query: str\n    left: RemainingSteps",
                    CAP,
                    ' or state["left"] <= 2',
                ),
            ),
            "one too many": ("wrong-cap", edit(">= 3", "> 3")),
            "loop cut out": ("wrong-cap", edit(">= 3", ">= 1")),
            "count not declared": (
                "key-dropped",
                edit("    searches: int", "", 'state["searches"]', 'state.get("searches", 0)'),
            ),
            "never counted": ("runaway", edit('state.get("searches", 0) + 1', "1")),
            "find ignored": ("does-not-stop", edit('END if state["hits"] or', "END if")),
            "count shared": (
                "carried-over",
                edit("    answer: str", "    answer: str\n    searches: int"),
            ),
            "hits pile up": ("carried-over", edit("hits: list[str]", "hits: Annotated[list, operator.add]")),
            "query shared": (
                "carried-over",
                edit("    answer: str", "    answer: str\n    query: str"),
            ),
            "old hits end the hunt": (
                "carried-over",
                edit(
                    '.add_edge(START, "try_search")',
                    '.add_conditional_edges(START, lambda s: END if s.get("hits") else "try_search")',
                ),
            ),
            "rewording unused": (
                "wrong-searches",
                edit('state.get("query", state["question"])', 'state["question"]'),
            ),
            "ends on a repeated query": (
                "wrong-cap",
                edit(CAP, CAP + ' or state.get("query") == state["question"]'),
            ),
            "rewords after the last": (
                "idle-model-call",
                edit(
                    CAP,
                    "",
                    '.add_edge("reword", "try_search")',
                    '.add_conditional_edges("reword", lambda s: END if s["searches"] >= 3 else "try_search")',
                ),
            ),
            "the cap comes from the parent": (
                "cap-outside",
                edit(
                    "    query: str",
                    "    query: str\n    cap: int",
                    ">= 3",
                    '>= state.get("cap", 99)',
                    '("hunt", hunter)',
                    '("hunt", lambda state: hunter.invoke({**state, "cap": 3}))',
                ),
            ),
        },
        canned=edit('state["hits"][0] if state["hits"] else "Nothing found."', '"Nothing found."'),
    ),
    "hidden-key": Answers(
        right={
            "brackets": edit(GUARD, 'if not state["contact"]:'),
            "Pydantic state, mounted": """
                from pydantic import BaseModel

                class Needs(BaseModel):
                    topic: str
                    contact: str

                class Work(Needs):
                    texts: list[str] = []
                    response: str = ""

                child = StateGraph(Work, input_schema=Needs).add_edge(START, "consult")
                child.add_node("consult", lambda s: {"texts": [d.text for d in search_library(s.topic)]})
                child.add_node("quote", lambda s: {"response": s.texts[0]})
                child.add_node("refer", lambda s: {"response": f"Nothing on {s.topic}. Ask {s.contact}."})
                child.add_conditional_edges("consult", lambda s: "quote" if s.texts else "refer")

                keys = ["question", "librarian", "reply", "topic", "contact", "response"]
                parent = StateGraph(TypedDict("Desk", dict.fromkeys(keys, str))).add_sequence([
                    ("before", lambda s: {"topic": s["question"], "contact": s["librarian"]}),
                    ("enquire", child.compile()),
                    ("after", lambda s: {"reply": s["response"]}),
                ])
                front_desk = parent.add_edge(START, "before").compile()
            """,
        },
        wrong={
            "get": (
                "silent-default",
                edit(GUARD, "if False:", PASS, "", "state['contact']", "state.get('contact', 'us')"),
            ),
            "passed, and get": (
                "silent-default",
                edit(GUARD, "if False:", "state['contact']", "state.get('contact', 'us')"),
            ),
            "not declared": (
                "too-narrow",
                edit(
                    GUARD, "if False:", "    contact: str\n", "", "    texts:", "    contact: str\n    texts:"
                ),
            ),
            "not passed": ("not-passed:contact", edit(GUARD, "if False:", PASS, "")),
            "not passed, with a guard": ("not-passed:contact", edit(PASS, "")),
            "no schema": ("too-wide", edit(", input_schema=EnquiryInput", "")),
            "no guard": ("fails-late", edit(GUARD, "if False:")),
            "vague": ("vague-error", edit("enquirer needs a contact", "bad input")),
            "default in the wrapper": (
                "silent-default",
                edit('state["librarian"]', 'state.get("librarian", "us")'),
            ),
            "None for a name": ("silent-default", edit('state["librarian"]', 'state.get("librarian")')),
            "the first name only": (
                "wrong-value:reply",
                edit('state["librarian"]', 'state["librarian"].split()[0]'),
            ),
        },
        canned=edit('result["response"]', '"Nothing on owls. Ask Imani."'),
    ),
    "undead-messages": Answers(
        right={
            "Overwrite": edit(
                f'    return {{"messages": [{CLEAR}]}}',
                '    from langgraph.types import Overwrite\n    return {"messages": Overwrite([*rules, *kept])}',
            ),
            "rules put back afterwards": edit(
                "messages[len(rules) :]", "messages", "*kept", "*(m for m in kept if m not in rules)"
            ),
        },
        wrong={
            "only wrapped": ("still-there", edit(CLEAR, "*kept")),
            "prompt trimmed": (
                "still-there",
                edit(
                    "[compact, respond]",
                    '[("compact", compactor), respond]',
                    'invoke(state["messages"])',
                    'invoke(state["messages"][-4:])',
                ),
            ),
            "removed by id": (
                "wrong-order",
                edit(CLEAR, "*[RemoveMessage(id=m.id) for m in messages if m not in rules + kept], *kept"),
            ),
            "rules twice": ("still-there", edit("messages[len(rules) :]", "messages")),
            "every system message is a rule": (
                "still-there",
                edit(
                    RULES,
                    '[m for m in messages if m.type == "system"]',
                    "messages[len(rules) :]",
                    "[m for m in messages if m not in rules]",
                ),
            ),
            "rules lost at the threshold": (
                "rules-lost",
                edit("messages[len(rules) :]", "messages", "*rules,", "*rules * (len(messages) > 7),"),
            ),
            "two opening rules": (
                "still-there",
                edit(
                    RULES, 'list(__import__("itertools").takewhile(lambda m: m.type == "system", messages))'
                ),
            ),
            "rules forgotten": ("rules-lost", edit(RULES, "[]")),
            "first message always kept": ("still-there", edit(RULES, "messages[:1]")),
            "no compactor": (
                "not-a-subgraph",
                edit('compactor.invoke({"messages": messages[len(rules) :]})["messages"]', "messages[-3:]"),
            ),
            "cut before compacting": ("not-sent", edit("messages[len(rules) :]", "messages[-7:]")),
            "equal texts merged": ("repeats-dropped", edit("*kept", "*{m.text: m for m in kept}.values()")),
            "the rules as text": ("rules-lost", edit("*rules,", "*(m.text for m in rules),")),
        },
        canned=edit('model.invoke(state["messages"])', 'AIMessage("Feed it flour and water.")'),
    ),
}
