import pytest

from tests.exercises.workbench import is_demo, lesson


@pytest.fixture
def demos():
    course = lesson("first_subgraph")
    course.restart(filter(is_demo, course.cells))
    return course.module


def test_keys_cross_by_name_and_the_others_stay_behind(demos):
    assert set(demos.desk.invoke({"request": "Tell me about sourdough."})) == {
        "request",
        "topic",
        "fact",
        "reply",
    }


def test_a_key_that_the_parent_lacks_does_not_reach_the_next_child(demos):
    with pytest.raises(KeyError, match="fact"):
        demos.news.invoke({"topic": "urban heat"})


def test_only_the_xray_view_has_the_childs_nodes(demos):
    assert "find_fact" in demos.desk.get_graph().nodes
    assert "find_fact:look_up" in demos.desk.get_graph(xray=True).nodes
    assert "subgraph find_fact" in demos.desk.get_graph(xray=True).draw_mermaid()
