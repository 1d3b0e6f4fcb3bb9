from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage, SystemMessage, ToolMessage
from langgraph.graph import START, MessagesState, StateGraph

from autograder.model import FakeChatModel, InvalidHistoryError, ScriptError, call_tool, search_web

ASK = HumanMessage("Why do bees dance?")


def calling(*ids):
    return AIMessage("", tool_calls=[{"name": "search_web", "args": {}, "id": id} for id in ids])


def result(id):
    return ToolMessage(f"found {id}", tool_call_id=id)


def test_a_dict_answers_by_the_latest_message_that_holds_a_key():
    model = FakeChatModel({"bees": "buzz", "TIDES": "splash"})
    assert model.invoke([ASK]).text == "buzz"
    assert model.invoke([ASK, AIMessage("buzz"), HumanMessage("And tides?")]).text == "splash"
    assert "[sleep-" in model.invoke("Do naps help?").text


def test_a_dict_does_not_repeat_a_tool_call_that_was_answered():
    model = FakeChatModel({"bees": call_tool("search_web", query="bees")})
    first = model.invoke([ASK])
    assert first.tool_calls[0]["args"] == {"query": "bees"}
    assert not model.invoke([ASK, first, result(first.tool_calls[0]["id"])]).tool_calls


def test_a_list_answers_by_turn_and_says_when_it_runs_out():
    model = FakeChatModel(["first", "second"])
    assert model.invoke([ASK, AIMessage("a"), ASK]).text == "second"
    assert [model.invoke([ASK]).text for _ in range(3)] == ["first"] * 3
    with pytest.raises(ScriptError, match="needs reply 3 and the list has 2"):
        model.invoke([ASK, AIMessage("a"), ASK, AIMessage("b"), ASK])


def test_a_function_sees_the_request():
    model = FakeChatModel(lambda request: "ok")
    old_round = [HumanMessage("Earlier"), calling("0"), result("0")]
    model.bind_tools([search_web]).invoke(
        [SystemMessage("Be brief"), *old_round, ASK, calling("1"), result("1")]
    )
    ((request, reply),) = model.calls
    assert (request.system, request.question, request.tool_results) == ("Be brief", ASK.text, ["found 1"])
    assert (request.tools, request.schema, request.turns, reply.text) == (["search_web"], None, 2, "ok")
    assert request.mentions("earlier") and request.last.type == "tool"


def test_several_calls_in_a_turn_get_their_own_ids():
    reply = FakeChatModel([[call_tool("greet", name="Ada"), call_tool("greet", name="Bo")]]).invoke("Go")
    assert [call["args"]["name"] for call in reply.tool_calls] == ["Ada", "Bo"]
    assert len({call["id"] for call in reply.tool_calls}) == 2


def test_a_scripted_message_is_copied_with_a_fresh_id():
    message = AIMessage("same", id="mine")
    model = FakeChatModel(message)
    assert len({model.invoke("Go").id for _ in range(3)} | {"mine"}) == 4
    assert message == AIMessage("same", id="mine")


def test_a_forced_tool_is_called_whatever_the_script_says():
    model = FakeChatModel("words").bind_tools([search_web], tool_choice="any")
    assert model.invoke([ASK]).tool_calls[0]["args"] == {"query": ASK.text}
    assert not FakeChatModel().bind_tools([search_web], tool_choice="none").invoke([ASK]).tool_calls


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: FakeChatModel(iter(["a"])),
        lambda: FakeChatModel(responses=["a"]),
        lambda: FakeChatModel({1: "a"}),
        lambda: FakeChatModel(lambda request: 0.7).invoke("Go"),
        lambda: call_tool(search_web),
    ],
)
def test_a_wrong_script_is_a_named_error(mistake):
    with pytest.raises(ScriptError):
        mistake()


def test_bound_copies_on_many_threads_share_one_record():
    model = FakeChatModel(lambda request: request.question)
    bound = model.bind_tools([search_web]).with_config(tags=["copy"])
    questions = [str(number) for number in range(100)]
    with ThreadPoolExecutor(8) as pool:
        assert [reply.text for reply in pool.map(bound.invoke, questions)] == questions
    assert sorted(call.reply.text for call in model.calls) == sorted(questions)


@pytest.mark.parametrize(
    ("history", "why"),
    [
        ([], "empty"),
        ([ASK, calling("1")], "search_web is unanswered"),
        ([ASK, calling("1", "2"), result("1"), ASK], "unanswered"),
        ([ASK, calling("1"), ASK, result("1")], "unanswered"),
        ([ASK, result("1")], r"messages\[1\] is an orphan"),
        ([ASK, calling("1"), result("1"), AIMessage("a"), result("1")], "orphan"),
        ([ASK, calling("1"), result("1"), result("1")], "second tool message"),
        ([ASK, RemoveMessage(id="1")], "RemoveMessage"),
    ],
)
def test_a_history_that_openai_refuses_is_refused(history, why):
    with pytest.raises(InvalidHistoryError, match=why):
        FakeChatModel("ok").invoke(history)
    with pytest.raises(InvalidHistoryError, match=why):
        list(FakeChatModel("ok").stream(history))


def test_roles_need_not_alternate_and_results_may_come_in_any_order():
    history = [ASK, ASK, calling("1", "2"), result("2"), result("1"), AIMessage("a"), AIMessage("b")]
    assert FakeChatModel("ok").invoke(history).text == "ok"


def test_a_streamed_graph_gets_tokens_and_keeps_tool_calls():
    said = AIMessage("Let me\n look. ", tool_calls=calling("1").tool_calls)
    model = FakeChatModel(said)
    builder = StateGraph(MessagesState).add_edge(START, "ask")
    graph = builder.add_node("ask", lambda state: {"messages": model.invoke(state["messages"])}).compile()
    events = list(graph.stream({"messages": [ASK]}, stream_mode=["messages", "values"]))
    assert [data[0].text for mode, data in events if mode == "messages"] == [
        "Let",
        " me",
        "\n look.",
        " ",
        "",
    ]
    reply = events[-1][1]["messages"][-1]
    assert (reply.text, reply.tool_calls) == (said.text, said.tool_calls)
    assert reply.usage_metadata["total_tokens"] > 0
