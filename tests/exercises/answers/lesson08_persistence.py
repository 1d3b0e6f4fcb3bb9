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
            "Pydantic state": edit(
                "class BookingState(MessagesState):",
                "from langgraph.graph import add_messages\nfrom pydantic import BaseModel\n"
                "class BookingState(BaseModel):\n    messages: Annotated[list, add_messages]",
                "list[dict]",
                "list[dict] = []",
                "choice: dict",
                "choice: dict = {}",
                "str | None",
                "str | None = None",
                'search(state["messages"]',
                "search(state.messages",
                'state["flights"]',
                "state.flights",
                'state["choice"]',
                "state.choice",
                'state["reference"]',
                "state.reference",
                "state['reference']",
                "state.reference",
            ),
            "any case of yes": edit('== "yes"', '.lower() == "yes"'),
        },
        wrong={
            "any answer": ("refusal-ignored", edit(ASK, 'interrupt(state["choice"])')),
            "anything but no": ("refusal-ignored", edit('== "yes"', '!= "no"')),
            "books first": ("before-approval", edit("approved = ", f"{BOOK}\n        approved = ")),
            "dearest": ("wrong-question", edit("min(", "max(")),
            "saver on the child": (
                "saver-unused",
                edit(
                    "compile(checkpointer=saver)", "compile()", "booking.compile()", "booking.compile(saver)"
                ),
            ),
            "child unsaved": ("child-restarted", edit("booking.compile()", "booking.compile(False)")),
            "the start of a word": (
                "wrong-route",
                edit(
                    '"flight" in state["messages"][-1].text',
                    '" flight" in " " + state["messages"][-1].text.lower()',
                ),
            ),
            "first message": ("wrong-route", edit('in state["messages"][-1]', 'in state["messages"][0]')),
            "always confirms": ("refusal-confirmed", edit('if state["reference"] else', "if True else")),
            "bare string": ("reply-as-human", edit("AIMessage(text)", "text")),
            "old reference": (
                "carried-over",
                edit(
                    "StateGraph(MessagesState)",
                    "StateGraph(BookingState)",
                    "if approved else None",
                    'if approved else state.get("reference")',
                ),
            ),
            "begins with yes": ("refusal-ignored", edit('== "yes"', '.startswith("yes")')),
            "the whole word": ("wrong-route", edit('.text else "chat"', '.text.split() else "chat"')),
            "the text tidied": ("wrong-searches", edit("[-1].text)", "[-1].text.strip())")),
            "whole prices": ("wrong-question", edit('flight["price"]', 'int(flight["price"])')),
            "the first five": ("wrong-question", edit('state["flights"]', 'state["flights"][:5]')),
            "flights pile up": (
                "carried-over",
                edit(
                    "list[dict]",
                    "Annotated[list, operator.add]",
                    "booking.compile()",
                    "booking.compile(True)",
                ),
            ),
            "books the dict": ("approval-ignored", edit('state["choice"]["code"]', 'state["choice"]')),
            "silent on refusal": (
                "no-reply",
                edit("[AIMessage(text)]", '[AIMessage(text)] * bool(state["reference"])'),
            ),
            "quotes the code": ("no-reference", edit("{state['reference']}", "{state['choice']['code']}")),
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
            "yes with spaces": edit('!= "yes"', '.strip() != "yes"'),
        },
        wrong={
            "still catches all": ("pause-swallowed", edit("except ConnectionError", "except Exception")),
            "wrapper notifies": (
                "repeated-on-resume",
                edit(NOTIFY, "pass", "try:", f"{NOTIFY}\n        try:"),
            ),
            "holds beside the pause": (
                "repeated-on-resume",
                edit(
                    'return {"seat": airline.hold(state["code"])}',
                    "pass",
                    "        if interrupt",
                    '        state = {"seat": airline.hold(state["code"])}\n        if interrupt',
                ),
            ),
            "a flag": (
                "carried-over",
                edit("notify(state):", "notify(state, done=[]):", NOTIFY, f"done or done.append({NOTIFY})"),
            ),
            "catches nothing": ("raised", edit("except ConnectionError", "except KeyError")),
            "any answer": ("refusal-ignored", edit('!= "yes"', '== "no"')),
            "never pays": ("wrong-payment", edit('airline.pay(state["seat"])', "pass")),
            "an earlier checkout's seat": (
                "carried-over",
                edit(
                    "    seat: str",
                    "    seat: str\n    seats: Annotated[list, operator.add]",
                    '{"seat": airline.hold(state["code"])}',
                    '{"seat": (seat := airline.hold(state["code"])), "seats": [seat]}',
                    'pay(state["seat"])',
                    'pay(state["seats"][0])',
                    '"hold").compile()',
                    '"hold").compile(checkpointer=True)',
                ),
            ),
            "the seat in a global": (
                "outside-saver",
                edit(
                    "def make_checkout",
                    "HELD = []\ndef make_checkout",
                    'return {"seat": airline.hold(state["code"])}',
                    'HELD.append(airline.hold(state["code"]))\n        return {"seat": HELD[-1]}',
                    'pay(state["seat"])',
                    "pay(HELD[-1])",
                ),
            ),
            "the seat in the factory": (
                "outside-saver",
                edit(
                    "    def hold(state):",
                    "    held = {}\n    def hold(state):",
                    '{"seat": airline.hold(state["code"])}',
                    'held.update(seat=airline.hold(state["code"]))',
                    'state["seat"]',
                    'held["seat"]',
                ),
            ),
            "an earlier yes": (
                "carried-over",
                edit(
                    '!= "yes"',
                    '!= "yes" and state.get("outcome") != "paid"',
                    '"hold").compile()',
                    '"hold").compile(checkpointer=True)',
                ),
            ),
            "notifies last": (
                "wrong-calls",
                edit(
                    NOTIFY,
                    "pass",
                    'hold(state["code"])}',
                    'hold(state["code"]), "outcome": airline.notify(state["code"])}',
                ),
            ),
            "tries again": (
                "wrong-payment",
                edit(
                    'airline.pay(state["seat"])',
                    'try:\n            airline.pay(state["seat"])\n        except ConnectionError:\n'
                    '            airline.pay(state["seat"])',
                ),
            ),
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
            "async": edit(
                "def amend",
                "async def amend",
                "graph.update_state",
                "await graph.aupdate_state",
                "graph.invoke",
                "await graph.ainvoke",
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
            "nothing returned": ("not-the-result", edit("return graph.invoke", "graph.invoke")),
            "every key written back": (
                "doubled",
                edit("config, changes)\n    return", "config, paused.values | changes)\n    return"),
            ),
            "only true values": (
                "edit-lost",
                edit("paused.config, changes", "paused.config, {k: v for k, v in changes.items() if v}"),
            ),
            "None is no change": (
                "edit-lost",
                edit(
                    "paused.config, changes",
                    "paused.config, {k: v for k, v in changes.items() if v is not None}",
                ),
            ),
            "only keys that are set": (
                "edit-lost",
                edit(
                    "paused.config, changes",
                    "paused.config, {k: changes[k] for k in changes if k in paused.values}",
                ),
            ),
            "last task": ("wrong-level", edit("snapshot.tasks", "snapshot.tasks[-1:]")),
            "three levels": (
                "wrong-level",
                edit(
                    "innermost(snapshot)",
                    "innermost(snapshot, left=3)",
                    "and task.state:",
                    "and task.state and left:",
                    "(task.state)",
                    "(task.state, left - 1)",
                ),
            ),
            "peeks by running": (
                "peek-ran",
                edit(
                    "    return innermost(graph", "    graph.invoke(None, config)\n    return innermost(graph"
                ),
            ),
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
                "keys-leak",
                edit("StateGraph(LibrarianState)", "StateGraph(RecommendState)"),
            ),
            "last title only": (
                "repeats",
                edit("Annotated[list[str], operator.add]", "list", 'state["seen"]', 'state.get("seen", [])'),
            ),
            "one list": ("threads-mixed", LISTED.replace("KEY", '"all"')),
            "a list per thread": (
                "outside-saver",
                LISTED.replace("KEY", 'config["configurable"]["thread_id"]'),
            ),
            "by id": (
                "repeats",
                edit("document.title not in", "document.id not in", "[document.title]", "[document.id]"),
            ),
            "a memory for each topic": (
                "repeats",
                edit(
                    "document.title not in",
                    'state["topic"] + document.title not in',
                    "[document.title]",
                    '[state["topic"] + document.title]',
                ),
            ),
            "the last five": ("repeats", edit('state["seen"]', 'state["seen"][-5:]')),
            "part of a title": ("wrong-value:suggestion", edit('state["seen"]', '" ".join(state["seen"])')),
            "the topic tidied": ("wrong-searches", edit('state["topic"]', 'state["topic"].lower()')),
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
                        if state.metadata:
                            keys = builder.output_schema.__annotations__
                            return {key: value for key, value in state.values.items() if key in keys}
                        return graph.invoke(input, config)
                    finally:
                        connection.close()
            """,
        },
        wrong={
            "always the input": ("job-restarted", edit(INPUT, "input")),
            "never the input": ("never-started", edit(INPUT, "None")),
            "by next": ("taken-for-new", edit(INPUT, "None if graph.get_state(config).next else input")),
            "the whole state": (
                "state-for-result",
                edit(
                    "        return graph",
                    "        if not is_new and not graph.get_state(config).next:\n"
                    "            return graph.get_state(config).values\n        return graph",
                ),
            ),
            "in memory": ("job-restarted", edit("from_conn_string(path)", 'from_conn_string(":memory:")')),
            "one thread": ("threads-mixed", edit('"thread_id": job_id', '"thread_id": "job"')),
            "not closed": ("left-open", edit(OPEN, f"if saver := SqliteSaver({CONNECT}):")),
            "closed too soon": ("bad-connection", edit("        return graph", "    return graph")),
            "crash hidden": (
                "error-swallowed",
                edit(" as saver:", ' as saver, __import__("contextlib").suppress(Exception):'),
            ),
            "an empty state is new": (
                "job-restarted",
                edit("graph.get_state(config).created_at is None", "not graph.get_state(config).values"),
            ),
            "empty and finished is new": (
                "taken-for-new",
                edit(
                    "graph.get_state(config).created_at is None",
                    "not ((saved := graph.get_state(config)).next or saved.values)",
                ),
            ),
            "any job in the file": (
                "threads-mixed",
                edit("graph.get_state(config).created_at is None", "not list(saver.list(None))"),
            ),
            "ids in one case": ("threads-mixed", edit('"thread_id": job_id', '"thread_id": job_id.lower()')),
            "one kind of crash hidden": (
                "error-swallowed",
                edit(" as saver:", ' as saver, __import__("contextlib").suppress(ConnectionError):'),
            ),
            "results kept in a dict": (
                "taken-for-new",
                edit(
                    "def run_job",
                    "DONE = {}\ndef run_job",
                    "graph.get_state(config).created_at is None",
                    "not graph.get_state(config).next and (path, job_id) not in DONE",
                    "return graph.invoke(input if is_new else None, config)",
                    "return DONE.setdefault((path, job_id), graph.invoke(input if is_new else None, config))",
                ),
            ),
        },
        canned=edit(f"graph.invoke({INPUT}, config)", '{"note": "Sourdough is slow bread."}'),
    ),
}
