"""How a download is laid out, decided once from all its names, and so whose each file is."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.classroom.intake import lms_names
from autograder.classroom.intake.uploads import Upload
from autograder.classroom.records import Lms, Origin
from autograder.marking.assignment import Assignment
from autograder.marking.copies import is_notebook_name, name_pattern

_NOT_A_NAME = re.compile(
    r"\(\d+\)|(?<![^\W_])(?:copy ?(?:of|\d*)|(?:final|draft|old|v\d|untitled)\d*)(?![^\W_])", re.I
)
_WRAPPERS = {"source", "release", "submitted", "submissions", "inbound", "work"}


@dataclass(frozen=True)
class Owned:
    upload: Upload
    origin: (
        Origin  # without an LMS, its id is the name of the student's folder or file; empty if there is none
    )
    parts: tuple[str, ...]  # the folders and name that the student gave it
    time: str = ""  # as in its name
    assignment: str = ""  # one that a folder is named for
    doubt: str = ""
    is_id: bool = False  # the instructor named the owner, by their id in the class


def find_owners(
    source: Path,
    uploads: Sequence[Upload],
    assignments: Mapping[str, Assignment],
    logins: Container[str],
    several: bool,
) -> tuple[str, list[Owned]]:
    """The layout's name, and the files. With `several` sources, as in `*/ps1.ipynb`, a folder may name one."""
    work = [each for each in uploads if each.is_work] or uploads
    for lms in lms_names.LAYOUTS:
        files = {each: _from_lms(lms, each, source) for each in uploads}
        named = [files[each] for each in work if files[each].origin.lms]
        if _is_canvas(named, len(work)) if lms == "canvas" else 2 * len(named) >= len(work):
            owned = list(files.values())
            return lms.title(), _with_logins(owned, logins) if lms == "blackboard" else owned
    return _Names(assignments).owners(source, uploads, several)


def _is_canvas(named: Sequence[Owned], total: int) -> bool:
    """Its downloads are flat: a file to a folder means that the folders name the students."""
    placed = {
        (each.upload.parts[: -each.origin.file_name.count("/") - 1], each.origin.lms_id) for each in named
    }
    folders = {folder for folder, _ in placed}
    is_flat = len(folders) == 1 or len(placed) > len(folders)
    return 2 * len(named) > total and is_flat and lms_names.are_canvas_names([each.origin for each in named])


def _from_lms(lms: Lms, upload: Upload, source: Path) -> Owned:
    """One student's folder or zip may be given by itself, under the name that the LMS gave it."""
    outer = lms_names.read_name(lms, source.name)
    is_theirs = outer and upload.parts != (source.name,) and not 0 < outer.origin.attachment < 2100  # a year
    for parts in (upload.parts, (source.name, *upload.parts))[: 1 + bool(is_theirs)]:
        for at, part in enumerate(parts):
            is_folder = at + 1 < len(parts) and not part.lower().endswith(".zip")
            if not (lms == "canvas" and is_folder) and (named := lms_names.read_name(lms, part)):
                origin = replace(named.origin, file_name="/".join(parts[at:]))
                own = tuple(filter(None, (named.given, *parts[at + 1 :]))) or (part,)
                return Owned(upload, origin, own, named.time)
    return Owned(upload, Origin("/".join(upload.parts)), upload.parts)


def _with_logins(files: list[Owned], logins: Container[str]) -> list[Owned]:
    users = lms_names.blackboard_users({each.origin.lms_id for each in files if each.origin.lms}, logins)
    names = {
        each.origin.lms_id: lms_names.receipt_name(each.upload.path.read_bytes())
        for each in files
        if each.parts == (lms_names.RECEIPT,) and each.upload.path
    }
    return [
        replace(each, origin=replace(each.origin, lms_id=users[head], name=names.get(head, "")))
        if (head := each.origin.lms_id)
        else each
        for each in files
    ]


@dataclass(frozen=True)
class _Path:
    """The parts of a file's path that could be somebody's name."""

    folders: tuple[str, ...]
    file: str

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.folders, self.file) if self.file else self.folders


class _Names:
    """Without an LMS, the students' names stand at one depth of the paths: which, all of them together tell."""

    def __init__(self, assignments: Mapping[str, Assignment]) -> None:
        self.assignments = assignments
        titles = {nb.name for each in assignments.values() for nb in each.notebooks} | set(assignments)
        self.titles = [name_pattern(title) for title in sorted(titles, key=lambda each: (-len(each), each))]

    def owners(self, source: Path, uploads: Sequence[Upload], several: bool) -> tuple[str, list[Owned]]:
        paths = {upload: self._path(upload) for upload in uploads}
        work = [path for upload, path in paths.items() if upload.is_work] or list(paths.values())
        depth = _depth(work, list(paths.values()))
        homes = {path.names[: depth + 1] for path in work if len(path.names) > depth}
        homes |= {path.folders[: depth + 1] for path in paths.values() if len(path.folders) > depth and homes}
        homes |= {
            path.names
            for upload, path in paths.items()
            if homes and len(path.names) == depth + 1 and self._title_in(upload.parts[-1])
        }
        namesakes = Counter(home[-1] for home in homes)
        owners = {home: home[-1] if namesakes[home[-1]] == 1 else "-".join(home[-2:]) for home in homes}
        crowded = {home for home, inner in _inside(work, depth).items() if len(inner) > 1}
        holder = "" if homes else self._holder(source, uploads, several)
        files = []
        for upload, path in paths.items():
            home = path.names[: depth + 1]
            owner = owners.get(home, holder)
            words = (word for folder in upload.parts[:-1] for word in folder.split("+"))
            assignment = next((word for word in words if word in self.assignments), "")
            doubt = f"{owner} has notebooks under several names, which may be several people's." * (
                home in crowded
            )
            origin = Origin("/".join(upload.parts), lms_id=owner)
            files.append(Owned(upload, origin, upload.parts, assignment=assignment, doubt=doubt))
        in_folders = holder or any(len(path.folders) > depth for path in work)
        return f"a {'folder' if in_folders else 'file'} for each student", files

    def _path(self, upload: Upload) -> _Path:
        *folders, name = upload.parts
        stem = re.split(r"\.ipynb", name, flags=re.I)[0] if is_notebook_name(name) else Path(name).stem
        return _Path(tuple(filter(None, map(self._name_in, folders))), self._name_in(stem))

    def _holder(self, source: Path, uploads: Sequence[Upload], several: bool) -> str:
        """Where no name inside tells, the folder or zip that was given may be one student's."""
        is_file = [each.path for each in uploads] == [source.resolve()]
        outer = source.resolve().parent if is_file else source.resolve()
        if outer.name in self.assignments:
            return self._name_in(outer.parent.name)
        return self._name_in(outer.name) if several or not is_file else ""

    def _title_in(self, name: str) -> re.Match[str] | None:
        found = (title.search(name) for title in self.titles)
        return next(
            (each for each in found if each and not name[each.end() : each.end() + 1].isalpha()), None
        )

    def _name_in(self, name: str) -> str:
        """What is left without the assignment's own name: `ada` of `ada_ps1 (1)` or of `ada+ps1+time`."""
        name = re.sub(r"\.zip$", "", name, flags=re.I)
        student, _, rest = name.partition("+")
        if rest.partition("+")[0] in self.assignments:
            return student
        if title := self._title_in(name):
            before, after = name[: title.start()], name[title.end() :]
            is_copy_number = re.fullmatch(r"-\d", after) and before.strip(" _-.")
            return _NOT_A_NAME.sub("", before + ("" if is_copy_number else after)).strip(" _-.")
        is_nobody = name.casefold() in _WRAPPERS or not _NOT_A_NAME.sub("", name).strip(" _-.")
        return "" if is_nobody else re.sub(r" ?\(\d+\)$", "", name)


def _depth(work: Sequence[_Path], every: Sequence[_Path]) -> int:
    """Go past a folder that holds everything, and past folders that each hold a section of the class."""
    depth = 0
    while inside := _inside(work, depth):
        inner = [name for names in inside.values() for name in names]
        if len({path.folders[: depth + 1] for path in every if len(path.folders) > depth}) == 1:
            is_outer = len(inner) > 1 or all(len(path.folders) > depth + 1 for path in work)
            is_outer &= all(len(path.folders) > depth or not path.file for path in work)
        else:
            is_even = len({len(path.folders) > depth + 1 for path in work}) == 1
            is_outer = is_even and all(len(path.names) > depth + 1 for path in work)
            is_outer &= len(inner) > len(inside) and 2 * len(set(inner)) > len(inner)
        if not is_outer:
            break
        depth += 1
    return depth


def _inside(work: Sequence[_Path], depth: int) -> dict[tuple[str, ...], set[str]]:
    inside = defaultdict(set)
    for path in work:
        if len(path.names) > depth + 1:
            inside[path.names[: depth + 1]].add(path.names[depth + 1])
    return inside
