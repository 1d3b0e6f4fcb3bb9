"""From the files of one download, each with its owner, to attempts. Every file is accounted for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.classroom.intake.facts import Attempt, Facts, File, GivenTime, lms_account
from autograder.classroom.intake.layouts import Owned
from autograder.classroom.intake.lms_names import RECEIPT
from autograder.classroom.intake.uploads import Refused, Upload
from autograder.classroom.times import typed_time
from autograder.files import digest
from autograder.ipynb.master import Master
from autograder.ipynb.reading import Unreadable, read_cells
from autograder.marking.assignment import Assignment
from autograder.marking.copies import Copy, is_named_for, is_notebook_name, recognise
from autograder.marking.marks import Note
from autograder.marking.submission import TIMESTAMP_FILE
from autograder.relations import grouped


@dataclass(frozen=True, eq=False)
class Examined:
    owned: Owned
    digest: str
    copy: Copy | None  # None unless it is, or should have been, a notebook

    @property
    def master(self) -> Master | None:
        return self.copy.master if self.copy else None


def examine(owned: Owned, masters: Sequence[Master], expected: str = "") -> Examined:
    name, path = owned.parts[-1], owned.upload.path
    if path is None:
        return Examined(owned, "", Copy(name, problem=owned.upload.problem))
    content, copy = path.read_bytes(), None
    if is_notebook_name(name) or Path(name).suffix.lower() in ("", ".json", ".txt"):
        try:
            copy = recognise(name, read_cells(content), masters, owned.assignment or expected)
        except Unreadable as error:
            copy = Copy(name, problem=str(error)) if is_notebook_name(name) else None
    return Examined(owned, digest(content), copy)


def safe_name(name: str) -> str:
    """A file name that every system takes."""
    name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", name).rstrip(". ") or "_"
    return name if len(name.encode()) <= 200 else f"{digest(name.encode())[:8]}-{name[-45:]}"


class Sorter:
    """Decides which assignment each file of one download is for."""

    def __init__(
        self,
        source: str,
        files: Sequence[Owned],
        assignments: Mapping[str, Assignment],
        wanted: str | None,
        facts: Facts,
    ) -> None:
        self.source, self.wanted, self.facts = source, wanted, facts
        self.masters = [master for each in assignments.values() for master in each.notebooks]
        self.accounts = {each.account for each in facts.attempts.values()} | set(facts.ids.values())
        self.by_owner = grouped(
            (each.origin.lms_id, examine(each, self.masters, wanted or "")) for each in files
        )
        self.spelled = {student.casefold(): student for student in facts.ids if student not in self.by_owner}
        found = Counter(name for each in self.by_owner.values() for name in self._meant(each))
        if wanted and found and wanted not in found:
            raise Refused(f"{source} holds work for {', '.join(sorted(found))}, and none for {wanted}.")
        usual = [name for name, count in sorted(found.items()) if 2 * count > max(found.values())]
        self.usual = [wanted] if wanted else usual or list(assignments) * (len(assignments) == 1)
        is_mixed = any(len(self._meant(each)) > 1 for each in self.by_owner.values())
        is_one_box = is_mixed and files[0].origin.lms == "moodle"  # a participant has only one assignment
        self.box = max(self.usual, key=lambda name: (found[name], name)) if is_one_box else ""

    def attempts(self) -> Iterator[tuple[Attempt, list[Examined]]]:
        """Each with the files that it is made of."""
        for files in self.by_owner.values():
            own = self._meant(files)
            box = self._box(files, own)
            times = {
                each.owned.upload.parts[:-1]: typed_time(path.read_bytes())
                for each in files
                if each.owned.parts[-1] == TIMESTAMP_FILE and (path := each.owned.upload.path)
            }
            together = grouped((file.owned.time or _time_above(file.owned, times), file) for file in files)
            for time, some in together.items():
                for name, group in self._by_assignment(some, box).items():
                    for attempt, parts in self._split(name, group, box):
                        yield self._placed_in_time(attempt, parts[0].owned, time, own, box), parts

    def _box(self, files: Sequence[Examined], own: set[str]) -> str:
        """The assignment that this student's files were uploaded to, if anything tells."""
        likely = [name for name in self.usual if name in own]
        likely = likely or (self.usual if len(self.usual) == 1 else sorted(own))
        known = [name for name in likely if lms_account(files[0].owned.origin, name) in self.accounts]
        return self.box or (known or likely or [""])[-1]

    def _by_assignment(self, files: Sequence[Examined], box: str) -> dict[str, list[Examined]]:
        groups = defaultdict(list)
        from_lms = files[0].owned.origin.lms
        for file in files:
            if file.master:
                groups[file.owned.assignment or file.master.assignment].append(file)
                if from_lms and box not in self._meant(files):  # they uploaded the wrong notebook
                    groups[box] += [file] * (len(self.usual) == 1)
            elif file.copy:
                groups[file.owned.assignment or self._named(file, box)].append(file)
        with_work = [name for name, group in groups.items() if group]
        for file in files:
            if not file.copy:
                names = [file.owned.assignment] if file.owned.assignment else with_work
                for name in names or [self._named(file, box)]:
                    groups[name].append(file)
        return {name: group for name, group in groups.items() if name and self.wanted in (None, name)}

    def _named(self, file: Examined, box: str) -> str:
        named = [each.assignment for each in self.masters if is_named_for(file.owned.parts[-1], each)]
        return box if box in named or not named else named[0]

    def _split(
        self, assignment: str, files: Sequence[Examined], box: str
    ) -> Iterator[tuple[Attempt, list[Examined]]]:
        """An attempt for each copy of a notebook, and for each file that cannot be read."""
        copies = [each for each in files if each.master and each.master.assignment == assignment]
        broken = [each for each in files if each.copy and each.copy.problem]
        heads = copies + broken or [each for each in files if each.copy] or list(files[:1])
        for head in heads:
            owned, copy = head.owned, head.copy or Copy("")
            others = [each for each in files if each not in heads]
            beside = {name: each for each in others if (name := _name_beside(each, head))}
            attempt = Attempt(
                "",
                self._account(owned, box or assignment),
                assignment,
                copy.master.file_name if copy.master and head in copies else "",
                File(safe_name(owned.parts[-1]), head.digest, copy.problem),
                owned.origin,
                (self.source,),
                tuple(File(name, each.digest) for name, each in sorted(beside.items())),
                answered=copy.answered,
                work=copy.work,
                notes=(Note("doubt", owned.doubt),) if owned.doubt and len(heads) > 1 else (),
            )
            yield attempt, [head, *others]

    def _placed_in_time(self, attempt: Attempt, owned: Owned, time: str, own: set[str], box: str) -> Attempt:
        if time:
            source = f"its name in {self.source}" if owned.time else f"{TIMESTAMP_FILE} in {self.source}"
            attempt = replace(attempt, id=time, times=(GivenTime(time, source, typed=not owned.time),))
        if owned.origin.lms and box and attempt.assignment not in (box, *self.usual):
            return replace(attempt, came_with=box)
        others = sorted(own.union(self.usual) - {attempt.assignment})
        is_clear = owned.assignment or self.usual == [attempt.assignment]
        return replace(attempt, may_have_come_with=others[-1]) if others and not is_clear else attempt

    def _account(self, owned: Owned, box: str) -> str:
        if owned.origin.lms:
            return lms_account(owned.origin, box)
        name = owned.origin.lms_id
        if owned.is_id:
            return self.facts.account_of(name)
        if f"id:{name}" in self.accounts:
            return f"id:{name}"
        student = self.spelled.get(name.casefold(), name)
        account = self.facts.account_of(student)
        is_anothers = account.startswith("id:") and account != f"id:{student}"  # as `o_dell` is o'dell's
        return f"id:{name}" if is_anothers else account

    def _meant(self, files: Sequence[Examined]) -> set[str]:
        """The assignments that the files are for, also by the name of one that cannot be read."""
        unread = [each.owned.parts[-1] for each in files if each.copy and each.copy.problem]
        named = {each.assignment for each in self.masters if any(is_named_for(name, each) for name in unread)}
        return _assignments_in(files) | named


def _assignments_in(files: Sequence[Examined]) -> set[str]:
    return {file.master.assignment for file in files if file.master}


def _time_above(owned: Owned, times: Mapping[tuple[str, ...], str]) -> str:
    """From the nearest timestamp.txt, unless a student could have uploaded it."""
    parts = owned.upload.parts
    folders = (parts[:length] for length in reversed(range(len(parts))))
    return "" if owned.origin.lms else next((times[each] for each in folders if each in times), "")


def _name_beside(file: Examined, head: Examined) -> str:
    """Its place in the notebook's folder; empty for what is not the student's to hand in."""
    home, parts = head.owned.parts[:-1], file.owned.parts
    inside = parts[len(home) :] if parts[:-1][: len(home)] == home else parts[-1:]
    is_receipt = parts == (RECEIPT,) and file.owned.origin.lms == "blackboard"
    return "" if is_receipt or inside == (TIMESTAMP_FILE,) else "/".join(map(safe_name, inside))


def why_passed_over(upload: Upload, owned: Owned | None, student: str | None, wanted: str | None) -> str:
    if upload.clutter:
        return "it is hidden, or a system's own"
    if upload.problem:
        return f"it {upload.problem}"
    if owned is None or not owned.origin.lms_id:
        return f"it is not {student}'s" if student else "nothing says whose it is"
    return f"it is not for {wanted}" if wanted else "nothing says which assignment it is for"
