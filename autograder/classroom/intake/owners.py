"""Whose each file is: from the LMS's part of its name, else from its folder, else from the name itself."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.classroom.intake import lms_names
from autograder.classroom.intake.uploads import Upload
from autograder.classroom.records import Origin
from autograder.marking.assignment import Assignment
from autograder.marking.copies import is_notebook_name, name_pattern

_NOT_A_NAME = re.compile(
    r"\(\d+\)|-\d$|(?<![^\W_])(?:copy ?(?:of|\d*)|final|v\d|untitled\d*)(?![^\W_])", re.I
)
_WRAPPERS = {"source", "release", "submitted", "submissions", "inbound", "work"}


@dataclass(frozen=True)
class Owned:
    upload: Upload
    origin: Origin
    student: str  # empty if nothing tells
    parts: tuple[str, ...]  # the folders and name that the student gave it
    assignment: str = ""  # one that a folder is named for


@dataclass(frozen=True)
class Known:
    """The students that the class has so far."""

    names: Mapping[str, str]  # by student id
    lms_ids: Mapping[tuple[str, str], str]  # (LMS or "", its id) -> student id

    def with_students_of(self, files: Sequence[Owned]) -> "Known":
        names = {each.student: each.origin.full_name for each in files if each.student}
        ids: dict[tuple[str, str], str] = {
            (each.origin.lms, each.origin.lms_id): each.student for each in files if each.origin.lms
        }
        return Known({**names, **self.names}, {**ids, **self.lms_ids})


def find_owners(
    source: Path,
    uploads: Sequence[Upload],
    assignments: Mapping[str, Assignment],
    known: Known,
    several: bool,
) -> list[Owned]:
    """With `several` sources, as in `*/ps1.ipynb`, the folder of a single file may name its student."""
    depth, holder = _wrapper(source, uploads, assignments, several)
    from_lms = _from_lms(uploads, depth, source)
    rest = [upload for upload in uploads if upload not in from_lms]
    lone = sum(is_notebook_name(upload.parts[-1]) for upload in rest) == 1
    by_folder = [_by_folder(upload, depth, "" if from_lms else holder, lone, assignments) for upload in rest]
    spelled = {student.casefold(): student for student in known.names}
    by_folder = [
        replace(each, student=spelled.get(each.student.casefold(), each.student)) for each in by_folder
    ]
    return _identify(list(from_lms.values()), known) + by_folder


def as_student_id(text: str) -> str:
    """A name that is safe as a folder and in Formgrader's pages."""
    return re.sub(r"[^\w.@+ -]", "_", text)[:60].strip(". ")


def _wrapper(
    source: Path, uploads: Sequence[Upload], assignments: Mapping[str, Assignment], several: bool
) -> tuple[int, str]:
    """How many folders hold everything, and the innermost of them that could be a student's."""
    work = [each for each in uploads if is_notebook_name(each.parts[-1])] or uploads
    depth = 0
    while work and all(
        len(each.parts) > depth + 1 and each.parts[depth] == work[0].parts[depth] for each in work
    ):
        depth += 1
    if any(each.parts[:depth] != work[0].parts[:depth] and len(each.parts) > depth for each in uploads):
        depth = 0  # a student who handed in no notebook is a student too
    is_lone_file = len(uploads) == 1 and uploads[0].path == source.resolve()
    outer = source.resolve().parent if is_lone_file else source.resolve()
    names = [outer.parent.name] if outer.name in assignments else []
    names += [outer.name] if several or not is_lone_file else []
    names += work[0].parts[:depth] if work else ()
    owners = [name for name in (_owner_in(each, assignments) for each in names) if name]
    return depth, owners[-1] if owners else ""


def _from_lms(uploads: Sequence[Upload], depth: int, source: Path) -> dict[Upload, Owned]:
    """Canvas's names are loose enough for a student's own file to fit, so they must be at the top or many."""
    found = {}
    neighbours = defaultdict(set)
    for upload in uploads:
        is_within = upload.parts != (source.name,)
        parts = (
            (source.name, *upload.parts)
            if is_within and lms_names.is_unmistakable(source.name)
            else upload.parts
        )
        for at, part in enumerate(parts):
            if read := lms_names.read_name(part):
                origin, given = read
                origin = replace(origin, file_name="/".join(parts[at : at + (1 if given else 2)]))
                own = tuple(filter(None, (given, *parts[at + 1 :]))) or (part,)
                found[upload] = at, Owned(upload, origin, "", own)
                neighbours[parts[:at]].add(origin.name)
                break
    return {
        upload: owned
        for upload, (at, owned) in found.items()
        if owned.origin.lms != "canvas" or at <= depth or len(neighbours[upload.parts[:at]]) > 1
    }


def _by_folder(
    upload: Upload, depth: int, holder: str, lone: bool, assignments: Mapping[str, Assignment]
) -> Owned:
    *folders, name = upload.parts
    named = (word for folder in folders for word in folder.split("+") if word in assignments)
    owners = (_owner_in(folder, assignments) for folder in folders[depth:])
    in_name = _owner_in(
        name.partition(".ipynb")[0] if is_notebook_name(name) else Path(name).stem, assignments
    )
    if not is_notebook_name(name) and holder:
        in_name = ""
    student = next(filter(None, owners), "") or (holder if lone and depth else "") or in_name or holder
    return Owned(upload, Origin("/".join(upload.parts)), student, upload.parts, next(named, ""))


def _owner_in(name: str, assignments: Mapping[str, Assignment]) -> str:
    """What is left of a name without the assignment's own: `ada` of `ada_ps1 (1)` or of `ada+ps1+time`."""
    name = re.sub(r"\.zip$", "", name, flags=re.I)
    student, _, rest = name.partition("+")
    if rest.partition("+")[0] in assignments:
        return as_student_id(student)
    if name.casefold() in _WRAPPERS:
        return ""
    titles = {
        title for each in assignments.values() for title in (each.name, *(nb.name for nb in each.notebooks))
    }
    for title in sorted(titles, key=len, reverse=True):
        if (found := name_pattern(title).search(name)) and not name[found.end() : found.end() + 1].isalpha():
            left = _NOT_A_NAME.sub("", name[: found.start()] + name[found.end() :])
            return as_student_id(left.strip(" _-."))
    return as_student_id(re.sub(r" ?\(\d+\)$", "", name))


def _identify(files: list[Owned], known: Known) -> list[Owned]:
    heads = {each.origin.lms_id for each in files if each.origin.lms == "blackboard"}
    users = lms_names.blackboard_users(heads, known.names)
    names = {
        each.origin.lms_id: lms_names.receipt_name(each.upload.path.read_bytes())
        for each in files
        if each.origin.lms == "blackboard" and each.parts == (lms_names.RECEIPT,) and each.upload.path
    }
    participants = defaultdict(set)
    for each in files:
        participants[each.origin.name].add(each.origin.lms_id)
    namesakes = defaultdict(list)
    for student, name in known.names.items():
        namesakes[name.casefold()].append(student)

    def student_of(origin: Origin) -> str:
        if seen := known.lms_ids.get((origin.lms, origin.lms_id)):
            return seen
        student = as_student_id(origin.lms_id) or "_"
        if origin.lms != "moodle":
            return known.lms_ids.get(("", origin.lms_id), student)
        # Moodle numbers a student anew for each assignment, so only the name joins their work.
        same_name = namesakes[origin.name.casefold()]
        if origin.name and len(same_name) == len(participants[origin.name]) == 1:
            return str(same_name[0])
        is_another = known.names.get(student) not in (None, "", origin.name)
        return f"moodle-{student}" if is_another else student

    identified = []
    for each in files:
        origin = each.origin
        if origin.lms == "blackboard":
            origin = replace(origin, lms_id=users[origin.lms_id], name=names.get(origin.lms_id, ""))
        identified.append(replace(each, origin=origin, student=student_of(origin)))
    return identified
