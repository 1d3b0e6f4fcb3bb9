from tests.exercises.answers import Answers, edit

COUNTERS = " if not part.isdigit()"
MATCH = '(*around, metadata["langgraph_node"]) == path'
TELL = '        tell({"done": len(counts), "total": len(state["topics"])})\n'
COUNT = "        counts.append(len(search_library(topic)))\n"
CHILD_STREAM = 'counter.stream(topics, stream_mode=["custom", "values"], version="v2")'

ANSWERS = {
    "who-spoke": Answers(
        right={
            "v2, as a generator": """
                def who_spoke(graph, input):
                    for item in graph.stream(input, stream_mode="updates", subgraphs=True, version="v2"):
                        for node in item["data"]:
                            yield tuple(p.partition(":")[0] for p in item["ns"] if ":" in p), node
            """,
            "the older format": """
                def who_spoke(graph, input):
                    return [
                        (tuple(p.split(":")[0] for p in ns if not p.isdigit()), node)
                        for ns, update in graph.stream(input, stream_mode="updates", subgraphs=True)
                        for node in update
                    ]
            """,
            "tasks mode": """
                def who_spoke(graph, input):
                    return [
                        (tuple(p.split(":")[0] for p in ns if ":" in p), task["name"])
                        for ns, task in graph.stream(input, stream_mode="tasks", subgraphs=True)
                        if "result" in task
                    ]
            """,
        },
        wrong={
            "lists for paths": ("wrong-shape", edit("path = tuple(", "path = list(")),
            "ids kept": ("ids-left-in", edit('part.split(":")[0]', "part")),
            "one level": ("wrong-path", edit('["ns"]', '["ns"][:1]')),
            "counter kept": ("counter-left-in", edit(COUNTERS, "")),
            "only the first counter": ("counter-left-in", edit(COUNTERS, ' if part != "1"')),
            "no repeats": ("items-lost", edit("return steps", "return list(dict.fromkeys(steps))")),
            "empty updates skipped": ("items-lost", edit('["data"]]', '["data"] if chunk["data"][node]]')),
            "sorted": ("wrong-order", edit("return steps", "return sorted(steps)")),
            "joined": ("wrong-shape", edit("(path, node)", '"/".join([*path, node])')),
            "parent only": (
                "children-unheard",
                """
                def who_spoke(graph, input):
                    return [((), node) for chunk in graph.stream(input) for node in chunk]
                """,
            ),
            "only a last counter": (
                "counter-left-in",
                edit(COUNTERS, ' if not (part.isdigit() and part == chunk["ns"][-1])'),
            ),
            "a repeated name": ("wrong-path", edit("(path, node)", "(tuple(dict.fromkeys(path)), node)")),
        },
        canned=edit("return steps", 'return [(("research",), "look_up"), ((), "research"), ((), "write")]'),
    ),
    "inner-tokens": Answers(
        right={
            "from the metadata": """
                async def tokens_from(graph, input, path):
                    async for item in graph.astream(input, stream_mode="messages", subgraphs=True, version="v2"):
                        token, metadata = item["data"]
                        parts = metadata["langgraph_checkpoint_ns"].split("|")
                        if [p.split(":")[0] for p in parts if ":" in p] == list(path) and token.content:
                            yield token.content
            """,
            "the older format": """
                async def tokens_from(graph, input, path):
                    async for ns, (token, about) in graph.astream(input, stream_mode="messages", subgraphs=True):
                        if (*(p.split(":")[0] for p in ns if not p.isdigit()), about["langgraph_node"]) == path:
                            yield token.text
            """,
            "astream_events": """
                async def tokens_from(graph, input, path):
                    async for event in graph.astream_events(input):
                        if event["event"] == "on_chat_model_stream":
                            parts = event["metadata"]["langgraph_checkpoint_ns"].split("|")
                            if tuple(p.split(":")[0] for p in parts if ":" in p) == path:
                                yield event["data"]["chunk"].text
            """,
        },
        wrong={
            "by name": ("namesake", edit(MATCH, 'metadata["langgraph_node"] == path[-1]')),
            "by the end": (
                "namesake",
                edit(MATCH, '(*around, metadata["langgraph_node"])[-len(path):] == path'),
            ),
            "by graph": ("other-nodes", edit(MATCH, "tuple(around) == path[:-1]")),
            "namespace alone": ("no-tokens", edit(MATCH, "tuple(around) == path")),
            "ids kept": ("no-tokens", edit('part.split(":")[0]', "part")),
            "counter kept": ("counter-left-in", edit(COUNTERS, "")),
            "chunks": ("wrong-result-type", edit("token.text", "token")),
            "sync stream": ("sync-call", edit("async for", "for", "astream", "stream")),
            "returned": ("not-a-generator", edit("yield token.text", "return token.text")),
            "collected": (
                "not-live",
                edit("async for chunk in chunks:", "for chunk in [each async for each in chunks]:"),
            ),
            "white space skipped": ("wrong-value", edit(MATCH, MATCH + " and token.text.strip()")),
            "as far as both go": (
                "namesake",
                edit(
                    MATCH,
                    'metadata["langgraph_node"] == path[-1] and all(map(str.__eq__, [*around, path[-1]], path))',
                ),
            ),
            "by the start": (
                "namesake",
                edit(MATCH, '(*around, metadata["langgraph_node"])[:len(path)] == path'),
            ),
        },
        canned=edit("token.text", '"(fake model) In short"'),
    ),
    "progress-events": Answers(
        right={
            "the older format": edit(
                f"for chunk in {CHILD_STREAM}:",
                'for mode, data in counter.stream(state, stream_mode=["custom", "values"]):',
                'chunk["type"]',
                "mode",
                'chunk["data"]',
                "data",
            ),
            "a loop of steps, with injected writers": """
                from pydantic import BaseModel
                from langgraph.types import StreamWriter

                class Survey(BaseModel):
                    topics: list[str]
                    counts: list[int] = []

                def one(state, writer: StreamWriter):
                    counts = [*state.counts, len(search_library(state.topics[len(state.counts)]))]
                    writer({"done": len(counts), "total": len(state.topics)})
                    return {"counts": counts}

                def more(state):
                    return "one" if len(state.counts) < len(state.topics) else END

                child = StateGraph(Survey).add_node(one).add_conditional_edges(START, more)
                child = child.add_conditional_edges("one", more).compile()

                def survey(state, writer: StreamWriter):
                    for mode, chunk in child.stream(state, stream_mode=["values", "custom"]):
                        if mode == "custom":
                            writer(chunk)
                        else:
                            result = chunk
                    return result

                surveyor = StateGraph(Survey).add_node(survey).set_entry_point("survey").compile()
            """,
        },
        wrong={
            "mounted": ("children-unheard", edit("add_node(survey)", 'add_node("survey", counter)')),
            "flat": ("not-a-subgraph", edit("add_node(survey)", 'add_node("survey", count_sources)')),
            "printed": ("child-silent", edit("tell({", "print({")),
            "from zero": ("wrong-events", edit('"done": len(counts)', '"done": len(counts) - 1')),
            "whole chunk relayed": ("wrong-relay", edit('relay(chunk["data"])', "relay(chunk)")),
            "buffered": ("not-live", edit(CHILD_STREAM, f"list({CHILD_STREAM})")),
            "announced": ("too-early", edit(COUNT + TELL, TELL.replace("(counts)", "(counts) + 1") + COUNT)),
            "run twice": ("wrong-searches", edit('latest["counts"]', 'counter.invoke(state)["counts"]')),
            "result lost": ("missing-result", edit('return {"counts": latest["counts"]}', "return {}")),
            "equal counts merged": (
                "repeats-dropped",
                edit('{"counts": counts}', '{"counts": list(dict(zip(state["topics"], counts)).values())}'),
            ),
            "silent on finding nothing": ("wrong-events", edit("tell({", "counts[-1] and tell({")),
            "each topic once": (
                "wrong-events",
                edit('in state["topics"]:', 'in dict.fromkeys(state["topics"]):'),
            ),
        },
        canned=edit('len(state["topics"])', "2"),
    ),
}
