"""Tell a shared module from a copy of it."""

from autograder.checks import Cause, Graph, Run
from autograder.graphs.runs import GraphRun


def run_of(module: Graph, name: str, run: Run, node: str) -> GraphRun:
    """The run of this very module in the node, at any depth. `with_config` keeps the nodes, so it is no copy."""
    run.expect_subgraph(node)
    ours = list(map(id, module.nodes.values()))
    below = [child for child in run.trace.boundaries if child.path[0] == node]
    same = [child for child in below if list(map(id, child.graph.nodes.values())) == ours]
    likely = (
        f"each `compile()` makes a new graph; use `{name}`, and rebuild the parent whenever you rebuild it"
    )
    expected = f"`{name}` itself to run in `{node}`"
    run.require(same, Cause("a-copy", likely), expected=expected, saw="another compiled graph ran there")
    return same[0]
