"""mount_it"""

from langchain_core.messages import HumanMessage

from autograder.checks import Exercise, Graph, NotYet, Run, Scene, arrows, brief

QUESTION = "Why do glaciers look blue?"

mount_it = Exercise(
    "mount-it",
    takes={"assistant": Graph},
    hints=[
        "The parent has three nodes. `gather` and `take_notes` are not among them.",
        "As with `find_fact` above: `assistant_builder.add_node('research', note_taker)`.",
    ],
    why="A compiled graph is a valid node. Parent and child both have `messages`, so the conversation crosses "
    "in both directions with no code of yours. Adding `gather` and `take_notes` to the parent would give the "
    "same answer today, but there would be no research module to test, reuse or replace.",
)


@mount_it.scenario
def asked(assistant: Graph) -> Run:
    return Scene().run(assistant, {"messages": [HumanMessage(QUESTION)]})


@mount_it.criterion(gate=True)
def research_is_a_subgraph(asked: Run) -> None:
    """`gather` and `take_notes` run inside the node `research`."""
    _require_inside(asked, "research", "gather", "take_notes")


@mount_it.criterion()
def three_steps(asked: Run) -> None:
    """The parent runs `plan`, `research`, `synthesize`."""
    asked.require_steps("plan", "research", "synthesize")


@mount_it.criterion()
def notes_arrive(asked: Run) -> None:
    """The subgraph's notes reach the final answer."""
    asked.require_steps("plan", "research", "synthesize")
    notes = [call.reply.text for call in asked.calls if call.path[:1] == ("research",)]
    final = [call for call in asked.calls if call.path == ("synthesize",)]
    if not final:
        raise _no_model_call(asked, "synthesize")
    if not notes or notes[-1] not in final[-1].request.text:
        raise NotYet(
            "notes-lost",
            run=asked,
            expected="`synthesize` to send the model the notes from `research`",
            saw=f"it sent `{brief(final[-1].request.messages, 160)}`",
            likely="a function calls the subgraph and discards its result; mount the subgraph itself",
        )


def _require_inside(run: Run, node: str, *steps: str) -> None:
    outer = [step.name for step in run.trace.root.steps]
    if escaped := [name for name in steps if name in outer]:
        raise NotYet(
            "flattened",
            run=run,
            expected=f"{arrows(steps)} inside the node `{node}`",
            saw=f"`{escaped[0]}` ran in the parent: {arrows(outer)}",
            likely=f"the steps were added to the parent; add their compiled graph as the one node `{node}`",
        )
    run.require_steps(*steps, inside=(node,))


def _no_model_call(run: Run, node: str) -> NotYet:
    return NotYet(
        "no-model-call",
        run=run,
        expected=f"`{node}` to call the model",
        saw="it did not",
        likely=f"`{node}` has no `model.invoke(...)` yet",
    )
