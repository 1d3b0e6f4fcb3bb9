"""Each student's total, as a percentage. What is still open counts as it stands, and the total says so."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.classroom.final.scheme import BadScheme, Group, Scheme
from autograder.classroom.gradebook.results import Result

NOT_DUE = "not due yet"
EVERYTHING = "All"  # the one group of a class with no scheme


class Part(NamedTuple):
    assignment: str
    points: float
    worth: float


@dataclass
class Total:
    student_id: str
    name: str
    results: dict[str, Result]  # by assignment
    percent: float | None = None  # None if nothing counts
    groups: dict[str, float] = field(default_factory=dict)  # the percentage in each where something counts
    dropped: list[str] = field(default_factory=list)
    open: list[str] = field(default_factory=list)  # why it is not final, apart from what is to come for all

    @property
    def waits_for_staff(self) -> bool:
        return not all(reason.endswith(NOT_DUE) for reason in self.open)


@dataclass(frozen=True)
class Totals:
    scheme: Scheme
    students: list[Total]
    counted: list[str]  # assignments
    to_come: list[str]  # those that will count, but of which no work has been graded
    problem: str = ""  # why there are no percentages


def totals_of(
    scheme: Scheme, results: Iterable[Result], names: Collection[str], withdrawn: Collection[str] = ()
) -> Totals:
    """`names` are all the class's assignments, the withdrawn ones too."""
    students: dict[str, Total] = {}
    graded: dict[str, float] = {}  # the maximum of each assignment that has scores
    for result in results:
        total = students.get(result.student_id) or Total(result.student_id, result.name, {})
        total.results[result.assignment], total.name = result, total.name or result.name
        students[result.student_id] = total
        if result.score is not None:
            graded[result.assignment] = result.max_score
    everyone = [students[each] for each in sorted(students)]
    try:
        groups = _groups(scheme, names, withdrawn, graded)
    except BadScheme as error:
        return without_percentages(Totals(scheme, everyone, [], []), error)
    for total in everyone:
        for title, group in groups.items():
            worth = {name: graded[name] for name in group.assignments if graded.get(name)}
            if parts := _parts(total, worth, scheme, group.equal):
                kept = _best(parts, max(1, len(parts) - group.drop_lowest))
                total.dropped += [part.assignment for part in parts if part not in kept]
                total.groups[title] = 100 * _share(kept)
        if weights := sum(groups[title].weight for title in total.groups):
            total.percent = sum(groups[title].weight * each for title, each in total.groups.items()) / weights
    members = [name for group in groups.values() for name in group.assignments]
    to_come = [name for name in members if name not in graded]
    return Totals(scheme, everyone, [name for name in members if graded.get(name)], to_come)


def without_percentages(totals: Totals, error: BadScheme) -> Totals:
    students = [Total(each.student_id, each.name, each.results) for each in totals.students]
    return Totals(totals.scheme, students, [], [], f"There are no totals. {error}")


def _groups(
    scheme: Scheme, names: Collection[str], withdrawn: Collection[str], graded: Collection[str]
) -> dict[str, Group]:
    """Those that have weight, with their assignments by name."""
    if unknown := sorted(scheme.excuse.keys() - set(names)):
        raise BadScheme(f".excuse names {unknown[0]!r}, but the class has only {', '.join(names)}.")
    if not scheme.groups:
        current = [name for name in names if name not in withdrawn]
        return {EVERYTHING: Group(assignments=current, weight=100)} if current else {}
    members = scheme.members(names, withdrawn)
    if left_out := sorted(set(graded).difference(*members.values())):
        raise BadScheme(
            f".groups has no place for {left_out[0]}{', which was withdrawn' * (left_out[0] in withdrawn)}. "
            "Name it in a group; one of weight 0 does not count."
        )
    return {
        title: group.model_copy(update={"assignments": members[title]})
        for title, group in scheme.groups.items()
        if group.weight
    }


def _parts(total: Total, maxima: Mapping[str, float], scheme: Scheme, equal: bool) -> list[Part]:
    parts = []
    for name, most in maxima.items():
        if (result := total.results.get(name)) is None:  # a team is no student of other assignments
            continue
        percent = _percent(result, scheme)
        if percent is not None:
            worth = 1 if equal else most
            parts.append(Part(name, worth * percent / 100, worth))
        if reason := still_open(result):
            total.open.append(f"{name}: {reason}")
    return parts


def _percent(result: Result, scheme: Scheme) -> float | None:
    """None for work that is left out. An excuse holds even if work was handed in, as in Canvas."""
    if result.excused:
        rule = scheme.excused
    elif result.score is not None:
        return 100 * result.score / result.max_score
    elif result.not_due or result.ungraded:
        return None
    else:
        rule = scheme.missing
    return None if rule == "skip" else rule


def still_open(result: Result) -> str:
    reasons = {
        "not graded yet": result.ungraded,
        "unreadable": result.status == "unreadable",
        "review": result.status == "review",
        "to mark by hand": result.marks_open,
        NOT_DUE: result.not_due,
    }
    return "" if result.excused else next((reason for reason, holds in reasons.items() if holds), "")


def _share(parts: Sequence[Part]) -> float:
    return sum(part.points for part in parts) / sum(part.worth for part in parts)


def _best(parts: list[Part], count: int) -> list[Part]:
    """The `count` parts with the highest share together, which need not be those with the highest each.

    A choice can be bettered exactly if the parts that lie furthest above its share, in points, are a better one.
    """
    kept = parts[:count]
    while True:
        share = _share(kept)
        better = sorted(parts, key=lambda part: share * part.worth - part.points)[:count]
        if _share(better) <= share:
            return kept
        kept = better
