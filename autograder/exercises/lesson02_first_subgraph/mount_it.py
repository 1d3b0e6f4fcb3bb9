"""A compiled graph as one node of three."""

from langchain_core.messages import AIMessage, HumanMessage

from autograder.checks import Cause, Exercise, Graph, Run, Scene, documents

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
ORDINARY = {"turns": 0, "sources": 2}
CHATS = [ORDINARY, {"turns": 0, "sources": 0}, {"turns": 2, "sources": 1}]
INSTRUCTIONS = {"plan": "Write a short research plan.", "synthesize": "Synthesize a final answer."}


@mount_it.scenario
def asked(assistant: Graph, chat: dict[str, int]) -> Run:
    later = [m for n in range(chat["turns"]) for m in (AIMessage(f"Reason {n}."), HumanMessage("And why?"))]
    scene = Scene(
        search=documents(*["Ice absorbs red light.", "Old ice has few bubbles."][: chat["sources"]])
    )
    return scene.run(assistant, {"messages": [HumanMessage("Why do glaciers look blue?"), *later]})


@mount_it.criterion(gate=True)
def research_is_a_subgraph(assistant: Graph) -> None:
    """`gather` and `take_notes` run inside the node `research`."""
    asked(assistant, ORDINARY).expect_steps("gather", "take_notes", inside=("research",))


@mount_it.criterion(given=CHATS)
def three_steps(asked: Run) -> None:
    """The parent runs `plan`, `research`, `synthesize`, and each calls the model."""
    asked.expect_steps("plan", "research", "synthesize")
    asked.expect_steps("gather", "take_notes", inside=("research",)).model("research")
    for node, other in (("plan", "synthesize"), ("synthesize", "plan")):
        asked.require(
            INSTRUCTIONS[other] not in asked.model(node).calls[0].request.text,
            Cause("wrong-order", f"`add_node` was given the function `{other}` for the node `{node}`"),
            expected=f"the node `{node}` to run the function `{node}`",
            saw=f"it told the model `{INSTRUCTIONS[other]!r}`",
        )


@mount_it.criterion(given=CHATS)
def notes_arrive(asked: Run) -> None:
    """The subgraph's notes reach the final answer."""
    three_steps(asked)
    likely = "a function calls the subgraph, and does not return its last message; mount the subgraph itself"
    asked.model("synthesize")[-1].expect_sent(
        "the notes from `research`", [asked.model("research").reply], likely
    )
    likely = "`plan` and `synthesize` should be the lesson's functions, which append their replies"
    asked.expect_kept([asked.model("plan").reply, asked.model("synthesize").reply], likely)
