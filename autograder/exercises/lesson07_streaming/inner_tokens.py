"""Stream the tokens of one node, chosen by its path."""

import inspect
from collections.abc import AsyncIterable, Callable
from typing import Any, NamedTuple

from autograder.checks import Exercise, Graph, NotAttempted, NotYet, Run, Scene, brief, current_path
from autograder.exercises.lesson07_streaming.lines import Story, line
from autograder.graphs.trace import Path
from autograder.model import FakeChatModel, Request

inner_tokens = Exercise(
    "inner-tokens",
    takes={"tokens_from": Callable},
    hints=[
        "Combine two cells above: the filter on `messages`, and the async generator `finished_nodes`.",
        "The namespace names the nodes around the speaker, and `metadata['langgraph_node']` the speaker itself. "
        "All of that has to match `path`.",
        "Strip the ids and counters from the namespace to get `around`, and `yield token.text` if "
        "`(*around, metadata['langgraph_node']) == path`.",
    ],
    why="A name is unique only within one graph, so the whole path is compared: its start or its end alone would "
    "let a namesake through. `astream` runs sync and async nodes alike, and a `yield` inside the loop hands "
    "each token on while the graph is still running.",
)
NOT_A_GENERATOR = "write `async def`, and `yield` each text inside an `async for` over `graph.astream(...)`"


class Heard(NamedTuple):
    run: Run
    path: Path
    early: bool  # something was yielded before the graph's last step


def _name_the_speaker(request: Request) -> str:
    return f"[words of {'/'.join(current_path())}]"


async def _speak(state: Story) -> None:
    await FakeChatModel().ainvoke(state["text"])


def _listen(function: Callable[..., Any], path: Path, **nodes: Any) -> Heard:
    texts: list[Any] = []
    before_the_end: list[Any] = []

    async def finish(state: Story) -> None:
        before_the_end.extend(texts)

    async def read(graph: Graph) -> Any:
        tokens = function(graph, {"text": "ice"}, path)
        if not isinstance(tokens, AsyncIterable):
            return (await tokens if inspect.isawaitable(tokens) else tokens,)
        async for text in tokens:
            texts.append(text)
        return texts

    ran = f"`tokens_from(graph, input, {path})`, on an async graph whose nodes each say their own path"
    run = Scene(_name_the_speaker).call(read, line(**nodes, finish=finish), ran=ran)
    if run.output is not texts:
        if run.output[0] is None and not run.traces:
            raise NotAttempted("`tokens_from` yields nothing yet")
        saw = f"the call gave a `{type(run.output[0]).__name__}`"
        raise NotYet(
            "not-a-generator", run=run, expected="an async generator", saw=saw, likely=NOT_A_GENERATOR
        )
    return Heard(run, path, bool(before_the_end))


@inner_tokens.scenario
def plain(tokens_from: Callable[..., Any]) -> Heard:
    return _listen(tokens_from, ("news", "draft"), greet=_speak, news=line(draft=_speak, polish=_speak))


@inner_tokens.criterion(gate=True)
def yields_the_tokens(plain: Heard) -> None:
    """It yields the words of a node inside a child, and not its neighbours'."""
    _require_words(plain)


@inner_tokens.criterion()
def yields_at_once(plain: Heard) -> None:
    """They come token by token, while the graph is still running."""
    pieces = [text for text in plain.run.output if text]
    if len(pieces) < 3 or not plain.early:
        raise NotYet(
            "not-live",
            run=plain.run,
            expected="each of the three tokens as it arrives",
            saw=f"`{brief(pieces)}`" + ("" if plain.early else ", after the graph had finished"),
            likely="the tokens are collected first; `yield` each one inside the loop",
        )


@inner_tokens.criterion(points=2)
def ignores_namesakes(tokens_from: Callable[..., Any]) -> None:
    """Nodes of the same name above, below and beside it are left out."""
    column = line(draft=_speak)
    news = line(draft=_speak, news=column)
    for path in (("news", "draft"), ("draft",)):
        _require_words(_listen(tokens_from, path, draft=_speak, news=news, newsletter=column))


@inner_tokens.criterion()
def follows_repeats(tokens_from: Callable[..., Any]) -> None:
    """It hears a node two levels down, also when a wrapper calls its graph twice."""
    column = line(draft=_speak)

    async def redo(state: Story) -> Any:
        return await column.ainvoke(await column.ainvoke(state))

    _require_words(_listen(tokens_from, ("news", "redo", "draft"), news=line(redo=redo)), times=2)


def _require_words(heard: Heard, times: int = 1) -> None:
    run, own = heard.run, f"[words of {'/'.join(heard.path)}]"
    if others := [item for item in run.output if not isinstance(item, str)]:
        raise NotYet(
            "not-text",
            run=run,
            expected="strings",
            saw=f"it yielded a `{type(others[0]).__name__}`",
            likely="an item is `(namespace, (token, metadata))`, and a token's words are in `.text`",
        )
    if (words := "".join(run.output)) == own * times:
        return
    strangers = [call.path for call in run.calls if call.path != heard.path and call.reply.text in words]
    if any(path[-1:] == heard.path[-1:] for path in strangers):
        code, likely = "namesake", "a node elsewhere has the same name; compare the whole path, part for part"
    elif strangers:
        code, likely = (
            "other-nodes",
            "the namespace names only the graph; test `metadata['langgraph_node']` too",
        )
    elif not words:
        code = "no-tokens"
        likely = (
            "`subgraphs=True` is missing, or the path never matches. Compare two tuples of names without ids; "
            "the namespace lacks the last name, which is `metadata['langgraph_node']`"
        )
    elif words == own:
        code, likely = (
            "second-call-lost",
            "the second call's namespace ends in a counter, which is not a node",
        )
    else:
        code, likely = "wrong-text", "yield the `.text` of each of this graph's tokens once, and unchanged"
    saw = f"`{brief(words, 160)}`" if words else "no text"
    raise NotYet(code, run=run, expected=f"`{own * times!r}`", saw=saw, likely=likely)
