from tests.exercises.answers import Answers, edit

IDS = 'result["references"]'
READ = '        return {"answer"'
ORDER = '    order = SearchOrder(query=state["question"], options=state["options"])\n'
CALL = "    def call(state):\n"
OWLS = '["c", "a", "c", "d", "b"]'
CITED = '["c", "a", "d"]'
TESTS = "digger_tests = ["


def before_reading(line):
    return edit(READ, f"        {line}\n{READ}")


def one_model(merged):
    return f"""
        class Order(BaseModel, extra="forbid"):
            query: str = Field(min_length=1)
            limit: int = Field(default=3, ge=1, le=5)
            titles_only: bool = False

        def run_search(state):
            query, options = dict(query=state["question"]), state["options"]
            return searcher.invoke(dict(Order.model_validate({merged})))
    """


def with_test(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    return edit(TESTS, f"def test_more(build):\n{body}\n{TESTS}test_more, ")


ANSWERS = {
    "renamed-field": Answers(
        right={
            "refused when built": edit(
                "    def consult",
                '    if gone := {"summary", "references"} - set(module.output_channels):\n'
                '        raise ValueError(f"The module lacks {gone}")\n\n    def consult',
            ),
            "mounted": """
                class Wide(AnswerState, SourceInput, SourceOutput):
                    pass

                def make_answerer(module):
                    ask = lambda s: {"query": s["question"]}
                    tell = lambda s: {"answer": s["summary"] or "Nothing found.", "citations": s["references"]}
                    builder = StateGraph(Wide).add_sequence([("ask", ask), ("module", module), ("tell", tell)])
                    return builder.add_edge(START, "ask").compile()
            """,
            "async": edit("def consult", "async def consult", "module.invoke", "await module.ainvoke"),
        },
        wrong={
            "new name, old default": ("silent-default", edit(IDS, 'result.get("references", [])')),
            "summary still quiet": ("silent-default", edit('result["summary"]', 'result.get("summary")')),
            "ids unread if nothing is found": (
                "silent-default",
                edit(IDS, IDS + ' if result["summary"] else []'),
            ),
            "old name, loud": ("missing-key", edit(IDS, 'result["sources"]')),
            "empty is an error": (
                "empty-refused",
                before_reading('assert result.get("references"), "references"'),
            ),
            "no fallback": ("wrong-value:answer", edit(' or "Nothing found."', "")),
            "vague": ("vague-error", before_reading('assert "references" in result, "Broken"')),
            "the global": ("argument-ignored", edit("module.invoke", "sourcer.invoke")),
            "not compiled": ("not-compiled", edit(".compile()", "")),
            "a guess at the next name": (
                "silent-default",
                edit(IDS, 'result["sources" if "sources" in result else "references"]'),
            ),
            "sorted": ("wrong-value:citations", edit(IDS, f"sorted({IDS})")),
        },
        canned=edit(IDS, '["sourdough-1"]'),
    ),
    "typed-state": Answers(
        right={
            "strict models": """
                class Options(BaseModel, extra="forbid", strict=True):
                    limit: Annotated[int, Field(gt=0, lt=6)] = 3
                    titles_only: bool = False

                class Order(BaseModel):
                    question: Annotated[str, Field(min_length=1)]
                    options: Options

                def run_search(state):
                    order = Order.model_validate(state)
                    return searcher.invoke({"query": order.question, **dict(order.options)})
            """,
            "async": edit(
                "def run_search", "async def run_search", "searcher.invoke", "await searcher.ainvoke"
            ),
        },
        wrong={
            "left to LangGraph": (
                "dropped-before-validation",
                """
                class Order(BaseModel, extra="forbid"):
                    query: str = Field(min_length=1)
                    limit: int = Field(default=3, ge=1, le=5)
                    titles_only: bool = False
                    results: list[str] = []

                typed = StateGraph(Order).add_node("go", lambda order: look_up(dict(order)))
                typed = typed.add_edge(START, "go").compile()

                def run_search(state):
                    return {"results": typed.invoke({"query": state["question"], **state["options"]})["results"]}
                """,
            ),
            "an option replaces the question": ("option-meets-question", one_model("query | options")),
            "an option is overwritten": ("option-meets-question", one_model("options | query")),
            "extras ignored": ("unknown-key-ignored", edit('"forbid"', '"ignore"')),
            "zero allowed": ("bad-value-accepted", edit("ge=1", "ge=0")),
            "six allowed": ("bad-value-accepted", edit("le=5", "le=6")),
            "five refused": ("good-input-refused", edit("le=5", "lt=5")),
            "empty question": ("bad-value-accepted", edit(" = Field(min_length=1)", "")),
            "other default": ("wrong-value:results", edit("default=3", "default=4")),
            "raw options": ("raw-values-sent", edit("model_dump()}", 'model_dump(), **state["options"]}')),
            "by hand": ("other-error", edit(ORDER, '    assert state["question"]\n' + ORDER)),
            "search first": (
                "refused-late",
                edit(ORDER, '    search_library(state["question"])\n' + ORDER),
            ),
            "None allowed": ("bad-value-accepted", edit("titles_only: bool", "titles_only: bool | None")),
            "two letters at least": ("good-input-refused", edit("min_length=1", "min_length=2")),
        },
        canned=edit('result["results"]', '["What a starter is"]'),
    ),
    "checked-call": Answers(
        right={
            "a class": """
                class checked_call:
                    def __init__(self, parent, child, inputs, outputs):
                        takes = child.builder.input_schema
                        sides = [
                            (inputs, parent.__annotations__, takes.__annotations__),
                            (outputs, child.output_channels, parent.__annotations__),
                        ]
                        bad = list(takes.__required_keys__ - set(inputs.values()))
                        for pairs, sources, targets in sides:
                            bad += [key for key in pairs if key not in sources]
                            sent = list(pairs.values())
                            bad += [key for key in sent if key not in targets or sent.count(key) > 1]
                        if bad:
                            raise ValueError(bad)
                        self.child, self.inputs, self.outputs = child, inputs, outputs

                    def __call__(self, state):
                        result = self.child.invoke({to: state[key] for key, to in self.inputs.items()})
                        return {to: result[key] for key, to in self.outputs.items()}
            """,
            "async": edit("def call", "async def call", "child.invoke", "await child.ainvoke"),
            "names the keys that collide": edit(
                "{twice}", "{[key for key, to in (inputs | outputs).items() if to in twice]}"
            ),
            "a runnable": edit(
                "return call",
                "from langchain_core.runnables import RunnableLambda\n    return RunnableLambda(call)",
            ),
        },
        wrong={
            "only at run time": (
                "refused-late",
                edit(
                    "def checked_call",
                    "def eager_call",
                    "    return call",
                    "    return call\n\ndef checked_call(*given):\n    return lambda state: eager_call(*given)(state)",
                ),
            ),
            "renamed in place": (
                "not-passed",
                edit(
                    "        result = child.invoke({theirs: state[ours]",
                    "        for ours, theirs in inputs.items():\n"
                    "            state[theirs] = state[ours]\n"
                    "        result = child.invoke({theirs: state[theirs]",
                ),
            ),
            "whole state": ("map-unchecked:private", edit("builder.output_schema", "builder.state_schema")),
            "optional demanded": (
                "good-input-refused",
                edit("takes.__required_keys__", "get_type_hints(takes)"),
            ),
            "required ignored": ("map-unchecked:required", edit("takes.__required_keys__", "[]")),
            "one side of the parent": (
                "map-unchecked:parent",
                edit("[*inputs, *outputs.values()]", "inputs"),
            ),
            "outputs unchecked": ("map-unchecked:child", edit("require_among(outputs,", "require_among([],")),
            "collision": ("map-unchecked:collision", edit("> 1", "> 2")),
            "no name": ("vague-error", edit(": {strays}", "")),
            "KeyError": ("other-error", edit("ValueError", "KeyError")),
            "state passed on": ("not-passed", edit("child.invoke(", "child.invoke(state | ")),
            "result passed on": ("wrong-value", edit("return {ours", "return result | {ours")),
            "trial run": (
                "ran-too-early",
                edit(CALL, '    child.invoke({"depart": "", "arrive": ""})\n' + CALL),
            ),
            "empty values stay behind": (
                "not-passed",
                edit("in inputs.items()}", "in inputs.items() if state[ours]}"),
            ),
            "None stays behind": (
                "not-passed",
                edit("in inputs.items()}", "in inputs.items() if state[ours] is not None}"),
            ),
            "None does not come back": (
                "wrong-value",
                edit("in outputs.items()}", "in outputs.items() if result[theirs] is not None}"),
            ),
            "an optional output refused": (
                "good-input-refused",
                edit("get_type_hints(returns)", "returns.__required_keys__"),
            ),
            "run twice": (
                "wrong-value",
                edit(CALL, CALL + "        child.invoke({to: state[key] for key, to in inputs.items()})\n"),
            ),
            "one list of targets": (
                "good-input-refused",
                edit(
                    "(list(inputs.values()), list(outputs.values()))",
                    "[[*inputs.values(), *outputs.values()]]",
                ),
            ),
        },
        canned=edit("result[theirs]", '["The waggle dance"]'),
    ),
    "test-it-alone": Answers(
        right={
            "mocks and pytest": """
                from unittest.mock import Mock
                import pytest

                def test_table(build):
                    module = build(search=(search := Mock()), checkpointer=InMemorySaver())
                    for replies, cited in [(["zzyxw"], "zyx"), (["", "q"], "q"), (["", "r"], "r"), (["", ""], "")]:
                        search.reset_mock()
                        search.side_effect = [[Document(id, "", "") for id in ids] for ids in replies]
                        result = module.invoke({"topic": "a b"}, {"configurable": {"thread_id": "1"}})
                        queries = [call.args[0] for call in search.call_args_list]
                        if result != {"citations": list(cited)} or queries != ["a b", "b"][: len(replies)]:
                            pytest.fail("broken")

                digger_tests = [test_table]
            """,
            "async": edit(
                "def test_a_second", "async def test_a_second", "module.invoke", "await module.ainvoke"
            ),
            "with trace and audit": with_test(
                'assert not audit(build(lambda query: []), {"topic": "owls"})',
                'assert trace(build(lambda query: []), {"topic": "owls"}).error is None',
            ),
        },
        wrong={
            "always fails": ("fails-sound-module", with_test("assert False")),
            "node names": ("fails-sound-module", with_test('assert "cite" in build(lambda query: []).nodes')),
            "wears out": (
                "carried-over",
                edit(
                    "    queries = []\n",
                    "    queries = []\n    uses.append(1)\n    assert len(uses) < 4\n",
                    TESTS,
                    f"uses = []\n{TESTS}",
                ),
            ),
            "real library": (
                "real-library",
                with_test(
                    'assert "tides-1" in build(search_library).invoke({"topic": "tides"})["citations"]'
                ),
            ),
            "stub of strings": ("stub-broken", edit('Document(id, "A title", "A text.")', "id")),
            "no thread": ("no-thread", edit(", config) ==", ") ==")),
            "the notebook's own": ("argument-ignored", edit("build(search", "build_digger(search")),
            "called, not listed": ("wrong-type", edit(TESTS, TESTS + "None, ")),
            "no assertion": (
                "fault-missed:needless-search",
                'digger_tests = [lambda build: build(lambda query: []).invoke({"topic": "a b"})]',
            ),
            "one-word topics": (
                "fault-missed:wrong-word",
                edit(
                    "rare barn owls", "owls", '"barn owls"}, c', '"owls owls"}, c', "fruit bats", "bats bats"
                ),
            ),
            "calls not counted": (
                "fault-missed:third-search",
                edit('queries == ["rare', 'queries[:2] == ["rare'),
            ),
            "sorted ids": ("fault-missed:reordered", edit(OWLS, 'list("aabcd")', CITED, 'list("abc")')),
            "no repeat": ("fault-missed:repeats", edit(OWLS, 'list("cadb")')),
            "too few ids": ("fault-missed:one-too-many", edit(OWLS, 'list("cacd")')),
            "empty result unread": ("fault-missed:placeholder", edit(' == {"citations": []}', "")),
            "citations only": (
                "fault-missed:leak",
                edit(') == {"citations": ', ')["citations"] == (', "]}\n", "])\n"),
            ),
            "no saver": ("fault-missed:stale-citations", edit(", InMemorySaver()", "")),
            "one retry": ("fault-missed:spent-retry", edit("fruit bats", "bats")),
        },
        canned="digger_tests = [lambda build: build(lambda query: []) and True]",
    ),
}
