"""What lesson 01 says about its monolith, tried on the monolith itself."""

from collections import defaultdict

import pytest
from langgraph.graph import START

from autograder import audit, check, trace
from autograder.exercises.lesson01_monolith_problem.cut_modules import TOUCHES
from autograder.graphs.watched import Reads, Watched
from autograder.model import answering
from tests.exercises.workbench import lesson

ROUTERS = {"search": "after_search", "select": "after_select", "measure": "after_measure"}


@pytest.fixture
def names():
    course = lesson("monolith_problem")
    course.restart(course.cells)
    return course.names


def test_the_monolith_is_as_large_as_the_lesson_says(names):
    builder = names["monolith"].builder
    assert (len(builder.nodes), len(builder.channels)) == (14, 20)
    assert names["count_routes"](names["monolith"].get_graph().edges, [START]) == 18
    assert names["count_routes"](names["trimmer"].get_graph().edges, [START]) == 3


def test_the_searches_use_up_the_writers_attempts(names):
    run = names["run"]
    assert run.output["length"] > 35 and "shorten" not in run.paths
    alone = names["trimmer"].invoke({"draft": run.output["draft"], "max_words": 35})
    assert alone["length"] <= 35


def test_a_draft_in_the_input_is_overwritten_before_it_is_measured(names):
    assert "One two" not in names["test_run"].visits("measure")[0].input["draft"]
    assert names["trim_run"].output["draft"] == "One two."


def test_the_borrowed_nodes_lack_a_key(names):
    with pytest.raises(KeyError, match="terms"):
        names["borrowed"].compile().invoke({"sources": names["search_library"]("bees"), "question": "Bees?"})


def test_the_table_lists_what_the_nodes_and_routers_really_use(names):
    state = {**names["run"].output, "attempts": 0, "caveat": ""}
    for node in names["monolith"].builder.nodes:
        reads = Reads()
        wrote = names[node](Watched(state, reads))
        if node in ROUTERS:
            names[ROUTERS[node]](Watched(state, reads))
        assert names["USES"][node] == {"reads": reads.found, "writes": set(wrote)}, node
        assert TOUCHES[node] == reads.found | set(wrote), node


def test_eight_keys_cross_between_the_headings(names):
    phases_of = defaultdict(set)
    for phase, nodes in names["PHASES"].items():
        for key in set().union(*(TOUCHES[node] for node in nodes)):
            phases_of[key].add(phase)
    crossing = {key for key, phases in phases_of.items() if len(phases) > 1}
    assert crossing == {"question", "attempts", "terms", "claims", "findings", "caveat", "title", "draft"}
    unchanged = check("cut-modules", names["PHASES"])
    assert "8 cross" in str(unchanged) and unchanged.verdict.points == 0


@pytest.mark.parametrize("reply", ["", "\n\n", "no full stop " * 50, "A line.\n" * 200], ids=len)
def test_the_monolith_ends_whatever_the_model_says(names, reply):
    with answering(lambda request: reply):
        run = trace(names["monolith"], {"request": "Are unicorns real?", "max_words": 5})
    assert run.error is None and run.paths[-1] == "publish"


def test_the_audit_finds_nothing_in_the_sound_graphs(names):
    assert not audit(names["fact_sheet"], {"topic": "honeybees"})
    assert not audit(names["trimmer"], {"draft": "One. Two.", "max_words": 1})
