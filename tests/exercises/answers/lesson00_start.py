from tests.exercises.answers import Answers, edit

LOG = "Annotated[list[str], operator.add]"
LIMIT = 'state["tries"] >= state["max_tries"]'
ROUTER = 'retry_builder.add_conditional_edges("attempt", after_attempt)'
COUNT = 'state.get("tries", 0) + 1'

ANSWERS = {
    "two-steps": Answers(
        right={
            "a plain dict as the state": """
                def carrying(node):
                    return lambda state: state | (update := node(state)) | {"log": state["log"] + update["log"]}

                def tally(state):
                    return {"total": len(state["titles"]), "log": ["tally"]}

                def fetch(state):
                    return {"titles": [d.title for d in search_library(state["question"])], "log": ["fetch"]}

                steps = [("fetch", carrying(fetch)), ("tally", carrying(tally))]
                counter = StateGraph(dict).add_sequence(steps).add_edge(START, "fetch").compile()
            """,
            "no reducer, whole lists": edit(
                LOG,
                "list[str]",
                '["fetch"]',
                'state["log"] + ["fetch"]',
                '["tally"]',
                'state["log"] + ["tally"]',
            ),
            "pydantic, async, add_sequence": """
                from pydantic import BaseModel

                class Count(BaseModel):
                    question: str
                    titles: list[str] = []
                    total: int = 0
                    log: Annotated[list[str], lambda old, new: old + new] = []

                async def fetch(state):
                    return {"titles": [d.title for d in search_library(state.question)], "log": ["fetch"]}

                def tally(state):
                    return {"total": len(state.titles), "log": ["tally"]}

                counter = StateGraph(Count).add_sequence([fetch, tally]).set_entry_point("fetch").compile()
            """,
        },
        wrong={
            "equal titles count once": (
                "wrong-value:total",
                edit('len(state["titles"])', 'len(set(state["titles"]))'),
            ),
            "no tally for no titles": (
                "missing-step",
                edit(
                    'add_edge("fetch", "tally")',
                    'add_conditional_edges("fetch", lambda s: "tally" if s["titles"] else END)',
                ),
            ),
            "a reducer that merges": (
                "repeats-dropped",
                edit("operator.add", "lambda a, b: a + [e for e in b if e not in a]"),
            ),
            "the last ten entries": ("items-lost", edit("operator.add", "lambda a, b: (a + b)[-10:]")),
            "a reducer that sorts": ("wrong-order", edit("operator.add", "lambda a, b: sorted(a + b)")),
            "a reducer that prepends": ("wrong-order", edit("operator.add", "lambda a, b: b + a")),
            "no brackets": ("not-compiled", edit("count_builder.compile()", "count_builder.compile")),
            "a misspelt key": ("missing-result", edit('{"total"', '{"totals"')),
            "reversed": (
                "wrong-order",
                edit(
                    *('(START, "fetch")', '(START, "tally")'),
                    *('("fetch", "tally")', '("tally", "fetch")'),
                    *('("tally", END)', '("fetch", END)'),
                ),
            ),
            "both from START": ("side-by-side", edit('("fetch", "tally")', '(START, "tally")')),
            "edge missing": ("missing-step", edit('count_builder.add_edge("fetch", "tally")', "")),
            "no reducer": ("overwritten", edit(LOG, "list[str]")),
            "reducer and whole list": ("doubled", edit('["tally"]', 'state["log"] + ["tally"]')),
            "a bare entry": ("not-a-list", edit('["tally"]', '"tally"')),
            "no entry": ("wrong-value:log", edit(', "log": ["tally"]', "")),
            "total not declared": ("missing-result", edit("    total: int\n", "")),
            "counts the log": ("wrong-value:total", edit('len(state["titles"])', 'len(state["log"])')),
            "not compiled": ("not-compiled", edit("count_builder.compile()", "count_builder")),
        },
        canned=edit('len(state["titles"])', "3"),
    ),
    "loop-until": Answers(
        right={
            "equality as the test": edit(">=", "=="),
            "a summing reducer": edit(
                "    tries: int", "    tries: Annotated[int, operator.add]", COUNT, "1"
            ),
            "a node that sets the counter": edit(
                COUNT,
                'state["tries"] + 1',
                'add_edge(START, "attempt")',
                'add_node("reset", lambda state: {"tries": 0}).add_edge(START, "reset").add_edge("reset", "attempt")',
            ),
            "Command": edit(
                ROUTER,
                "",
                'add_node("attempt", attempt)',
                'add_node("attempt", lambda s: Command(update=(u := attempt(s)), goto=after_attempt(s | u)))',
                "def attempt",
                "from langgraph.types import Command\ndef attempt",
            ),
        },
        wrong={
            "a tidied query": ("wrong-searches", edit('state["query"]', 'state["query"].lower()')),
            "twenty at most": ("wrong-cap", edit(LIMIT, 'state["tries"] >= min(20, state["max_tries"])')),
            "always a second try": ("wrong-cap", edit(LIMIT, 'state["tries"] >= max(2, state["max_tries"])')),
            "one hit is not enough": (
                "does-not-stop",
                edit('if state["hits"] or', 'if len(state["hits"]) > 1 or'),
            ),
            "a last hit thrown away": (
                "wrong-value:hits",
                edit(
                    '(state["query"])',
                    '(state["query"])[: 9 * (state.get("tries", 0) + 1 < state["max_tries"])]',
                ),
            ),
            "one too many": ("wrong-cap", edit(">=", ">")),
            "starts at one": ("wrong-cap", edit('"tries", 0', '"tries", 1')),
            "fixed limit": ("wrong-cap", edit('state["max_tries"]', "3")),
            "counts from -1": ("wrong-value:tries", edit('"tries", 0', '"tries", -1', LIMIT, LIMIT + " - 1")),
            "no first value": ("missing-key", edit(COUNT, 'state["tries"] + 1')),
            "never counts": ("runaway", edit(COUNT, "1")),
            "ignores hits": ("does-not-stop", edit('state["hits"] or ', "")),
            "no loop": ("no-loop", edit(ROUTER, 'retry_builder.add_edge("attempt", "report")')),
            "plain edge too": ("edge-beside-router", edit(ROUTER, ROUTER + '.add_edge("attempt", "report")')),
            "no way on": ("missing-step", edit(ROUTER, "")),
            "searches twice": (
                "loop-in-node",
                edit(
                    'search_library(state["query"])',
                    'search_library(state["query"]) or search_library(state["query"])',
                ),
            ),
            "fixed query": ("wrong-searches", edit('state["query"]', '"unicorns"')),
            "the state as the query": ("wrong-searches", edit('state["query"]', "str(state)")),
            "first hit only": ("wrong-value:hits", edit('(state["query"])', '(state["query"])[:1]')),
            "own report": (
                "wrong-value:outcome",
                edit('"report", report', '"report", lambda s: {"outcome": "ok"}'),
            ),
        },
        canned=edit('search_library(state["query"])', "[]", COUNT, "3"),
    ),
}
