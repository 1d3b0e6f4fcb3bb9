"""Before a release: the grader must give the solutions full marks, and the starters none."""

from collections.abc import Iterator

from autograder.classroom.release.drafts import Draft
from autograder.errors import CourseError
from autograder.ipynb.master import master_of
from autograder.ipynb.reading import cells_of
from autograder.ipynb.roles import tests_with_answers
from autograder.marking.assignment import Assignment
from autograder.marking.marks import Mark, MarkedNotebook
from autograder.marking.repair.notebook import repair
from autograder.marking.running import grade_submissions
from autograder.marking.submission import Submission
from autograder.runner import Runner


class NotProven(CourseError):
    def __init__(self, faults: list[str]) -> None:
        super().__init__("\n  ".join(["Nothing was released, because:", *faults]))


def prove(drafts: list[Draft], runner: Runner) -> None:
    names = dict.fromkeys(draft.assignment for draft in drafts)
    assignments = ([draft for draft in drafts if draft.assignment == name] for name in names)
    if faults := [fault for notebooks in assignments for fault in _faults(notebooks, runner)]:
        raise NotProven(faults)


def _faults(drafts: list[Draft], runner: Runner) -> Iterator[str]:
    masters = {draft.name: master_of(draft.name, draft.master) for draft in drafts}
    assignment = Assignment(drafts[0].assignment, tuple(masters.values()), drafts[0].files)

    def submission(who: str, notebooks: list[dict[str, object]]) -> Submission:
        repaired = tuple(map(repair, masters.values(), map(cells_of, notebooks)))
        return Submission(assignment, who, repaired, assignment.files, notes=())

    both = [
        submission("solution", [draft.solution for draft in drafts]),
        submission("starter", [draft.student for draft in drafts]),
    ]
    graded = {each.submission.student: each.marked for each in grade_submissions(runner, assignment, both)}
    for name in masters:
        where = f"{assignment.name}/{name}.ipynb"
        solved = graded["solution"][name]
        for mark in _tests(solved):
            if mark.points != mark.max_points:
                yield f"{where}: the solution gets {_score(mark)}. {_why(mark, solved)}".rstrip()
        for mark in _tests(graded["starter"][name]):
            if mark.points:
                yield f"{where}: the untouched starter gets {_score(mark)}."
        if not any(mark.points != mark.max_points for mark in _tests(solved)):
            doubts = (note.text for note in solved.notes if note.kind == "doubt")
            yield from (f"{where}: the solution would be held for review. {doubt}" for doubt in doubts)


def _tests(notebook: MarkedNotebook) -> list[Mark]:
    return [mark for mark in notebook.marks if mark.role == "test" and mark.points is not None]


def _score(mark: Mark) -> str:
    return f"{mark.points:g} of {mark.max_points:g} in {mark.cell}"


def _why(test: Mark, notebook: MarkedNotebook) -> str:
    """An error in the answer above a test explains more than the test's own complaint does."""
    for answer in dict(tests_with_answers(notebook.marks))[test]:
        if answer.problem:
            return f"In {answer.cell}: {answer.problem}"
    unmet = test.verdict and test.verdict.first_unmet
    return f"{unmet.label} Saw: {unmet.saw}" if unmet else test.problem.partition("\n")[0]
