from tests.exercises.answers import Answers, edit

REDUCED = "Annotated[list[str], operator.add]"
OWN_KEY = f"    complaints: {REDUCED}\n"
BOTH = 'uses[node]["reads"] | uses[node]["writes"]'
OUTSIDE = "set(uses) - set(nodes)"
CASES = {
    "slug": "function",
    "fact_check": "subgraph",
    "dashboard": "function",
    "pdf_reader": "function",
    "polish": "subgraph",
    "licences": "subgraph",
}
OTHER = {"function": "subgraph", "subgraph": "function"}

ANSWERS = {
    "find-the-leak": Answers(
        right={
            "blank lines between": edit('"\\n".join', '"\\n\\n".join'),
            "the research moves out": edit("notes", "facts", "complaints", "notes"),
            "whole lists, no reducer": edit(
                *(OWN_KEY, "    complaints: list[str]\n"),
                *('["A source is too long"] if wordy else []', 'state["complaints"] + ["Too long"] * wordy'),
            ),
            "a review subgraph": edit(
                *(OWN_KEY, ""),
                "sheet_steps += [review_breadth, review_length, count_problems,",
                f"Review = TypedDict('Review', dict(documents=list, complaints={REDUCED}, problem_count=int))\n"
                "review = StateGraph(Review).add_sequence([review_breadth, review_length, count_problems])\n"
                "review = review.add_edge(START, 'review_breadth').compile()\n"
                "sheet_steps += [('review', review),",
            ),
        },
        wrong={
            "a complaint for each long one": (
                "doubled",
                edit(
                    '["A source is too long"] if wordy else []',
                    '["Too long" for d in state["documents"] if len(d.text.split()) > 40]',
                ),
            ),
            "the second complaint replaces the first": (
                "overwritten",
                edit(
                    OWN_KEY,
                    "    complaints: list[str]\n",
                    "if wordy else []",
                    'if wordy else state["complaints"]',
                ),
            ),
            "only the first is measured": (
                "wrong-value:problem_count",
                edit('40 for document in state["documents"]', '40 for document in state["documents"][:1]'),
            ),
            "equal titles listed once": (
                "repeats-dropped",
                edit('*state["notes"]]', '*dict.fromkeys(state["notes"])]'),
            ),
            "a crash when nothing is found": (
                "raised",
                edit(
                    '[document.text for document in state["documents"][:1]]', '[state["documents"][0].text]'
                ),
            ),
            "reducer removed": ("items-lost", edit(OWN_KEY, "", "complaints", "notes", REDUCED, "list")),
            "emptied before the review": (
                "items-lost",
                edit(
                    *(OWN_KEY, "", "complaints", "notes"),
                    *("class SheetState", "from langgraph.types import Overwrite\nclass SheetState"),
                    *("list_others]", "list_others, ('clear', lambda state: {'notes': Overwrite([])})]"),
                ),
            ),
            "reader not moved": ("shared-scratch", edit('len(state["complaints"])', 'len(state["notes"])')),
            "new key has no reducer": ("overwritten", edit(OWN_KEY, "    complaints: list[str]\n")),
            "new key not declared": (
                "key-dropped",
                edit(OWN_KEY, "", 'state["complaints"]', 'state.get("complaints", [])'),
            ),
            "facts subtracted": (
                "shared-scratch",
                edit(
                    *('len(state["complaints"])', 'len(state["notes"]) - len(state["documents"])'),
                    *(OWN_KEY, "", "complaints", "notes"),
                ),
            ),
            "forty is too long": ("wrong-threshold", edit("> 40", ">= 40")),
            "two are too few": ("wrong-threshold", edit("< 2", "<= 2")),
            "a heading": ("wrong-format", edit('[state["topic"], ', '["# " + state["topic"], ')),
            "topic twice": ("doubled", edit('[state["topic"], ', '[state["topic"], state["topic"], ')),
        },
        canned=edit('len(state["complaints"])', "0"),
    ),
    "key-owners": Answers(
        right={
            "sorted lists": edit(
                f"touched_by(nodes) - touched_by({OUTSIDE})",
                f"sorted(touched_by(nodes) - touched_by({OUTSIDE}))",
            ),
            "key by key": """
                def private_keys(uses, phases):
                    users = {}
                    while uses:
                        node, row = uses.popitem()
                        for key in [*row["reads"], *row["writes"]]:
                            users.setdefault(key, set()).add(node)
                    return {p: {key for key in users if users[key] <= set(phases[p])} for p in phases}
            """,
        },
        wrong={
            "only the caller is an outsider": (
                "outsider-ignored",
                edit("set(uses)", "({'caller', *sum(phases.values(), [])} & set(uses))"),
            ),
            "a row taken for the phase of its name": (
                "outsider-ignored",
                edit("set(uses)", "(set(uses) - set(phases) | set(sum(phases.values(), [])))"),
            ),
            "no rows, no entries": ("items-lost", edit("in phases.items()", "in phases.items() if uses")),
            "only the next phase counts": (
                "shared-key",
                edit(
                    OUTSIDE,
                    "set(list(uses)[max(0, list(uses).index(nodes[0]) - 2) :"
                    " list(uses).index(nodes[-1]) + 2]) - set(nodes) if nodes else ()",
                ),
            ),
            "phases with no nodes left out": (
                "items-lost",
                edit("phases.items()}", "phases.items() if nodes}"),
            ),
            "writes only": ("shared-key", edit(BOTH, 'uses[node]["writes"]')),
            "reads only": ("shared-key", edit(BOTH, 'uses[node]["reads"]')),
            "read and written": (
                "private-key-missed",
                edit(
                    "touched_by(nodes) -",
                    "touched_by(nodes) & {k for n in nodes for k in uses[n]['reads']} -",
                ),
            ),
            "other phases only": ("outsider-ignored", edit("set(uses)", "set(sum(phases.values(), []))")),
            "empty ones left out": (
                "items-lost",
                edit("phases.items()}", "phases.items() if private_to(nodes)}"),
            ),
            "either side": ("not-its-key", edit("touched_by(nodes) -", "touched_by(nodes) ^")),
            "one set": ("wrong-shape", edit("{phase: private_to", "[private_to", "items()}", "items()]")),
            "the lesson's table": ("argument-ignored", edit(BOTH, BOTH.replace("uses", "USES"))),
        },
        canned='def private_keys(uses, phases): return {"research": {"queries"}, "writing": {"excess"}}',
    ),
    "cut-modules": Answers(
        right={
            "warn in analysis": edit('"select"]', '"select", "warn"]', '["warn", ', "["),
            "sets and tuples, cut elsewhere": """
                modules = {
                    1: {"plan", "search", "dedupe", "extract"},
                    2: ("tidy", "pick_terms", "weigh", "select", "warn"),
                    3: "compose measure shorten cite publish".split(),
                }
            """,
        },
        wrong={
            "six cross": (
                "too-many-crossing",
                edit('"dedupe"]', '"dedupe", "warn"]', '["warn", ', "["),
            ),
            "two modules": ("uneven-cut", edit('"dedupe"],\n    "analysis": [', '"dedupe", ')),
            "a small module": ("uneven-cut", edit(', "dedupe"]', "]", '["pick', '["dedupe", "pick')),
            "one left out": ("items-lost", edit('"shorten", ', "")),
            "one copied": ("doubled", edit('"select"]', '"select", "warn"]')),
            "with the caller": ("not-a-choice", edit('["tidy"', '["caller", "tidy"')),
            "functions": ("wrong-shape", edit('"tidy"', "tidy")),
        },
        canned="modules = PHASES",
    ),
    "graph-or-function": Answers(
        right={"capitals": edit('"function"', '"Function"')},
        wrong={
            case: (f"wrong-choice:{case}-{OTHER[right]}", f"choices = {CASES | {case: OTHER[right]}}")
            for case, right in CASES.items()
        },
    ),
}
