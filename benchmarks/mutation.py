"""Small mechanical changes to Python source, of the kinds that break a graph."""

import ast
import re
from collections.abc import Iterator
from copy import deepcopy
from typing import NamedTuple

FLIPS = {
    ast.Lt: (ast.GtE, ast.LtE),
    ast.LtE: (ast.Gt, ast.Lt),
    ast.Gt: (ast.LtE, ast.GtE),
    ast.GtE: (ast.Lt, ast.Gt),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
OPTIONS = {"input_schema", "output_schema", "checkpointer", "subgraphs", "graph", "update", "goto"}

Change = tuple[ast.AST, ast.AST, str]  # a node, its replacement, and that in words


class Mutant(NamedTuple):
    change: str  # in words, after the name of the definition
    source: str


def mutants(source: str, given: str) -> Iterator[Mutant]:
    """Every mutant of `source`, leaving alone the definitions that it has unchanged from `given`."""
    tree = ast.parse(source)
    supplied = {ast.dump(statement) for statement in ast.parse(given).body}
    is_repair = "..." not in given
    for statement in tree.body:
        if not is_repair and ast.dump(statement) in supplied:
            continue
        owner = getattr(statement, "name", None) or re.split(r"[ (]", ast.unparse(statement))[0]
        for node in ast.walk(statement):
            for old, new, words in _changes(node):
                mutated = ast.unparse(deepcopy(tree, {id(old): new}))
                yield Mutant(f"{owner}: {words}", f"from typing import Annotated\n{mutated}")


def _changes(node: ast.AST) -> Iterator[Change]:
    match node:
        case ast.Call(ast.Attribute(builder, "add_edge" | "add_conditional_edges"), [start, *_, target]):
            if ast.unparse(target) != "END":  # a node with no way on ends the graph anyway
                yield node, builder, f"no edge from {ast.unparse(start)} to {ast.unparse(target)[:40]}"
        case ast.Dict(keys):
            yield from _renamed(keys, "written")
        case ast.Subscript(slice=key) | ast.Call(ast.Attribute(attr="get"), [key, *_]):
            yield from _renamed([key], "read")
        case ast.AnnAssign(ast.Name(name) as target, annotation):
            yield target, ast.Name(f"{name}_x", ast.Store()), f"{name} is declared under another name"
            yield from _other_reducers(name, annotation)
        case ast.Compare(left, [operator], comparators):
            for flipped in FLIPS[type(operator)]:
                new = ast.Compare(left, [flipped()], comparators)
                yield node, new, f"{ast.unparse(node)} becomes {ast.unparse(new)}"
            yield from _moved([left, *comparators], node)
        case ast.Assign([ast.Name()], value) | ast.Slice(upper=value):
            yield from _moved([value], node)
    if isinstance(node, ast.Call):
        for option in node.keywords:
            if option.arg in OPTIONS:
                rest = [other for other in node.keywords if other is not option]
                yield node, ast.Call(node.func, node.args, rest), f"without {ast.unparse(option)[:40]}"


def _other_reducers(key: str, annotation: ast.expr) -> Iterator[Change]:
    def reduced(kind: ast.expr, by: str) -> Change:
        new = ast.parse(f"Annotated[{ast.unparse(kind)}, lambda old, new: {by}]", mode="eval").body
        return annotation, new, f"{key} is reduced to {by}"

    match annotation:
        case ast.Subscript(ast.Name("Annotated"), ast.Tuple([kind, reducer])):
            yield annotation, kind, f"{key} has no reducer"
            yield reduced(kind, "new")
            if ast.unparse(reducer) != "operator.add":
                yield reduced(kind, "old + new")
        case ast.Name("list") | ast.Subscript(ast.Name("list")):
            yield reduced(annotation, "old + new")


def _renamed(keys: list, verb: str) -> Iterator[Change]:
    for key in keys:
        if isinstance(key, ast.Constant) and isinstance(key.value, str):
            yield key, ast.Constant(f"{key.value}_x"), f"{key.value} is {verb} under another name"


def _moved(caps: list, within: ast.AST) -> Iterator[Change]:
    for cap in caps:
        if isinstance(cap, ast.Constant) and type(cap.value) in (int, float):
            step = 1 if type(cap.value) is int else 0.1
            for value in (round(cap.value - step, 2), round(cap.value + step, 2)):
                yield cap, ast.Constant(value), f"{cap.value} becomes {value} in {ast.unparse(within)}"
