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
            "listed is present": ("tone-not-there", edit('{"topic"}', '{"topic", "tone"}')),
            "input skips the parent": ("outline-not-there", edit('{"topic"}', '{"topic", "outline"}')),
            "no echo": ("topic-left-out", edit('{"topic", "outline", "draft"}', '{"outline", "draft"}')),
            "audience lost": ("audience-left-out", edit('"audience", ', "")),
            "slip": ("not-a-key", edit('"audience"', '"audiance"')),
            "a count": ("not-a-set", edit('{"topic"}', "1")),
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
            "mounted": ("nothing-in", edit("add_node(clean)", 'add_node("clean", cleaner)')),
            "way back only": ("nothing-in", edit(INVOKE, "cleaner.invoke(state)")),
            "way in only": ("one-way", edit(UPDATE, "result")),
            "half-finished text": ("wrong-text", edit("output_text", "bare_text")),
            "the count itself": ("wrong-flag", edit(" > 0", "")),
            "off by one": ("wrong-flag", edit("> 0", "> 1")),
            "always true": ("wrong-flag", edit("> 0", ">= 0")),
            "misread result": ("missing-key", edit('result["output_text"]', 'result["clean_data"]')),
            "no child": ("child-not-run", edit(INVOKE, '{"output_text": "", "tags_removed": 0}')),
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
            "child leaks": ("child-keys-leak", edit('"answer":', '**result, "answer":')),
            "parent leaks": ("parent-keys-leak", edit('{"query"', '{**state, "query"')),
            "oldest question": ("wrong-query", edit("[-1]", "[0]")),
            "popped": ("argument-changed", edit("[-1]", ".pop()")),
            "flipped": ("wrong-limit", edit("if state", "if not state")),
            "nothing found": ("wrong-answer", edit(' or "Nothing found."', "")),
            "whole items": ("wrong-citations", edit('item["id"]', "item")),
            "a pair": ("not-a-dict", edit('"limit": 1 if state["hurried"] else 3}', "}, 3")),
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
            "output only": ("scratch-enters", edit("input_schema=CheckerInput, ", "")),
            "input only": ("scratch-overwrites", edit(", output_schema=CheckerOutput", "")),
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
            "whole result": ("still-doubled", edit(TAIL, 'result["log"]')),
            "fixed cut": ("still-doubled", edit(TAIL, 'result["log"][1:]')),
            "filtered": (
                "repeats-dropped",
                edit(TAIL, '[e for e in result["log"] if e not in state["log"]]'),
            ),
            "deduplicated": ("repeats-dropped", logbook_with("lambda a, b: list(dict.fromkeys(a + b))")),
            "prefix": ("repeats-dropped", logbook_with("lambda a, b: b if b[: len(a)] == a else a + b")),
            "last entry": ("entries-lost", edit(TAIL, 'result["log"][-1:]')),
            "nested": ("nested-log", edit(TAIL, f"[{TAIL}]")),
            "log kept out": ("history-hidden", edit(TAIL, 'result["log"]', ', "log": state["log"]', "")),
            "every topic counted": (
                "wrong-count",
                edit('result["times_searched"]', 'sum(e.startswith("search") for e in result["log"])'),
            ),
            "count forgotten": ("missing-result", edit(', "times_searched": result["times_searched"]', "")),
        },
        canned=edit(TAIL, '["search sourdough"]'),
    ),
}
