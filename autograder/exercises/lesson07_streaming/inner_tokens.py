"""Stream the tokens of one node, chosen by its path."""

import asyncio
import inspect
from collections.abc import AsyncIterable
from typing import Any

from autograder.checks import Cause, Exercise, Function, Run, Scene, current_path, show
from autograder.exercises.lesson07_streaming.lines import (
    Line,
    Node,
    Story,
    finishing,
    graph_of,
    in_words,
    steps,
)
from autograder.graphs.runs import Path
from autograder.model import FakeChatModel, Request

inner_tokens = Exercise(
    "inner-tokens",
    takes={"tokens_from": Function},
    hints=[
        "Combine two cells above: the filter on `messages`, and the async generator `finished_nodes`.",
        "`chunk['ns']` names the nodes around the one that called the model, and `metadata['langgraph_node']` "
        "names that node itself. "
        "All of that has to match `path`.",
        "Remove the ids and counters from the namespace to get `around`, and `yield token.text` if "
        "`(*around, metadata['langgraph_node']) == path`.",
    ],
    why="A name is unique only within one graph, so the whole path is compared: its start or its end alone would "
    "also match another node of the same name. `astream` runs sync and async nodes alike, and a `yield` inside the "
    "loop passes each token on while the graph is still running.",
)
Case = tuple[Line, Path]
DRAFT = steps("draft")
PLAIN: Case = ((Node("greet"), Node("news", steps("draft", "polish"))), ("news", "draft"))
PAPER = (
    Node("draft"),
    Node("news", (Node("draft"), Node("draft2"), Node("news", DRAFT))),
    Node("newsletter", DRAFT),
)
ECHO = (Node("draft", (Node("draft", DRAFT, calls=1, works=True),), calls=1, works=True),)
NAMESAKES = [
    *((ECHO, ("draft",) * depth) for depth in (1, 2, 3)),
    *((PAPER, path) for path in (("news", "draft"), ("news",))),
    ((Node("2024", DRAFT),), ("2024", "draft")),
    ((Node("a", (Node("b", DRAFT),)), Node("b", (Node("a", DRAFT),))), ("a", "b", "draft")),
]
REPEATS = [
    ((Node("news", (Node("redo", steps("draft", "polish"), calls=3),)),), ("news", "redo", "draft")),
    ((Node("redo", (Node("news", DRAFT),), calls=2),), ("redo", "news", "draft")),
]


def _tokens(path: Path) -> list[str]:
    """A repeat and bare white space are edge cases, which the gate's node is spared."""
    words = ["[Words", " said", " in", f" {'/'.join(path)}]"]
    return words if path == PLAIN[1] else [*words, " so", " so", "\n"]


def _name_the_speaker(request: Request) -> str:
    return "".join(_tokens(current_path()))


async def _speak(state: Story) -> None:
    await FakeChatModel().ainvoke(state["text"])


def _listen(function: Function, case: Case, texts: list[Any], work: Any = _speak) -> Run:
    """What the function yields is added to `texts` as it comes, and must be the words of the node."""
    line, path = case

    async def read() -> Any:
        tokens = function(graph_of(line, work), {"text": "ice"}, path)
        if not isinstance(tokens, AsyncIterable):
            return await tokens if inspect.isawaitable(tokens) else tokens
        async for text in tokens:
            texts.append(text)
        return texts

    ran = f"`tokens_from(graph, input, {path})` on {in_words(line)}, where each async step says its own path"
    run = Scene(_name_the_speaker).call(read, ran=ran).attempted("tokens_from")
    likely = "write `async def`, and `yield` each text inside an `async for` over `graph.astream(...)`"
    saw = f"the call gave a `{type(run.output).__name__}`"
    run.require(run.output is texts, Cause("not-a-generator", likely), expected="an async generator", saw=saw)
    likely = "with `version='v2'`, `chunk['data']` is `(token, metadata)`; yield `token.text`"
    others = [f"it yielded a `{type(item).__name__}`" for item in texts if not isinstance(item, str)]
    run.require(not others, Cause("wrong-result-type", likely), expected="strings", saw="".join(others[:1]))
    paths = [(*around, name) for around, name in finishing(line)]
    is_silent = line != ECHO and any(other[:-1] == path for other in paths)  # it only holds a child
    times = 0 if is_silent else paths.count(path)
    words, own = "".join(texts), "".join(_tokens(path))
    strangers = [other for other in paths if other != path and _tokens(other)[3] in words]
    return run.expect_that(
        "the text",
        words,
        own * times,
        Cause(
            "namesake",
            "another node has the same name; compare the two whole paths with `==`, so that their lengths count",
            when=any(other[-1] == path[-1] for other in strangers),
        ),
        Cause(
            "other-nodes",
            "the namespace and `metadata['langgraph_node']` together must equal `path`, not just begin with it",
            when=bool(strangers),
        ),
        Cause(
            "no-tokens",
            "a node whose name is a number is taken for a counter; test for digits before you cut off the id",
            when=not words and path[0].isdigit(),
        ),
        Cause(
            "no-tokens",
            "`subgraphs=True` is missing, or the path never matches. Compare two tuples of names without ids; "
            "the namespace lacks the last name, which is `metadata['langgraph_node']`. "
            "A name may repeat",
            when=not words,
        ),
        Cause(
            "counter-left-in",
            "a later call is lost: its namespace holds a counter, which is not a node, or the loop stops too soon",
            when=words in [own * fewer for fewer in range(times)],
        ),
        "yield the `.text` of each of this graph's tokens once and unchanged, also a repeat or white space",
    )


@inner_tokens.criterion(gate=True)
def yields_the_tokens(tokens_from: Function) -> None:
    """It yields the words of a node inside a child, and not its neighbours'."""
    _listen(tokens_from, PLAIN, [])


@inner_tokens.criterion()
def yields_at_once(tokens_from: Function) -> None:
    """They come token by token, while the node is still running."""
    texts: list[str] = []
    in_time: list[str] = []
    tokens = _tokens(PLAIN[1])

    async def speak_and_wait(state: Story) -> None:
        await _speak(state)
        if current_path() == PLAIN[1]:
            for _ in range(100):
                if "".join(texts) == "".join(tokens):
                    break
                await asyncio.sleep(0.002)
            in_time.extend(filter(None, texts))

    _listen(tokens_from, PLAIN, texts, speak_and_wait).require(
        in_time == tokens,
        Cause(
            "not-live",
            "the tokens are delayed or joined together; `yield` each one inside the loop, as it is",
        ),
        expected=f"{show(tokens)} before the node ends",
        saw=f"by then it had yielded {show(in_time)}",
    )


@inner_tokens.criterion(points=2, given=NAMESAKES)
def ignores_namesakes(tokens_from: Function, case: Case) -> None:
    """Nodes of the same name above, below and beside it are left out."""
    _listen(tokens_from, case, [])


@inner_tokens.criterion(given=REPEATS)
def follows_repeats(tokens_from: Function, case: Case) -> None:
    """It finds a node two levels down, also when a wrapper calls its graph again."""
    _listen(tokens_from, case, [])
