import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, ToolMessage

from autograder.model import FakeChatModel, ScriptError, call_tool, demo, search_library, search_web
from autograder.model.library import NO_RESULTS, topics
from autograder.model.rulebook import read_rulebook, rulebook


def said(prompt):
    return FakeChatModel().invoke(prompt).text


@pytest.mark.parametrize("topic", topics(), ids=lambda topic: topic.name)
def test_each_sub_question_finds_a_different_document_on_its_topic(topic):
    questions = said(f"Break this into sub-questions, one per line: {topic.name}").splitlines()
    best = {search_library(question)[0] for question in questions}
    assert len(best) == 3 and best <= set(topic.documents)


def test_search_gives_three_lines_with_ids_or_says_that_it_has_nothing():
    lines = search_web.invoke("What does TIDAL energy cost?").splitlines()
    assert len(lines) == 3 and lines[0].startswith("[tides-4] ")
    assert {search_web.invoke(query) for query in ("", "quantum chromodynamics", "How is it?")} == {
        NO_RESULTS
    }
    with pytest.raises(TypeError, match="string, not a list"):
        search_library(["bees"])


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        ("Hello", r"\(fake model\) Hello!"),
        ("Why do bees dance?", r"\(fake model\) A forager .* \[bees-1\]"),
        ("Make a plan to research sourdough", r"\(fake model\) Plan for sourdough:\n"),
        (
            "Summarize the plan and rate nothing:\n[x-1] Owls: Owls hunt. At night.",
            r".*: Owls hunt \[x-1\]\.$",
        ),
        ("Extract the key points: It crashes. I like it.", r".*\n- It crashes\.\n- I like it\.$"),
        ([("system", "You evaluate findings."), ("user", "A draft [heat-2]")], r".*urban heat agree"),
        ("Write a draft on naps", r".*first draft on sleep"),
        ("Some notes [heat-3]\n\nNow refine the draft.", r".*Revised.*white roof"),
        ("Rate this summary from 0 to 1: [bees-1] [bees-2] [bees-3]", r"Score: 0\.8$"),
        ("Rate this summary: nothing", r"Score: 0\.5$"),
        ("What language is this? Warum tanzen Bienen?", "German$"),
        ("Translate into French: Why do bees dance?", r".*Pourquoi les abeilles"),
        ("Translate to English: Il pleut", r".*\[in English\] Il pleut$"),
        ("What is a quasar?", r".*library has nothing on “What is a quasar”"),
    ],
)
def test_the_reply_fits_the_task(prompt, reply):
    assert re.match(reply, said(prompt))


def calculator(expression: str) -> str:
    """Evaluate an arithmetic expression."""
    return expression


def multiply(a: int, b: int) -> int:
    """Multiply two numbers."""
    return a * b


def count_words(text: str) -> int:
    """Count the words in a text."""
    return len(text.split())


@pytest.mark.parametrize(
    ("question", "tools", "answer"),
    [
        ("What is (12 + 3) * 4?", [search_web, calculator], "(12 + 3) * 4"),
        ("What is 6 times 7?", [count_words, multiply], "42"),
        ("How many words are in 'the sea is calm'?", [calculator, search_web, count_words], "4"),
        ("Why does sourdough taste sour?", [calculator, search_web], "The sour taste"),
    ],
)
def test_the_fitting_tool_is_called_once_and_its_result_is_the_answer(question, tools, answer):
    messages = create_agent(FakeChatModel(), tools).invoke({"messages": question})["messages"]
    assert [message.type for message in messages] == ["human", "ai", "tool", "ai"]
    assert messages[-1].text.startswith(f"(fake model) {answer}")


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(st.sampled_from(["", "Translate:", "Summarize: ", "Plan\n", "Write '"]), st.text())
def test_any_prompt_gets_the_same_reply_twice(task, text):
    assert said(task + text) == said(task + text) != ""


def test_a_lesson_adds_rules_in_its_own_file(tmp_path, monkeypatch):
    (tmp_path / "08_flights.toml").write_text(
        """
        [[rule]]
        when = 'fly to (?P<city>\\w+)'
        call = "search_web"
        args = { query = "flights {city}" }
        [[rule]]
        when = 'fly to (?P<city>\\w+)'
        fields = { city = "{city}" }
        [[rule]]
        when = ['fly to', 'please']
        last = "human"
        say = "Booked {unknown}: {question}"
        """,
        encoding="utf-8",
    )
    book = read_rulebook(tmp_path)
    book.files["general"] = rulebook().files["general"]
    monkeypatch.setattr(demo, "rulebook", lambda: book)
    model = FakeChatModel()
    assert model.bind_tools([search_web]).invoke("Fly to Oslo").tool_calls[0]["args"] == {
        "query": "flights Oslo"
    }
    assert model.with_structured_output({"type": "object"}).invoke("Fly to Oslo") == {"city": "Oslo"}
    assert said("Please fly to {topic}") == "Booked {unknown}: Please fly to {topic}"
    assert "Booked" not in said("Fly to Oslo")


@pytest.mark.parametrize(
    "text", ["[[rule]]", "[[rule]]\nsay='a'\nwen='b'", "[[rule]]\nsay='a'\nwhen='('", "[[rules]]", "="]
)
def test_a_wrong_file_of_rules_is_named(tmp_path, text):
    (tmp_path / "lesson.toml").write_text(text, encoding="utf-8")
    with pytest.raises(ScriptError, match=r"lesson\.toml"):
        read_rulebook(tmp_path)


@pytest.mark.parametrize("script", [None, {"bees": call_tool("search_web")}])
def test_an_agent_that_is_handed_a_conversation_uses_its_own_tool_once(script):
    handed_over = [
        ("user", "Why do bees dance?"),
        AIMessage("", tool_calls=[{"name": "to_library", "args": {}, "id": "1"}]),
        ToolMessage("Handed over.", tool_call_id="1"),
    ]
    agent = create_agent(FakeChatModel(script), [search_web])
    call, _, reply = agent.invoke({"messages": handed_over})["messages"][3:]
    assert call.tool_calls[0]["name"] == "search_web"
    assert "[bees-1]" in reply.text and "Handed over" not in reply.text
