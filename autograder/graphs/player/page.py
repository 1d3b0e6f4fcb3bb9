"""The player as HTML: for a notebook's cell, inside something else, or as a file of its own."""

import json
import zlib
from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

from autograder import mode
from autograder.graphs import table
from autograder.graphs.drawing import picture
from autograder.graphs.drawing.mermaid import mermaid
from autograder.graphs.drawing.overlay import drawn_run
from autograder.graphs.player.frames import frames
from autograder.graphs.runs import GraphRun, Step

_PAGE = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><title>A run, step by step</title>'
    '<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">'
    '<body style="max-width:1200px;margin:16px auto;padding:0 16px;font-family:system-ui,sans-serif">'
)


class Player:
    """Displays inline in a notebook. Nothing is worked out until then, and nothing at all in grading."""

    def __init__(self, roots: Sequence[GraphRun], at: Step | str | int | None = None) -> None:
        """`roots` are the outermost runs of one story: each took over where the one before it stopped."""
        self._roots = roots
        self._at = _opening(roots, at)

    @cached_property
    def data(self) -> dict[str, Any]:
        """All that the browser shows."""
        return frames(self._roots, self._at)

    def around(self, fallback: str) -> str:
        """HTML that becomes the player where scripts run, and is the HTML `fallback` elsewhere."""
        return fallback if mode.grading() else self._element(fallback)

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the player as one HTML file that needs nothing else."""
        file = Path(path)
        file.write_text(_PAGE + self._element(self._fallback()), encoding="utf-8")
        return file

    def _element(self, fallback: str) -> str:
        """Packed, a user's values take little room in a notebook and cannot be taken for markup."""
        content = json.dumps(
            self.data | {"style": _source("player.css"), "page": _PAGE}, separators=(",", ":")
        )
        packed = b64encode(zlib.compress(content.encode())).decode()
        script = _source("player.js")
        tag = f"run-player-{zlib.crc32(script.encode()):x}"  # a notebook may hold players of several releases
        return f'<{tag} data-run="{packed}"><div>{fallback}</div></{tag}><script>({script})("{tag}")</script>'

    def _fallback(self) -> str:
        image = ""
        with suppress(picture.TooLargeError):
            svg = picture.svg(mermaid(drawn_run(self._roots[-1].graph, self._roots)))
            source = "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()
            image = f'<img alt="The run, drawn on its graph" src="{source}">'
        return image + "".join(table.as_html(root, root.error) for root in self._roots)

    def __repr__(self) -> str:
        return (
            "<Player>"
            if mode.grading()
            else "\n\n".join(table.as_text(root, root.error) for root in self._roots)
        )

    def _repr_html_(self) -> str | None:
        return None if mode.grading() else self._element(self._fallback())


def _opening(roots: Sequence[GraphRun], at: object) -> Step | int:
    if at is None or (type(at) is int and at):
        return at or 1
    if not isinstance(at, Step | str):
        raise ValueError(
            f"play opens at a step, a path such as 'research/search' or a position from 1, not {at!r}."
        )
    steps = [step for root in roots for step in root.walk()]
    if found := next((step for step in steps if at in (step, "/".join(step.path))), None):
        return found
    paths = list(dict.fromkeys("/".join(step.path) for step in steps))
    raise ValueError(f"This run has no step {at!r}. Its steps: {', '.join(paths[:20]) or 'none'}.")


@cache
def _source(name: str) -> str:
    """Without indentation and whole-line comments, since every player carries it."""
    lines = map(str.strip, files(__package__).joinpath(name).read_text(encoding="utf-8").splitlines())
    return "\n".join(line for line in lines if line and not line.startswith(("//", "/*")))
