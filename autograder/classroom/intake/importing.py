"""Adding what an instructor gives to the facts: downloads, single files and sheets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.classroom.intake.downloads import Sorter, why_passed_over
from autograder.classroom.intake.facts import Attempt, Decision, Download, Entry, Facts, assignment_in, now
from autograder.classroom.intake.layouts import Owned, find_owners
from autograder.classroom.intake.people import as_student_id
from autograder.classroom.intake.rosters import add_sheet, add_times, worksheet_assignment
from autograder.classroom.intake.term import Term
from autograder.classroom.intake.uploads import Refused, Upload, unpack
from autograder.classroom.lms.columns import named_columns
from autograder.classroom.lms.sheets import Sheet
from autograder.classroom.records import Origin
from autograder.ipynb.reading import well_formed
from autograder.marking.assignment import Assignment
from autograder.marking.copies import is_notebook_name


@dataclass
class Importer:
    """One command's sources. It changes the facts, which are saved only if nothing is refused."""

    facts: Facts
    assignments: Mapping[str, Assignment]
    derive: Callable[[], Term]
    assignment: str | None = None
    student: str | None = None
    downloads: list[Download] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)

    def add(self, sources: Sequence[Path], sheet: Sheet | None, keep: Callable[[bytes], object]) -> None:
        """`keep` stores a file's content. It is called once every source has been examined."""
        if sheet and sheet.lms != "moodle":
            add_sheet(self.facts, sheet, "", named_columns(sheet, self.assignments))
        with TemporaryDirectory(prefix="course-intake-") as scratch:
            paths = []
            for number, source in enumerate(sources):
                (unpacked := Path(scratch, str(number))).mkdir()
                paths += self._download(source, unpack(source, unpacked), len(sources) > 1)
            if sheet and sheet.lms == "moodle":
                self._worksheet(sheet)
            for path in dict.fromkeys(paths):
                keep(path.read_bytes())

    def _download(self, source: Path, uploads: list[Upload], several: bool) -> list[Path]:
        name = well_formed(source.resolve().name)
        if not (files := [each for each in uploads if not each.clutter]):
            raise Refused(f"{source} holds no files.")
        logins = {*self.facts.ids, *(login for each in self.facts.listings.values() for login in each.logins)}
        layout, owned = find_owners(source, files, self.assignments, logins, several)
        is_decided = False
        if self.student:
            owned, is_decided = self._of_student(source, owned, self.student)
        named = [each for each in owned if each.origin.lms_id]
        made: dict[Upload, list[str]] = {}
        attempts = []
        before = self.derive() if is_decided else None
        for attempt, parts in Sorter(name, named, self.assignments, self.assignment, self.facts).attempts():
            attempts.append(self.facts.add(self._as_decided(attempt, before) if before else attempt))
            for each in parts:
                made.setdefault(each.owned.upload, []).append(attempts[-1].id)
        if not attempts:
            raise Refused(_why_nothing(source, files, is_named=bool(named)))
        if is_decided:
            self._choose(attempts, name)
        owners = {each.upload: each for each in owned}
        entries = tuple(self._entry(each, made.get(each, []), owners.get(each)) for each in uploads)
        download = Download(name, f"{self.student}'s work" if is_decided else layout, now(), entries)
        self.facts.downloads = [
            each for each in self.facts.downloads if (each.name, each.entries) != (name, entries)
        ]
        self.facts.downloads.append(download)
        self.downloads.append(download)
        self.attempts += attempts
        return [each.path for each in made if each.path]

    def _entry(self, upload: Upload, attempts: list[str], owned: Owned | None) -> Entry:
        why = "" if attempts else why_passed_over(upload, owned, self.student, self.assignment)
        return Entry("/".join(upload.parts), tuple(attempts), why)

    def _of_student(self, source: Path, files: list[Owned], student: str) -> tuple[list[Owned], bool]:
        """--student names the owner of one person's work, and picks one person's work out of a class's."""
        people = self.derive().people
        own = people.resolve(student) or student
        numbers = {student, own} | {
            key.rpartition(":")[2] for key, each in people.student_of.items() if each == own
        }
        theirs = [each for each in files if each.origin.lms_id in numbers]
        owners = {each.origin.lms_id for each in files if each.upload.is_work}
        is_download = len(files) > 1 and any(each.origin.lms for each in files)
        if theirs and (len(owners) > 1 or files[0].origin.lms):
            return theirs, sum(each.upload.is_work for each in files) <= 1
        if len(owners) > 1 or is_download:
            raise Refused(f"{source} holds no work by {student}.")
        if own not in self.facts.ids and as_student_id(own) != own:
            raise Refused(f"{student!r} cannot be a student's id: use letters, digits and . _ - @")
        return [
            replace(each, origin=Origin(each.origin.file_name, lms_id=own), is_id=True) for each in files
        ], True

    def _as_decided(self, attempt: Attempt, before: Term) -> Attempt:
        """A bare file keeps the student's other files. In place of an unreadable one, it keeps its time too."""
        attempt = replace(attempt, may_have_come_with="")
        key = attempt.assignment, before.people.student_of.get(attempt.account, "")
        found = before.counts.get(key)
        if attempt.origin.lms or attempt.times or not found or not found.counted:
            return attempt
        former = found.counted[-1]
        others = tuple(each for each in former.beside if not is_notebook_name(each.name))
        attempt = replace(attempt, beside=attempt.beside or others)
        if former.notebook and former.file.digest != attempt.file.digest:
            return attempt
        return replace(attempt, origin=former.origin, times=(found.given_time,) if found.given_time else ())

    def _choose(self, attempts: list[Attempt], name: str) -> None:
        term, ids = self.derive(), {each.id for each in attempts}
        readable = [each for each in attempts if each.notebook] or attempts
        for key in dict.fromkeys(map(term.key_of, readable)):
            chosen = [each for each in readable if term.key_of(each) == key]
            beaten = [each for each in rivals(chosen, term.work[key].attempts) if each not in ids]
            why = f"{name} was given with --student"
            self.facts.decide(Decision("choose", why, tuple(each.id for each in chosen), tuple(beaten)))

    def _worksheet(self, sheet: Sheet) -> None:
        given = [each for each in self.attempts if each.account.startswith("moodle:")]
        boxes = {assignment_in(each.account) for each in given} or {each.assignment for each in self.attempts}
        named = self.assignment or (next(iter(self.assignments)) if len(self.assignments) == 1 else None)
        assignment = worksheet_assignment(self.facts, sheet, named, sorted(boxes))
        add_sheet(self.facts, sheet, assignment, {})
        add_times(self.facts, sheet, [each for each in given if assignment_in(each.account) == assignment])


def rivals(chosen: Sequence[Attempt], attempts: Sequence[Attempt]) -> list[str]:
    """The attempts that choosing these passes over: all but the copies of the assignment's other notebooks."""
    notebooks = {each.notebook for each in chosen}
    ids = {each.id for each in chosen}
    return [
        each.id
        for each in attempts
        if each.id not in ids and ("" in notebooks or each.notebook in {"", *notebooks})
    ]


def _why_nothing(source: Path, files: Sequence[Upload], is_named: bool) -> str:
    if unread := [each for each in files if each.problem]:
        return f"{'/'.join(unread[0].parts)} {unread[0].problem}, so nothing was taken from it."
    if not is_named:
        return f"{source} names no student. Say whose it is with --student."
    return f"{source} holds no notebook of this class that can be read. Say what it is for with --assignment."
