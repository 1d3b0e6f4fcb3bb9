"""Sound graphs, in many styles, get no finding: neither from their schemas nor from a run."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import pytest
from langchain.agents import AgentState, create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware, TodoListMiddleware, ToolCallLimitMiddleware
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, RemoveMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import ParentCommand
from langgraph.func import entrypoint, task
from langgraph.graph import END, START, MessagesState, add_messages
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from langgraph.managed import RemainingSteps
from langgraph.prebuilt import ToolNode, ToolRuntime, tools_condition
from langgraph.types import Command, Overwrite, Send, interrupt
from pydantic import BaseModel

from autograder import FakeChatModel, audit, call_tool
from tests.graphs.audit.parts import (
    ASKED,
    QA,
    Log,
    Logged,
    Messages,
    answerer,
    asks,
    builder,
    fan_out,
    keys,
    line,
    logger,
    look_up,
    reply,
    side_by_side,
    with_exit,
)

SOUND = {}
Question, Answer = keys(question=str), keys(answer=str)
Outside = keys(text=str, result=str)
HELD = {"question": "why?", "log": ["c"]}
CHAT = {"messages": [("user", "hello")]}


def sound(input):
    """Register a graph: `sound(input)` decorates a function that builds it."""
    return lambda build: SOUND.setdefault(build.__name__, (build, input))


def agent(first=None, **options):
    first = first or call_tool("look_up", word="w")
    model = FakeChatModel(lambda request: "done" if request.last.type == "tool" else first)
    return create_agent(model, options.pop("tools", [look_up]), **options)


@sound(ASKED)
def private_keys():
    child = line(
        keys(question=str, answer=str, draft=str, seen=Log),
        draft=lambda s: {"draft": s["question"], "seen": [*s["seen"], "x"]},
        polish=lambda s: {"answer": s["draft"]},
        tidy=lambda s: {"draft": ""},
    )
    return line(QA, sub=child)


@sound(ASKED)
def optional_keys_and_own_counters():
    state = keys(question=str, answer=str, style=str, rounds=int, feedback=str)
    child = line(
        state,
        write=lambda s: {
            "answer": s.get("style", "plain") + (s.get("feedback") or ""),
            "rounds": s.get("rounds", 0),
        },
    )
    return line(QA, sub=child)


@sound(ASKED)
def a_child_that_takes_nothing():
    child = line(keys(answer=str, limit=int), fetch=lambda s: {"answer": "x" * s.get("limit", 3)})
    return line(QA, sub=child)


@sound(ASKED)
def not_required_keys():
    class In(TypedDict):
        question: str
        style: "NotRequired[str]"
        tags: Annotated[NotRequired[list], "a note"]

    class Out(TypedDict):
        answer: str
        warning: NotRequired[str]

    return line(QA, sub=line(QA, In, Out, write=lambda s: {"answer": s.get("style", "plain")}))


@sound(ASKED)
def model_defaults():
    class Model(BaseModel):
        question: str
        answer: str | None = None
        tries: int = 0

    @dataclass
    class Data:
        question: str
        answer: str = ""
        notes: list = field(default_factory=list)

    first = line(Model, write=lambda s: {"answer": s.question, "tries": s.tries + 1})
    return line(Model, first=first, second=line(Data, write=lambda s: Data(s.question, "a", ["n"])))


@sound(ASKED)
def a_guard_that_found_nothing_to_do():
    state = keys(question=str, rude=bool, refusal=str)
    guard = builder(state).add_node("judge", lambda s: {"rude": False}).add_edge(START, "judge")
    guard.add_node("soften", lambda s: {"question": "please"})
    guard.add_conditional_edges("judge", lambda s: "soften" if s["rude"] else END)
    other = line(state, judge=lambda s: {"rude": False}, act=lambda s: {"refusal": "no"} if s["rude"] else {})
    return line(keys(question=str, refusal=str), guard=guard.compile(), other=other)


@sound(ASKED)
def a_critic_that_changes_the_shared_key_only_when_it_must():
    def review(state):
        fine = len(state["question"]) < 9
        return {"fine": fine} if fine else {"fine": fine, "question": state["question"][:9]}

    return line(QA, sub=line(keys(question=str, fine=bool), review=review))


@sound(CHAT)
def a_reducer_built_on_add_messages():
    state = keys(messages=Annotated[list, lambda held, new: add_messages(held, new)[-20:]])
    return line(state, first=lambda s: CHAT, sub=line(state, say=lambda s: CHAT))


@sound(ASKED)
def a_routed_wrapper_whose_result_meets_a_reducer():
    narrow = line(QA, gives=Answer, think=lambda s: {"answer": "a"})
    graph = builder(keys(question=str, last=Annotated[dict, operator.or_]))
    graph.add_node("sub", lambda s: {"last": narrow.invoke(s)}).add_edge(START, "sub")
    return graph.add_conditional_edges("sub", lambda s: END).compile()


@sound(ASKED)
def an_async_child_that_langgraph_does_not_list():
    async def think(state):
        return {"answer": "a"}

    return line(QA, sub=line(QA, saver=False, think=think))


@sound({**ASKED, "notes": "the parent's"})
def an_output_schema_that_stops_scratch():
    state = keys(question=str, answer=str, notes=str)
    return line(state, sub=line(state, Question, Answer, write=lambda s: {"notes": "mine", "answer": "a"}))


@sound(ASKED)
def scratch_named_like_a_key_that_the_parent_fills_later():
    state = keys(question=str, answer=str, notes=str)
    child = line(state, Question, Answer, write=lambda s: {"notes": "mine", "answer": "a"})
    return line(state, sub=child, later=lambda s: {"notes": "the parent's"})


@sound({"text": "t"})
def a_wrapper_that_reads_part_of_the_result():
    return line(Outside, sub=lambda s: {"result": answerer.invoke({"question": s["text"]})["answer"]})


@sound({**ASKED, "text": "t"})
def wrappers_that_pass_the_whole_state():
    drafting = line(keys(question=str, answer=str, draft=str), write=lambda s: {"draft": "d", "answer": "a"})
    return line(
        keys(question=str, answer=str, text=str),
        plain=lambda s: drafting.invoke(s),
        spread=lambda s: {**drafting.invoke({**s, "question": s["text"]})},
        copied=lambda s: {"answer": answerer.invoke(s.copy())["answer"]},
        chained=lambda s: answerer.invoke(drafting.invoke(s)),
    )


@sound(ASKED)
def wrappers_around_models():
    class Parent(BaseModel):
        question: str
        answer: str = ""
        user: str = "me"

    class Child(BaseModel):
        question: str
        answer: str = ""
        rounds: int = 3

    child = line(Child, Question, write=lambda s: {"answer": "a"})
    return line(
        Parent,
        whole=lambda s: answerer.invoke(s.model_dump()),
        built=lambda s: {"answer": Child.model_validate(child.invoke(Child(question=s.question))).answer},
    )


@sound(ASKED)
def a_wrapper_that_reads_optional_results():
    child = line(keys(question=str, answer=str, error=str), write=lambda s: {"answer": "a"})

    def wrapper(state):
        result = child.invoke({"question": state["question"]})
        return {"answer": result.get("__interrupt__") or result.get("error") or result["answer"]}

    return line(QA, sub=wrapper)


@sound(ASKED)
def results_that_are_stored_whole():
    state = keys(question=str, last=Annotated[dict, operator.or_], all=Annotated[list, operator.add])
    return line(
        state,
        merge=lambda s: {"last": answerer.invoke(ASKED)},
        append=lambda s: {"all": [answerer.invoke(ASKED)]},
        report=lambda s: {"question": s["all"][0].get("note", "")},
    )


@sound({"text": "t"})
def wrappers_that_stream_and_await():
    async def awaiting(state):
        return {"result": (await answerer.ainvoke({"question": state["text"]}))["answer"]}

    def streaming(state):
        return {"result": list(answerer.stream({"question": "q"}, stream_mode="values"))[-1]["answer"]}

    def batching(state):
        return {"result": "".join(result["answer"] for result in answerer.batch([ASKED, ASKED]))}

    return line(Outside, awaiting=awaiting, streaming=streaming, batching=batching)


@sound(HELD)
def three_cures_for_doubling_and_honest_repeats():
    return line(
        Logged,
        narrow=line(Logged, Question, note=lambda s: {"log": ["c"]}),
        tail=lambda s: {"log": logger.invoke(s)["log"][len(s["log"]) :]},
        overwrite=lambda s: {"log": Overwrite(logger.invoke(s)["log"])},
    )


@sound(HELD)
def a_tail_that_equals_what_was_held():
    return line(Logged, tail=lambda s: {"log": logger.invoke(s)["log"][len(s["log"]) :]})


@sound({"log": ["p"], "total": 5})
def plain_child_keys_that_carry_only_news():
    child = line(keys(log=list[str], total=int), note=lambda s: {"log": ["c"], "total": 5})
    return line(keys(log=Log, total=Annotated[int, operator.add]), sub=child)


@sound({"best": 3, "tags": {"a"}, "facts": {"a": 1}, "urls": ["u"], "status": "new"})
def reducers_that_shrug_off_an_echo():
    state = keys(
        best=Annotated[int, lambda a, b: max(a, b)],
        tags=Annotated[set, operator.or_],
        facts=Annotated[dict, lambda a, b: {**a, **b}],
        urls=Annotated[list[str], lambda a, b: list(dict.fromkeys(a + b))],
        status=Annotated[str, lambda a, b: b],
    )
    one = line(state, add=lambda s: {"best": 5, "tags": {"b"}, "facts": {"b": 2}, "urls": ["v"]})
    other = line(state, add=lambda s: {"best": 4, "tags": {"c"}, "facts": {"c": 3}, "urls": ["w"]})
    return side_by_side(state, one=one, other=other)


@sound({"topics": ["a", "b"], "log": ["p"]})
def map_reduce():
    worker = line(keys(topic=str, log=Log), work=lambda s: {"log": [s["topic"]]})
    return fan_out(keys(topics=list, log=Log), worker, lambda s: [{"topic": t} for t in s["topics"]])


@sound({"topics": ["a", "b"], "log": ["p"]})
def map_reduce_with_schemas_and_the_whole_state():
    worker = line(
        keys(topic=str, log=Log), keys(topic=str), keys(log=Log), work=lambda s: {"log": [s["topic"]]}
    )
    return fan_out(keys(topics=list, log=Log), worker, lambda s: [{**s, "topic": t} for t in s["topics"]])


@sound({"topics": ["a", "b"]})
def a_reducer_that_takes_one_item():
    worker = line(keys(topic=str, found=str), work=lambda s: {"found": s["topic"]})
    state = keys(topics=list, found=Annotated[list[str], lambda held, one: [*held, one]])
    return fan_out(state, worker, lambda s: [{"topic": t} for t in s["topics"]])


@sound(ASKED)
def parallel_children_with_narrow_outputs():
    state = keys(question=str, pro=str, con=str)
    return side_by_side(
        state,
        pro=line(state, gives=keys(pro=str), argue=lambda s: {"pro": s["question"]}),
        con=line(state, gives=keys(con=str), argue=lambda s: {"con": s["question"]}),
    )


@sound(ASKED)
def children_on_exclusive_branches():
    graph = builder(QA).add_node("a", answerer).add_node("b", answerer)
    return graph.add_conditional_edges(START, lambda s: "a", ["a", "b"]).compile()


@sound({"a": ["x"], "b": "x", "c": 1, "d": {"k": 1}, "e": "x", "f": 1, "g": ["x"], "h": {"k": 1}})
def compatible_types():
    outer = keys(a=list[str], b=str, c=int, d=dict[str, int], e=Literal["x"], f=Any, g=list, h=keys(k=int))
    inner = keys(
        a=Sequence[str], b=str | None, c=float, d=Mapping[str, Any], e=str, f=int, g=list[str], h=dict
    )
    return line(outer, sub=line(inner, write=lambda s: {"b": "y"}))


@sound(CHAT)
def shared_messages_in_parallel_and_nested():
    talk = line(keys(messages=Annotated[Sequence[BaseMessage], add_messages]), say=lambda s: CHAT)
    return side_by_side(MessagesState, one=talk, other=line(MessagesState, inner=talk))


def forget(state):
    return {"messages": [RemoveMessage(id=state["messages"][0].id), AIMessage("in short")]}


@sound(CHAT)
def a_removal_that_a_wrapper_carries_out():
    child = line(MessagesState, forget=forget)
    return line(
        MessagesState,
        whole=lambda s: {"messages": [RemoveMessage(id=REMOVE_ALL_MESSAGES), *child.invoke(s)["messages"]]},
        crossing=line(keys(messages=list), forget=forget),
        trimmed_for_itself=lambda s: {
            "messages": child.invoke({"messages": [*s["messages"], "x"]})["messages"][-1]
        },
    )


@sound({"messages": ["one", "two"]})
def a_wrapper_that_takes_the_last_message_of_a_forgetful_child():
    child = line(MessagesState, forget=forget)
    return line(MessagesState, sub=lambda s: {"messages": [child.invoke(s)["messages"][-1]]})


@sound(CHAT)
def prebuilt_agents():
    todos = call_tool("write_todos", todos=[{"content": "look", "status": "pending"}])
    limits = [ModelCallLimitMiddleware(run_limit=1), ToolCallLimitMiddleware(run_limit=3)]
    return line(
        MessagesState,
        plain=agent(),
        limited=agent(middleware=limits),
        planning=agent(todos, middleware=[TodoListMiddleware()]),
    )


@sound(CHAT)
def an_agent_with_a_response_format_and_a_state_of_its_own():
    class Verdict(BaseModel):
        good: bool

    class State(AgentState):
        visits: int

    judge = create_agent(FakeChatModel(), [], response_format=Verdict, state_schema=State)
    return line(keys(messages=Messages, structured_response=Verdict), judge=judge)


@sound(CHAT)
def an_agent_as_a_tool():
    inner = agent()

    @tool
    def consult(word: str) -> str:
        """Ask the specialist."""
        return inner.invoke({"messages": [HumanMessage(word)]})["messages"][-1].text

    return agent(call_tool("consult", word="w"), tools=[consult])


@sound(CHAT)
def a_hand_off_tool():
    @tool
    def transfer(runtime: ToolRuntime) -> Command:
        """Hand over."""
        update = {**runtime.state, "messages": [*runtime.state["messages"], reply(runtime.tool_call_id)]}
        return Command(graph=Command.PARENT, goto="desk", update=update)

    return with_exit(MessagesState, agent(call_tool("transfer"), tools=[transfer]))


@sound(CHAT)
def a_hand_off_whose_call_the_parent_answers():
    def leave(state):
        return Command(graph=Command.PARENT, goto="desk", update={"messages": [asks("1")]})

    return with_exit(MessagesState, line(MessagesState, leave=leave), ToolNode([look_up]))


@sound(CHAT)
def a_child_that_leaves_the_tools_to_its_parent():
    child = line(MessagesState, ask=lambda s: {"messages": [asks("1", "2")]})
    return line(MessagesState, sub=line(MessagesState, inner=child), tools=ToolNode([look_up]))


@sound(CHAT)
def a_call_that_waits_for_approval():
    child = line(MessagesState, ask=lambda s: {"messages": [asks("1")]})
    return line(
        MessagesState,
        saver=InMemorySaver(),
        sub=child,
        approve=lambda s: interrupt("ok?"),
        tools=ToolNode([look_up]),
    )


@sound(CHAT)
def a_tool_loop_with_a_managed_key():
    def think(state):
        return {
            **state,
            "messages": [AIMessage("done") if state["messages"][-1].type == "tool" else asks("1")],
        }

    loop = builder(keys(messages=Messages, left=RemainingSteps)).add_node(think).add_node(ToolNode([look_up]))
    loop.add_edge(START, "think").add_edge("tools", "think").add_conditional_edges("think", tools_condition)
    return line(MessagesState, sub=loop.compile())


@sound(HELD)
def a_hand_off_through_an_adding_key():
    def leave(state):
        return Command(graph=Command.PARENT, goto="desk", update={"log": ["bye"]})

    return with_exit(Logged, line(Logged, leave=leave))


@sound(ASKED)
def a_pause_inside_a_wrapped_child():
    child = line(
        keys(question=str, answer=str, draft=str),
        draft=lambda s: {"draft": "d"},
        ask=lambda s: interrupt("?"),
    )
    return line(QA, saver=InMemorySaver(), sub=lambda s: {"answer": child.invoke(s)["answer"]})


@sound(ASKED)
def every_sound_use_of_a_checkpointer():
    def child(saver):
        return line(QA, saver=saver, think=lambda s: {"answer": "a"})

    shared, own = InMemorySaver(), child(InMemorySaver())
    return line(
        QA,
        saver=shared,
        remembering=child(True),
        stateless=child(False),
        same=line(QA, inner=child(shared)),
        detached=lambda s: own.invoke(s, {"configurable": {"thread_id": "own"}}),
    )


@sound(ASKED)
def children_without_keys():
    @task
    def shout(text):
        return text.upper()

    @entrypoint()
    def flow(state):
        return {"answer": shout(state["question"]).result()}

    return line(QA, flow=flow, bare=line(dict, think=lambda s: {"answer": s["question"]}))


@sound(ASKED)
def a_child_that_hands_off_audited_alone():
    return line(QA, leave=lambda s: Command(graph=Command.PARENT, goto="desk"))


Counting = keys(question=str, answer=str, left=RemainingSteps)


def to_desk(update):
    return Command(graph=Command.PARENT, goto="desk", update=update)


@sound(ASKED)
def a_hand_off_with_a_managed_key():
    return with_exit(QA, line(Counting, leave=lambda s: to_desk({**s})))


@sound(ASKED)
def a_hand_off_of_all_that_a_narrow_node_sees():
    def leave(state: keys(question=str, draft=str)):
        return to_desk({**state})

    state = keys(question=str, draft=str, notes=str)
    return with_exit(QA, line(state, draft=lambda s: {"draft": "d", "notes": "n"}, leave=leave))


@sound(ASKED)
def a_send_with_a_managed_key():
    return fan_out(Counting, answerer, lambda s: [s])


@sound(ASKED)
def a_wrapper_that_passes_a_managed_key():
    child = line(Counting, think=lambda s: {"answer": "a"})
    return line(Counting, sub=lambda s: child.invoke({"question": "q", "left": s["left"]}))


@sound(ASKED)
def a_hand_off_through_a_helper_from_a_child_with_keys_of_its_own():
    return with_exit(QA, line(keys(mood=str), leave=lambda s: to_desk({"answer": "a"})))


@sound(ASKED)
def a_hand_off_from_a_partial_or_an_object():
    class Leave:
        def __call__(self, state):
            return to_desk({})

    own = keys(mood=str)
    one, two = line(own, leave=Leave()), line(own, leave=partial(lambda s, to: to_desk(to), to={}))
    return line(QA, one=with_exit(QA, one), two=with_exit(QA, two))


@sound(ASKED)
def the_same_hand_off_twice():
    return with_exit(QA, side_by_side(QA, one=lambda s: to_desk({}), two=lambda s: to_desk({})))


@sound(ASKED)
def a_hand_off_that_the_wrapper_translates():
    child = line(QA, leave=lambda s: Command(graph=Command.PARENT, goto="help"))

    def wrapper(state):
        try:
            return child.invoke(state)
        except ParentCommand:
            return Command(goto="desk")

    return with_exit(QA, wrapper)


@sound({**ASKED, "text": "t"})
def tasks_that_call_children():
    drafting = line(keys(question=str, draft=str), write=lambda s: {"draft": "d"})

    @task
    def ask(state):
        return answerer.invoke(state)

    @task
    def draft(question):
        return drafting.invoke({"question": question})

    @task
    def count(text):
        return {"length": len(text)}

    return line(
        keys(question=str, answer=str, text=str),
        ask=lambda s: {"answer": ask(s).result()["answer"]},
        several=lambda s: {"answer": "".join(f.result()["draft"] for f in [draft("a"), draft("b")])},
        chained=lambda s: {"answer": ask(draft("a").result()).result()["answer"]},
        whole=lambda s: draft("a").result(),
        plain=lambda s: {"text": str(count("a").result()["length"])},
    )


@sound({**ASKED, "text": "t"})
def an_entrypoint_whose_task_calls_a_child():
    @task
    def ask(given):
        return answerer.invoke(given)

    @entrypoint()
    def flow(given):
        return ask(given).result()["answer"]

    return flow


@sound(ASKED)
def a_finish_tool_that_stays_in_the_child():
    finish = AIMessage("", tool_calls=[{"name": "finish", "args": {"answer": "a"}, "id": "2"}])
    child = line(
        keys(messages=Messages, question=str, answer=str),
        ask=lambda s: {"messages": [asks("1")]},
        tools=ToolNode([look_up]),
        finish=lambda s: {"messages": [finish], "answer": "a"},
    )
    return line(
        QA,
        mounted=child,
        whole=lambda s: child.invoke(s),
        wrapped=lambda s: child.invoke(s)["messages"][-1].tool_calls[0]["args"],
    )


@sound({**CHAT, "files": {"a": "b"}})
def a_tool_that_passes_on_the_whole_state():
    class State(AgentState):
        files: dict

    inner = agent()

    @tool
    def delegate(runtime: ToolRuntime) -> str:
        """Ask the specialist."""
        return inner.invoke({**runtime.state, "messages": ["Go."]})["messages"][-1].text

    return agent(call_tool("delegate"), tools=[delegate], state_schema=State)


@sound(HELD)
def replacements_that_do_what_they_say():
    Plain, Latest = keys(log=list), keys(log=Annotated[list, lambda held, new: new])
    return line(
        Logged,
        crossing=line(Plain, reset=lambda s: {"log": Overwrite(["fresh"])}),
        news=line(Latest, note=lambda s: {"log": ["new"]}),
        own=line(Logged, Question, reset=lambda s: {"log": Overwrite(["mine"])}),
    )


@sound(ASKED)
def a_pause_that_the_wrapper_passes_on_itself():
    child = line(QA, saver=InMemorySaver(), ask=lambda s: {"answer": interrupt("ok?")})
    thread = {"configurable": {"thread_id": "own"}}

    def wrapper(state):
        child.invoke(state, thread)
        return child.invoke(Command(resume="yes"), thread)

    return line(QA, sub=wrapper)


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_graph_gets_no_finding(name):
    build, input = SOUND[name]
    graph = build()
    for result in (audit(graph), audit(graph, input)):
        assert not result, str(result)


def test_a_run_overrules_what_the_code_seems_to_say():
    result = {"answer": "a", "confidence": 0.5}
    child = line(QA, gives=keys(answer=str, confidence=float), think=lambda s: result)
    assert not audit(line(QA, sub=child), ASKED)


def test_a_target_that_a_router_lists_but_never_names_is_no_proof():
    worker = line(QA, Question, Answer, think=lambda s: {"answer": s["question"]})
    parent = builder(Answer).add_node("work", worker).add_node("judge", lambda s: None)
    parent.add_conditional_edges(START, lambda s: [Send("work", ASKED)], ["work"]).add_edge("work", "judge")
    graph = parent.add_conditional_edges("judge", lambda s: END, ["work", END]).compile()
    assert not audit(graph)
