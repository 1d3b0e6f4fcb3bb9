"""What lesson 11 says of its agent, and of the marks that a partial one earns."""

import re

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END
from langgraph.types import Command

from autograder import check, hint, solution
from autograder.errors import CourseError
from tests.exercises.answers.lesson11_capstone import NO_APPROVAL, NO_LOOP, TRUSTING, edit
from tests.exercises.workbench import lesson

ONLY_RESEARCH = edit(
    ', ("analysis", analysis), count_round]',
    "]",
    'builder.add_conditional_edges("count_round"',
    '# ("count_round"',
)


@pytest.mark.parametrize(
    ("answer", "points"),
    [(ONLY_RESEARCH, 3), (NO_LOOP, 13), (NO_APPROVAL, 13), (TRUSTING, 13)],
)
def test_a_missing_capability_costs_only_its_own_points(answer, points):
    course = lesson("capstone")
    result = course.attempt("research-agent", answer(course.solution("research-agent")))
    assert result.verdict.points == points, str(result)


LATER = [  # what milestones 2 to 5 add to the graph
    'builder.add_node("research", research)'
    '.add_conditional_edges("planning", research_the_plan, ["research"])',
    'builder.add_node("analysis", analysis).add_edge("research", "analysis")',
    'builder.add_node(count_round).add_edge("analysis", "count_round")'
    '.add_conditional_edges("count_round", after_round, {"research": "research", "approve": NEXT, END: END})',
    'builder.add_node(approve).add_node(write).add_conditional_edges("approve", after_approval, ["write", END])',
]


@pytest.mark.parametrize("milestone", range(1, 7))
def test_each_milestone_earns_what_the_task_says(milestone):
    course = lesson("capstone")
    row = re.search(rf"^# \| {milestone} \|.* (\d+) \|$", course.path.read_text(encoding="utf-8"), re.M)
    lines = [
        "def build_agent(planner, checkpointer):",
        f"NEXT = {'approve' if milestone >= 5 else END!r}",
        'builder = StateGraph(AgentState).add_node("planning", planner).add_edge(START, "planning")',
        *LATER[: milestone - 1],
        "return builder.compile(checkpointer=checkpointer)",
    ]
    nodes = course.solution("research-agent")
    answer = (nodes if milestone == 6 else TRUSTING(nodes)) + "\n" + "\n    ".join(lines)
    result = course.attempt("research-agent", answer)
    assert result.verdict.points == int(row[1]), str(result)


def test_the_two_parts_work_together_and_the_planners_approval_stays_inside():
    course = lesson("capstone")
    course.restart(course.cells)
    agent = course.names["build_agent"](course.names["planner"], InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    paused = agent.invoke({"question": "Why do cities stay hot at night?"}, thread)
    assert paused["__interrupt__"] and "approved" not in paused
    result = agent.invoke(Command(resume=True), thread)
    assert result["citations"] and set(result["citations"]) <= set(result["sources"])


def test_the_design_note_has_a_rubric_and_a_sample_but_no_check():
    assert "One point each" in hint("design-note").text
    assert "The planner is a subgraph" in solution("design-note").text
    with pytest.raises(CourseError, match="marked by hand"):
        check("design-note")
