"""The files in a download, folder or zip. Archives are unpacked within limits, never under their own names."""

import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import CourseError
from autograder.ipynb.reading import well_formed
from autograder.marking.copies import is_notebook_name
from autograder.marking.submission import CLUTTER, MB, problem_with, problem_with_size

MAX_NESTING = 2  # zips inside the one that is given

_ZIP_FAULTS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    RuntimeError,
    OSError,
    ValueError,
)


class Refused(CourseError):
    """Something that was given to grade cannot be taken."""


@dataclass(frozen=True)
class Limits:
    files: int
    size: int  # unpacked


DOWNLOAD = Limits(files=50_000, size=4096 * MB)
ONE_STUDENT = Limits(files=2_000, size=200 * MB)


@dataclass(frozen=True)
class Upload:
    parts: tuple[str, ...]  # its folders and name; a zip that it came in counts as a folder
    path: Path | None  # None if it could not be had
    problem: str = ""  # then, why: the end of a sentence that begins with its name
    clutter: bool = False  # a hidden file, or one that a system leaves behind

    @property
    def is_work(self) -> bool:
        """Whether it is a notebook, or may hold one."""
        return not self.clutter and bool(self.problem or is_notebook_name(self.parts[-1]))


def unpack(source: Path, scratch: Path) -> list[Upload]:
    """Raises Refused for a bad archive. One inside it is a problem for its student alone."""
    unpacker = _Unpacker(source.name, scratch)
    if source.is_dir():
        return list(unpacker.folder((), source))
    if not source.is_file():
        raise Refused(f"{source} does not exist.")
    if source.suffix.lower() != ".zip" and not zipfile.is_zipfile(source):
        return unpacker.file(_parts(source.name), source.resolve(), depth=1)
    try:
        return list(unpacker.archive((), source, DOWNLOAD, depth=1))
    except _BadArchive as error:
        raise Refused(f"{source.name} {error}, so nothing was taken from it.") from None


class _BadArchive(Exception):
    """Its message finishes a sentence that begins with the archive's name."""


class _Unpacker:
    def __init__(self, name: str, scratch: Path) -> None:
        self.name, self.scratch = name, scratch
        self.files = self.size = 0

    def folder(self, parts: tuple[str, ...], folder: Path) -> Iterator[Upload]:
        for path in sorted(folder.iterdir()):
            inner = parts + _parts(path.name)
            if _is_clutter(inner):
                yield Upload(inner, None, clutter=True)
            elif path.is_dir() and not path.is_symlink():
                yield from self.folder(inner, path)
            elif path.is_file() or path.is_symlink():
                yield from self.file(inner, path, depth=1)

    def file(self, parts: tuple[str, ...], path: Path, depth: int) -> list[Upload]:
        if problem := problem_with(path):
            return [Upload(parts, None, problem)]
        if not parts[-1].lower().endswith(".zip"):
            return [Upload(parts, path)]
        try:
            if depth > MAX_NESTING:
                raise _BadArchive(f"is a zip nested more than {MAX_NESTING} deep")
            inside = list(self.archive(parts, path, ONE_STUDENT, depth + 1))
        except _BadArchive as error:
            return [Upload(parts, None, str(error))]
        holds_work = any(each.is_work for each in inside)
        return inside if holds_work else [Upload(parts, path)]  # otherwise it is data, to be left as it is

    def archive(self, parts: tuple[str, ...], path: Path, limits: Limits, depth: int) -> Iterator[Upload]:
        with _open(path) as archive:
            for member in _members(archive, limits):
                inner = parts + _parts(member.filename)
                if _is_clutter(inner[len(parts) :]):
                    yield Upload(inner, None, clutter=True)
                    continue
                if problem := problem_with_size(member.file_size):
                    yield Upload(inner, None, problem)
                    continue
                self._count(member.file_size)
                try:
                    with archive.open(member) as stream:
                        content = stream.read(member.file_size + 1)  # a zip may understate the size
                except _ZIP_FAULTS:
                    yield Upload(inner, None, "is damaged or encrypted in its zip")
                    continue
                unpacked = self.scratch / str(self.files)
                unpacked.write_bytes(content)
                yield from self.file(inner, unpacked, depth)

    def _count(self, size: int) -> None:
        self.files += 1
        self.size += size
        if self.files > DOWNLOAD.files or self.size > DOWNLOAD.size:
            raise Refused(
                f"{self.name} holds, with the zips inside it, more than {DOWNLOAD.files:,} files or "
                f"{DOWNLOAD.size // MB:,} MB, so nothing was taken from it."
            )


def _open(path: Path) -> zipfile.ZipFile:
    try:
        try:
            return zipfile.ZipFile(path, metadata_encoding="utf-8")  # macOS writes it without saying so
        except UnicodeDecodeError:
            return zipfile.ZipFile(path)
    except _ZIP_FAULTS:
        raise _BadArchive("is not a zip, or is damaged or cut short") from None


def _members(archive: zipfile.ZipFile, limits: Limits) -> list[zipfile.ZipInfo]:
    """The files, once the archive's own listing is seen to be within the limits."""
    members = []
    for member in archive.infolist():
        parts = _parts(member.filename)
        if ".." in parts or re.match(r"[/\\]|[A-Za-z]:[/\\]", member.filename):
            raise _BadArchive(f"has a path that leaves its folder, {member.filename!r}")
        is_folder = not parts or member.filename.endswith(("/", "\\"))
        if not is_folder:
            members.append(member)
    wanted = [member for member in members if not _is_clutter(_parts(member.filename))]
    if len(wanted) > limits.files:
        raise _BadArchive(f"holds more than {limits.files:,} files")
    if sum(member.file_size for member in wanted) > limits.size:
        raise _BadArchive(f"unpacks to more than {limits.size // MB:,} MB")
    return members


def _is_clutter(parts: tuple[str, ...]) -> bool:
    return any(part.startswith(".") or part in CLUTTER for part in parts)


def _parts(name: str) -> tuple[str, ...]:
    name = unicodedata.normalize("NFC", well_formed(name))
    return tuple(part for part in re.split(r"[/\\]", name) if part not in ("", "."))
