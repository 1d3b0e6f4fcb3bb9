"""What a class's results say as a whole: how each exercise went, and which mistakes were common."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from autograder.classroom.gradebook.results import CellScore, Result
from autograder.ipynb.roles import exercises_of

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


@dataclass
class Diagnosis:
    exercise: str
    code: str
    criterion: str
    students: list[Result] = field(default_factory=list)
    causes: Counter[str] = field(default_factory=Counter)

    @property
    def cause(self) -> str:
        return self.causes.most_common(1)[0][0]


@dataclass(frozen=True)
class Insights:
    """Of one assignment."""

    name: str
    results: Sequence[Result]
    exercises: list[Exercise]
    diagnoses: list[Diagnosis]  # the most common first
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

    def having(self, *statuses: str) -> list[Result]:
        return [result for result in self.results if result.status in statuses]


def insights(name: str, results: Sequence[Result], solutions: Mapping[Key, str]) -> Insights:
    """`solutions` are the digests of the answers that nobody would write alike by chance."""
    exercises: dict[Key, Exercise] = {}
    diagnoses: dict[tuple[Key, str], Diagnosis] = {}
    copies = []
    for result in results:
        for key, title, cells in _worth_points(result):
            worth = sum(cell.max_points for cell in cells)
            exercise = exercises.get(key) or exercises.setdefault(key, Exercise(title, worth))
            points = sum(cell.points for cell in cells)
            outcome = _outcome(cells, points, worth)
            exercise.outcomes[outcome] += 1
            exercise.points[result.student_id] = None if outcome == "waiting" else points
            for code, (criterion, cause) in _faults(cells).items() if outcome in ("partly", "failed") else ():
                diagnosis = diagnoses.setdefault((key, code), Diagnosis(title, code, criterion))
                diagnosis.students.append(result)
                diagnosis.causes[cause] += 1
        if same := [
            c.cell for c in result.cells if c.digest and solutions.get((c.notebook, c.cell)) == c.digest
        ]:
            copies.append((result, same))
    common = sorted(diagnoses.values(), key=lambda each: -len(each.students))
    copies.sort(key=lambda each: -len(each[1]))
    return Insights(name, results, list(exercises.values()), common, copies)


def _worth_points(result: Result) -> Iterator[tuple[Key, str, list[CellScore]]]:
    notebooks = defaultdict(list)
    for cell in result.cells:
        notebooks[cell.notebook].append(cell)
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


def _faults(cells: Sequence[CellScore]) -> dict[str, tuple[str, str]]:
    """The criterion and likely cause, by diagnosis. An answer that did not run explains its tests' failure."""
    for cell in cells:
        if cell.role == "answer" and cell.problem:
            error = re.search(r"\w+(?:Error|Exception)\b", cell.problem)
            return {error[0] if error else "stopped": ("The answer runs to its end.", cell.problem)}
    faults: dict[str, tuple[str, str]] = {}
    for cell in cells:
        failed = [each for each in cell.verdict.criteria if each.status == "failed"] if cell.verdict else []
        for outcome in failed:
            faults.setdefault(outcome.code or outcome.label, (outcome.label, outcome.likely or outcome.saw))
        if cell.role == "test" and cell.points < cell.max_points and not failed:
            faults[cell.cell] = "The test passes.", cell.problem
    return faults
