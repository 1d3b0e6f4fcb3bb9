"""A graph with the right node names, whose nodes do none of the work, earns only the point for its shape."""

import pytest

from autograder.exercises.lesson02_first_subgraph.two_phases import FACTS
from tests.exercises.workbench import lesson

HELPERS = """
def line(state, **nodes):
    return StateGraph(state).add_sequence(list(nodes.items())).add_edge(START, next(iter(nodes))).compile()

def idle(state):
    return {}
"""
HOLLOW = {
    "mount-it": """
child = line(MessagesState, gather=idle, take_notes=idle)
assistant = line(MessagesState, plan=idle, research=child, synthesize=idle)
""",
    "two-phases": f"""
Job = TypedDict("Job", dict(topic=str, facts=list, report=str))
research = line(Job, find=lambda state: dict(facts={FACTS}))
writing = line(Job, write=lambda state: dict(report=state["topic"]))
report_writer = line(Job, research=research, writing=writing)
""",
}


@pytest.mark.parametrize("id", HOLLOW)
def test_a_hollow_graph_earns_one_point(id):
    result = lesson("first_subgraph").attempt(id, HELPERS + HOLLOW[id])
    assert result.verdict.points == 1, str(result)
