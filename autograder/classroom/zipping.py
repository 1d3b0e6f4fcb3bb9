"""Writing a zip in one step."""

import io
import time
import zipfile
from collections.abc import Container, Iterable
from pathlib import Path

from autograder.files import write_whole


def write_zip(path: Path, files: Iterable[tuple[str, bytes]], executable: Container[str] = ()) -> None:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files:
            entry = zipfile.ZipInfo(name, time.localtime()[:6])
            entry.create_system = 3  # Unix, so that the mode counts
            entry.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    write_whole(path, content.getvalue())
