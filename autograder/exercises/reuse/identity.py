"""Tell a shared module from a copy of it."""

from autograder.checks import Graph, NotYet, Run


def require_shared(run: Run, node: str, module: Graph, name: str) -> None:
    """Object unless this very module ran in the node. `with_config` keeps its nodes, and so does not copy it."""
    run.child(node)
    children = [child.graph for step in run.trace.visits(node) for child in step.children]
    ours = list(map(id, module.nodes.values()))
    if not any(list(map(id, child.nodes.values())) == ours for child in children):
        raise NotYet(
            "a-copy",
            run=run,
            expected=f"`{name}` itself to run in `{node}`",
            saw="another compiled graph ran there",
            likely=f"each `compile()` makes a new graph; use `{name}`, and rebuild the parent whenever you rebuild it",
        )
