"""Tell a shared module from a copy of it."""

from autograder.checks import Graph, NotYet, Run
from autograder.graphs.trace import GraphRun


def require_shared(run: Run, node: str, module: Graph, name: str) -> GraphRun:
    """The run of this very module in the node, at any depth; an objection if there is none.

    `with_config` keeps a graph's nodes, and so does not copy it.
    """
    run.child(node)
    ours = list(map(id, module.nodes.values()))
    for child in run.trace.boundaries:
        if child.path[0] == node and list(map(id, child.graph.nodes.values())) == ours:
            return child
    raise NotYet(
        "a-copy",
        run=run,
        expected=f"`{name}` itself to run in `{node}`",
        saw="another compiled graph ran there",
        likely=f"each `compile()` makes a new graph; use `{name}`, and rebuild the parent whenever you rebuild it",
    )
