from tests.exercises.answers import Answers, edit

ASK = 'model.invoke([SystemMessage("Summarise what the sources say."), *state["messages"]])'
MOUNT = 'add_node("research", note_taker)'
SEQUENCE = '[read_input, ("to_english", to_english), format_output]'
CARRIER = "    facts: list[str]  # no step"

ANSWERS = {
    "first-subgraph": Answers(
        right={
            "one prompt": edit(ASK, "model.invoke(f\"Answer from this: {state['messages']}\")"),
            "async, with Command": edit(
                "def process(state):\n    reply = model.invoke(",
                "async def process(state):\n    reply = await model.ainvoke(",
                'return {"messages": [reply]}',
                'from langgraph.types import Command\n    return Command(update={"messages": reply})',
            ),
            "a draft, then a polish": edit(ASK, f'model.invoke("Polish this: " + {ASK}.text)'),
            "a new AI message": edit("[reply]", '[("ai", reply.text)]'),
            "whole history returned": edit(
                '{"messages": [reply]}', '{"messages": state["messages"] + [reply]}'
            ),
        },
        wrong={
            "system messages removed": (
                "not-sent",
                edit('*state["messages"]', '*[m for m in state["messages"] if m.type != "system"]'),
            ),
            "the last ten messages": ("not-sent", edit('*state["messages"]', '*state["messages"][-10:]')),
            "the reader's messages only": (
                "not-sent",
                edit('*state["messages"]', '*[m for m in state["messages"] if m.type == "human"]'),
            ),
            "repeats sent once": (
                "repeats-dropped",
                edit('*state["messages"]', '*{m.text: m for m in state["messages"]}.values()'),
            ),
            "the history cleared": (
                "message-lost",
                edit(
                    "[reply]",
                    '[RemoveMessage(state["messages"][0].id), reply]',
                    "def process",
                    "from langchain_core.messages import RemoveMessage\ndef process",
                ),
            ),
            "not compiled": ("not-compiled", edit("researcher_builder.compile()", "researcher_builder")),
            "last message only": ("not-sent", edit('*state["messages"]', 'state["messages"][-1]')),
            "edge missing": ("missing-step", edit('researcher_builder.add_edge("search", "process")', "")),
            "wrong key": ("message-lost", edit('{"messages": [reply]}', '{"message": [reply]}')),
            "text only": ("reply-as-human", edit("[reply]", "[reply.text]")),
            "the state as the prompt": ("not-a-prompt", edit(ASK, "model.invoke(state)")),
            "a list of strings": (
                "overwritten",
                edit(
                    "StateGraph(MessagesState)",
                    'StateGraph(TypedDict("Chat", {"messages": list}))',
                    '"search", search',
                    '"search", lambda state: {"messages": [d.text for d in search_library("ice")] * 2}',
                ),
            ),
            "bare reply": ("not-an-update", edit('{"messages": [reply]}', "reply.text")),
        },
        canned=edit(ASK, '("ai", "Honeybees dance.")'),
    ),
    "mount-it": Answers(
        right={
            "wrapped": edit(MOUNT, 'add_node("research", lambda state: note_taker.invoke(state))'),
            "add_sequence": """
                steps = [plan, ("research", note_taker), synthesize]
                assistant = StateGraph(MessagesState).add_sequence(steps).set_entry_point("plan").compile()
            """,
        },
        wrong={
            "flat": (
                "flattened",
                """
                steps = [plan, gather, take_notes, synthesize]
                assistant = StateGraph(MessagesState).add_sequence(steps).add_edge(START, "plan").compile()
                """,
            ),
            "a function": ("not-a-subgraph", edit(MOUNT, 'add_node("research", gather)')),
            "one function for both ends": (
                "wrong-order",
                edit('"synthesize", synthesize', '"synthesize", plan'),
            ),
            "result unused": (
                "not-sent",
                edit(MOUNT, 'add_node("research", lambda state: note_taker.invoke(state) and None)'),
            ),
            "both after plan": ("side-by-side", edit('("research", "synthesize")', '("plan", "synthesize")')),
        },
        canned=edit(
            '"synthesize", synthesize', '"synthesize", lambda state: {"messages": [("ai", "Tides.")]}'
        ),
    ),
    "translation": Answers(
        right={
            "structured output": edit(
                "def detect",
                "from pydantic import BaseModel\nclass Said(BaseModel):\n    sure: bool\n    text: str\ndef detect",
                "model.invoke",
                "model.with_structured_output(Said).invoke",
            ),
            "structured output, with a choice and a reason": edit(
                "def detect",
                "from typing import Literal\nclass Said(TypedDict):\n    why: str\n"
                "    name: Literal['French', 'Other']\ndef detect",
                '"language": model.invoke(prompt).text',
                '"language": model.with_structured_output(Said).invoke(prompt)["name"]',
            ),
            "a JSON prompt": edit(
                "def translate",
                "import json\ndef translate",
                "to English:\\n{state['text']}",
                "{json.dumps(state)}",
            ),
            "a tidied reply": edit(
                ".text}\n\n\ndef translate", ".text.strip(' .').title()}\n\n\ndef translate"
            ),
            "one state": edit("StateGraph(ToEnglishState)", "StateGraph(TranslatorState)"),
            "wrapped": edit(
                '("to_english", to_english)',
                '("to_english", lambda state: to_english.invoke({"text": state["text"]}))',
            ),
        },
        wrong={
            "English is not sent": (
                "no-model-call",
                edit(
                    '{"english": model',
                    '{"english": state["text"] if state["language"] == "English" else model',
                ),
            ),
            "the language's first word": (
                "not-the-reply",
                edit(".text}\n\n\ndef translate", ".text.split()[0]}\n\n\ndef translate"),
            ),
            "inner spaces squeezed": (
                "not-passed:text",
                edit('state["raw"].strip()', '" ".join(state["raw"].split())'),
            ),
            "only spaces stripped": ("not-passed:text", edit(".strip()", '.strip(" \\n")')),
            "the first line only": (
                "wrong-format",
                edit("{state['english']}", "{state['english'].splitlines()[0]}"),
            ),
            "flat": ("flattened", edit(SEQUENCE, "[read_input, detect, translate, format_output]")),
            "parent lacks keys": ("missing-key", edit("    english: str\n    result", "    result")),
            "hidden by get": (
                "key-dropped",
                edit(
                    "    english: str\n    result", "    result", "state['english']", "state.get('english')"
                ),
            ),
            "language unused": ("not-sent:language", edit("from {state['language']} ", "")),
            "whole messages": ("wrong-result-type", edit(").text}", ")}")),
            "not stripped": ("not-passed:text", edit(".strip()", "")),
        },
        canned=edit("f\"[{state['language']}] {state['english']}\"", '"[French] Hello world"'),
    ),
    "two-phases": Answers(
        right={
            "plain dicts as the states": """
                def one_step(step):
                    return StateGraph(dict).add_node("work", step).add_edge(START, "work").compile()

                finder = one_step(lambda job: job | {"facts": [d.text for d in search_library(job["topic"])]})
                writer = one_step(lambda job: {"report": "\\n- ".join([job["topic"], *job["facts"]])})
                parent = StateGraph(dict).add_sequence([("research", finder), ("writing", writer)])
                report_writer = parent.add_edge(START, "research").compile()
            """,
            "final line break": edit('*state["bullets"]])', '*state["bullets"]]) + "\\n"'),
            "pydantic": """
                from pydantic import BaseModel

                class Job(BaseModel):
                    topic: str
                    facts: list[str] = []
                    report: str = ""

                def one_step(step):
                    return StateGraph(Job).add_node("work", step).add_edge(START, "work").compile()

                finder = one_step(lambda job: {"facts": [d.text for d in search_library(job.topic)]})
                writer = one_step(lambda job: {"report": job.topic + "".join("\\n- " + f for f in job.facts)})
                parent = StateGraph(Job).add_sequence([("research", finder), ("writing", writer)])
                report_writer = parent.add_edge(START, "research").compile()
            """,
        },
        wrong={
            "no writing for no facts": (
                "missing-step",
                edit(
                    '{"facts": [',
                    '{"report": state["topic"], "facts": [',
                    "StateGraph(CollectState)",
                    "StateGraph(ReportState)",
                    'add_sequence([("research", collecting), ("writing", writing)])',
                    'add_node("research", collecting).add_node("writing", writing)\n'
                    'report_builder.add_conditional_edges("research", lambda s: "writing" if s["facts"] else END)',
                ),
            ),
            "equal facts merged": (
                "repeats-dropped",
                edit('in state["facts"]', 'in dict.fromkeys(state["facts"])'),
            ),
            "the topic written back": (
                "wrong-format",
                edit('{"facts": [', '{"topic": state["topic"].lower(), "facts": ['),
            ),
            "three facts at most": ("items-lost", edit('in state["facts"]', 'in state["facts"][:3]')),
            "sorted": ("wrong-order", edit('*state["bullets"]', '*sorted(state["bullets"])')),
            "a title for a topic": ("wrong-format", edit('[state["topic"], ', '[state["topic"].title(), ')),
            "no carrier": ("missing-key", edit(CARRIER, "    # no step")),
            "hidden by get": (
                "key-dropped",
                edit(CARRIER, "    # no step", 'in state["facts"]', 'in state.get("facts", [])'),
            ),
            "read before written": ("missing-key", edit('{"facts": [', '{"facts": state["facts"] + [')),
            "a function": ("not-a-subgraph", edit('("research", collecting)', '("research", collect)')),
            "whole documents": ("wrong-value", edit("document.text for", "str(document) for")),
        },
        canned=edit('"\\n".join([state["topic"], *state["bullets"]])', '"sourdough\\n- It is sour."'),
    ),
}
