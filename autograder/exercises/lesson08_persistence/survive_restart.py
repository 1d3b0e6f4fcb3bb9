"""Carry on a crashed job from a SQLite file."""

import shutil
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypedDict

from langgraph.errors import EmptyInputError
from langgraph.graph import START, StateGraph

from autograder.checks import Exercise, NotAttempted, NotYet, Run, Scene, arrows, brief
from autograder.checks.failures import diagnose

survive_restart = Exercise(
    "survive-restart",
    takes={"run_job": Callable},
    hints=[
        "Do everything inside `with SqliteSaver.from_conn_string(path) as saver:`. A job is a thread.",
        "The only decision is what to invoke with: `input` or `None`. `graph.get_state(config)` can tell you, "
        "but its `next` is empty both for a new thread and for a finished one.",
        "A thread that has never run has a snapshot whose `created_at` is `None`. For every other, invoke with "
        "`None`: on a finished thread that runs nothing, and returns the result.",
    ],
    why="All that a job has done is in the file, under its thread, and that includes its children's checkpoints. "
    "An input would start a new turn, so it is passed only to a thread with no checkpoint. `None` runs whatever "
    "is left, which for a finished job is nothing. The `with` block closes the file on an exception too.",
)


class Job(TypedDict):
    text: str


class Work(Job):
    last_step: str  # not part of the result


class PowerCut(Exception):
    """The crash that the check stages."""


class Attempt(NamedTuple):
    run: Run
    steps: list[str]
    left_open: bool


class History(NamedTuple):
    crashed: Attempt
    other: Attempt
    resumed: Attempt
    repeated: Attempt


def _builder(steps: list[str], savers: list[Any], crash: bool) -> Any:
    """`fetch`, then a child of `parse` and `index`. It notes the steps that run and the savers it is given."""

    def step(name: str) -> tuple[str, Any]:
        def work(state: Job) -> Work:
            steps.append(name)
            if crash and name == "index":
                raise PowerCut("the power went off")
            return {"text": f"{state['text']}, {name}", "last_step": name}

        return name, work

    class Noting(StateGraph[Work, None, Job, Job]):
        def compile(self, checkpointer: Any = None, **options: Any) -> Any:
            savers.append(checkpointer)
            return super().compile(checkpointer, **options)

    child = StateGraph(Work).add_sequence([step("parse"), step("index")]).add_edge(START, "parse").compile()
    parent = Noting(Work, input_schema=Job, output_schema=Job)
    return parent.add_sequence([step("fetch"), ("process", child)]).add_edge(START, "fetch")


def _attempt(run_job: Callable[..., Any], path: Path, job: str, about: str, crash: bool = False) -> Attempt:
    steps: list[str] = []
    savers: list[Any] = []
    arguments = _builder(steps, savers, crash), str(path), f"job-{job}", {"text": job}
    run = Scene().call(run_job, *arguments, ran=f"`run_job` on {about}", may_fail=True)
    left_open = [saver for saver in savers if _close(getattr(saver, "conn", None))]
    if run.output is None and not run.error and not savers:
        raise NotAttempted("`run_job` does nothing yet")
    if run.error and not isinstance(run.error, PowerCut):
        raise _explain(run, run.error)
    return Attempt(run, steps, bool(left_open))


def _close(connection: Any) -> bool:
    """Whether it was still open. Windows cannot delete the file until it is closed."""
    if isinstance(connection, sqlite3.Connection):
        with suppress(sqlite3.ProgrammingError):
            _ = connection.total_changes  # raises once closed
            connection.close()
            return True
    return False


def _explain(run: Run, error: Exception) -> NotYet:
    if isinstance(error, EmptyInputError):
        code, likely = (
            "never-started",
            "`None` carries on, but this thread has no checkpoint: give it `input`",
        )
    elif isinstance(error, sqlite3.ProgrammingError):
        code = "bad-connection"
        likely = "use the graph inside `with SqliteSaver.from_conn_string(path)`, which opens the file for all threads"
    else:
        return diagnose(run, error)
    saw = f"it raised `{type(error).__name__}`"
    return NotYet(code, run=run, expected="the job to run", saw=saw, likely=likely)


@survive_restart.scenario
def history(run_job: Callable[..., Any]) -> History:
    """After the crash the file moves, so that only what is in it can be of help."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        before, after = (Path(folder, name, "jobs.sqlite") for name in ("before", "after"))
        before.parent.mkdir()
        about = "a new job: `fetch`, then a child of `parse` and `index`, where `index` raises"
        crashed = _attempt(run_job, before, "ice", about, crash=True)
        shutil.copytree(before.parent, after.parent)
        return History(
            crashed,
            _attempt(run_job, after, "lava", "a second, new job in the same file"),
            _attempt(run_job, after, "ice", "the job that crashed in `index`, with a new builder"),
            _attempt(run_job, after, "lava", "a job that has already finished"),
        )


@survive_restart.criterion(gate=True)
def starts_new_jobs(history: History) -> None:
    """A new job runs from its input, whatever else is in the file."""
    likely = "each job needs its own thread: use `job_id` as the `thread_id`, and give a new thread `input`"
    _require(history.other, "lava", ["fetch", "parse", "index"], "jobs-mixed", likely)


@survive_restart.criterion(points=2)
def carries_on(history: History) -> None:
    """A crashed job carries on inside the child."""
    likely = "an input starts a new turn, so invoke with `None`; and the saver must be the file at `path`"
    _require(history.resumed, "ice", ["index"], "steps-repeated", likely)


@survive_restart.criterion()
def leaves_finished_jobs(history: History) -> None:
    """A finished job returns its result, and runs nothing."""
    likely = (
        "`next` is empty for a finished thread as well as a new one; ask whether it has a checkpoint at all"
    )
    _require(history.repeated, "lava", [], "finished-job-rerun", likely)


@survive_restart.criterion()
def cleans_up(history: History) -> None:
    """An exception reaches the caller, and the connection is always closed."""
    if not history.crashed.run.error:
        raise NotYet(
            "error-swallowed",
            run=history.crashed.run,
            expected="the exception to reach the caller",
            saw=f"it returned `{brief(history.crashed.run.output)}`",
            likely="an `except` hides the crash, so the scheduler would never try again",
        )
    if leaky := [attempt for attempt in history if attempt.left_open]:
        raise NotYet(
            "left-open",
            run=leaky[0].run,
            expected="a closed connection",
            saw="it was still open after the call",
            likely="`with SqliteSaver.from_conn_string(path)` closes it on every way out; "
            "`with sqlite3.connect(...)` does not",
        )


def _require(attempt: Attempt, job: str, steps: list[str], code: str, likely: str) -> None:
    run = attempt.run
    if attempt.steps != steps:
        expected, saw = f"{arrows(steps)} to run", f"{arrows(attempt.steps)} ran"
        raise NotYet(code, run=run, expected=expected, saw=saw, likely=likely)
    if run.output != (result := {"text": f"{job}, fetch, parse, index"}):
        whole_state = isinstance(run.output, dict) and "last_step" in run.output
        raise NotYet(
            "state-for-result" if whole_state else "wrong-result",
            run=run,
            expected=f"`{result}`",
            saw=f"`{brief(run.output, 120)}`",
            likely="a snapshot's `values` hold keys that the `output_schema` keeps in; see what invoking a finished "
            "thread with `None` gives"
            if whole_state
            else "return what `graph.invoke` returns for this job's thread",
        )
