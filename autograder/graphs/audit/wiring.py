"""What can be told of a graph's control flow without running it."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from autograder.graphs.audit.contract import Contract
from autograder.graphs.audit.node_code import (
    functions_in,
    hands_off,
    looked_up_by,
    settable_by,
    settable_in,
    with_mounted,
)
from autograder.graphs.edges import edges_of
from autograder.graphs.interface import Graph, branches, mounted
from autograder.graphs.mentions import attributes, mentions, words
from autograder.relations import grouped, reachable


class Wiring(Contract):
    """A graph's contract, with its edges and the clues in its nodes' code."""

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self.nodes: dict[str, Any] = dict(self.builder.nodes) if self.builder else {}
        self._settable: dict[str, set[str]] = {}  # by node
        self._set_somewhere: dict[str, bool] = {}  # by key

    def saw(self, written: Iterable[str], handed_off: bool) -> None:
        """What a run of the graph did overrules what its code seems to say."""
        self._set_somewhere.update(dict.fromkeys(written, True))
        if handed_off:
            self.may_hand_off = True

    @cached_property
    def fixed(self) -> dict[str, list[str]]:
        """For each node, those that always run next."""
        return grouped(sorted(self.builder.edges if self.builder else ()))

    @cached_property
    def given_state(self) -> frozenset[str]:
        """The nodes that surely get the graph's state. Any other may only ever get a `Send`'s payload."""
        routed = [
            target
            for _, branch in branches(self.graph)
            if (values := mentions(branch.path)) and not any(map(callable, values))
            for target in _named_targets(branch)
        ]
        always = [target for _, target in self.builder.edges | self.builder.waiting_edges]
        return frozenset(always + routed)

    @cached_property
    def may_hand_off(self) -> bool:
        """Whether it may end in a `Command.PARENT`, which goes round its output schema."""
        return any(map(hands_off, functions_in(self.graph)))

    def may_look_up(self, key: str) -> bool:
        """Whether the code of a node or a router, at any depth, reads `key`."""
        return key in self._looked_up

    @cached_property
    def _looked_up(self) -> set[str]:
        functions = [function for graph in with_mounted(self.graph) for function in functions_in(graph)]
        return {name for function in functions for name in looked_up_by(function)}

    def may_write(self, node: str, key: str) -> bool:
        if node not in self._settable:
            child = mounted(self.graph, node)
            self._settable[node] = settable_in(child) if child else settable_by(self.nodes[node].runnable)
        return key in self._settable[node]

    def may_set(self, key: str) -> bool:
        if key not in self._set_somewhere:
            self._set_somewhere[key] = any(self.may_write(node, key) for node in self.nodes)
        return self._set_somewhere[key]

    def may_read(self, key: str, besides: str) -> bool:
        """Whether a router, or a node other than `besides`, names `key` as a string or as an attribute."""
        return any(name != besides for name in self._namers.get(key, ()))

    def may_be_filled_before(self, node: str, key: str) -> bool:
        """Whether a node that can run before `node`, itself included in a loop, may write `key`."""
        earlier = reachable(self._sources[node], self._sources.__getitem__)
        return any(source in self.nodes and self.may_write(source, key) for source in earlier)

    @cached_property
    def _sources(self) -> dict[str, list[str]]:
        return grouped((edge.target, edge.source) for edge in edges_of(self.graph))

    @cached_property
    def _namers(self) -> dict[str, list[str | None]]:
        """For each word in the graph's code, the nodes that use it. None stands for a router."""
        routers = [(None, branch.path) for _, branch in branches(self.graph)]
        parts = [*routers, *((name, spec.runnable) for name, spec in self.nodes.items())]
        return grouped((word, name) for name, part in parts for word in words(part) | attributes(part))


def _named_targets(branch: Any) -> Iterable[str]:
    """A path map may list more than its router ever answers, so the router must say the word itself."""
    said = words(branch.path)
    if not branch.ends:
        return said
    return [target for answer, target in branch.ends.items() if answer in said or not isinstance(answer, str)]


class Wirings(dict[Graph, Wiring]):
    """Each graph is read once in an audit."""

    def __missing__(self, graph: Graph) -> Wiring:
        return self.setdefault(graph, Wiring(graph))
