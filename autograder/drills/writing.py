"""Python source, laid out as a person would."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from textwrap import indent

WIDTH = 100

_HOMES = {
    "typing": ("Annotated", "TypedDict"),
    "langchain_core.messages": ("RemoveMessage",),
    "langgraph.checkpoint.memory": ("InMemorySaver",),
    "langgraph.graph": ("END", "START", "StateGraph", "add_messages"),
    "langgraph.graph.message": ("REMOVE_ALL_MESSAGES",),
    "langgraph.types": ("Command", "Send", "interrupt"),
}


@dataclass(frozen=True)
class Block:
    """The source that defines a name: a state's class, a function, or a compiled child with its steps."""

    name: str
    source: str
    is_graph: bool = False

    @property
    def quoted(self) -> str:
        return f'"{self.name}"'


def read(key: str, source: str = "state") -> str:
    return f'{source}["{key}"]'


def mapping(values: Mapping[str, str]) -> str:
    return "{" + ", ".join(f'"{key}": {value}' for key, value in values.items()) + "}"


def schema(name: str, keys: Mapping[str, str], base: str = "TypedDict") -> Block:
    lines = [f"class {name}({base}):", *(f"    {key}: {kind}" for key, kind in keys.items())]
    return Block(name, "\n".join(lines))


def function(name: str, *body: str) -> Block:
    return Block(name, "\n".join([f"def {name}(state):", *(indent(line, "    ") for line in body)]))


def node(name: str, update: Mapping[str, str], *before: str) -> Block:
    """A function that returns an update. If that is too long for a line, its longest value gets a name."""
    if len(f"    return {mapping(update)}") > WIDTH:
        key = max(update, key=lambda key: len(update[key]))
        return function(name, *before, f"{key} = {update[key]}", f"return {mapping({**update, key: key})}")
    return function(name, *before, f"return {mapping(update)}")


def added(*nodes: Block) -> str:
    """The call that adds these in a row. A function gives its node a name, and a graph must be given one."""
    parts = [f"({each.quoted}, {each.name})" if each.is_graph else each.name for each in nodes]
    if len(parts) > 1:
        return f"add_sequence([{', '.join(parts)}])"
    return f"add_node({parts[0].strip('()')})"


def compiled(
    name: str, schemas: str, steps: Sequence[Block], options: str = "", router: Block | None = None
) -> Block:
    """A child whose steps run in a row. A `router` follows the last."""
    start, edge = f"StateGraph({schemas})", f"add_edge(START, {steps[0].quoted})"
    builder, row, end = f"{name}_builder", added(*steps), f"compile({options})"
    layouts = [
        [f"{name} = {start}.{row}.{edge}.{end}"],
        [f"{builder} = {start}.{row}", f"{name} = {builder}.{edge}.{end}"],
        [f"{builder} = {start}", f"{builder}.{row}", f"{name} = {builder}.{edge}.{end}"],
    ]
    if router:
        routing = f"{builder}.add_conditional_edges({steps[-1].quoted}, {router.name})"
        layouts = [[*lines[:-1], routing, lines[-1]] for lines in layouts[1:]]
    layout = next((lines for lines in layouts if max(map(len, lines)) <= WIDTH), layouts[-1])
    functions = (each.source for each in (*steps, router) if each)
    return Block(name, "\n\n".join([*functions, "\n".join(layout)]), is_graph=True)


def imports_for(code: str) -> str:
    used = set(re.findall(r"\w+", code))
    lines = ["import operator"] if "operator" in used else []
    for home, names in _HOMES.items():
        if wanted := [name for name in names if name in used]:
            lines.append(f"from {home} import {', '.join(wanted)}")
    return "\n".join(lines)
