"""Getting a result for every cell of a job: after a cell brings its process down, start again without it."""

import json
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path, PurePath
from tempfile import mkdtemp
from time import monotonic

from autograder.runner import machine, written
from autograder.runner.attempt_files import AttemptFiles, WorkerInput, remove
from autograder.runner.connections import Connection
from autograder.runner.data import CellResult, Ending, Job, Result, RunnerError, Settings
from autograder.runner.report import Line, error_output, read_report
from autograder.runner.usage import Limits

REPLAY_SECONDS = 2.0  # for a cell known to run too long, run again only for what it defines first
STOPS: tuple[Ending, ...] = ("timed-out", "crashed", "out-of-memory")


def run_job(job: Job, connection: Connection, settings: Settings) -> Result:
    if not (job.reset and (folder := job.folder)):
        return _attempts(job, connection, settings, reset=lambda: None)
    spare = Path(mkdtemp(prefix="course-spare-"))
    try:
        _mirror(folder, spare / "work")
        return _attempts(job, connection, settings, reset=lambda: _mirror(spare / "work", folder))
    finally:
        remove(spare)


def _mirror(source: Path, target: Path) -> None:
    """An earlier notebook may have left anything there: links are not followed, and pipes are left out."""
    if target.exists():
        remove(target)
    target.mkdir(exist_ok=True)
    with suppress(OSError, RecursionError):
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)


def _attempts(job: Job, connection: Connection, settings: Settings, reset: Callable[[], None]) -> Result:
    results: list[CellResult] = []
    changed: set[str] = set()
    fatal: set[int] = set()
    files: dict[str, bytes] = {}
    deadline = monotonic() + (settings.notebook_seconds or float("inf"))
    while len(results) < len(job.cells):
        if fatal:
            reset()
        with connection.new_attempt() as attempt:
            folder = job.folder.resolve() if job.folder else attempt.work
            _write_input(attempt, folder, job, results, fatal)
            before = _versions(folder, job.watched)
            listed = written.listing(folder) if job.keeps_files else {}
            hit = connection.run(attempt, job.cells, _limits(job, results, settings, deadline))
            if attempt.running_cell() < 0:
                machine.require_disk_space()
                raise RunnerError(f"A notebook's process did not start:\n{_failure(attempt)}")
            lines = read_report(attempt.report)[: len(job.cells)]
            changed.update(name for name, _ in before - _versions(folder, job.watched))
            files = written.written_since(listed, folder) if job.keeps_files else {}
            was_full = machine.disk_is_full()
        if hit.killed:
            machine.require_memory()
        if len(lines) < len(job.cells) and not (lines and lines[-1].fatal):
            lines.append(Line(CellResult("out-of-memory" if hit.out_of_memory else "crashed"), fatal=True))
        machine.require_disk_space([line.cell for line in lines], was_full)
        for number, line in enumerate(lines):
            if number == len(results):
                ending = "timed-out" if number in hit.late else line.cell.ending
                results.append(_explained(line.cell, ending, settings))
        if (last := len(lines) - 1) in fatal:  # it fell in a cell that was left out: no restart will help
            skipped = _explained(CellResult("skipped"), "skipped", settings)
            results += [skipped] * (len(job.cells) - len(results))
        fatal.add(last)
    return Result(job.key, tuple(results), tuple(sorted(changed)), files)


def _versions(folder: Path, names: Sequence[str]) -> set[tuple[str, object]]:
    versions: set[tuple[str, object]] = set()
    for name in names:
        with suppress(OSError):
            status = (folder / name).lstat()
            versions.add((name, (status.st_ino, status.st_size, status.st_mtime_ns)))
    return versions


def _write_input(
    attempt: AttemptFiles, folder: Path, job: Job, known: list[CellResult], fatal: set[int]
) -> None:
    left_out = fatal | {number for number, result in enumerate(known) if result.ending == "skipped"}
    given = WorkerInput(
        folder=str(folder),
        sources=["" if number in left_out else cell.source for number, cell in enumerate(job.cells)],
        optional=[cell.optional and number >= len(known) for number, cell in enumerate(job.cells)],
        needs=[cell.needs for cell in job.cells],
        unseen=list(job.unseen),
        stops=sum(known[number].ending in STOPS for number in fatal),
    )
    attempt.input.write_text(json.dumps(asdict(given)), encoding="ascii")
    attempt.progress.touch()
    (attempt.scratch / ".env").touch()  # ends the search of load_dotenv() before it meets somebody's real one
    fill_folder(attempt.work, job.files)


def fill_folder(folder: Path, files: Mapping[str, Path | bytes]) -> None:
    """Copy the files for a notebook to work on: each can be written to, and a script can still be run."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        _place(content, folder, PurePath(name))


def _place(content: Path | bytes, folder: Path, name: PurePath) -> None:
    if name.anchor or ".." in name.parts:
        raise RunnerError(f"The file name {str(name)!r} leaves the notebook's folder.")
    target = folder / name
    target.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, bytes):
        target.write_bytes(content)
    else:
        shutil.copy(content, target)
        target.chmod(target.stat().st_mode & 0o700 | 0o600)


def _limits(job: Job, known: list[CellResult], settings: Settings, deadline: float) -> Limits:
    seconds = [settings.timeout] * len(job.cells)
    for number, result in enumerate(known):
        if settings.timeout and result.ending == "timed-out":
            seconds[number] = min(settings.timeout, REPLAY_SECONDS)
    return Limits(seconds, deadline, settings.memory_mb)


def _failure(attempt: AttemptFiles) -> str:
    return attempt.failure.read_text(encoding="utf-8") if attempt.failure.exists() else "it gave no reason"


def _explained(cell: CellResult, ending: Ending, settings: Settings) -> CellResult:
    """The result, ending in an error output unless the cell ran to its end."""
    others = tuple(output for output in cell.outputs if output["output_type"] != "error")
    errors = tuple(cell.of_type("error"))
    match ending:
        case "finished":
            return cell
        case "raised":
            errors = errors or (error_output("CellError", "This cell did not run to its end."),)
        case "timed-out":
            why = "This cell ran out of time and was stopped. Does it hold an endless loop?"
            errors = (error_output("CellTimeoutError", why),)
        case "out-of-memory":
            errors = (error_output("MemoryError", f"This cell asked for more than {settings.memory_mb} MB."),)
        case "crashed":
            errors = (error_output("CellCrashError", "Python ended or crashed while it ran this cell."),)
        case "skipped":
            errors = (error_output("CellSkipped", "Not run: too many earlier cells had to be stopped."),)
    return replace(cell, ending=ending, outputs=others + errors)
