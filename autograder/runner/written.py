"""The files that a notebook wrote. They are read once its processes have ended, and no link is followed."""

import os
import stat
from contextlib import suppress
from pathlib import Path

MOST_FILES = 100
MOST_BYTES = 20 << 20  # for all that one notebook writes
MOST_DEPTH = 6
LEFT_OUT = "files-not-kept.txt"

Listing = dict[str, tuple[int, int, int]]  # the size, inode and time of each file


def listing(folder: Path) -> Listing:
    found: Listing = {}
    if folder.resolve() != folder:  # the notebook has put a link in its place
        return found
    for parent, folders, names in os.walk(folder):
        inside = Path(parent).relative_to(folder)
        folders[:] = filter(_is_shown, folders if len(inside.parts) < MOST_DEPTH else ())
        for name in filter(_is_shown, names):
            with suppress(OSError):
                status = os.lstat(Path(parent, name))
                if stat.S_ISREG(status.st_mode) and status.st_nlink == 1:
                    found[(inside / name).as_posix()] = status.st_size, status.st_ino, status.st_mtime_ns
    return found


def _is_shown(name: str) -> bool:
    return name.isprintable() and not name.startswith(".") and name != "__pycache__"


def written_since(before: Listing, folder: Path) -> dict[str, bytes]:
    """The smallest first. Those past the limits are named in a file of their own."""
    changed = sorted((now[0], name) for name, now in listing(folder).items() if before.get(name) != now)
    kept, left_out, room = dict[str, bytes](), [], MOST_BYTES
    for size, name in changed:
        if len(kept) >= MOST_FILES or size > room:
            left_out.append(f"{name}: {size:,} bytes\n")
            continue
        with suppress(OSError), (folder / name).open("rb") as file:
            kept[name], room = file.read(size), room - size
    return kept | ({LEFT_OUT: "".join(left_out[:MOST_FILES]).encode()} if left_out else {})
