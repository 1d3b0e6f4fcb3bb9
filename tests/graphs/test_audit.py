"""The audit as its users meet it: the result, its displays, threads, and the examples in the manual."""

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

from autograder import audit, mode, trace
from autograder.graphs.audit import CODES, audit_trace
from tests.graphs.audit_parts import ASKED, QA, Logged, answerer, builder, keys, line, logger

ROOT = Path(__file__).parents[2]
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


def test_a_child_with_a_memory_doubles_on_later_turns_too():
    graph = line(Logged, saver=InMemorySaver(), sub=line(Logged, saver=True, note=lambda s: {"log": ["c"]}))
    assert not audit(graph, ASKED, THREAD)
    assert audit(graph, HELD, THREAD).codes == ["doubled-values"]


def test_options_reach_the_run():
    graph = line(QA, sub=line(QA, think=lambda s, runtime: {"answer": runtime.context["user"]}))
    assert audit(graph, ASKED).error
    assert not audit(graph, ASKED, context={"user": "me"})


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
        "from tests.graphs.audit_parts import Logged, line, logger\n"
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
    [set_up], [faulty, fixed] = examples(sections["The findings"]), examples(sections[code])
    names = {"__name__": __name__}
    exec(set_up + faulty, names)
    assert names["found"].codes == [code]
    exec(fixed, names)
    assert not names["found"]
