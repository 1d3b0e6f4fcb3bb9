from tests.exercises.answers import Answers, edit

ASK = 'interrupt(state["choice"]) == "yes"'
BOOK = 'airline.book(state["choice"]["code"])'
NOTIFY = 'airline.notify(state["flight"])'
INPUT = "input if is_new else None"
OPEN = "with SqliteSaver.from_conn_string(path) as saver:"
CONNECT = '__import__("sqlite3").connect(path, check_same_thread=False)'
LISTED = """
    def make_librarian(saver):
        memory = {}

        def pick(state, config):
            seen = memory.setdefault(KEY, [])
            new = [d.title for d in search_library(state["topic"]) if d.title not in seen]
            seen += new[:1]
            return {"suggestion": new[0] if new else "Nothing new."}

        State = TypedDict("State", {"topic": str, "suggestion": str})
        child = StateGraph(State).add_node(pick).add_edge(START, "pick").compile()
        return StateGraph(State).add_node("recommend", child).add_edge(START, "recommend").compile(saver)
"""

ANSWERS = {
    "book-a-flight": Answers(
        right={
            "wrapped": edit(
                'add_node("booking", booking.compile())',
                'add_node("booking", lambda state: booking.compile().invoke(state))',
            ),
            "async, and one state": edit(
                "def reserve", "async def reserve", "StateGraph(MessagesState)", "StateGraph(BookingState)"
            ),
            "a child that remembers": edit("booking.compile()", "booking.compile(checkpointer=True)"),
        },
        wrong={
            "any answer": ("booked-after-refusal", edit(ASK, 'interrupt(state["choice"])')),
            "anything but no": ("booked-after-refusal", edit('== "yes"', '!= "no"')),
            "books first": ("booked-unasked", edit("approved = ", f"{BOOK}\n        approved = ")),
            "dearest": ("wrong-question", edit("min(", "max(")),
            "saver on the child": (
                "saver-unused",
                edit(
                    "compile(checkpointer=saver)", "compile()", "booking.compile()", "booking.compile(saver)"
                ),
            ),
            "child unsaved": ("child-restarted", edit("booking.compile()", "booking.compile(False)")),
            "first message": ("wrong-route", edit('in state["messages"][-1]', 'in state["messages"][0]')),
            "always confirms": ("refusal-confirmed", edit('if state["reference"] else', "if True else")),
            "bare string": ("no-reply", edit("AIMessage(text)", "text")),
            "old reference": (
                "stale-reference",
                edit(
                    "StateGraph(MessagesState)",
                    "StateGraph(BookingState)",
                    "if approved else None",
                    'if approved else state.get("reference")',
                ),
            ),
        },
        canned=edit("{state['reference']}", "REF-LG202"),
    ),
    "book-once": Answers(
        right={
            "lets the pause through": edit(
                "        except ConnectionError:",
                '        except __import__("langgraph.errors").errors.GraphBubbleUp:\n'
                "            raise\n        except Exception:",
            ),
            "mounted, with tasks": """
                from langgraph.func import task

                class Sale(TypedDict):
                    flight: str
                    status: str

                def make_checkout(airline, saver):
                    @task
                    def prepare(code):
                        airline.notify(code)
                        return airline.hold(code)

                    def sell(state):
                        seat = prepare(state["flight"]).result()
                        if interrupt(seat) != "yes":
                            return {"status": "declined"}
                        try:
                            airline.pay(seat)
                        except ConnectionError:
                            return {"status": "failed"}
                        return {"status": "paid"}

                    child = StateGraph(Sale).add_node(sell).add_edge(START, "sell").compile()
                    return StateGraph(Sale).add_node("sale", child).add_edge(START, "sale").compile(saver)
            """,
        },
        wrong={
            "still catches all": ("pause-swallowed", edit("except ConnectionError", "except Exception")),
            "wrapper notifies": ("notified-twice", edit(NOTIFY, "pass", "try:", f"{NOTIFY}\n        try:")),
            "holds beside the pause": (
                "held-twice",
                edit(
                    'return {"seat": airline.hold(state["code"])}',
                    "pass",
                    "        if interrupt",
                    '        state = {"seat": airline.hold(state["code"])}\n        if interrupt',
                ),
            ),
            "a flag": (
                "wrong-calls",
                edit("notify(state):", "notify(state, done=[]):", NOTIFY, f"done or done.append({NOTIFY})"),
            ),
            "catches nothing": ("raised", edit("except ConnectionError", "except KeyError")),
            "any answer": ("paid-after-refusal", edit('!= "yes"', '== "no"')),
            "never pays": ("wrong-payment", edit('airline.pay(state["seat"])', "pass")),
        },
        canned=edit('interrupt(state["seat"])', 'interrupt("SEAT-LG202")'),
    ),
    "peek-and-edit": Answers(
        right={
            "a loop": edit(
                "    for task in snapshot.tasks:\n        if task.interrupts and task.state:\n"
                "            return innermost(task.state)\n",
                "    while below := [t.state for t in snapshot.tasks if t.state and t.name in snapshot.next]:\n"
                "        snapshot = below[0]\n",
            ),
            "streamed": edit(
                'graph.invoke(Command(resume="yes"), config)',
                'list(graph.stream(Command(resume="yes"), config, stream_mode="values"))[-1]',
            ),
        },
        wrong={
            "parent updated": ("child-restarted", edit("paused.config", "config")),
            "one level": ("wrong-level", edit("innermost(task.state)", "task.state")),
            "first task": ("wrong-level", edit("snapshot.tasks", "snapshot.tasks[:1]")),
            "first subgraph": ("wrong-level", edit("task.interrupts and task.state", "task.state")),
            "resumed on the child": (
                "child-restarted",
                edit("graph.update_state", "config = graph.update_state"),
            ),
            "no subgraphs": ("no-snapshot", edit(", subgraphs=True", "")),
            "the snapshot": ("not-values", edit(".values", "")),
            "old id": ("not-resumed", edit('resume="yes"', 'resume={paused.interrupts[0].id: "yes"}')),
            "no answer": ("not-resumed", edit('Command(resume="yes")', "None")),
            "update in the command": (
                "edit-lost",
                edit("graph.update_state(paused.config, changes)", "", '"yes"', '"yes", update=changes'),
            ),
            "nothing returned": ("result-not-returned", edit("return graph.invoke", "graph.invoke")),
        },
        canned=edit("innermost(graph.get_state(config, subgraphs=True)).values", '{"topic": "sourdough"}'),
    ),
    "remember": Answers(
        right={
            "a plain key": edit(
                "Annotated[list[str], operator.add]",
                "list[str]",
                'state["seen"]',
                'state.get("seen", [])',
                "[document.title]",
                '[*state.get("seen", []), document.title]',
            ),
            "wrapped": edit(
                "child.compile(checkpointer=True)",
                "lambda state: child.compile(checkpointer=True).invoke(state)",
            ),
        },
        wrong={
            "default mode": ("forgets", edit("checkpointer=True", "")),
            "its own saver": ("forgets", edit("checkpointer=True", "checkpointer=InMemorySaver()")),
            "parent unsaved": ("saver-unused", edit("checkpointer=saver", "")),
            "in the parent": (
                "memory-in-parent",
                edit("StateGraph(LibrarianState)", "StateGraph(RecommendState)"),
            ),
            "last title only": (
                "repeats",
                edit("Annotated[list[str], operator.add]", "list", 'state["seen"]', 'state.get("seen", [])'),
            ),
            "one list": ("shared-memory", LISTED.replace("KEY", '"all"')),
            "a list per thread": (
                "memory-outside-saver",
                LISTED.replace("KEY", 'config["configurable"]["thread_id"]'),
            ),
        },
        canned=edit('"suggestion": document.title', '"suggestion": "How tidal power works"'),
    ),
    "survive-restart": Answers(
        right={
            "asks the saver": edit("graph.get_state(config).created_at", "saver.get_tuple(config)"),
            "three cases, by hand": """
                import sqlite3

                def run_job(builder, path, job_id, input):
                    connection = sqlite3.connect(path, check_same_thread=False)
                    try:
                        graph = builder.compile(SqliteSaver(connection))
                        config = {"configurable": {"thread_id": f"job:{job_id}"}}
                        state = graph.get_state(config)
                        if state.next:
                            return graph.invoke(None, config)
                        if state.values:
                            return {key: state.values[key] for key in builder.output_schema.__annotations__}
                        return graph.invoke(input, config)
                    finally:
                        connection.close()
            """,
        },
        wrong={
            "always the input": ("steps-repeated", edit(INPUT, "input")),
            "never the input": ("never-started", edit(INPUT, "None")),
            "by next": ("finished-job-rerun", edit(INPUT, "None if graph.get_state(config).next else input")),
            "the whole state": (
                "state-for-result",
                edit(
                    "        return graph",
                    "        if not is_new and not graph.get_state(config).next:\n"
                    "            return graph.get_state(config).values\n        return graph",
                ),
            ),
            "in memory": ("steps-repeated", edit("from_conn_string(path)", 'from_conn_string(":memory:")')),
            "one thread": ("jobs-mixed", edit('"thread_id": job_id', '"thread_id": "job"')),
            "not closed": ("left-open", edit(OPEN, f"if saver := SqliteSaver({CONNECT}):")),
            "closed too soon": ("bad-connection", edit("        return graph", "    return graph")),
            "crash hidden": (
                "error-swallowed",
                edit(" as saver:", ' as saver, __import__("contextlib").suppress(Exception):'),
            ),
        },
        canned=edit(f"graph.invoke({INPUT}, config)", '{"note": "Sourdough is slow bread."}'),
    ),
}
