"""Each word's own diagnosis, on the smallest graph that earns it."""

from typing import TypedDict

import pytest
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START
from langgraph.types import Command, interrupt
from pydantic import BaseModel

from autograder import chat_model, search_library, search_web
from autograder.checks import (
    Cause,
    InTurn,
    NotAttempted,
    NotYet,
    Scene,
    documents,
    error_says,
    in_a_row,
    key_error,
    look_at,
    show,
)
from tests.checks.graphs import builder_of, idle, line


class Counted(BaseModel):
    n: int


class Language(BaseModel):
    name: str


def ask(state):
    return {"text": chat_model().invoke("Hello").text}


def play(**nodes):
    return Scene().run(line(**nodes), {"n": 1})


def call(function, *args):
    return Scene().call(function, *args, may_fail=True)


UNANSWERED = [AIMessage("", tool_calls=[{"name": "t", "args": {}, "id": "1"}]), HumanMessage("Well?")]
FAULTS = {
    "another value": ("wrong-value:n", lambda: play(a=idle).expect("n", 2)),
    "a count for a flag": ("wrong-value:n", lambda: play(a=idle).expect("n", True)),
    "a message for its text": (
        "wrong-result-type",
        lambda: play(a=lambda state: {"text": AIMessage("Hi")}).expect("text", "Hi"),
    ),
    "a key too many": ("keys-leak", lambda: play(a=ask).expect_only(["text"])),
    "another form": ("wrong-shape", lambda: look_at("it", 3).expect_shape("a list", False, "no brackets")),
    "a function for a graph": (
        "not-a-subgraph",
        lambda: play(a=line(c=idle), b=idle).expect_subgraph("a", "b"),
    ),
    "a call too many": ("wrong-value", lambda: play(a=ask, b=ask).expect_model_calls(1)),
    "half a conversation": ("not-sent", lambda: play(a=ask).model("a").expect_conversation(["Hello", "you"])),
    "a step too many": ("extra-step", lambda: play(a=idle, b=idle).expect_steps("a")),
    "steps swapped": ("wrong-order", lambda: play(a=idle, b=idle).expect_steps("b", "a")),
    "steps in the parent": ("flattened", lambda: play(a=idle).expect_steps("a", inside=("child",))),
    "in a row": ("not-parallel", lambda: play(a=idle, b=idle).expect_together(["a", "b"])),
    "too early": ("not-joined", lambda: play(a=idle, b=idle).expect_once("a", after=["b"])),
    "no graph": ("no-graph-ran", lambda: call(dict).expect_steps("a")),
    "another input": ("not-passed:n", lambda: play(a=line(b=idle)).expect_passed(("a",), "n", 2)),
    "the model, elsewhere": ("no-model-call", lambda: play(a=ask, b=idle).model("b")),
    "a thin prompt": ("not-sent", lambda: play(a=ask).model("a").expect_sent("all", ["Hello", "you"])),
    "no tools": ("no-tools", lambda: play(a=ask).model("a").expect_offered(["search_web"])),
    "other tools": (
        "wrong-tools",
        lambda: call(chat_model().bind_tools([search_web]).invoke, "Hi").model().expect_offered(["add"]),
    ),
    "plain text": ("not-structured", lambda: play(a=ask).model("a").asking_for("Language", "name")),
    "overwritten": (
        "not-the-reply",
        lambda: play(a=ask, b=lambda s: {"text": "x"}).expect_reply("text", "a"),
    ),
    "another query": ("wrong-searches", lambda: call(search_library, "ice").expect_searches(["snow"])),
    "a search too few": ("wrong-searches", lambda: call(search_library, "ice").expect_searches(2)),
    "no message": ("message-lost", lambda: look_at("it", {"messages": []}).expect_kept(["Hi"])),
    "twice": ("doubled", lambda: look_at("it", {"messages": [AIMessage("Hi")] * 2}).expect_kept(["Hi"])),
    "no pause": ("no-pause", lambda: play(a=idle).expect_pause("Go?")),
    "another pause": ("wrong-question", lambda: play(a=lambda state: interrupt("Stop?")).expect_pause("Go?")),
    "no error": ("silent-default", lambda: call(dict).expect_error()),
    "another error": ("other-error", lambda: call(int, "x").expect_error(kind=KeyError)),
    "an error on something else": ("vague-error", lambda: call(int, "x").expect_error(naming="limit")),
    "a builder": ("not-compiled", lambda: Scene().build(lambda: builder_of(a=idle))),
    "no brackets": ("not-compiled", lambda: Scene().build(lambda: builder_of(a=idle).compile)),
    "no return": ("not-compiled", lambda: Scene().build(lambda: builder_of(a=idle).compile() and None)),
    "a builder invoked": ("not-compiled", lambda: play(a=lambda state: builder_of(b=idle).invoke(state))),
    "a builder mounted": ("not-compiled", lambda: Scene().build(lambda: line(a=builder_of(b=idle)))),
    "a result for a graph": ("wrong-type", lambda: Scene().build(lambda: {"n": 1})),
    "no saver": ("saver-unused", lambda: Scene().build(lambda saver: line(a=idle), saver=InMemorySaver())),
    "a tool call left open": ("invalid-history", lambda: call(chat_model().invoke, UNANSWERED).finished()),
    "a bad field": ("invalid-state", lambda: Scene().run(line(state=Counted, a=idle), {"n": "x"})),
    "alone": ("no-parent", lambda: play(a=lambda state: Command(graph=Command.PARENT, goto="b"))),
    "a slip": ("undefined-name", lambda: play(a=lambda state: eval("stat"))),
    "two writers": (
        "parallel-write",
        lambda: Scene().run(builder_of(a=ask).add_node("b", ask).add_edge(START, "b").compile(), {"n": 1}),
    ),
}


def objection(action):
    with pytest.raises(NotYet) as caught:
        action()
    return caught.value


@pytest.mark.parametrize("label", FAULTS)
def test_a_word_names_its_fault(label):
    code, action = FAULTS[label]
    found = objection(action)
    assert found.code == code
    assert found.ran and found.expected and found.saw and found.likely


def test_the_first_cause_that_fits_comes_before_the_plain_text():
    why = (
        "anything else",
        Cause("unreadable", "", when=lambda miss: miss.seen.upper()),
        Cause("again", lambda miss: f"{miss.extra} again", when=lambda miss: miss.repeated),
        Cause("shuffled", "sorted", when=lambda miss: miss.reordered),
        Cause("merged", "a set", when=lambda miss: miss.merged),
    )
    found = [
        objection(lambda seen=seen: look_at("it", seen).expect_output([1, 2, 1], *why))
        for seen in ([1, 2, 1, 2], [1, 1, 2], [1, 2], [3])
    ]
    assert [each.code for each in found] == ["again", "shuffled", "merged", "wrong-value"]
    assert (found[0].likely, found[-1].likely) == ("[2] again", "anything else")


def test_an_error_has_the_cause_for_its_class():
    why = Cause("empty", "no last item", when=IndexError)
    assert objection(lambda: call(list.pop, []).finished(why)).code == "empty"
    assert objection(lambda: call(int, "x").finished(why)).code == "raised"


def test_an_error_has_the_cause_for_its_key_or_its_message():
    why = (
        Cause("key", "", when=key_error("a", "b")),
        Cause("text", "").only_if(error_says("empty", "literal")),
    )
    runs = call({}.pop, "b"), call({}.pop, "c"), call(int, "a")
    assert [objection(lambda run=run: run.finished(*why)).code for run in runs] == ["key", "raised", "text"]


def test_a_write_is_told_from_one_that_the_state_drops():
    run = play(a=lambda state: {"n": 2, "score": 1})
    [step] = run.visits("a")
    run.expect_written(step, "n", 2)
    assert objection(lambda: run.expect_written(step, "n", 3)).code == "wrong-value"
    assert objection(lambda: run.expect_written(step, "score", 1)).code == "key-dropped"


def test_a_stand_in_graph_takes_and_returns_only_the_named_keys():
    class State(TypedDict):
        a: int
        b: int
        seen: list

    graph = in_a_row(State, {"look": lambda state: {"seen": list(state)}}, takes=["a"], returns=["seen"])
    assert graph.invoke({"a": 1, "b": 2}) == {"seen": ["a"]}


def test_a_stand_in_graph_runs_its_nodes_in_a_row():
    graph = in_a_row(Counted, {"b": lambda state: {"n": state.n + 1}, "a": lambda state: {"n": state.n * 3}})
    Scene().run(graph, {"n": 1}).expect_steps("b", "a").expect("n", 6)


def test_a_wrong_value_points_at_the_function_that_wrote_it():
    run = play(a=lambda state: {"n": 2}, child=line(b=lambda state: {"n": 3}), c=idle)
    assert objection(lambda: run.expect("n", 2)).step.path == ("child", "b")


def test_a_difference_in_a_long_list_is_shown():
    wanted = [f"item number {n}" for n in range(60)]
    seen = [*wanted[:30], "odd", *wanted[31:]]
    assert "item 30 is `'odd'`" in objection(lambda: look_at("it", seen).expect_output(wanted)).saw


def test_a_value_is_shown_alike_in_every_run():
    assert show([idle]) == "`[<function idle>]`"
    assert show({"k": {"b", "c", "a"}, "t": (1,)}) == "`{'k': {'a', 'b', 'c'}, 't': (1,)}`"


@pytest.mark.parametrize(
    ("action", "advice"),
    [
        (lambda: Scene().call(lambda state: state["question"], {"questions": []}), "mean `questions`?"),
        (lambda: Scene().run(line(a=lambda state: state["texts"]), {"text": ""}), "mean `text`?"),
        (lambda: play(a=lambda state: {"txt": "x"}).value("text"), "`a` returned `txt`"),
        (lambda: play(a=lambda state: {"words": "x"}).value("text"), "`a` returned `words`"),
        (lambda: play(a=lambda state: {"txt": "x"}, b=lambda state: state["text"]), "`a` returned `txt`"),
        (lambda: play(a=lambda state: 1 / 0), "1 / 0"),
    ],
)
def test_a_slip_is_spelt_out(action, advice):
    assert advice in objection(action).likely


def test_replies_go_by_node_and_in_turn_and_are_told():
    graph = line(a=ask, child=line(a=ask, b=ask), b=ask, c=ask)
    run = Scene(replies={"a": "outer", "child/a": "inner", "b": InTurn("one", "two")}).run(graph, {"n": 1})
    assert [call.reply.text for call in run.calls][:4] == ["outer", "inner", "one", "two"]
    assert "`'one'`, then `'two'` in `b`" in run.ran
    run.expect_reply("text", "c")


def test_a_structured_reply_is_what_its_field_says():
    def detect(state):
        return {"text": chat_model().with_structured_output(Language).invoke("Waar?").name}

    run = Scene(replies={"detect": "Dutch"}).run(line(detect=detect), {"n": 1})
    assert run.expect_reply("text", "detect").model("detect").reply == "Dutch"


def test_a_library_is_a_list_a_dict_or_turns():
    found = documents("A fact.")
    assert Scene(search=found).call(search_library, "any").output == found
    assert Scene(search={"ice": found}).call(search_library, "snow").output == []
    scene = Scene(search=InTurn(ConnectionError("down"), found))
    assert isinstance(scene.call(search_library, "ice", may_fail=True).error, ConnectionError)
    assert [scene.call(search_library, "ice").output for _ in range(2)] == [found, found]


def test_runs_on_one_thread_tell_what_came_before():
    scene = Scene()
    builder = builder_of(a=lambda state: {"text": interrupt("Go?")})
    graph = scene.build(lambda saver: builder.compile(saver), saver=InMemorySaver())
    scene.run(graph, {"n": 1}).expect_pause("Go?")
    scene.resume(graph, "yes").expect("text", "yes")
    assert "after `{'n': 1}`, then `'yes'` on the same thread" in scene.run(graph, {"n": 2}).ran


def test_a_factory_that_returns_nothing_is_not_attempted():
    with pytest.raises(NotAttempted):
        Scene().build(lambda: None)
