"""Carry on a crashed job from a SQLite file."""

import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypedDict

from langgraph.errors import EmptyInputError
from langgraph.graph import START, StateGraph

from autograder.checks import Cause, Exercise, Function, NotAttempted, Run, Scene, arrows, in_a_row, show

survive_restart = Exercise(
    "survive-restart",
    takes={"run_job": Function},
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
STEPS = ["fetch", "parse", "index", "store"]  # the middle two are a child's
CRASHES = {"fetch": ConnectionError, "index": RuntimeError, "store": ValueError}
CANNOT_RUN = (
    Cause(
        "never-started",
        "`None` means continue, but this thread has no checkpoint: give it `input`, even an empty one",
        when=EmptyInputError,
    ),
    Cause(
        "bad-connection",
        "use the graph inside `with SqliteSaver.from_conn_string(path)`, which opens the file for all threads",
        when=sqlite3.ProgrammingError,
    ),
)
ANY_JOB = Cause(
    "threads-mixed",
    "another job's checkpoints made this one look started; ask only about this job's thread, not the whole file",
    when=EmptyInputError,
)


class Text(TypedDict):
    text: str


class Work(Text):
    last_step: str  # not part of the result


class Job(NamedTuple):
    id: str
    input: dict[str, str]  # if it is empty, so is the state, until the last step
    crashes: list[str]  # the step that raises in each attempt but the last
    silent: bool = False  # no step writes, not even the last


class Attempt(NamedTuple):
    run: Run
    steps: list[str]
    left_open: bool


class History(NamedTuple):
    crashed: list[Attempt]
    other: Attempt  # a second job in the file
    resumed: Attempt
    repeated: Attempt  # the second job again


FIRST = Job("job-1", {"text": "ice"}, ["index"])
JOBS = [
    FIRST,
    Job("job-2", {}, ["index"]),
    Job("job-3", {"text": "firn"}, ["fetch", "store"]),
    Job("job-4", {}, ["store"], silent=True),
]


def _builder(steps: list[str], savers: list[Any], job: Job, crash: str) -> Any:
    """It notes the steps that run and the savers that it is given."""

    def step(name: str) -> tuple[str, Any]:
        def work(state: Text) -> Work | None:
            steps.append(name)
            if name == crash:
                raise CRASHES[name]("the power went off")
            writes = job.input or (name == STEPS[-1] and not job.silent)
            return {"text": f"{state.get('text', '')} {name}", "last_step": name} if writes else None

        return name, work

    class Noting(StateGraph[Work, None, Work, Text]):
        def compile(self, checkpointer: Any = None, **options: Any) -> Any:
            savers.append(checkpointer)
            return super().compile(checkpointer, **options)

    fetch, parse, index, store = map(step, STEPS)
    child = in_a_row(Work, dict([parse, index]))
    parent = Noting(Work, output_schema=Text)
    return parent.add_sequence([fetch, ("process", child), store]).add_edge(START, "fetch")


def _attempt(run_job: Function, path: Path, job: Job, about: str, *why: Cause, crash: str = "") -> Attempt:
    steps: list[str] = []
    savers: list[Any] = []
    arguments = _builder(steps, savers, job, crash), str(path), job.id, dict(job.input)
    ran = f"`run_job` for `{job.id!r}` on {show(job.input)}, {about}"
    graph = "a graph of `fetch`, a child of `parse` and `index`, and `store`"
    scene = Scene(about=graph + ", which all write nothing" * job.silent)
    run = scene.call(run_job, *arguments, ran=ran, may_fail=True)
    left_open = [saver for saver in savers if _close(getattr(saver, "conn", None))]
    if run.output is None and not run.error and not savers:
        raise NotAttempted("`run_job` does nothing yet")
    return Attempt(run if crash in steps else run.finished(*why, *CANNOT_RUN), steps, bool(left_open))


def _close(connection: Any) -> bool:
    """Whether it was still open. Windows cannot delete the file until it is closed."""
    if isinstance(connection, sqlite3.Connection):
        with suppress(sqlite3.ProgrammingError):
            _ = connection.total_changes  # raises once closed
            connection.close()
            return True
    return False


@survive_restart.scenario
def history(run_job: Function, job: Job) -> History:
    """The file moves between the calls, so that only what is in it can be of help."""
    other = job._replace(id=job.id.upper())
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        first, second, third = (Path(folder, name, "jobs.sqlite") for name in "abc")
        first.parent.mkdir()
        crashed = [_attempt(run_job, first, job, f"where `{at}` raises", crash=at) for at in job.crashes]
        shutil.copytree(first.parent, second.parent)
        begun = _attempt(run_job, second, other, f"a new job in a file that holds `{job.id!r}`", ANY_JOB)
        resumed = _attempt(run_job, second, job, f"after it crashed in {arrows(job.crashes)}")
        shutil.copytree(second.parent, third.parent)
        return History(crashed, begun, resumed, _attempt(run_job, third, other, "which has already finished"))


def _expect(attempt: Attempt, job: Job, steps: list[str], *why: Cause) -> None:
    attempt.run.expect_that("the steps that run", attempt.steps, steps, *why)
    if job.silent and attempt.run.output in (None, {}):  # `invoke` gives either for an empty state
        return
    attempt.run.expect_output(
        {}
        if job.silent
        else {"text": " ".join([job.input["text"], *STEPS] if job.input else ["", STEPS[-1]])},
        Cause(
            "state-for-result",
            "a snapshot's `values` hold keys that the `output_schema` leaves out; see what invoking a finished "
            "thread with `None` gives",
            when="last_step" in attempt.run.result,
        ),
        Cause("not-the-result", "return what `graph.invoke` returns for this job's thread"),
    )


MIXED = Cause(
    "threads-mixed",
    "each job needs its own thread: use `job_id`, as it is, for the `thread_id`, and give a new thread `input`",
)


@survive_restart.criterion(gate=True)
def starts_new_jobs(run_job: Function) -> None:
    """A new job runs from its input."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        _expect(_attempt(run_job, Path(folder, "jobs.sqlite"), FIRST, "a new job"), FIRST, STEPS)


@survive_restart.criterion(points=2, given=JOBS)
def carries_on(history: History, job: Job) -> None:
    """A crashed job continues where it stopped, also inside the child, and other jobs are kept apart."""
    _expect(history.other, job, STEPS, MIXED)
    likely = (
        "an input starts a new turn, so invoke with `None` wherever it crashed; and the saver "
        "must be the file at `path`"
    )
    left = STEPS[STEPS.index(job.crashes[-1]) :]
    blank = Cause(
        "job-restarted",
        "a thread that has started can still have empty `values`; ask whether it has a checkpoint at all, "
        "and if so, invoke with `None`",
        when=not job.input,
    )
    _expect(history.resumed, job, left, blank, Cause("job-restarted", likely))


@survive_restart.criterion(given=JOBS)
def leaves_finished_jobs(history: History, job: Job) -> None:
    """A finished job returns its result, and runs nothing."""
    likely = (
        "`next` is empty for a finished thread as well as a new one; ask whether it has a checkpoint at all"
    )
    blank = Cause(
        "taken-for-new",
        "a finished thread can have empty `values` and an empty `next`; ask whether it has a checkpoint at all",
        when=job.silent,
    )
    _expect(history.repeated, job, [], blank, Cause("taken-for-new", likely))


@survive_restart.criterion(given=JOBS)
def cleans_up(history: History, job: Job) -> None:
    """An exception reaches the caller, and the connection is always closed."""
    for at, (run, steps, _) in zip(job.crashes, history.crashed, strict=True):
        hidden = Cause(
            "error-swallowed", "an `except` hides the crash, so the scheduler would never try again"
        )
        run.expect_error(hidden, kind=CRASHES[at])
        retried = Cause("error-swallowed", "an `except` tries again; that is for the scheduler to do")
        run.expect_that(f"the number of tries of `{at}`", steps.count(at), 1, retried)
    leak = Cause(
        "left-open",
        "`with SqliteSaver.from_conn_string(path)` closes it in every case; `with sqlite3.connect(...)` does not",
    )
    for run, _, left_open in (*history.crashed, *history[1:]):
        run.require(
            not left_open, leak, expected="a closed connection", saw="it was still open after the call"
        )
