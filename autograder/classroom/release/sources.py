"""What source/ holds: the assignments, each with its notebooks and files, and what stays behind."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.classroom.course import Course
from autograder.classroom.source_files import original_of, withheld_because, withheld_by_name
from autograder.exams import VARIANTS_FILE
from autograder.files import files_under


@dataclass(frozen=True)
class Source:
    name: str
    notebooks: list[Path]
    files: dict[str, Path]


def list_sources(course: Course, names: Sequence[str] = ()) -> tuple[list[Source], dict[str, str]]:
    """The named assignments or all, and the reason for each path that is withheld."""
    folders = [path for path in sorted(course.folder("source", ".").glob("[!.]*")) if notebooks_in(path)]
    sources, withheld = [], {}
    for folder in (each for each in folders if not names or each.name in names):
        if not names and (reason := _why_not_an_assignment(course, folder, folders)):
            withheld[f"{folder.name}/"] = reason
            continue
        source = Source(folder.name, [], {})
        for name, path in files_under(folder, tuple(course.directory.ignore)):
            if path.suffix == ".ipynb":
                reason = _why_not_a_notebook(path, folder)
            else:
                reason = withheld_because(course, folder, name)
            if reason:
                top = name.partition("/")[0]  # one line for all of .git
                withheld[f"{folder.name}/{top if withheld_by_name(top) else name}"] = reason
            elif path.suffix == ".ipynb":
                source.notebooks.append(path)
            else:
                source.files[name] = path
        if source.notebooks:
            sources.append(source)
    return sources, withheld


def notebooks_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.ipynb"))


def _why_not_an_assignment(course: Course, folder: Path, siblings: list[Path]) -> str:
    """One that was released under its name stays an assignment."""
    if course.folder("release", folder.name).is_dir():
        return ""
    if (folder / VARIANTS_FILE).exists():
        return f"an exam, which goes out only with `course release {folder.name}`"
    original = original_of(folder, siblings)
    return f"a copy of {original.name}" if original else withheld_by_name(folder.name)


def _why_not_a_notebook(path: Path, folder: Path) -> str:
    if path.parent != folder:
        return "a notebook in a subfolder"
    if original := original_of(path, notebooks_in(folder)):
        return f"a copy of {original.name}"
    if re.fullmatch(r"Untitled\d*", path.stem) and b'"grade_id"' not in path.read_bytes():
        return "an untitled notebook with nothing to grade"
    return withheld_by_name(path.name)
