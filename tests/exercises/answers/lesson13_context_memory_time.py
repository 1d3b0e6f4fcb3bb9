from tests.exercises.answers import Answers, edit

NAMESPACE = '("topics", runtime.context.user_id)'
PUT = 'runtime.store.put(namespace, state["topic"], {"asked": True})'
KEYS = "item.key for item in"
HAS_DECISION = 'if pause.value["topic"] in decisions'
WAITING = 'sorted(pause.value["topic"] for pause in graph.get_state(config).interrupts)'
MOMENT = 'past.next == ("write_section",) and len(past.values["sections"]) == keep'
OLD_NODE = 'builder.add_node("approve", approve).add_edge("approve", "publish")'

ANSWERS = {
    "own-history": Answers(
        right={
            "one item for each user": """
                class HistoryState(TypedDict):
                    topic: str
                    earlier: list[str]

                def build_historian(store):
                    def remember(state, runtime):
                        user = runtime.context["user_id"]
                        item = store.get(("history",), user)
                        earlier = item.value["topics"] if item else []
                        store.put(("history",), user, {"topics": sorted({*earlier, state["topic"]})})
                        return {"earlier": earlier}

                    child = StateGraph(HistoryState).add_node(remember).add_edge(START, "remember")
                    return parent_of(child.compile(), HistoryState).compile()
            """,
            "with a saver": edit(
                "compile(store=store)", "compile(store=store, checkpointer=InMemorySaver())"
            ),
        },
        wrong={
            "one namespace": ("users-mixed", edit(NAMESPACE, '("topics",)')),
            "searches above the user": ("users-mixed", edit("search(namespace", "search(namespace[:1]")),
            "no limit": ("search-cut", edit(", limit=100", "")),
            "trimmed topics": (
                "items-lost",
                edit('namespace, state["topic"]', 'namespace, state["topic"].strip()'),
            ),
            "a small limit": ("search-cut", edit("limit=100", "limit=19")),
            "an item for each call": (
                "doubled",
                edit(
                    KEYS,
                    'item.value["t"] for item in',
                    PUT,
                    'runtime.store.put(namespace, str(len(earlier)), {"t": state["topic"]})',
                ),
            ),
            "no schema": ("no-context-schema", edit(", context_schema=Reader", "")),
            "no store": ("store-unused", edit("store=store", "")),
            "a new store": ("store-unused", edit("store=store", "store=InMemoryStore()")),
            "saves first": ("saved-first", edit("    earlier = ", f"    {PUT}\n    earlier = ")),
            "unsorted": ("wrong-order", edit("sorted(", "list(")),
            "hides a repeat": (
                "items-lost",
                edit("limit=100))", 'limit=100) if item.key != state["topic"])'),
            ),
            "one key": (
                "items-lost",
                edit(
                    KEYS,
                    'item.value["t"] for item in',
                    PUT,
                    'runtime.store.put(namespace, "k", {"t": state["topic"]})',
                ),
            ),
        },
        canned=edit('{"earlier": earlier}', '{"earlier": ["sleep"]}'),
    ),
    "answer-pauses": Answers(
        right={
            "always resumes": edit("if answers:", "if True:"),
            "one at a time": """
                def answer_pauses(graph, config, decisions):
                    for pause in graph.get_state(config).interrupts:
                        topic = pause.value["topic"]
                        if topic in decisions:
                            graph.invoke(Command(resume={pause.id: decisions[topic]}), config)
                    return sorted(p.value["topic"] for p in graph.get_state(config).interrupts)
            """,
        },
        wrong={
            "by topic": ("not-by-id", edit("resume=answers", "resume=decisions")),
            "skips a refusal": (
                "false-skipped",
                edit(HAS_DECISION, 'if decisions.get(pause.value["topic"])'),
            ),
            "refuses the rest": (
                "answer-invented",
                edit(
                    HAS_DECISION,
                    "",
                    'decisions[pause.value["topic"]]',
                    'decisions.get(pause.value["topic"], False)',
                ),
            ),
            "needs every decision": ("missing-key", edit(HAS_DECISION, "")),
            "one pause for each topic": (
                "repeats-dropped",
                edit(
                    "in graph.get_state(config).interrupts\n",
                    'in {p.value["topic"]: p for p in graph.get_state(config).interrupts}.values()\n',
                ),
            ),
            "unsorted": ("wrong-order", edit("sorted(", "list(")),
            "misses a new pause": (
                "wrong-value",
                edit(WAITING, f"[t for t in {WAITING} if t not in decisions]"),
            ),
            "sorted without case": ("wrong-order", edit(WAITING, f"sorted({WAITING}, key=str.lower)")),
            "a set": ("repeats-dropped", edit(WAITING, f"sorted(set({WAITING}))")),
        },
        canned=edit(WAITING, '["honeybees", "sourdough"]'),
    ),
    "search-once": Answers(
        right={
            "all searches first": edit(
                'for topic in state["topics"]:\n        title = first_title(topic).result()',
                'for future in [first_title(topic) for topic in state["topics"]]:\n        title = future.result()',
            ),
            "two nodes": """
                class ReviewState(TypedDict):
                    topics: list[str]
                    kept: list[str]

                class Found(ReviewState):
                    titles: list[str]

                def find(state):
                    return {"titles": [found[0].title for found in map(search_library, state["topics"]) if found]}

                def ask(state):
                    return {"kept": [title for title in state["titles"] if interrupt(title)]}

                def build_reviewer(saver):
                    child = StateGraph(Found).add_sequence([find, ask]).add_edge(START, "find").compile()
                    return parent_of(child, ReviewState).compile(checkpointer=saver)
            """,
        },
        wrong={
            "no result": ("future-not-read", edit(".result()", "")),
            "a cache": (
                "outside-saver",
                edit("@task", "import functools\n@functools.cache", ".result()", ""),
            ),
            "saved by place, for all threads": (
                "outside-saver",
                edit(
                    "@task",
                    "import functools\n@functools.cache",
                    "def first_title(topic)",
                    "def first_title(place, topic)",
                    'for topic in state["topics"]',
                    'for place, topic in enumerate(state["topics"])',
                    "first_title(topic).result()",
                    "first_title(place, topic)",
                    "def build_reviewer(saver):",
                    "def build_reviewer(saver):\n    first_title.cache_clear()",
                ),
            ),
            "the pause inside the task": (
                "repeated-on-resume",
                edit(
                    'documents[0].title if documents else ""',
                    'documents[0].title if documents and interrupt(documents[0].title) else ""',
                    "if title and interrupt(title)",
                    "if title",
                ),
            ),
            "keeps a refusal": (
                "wrong-value:kept",
                edit("interrupt(title):", "interrupt(title) is not None:"),
            ),
            "keeps a title once": (
                "repeats-dropped",
                edit('{"kept": kept}', '{"kept": list(dict.fromkeys(kept))}'),
            ),
            "asks about nothing": ("wrong-question", edit("title and interrupt", "interrupt")),
        },
        canned=edit('{"kept": kept}', '{"kept": ["Sleep and memory"]}'),
    ),
    "fork-inside": Answers(
        right={
            "by position": """
                def change_tone(graph, config, keep, tone):
                    oldest_first = child_history(graph, config)[::-1]
                    graph.invoke(None, graph.update_state(oldest_first[keep + 2].config, {"tone": tone}))
                    return graph.get_state(config).values["sections"]
            """,
            "by namespace": edit(
                "child_history(graph, config)",
                'graph.get_state_history({"configurable": {**config["configurable"], "checkpoint_ns": "child"}})',
            ),
        },
        wrong={
            "a replay": ("not-forked", edit("None, forked", "None, moment.config")),
            "the newest snapshot": ("not-forked", edit(MOMENT, "True")),
            "written by hand": (
                "not-forked",
                edit(
                    'graph.invoke(None, forked)["sections"]',
                    'moment.values["sections"] + [f"{h} ({tone})" for h in moment.values["headings"][keep:]]',
                ),
            ),
            "one too late": ("wrong-checkpoint", edit("== keep", "== keep + 1")),
            "from the end": (
                "wrong-checkpoint",
                edit("moment.config", "child_history(graph, config)[3 - keep].config"),
            ),
            "a new run": ("wrong-checkpoint", edit("None, forked", '{"tone": tone}, config')),
            "the whole state": ("wrong-shape", edit('forked)["sections"]', "forked)")),
        },
        canned=edit('{"tone": tone}', '{"tone": "simple"}'),
    ),
    "safe-upgrade": Answers(
        right={
            "the old node writes the label": edit(
                'add_node("approve", approve)',
                'add_node("approve", lambda state: {**approve(state), "label": "GENERAL"})',
                'state.get("label", "GENERAL")',
                'state["label"]',
            ),
            "a command": edit(
                OLD_NODE,
                'builder.add_node("approve", lambda state: Command(update=approve(state), goto="publish"))',
            ),
        },
        wrong={
            "renamed": ("old-node-gone", edit(OLD_NODE, "pass")),
            "shows the topic": (
                "wrong-question",
                edit(
                    '("editor_review", approve)',
                    '("editor_review", lambda state: {"approved": interrupt(state["topic"])})',
                ),
            ),
            "no edge": ("missing-step", edit('.add_edge("approve", "publish")', "")),
            "no default": ("no-default", edit('state.get("label", "GENERAL")', 'state["label"]')),
            "reviewed again": ("asked-again", edit('"approve", "publish"', '"approve", "editor_review"')),
            "always approved": (
                "wrong-value:outcome",
                edit('add_node("approve", approve)', 'add_node("approve", lambda state: {"approved": True})'),
            ),
        },
        canned=edit('state.get("label", "GENERAL")', '"SLEEP"'),
    ),
}
