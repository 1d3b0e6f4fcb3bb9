"""Decide when a subgraph is worth its boundary."""

from autograder.checks import Question, quiz

graph_or_function = quiz(
    "graph-or-function",
    {
        "slug": Question(
            "`slug`: one step that five graphs need",
            "function",
            {
                "subgraph": "five graphs can import one function. A single step has no wiring to share or keys to hide"
            },
        ),
        "fact_check": Question(
            "`fact_check`: a search loop with four working keys",
            "subgraph",
            {
                "function": "as plain nodes, its counter and working keys join the shared state; inside one "
                "function, its searches and judgements are no longer steps that you can see"
            },
        ),
        "dashboard": Question(
            "`dashboard`: five steps, with eleven keys in and ten out",
            "function",
            {
                "subgraph": "every key would cross and none would be private, so the boundary would hide nothing"
            },
        ),
        "pdf_reader": Question(
            "`pdf_reader`: three hundred lines of Python",
            "function",
            {
                "subgraph": "length is no reason, and a `for` loop is not a loop of nodes. The graph sees one "
                "step, and its working data are already local variables"
            },
        ),
        "polish": Question(
            "`polish`: a revision loop whose keys clash",
            "subgraph",
            {
                "function": "reuse is only one of the gains. This loop's scratch keys leak, as `attempts` did, "
                "and a state of its own can keep them private"
            },
        ),
        "licences": Question(
            "`licences`: another team's six steps, in three assistants",
            "subgraph",
            {
                "function": "each assistant would copy the wiring of six steps, and the team could not test "
                "or change that wiring in one place"
            },
        ),
    },
    hints=[
        "Ask of each: does it have wiring of its own? Keys to hide? A narrow way in and out?",
        "Neither length nor reuse settles it: a function can be long, and can be imported anywhere.",
    ],
    why="`fact_check`, `polish` and `licences` each have a loop or branches between steps, and little that must "
    "cross. `slug` and `pdf_reader` are one step each, however popular or long. `dashboard` has wiring, but "
    "shares everything with its neighbours, so a boundary would cost twenty-one crossings and hide nothing.",
)
