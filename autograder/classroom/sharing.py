"""nbgrader's `groupshared`: whatever one of the staff writes in the class, the others may read and replace."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

FOR_FILES, FOR_FOLDERS = 0o060, 0o2070  # a folder also hands its group on


@contextmanager
def shared_with_group(root: Path, written: Iterable[Path]) -> Iterator[None]:
    """`written` and each file in `root` that is written meanwhile get the group of `root`."""
    before, usual = _files_in(root), os.umask(0o077)
    os.umask(usual & ~0o070)  # so that a run which is killed leaves its files open too
    try:
        yield
    finally:
        os.umask(usual)
        group = root.stat().st_gid
        changed = (path for path, _ in _files_in(root) - before)
        for top in (*written, *changed):  # SQLite and temporary folders heed no umask
            _share(top, group)
            for parent, folders, names in os.walk(top):
                for name in (*folders, *names):
                    _share(Path(parent, name), group)


def _files_in(folder: Path) -> set[tuple[Path, int]]:
    return {
        (path, path.lstat().st_mtime_ns)
        for path in folder.iterdir()
        if path.is_file() and not path.is_symlink()
    }


def _share(path: Path, group: int) -> None:
    with suppress(FileNotFoundError, PermissionError):  # a colleague's file was shared by their run
        status = path.lstat()
        if stat.S_ISLNK(status.st_mode):
            return
        if status.st_gid != group:
            with suppress(PermissionError):
                os.chown(path, -1, group)
        wanted = FOR_FOLDERS if stat.S_ISDIR(status.st_mode) else FOR_FILES
        if status.st_mode & wanted != wanted:
            path.chmod(stat.S_IMODE(status.st_mode) | wanted)
