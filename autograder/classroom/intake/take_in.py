"""From what an instructor has (downloads, folders, notebooks) to nbgrader's submitted/ folder."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.classroom.course import Course
from autograder.classroom.gradebook import rows
from autograder.classroom.intake.arrivals import Examined, arrivals
from autograder.classroom.intake.owners import Known, Owned, as_student_id, find_owners
from autograder.classroom.intake.submitted import rank_of, read_timestamp, store
from autograder.classroom.intake.uploads import Refused, unpack
from autograder.classroom.records import read_origins
from autograder.ipynb.master import Master
from autograder.ipynb.reading import Unreadable, read_cells
from autograder.marking.assignment import Assignment
from autograder.marking.copies import Copy, is_named_for, is_notebook_name, recognise
from autograder.marking.marks import Note
from autograder.marking.submission import TIMESTAMP_FILE


@dataclass
class Intake:
    taken: set[tuple[str, str]] = field(default_factory=set)  # (assignment, student)
    remarks: list[str] = field(default_factory=list)  # what was left out, and why


def take_in(
    course: Course,
    assignments: Mapping[str, Assignment],
    sources: Sequence[Path],
    assignment: str | None = None,
    student: str | None = None,
    listed: Mapping[tuple[str, str], str] | None = None,
) -> Intake:
    """Copy each student's latest attempt. Every source is examined before anything is written."""
    intake = Intake()
    known = _known_students(course, assignments)
    known = replace(known, lms_ids={**(listed or {}), **known.lms_ids})
    plan: dict[tuple[str, str], list[Examined]] = defaultdict(list)
    with TemporaryDirectory(prefix="course-intake-") as scratch:
        for number, source in enumerate(sources):
            (unpacked := Path(scratch, str(number))).mkdir()
            owned = find_owners(source, unpack(source, unpacked), assignments, known, len(sources) > 1)
            known = known.with_students_of(owned)
            sorter = _Sorter(course, assignments, assignment, source, intake.remarks)
            for key, file in sorter.sort(_of_student(source, owned, student, intake.remarks)):
                plan[key].append(file)
        for (name, owner), files in plan.items():
            if store(course, name, owner, list(arrivals(assignments[name], files))):
                intake.remarks.append(
                    f"{owner}: a later attempt at {name} is already in the class, and stays."
                )
            intake.taken.add((name, owner))
    return intake


def _known_students(course: Course, assignments: Mapping[str, Assignment]) -> Known:
    with course.gradebook() as gradebook:
        students = rows.read_students(gradebook)
    names = {student: rows.full_name(row) for student, row in students.items()}
    lms_ids = {("", str(row.lms_user_id)): student for student, row in students.items() if row.lms_user_id}
    for assignment in assignments:
        for student in course.students_in("submitted", assignment):
            names.setdefault(student, "")
            for origin in read_origins(course.folder("submitted", assignment, student)).values():
                if origin.lms:
                    lms_ids[origin.lms, origin.lms_id] = student
                    names[student] = names[student] or origin.full_name
    return Known(names, lms_ids)


def _of_student(source: Path, files: list[Owned], student: str | None, remarks: list[str]) -> list[Owned]:
    """--student names the owner of one person's work, and picks one person's work out of a class's."""
    if student:
        theirs = [each for each in files if student in (each.student, each.origin.lms_id)]
        owners = {each.student for each in files if is_notebook_name(each.parts[-1])}
        is_download = len(files) > 1 and any(each.origin.lms for each in files)
        if not theirs and (len(owners) > 1 or is_download):
            raise Refused(f"{source} holds no work by {student}.")
        if not theirs and as_student_id(student) != student:
            raise Refused(f"{student!r} cannot be a student's id: use letters, digits and . _ - @")
        return theirs or [replace(each, student=student) for each in files]
    if not any(each.student for each in files):
        hint = "Say whose it is with --student." if files else ""
        raise Refused(f"{source} {'names no student' if files else 'holds no files'}. {hint}".strip())
    nameless = [each for each in files if not each.student and is_notebook_name(each.parts[-1])]
    remarks += [f"{each.origin.file_name} was left out: nothing says whose it is." for each in nameless]
    return [each for each in files if each.student]


class _Sorter:
    """Decides which assignment each file of one source is for."""

    def __init__(
        self,
        course: Course,
        assignments: Mapping[str, Assignment],
        wanted: str | None,
        source: Path,
        remarks: list[str],
    ) -> None:
        self.course, self.assignments, self.wanted = course, assignments, wanted
        self.source, self.remarks = source, remarks
        self.masters = [master for each in assignments.values() for master in each.notebooks]

    def sort(self, owned: list[Owned]) -> Iterator[tuple[tuple[str, str], Examined]]:
        by_student = defaultdict(list)
        times = {
            each.upload.parts[:-1]: each.upload.path for each in owned if each.parts[-1] == TIMESTAMP_FILE
        }
        for each in owned:
            by_student[each.student].append(self._examine(each, times.get(each.upload.parts[:-1])))
        found = Counter(name for files in by_student.values() for name in _assignments_in(files))
        if self.wanted and found and self.wanted not in found:
            raise Refused(
                f"{self.source} holds work for {', '.join(sorted(found))}, and none for {self.wanted}."
            )
        most = [name for name, count in found.items() if 2 * count > found.total()]
        usual = self.wanted or next(iter(self.assignments if len(self.assignments) == 1 else most), "")
        placed = [
            ((name, student), file)
            for student, files in by_student.items()
            for name, file in self._sort_student(student, files, usual)
            if self.wanted in (None, name)
        ]
        if not placed:
            raise Refused(f"{self.source} holds no notebook of this class. If it should, name --assignment.")
        return iter(placed)

    def _examine(self, owned: Owned, timestamp: Path | None) -> Examined:
        if timestamp and not owned.origin.lms and (time := read_timestamp(timestamp)):
            owned = replace(owned, origin=replace(owned.origin, time=time.replace(tzinfo=UTC)))
        name, path, rank = owned.parts[-1], owned.upload.path, rank_of(owned.origin)
        is_notebook = is_notebook_name(name)
        if path is None:
            return Examined(owned, Copy(name, rank, owned.upload.problem))
        if not is_notebook and Path(name).suffix.lower() not in ("", ".json", ".txt"):
            return Examined(owned, None)
        try:
            cells = read_cells(path.read_bytes())
        except Unreadable as error:
            return Examined(owned, Copy(name, rank, str(error)) if is_notebook else None)
        return Examined(
            owned, recognise(name, cells, self.masters, owned.assignment or self.wanted or "", rank)
        )

    def _sort_student(
        self, student: str, files: list[Examined], usual: str
    ) -> Iterator[tuple[str, Examined]]:
        own = _assignments_in(files)
        handed_in = {file.owned.assignment for file in files if file.copy} | own
        for file in files:
            name = file.owned.parts[-1]
            named = [m.assignment for m in self.masters if is_named_for(name, m)]
            if file.owned.assignment:
                yield file.owned.assignment, file
            elif file.master:
                is_odd = usual and usual not in own and file.owned.origin.lms
                yield (
                    self._odd_one(student, file, file.master, usual)
                    if is_odd
                    else (file.master.assignment, file)
                )
            elif not file.copy and handed_in - {""}:
                yield from ((assignment, file) for assignment in sorted(handed_in - {""}))
            elif not file.copy and not file.owned.origin.lms and not named and len(file.owned.parts) == 1:
                continue  # a roster or a read-me beside the students' files
            elif guess := next(filter(None, (usual in named and usual, *named, usual, *sorted(own))), ""):
                yield guess, file
            else:
                self.remarks.append(f"{file.owned.origin.file_name} was left out: name its --assignment.")

    def _odd_one(self, student: str, file: Examined, master: Master, usual: str) -> tuple[str, Examined]:
        """Last week's notebook, uploaded to this week's box, must not replace last week's submission."""
        earlier = self.course.folder("submitted", master.assignment, student)
        stored = read_origins(earlier).get(master.file_name)
        is_this = stored is not None and stored.file_name == file.owned.origin.file_name
        if self.wanted or ((earlier / master.file_name).exists() and not is_this):
            return usual, file
        if stored and is_this:
            return master.assignment, replace(file, notes=stored.notes)
        doubt = Note("doubt", f"{master.file_name} was handed in where the others handed in {usual}.")
        return master.assignment, replace(file, notes=(doubt,))


def _assignments_in(files: list[Examined]) -> set[str]:
    return {file.master.assignment for file in files if file.master}
