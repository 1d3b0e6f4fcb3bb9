"""Python source, laid out as a person would."""

import re
from collections.abc import Iterable, Mapping, Sequence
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


def read(key: str, source: str = "state") -> str:
    return f'{source}["{key}"]'


def mapping(values: Mapping[str, str]) -> str:
    return "{" + ", ".join(f'"{key}": {value}' for key, value in values.items()) + "}"


def schema(name: str, keys: Mapping[str, str], base: str = "TypedDict") -> str:
    return "\n".join([f"class {name}({base}):", *(f"    {key}: {kind}" for key, kind in keys.items())])


def function(name: str, *body: str) -> str:
    return "\n".join([f"def {name}(state):", *(indent(line, "    ") for line in body)])


def node(name: str, update: Mapping[str, str], *before: str) -> str:
    """A function that returns an update. If that is too long for a line, its longest value gets a name."""
    if len(f"    return {mapping(update)}") > WIDTH:
        key = max(update, key=lambda key: len(update[key]))
        return function(name, *before, f"{key} = {update[key]}", f"return {mapping({**update, key: key})}")
    return function(name, *before, f"return {mapping(update)}")


def added(nodes: Sequence[str]) -> str:
    """The call that adds these in a row. `name=code` adds the code under that name."""
    parts = [re.sub(r"^(\w+)=(.*)", r'("\1", \2)', each) for each in nodes]
    if len(parts) > 1:
        return f"add_sequence([{', '.join(parts)}])"
    return "add_node" + (parts[0] if parts[0].startswith("(") else f"({parts[0]})")


def name_of(node: str) -> str:
    return f'"{node.partition("=")[0]}"'


def compiled(name: str, schemas: str, steps: Sequence[str], options: str = "", more: str = "") -> str:
    """A child whose steps run in a row. `more` is one more call on its builder."""
    start, edge = f"StateGraph({schemas})", f"add_edge(START, {name_of(steps[0])})"
    builder, end = f"{name}_builder", f"compile({options})"
    layouts = [
        [f"{name} = {start}.{added(steps)}.{edge}.{end}"],
        [f"{builder} = {start}.{added(steps)}", f"{name} = {builder}.{edge}.{end}"],
        [f"{builder} = {start}", f"{builder}.{added(steps)}", f"{name} = {builder}.{edge}.{end}"],
    ]
    if more:
        layouts = [[*lines[:-1], f"{builder}.{more}", lines[-1]] for lines in layouts[1:]]
    return "\n".join(next((lines for lines in layouts if max(map(len, lines)) <= WIDTH), layouts[-1]))


def imports_for(code: str) -> str:
    used = set(re.findall(r"\w+", code))
    lines = ["import operator"] if "operator" in used else []
    for home, names in _HOMES.items():
        if wanted := [name for name in names if name in used]:
            lines.append(f"from {home} import {', '.join(wanted)}")
    return "\n".join(lines)


def listed(keys: Iterable[str]) -> str:
    *most, last = (f"`{key}`" for key in keys)
    return f"{', '.join(most)} and {last}" if most else last
