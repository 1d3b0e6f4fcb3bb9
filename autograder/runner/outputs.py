"""Recording what a cell prints and displays, as a Jupyter kernel would, within bounds."""

import base64
import io
import json
import os
import sys
from collections import Counter
from os import fstat, ftruncate, lseek, read, write  # bound now, in case a notebook mocks them
from pathlib import Path
from typing import Any

from autograder.runner.complaints import WARNERS, Complaints
from autograder.runner.data import Output
from autograder.runner.report import is_json

STREAM_BYTES = 50_000  # a cell, for each stream
MOST_OUTPUTS = 200  # a cell
OUTPUT_BYTES = 2_000_000  # one rich output
NOTEBOOK_BYTES = 6_000_000  # for each type of output
SMALL_BYTES = 20_000  # a result or an error of this size is kept whatever came before
CUT = "\n[The rest of this output was left out.]\n"


def open_to_append(path: Path, access: int = os.O_WRONLY) -> int:
    return os.open(path, access | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0), 0o600)


class _Stream(io.TextIOBase):
    """Writes to a file descriptor, where the output of C code and subprocesses lands too."""

    encoding = "utf-8"

    def __init__(self, name: str, descriptor: int) -> None:
        self.name, self.descriptor = name, descriptor
        self.written = self.taken = 0

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if self.written <= STREAM_BYTES:
            self.written += write(self.descriptor, text[: STREAM_BYTES + 1].encode("utf-8", "replace"))
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self.descriptor

    def close(self) -> None:
        """The next cell needs it."""

    def take(self) -> str:
        if not fstat(self.descriptor).st_size:
            return ""
        room = STREAM_BYTES - self.taken
        lseek(self.descriptor, 0, os.SEEK_SET)
        data = read(self.descriptor, room + 1)
        ftruncate(self.descriptor, 0)
        self.taken += len(data)
        return data[:room].decode("utf-8", "replace") + (CUT if data and len(data) > room else "")


class _ErrorStream(_Stream):
    """Sets aside what `warnings` and `logging` write, and what a subprocess that was handed it writes."""

    def __init__(self, warnings: _Stream, complaints: Complaints) -> None:
        super().__init__("stderr", 2)
        self._warnings, self._complaints = warnings, complaints

    def write(self, text: str) -> int:
        self._complaints.note(sys._getframe(1))
        if sys._getframe(1).f_globals.get("__name__") in WARNERS:
            return self._warnings.write(text)
        return super().write(text)

    def fileno(self) -> int:
        return self._warnings.fileno()


class Recorder:
    """Takes over sys.stdout and sys.stderr at once, since libraries hold on to them as they load."""

    def __init__(self) -> None:
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 1)
        os.dup2(nowhere, 2)
        self._warnings = _Stream("warnings", nowhere)
        self.complaints = Complaints()
        self._printed = (_Stream("stdout", 1), _ErrorStream(self._warnings, self.complaints))
        self._streams = (*self._printed, self._warnings)
        sys.stdout, sys.stderr = self._printed
        self._outputs: list[Output] = []
        self._displays: dict[str, list[Output]] = {}
        self._spent: Counter[str] = Counter()
        self._clear_next = False

    def capture(self, folder: Path) -> None:
        for stream in self._streams:
            file = open_to_append(folder / f".{stream.name}", os.O_RDWR)
            os.dup2(file, stream.descriptor)
            os.close(file)
        self.take()

    def show(self, kind: str, data: Any, metadata: Any, display_id: str | None = None, **more: int) -> None:
        output = {"output_type": kind, **_bundle(data, metadata), **more}
        self.add(output)
        if display_id:
            self._displays.setdefault(display_id, []).append(output)

    def update(self, display_id: str, data: Any, metadata: Any) -> None:
        for output in self._displays.get(display_id, ()):
            output.update(_bundle(data, metadata))

    def add(self, output: Output) -> None:
        self._collect_streams()
        self._append(output)

    def clear(self, wait: bool) -> None:
        self._collect_streams()
        self._clear_next = wait
        self._reopen_streams()
        if not wait:
            self._outputs.clear()

    def take(self) -> tuple[tuple[Output, ...], tuple[str, ...]]:
        """The outputs and the warnings since the last call."""
        self._collect_streams()
        outputs = tuple(filter(None, map(self._afford, self._outputs)))
        warnings = self._warnings.take()
        self._outputs, self._displays, self._clear_next = [], {}, False
        self._reopen_streams()
        return outputs, (warnings[:SMALL_BYTES],) if warnings else ()

    def _reopen_streams(self) -> None:
        for stream in self._streams:
            stream.written = stream.taken = 0

    def _collect_streams(self) -> None:
        for stream in self._printed:
            if text := stream.take():
                self._append({"output_type": "stream", "name": stream.name, "text": text})

    def _append(self, output: Output) -> None:
        if self._clear_next:
            self._outputs, self._clear_next = [], False
        if len(self._outputs) < MOST_OUTPUTS * (2 if _decides_marks(output) else 1):
            self._outputs.append(output)

    def _afford(self, output: Output) -> Output | None:
        kind, size = output["output_type"], len(json.dumps(output))
        if self._spent[kind] + size <= NOTEBOOK_BYTES or (_decides_marks(output) and size <= SMALL_BYTES):
            self._spent[kind] += size
            return output
        if kind == "execute_result":
            return output | {"data": _text_only(output["data"]), "metadata": {}}
        return output | {"text": CUT} if output.get("name") == "stderr" else None


def _decides_marks(output: Output) -> bool:
    return output["output_type"] in ("execute_result", "error") or output.get("name") == "stderr"


def _bundle(data: dict[str, Any], metadata: Any) -> Output:
    """A MIME bundle as plain JSON, or only its text if it is too large or JSON cannot hold it."""
    try:
        text = json.dumps({"data": data, "metadata": dict(metadata or {})}, default=_plain)
    except (TypeError, ValueError, RecursionError):
        text = ""
    if not text or len(text) > OUTPUT_BYTES:
        return {"data": _text_only(data), "metadata": {}}
    bundle: Output = json.loads(text, parse_constant=str)
    bundle["data"] = {mime: v for mime, v in bundle["data"].items() if isinstance(v, str) or is_json(mime)}
    return bundle


def _plain(value: object) -> str:
    return base64.b64encode(value).decode("ascii") if isinstance(value, bytes) else str(value)


def _text_only(data: dict[str, Any]) -> dict[str, str]:
    text = str(data.get("text/plain", CUT))
    return {"text/plain": text if len(text) <= SMALL_BYTES else text[:SMALL_BYTES] + CUT}
