"""The rubric for a paragraph that a person marks."""

from autograder.checks import Exercise

design_note = Exercise(
    "design-note",
    takes={},
    hints=[
        "One point each. **Choice:** a subgraph is justified by a loop, private keys, reuse or a test of its own, "
        "and a plain node by having none of these. **Interface:** one boundary's keys are named in both directions, "
        "with what stays private, and they match the code. **Fault:** a specific one is named, with its symptom "
        "and the choice that prevents it. **Cost:** a disadvantage is named, or a change that would move a boundary.",
        "A sentence that would be true of any agent, such as 'subgraphs are modular', earns nothing. In your "
        "agent's diagram, pick one box, and ask what would go wrong if its private keys were the parent's.",
    ],
    why="This model-written note earns a point for each of choice (the planner against `write`), interface "
    "(`analysis`), fault (repeated sources) and cost (three schemas for the one step of "
    "`research`). Other boundaries can "
    "earn full marks: what counts is that the reasons are specific and match the code.",
)
