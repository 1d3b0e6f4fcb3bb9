"""A worker's report. Students' code shares the process that writes it, so it is read as bounded JSON."""

import json
from dataclasses import dataclass
from pathlib import Path
from types import UnionType
from typing import Any, get_args

from autograder.runner.data import CellResult, Ending, Output

MOST_BYTES = 40_000_000
FIELDS: dict[str, dict[str, type]] = {
    "stream": {"name": str, "text": str},
    "display_data": {"data": dict, "metadata": dict},
    "execute_result": {"data": dict, "metadata": dict, "execution_count": int},
    "error": {"ename": str, "evalue": str, "traceback": list},
}


@dataclass(frozen=True)
class Line:
    cell: CellResult
    fatal: bool = False  # the process is unfit for the cells that follow


def error_output(name: str, message: str, traceback: list[str] | None = None) -> Output:
    lines = traceback or [f"{name}: {message}"]
    return {"output_type": "error", "ename": name, "evalue": message, "traceback": lines}


def encode(line: Line) -> bytes:
    fields = [line.cell.ending, line.cell.outputs, line.cell.warnings, line.cell.complaints, line.fatal]
    return json.dumps(fields, ensure_ascii=False).encode("utf-8", "replace") + b"\n"


def read_report(path: Path) -> list[Line]:
    """The lines before the first that a worker cannot have written."""
    with path.open("rb") as report:
        written = report.read(min(path.stat().st_size, MOST_BYTES))
    lines = []
    for text in written.split(b"\n"):
        try:
            lines.append(_decode(text))
        except (ValueError, TypeError, LookupError, RecursionError):
            break
    return lines


def _decode(text: bytes) -> Line:
    fields = json.loads(text.decode("utf-8"))
    json.dumps(fields, ensure_ascii=False, allow_nan=False).encode("utf-8")  # no file could hold the rest
    ending, outputs, warnings, complaints, fatal = fields
    if ending not in get_args(Ending):
        raise ValueError(ending)
    callers = tuple(tuple(_typed(caller, int | str) for caller in each) for each in complaints)
    return Line(CellResult(ending, tuple(map(_output, outputs)), _texts(warnings), callers), bool(fatal))


def _texts(values: Any) -> tuple[str, ...]:
    return tuple(_typed(value, str) for value in values)


def _typed(value: Any, kind: type | UnionType) -> Any:
    if not isinstance(value, kind):
        raise TypeError(kind)
    return value


def _output(given: Any) -> Output:
    kind = given["output_type"]
    output = {"output_type": kind} | {name: _typed(given[name], of) for name, of in FIELDS[kind].items()}
    _texts(output.get("traceback", ()))
    _texts(value for mime, value in output.get("data", {}).items() if not is_json(mime))
    return output


def is_json(mime: str) -> bool:
    return mime.startswith("application/") and mime.endswith(("/json", "+json"))
