"""What a class's results say as a whole: how each exercise went, and what went wrong in it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.classroom.gradebook.results import CellScore, Result
from autograder.ipynb.roles import exercises_of
from autograder.relations import grouped

BANDS = 10
OUTCOMES = ("passed", "partly", "failed", "waiting", "not-attempted")

Key = tuple[str, str]  # of a cell or an exercise: the notebook's name, and its own


@dataclass
class Exercise:
    name: str
    max_points: float
    points: dict[str, float | None] = field(default_factory=dict)  # by student; None until marked by hand
    outcomes: Counter[str] = field(default_factory=Counter)

    def share(self, outcome: str) -> float:
        return self.outcomes[outcome] / self.outcomes.total()


class Fault(NamedTuple):
    """One diagnosis of one student's answer to one exercise."""

    result: Result
    exercise: str
    code: str
    cause: str
    is_named: bool  # by a criterion; otherwise the code is an error's class or a test's id


@dataclass(frozen=True)
class Insights:
    """Of one assignment."""

    name: str
    results: Sequence[Result]
    exercises: list[Exercise]
    faults: list[Fault]
    copies: list[tuple[Result, list[str]]]  # answers that are the solution's; whoever has most is first

    @property
    def max_score(self) -> float:
        return self.results[0].max_score

    @property
    def scores(self) -> list[float]:
        return sorted(result.score for result in self.results if result.score is not None)

    @property
    def spread(self) -> list[int]:
        """How many scores lie in each tenth of the maximum. The last holds full marks too."""
        shares = (round(BANDS * score / (self.max_score or 1), 6) for score in self.scores)
        bands = Counter(min(BANDS - 1, int(share)) for share in shares)
        return [bands[band] for band in range(BANDS)]

    @property
    def waiting(self) -> bool:
        return any(
            each.status in ("review", "unreadable") or each.ungraded or each.marks_open
            for each in self.results
        )

    @property
    def reopened(self) -> list[Result]:
        return [each for each in self.results if any(cell.open and cell.by_hand for cell in each.cells)]

    def unmarked(self, exercise: Exercise) -> list[Result]:
        return [each for each in self.results if exercise.points.get(each.student_id, 0) is None]

    def having(self, *statuses: str) -> list[Result]:
        return [result for result in self.results if result.status in statuses]


def insights(name: str, results: Sequence[Result], solutions: Mapping[Key, str]) -> Insights:
    """`solutions` are the digests of the answers that nobody would write alike by chance."""
    exercises: dict[Key, Exercise] = {}
    faults: list[Fault] = []
    copies = []
    for result in results:
        for key, title, cells in _worth_points(result):
            worth = sum(cell.max_points for cell in cells)
            exercise = exercises.get(key) or exercises.setdefault(key, Exercise(title, worth))
            points = sum(cell.points for cell in cells)
            outcome = _outcome(cells, points, worth)
            exercise.outcomes[outcome] += 1
            exercise.points[result.student_id] = None if outcome == "waiting" else points
            if outcome in ("partly", "failed"):
                faults += [Fault(result, title, code, *rest) for code, rest in _faults(cells).items()]
        if same := [
            c.cell for c in result.cells if c.digest and solutions.get((c.notebook, c.cell)) == c.digest
        ]:
            copies.append((result, same))
    copies.sort(key=lambda each: -len(each[1]))
    return Insights(name, results, list(exercises.values()), faults, copies)


def _worth_points(result: Result) -> Iterator[tuple[Key, str, list[CellScore]]]:
    notebooks = grouped((cell.notebook, cell) for cell in result.cells)
    for notebook, cells in notebooks.items():
        for group in exercises_of(cells):
            if any(cell.max_points for cell in group):
                name = group[0].cell
                yield (notebook, name), name if len(notebooks) == 1 else f"{notebook}/{name}", group


def _outcome(cells: Sequence[CellScore], points: float, worth: float) -> str:
    if any(cell.open and not cell.by_hand for cell in cells):
        return "waiting"
    if points > 0:
        return "passed" if points >= worth - 1e-9 else "partly"
    answers = [cell for cell in cells if cell.role in ("answer", "manual")]
    return "not-attempted" if answers and not any(cell.attempted for cell in answers) else "failed"


def _faults(cells: Sequence[CellScore]) -> dict[str, tuple[str, bool]]:
    """The rest of a `Fault`, by its code. An answer that did not run explains its tests' failure."""
    for cell in cells:
        if cell.role == "answer" and cell.problem:
            error = re.search(r"\w+(?:Error|Exception)\b", cell.problem)
            return {error[0] if error else "stopped": (cell.problem, False)}
    faults: dict[str, tuple[str, bool]] = {}
    for cell in cells:
        failed = [each for each in cell.verdict.criteria if each.status == "failed"] if cell.verdict else []
        for outcome in failed:
            code = outcome.code.partition(":")[0]
            faults.setdefault(code or outcome.label, (outcome.likely or outcome.saw, bool(code)))
        if cell.role == "test" and cell.points < cell.max_points and not (failed or cell.by_hand):
            faults[cell.cell] = cell.problem, False
    return faults
