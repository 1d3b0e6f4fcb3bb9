"""A plan, evaluate and re-plan loop."""

from collections.abc import Sequence
from itertools import count

from autograder.checks import Exercise, Graph, ModelCall, NotYet, Run, Scene, brief, names
from autograder.exercises.lesson04_composition.calls import calls_in, require_sent
from autograder.model import Reply, Request

planner = Exercise(
    "planner",
    takes={"planner": Graph},
    hints=[
        "The loop needs keys that the caller must not see: the review, and a count of the plans. Which argument of "
        "`StateGraph` keeps them inside?",
        "`model.with_structured_output(Plan).invoke(prompt)` returns a `Plan`. On the first visit to `plan` there "
        "is no feedback yet, so read it with `.get`.",
        "Count in `plan`. After `evaluate`, go to `END` if the plan is approved or the count is 3, else to `plan`. "
        "Build with `input_schema=PlannerInput, output_schema=PlannerOutput`.",
    ],
    why="The count, the verdict and the feedback belong to the loop, so the output schema keeps them inside and any "
    "planner with this interface can take its place. A model remembers nothing, so a re-plan is only better if it is "
    "sent what was rejected and why. The fallback means that a caller's `Send` never gets an empty list.",
)
QUESTION = "Could airships carry freight?"


def _proposal(number: int, size: int) -> list[str]:
    return [f"Airship matter {number}{letter}?" for letter in "dcba"[:size]]


def _feedback(number: int) -> str:
    return f"Scripted objection {number}."


def _play(planner: Graph, sizes: Sequence[int], approved: int, about: str) -> Run:
    """`sizes` is the length of each plan, and `approved` the number of the review that says yes."""
    plans, reviews = count(1), count(1)

    def script(request: Request) -> Reply:
        fields = (request.schema or {}).get("properties", {})
        if "sub_questions" in fields:
            number = next(plans)
            return {"sub_questions": _proposal(number, sizes[min(number, len(sizes)) - 1])}
        if "approved" in fields:
            number = next(reviews)
            return {"approved": number == approved, "feedback": _feedback(number)}
        return "Scripted words."

    return Scene(script, about=about).run(planner, {"question": QUESTION})


@planner.scenario
def content(planner: Graph) -> Run:
    return _play(planner, [2], 1, "a model that approves its first plan")


@planner.scenario
def picky(planner: Graph) -> Run:
    return _play(planner, [2, 4], 2, "a model that approves its second plan, of four sub-questions")


@planner.scenario
def never_content(planner: Graph) -> Run:
    return _play(planner, [2], 0, "a model that approves nothing")


@planner.scenario
def blank(planner: Graph) -> Run:
    return _play(planner, [0], 1, "a model whose plan is empty")


def _asking(run: Run, node: str, schema: str) -> list[ModelCall]:
    if calls := [call for call in calls_in(run, node) if call.request.schema]:
        return calls
    raise NotYet(
        "not-structured",
        run=run,
        expected=f"`{node}` to ask for a `{schema}`",
        saw="it asked for plain text",
        likely=f"call `model.with_structured_output({schema})`",
    )


def _require_plans(run: Run, expected: int, code: str, likely: str) -> None:
    if (made := len(_asking(run, "plan", "Plan"))) != expected:
        raise NotYet(code, run=run, expected=f"{expected} plan(s)", saw=f"there were {made}", likely=likely)


def _require_result(run: Run, expected: list[str], likely: str) -> None:
    if (result := run.value("sub_questions", list)) != expected:
        raise NotYet(
            "wrong-plan", run=run, expected=f"`{expected}`", saw=f"`{brief(result, 200)}`", likely=likely
        )


@planner.criterion(gate=True)
def plans_and_evaluates(content: Run) -> None:
    """`plan` proposes, `evaluate` reviews, and an approved plan is the result."""
    plans, reviews = _asking(content, "plan", "Plan"), _asking(content, "evaluate", "Review")
    require_sent(content, plans[:1], "the question", [QUESTION], "the prompt leaves it out")
    needed = [QUESTION, *_proposal(1, 2)]
    require_sent(content, reviews[:1], "the question and the plan", needed, "the prompt leaves one out")
    _require_plans(content, 1, "does-not-stop", "an approved plan must lead to `END`")
    _require_result(content, _proposal(1, 2), "write the `Plan`'s own `.sub_questions`")


@planner.criterion()
def plans_again(picky: Run, never_content: Run) -> None:
    """A rejected plan is made again, from the question, that plan and the feedback."""
    _require_plans(picky, 2, "no-second-plan", "go back to `plan` after a rejection, and only then")
    likely = (
        "a model remembers nothing; keep the feedback in the state, and put it and the plan in the prompt"
    )
    for run in (picky, never_content):
        for number, call in enumerate(_asking(run, "plan", "Plan")[1:3], start=1):
            needed = [QUESTION, *_proposal(number, 2), _feedback(number)]
            require_sent(run, [call], "the question, the last plan and its feedback", needed, likely)
    likely = "each review must be of the plan that was just made"
    require_sent(picky, _asking(picky, "evaluate", "Review")[-1:], "the new plan", _proposal(2, 3), likely)


@planner.criterion()
def three_plans(never_content: Run) -> None:
    """There are three plans at most, and the third is the result."""
    _require_plans(never_content, 3, "wrong-cap", "count the plans, and leave the loop when there are three")
    _require_result(never_content, _proposal(3, 2), "each plan must replace the one before")


@planner.criterion()
def one_to_three(picky: Run, blank: Run) -> None:
    """A long plan is cut to three sub-questions, and an empty one becomes the question."""
    _require_result(picky, _proposal(2, 3), "keep the first three sub-questions of the latest plan")
    _require_result(blank, [QUESTION], "an empty plan must become a list that holds the question")


@planner.criterion()
def returns_only_the_plan(content: Run) -> None:
    """It returns `sub_questions` and no other key."""
    if extra := [key for key in content.output if key != "sub_questions"]:
        raise NotYet(
            "keys-leak",
            run=content,
            expected="only `sub_questions`",
            saw=f"also {names(extra)}",
            likely="the graph needs `output_schema=PlannerOutput`",
        )
