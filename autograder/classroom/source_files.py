"""Which of the files in source/ students may have, in a handout or while their code is graded."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from autograder.classroom.course import Course

KEY_FILE, BACKUP = "a key file", "a backup"

_BY_NAME = {
    KEY_FILE: ".env *.env .env.* .netrc *.pem *.p12 id_rsa id_ecdsa id_ed25519 credentials.json secrets.toml",
    BACKUP: "*~ ~$* #*# *.bak *.backup *.orig *.old *.rej *.save *.sw[op] *.tmp *.ipynb.* *.ipynb_*",
    "hidden": ".*",
}
_MEANT_TO_SHARE = (".env.example", ".env.sample", ".env.template", ".gitignore", ".gitkeep")
_EXPORTS = (".py", ".html", ".pdf", ".md", ".tex", ".rst", ".txt", ".zip")
_COPY = re.compile(
    r"(?i)(?:[-_ .]+(?:copy ?\d*|\(\d+\)|\(.*conflict.*\)|old|bak|backup|orig|nbconvert|checkpoint|solutions?))+"
)
# Each begins with fixed text, which is what makes searching a large data file quick.
_KEYS = (
    rb"-----BEGIN [A-Z ]*PRIVATE KEY-----",
    rb"sk-(?<![\w-]sk-)(?=[\w-]*\d)(?=[\w-]*[A-Z])[\w-]{40}",
    rb"AIza(?<![\w+/]AIza)[\w-]{35}(?![\w+/])",
    *(prefix + rb"_(?=\w*\d)\w{32}" for prefix in (rb"gsk", rb"ghp", rb"lsv2")),
)
_MARKS = {
    ("ClearSolutions", "begin_solution_delimeter"): "BEGIN SOLUTION",
    ("ClearHiddenTests", "begin_test_delimeter"): "BEGIN HIDDEN TESTS",
    ("ClearMarkScheme", "begin_mark_scheme_delimeter"): "BEGIN MARK SCHEME",
}


def withheld_because(course: Course, folder: Path, name: str) -> str:
    """Why a file of an assignment's source is kept from students; empty if it is not."""
    marks = [course.config[section].get(key, mark) for (section, key), mark in _MARKS.items()]
    return secret_in(folder, name, marks) or _export_of_a_notebook(folder / name)


def secret_in(folder: Path, name: str, marks: Iterable[str] = _MARKS.values()) -> str:
    path = folder / name
    if reason := withheld_by_name(name) or withheld_by_name(path.resolve().name):
        return reason
    for inner, saved in _contents(path):
        content = saved.replace(b"\0", b"")  # what is ASCII in UTF-16 is found too
        if holds_a_key(content) or withheld_by_name(inner) == KEY_FILE:
            return "it holds a key"
        if any(mark.encode() in content for mark in marks):
            return "it has solution marks"
    return ""


def withheld_by_name(name: str) -> str:
    parts = [part for part in PurePosixPath(name.lower()).parts if part not in _MEANT_TO_SHARE]
    for reason, patterns in _BY_NAME.items():
        if any(fnmatch(part, pattern) for part in parts for pattern in patterns.split()):
            return reason
    return ""


def holds_a_key(content: bytes) -> bool:
    return any(re.search(key, content) for key in _KEYS)


def original_of(path: Path, siblings: Iterable[Path]) -> Path | None:
    """The notebook or folder that this one's name says it is a copy of."""
    name = path.name.removesuffix(".ipynb")
    for other in siblings:
        stem = other.name.removesuffix(".ipynb")
        if name == f"Copy of {stem}" or (name.startswith(stem) and _COPY.fullmatch(name, len(stem))):
            return other
    return None


def _export_of_a_notebook(path: Path) -> str:
    """An answer needs no marks to be a solution, and a PDF's text cannot be searched."""
    stem = path.stem.removesuffix(".slides")
    notebook = path.with_name(f"{stem}.ipynb")
    if path.suffix not in _EXPORTS or not notebook.is_file():
        return ""
    use = re.escape(path.name) + (rf"|(?:import|from) +{re.escape(stem)}\b" if path.suffix == ".py" else "")
    if re.search(use, notebook.read_text(encoding="utf-8", errors="replace")):
        return ""
    return f"named like an export of {notebook.name}, which does not use it"


def _contents(path: Path) -> Iterator[tuple[str, bytes]]:
    """The file, and what is packed in it."""
    yield "", path.read_bytes()
    try:
        if path.suffix in (".gz", ".tgz"):
            yield "", gzip.decompress(path.read_bytes())
        elif path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                yield from ((name, archive.read(name)) for name in archive.namelist())
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError):
        return  # damaged or encrypted, so students cannot read it either
