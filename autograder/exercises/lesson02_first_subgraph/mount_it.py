"""A compiled graph as one node of three."""

from langchain_core.messages import HumanMessage

from autograder.checks import Exercise, Graph, Run, Scene

mount_it = Exercise(
    "mount-it",
    takes={"assistant": Graph},
    hints=[
        "The parent has three nodes. `gather` and `take_notes` stay inside the child.",
        "As with `find_fact` above: `assistant_builder.add_node('research', note_taker)`.",
    ],
    why="A compiled graph is a valid node. Parent and child both have `messages`, so the conversation crosses "
    "in both directions with no code of yours. Adding `gather` and `take_notes` to the parent would give the "
    "same answer today, but there would be no research module to test, reuse or replace.",
)


@mount_it.scenario
def asked(assistant: Graph) -> Run:
    return Scene().run(assistant, {"messages": [HumanMessage("Why do glaciers look blue?")]})


@mount_it.criterion(gate=True)
def research_is_a_subgraph(asked: Run) -> None:
    """`gather` and `take_notes` run inside the node `research`."""
    asked.expect_steps("gather", "take_notes", inside=("research",))


@mount_it.criterion()
def three_steps(asked: Run) -> None:
    """The parent runs `plan`, `research`, `synthesize`, and each calls the model."""
    asked.expect_steps("plan", "research", "synthesize")
    for node in asked.steps:
        asked.model(node)


@mount_it.criterion()
def notes_arrive(asked: Run) -> None:
    """The subgraph's notes reach the final answer."""
    three_steps(asked)
    likely = "a function calls the subgraph and discards its result; mount the subgraph itself"
    asked.model("synthesize")[-1].expect_sent(
        "the notes from `research`", [asked.model("research").reply], likely
    )
    likely = "`plan` and `synthesize` should be the lesson's functions, which append their replies"
    asked.expect_kept([asked.model("plan").reply, asked.model("synthesize").reply], likely)
