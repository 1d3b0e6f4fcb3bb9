"""Which of one student's attempts at one assignment count, and when they came. What is unclear is asked."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo

from autograder.classroom.intake.facts import Attempt, Decision, GivenTime, Listing
from autograder.classroom.records import Origin
from autograder.classroom.times import DAY, days_late, names_its_zone, readings
from autograder.marking.copies import renamed
from autograder.marking.marks import Note

ANY_TIME = "YYYY-MM-DD HH:MM"


@dataclass(frozen=True)
class Rules:
    zone: tzinfo | None = None
    due: Mapping[str, datetime] = field(default_factory=dict)  # only if being late costs something
    extended: Mapping[tuple[str, str], datetime] = field(default_factory=dict)  # by assignment and student


@dataclass
class Count:
    counted: list[Attempt] = field(default_factory=list)  # one for each notebook, the latest last
    passed_over: dict[str, str] = field(
        default_factory=dict
    )  # an attempt's id -> why; the rest are superseded
    given_time: GivenTime | None = None
    time: datetime | None = None
    origin: Origin | None = None
    notes: list[Note] = field(default_factory=list)
    commands: dict[str, str] = field(default_factory=dict)

    def ask(self, question: str, *command: str) -> None:
        self.notes.append(Note("doubt", question))
        if command:
            self.commands[question] = shlex.join(["course", "decide", *command])


@dataclass(frozen=True)
class Work:
    """All that one student has handed in for one assignment, and all that was said of it."""

    assignment: str
    student: str
    attempts: Sequence[Attempt]
    decisions: Sequence[Decision]
    listings: Sequence[Listing]  # from any worksheet, given with a zip or not


def count(work: Work, rules: Rules) -> Count:
    return _Counter(work, rules).count


class _Counter:
    def __init__(self, work: Work, rules: Rules) -> None:
        self.work, self.rules, self.zone = work, rules, rules.zone or UTC
        self.who = work.student, work.assignment
        self.count = Count()
        self.chosen: set[str] = set()
        self.moments = {each.id: self._readings(self._latest(each.times)) for each in work.attempts}
        running = self._in_the_running()
        readable = [each for each in running if each.notebook]
        for notebook in sorted({each.notebook for each in readable}):
            self.count.counted.append(self._pick([each for each in readable if each.notebook == notebook]))
        self._without_a_notebook([each for each in running if not each.notebook])
        if self.count.counted:
            self.count.counted.sort(key=lambda each: (each.origin.attachment, self.moments[each.id], each.id))
            self.count.notes += [note for each in self.count.counted for note in each.notes]
            self._find_origin()
            self._find_time()

    def _in_the_running(self) -> list[Attempt]:
        beaten: set[str] = set()
        present = {each.id for each in self.work.attempts if not each.withdrawn}
        for decision in self.work.decisions:
            if decision.kind == "choose" and present.intersection(decision.attempts):
                beaten = beaten.union(decision.values).difference(decision.attempts)
                self.chosen.update(decision.attempts)
        for each in self.work.attempts:
            if each.withdrawn:
                self.count.passed_over[each.id] = "its folder was deleted from submitted/"
        return [each for each in self.work.attempts if each.id in present - beaten]

    def _is_before(self, one: Attempt, other: Attempt) -> bool:
        if one.origin.attachment and other.origin.attachment:
            return one.origin.attachment < other.origin.attachment
        mine, theirs = self.moments[one.id], self.moments[other.id]
        return bool(mine and theirs and mine[-1] < theirs[0])

    def _last(self, attempts: Sequence[Attempt]) -> list[Attempt]:
        """Those that none is known to follow, the likeliest first. The order of arrival plays no part."""
        last = [each for each in attempts if not any(self._is_before(each, other) for other in attempts)]
        return sorted(
            last or attempts,
            reverse=True,
            key=lambda each: (
                *(each.id in self.chosen, each.answered > 0, each.in_place, self.moments[each.id]),
                *(each.answered, each.file.name == each.notebook, each.work, each.id),
            ),
        )

    def _pick(self, copies: list[Attempt]) -> Attempt:
        """The copy of one notebook that counts."""
        meant = [each for each in copies if each.id in self.chosen or not each.came_with] or copies
        sure = [each for each in meant if each.id in self.chosen or not each.may_have_come_with] or meant
        best, *level = self._last(sure)
        choose = "choose", *self.who, best.id
        for other in sorted(copies, key=lambda each: each.id):
            if other not in sure:
                self.count.passed_over[other.id] = (
                    f"it came with {other.came_with or other.may_have_come_with}"
                )
            if other not in meant or _is_same(best, other):
                continue
            if other in level and (other.answered or not set(other.sources) & set(best.sources)):
                self.count.ask(
                    f"Nothing tells whether {_told(best)}, which counts, or {_told(other)} is the later.",
                    *choose,
                )
            elif other.may_have_come_with and not (other in sure and not best.may_have_come_with):
                if other in sure or not self._is_before(other, best):
                    along = other.may_have_come_with
                    self.count.ask(
                        f"{_told(other)} came with {along}, and differs from {_told(best)}.", *choose
                    )
            elif other.answered > best.answered:
                self.count.ask(f"{_told(other)} has more answers than {_told(best)}, which counts.", *choose)
            elif other.id in self.chosen and not other.in_place:
                self.count.ask(f"{_told(best)} came after {_told(other)} was chosen, and counts.", *choose)
        if best.came_with and best.id not in self.chosen:
            self.count.ask(f"{best.notebook} was handed in where the others handed in {best.came_with}.")
        if any(self._is_before(other, best) and not _is_same(best, other) for other in sure):
            self.count.notes.append(Note("remark", "The latest of several attempts counts."))
        self.count.notes += [] if best.in_place else renamed(best.file.name, best.notebook)
        return best

    def _without_a_notebook(self, attempts: list[Attempt]) -> None:
        """Such an upload never displaces a notebook. Without one it counts, so that its fault is told."""
        if attempts and not self.count.counted:
            self.count.counted.append(best := self._last(attempts)[0])
            if best.file.problem and not best.file.digest:
                self.count.ask(f"{best.file.name} {best.file.problem}.")
            return
        for each in sorted(attempts, key=lambda each: each.id):
            problem = each.file.problem or "is not this assignment's notebook"
            self.count.passed_over[each.id] = f"it {problem}"
            if not each.came_with and not any(self._is_before(each, other) for other in self.count.counted):
                self.count.ask(f"{each.file.name} {problem}, so another upload counts.")

    def _find_origin(self) -> None:
        """A file given by hand keeps the LMS's ids, under which its feedback goes back."""
        origin = self.count.counted[-1].origin
        others = [each for each in self.work.attempts if each.origin.lms and not each.came_with]
        if not origin.lms and others:
            origin = replace(self._last(others)[0].origin, late=False)
        self.count.origin = replace(origin, late=origin.late or any(each.late for each in self.work.listings))

    def _readings(self, given: GivenTime | None) -> tuple[datetime, ...]:
        return readings(given.text, self.zone) if given else ()

    def _latest(self, times: Sequence[GivenTime]) -> GivenTime | None:
        """Moodle's time of last change only grows, so the latest is from the freshest worksheet."""
        return max(times, key=lambda each: (self._readings(each), each.text), default=None)

    def _decided_time(self, attempt: Attempt) -> GivenTime | None:
        decided = [
            each for each in self.work.decisions if each.kind == "time" and attempt.id in each.attempts
        ]
        return GivenTime(decided[-1].values[0], decided[-1].who, typed=True) if decided else None

    def _find_time(self) -> None:
        last = self.count.counted[-1]
        given = self._decided_time(last) or self._with_worksheets(last)
        due = self.rules.due.get(self.work.assignment)
        due = due and self.rules.extended.get(self.who[::-1], due)
        set_time = "time", *self.who, ANY_TIME
        self.count.given_time = given
        moments = self._readings(given)
        if given and moments and (self.rules.zone or given.typed or names_its_zone(given.text)):
            self.count.time = moments[0]
            costs = {days_late(each, due, self.zone) for each in moments} if due else set()
            if moments[-1] - moments[0] > DAY or len(costs) > 1:
                self.count.ask(f'"{given.text}" can be read two ways; the earlier counts for now.', *set_time)
        elif given and given.text and not moments and (given.typed or due):
            self.count.ask(f'"{given.text}" from {given.source} cannot be read as a time.', *set_time)
        elif due and (before := self._time_before(last)) and before > due:
            self.count.time = before
            self.count.ask(
                "It has no time, and an earlier attempt was late; that time counts for now.", *set_time
            )
        elif due and self.count.origin and self.count.origin.late:
            self.count.ask("The LMS marks it late but gives no time, so there is no penalty yet.", *set_time)

    def _with_worksheets(self, last: Attempt) -> GivenTime | None:
        """A worksheet speaks of the student's latest upload, which may be in no download yet."""
        listed_times = [time for each in self.work.listings for time in each.times]
        own, listed = self._latest(last.times), self._latest(listed_times)
        is_chosen = last.id in self.chosen and (own or not last.origin.lms)
        if not listed or is_chosen or (own and self._readings(listed) <= self._readings(own)):
            return own
        downloaded = [self.moments[each.id] for each in self.work.attempts]
        if own and self._readings(listed) in downloaded:
            return own
        if own or len({each.text for each in listed_times}) > 1:
            self.count.ask(
                f'Moodle has an upload of "{listed.text}", which may be in no download yet. '
                "Grade a fresh zip with its worksheet."
            )
        return listed

    def _time_before(self, last: Attempt) -> datetime | None:
        earlier = [
            each for each in self.work.attempts if not each.came_with and not self._is_before(last, each)
        ]
        times = (self._decided_time(each) or self._latest(each.times) for each in earlier if each is not last)
        return max((moments[0] for each in times if (moments := self._readings(each))), default=None)


def _is_same(one: Attempt, other: Attempt) -> bool:
    """Whether the difference cannot matter, or is only that one was mended in submitted/."""
    if one.in_place or other.in_place:
        return one.work == other.work or 0 < one.origin.attachment == other.origin.attachment
    return (one.work, one.beside) == (other.work, other.beside)


def _told(attempt: Attempt) -> str:
    return f"{attempt.file.name} ({attempt.id})"
