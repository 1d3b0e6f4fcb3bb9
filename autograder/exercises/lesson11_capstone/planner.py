"""A plan, evaluate and re-plan loop."""

from typing import NamedTuple

from autograder.checks import LIST_SLIPS, Calls, Cause, Exercise, Graph, InTurn, Run, Scene, show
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
    why="The count, the approval and the feedback belong to the loop, so the output schema keeps them inside and any "
    "planner with this interface can take its place. A model remembers nothing, so it can improve a plan only if it is "
    "sent what was rejected and why. An empty plan becomes the question, so a caller always has a query.",
)
QUESTION = "Could airships carry freight?"
CAP = 3


class Session(NamedTuple):
    proposals: list[str]  # one for each plan, with a letter for each sub-question
    approved: int  # the number of the review that says yes; 0 for none
    silent: bool = False  # the reviews' feedback is empty

    @property
    def rounds(self) -> int:
        return self.approved or CAP

    def proposal(self, number: int) -> list[str]:
        return [
            f"Airship matter {number}{letter}?"
            for letter in self.proposals[min(number, len(self.proposals)) - 1]
        ]

    def plan(self, number: int) -> list[str]:
        return self.proposal(number)[:3] or [QUESTION]

    def feedback(self, number: int) -> str:
        return "" if self.silent else f"Scripted objection {number}."


CONTENT, SILENT = Session(["ab"], 1), Session(["ab", "a"], 0, silent=True)
REJECTED = [Session(["ba", "dcba"], 2), Session(["dcba", "", "a"], 3), Session(["ba"], 0), SILENT]
NEVER = [Session(["ba"], 0), Session(["a", "cba", "b"], 3), SILENT]
SIZES = [
    *(Session([letters], 1) for letters in ("", "a", "aa", "cab", "abac", "fedcba")),
    Session(["a", ""], 2),
    Session(["a", "dcba"], 2),
    Session(["dcba"], 0),
]


@planner.scenario
def planned(planner: Graph, session: Session) -> Run:
    numbers = range(1, CAP + 2)
    plans = InTurn(*({"sub_questions": session.proposal(n)} for n in numbers))
    reviews = InTurn(*({"approved": n == session.approved, "feedback": session.feedback(n)} for n in numbers))

    def script(request: Request) -> Reply:
        fields = (request.schema or {}).get("properties", {})
        return dict(plans() if "sub_questions" in fields else reviews()) if fields else "Scripted words."

    proposed = (show(session.proposal(n + 1)) for n in range(len(session.proposals)))
    about = f"a model that proposes {', then '.join(proposed)}"
    about += f" and approves plan {session.approved}" if session.approved else " and approves nothing"
    return Scene(script, about=about + ", with empty feedback" * session.silent).run(
        planner, {"question": QUESTION}
    )


def _plans(run: Run) -> Calls:
    return run.model("plan").asking_for("Plan", "sub_questions")


def _reviews(run: Run) -> Calls:
    return run.model("evaluate").asking_for("Review", "approved")


def _expect_plans(run: Run, session: Session, *why: Cause) -> None:
    run.expect_that("the number of plans", len(_plans(run)), session.rounds, *why)


def _expect_result(run: Run, session: Session) -> None:
    proposal = session.proposal(session.rounds)
    run.expect(
        "sub_questions",
        session.plan(session.rounds),
        Cause(
            "wrong-plan", "an empty plan must become a list that holds just the question", when=not proposal
        ),
        *LIST_SLIPS,
        Cause(
            "wrong-plan",
            "keep the first three of the latest `Plan`'s `.sub_questions`, as they are; each plan "
            "replaces the one before",
        ),
    )


@planner.criterion(gate=True)
def plans_and_evaluates(planner: Graph) -> None:
    """`plan` proposes, `evaluate` reviews, and an approved plan is the result."""
    run = planned(planner, CONTENT)
    _plans(run)[0].expect_sent("the question", [QUESTION])
    _reviews(run)[0].expect_sent("the question and the plan", [QUESTION, *CONTENT.plan(1)])
    _expect_plans(run, CONTENT, Cause("does-not-stop", "an approved plan must lead to `END`"))
    run.expect(
        "sub_questions", CONTENT.plan(1), Cause("wrong-plan", "write the `Plan`'s own `.sub_questions`")
    )


@planner.criterion(given=REJECTED)
def plans_again(planned: Run, session: Session) -> None:
    """A rejected plan is made again, from the question, that plan and the feedback."""
    plans, reviews = _plans(planned), _reviews(planned)
    if session.approved == 2:
        onwards = Cause("does-not-stop", "an approved plan must lead to `END`", when=len(plans) > 2)
        _expect_plans(planned, session, onwards, Cause("no-loop", "go back to `plan` after a rejection"))
    for n in range(1, min(len(plans), session.rounds)):
        likely = (
            "a model remembers nothing; keep the latest feedback in the state, and put it and the "
            "plan in the prompt"
        )
        plans[n].expect_sent(
            "the question, the last plan and its feedback",
            [QUESTION, *session.plan(n), session.feedback(n)],
            Cause(
                "not-sent",
                "feedback can be empty; use the count of plans to tell whether there is a rejected plan",
                when=session.silent,
            ),
            likely,
        )
        if n < len(reviews):
            likely = "each review must be of the plan that was just made"
            reviews[n].expect_sent("the question and the new plan", [QUESTION, *session.plan(n + 1)], likely)


@planner.criterion(given=NEVER)
def three_plans(planned: Run, session: Session) -> None:
    """There are three plans at most, and the third is the result."""
    by_feedback = Cause(
        "wrong-route",
        "route on the review's `approved`, whatever its feedback",
        when=session.silent and len(_plans(planned)) == 1,
    )
    _expect_plans(
        planned,
        session,
        by_feedback,
        Cause("wrong-cap", "count the plans, and leave the loop when there are three"),
    )
    _expect_result(planned, session)


@planner.criterion(given=SIZES)
def one_to_three(planned: Run, session: Session) -> None:
    """A long plan is cut to three sub-questions, and an empty one becomes the question."""
    if len(_plans(planned)) != session.rounds and not session.approved:
        return  # the cap has a criterion of its own
    _expect_result(planned, session)
    first = _reviews(planned).calls[0].request.text
    planned.require(
        not (
            uncut := [text for text in session.proposal(1) if text not in session.plan(1) and text in first]
        ),
        Cause("wrong-plan", "cut the plan in `plan`, so that the review is of the plan that will be used"),
        expected="`evaluate` to be sent only the first three sub-questions",
        saw=f"it was also sent {show(uncut)}",
    )


@planner.criterion(given=[CONTENT, *REJECTED])
def returns_only_the_plan(planned: Run) -> None:
    """It returns `sub_questions` and no other key."""
    planned.expect_only(["sub_questions"], "the graph needs `output_schema=PlannerOutput`")
