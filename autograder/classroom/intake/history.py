"""A class's history, open for one command: its facts, and bringing the class into line with them."""

import shutil
from collections.abc import Mapping
from dataclasses import replace

from autograder.classroom.course import Course
from autograder.classroom.deadlines import class_zone, costly_dates, enter_deadlines, read_deadlines
from autograder.classroom.final.scheme import read_scheme
from autograder.classroom.gradebook import students
from autograder.classroom.gradebook.assignments import load_assignments
from autograder.classroom.gradebook.entering import has_manual_mark
from autograder.classroom.gradebook.withdrawn import withdrawn_assignments
from autograder.classroom.intake import submitted, version1
from autograder.classroom.intake.counting import Count, Rules
from autograder.classroom.intake.facts import FORMAT, Decision, Facts, Placed, read_facts, write_facts
from autograder.classroom.intake.term import Key, Term, derive
from autograder.marking.assignment import Assignment


class History:
    """The caller holds the class's lock. Nothing but history/files/ is written before `apply`."""

    def __init__(self, course: Course, assignments: Mapping[str, Assignment]) -> None:
        self.course, self.assignments = course, assignments
        self.withdrawn = withdrawn_assignments(course, assignments)
        self.every = {**assignments, **self.withdrawn}
        self.scheme = read_scheme(course)
        zone = class_zone(course.settings)
        self.rules = Rules(zone, costly_dates(course), read_deadlines(course.settings).extended)
        stored = read_facts(course.root)
        self.facts = stored or Facts(FORMAT)
        self.settle_pending_mark()  # of a command that was cut off
        self.students = students.read_students(course)
        for name in self.every:
            for student in course.students_in("submitted", name):
                self.students.setdefault(student, students.Student())
        for student in self.students:
            self.facts.ids.setdefault(student, f"id:{student}")
        for assignment in self.every.values():
            if stored:
                submitted.notice_changes(course, self.facts, assignment)
            else:
                version1.add_old_work(course, self.facts, assignment, zone)
        self._notice_lowered_flags()
        self.rewritten: set[Key] = set()  # the folders that `apply` has changed, and that can be graded

    def settle_pending_mark(self) -> None:
        """Keep its decision if the gradebook has its points, and otherwise forget it."""
        pending, self.facts.pending_mark = self.facts.pending_mark, None
        if pending and has_manual_mark(self.course, pending.cell, pending.points):
            self.facts.decide(pending.decision)

    def _notice_lowered_flags(self) -> None:
        for name, student in students.unflagged(self.course):
            if flag := self.facts.flags.get(name, {}).pop(student, None):
                why = "the flag was lowered"
                self.facts.decide(Decision("accept", why, flag.attempts, flag.doubts, "Formgrader"))

    def derive(self) -> Term:
        return derive(self.facts, self.students, self.rules)

    def save(self) -> None:
        write_facts(self.course.root, self.facts)

    def apply(self) -> Term:
        """Save the facts, and make submitted/ and the gradebook's students follow from them."""
        term, facts = self.derive(), self.facts
        facts.ids = dict(term.people.ids)
        wanted = self._wanted(term)
        moves = self._moves(term, wanted)
        self.save()
        students.enter_students(self.course, term.people.students)
        for (name, old), new in moves.items():
            self._move(name, old, new)
        for (name, student), placed in wanted.items():
            folder = self.course.folder("submitted", name, student)
            before = submitted.digests_of(submitted.files_in(folder))
            facts.placed.setdefault(name, {})[student] = replace(placed, before=before)
        if wanted:
            self.save()
            for (name, student), placed in wanted.items():
                self._place(name, student, placed)
            self.save()
        joined = self.students.keys() - term.people.students.keys()
        students.remove_unused(self.course, [each for each in joined if facts.ids[each] != f"id:{each}"])
        return term

    def _wanted(self, term: Term) -> dict[Key, Placed]:
        """The folders that are not yet as they should be."""
        keys = {(name, student) for name, each in self.facts.placed.items() for student in each}
        keys |= {key for key, each in term.counts.items() if each.counted}
        wanted = {}
        for name, student in sorted(key for key in keys if key[0] in self.every):
            was = self.facts.placed.get(name, {}).get(student)
            found = term.counts.get((name, student), Count())
            if (placed := submitted.wanted_in(self.course, self.every[name], found, was)) != was:
                wanted[name, student] = placed
        return wanted

    def _moves(self, term: Term, wanted: Mapping[Key, Placed]) -> dict[Key, str]:
        """Work that turns out to be another student's, and counts for them, takes its marks along."""
        moves = {}
        for name, student in wanted:
            was = self.facts.placed.get(name, {}).get(student)
            if was and was.attempts:
                attempt = self.facts.attempts[was.attempts[-1]]
                key = term.key_of(attempt)
                if key[1] != student and attempt in term.counts[key].counted:
                    moves[name, student] = key[1]
        return moves

    def _move(self, name: str, old: str, new: str) -> None:
        if students.move_submission(self.course, name, old, new):
            if flag := self.facts.flags.get(name, {}).pop(old, None):
                self.facts.flags[name][new] = flag
            here, there = (self.course.folder("autograded", name, each) for each in (old, new))
            if here.is_dir() and not there.exists():
                there.parent.mkdir(parents=True, exist_ok=True)
                here.rename(there)

    def _place(self, name: str, student: str, placed: Placed) -> None:
        folder = self.course.folder("submitted", name, student)
        submitted.place(self.course, folder, placed.files)
        if placed.attempts:
            folder.mkdir(parents=True, exist_ok=True)
            if name in self.assignments:
                self.rewritten.add((name, student))
        else:
            for step in ("submitted", "feedback"):
                shutil.rmtree(self.course.folder(step, name, student), ignore_errors=True)
        self.facts.placed[name][student] = placed


def open_history(course: Course) -> History:
    """With the config's deadlines entered first."""
    enter_deadlines(course)
    return History(course, load_assignments(course))
