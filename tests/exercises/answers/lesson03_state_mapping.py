from tests.exercises.answers import Answers, edit

INVOKE = 'cleaner.invoke({"input_text": state["raw_data"]})'
UPDATE = '{"clean_data": result["output_text"], "was_html": result["tags_removed"] > 0}'
TAIL = 'result["log"][len(state["log"]) :]'


def logbook_with(reducer):
    return f"""
        class LogState(SurveyState):
            log: Annotated[list[str], {reducer}]

        steps = [open_log, ("survey", surveyor), close_log]
        logbook = StateGraph(LogState).add_sequence(steps).add_edge(START, "open_log").compile()
    """


ANSWERS = {
    "who-sees-what": Answers(
        right={
            "lists and text": edit('{"topic"}', '"topic"', '{"topic", "outline"}', '["outline", "Topic"]'),
            "read from a real run": """
                run = trace(editor, COMMISSION)
                prediction = {
                    "make_outline receives": run.visits("write", "make_outline")[0].input,
                    "write_draft receives": run.visits("write", "write_draft")[0].input,
                    "writer returns": run.boundaries[0].came_back,
                    "editor returns": run.output,
                }
            """,
        },
        wrong={
            "listed is present": ("wrong-choice:tone", edit('{"topic"}', '{"topic", "tone"}')),
            "input skips the parent": ("wrong-choice:outline", edit('{"topic"}', '{"topic", "outline"}')),
            "no echo": ("wrong-choice:topic", edit('{"topic", "outline", "draft"}', '{"outline", "draft"}')),
            "audience lost": ("wrong-choice:audience", edit('"audience", ', "")),
            "slip": ("not-a-choice", edit('"audience"', '"audiance"')),
            "a count": ("wrong-shape", edit('{"topic"}', "1")),
        },
    ),
    "wrapper": Answers(
        right={
            "async": edit("def clean", "async def clean", "cleaner.invoke", "await cleaner.ainvoke"),
            "pydantic parent": """
                from pydantic import BaseModel

                class Page(BaseModel):
                    raw_data: str
                    clean_data: str = ""
                    was_html: bool = False

                def clean(page):
                    out = cleaner.invoke({"input_text": page.raw_data})
                    return {"clean_data": out["output_text"], "was_html": bool(out["tags_removed"])}

                intake = StateGraph(Page).add_node(clean).set_entry_point("clean").compile()
            """,
        },
        wrong={
            "any change counts as html": (
                "wrong-value:was_html",
                edit('result["tags_removed"] > 0', 'result["output_text"] != state["raw_data"]'),
            ),
            "brackets count as html": (
                "wrong-value:was_html",
                edit('result["tags_removed"] > 0', '{"<", ">"} <= set(state["raw_data"])'),
            ),
            "the page when no text is left": (
                "wrong-value:clean_data",
                edit('result["output_text"]', 'result["output_text"] or state["raw_data"]'),
            ),
            "a misspelt flag": ("missing-result", edit('"was_html"', '"is_html"')),
            "no brackets": ("not-compiled", edit(".compile()", ".compile")),
            "a builder invoked": ("not-compiled", edit("cleaner.invoke", "cleaner.builder.invoke")),
            "mounted": ("names-differ", edit("add_node(clean)", 'add_node("clean", cleaner)')),
            "way back only": ("not-passed:input_text", edit(INVOKE, "cleaner.invoke(state)")),
            "way in only": ("one-way", edit(UPDATE, "result")),
            "half-finished text": ("wrong-value:clean_data", edit("output_text", "bare_text")),
            "the count itself": ("wrong-value:was_html", edit(" > 0", "")),
            "off by one": ("wrong-value:was_html", edit("> 0", "> 1")),
            "always true": ("wrong-value:was_html", edit("> 0", ">= 0")),
            "misread result": ("missing-key", edit('result["output_text"]', 'result["clean_data"]')),
            "no child": ("not-a-subgraph", edit(INVOKE, '{"output_text": "", "tags_removed": 0}')),
        },
        canned=edit('result["output_text"]', '"Bees dance"'),
    ),
    "both-ways": Answers(
        right={
            "typed": edit(
                '{"query": state["questions"][-1], "limit": 1 if state["hurried"] else 3}',
                'FinderState(query=state["questions"][-1], limit=3 - 2 * state.get("hurried", False))',
            ),
            "early return": edit(
                "def from_finder(result):",
                'def from_finder(result):\n    if not result["found"]:\n'
                '        return dict(citations=[], answer="Nothing found.")',
            ),
        },
        wrong={
            "a misspelt key": ("missing-key", edit('"questions"', '"question"')),
            "equal ids cited once": (
                "repeats-dropped",
                edit(
                    '[item["id"] for item in result["found"]]',
                    'list({item["id"]: 1 for item in result["found"]})',
                ),
            ),
            "equal texts joined once": (
                "repeats-dropped",
                edit(
                    'item["text"] for item in result["found"]',
                    '{item["text"]: 1 for item in result["found"]}',
                ),
            ),
            "a long question cut": ("wrong-value:query", edit("[-1]", "[-1][:200]")),
            "the question tidied": ("wrong-value:query", edit("[-1]", "[-1].strip()")),
            "no dict when nothing is found": (
                "wrong-shape",
                edit(
                    "def from_finder(result):",
                    'def from_finder(result):\n    if not result["found"]:\n        return None',
                ),
            ),
            "child leaks": ("keys-leak", edit('"answer":', '**result, "answer":')),
            "parent leaks": ("keys-leak", edit('{"query"', '{**state, "query"')),
            "oldest question": ("wrong-value:query", edit("[-1]", "[0]")),
            "popped": ("argument-changed", edit("[-1]", ".pop()")),
            "flipped": ("wrong-value:limit", edit("if state", "if not state")),
            "nothing found": ("wrong-value:answer", edit(' or "Nothing found."', "")),
            "whole items": ("wrong-value:citations", edit('item["id"]', "item")),
            "a pair": ("wrong-shape", edit('"limit": 1 if state["hurried"] else 3}', "}, 3")),
        },
        canned=edit('state["questions"][-1]', '"What is sourdough?"'),
    ),
    "narrow-interface": Answers(
        right={
            "pydantic": edit(
                "class CheckerInput",
                "from pydantic import BaseModel\nclass CheckerInput",
                "TypedDict",
                "BaseModel",
            ),
            "a narrow graph around the wide one": edit(
                "[collect_evidence, weigh]", '[("ask", wide_checker)]', '"collect_evidence"', '"ask"'
            ),
            "dataclasses": edit(
                "class CheckerInput(TypedDict)",
                "from dataclasses import dataclass\n@dataclass\nclass CheckerInput",
                "class CheckerOutput(TypedDict)",
                "@dataclass\nclass CheckerOutput",
            ),
        },
        wrong={
            "output only": ("scratch-enters", edit("input_schema=CheckerInput,", "")),
            "input only": ("scratch-overwrites", edit("output_schema=CheckerOutput,", "")),
            "status returned": ("scratch-overwrites", edit("verdict: str", "verdict: str\n    status: str")),
            "needed left out": ("too-narrow", edit("    needed: int\n", "")),
            "input echoed": ("too-wide", edit("CheckerOutput(TypedDict)", "CheckerOutput(CheckerInput)")),
            "verdict misspelt": ("missing-result", edit("verdict: str", "result: str")),
        },
        canned=edit("weigh]", '("weigh", lambda state: {"verdict": "unsupported"})]'),
    ),
    "doubled-list": Answers(
        right={
            "overwrite": edit(
                TAIL,
                'Overwrite(result["log"])',
                "def survey",
                "from langgraph.types import Overwrite\ndef survey",
            ),
            "plain key in the parent": """
                class LogState(TypedDict):
                    topic: str
                    log: list[str]
                    times_searched: int

                def writes(entry):
                    return lambda state: {"log": [*state.get("log", []), entry]}

                steps = [("open_log", writes("start")), ("survey", surveyor), ("close_log", writes("done"))]
                logbook = StateGraph(LogState).add_sequence(steps).add_edge(START, "open_log").compile()
            """,
        },
        wrong={
            "longer topics counted": (
                "wrong-value:times_searched",
                edit('result["times_searched"]', 'sum(state["topic"] in e for e in result["log"])'),
            ),
            "the log kept out, and a miscount in the wrapper": (
                "wrong-value:times_searched",
                edit(
                    *(TAIL, 'result["log"]', ', "log": state["log"]', ""),
                    *('result["times_searched"]', '1 + sum(state["topic"] in e for e in state["log"])'),
                ),
            ),
            "the topic in small letters": (
                "wrong-value:log",
                edit('state["topic"]', 'state["topic"].lower()'),
            ),
            "cut at the first search": (
                "doubled",
                edit('len(state["log"])', """result["log"].index(f"search {state['topic']}")"""),
            ),
            "whole result": ("doubled", edit(TAIL, 'result["log"]')),
            "fixed cut": ("doubled", edit(TAIL, 'result["log"][1:]')),
            "filtered": (
                "repeats-dropped",
                edit(TAIL, '[e for e in result["log"] if e not in state["log"]]'),
            ),
            "deduplicated": ("repeats-dropped", logbook_with("lambda a, b: list(dict.fromkeys(a + b))")),
            "prefix": ("repeats-dropped", logbook_with("lambda a, b: b if b[: len(a)] == a else a + b")),
            "last entry": ("items-lost", edit(TAIL, 'result["log"][-1:]')),
            "sorted": ("wrong-order", edit(TAIL, f"sorted({TAIL})")),
            "nested": ("nested-list", edit(TAIL, f"[{TAIL}]")),
            "log kept out": ("history-hidden", edit(TAIL, 'result["log"]', ', "log": state["log"]', "")),
            "every topic counted": (
                "wrong-value:times_searched",
                edit('result["times_searched"]', 'sum(e.startswith("search") for e in result["log"])'),
            ),
            "count forgotten": ("missing-result", edit(', "times_searched": result["times_searched"]', "")),
        },
        canned=edit(TAIL, '["search sourdough"]'),
    ),
}
