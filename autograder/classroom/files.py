"""Writing files so that a run killed at any moment leaves each one whole, old or new."""

import hashlib
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """Replace the file in one step; one that already has this content is left alone."""
    if path.is_file() and not path.is_symlink() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{digest(path.name.encode(errors='replace'))}.partial")
    partial.unlink(missing_ok=True)
    partial.write_bytes(content)
    partial.replace(path)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
