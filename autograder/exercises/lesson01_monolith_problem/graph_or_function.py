"""Decide when a subgraph is worth its boundary."""

from autograder.checks import Question, quiz

graph_or_function = quiz(
    "graph-or-function",
    {
        "slug": Question(
            "`slug`: one step that five graphs need",
            "function",
            {
                "subgraph": "five graphs can import one function. A single step has no edges to share or keys to hide"
            },
        ),
        "fact_check": Question(
            "`fact_check`: a search loop with four scratch keys",
            "subgraph",
            {
                "function": "as plain nodes, its counter and scratch keys join the shared state; inside one "
                "function, its searches and judgements are no longer steps that you can see"
            },
        ),
        "dashboard": Question(
            "`dashboard`: five steps, with eleven keys in and ten out",
            "function",
            {"subgraph": "every key would cross and none would be private, so a subgraph would hide nothing"},
        ),
        "pdf_reader": Question(
            "`pdf_reader`: three hundred lines of Python",
            "function",
            {
                "subgraph": "length is not a reason, and a `for` loop is not a loop of nodes. The graph sees one "
                "step, and its temporary values are already local variables"
            },
        ),
        "polish": Question(
            "`polish`: a rewriting loop whose key names another phase also uses",
            "subgraph",
            {
                "function": "reuse is only one of the benefits. This loop's scratch keys leak, as `attempts` did, "
                "and a state of its own can keep them private"
            },
        ),
        "licences": Question(
            "`licences`: another team's six steps, in three assistants",
            "subgraph",
            {
                "function": "each assistant would copy the edges of six steps, and the team could not test "
                "or change those edges in one place"
            },
        ),
    },
    hints=[
        "Ask for each case: does it have its own loop or branches? Scratch keys? Few keys in and out?",
        "Length and reuse do not decide it: a function can be long, and can be imported anywhere.",
    ],
    why="`fact_check`, `polish` and `licences` each have a loop or branches between steps, and few keys that must "
    "cross. `slug` and `pdf_reader` are one step each, even if much used or long. `dashboard` has a branch, but "
    "shares all its keys with other nodes: eleven would go in, ten would come out, and none would be private.",
)
