import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from autograder.model import FakeChatModel, InvalidHistoryError


def tools(*names):
    return [{"name": name, "description": "Does it.", "parameters": {"type": "object"}} for name in names]


def after_calling(name):
    return [
        "Go",
        AIMessage("", tool_calls=[{"name": name, "args": {}, "id": "1"}]),
        ToolMessage("Done", tool_call_id="1"),
    ]


@pytest.mark.parametrize(
    ("ask", "why"),
    [
        (lambda model: model.bind_tools(tools("to billing")).invoke("Go"), "'to billing'"),
        (lambda model: model.bind_tools(tools("réserver")).invoke("Go"), "a tool's name"),
        (lambda model: model.bind_tools(tools("x" * 65)).invoke("Go"), "up to 64"),
        (lambda model: model.invoke(after_calling("files.read")), "'files.read'"),
        (lambda model: model.invoke([AIMessage("Hi", name="Help Desk"), HumanMessage("Go")]), "'Help Desk'"),
        (lambda model: model.bind_tools(tools(*(f"t{n}" for n in range(129)))).invoke("Go"), "129 tools"),
        (lambda model: model.bind_tools(tools("a"), tool_choice="b").invoke("Go"), "'b'"),
        (lambda model: model.invoke("Go", response_format={"type": "json_object"}), "JSON"),
    ],
)
def test_what_openai_refuses_is_refused(ask, why):
    with pytest.raises(InvalidHistoryError, match=why):
        ask(FakeChatModel())


@pytest.mark.parametrize(
    "choice", [True, "any", "required", "x" * 64, {"type": "function", "function": {"name": "a-1"}}]
)
def test_names_and_choices_at_the_limit_are_taken(choice):
    model = FakeChatModel().bind_tools(tools("a-1", "x" * 64), tool_choice=choice)
    assert model.invoke([HumanMessage("Go", name="José")]).tool_calls
