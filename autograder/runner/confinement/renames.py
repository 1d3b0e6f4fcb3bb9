"""Landlock's first version refuses every move between folders, as if each were a disk of its own."""

import errno
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any


def move_by_copying() -> None:
    """`mv` and `shutil.move` do so by themselves. This has `os` and `pathlib` do it too."""
    os.rename, os.replace = _or_copy(os.rename), _or_copy(os.replace)


def _or_copy(rename: Callable[..., None]) -> Callable[..., None]:
    def move(src: Any, dst: Any, **folders: int | None) -> None:
        try:
            rename(src, dst, **folders)
        except OSError as error:
            if error.errno != errno.EXDEV or any(folders.values()):
                raise
            if Path(src).is_dir() and not Path(src).is_symlink():
                shutil.copytree(src, dst, symlinks=True, dirs_exist_ok=True)
                shutil.rmtree(src)
            else:
                shutil.copyfile(src, dst, follow_symlinks=False)
                Path(src).unlink()

    return move
