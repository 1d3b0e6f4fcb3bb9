"""Reading a notebook that anyone may have saved: only its cells' text, and what they claim to be."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

MAX_CELLS = 2000

Kind = Literal["code", "markdown", "raw"]


class Unreadable(Exception):
    """Its message finishes a sentence that begins with the file's name."""


@dataclass(frozen=True)
class SavedCell:
    """A cell as saved. Its ids and checksum are hints, and its outputs are never read."""

    kind: Kind
    source: str
    id: str = ""
    grade_id: str = ""
    checksum: str = ""
    attachments: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def text(self) -> str:
        return comparable(self.source)


def comparable(source: str) -> str:
    """The source without the blank lines and trailing spaces that editors add and remove."""
    return "\n".join(filter(None, map(str.rstrip, source.split("\n"))))


def read_cells(content: bytes) -> list[SavedCell]:
    return cells_of(parse(content))


def parse(content: bytes) -> dict[str, Any]:
    if not content.strip():
        raise Unreadable("is empty")
    try:
        notebook = json.loads(content, strict=False)
    except UnicodeDecodeError:
        raise Unreadable("is not a notebook: it is not UTF-8 text") from None
    except (ValueError, RecursionError) as error:
        if b'"cell' not in content:
            raise Unreadable("is not a notebook") from None
        raise Unreadable(f"is damaged or cut short ({error})") from None
    if isinstance(notebook, dict) and "worksheets" in notebook:
        raise Unreadable("is in notebook format 3; open it in JupyterLab and save it")
    if not isinstance(notebook, dict) or not isinstance(notebook.get("cells"), list):
        raise Unreadable("is not a notebook")
    return notebook


def cells_of(notebook: dict[str, Any]) -> list[SavedCell]:
    cells = notebook["cells"]
    if len(cells) > MAX_CELLS:
        raise Unreadable(f"has more than {MAX_CELLS:,} cells")
    if not cells:
        raise Unreadable("has no cells")
    return [_cell(cell) for cell in cells]


def _cell(saved: object) -> SavedCell:
    cell = _mapping(saved)
    source = cell.get("source") or ""
    lines = source if isinstance(source, list) else [source]
    if not cell or not all(isinstance(line, str) for line in lines):
        raise Unreadable("is damaged: one of its cells holds no text")
    metadata = _mapping(cell.get("metadata"))
    claims = _mapping(metadata.get("nbgrader"))
    kind = cell.get("cell_type")
    return SavedCell(
        kind if kind in ("code", "markdown") else "raw",
        well_formed("".join(lines)).replace("\r\n", "\n"),
        id=_word(cell.get("id")) or _word(metadata.get("id")),  # Colab keeps it in the metadata
        grade_id=_word(claims.get("grade_id")),
        checksum=_word(claims.get("checksum")),
        attachments=_mapping(cell.get("attachments")),
    )


def well_formed(text: str) -> str:
    """JSON and file names can hold half a surrogate pair, which cannot be written as UTF-8."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _word(value: object) -> str:
    return value if isinstance(value, str) else ""
