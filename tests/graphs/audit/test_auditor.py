"""The audit as its users meet it: the result, its displays, threads, and the examples in the manual."""

import asyncio
import re
import subprocess
import sys
import threading
from pathlib import Path
from typing import Annotated

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

from autograder import aaudit, audit, mode, trace
from autograder.graphs.audit import CODES, audit_trace
from tests.graphs.audit.parts import ASKED, QA, Logged, answerer, builder, keys, line, logger

ROOT = Path(__file__).parents[3]
THREAD = {"configurable": {"thread_id": "mine"}}
HELD = {"question": "why?", "log": ["p"]}
doubling = line(Logged, sub=logger)


def crash(state):
    raise ValueError("<b>boom</b>")


def test_a_finding_has_its_place_cause_and_fix():
    found = audit(doubling, HELD)
    [finding] = found
    assert (finding.code, finding.path, finding.keys) == ("doubled-values", "sub", ("log",))
    assert all(part in finding.message for part in ["`sub`", "`log`", finding.cause, finding.fix])
    assert found and found.error is None
    assert audit_trace(trace(doubling, HELD)) == found


def test_a_waiver_takes_one_code_at_one_path():
    found = audit(line(Logged, one=logger, two=logger), HELD)
    assert [finding.path for finding in found.waive("doubled-values", "one")] == ["two"]
    assert found.waive("lost-removal", "one") == found.waive("doubled-values", "three") == found
    clean = found.waive("doubled-values", "one").waive("doubled-values", "two")
    assert not clean and clean.waived == found.findings
    assert repr(clean) == "no findings but the 2 waived"


def test_a_waiver_hides_no_crash_and_takes_no_unknown_code():
    found = audit(line(Logged, sub=logger, crash=crash), HELD)
    assert found.waive("doubled-values", "sub")
    with pytest.raises(ValueError, match="Did you mean `doubled-values`"):
        found.waive("doubled_values", "sub")


@pytest.mark.parametrize(
    ("hint", "held", "point"),
    [
        (list, [f"item {n}" for n in range(40)], "from 40 to 80, and 'item 0' comes again"),
        (str, "Once " + "more " * 90, "455 characters became 910, and 'Once more"),
        (dict, {**dict.fromkeys("abcdefghijk", 0), "z": 2}, "under 'z', 2 became 4"),
    ],
)
def test_a_long_value_is_not_cut_where_the_fault_is(hint, held, point):
    def add(one, other):
        return {key: one.get(key, 0) + other[key] for key in other} if hint is dict else one + other

    state = keys(x=Annotated[hint, add])
    [finding] = audit(line(state, sub=line(state, idle=lambda s: None)), {"x": held})
    assert point in finding.cause


def test_every_key_at_fault_is_named():
    extra = dict.fromkeys("abcdefghijkl", 1)
    [finding] = audit(line(QA, sub=lambda s: answerer.invoke({**s, **extra})), ASKED)
    assert all(f"`{key}`" in finding.cause for key in extra)


def test_a_child_mounted_twice_on_each_level_is_read_once():
    calls = []
    state = keys(log=Annotated[list, lambda held, new: calls.append(1) or held + new])
    graph = line(state, note=lambda s: {"log": ["c"]})
    for _ in range(12):
        graph = line(state, one=graph, two=graph)
    assert audit(graph).codes == ["doubled-values"] * 24
    assert len(calls) < 200  # there are 8,190 paths


def test_a_clean_audit_is_false_and_says_how_far_it_looked():
    assert not audit(answerer, ASKED)
    assert repr(audit(answerer, ASKED)) == "no findings"
    assert "no findings in the schemas" in audit(answerer)._repr_html_()


def test_nothing_runs_without_an_input():
    assert audit(line(QA, crash=crash)).error is None


def test_an_empty_input_is_an_input():
    assert audit(line(QA, sub=answerer), {}).codes == ["missing-input"]


def test_a_crash_is_no_clean_audit():
    found = audit(line(QA, crash=crash), ASKED)
    assert found and not found.codes
    assert "ValueError: <b>boom</b>" in repr(found)
    assert "no findings" not in repr(found) + found._repr_html_()


def test_a_crash_keeps_the_findings_before_it_and_those_proved_after_it():
    stranger = line(keys(other=str), idle=lambda s: None)
    found = audit(line(Logged, sub=logger, crash=crash, never=stranger), HELD)
    assert found.codes == ["doubled-values", "no-shared-keys"]
    assert "boom" in str(found)


def test_a_run_decides_whether_an_input_is_doubled():
    assert audit(doubling).codes == ["doubled-values"]
    assert not audit(doubling, ASKED)


def test_a_proved_fault_is_reported_where_the_run_did_not_go():
    graph = line(Logged, note=lambda s: {"log": ["p"]}, crash=crash, sub=logger)
    assert audit(graph, ASKED).codes == ["doubled-values"]


def test_the_users_saver_is_untouched_unless_they_name_a_thread():
    saver = InMemorySaver()
    graph = line(QA, saver=saver, sub=answerer)
    assert not audit(graph, ASKED)
    assert not audit(graph, ASKED, {"recursion_limit": 9})
    assert not audit(graph.with_config(THREAD), ASKED)
    assert list(saver.list(None)) == []
    assert not audit(graph, ASKED, THREAD)
    assert graph.get_state(THREAD).values["answer"] == "WHY?"


def test_a_paused_run_says_so_and_its_resume_can_be_audited():
    asking = line(Logged, ask=lambda s: {"log": [interrupt("ok?")]})
    graph = line(Logged, saver=InMemorySaver(), sub=asking)
    assert "paused" in repr(audit(graph, HELD, THREAD))
    assert audit(graph, Command(resume="yes"), THREAD).codes == ["doubled-values"]


def test_a_child_with_a_memory_doubles_what_it_is_not_even_given():
    child = line(Logged, keys(question=str), saver=True, note=lambda s: {"log": ["c"]})
    graph = line(Logged, saver=InMemorySaver(), sub=child)
    assert not audit(graph, ASKED, THREAD)
    assert audit(graph, ASKED, THREAD).codes == audit(graph).codes == ["doubled-values"]
    assert graph.get_state(THREAD).values["log"] == ["c", "c", "c"]


def test_a_child_with_a_memory_doubles_on_later_turns_too():
    graph = line(Logged, saver=InMemorySaver(), sub=line(Logged, saver=True, note=lambda s: {"log": ["c"]}))
    assert not audit(graph, ASKED, THREAD)
    assert audit(graph, HELD, THREAD).codes == ["doubled-values"]


def test_options_reach_the_run():
    graph = line(QA, sub=line(QA, think=lambda s, runtime: {"answer": runtime.context["user"]}))
    assert audit(graph, ASKED).error
    assert not audit(graph, ASKED, context={"user": "me"})


def test_aaudit_runs_on_the_callers_loop_and_spares_the_saver():
    saver = InMemorySaver()

    async def main():
        loop = asyncio.get_running_loop()
        note = loop.create_future()

        async def wait(state):
            loop.call_soon(note.set_result, "c")
            assert asyncio.get_running_loop() is loop
            return {"log": [await note]}

        graph = line(Logged, saver=saver, sub=line(Logged, wait=wait))
        return await aaudit(graph), await aaudit(graph, HELD)

    schemas, run = asyncio.run(main())
    assert schemas.codes == run.codes == ["doubled-values"]
    assert (schemas.ran, run.ran, run.error) == (False, True, None)
    assert list(saver.list(None)) == []


def test_a_builder_is_refused_by_name():
    with pytest.raises(TypeError, match="audit needs a compiled graph"):
        audit(builder(QA))


def test_users_text_stays_text():
    graph = line(QA, **{"<i>": lambda s: answerer.invoke({**s, "`<script>`": 1}), "crash": crash})
    page = audit(graph, ASKED)._repr_html_()
    assert "&lt;script&gt;" in page
    assert not any(tag in page for tag in ["<i>", "<script>", "<b>boom"])


def test_nothing_is_rendered_when_headless(monkeypatch):
    monkeypatch.setenv(mode.HEADLESS, "1")
    found = audit(doubling)
    assert (found._repr_html_(), repr(found)) == (None, "1 finding: doubled-values at sub")


def test_a_plain_assert_fails_readably_without_ipython(tmp_path):
    test = tmp_path / "test_mine.py"
    test.write_text(
        "import sys\n"
        "from autograder import audit\n"
        "from tests.graphs.audit.parts import Logged, line, logger\n"
        "def test_faulty():\n"
        "    assert not audit(line(Logged, sub=logger), {'log': ['p']})\n"
        "def test_light():\n"
        "    assert 'IPython' not in sys.modules\n",
        encoding="utf-8",
    )
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", str(test)]
    said = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", errors="replace").stdout
    assert "1 failed, 1 passed" in said
    assert "assert not 1 finding: doubled-values at sub" in said


def test_values_that_cannot_be_compared_or_copied_are_borne():
    class Array:
        def __eq__(self, other):
            raise ValueError("ambiguous")

        def __len__(self):
            raise TypeError("unsized")

    state = keys(array=Annotated[object, lambda held, new: new], lock=object)
    child = line(state, write=lambda s: {**s, "array": Array()})
    graph = line(state, mounted=child, wrapped=lambda s: child.invoke(s))
    assert not audit(graph, {"array": Array(), "lock": threading.Lock()})


def appender(token, narrow, adds, call):
    """A child, or a wrapper around it, that puts `token` in the log."""
    state = Logged if adds else keys(question=str, log=list)
    child = line(state, keys(question=str) if narrow else None, note=lambda s: {"log": [token]})
    wrappers = {"whole": lambda s: child.invoke(s), "last": lambda s: {"log": child.invoke(s)["log"][-1:]}}
    return wrappers.get(call, child)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    st.lists(
        st.tuples(st.booleans(), st.booleans(), st.sampled_from(["mount", "whole", "last"])),
        min_size=1,
        max_size=3,
    ),
    st.sampled_from([[], ["p"]]),
)
def test_doubling_is_reported_exactly_when_the_output_has_it(children, held):
    nodes = {f"n{number}": appender(str(number), *child) for number, child in enumerate(children)}
    run = trace(line(Logged, **nodes), {"question": "why?", "log": held})
    log = run.output["log"]
    assert set(audit_trace(run).codes) == ({"doubled-values"} if len(set(log)) < len(log) else set())


def examples(text):
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


@pytest.mark.parametrize("code", CODES)
def test_the_manuals_example_fails_and_its_fix_cures_it(code):
    page = (ROOT / "docs" / "audit.md").read_text(encoding="utf-8")
    sections = dict(re.findall(r"^##+ (.*?)\n(.*?)(?=^##|\Z)", page, re.DOTALL | re.MULTILINE))
    [set_up], [example] = examples(sections["The findings"]), examples(sections[code])
    names = {"__name__": __name__}
    exec(set_up + example, names)
    assert names["found"].codes == [code]
    assert not names["mended"]
