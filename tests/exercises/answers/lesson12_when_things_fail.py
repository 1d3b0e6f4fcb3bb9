from tests.exercises.answers import Answers, edit

ERRORS = "(ConnectionError, TimeoutError)"
ON_CHILD = ("sides_builder.compile())", "sides_builder.compile(), retry_policy=sides_policy)")
EXPECTED = "(ConnectionError, NodeTimeoutError)"
SAFE_DESK = "return desk_with(child, timeout=seconds, error_handler=recover)"
FAILED = 'Command(update={"failed": [state["topic"]]}, goto="report")'
JOIN = 'brief_builder.add_edge("read_books", "combine").add_edge("verify_web", "combine")'
ROUTE = '["read_books", "read_web"] if state["thorough"] else ["read_books"]'
KEY = """f"{state['limit']}:{state['topic'].strip().lower()}\""""
POLICY = "cache_policy=CachePolicy(key_func=request_key)"
POLICY_INSIDE = (f", {POLICY}", "", "add_node(find_titles)", f"add_node(find_titles, {POLICY})")

ANSWERS = {
    "retry-the-step": Answers(
        right={
            "the default waits": edit("initial_interval=0.001,", "", "jitter=False,", ""),
            "a test for retry_on": edit(ERRORS, f"lambda error: isinstance(error, {ERRORS})"),
            "node defaults": edit(
                ", retry_policy=sides_policy",
                "",
                "sides_builder = StateGraph(SidesState)",
                "sides_builder = StateGraph(SidesState).set_node_defaults(retry_policy=sides_policy)",
            ),
        },
        wrong={
            "on the child": ("retried-too-much", edit(", retry_policy=sides_policy", "", *ON_CHILD)),
            "on both levels": ("retried-too-much", edit(*ON_CHILD)),
            "default errors": ("not-retried", edit(f"retry_on={ERRORS},", "")),
            "one node only": (
                "not-retried",
                edit("find_problems, retry_policy=sides_policy", "find_problems"),
            ),
            "every error": ("wrong-errors-retried", edit(ERRORS, "Exception")),
            "every OSError": ("wrong-errors-retried", edit(ERRORS, "OSError")),
            "no subclasses": ("not-retried", edit(ERRORS, f"lambda error: type(error) in {ERRORS}")),
            "three attempts": ("wrong-cap", edit("max_attempts=4", "max_attempts=3")),
            "four retries": ("wrong-cap", edit("max_attempts=4", "max_attempts=5")),
            "a handler": (
                "error-swallowed",
                edit("sides_builder.compile())", "sides_builder.compile(), error_handler=lambda state: {})"),
            ),
        },
        canned=edit("search_service(f\"{state['topic']} benefits\")", '["Tidal barrages"]'),
    ),
    "fall-back": Answers(
        right={
            "a wrapper": """
                def build_safe_desk(child, seconds):
                    async def research(state):
                        try:
                            async with asyncio.timeout(seconds) as limit:
                                return await child.ainvoke({"topic": state["topic"]})
                        except (ConnectionError, TimeoutError) as error:
                            if isinstance(error, TimeoutError) and not limit.expired():
                                raise
                            return {"notes": []}

                    return desk_with(research)
            """,
            "with retries": edit("timeout=seconds", "timeout=seconds, retry_policy=three_tries"),
        },
        wrong={
            "no goto": ("handler-ends-run", edit(', goto="write"', "")),
            "no handler": ("not-handled", edit(", error_handler=recover", "")),
            "Python's timeout": ("not-handled", edit(EXPECTED, "(ConnectionError, TimeoutError)")),
            "no timeout": ("no-timeout", edit("timeout=seconds, ", "")),
            "a fixed timeout": ("no-timeout", edit("timeout=seconds", "timeout=30")),
            "every error": ("error-swallowed", edit(EXPECTED, "Exception")),
            "every OSError": ("error-swallowed", edit(EXPECTED, "(OSError, NodeTimeoutError)")),
            "both timeouts": ("error-swallowed", edit(EXPECTED, f"(TimeoutError, *{EXPECTED})")),
            "the lesson's timeout": ("no-timeout", edit("timeout=seconds", "timeout=0.05")),
            "old notes stay": ("wrong-value:notes", edit('update={"notes": []}, ', "")),
            "an apology as a note": ("wrong-value:notes", edit('"notes": []', '"notes": ["Sorry"]')),
        },
        canned=edit(SAFE_DESK, 'return desk_with(lambda state: {"notes": []})'),
    ),
    "partial-results": Answers(
        right={
            "a wrapper": """
                def try_research(state):
                    try:
                        return researcher.invoke(state)
                    except ConnectionError:
                        return {"failed": [state["topic"]]}

                tolerant_survey = survey_with(try_research)
            """,
            "a list in goto": edit('goto="report"', 'goto=["report"]'),
        },
        wrong={
            "no goto": ("handler-ends-run", edit(', goto="report"', "")),
            "no handler": ("not-handled", edit(", error_handler=note_failure", "")),
            "every error": (
                "error-swallowed",
                edit("error.error, ConnectionError", "error.error, Exception"),
            ),
            "the parent's state": ("missing-key", edit('[state["topic"]]', 'state["topics"]')),
            "the node's name": ("wrong-value:failed", edit('state["topic"]', "error.node")),
            "lower case": ("wrong-value:failed", edit('state["topic"]', 'state["topic"].lower()')),
            "nothing found is a failure": (
                "wrong-value:failed",
                edit(
                    "survey_with(researcher",
                    'survey_with(lambda s: r if (r := researcher.invoke(s))["notes"] else {"failed": [s["topic"]]}',
                ),
            ),
            "retries": ("wrong-searches", edit("survey_with(researcher", "survey_with(careful_researcher")),
        },
        canned=edit('state["topic"]', '"sourdough"'),
    ),
    "wait-for-all": Answers(
        right={
            "a router after the books": edit(
                ", defer=True",
                "",
                JOIN,
                'brief_builder.add_edge("verify_web", "combine")\n'
                'brief_builder.add_conditional_edges("read_books", '
                'lambda state: END if state["thorough"] else "combine", ["combine", END])',
            ),
            "the long branch as a child": """
                class Topic(TypedDict):
                    topic: str

                web = StateGraph(BriefState, input_schema=Topic).add_sequence([read_web, verify_web])
                builder = StateGraph(BriefState).add_node(read_books).add_node(combine)
                builder.add_node("web", web.add_edge(START, "read_web").compile())
                builder.add_edge(START, "read_books")
                builder.add_conditional_edges(START, lambda state: "web" if state["thorough"] else END)
                briefer = builder.add_edge("web", "combine").add_edge("read_books", "combine").compile()
            """,
        },
        wrong={
            "two edges": ("not-joined", edit(", defer=True", "")),
            "a list": (
                "join-never-runs",
                edit(
                    ", defer=True",
                    "",
                    JOIN,
                    'brief_builder.add_edge(["read_books", "verify_web"], "combine")',
                ),
            ),
            "verified too early": (
                "wrong-order",
                edit(
                    ROUTE,
                    f'["verify_web"] * state["thorough"] + ({ROUTE})',
                    '["read_books", "read_web"])',
                    '["read_books", "read_web", "verify_web"])',
                ),
            ),
            "the books start late": (
                "not-parallel",
                edit(
                    ROUTE,
                    '"read_web" if state["thorough"] else "read_books"',
                    JOIN,
                    f'{JOIN}.add_edge("read_web", "read_books")',
                ),
            ),
            "always thorough": ("wrong-route", edit(ROUTE, '["read_books", "read_web"]')),
            "one or the other": (
                "not-parallel",
                edit(ROUTE, '"read_web" if state["thorough"] else "read_books"'),
            ),
        },
        canned=edit("add_node(combine,", 'add_node("combine", lambda state: {"briefs": ["books on sleep"]},'),
    ),
    "cache-the-child": Answers(
        right={
            "the child's own cache": edit(
                *POLICY_INSIDE, '"find_titles").compile()', '"find_titles").compile(cache=cache)'
            ),
            "a wrapper": edit(
                ", output_schema=TitlesOutput",
                "",
                '"look_up", child,',
                '"look_up", lambda state: {"titles": child.invoke(state)["titles"]},',
            ),
        },
        wrong={
            "no cache": ("not-cached", edit("cache=cache", "")),
            "a cache of its own": ("not-cached", edit("cache=cache", "cache=InMemoryCache()")),
            "the parent's cache": ("not-cached", edit(*POLICY_INSIDE)),
            "the default key": ("wrong-cache-key", edit("key_func=request_key", "")),
            "no limit": ("wrong-cache-key", edit("{state['limit']}:", "")),
            "a short key": ("wrong-cache-key", edit(KEY, f"{KEY}[:40]")),
            "a capped limit": ("wrong-cache-key", edit("{state['limit']}:", "{min(state['limit'], 3)}:")),
            "no separator": ("wrong-cache-key", edit("{state['limit']}:", "{state['limit']}")),
            "spaces count": ("wrong-cache-key", edit("'].strip().lower()", "'].lower()")),
            "all spaces removed": ("wrong-cache-key", edit("'].strip()", "'].replace(' ', '')")),
            "a tuple": ("wrong-cache-key", edit(KEY, 'state["limit"], state["topic"].strip().lower()')),
            "a wide child": ("echo-cached", edit(", output_schema=TitlesOutput", "")),
        },
        canned=edit(KEY, '"2:sleep"'),
    ),
}
