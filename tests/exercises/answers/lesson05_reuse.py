from tests.exercises.answers import Answers, edit

COUNTS = 'Counter(word for text in state["texts"] for word in set(long_words(text)))'
SECOND_USE = '[split_comments, ("analyse", theme_finder)]'
PREVIEW = 'result["summary"] + ("..." if result["cut"] else "")'
WRAPPER = "def make_preview"
SOURCES = 'finder.invoke({"question": state["question"]})["sources"]'
STEPS = "[research, respond]"


def rebuilt(before, schemas="input_schema=ShortenInput, output_schema=ShortenOutput"):
    """The solution, after code that builds `shortener` anew."""
    return edit(
        WRAPPER,
        f"{before}\nagain = StateGraph(ShortenState, {schemas}).add_sequence([to_words, keep_first])\n"
        f'shortener = again.add_edge(START, "to_words").compile()\n{WRAPPER}',
    )


ANSWERS = {
    "two-agents": Answers(
        right={
            "wrapped": edit(
                SECOND_USE,
                '[split_comments, ("analyse", lambda s: theme_finder.invoke({"texts": s["texts"]}))]',
            ),
            "named for tracing": edit("theme_finder)]", 'theme_finder.with_config(run_name="themes"))]'),
            "no schemas": edit(", input_schema=Texts, output_schema=Themes", ""),
            "another first node": edit(
                "[gather,", '[("fetch", gather),', '(START, "gather")', '(START, "fetch")'
            ),
        },
        wrong={
            "compiled again": (
                "a-copy",
                edit(SECOND_USE, '[split_comments, ("analyse", theme_builder.compile())]'),
            ),
            "a function": (
                "not-a-subgraph",
                edit(SECOND_USE, '[split_comments, ("analyse", lambda s: pick_themes(count_words(s)))]'),
            ),
            "a default argument": (
                "carried-over",
                edit(
                    "def count_words(state):",
                    f"def count_words(state, seen=Counter()):\n    seen.update({COUNTS})",
                    f"counts = {COUNTS}",
                    "counts = seen",
                ),
            ),
            "a memory": (
                "carried-over",
                edit("theme_builder.compile()", "theme_builder.compile(checkpointer=True)"),
            ),
            "repeats in one text": ("repeats-counted", edit("set(long_words(text))", "long_words(text)")),
            "three texts": ("wrong-value:themes", edit(">= 2", "> 2")),
            "exactly two": ("wrong-value:themes", edit(">= 2", "== 2")),
            "backwards": ("wrong-order", edit(">= 2)", ">= 2)[::-1]")),
            "no key for the result": (
                "missing-result",
                edit("AgentState(Texts, Themes)", "AgentState(Texts)"),
            ),
            "equal texts as one": ("repeats-dropped", edit('in state["texts"]', 'in set(state["texts"])')),
            "ten at most": ("wrong-value:themes", edit(">= 2)", ">= 2)[:10]")),
        },
        canned=edit('sorted(word for word, count in state["counts"].items() if count >= 2)', '["tidal"]'),
    ),
    "second-caller": Answers(
        right={
            "the channel in any case": edit('state["channel"] ==', 'state["channel"].lower() =='),
            "async": edit(WRAPPER, f"async {WRAPPER}", "shortener.invoke", "await shortener.ainvoke"),
            "mounted in an adapter": edit(
                WRAPPER,
                'adapter = StateGraph(ShortenState).add_node("inner", shortener).add_edge(START, "inner").compile()\n'
                + WRAPPER,
                "shortener.invoke",
                "adapter.invoke",
            ),
            "mounted between two steps": """
                class Ticket(TypedDict):
                    subject: str
                    comments: list
                    channel: str
                    summary: str
                    preview: str

                class Work(Ticket, ShortenInput, ShortenOutput):
                    kept: str

                def before(state):
                    text = state["subject"] + (": " + state["comments"][-1] if state["comments"] else "")
                    return {"text": text, "limit": {"sms": 5}.get(state["channel"], 12), "kept": state["summary"]}

                def after(state):
                    return {"preview": state["summary"] + "..." * state["cut"], "summary": state["kept"]}

                desk = StateGraph(Work, input_schema=Ticket, output_schema=Ticket)
                desk.add_sequence([before, ("make_preview", shortener), after])
                helpdesk = desk.add_edge(START, "before").compile()
            """,
        },
        wrong={
            "child's schema widened": ("child-changed", rebuilt("", "input_schema=ShortenInput")),
            "child adds the dots": (
                "child-changed",
                rebuilt(
                    "def keep_first(state, old=keep_first):\n"
                    '    return {"summary": old(state)["summary"] + "..." * old(state)["cut"], "cut": False}'
                ),
            ),
            "a copy": ("a-copy", edit("shortener.invoke", "shorten_builder.compile().invoke")),
            "whole result returned": ("ticket-changed:summary", edit('{"preview"', '{**result, "preview"')),
            "a comma dropped at the cut": (
                "wrong-value:preview",
                edit('result["summary"] +', 'result["summary"].rstrip(",") +'),
            ),
            "first comment": ("not-passed:text", edit("[-1:]", "[:1]")),
            "only email is long": (
                "not-passed:limit",
                edit('5 if state["channel"] == "sms" else 12', '12 if state["channel"] == "email" else 5'),
            ),
            "always dots": ("wrong-value:preview", edit(PREVIEW, 'result["summary"] + "..."')),
            "no comments": ("empty-input", edit('*state["comments"][-1:]', 'state["comments"][-1]')),
            "any sms": ("not-passed:limit", edit('state["channel"] == "sms"', '"sms" in state["channel"]')),
            "cut by comparing": (
                "wrong-value:preview",
                edit('if result["cut"]', 'if result["summary"] != text'),
            ),
        },
        canned=edit(PREVIEW, '"A year..."'),
    ),
    "swap-module": Answers(
        right={
            "one node": edit(STEPS, '[("research", lambda state: respond({**state, **research(state)}))]'),
            "mounted, the question kept aside": edit(
                "answer: str",
                "answer: str\n        asked: str",
                STEPS,
                '[("keep", lambda s: {"asked": s["question"]}), ("research", finder),'
                ' ("restore", lambda s: {"question": s["asked"]}), respond]',
                '(START, "research")',
                '(START, "keep")',
            ),
        },
        wrong={
            "mounted": ("scratch-overwrites", edit(STEPS, '[("research", finder), respond]')),
            "reads hits": ("uses-internals", edit('})["sources"]', '})["hits"]')),
            "gets hits": ("uses-internals", edit('})["sources"]', '}).get("hits", [])')),
            "picks a node": (
                "uses-internals",
                edit(STEPS, '[("research", finder.builder.nodes["find_hits"].runnable), respond]'),
            ),
            "fixed finder": ("argument-ignored", edit("finder.invoke", "quick_finder.invoke")),
            "global finder": (
                "argument-ignored",
                edit(
                    "finder.invoke",
                    "chosen.invoke",
                    "(finder):",
                    "(finder):\n    global chosen\n    chosen = finder",
                ),
            ),
            "answer stripped": ("wrong-format", edit('["No sources."])])', '["No sources."])]).strip()')),
            "from zero": ("wrong-format", edit('"], 1)', '"])')),
            "nothing for none": ("wrong-format", edit(' or ["No sources."]', "")),
            "a builder": ("not-compiled", edit(".compile()", "")),
            "repeats merged": (
                "repeats-dropped",
                edit('enumerate(state["sources"]', 'enumerate(dict.fromkeys(state["sources"])'),
            ),
            "ten at most": (
                "items-lost",
                edit('enumerate(state["sources"]', 'enumerate(state["sources"][:10]'),
            ),
            "hits if there is nothing else": (
                "uses-internals",
                edit(SOURCES, "(r := " + SOURCES[:-11] + ')["sources"] or r.get("hits", [])'),
            ),
        },
        canned=edit(SOURCES, SOURCES + ' and ["How hives survive winter"]'),
    ),
    "fold-back": Answers(
        right={
            "the same steps, on heading": """
                def on_heading(step, **extra):
                    return lambda state: {"heading": step({"text": state["heading"], **extra})["text"]}

                flat = StateGraph(CardState).add_node("tidy", lambda s: {"heading": " ".join(s["title"].split())})
                flat.add_sequence([("clip", on_heading(clip, width=20)), ("shout", on_heading(shout)), lay_out])
                flat.add_node("untitled", on_heading(untitled)).add_edge("untitled", "lay_out")
                flat.add_conditional_edges("tidy", lambda state: "clip" if state["heading"] else "untitled")
                flat_cards = flat.add_edge(START, "tidy").compile()
            """,
            "one node": edit(
                "[make_heading, lay_out]", '[("make_heading", lambda s: lay_out({**s, **make_heading(s)}))]'
            ),
        },
        wrong={
            "unchanged": ("still-nested", "flat_cards = nested_cards"),
            "one level left": (
                "still-nested",
                edit('title if len(title) <= 20 else title[:19] + "…"', 'fit({"text": title})["text"]'),
            ),
            "text as scratch": (
                "scratch-overwrites",
                edit('{"heading": clipped', '{"text": title, "heading": clipped'),
            ),
            "untitled shouts": ("behaviour-changed:heading", edit("(untitled)", "(UNTITLED)")),
            "one too wide": ("behaviour-changed:heading", edit("[:19]", "[:20]")),
            "clipped at 20": ("behaviour-changed:heading", edit("<= 20", "< 20")),
            "branch before squeeze": ("behaviour-changed:heading", edit("not title", 'not state["title"]')),
            "no space before the dots": ("behaviour-changed:heading", edit("[:19]", "[:19].rstrip()")),
        },
        canned=edit("clipped.upper()", '"HOW HONEYBEES COMMU…"'),
    ),
}
