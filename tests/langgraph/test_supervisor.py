"""What lesson 09 says of LangGraph and LangChain."""

import pytest
from langchain_core.messages import AIMessage
from langgraph.graph import END, START, MessagesState, StateGraph

from tests.exercises.workbench import is_demo, lesson

SUM = {"messages": ["What is 6 * 7?"]}


@pytest.fixture(scope="module")
def demos():
    course = lesson("supervisor")
    course.restart(filter(is_demo, course.cells))
    return dict(course.names)


@pytest.mark.parametrize(
    ("expression", "result"), [("(2 + 3) * 4", "20"), (" -7 / 2 ", "-3.5"), ("1 - 3", "-2")]
)
def test_the_calculator_calculates(demos, expression, result):
    assert demos["calculator"].invoke(expression) == result


@pytest.mark.parametrize("expression", ["len('ab')", "9 ** 9 ** 9", "'a' * 3", "1 / 0", "two plus", ""])
def test_the_calculator_refuses_all_else(demos, expression):
    assert demos["calculator"].invoke(expression).startswith("Error: ")


def test_the_fake_with_every_tool_picks_the_wrong_one(demos):
    [call] = demos["generalist"].invoke('How long is the headline "Tides run 24/7"?').tool_calls
    assert call["name"] == "calculator"


def test_a_tool_node_answers_every_call_and_runs_only_its_own_tools(demos):
    _, *replies = demos["bench"].invoke({"messages": [AIMessage("", tool_calls=demos["calls"])]})["messages"]
    assert [(reply.tool_call_id, reply.status) for reply in replies] == [
        ("a", "success"),
        ("b", "success"),
        ("c", "error"),
    ]
    assert demos["tools_condition"]({"messages": [AIMessage("Done.")]}) == END


def test_a_decision_in_a_router_leaves_no_update(demos):
    assert [list(update) for update in demos["hasty"].stream(SUM, stream_mode="updates")] == [["maths"]]


def test_an_agent_in_a_tool_is_hidden_and_so_are_its_messages(demos):
    messages = demos["manager"].invoke({"messages": ["Why do bees dance?"]})["messages"]
    assert [message.name for message in messages if message.type == "tool"] == ["ask_librarian"]
    assert not list(demos["manager"].get_subgraphs())


def test_a_hand_off_loses_the_childs_earlier_writes(demos):
    result = demos["lobby"].invoke(SUM)
    assert "42" in result["messages"][-1].text and "ticket" not in result


def test_a_structured_response_crosses_only_if_the_parent_declares_it(demos):
    class Declaring(MessagesState):
        structured_response: object

    parent = StateGraph(Declaring).add_node("a", demos["accountant"]).add_edge(START, "a").compile()
    assert isinstance(parent.invoke(SUM)["structured_response"], demos["Total"])
    assert list(demos["ledger"].invoke(SUM)) == ["messages"]


def test_a_capped_agent_answers_its_calls_and_has_no_structured_response(demos):
    result = demos["hurried"].invoke(SUM)
    assert [message.type for message in result["messages"]] == ["human", "ai", "tool", "ai"]
    assert result.get("structured_response") is None


async def test_an_mcp_tool_needs_ainvoke_on_the_parent_and_no_open_session(demos):
    desk = demos["make_help_desk"](demos["create_agent"](demos["model"], [demos["to_km"]]))
    question = {"messages": ["How far is 10 miles?"]}
    assert "16.1" in (await desk.ainvoke(question))["messages"][-1].text
    with pytest.raises(NotImplementedError, match="sync invocation"):
        desk.invoke(question)
