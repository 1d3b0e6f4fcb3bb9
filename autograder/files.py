"""Listing files, and writing them so that a kill or a full disk leaves each one whole, old or new."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """Replace the file in one step; one that already has this content is left alone."""
    if path.is_file() and not path.is_symlink() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{digest(path.name.encode(errors='replace'))}.partial")
    partial.unlink(missing_ok=True)
    try:
        with writing_to(path):
            partial.write_bytes(content)
            if path.is_file():
                shutil.copymode(path, partial)
            partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Make a failure name the file, which a full disk's own error does not."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def files_under(folder: Path, ignore: tuple[str, ...]) -> Iterator[tuple[str, Path]]:
    """Each file with its relative name, in a fixed order. Linked folders are not entered."""

    def kept(names: list[str]) -> list[str]:
        return sorted(name for name in names if not any(fnmatch(name, pattern) for pattern in ignore))

    for parent, folders, names in os.walk(folder):
        folders[:] = kept(folders)
        for path in (Path(parent, name) for name in kept(names)):
            if path.is_file():
                yield path.relative_to(folder).as_posix(), path
