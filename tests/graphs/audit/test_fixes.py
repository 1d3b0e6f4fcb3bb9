"""Each fix that a finding advises is applied: the graph then gives the right result, and the finding is gone."""

import operator
from typing import Annotated, NamedTuple, NotRequired

import pytest
from langchain_core.messages import RemoveMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphBubbleUp
from langgraph.graph import START, MessagesState
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Overwrite, interrupt
from pydantic import create_model

from autograder import audit
from autograder.graphs.audit import CODES
from tests.graphs.audit.parts import (
    ASKED,
    QA,
    Log,
    Logged,
    answerer,
    asks,
    builder,
    careful,
    fan_out,
    keys,
    line,
    logger,
    look_up,
    reply,
    side_by_side,
    with_exit,
)

CASES = []
Question, Answer = keys(question=str), keys(answer=str)
HELD, CHAT = {**ASKED, "log": ["p"]}, {"messages": ["old", "new"]}
ANSWERED = {"answer": "WHY?"}


class Case(NamedTuple):
    code: str
    faulty: object
    input: dict
    advice: str  # words of the fix
    mended: object
    result: dict
    mended_input: dict


def fixes(code, faulty, input, result, mended, also=None):
    """`mended` has a graph for each piece of advice; `also` is what the advice adds to the input."""
    for advice, graph in mended.items():
        case = Case(code, faulty, input, advice, graph, result, {**input, **(also or {})})
        CASES.append(pytest.param(case, id=f"{code}: {advice}"))


def under(child, state=QA, **options):
    return line(state, sub=child, **options)


def writes(state, takes=None, gives=None, saver=None, **update):
    return line(state, takes, gives, saver, write=lambda s: update)


def leave(goto="desk", **update):
    return Command(graph=Command.PARENT, goto=goto, update=update)


def shout(key, to="answer"):
    return lambda s: {to: s[key].upper()}


stranger = line(keys(query=str, hits=str), find=shout("query", "hits"))
fixes(
    "no-shared-keys",
    under(stranger),
    ASKED,
    ANSWERED,
    {
        "same names": under(answerer),
        "wrapper": under(lambda s: {"answer": stranger.invoke({"query": s["question"]})["hits"]}),
    },
)

Searching, Wide = keys(query=str, answer=str), keys(question=str, query=str, answer=str)
searcher = line(Searching, find=shout("query"))
translated = under(lambda s: searcher.invoke({"query": s["question"]}))
filled = line(Wide, fill=lambda s: {"query": s["question"]}, sub=searcher)
fixes(
    "missing-input",
    under(searcher),
    ASKED,
    ANSWERED,
    {
        "to the parent's state and fill it": filled,
        "one name on both sides": under(answerer),
        "translate": translated,
    },
)
fixes("missing-input", under(searcher, Wide), ASKED, ANSWERED, {"a node that runs before": filled})
fixes(
    "missing-input",
    under(searcher, Wide),
    ASKED,
    ANSWERED,
    {"in the input": under(searcher, Wide)},
    {"query": "why?"},
)
defaulted = line(
    create_model("Defaulted", query=(str, "why?"), answer=(str, "")),
    find=lambda s: {"answer": s.query.upper()},
)
fixes(
    "missing-input",
    under(lambda s: searcher.invoke({})),
    ASKED,
    ANSWERED,
    {
        "Pass `query` in the wrapper": translated,
        "a default": under(lambda s: defaulted.invoke({})),
    },
)
fixes(
    "missing-input",
    fan_out(QA, answerer, lambda s: [{}]),
    ASKED,
    ANSWERED,
    {
        "in the `Send`": fan_out(QA, answerer, lambda s: [ASKED]),
    },
)
fixes(
    "missing-input",
    under(line(QA, Answer, think=shout("question"))),
    ASKED,
    ANSWERED,
    {
        "to the child's input schema": under(line(QA, QA, think=shout("question"))),
    },
)
fixes(
    "missing-input",
    under(line(Answer, think=shout("question"))),
    ASKED,
    ANSWERED,
    {"child's state": under(answerer)},
)
fixes(
    "missing-input",
    under(line(QA, find=shout("query"))),
    ASKED,
    ANSWERED,
    {
        "and pass it": under(lambda s: line(Wide, find=shout("query")).invoke({"query": s["question"]})),
        "set it first": under(line(Wide, fill=lambda s: {"query": s["question"]}, find=shout("query"))),
    },
)


def needing(query):
    return line(QA, keys(question=str, query=query), think=shout("question"))


fixes(
    "missing-input",
    under(needing(str)),
    ASKED,
    ANSWERED,
    {
        "and fill it": line(Wide, fill=lambda s: {"query": "q"}, sub=needing(str)),
        "from a wrapper": under(lambda s: needing(str).invoke({**s, "query": "q"})),
        "`NotRequired`": under(needing(NotRequired[str])),
    },
)

fixes(
    "dropped-input",
    under(lambda s: answerer.invoke({**s, "query": "how?"})),
    ASKED,
    {"answer": "HOW?"},
    {
        "own key names": under(lambda s: answerer.invoke({"question": "how?"})),
        "to its input schema": under(
            lambda s: line(Wide, find=shout("query")).invoke({**s, "query": "how?"})
        ),
    },
)
fixes(
    "dropped-input",
    under(lambda s: writes(QA, answer="a").invoke({"questoin": "why?"})),
    ASKED,
    ANSWERED,
    {
        "Did you mean `question`": under(lambda s: answerer.invoke({"question": "why?"})),
    },
)


def reading(child, key):
    return under(lambda s: {"answer": child.invoke(s)[key]})


Drafted = keys(question=str, answer=str, draft=str)
private = writes(Drafted, gives=Answer, answer="WHY?", draft="WHY?")
fixes(
    "missing-output",
    reading(answerer, "reply"),
    ASKED,
    ANSWERED,
    {"child's name": reading(answerer, "answer")},
)
fixes(
    "missing-output",
    reading(private, "draft"),
    ASKED,
    ANSWERED,
    {
        "to the child's output schema": reading(writes(Drafted, gives=Drafted, draft="WHY?"), "draft"),
        "or read `answer`": reading(private, "answer"),
    },
)
fixes(
    "missing-output",
    reading(writes(QA), "answer"),
    ASKED,
    ANSWERED,
    {
        "on every path": reading(answerer, "answer"),
        "`.get`": under(lambda s: {"answer": writes(QA).invoke(s).get("answer", "WHY?")}),
    },
)
fixes(
    "missing-output",
    reading(writes(QA, gives=Answer), "answer"),
    ASKED,
    ANSWERED,
    {
        "Return the result": reading(writes(QA, gives=Answer, answer="WHY?"), "answer"),
    },
)

fixes(
    "dropped-output", under(answerer, Question), ASKED, ANSWERED, {"to the parent's state": under(answerer)}
)
fixes(
    "dropped-output",
    under(answerer, Question),
    ASKED,
    {"question": "WHY?"},
    {
        "one of the parent's keys": under(lambda s: {"question": answerer.invoke(s)["answer"]}, Question),
    },
)
fixes(
    "dropped-output",
    under(line(Question, think=shout("question"))),
    ASKED,
    ANSWERED,
    {"own state": under(answerer)},
)
fixes(
    "dropped-output",
    under(line(QA, think=shout("question", "anwser"))),
    ASKED,
    ANSWERED,
    {
        "Did you mean `answer`": under(answerer),
    },
)
fixes(
    "dropped-output",
    under(lambda s: answerer.invoke(s) and None),
    ASKED,
    ANSWERED,
    {
        "Keep what `invoke` returns": reading(answerer, "answer"),
    },
)
fixes(
    "dropped-output",
    under(writes(Drafted, gives=Answer, draft="d")),
    ASKED,
    {"draft": "d"},
    {
        "output schema and to the parent's state": under(writes(Drafted, gives=Drafted, draft="d"), Drafted),
    },
)
fixes(
    "dropped-output",
    under(writes(QA, gives=Question, answer="WHY?")),
    ASKED,
    ANSWERED,
    {
        "output schema, or": under(writes(QA, gives=QA, answer="WHY?")),
    },
)
Noted = keys(answer=str, notes=str)
noter = line(QA, gives=Noted, write=lambda s: {"answer": "a", "notes": "n"})
fixes(
    "dropped-output",
    under(noter, Drafted),
    ASKED,
    {"draft": "n"},
    {
        "one name on both sides": under(
            writes(QA, gives=keys(answer=str, draft=str), answer="a", draft="n"), Drafted
        ),
        "translate": under(lambda s: {"draft": noter.invoke(s)["notes"]}, Drafted),
    },
)


def noting_then(command):
    return with_exit(Logged, line(Logged, note=lambda s: {"log": ["c"]}, leave=command))


new_only = noting_then(lambda s: leave(log=s["log"][-1:]))
fixes(
    "dropped-output",
    noting_then(lambda s: leave()),
    HELD,
    {"log": ["p", "c"]},
    {"what the child wrote": new_only},
)

Batch = keys(question=list, answer=str)
batch = line(Batch, first=lambda s: {"answer": s["question"][0].upper()})
listed = under(lambda s: {"answer": batch.invoke({"question": [s["question"]]})["answer"]})
fixes("type-mismatch", under(batch), ASKED, ANSWERED, {"one type": under(answerer), "convert it": listed})
fixes(
    "type-mismatch",
    under(batch),
    ASKED,
    ANSWERED,
    {
        "rename": under(
            line(keys(questions=list, answer=str), first=lambda s: {"answer": s["questions"][0].upper()}),
            keys(question=str, questions=list, answer=str),
        ),
    },
    {"questions": ["why?"]},
)
fixes(
    "type-mismatch",
    reading(batch, "answer"),
    ASKED,
    ANSWERED,
    {
        "Convert the value": listed,
        "correct the child's schema": reading(answerer, "answer"),
    },
)
counter = writes(keys(question=str, count=int), count=4)
fixes(
    "type-mismatch",
    reading(counter, "count"),
    ASKED,
    {"answer": "4"},
    {
        "Convert the value": under(lambda s: {"answer": str(counter.invoke(s)["count"])}),
        "two keys one type": reading(writes(keys(question=str, count=str), count="4"), "count"),
    },
)


def tail_of(child):
    return under(lambda s: {"log": child.invoke(s)["log"][len(s["log"]) :]}, Logged)


def last_entry(state):
    return state["log"][-1]


APPENDED = {"log": ["p", "c"]}
narrow = under(writes(Logged, Question, log=["c"]), Logged)
fixes(
    "doubled-values",
    under(logger, Logged),
    HELD,
    APPENDED,
    {"`input_schema`": narrow, "wrapper": tail_of(logger)},
)
fixes(
    "doubled-values",
    under(lambda s: logger.invoke(s), Logged),
    HELD,
    APPENDED,
    {"from the wrapper": tail_of(logger)},
)
fixes("doubled-values", noting_then(lambda s: leave(**s)), HELD, APPENDED, {"command's `update`": new_only})
READERS = {
    "node": line(Logged, note=lambda s: {"log": [s["log"][-1] + "!"]}),
    "helper": line(Logged, note=lambda s: {"log": [last_entry(s) + "!"]}),
    "model": line(create_model("Model", log=(Log, [])), note=lambda s: {"log": [s.log[-1] + "!"]}),
}
for reader in READERS.values():
    fixes(
        "doubled-values",
        under(reader, Logged),
        HELD,
        {"log": ["p", "p!"]},
        {"reads `log`, so call": tail_of(reader)},
    )
Summed = keys(cost=Annotated[int, operator.add])
spender = writes(Summed, cost=1)
fixes(
    "doubled-values",
    under(spender, Summed),
    {"cost": 5},
    {"cost": 6},
    {
        "difference of a sum": under(lambda s: {"cost": spender.invoke(s)["cost"] - s["cost"]}, Summed),
    },
)
fixes(
    "doubled-values",
    under(writes(Logged, saver=True, log=["c"]), Logged, saver=InMemorySaver()),
    HELD,
    APPENDED,
    {
        "without `checkpointer=True`": narrow,
    },
)


def debate(value, narrow):
    state = keys(question=value, pro=value, con=value)
    sides = {
        side: writes(
            keys(question=str, pro=str, con=str),
            gives=keys(**{side: str}) if narrow else None,
            **{side: side},
        )
        for side in ("pro", "con")
    }
    return side_by_side(state, **sides)


def voters(hint):
    return side_by_side(keys(votes=hint), **{name: writes(keys(votes=list), votes=[name]) for name in "ab"})


Latest, ARGUED = Annotated[str, lambda held, new: new], {"pro": "pro", "con": "con"}
fixes("parallel-write", debate(str, False), ASKED, ARGUED, {"only its own results": debate(str, True)})
fixes(
    "parallel-write",
    debate(Latest, False),
    {**ASKED, "pro": "", "con": ""},
    ARGUED,
    {"only reads it": debate(Latest, True)},
)
for hint in (list, Annotated[list, lambda held, new: new]):
    fixes("parallel-write", voters(hint), {}, {"votes": ["a", "b"]}, {"a reducer in the parent": voters(Log)})

trimmer = line(MessagesState, trim=lambda s: {"messages": [RemoveMessage(id=s["messages"][0].id)]})
fixes(
    "lost-removal",
    under(trimmer, MessagesState),
    CHAT,
    {"messages": ["new"]},
    {
        "REMOVE_ALL_MESSAGES": under(
            lambda s: {"messages": [RemoveMessage(id=REMOVE_ALL_MESSAGES), *trimmer.invoke(s)["messages"]]},
            MessagesState,
        ),
    },
)
for hint, held, fresh in [
    (Log, ["old"], ["fresh"]),
    (Annotated[int, operator.add], 5, 0),
    (Annotated[dict, operator.or_], {"a": 1}, {}),
]:
    child = writes(state := keys(x=hint), x=Overwrite(fresh))
    fixes(
        "lost-removal",
        under(child, state),
        {"x": held},
        {"x": fresh},
        {
            "`Overwrite(...)`": under(lambda s, child=child: {"x": Overwrite(child.invoke(s)["x"])}, state),
        },
    )


def asking(saver=None):
    return line(QA, saver=saver, ask=lambda s: {"answer": interrupt("ok?")})


def catching(child, errors, passed=()):
    def wrapper(state):
        try:
            return child.invoke(state)
        except passed:
            raise
        except errors:
            return {"answer": "Sorry."}

    return wrapper


RESUMED = {"answer": "yes"}
fixes(
    "ignored-checkpointer",
    under(asking(InMemorySaver())),
    ASKED,
    RESUMED,
    {
        "without one": under(asking(), saver=InMemorySaver()),
        "`checkpointer=True`": under(asking(True), saver=InMemorySaver()),
    },
)
fixes(
    "swallowed-pause",
    under(careful(asking()), saver=InMemorySaver()),
    ASKED,
    RESUMED,
    {
        "errors that you expect": under(catching(asking(), ValueError), saver=InMemorySaver()),
        "GraphBubbleUp": under(catching(asking(), Exception, GraphBubbleUp), saver=InMemorySaver()),
    },
)
fixes(
    "swallowed-pause",
    under(lambda s: asking().invoke(s, {"configurable": {"thread_id": "own"}})),
    ASKED,
    RESUMED,
    {
        "without a `thread_id`": under(lambda s: asking().invoke(s), saver=InMemorySaver()),
    },
)


def desks(child):
    graph = builder(Logged).add_node("sub", child).add_edge(START, "sub")
    for name in ("desk", "travel"):
        graph.add_node(name, lambda s, name=name: {"log": [name]})
    return graph.compile()


leaver, AT_DESK = line(Question, leave=lambda s: leave()), {"log": ["desk"]}
for wrong, advice in [
    (leave("dsek"), "Did you mean `desk`"),
    (leave("x"), "Name one of"),
    (Command(goto="desk"), "Command.PARENT"),
]:
    fixes(
        "unknown-goto",
        desks(line(Question, leave=lambda s, wrong=wrong: wrong)),
        ASKED,
        AT_DESK,
        {advice: desks(leaver)},
    )
fixes(
    "lost-hand-off",
    desks(side_by_side(Question, a=lambda s: leave(), b=lambda s: leave("travel"))),
    ASKED,
    {"log": ["desk", "travel"]},
    {
        "`goto=[...]`": desks(line(Question, both=lambda s: leave(["desk", "travel"]))),
    },
)
fixes(
    "lost-hand-off",
    desks(careful(leaver, None)),
    ASKED,
    AT_DESK,
    {
        "errors that you expect": desks(catching(leaver, ValueError)),
        "GraphBubbleUp": desks(catching(leaver, Exception, GraphBubbleUp)),
    },
)

REPLIED = {"messages": ["old", "new", "", "done"]}
asker = under(writes(MessagesState, messages=[asks("1")]), MessagesState)
fixes(
    "unanswered-tool-call",
    asker,
    CHAT,
    {"messages": ["old", "new", "", "w: a word"]},
    {
        "Run the tools": under(
            line(MessagesState, ask=lambda s: {"messages": [asks("1")]}, tools=ToolNode([look_up])),
            MessagesState,
        ),
    },
)
fixes(
    "unanswered-tool-call",
    asker,
    CHAT,
    REPLIED,
    {
        "answer it with": under(writes(MessagesState, messages=[asks("1"), reply("1")]), MessagesState),
    },
)
fixes(
    "unanswered-tool-call",
    with_exit(MessagesState, line(MessagesState, a=lambda s: leave(messages=[asks("1")]))),
    CHAT,
    REPLIED,
    {
        "for every call": with_exit(
            MessagesState, line(MessagesState, a=lambda s: leave(messages=[asks("1"), reply("1")]))
        ),
    },
)


@pytest.mark.parametrize("case", CASES)
def test_the_advice_mends_the_graph(case):
    found = audit(case.faulty, case.input)
    assert any(finding.code == case.code and case.advice in finding.fix for finding in found), str(found)

    thread = {"configurable": {"thread_id": "1"}}
    output = case.mended.invoke(case.mended_input, thread)
    if case.result is RESUMED:
        assert output["__interrupt__"]
        output = case.mended.invoke(Command(resume="yes"), thread)
    output["messages"] = [message.text for message in output.get("messages", [])]
    assert {key: output.get(key) for key in case.result} == case.result
    assert not audit(case.mended, case.mended_input)
    assert not audit(case.mended)


def test_every_code_has_a_fix_that_is_tested():
    assert {case.values[0].code for case in CASES} == set(CODES)


@pytest.mark.parametrize("input", [None, HELD])
@pytest.mark.parametrize("reader", READERS)
def test_a_child_that_reads_a_key_is_not_told_to_do_without_it(reader, input):
    found = audit(under(under(READERS[reader], Logged), Logged), input)
    assert found.codes == ["doubled-values"] * 2
    assert not any("input_schema" in finding.fix for finding in found)
