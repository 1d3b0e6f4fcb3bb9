"""A supervisor starts one worker at a time, holds it to its limits and clears up after it.

It never reads a notebook or its results, so that a worker forked from it inherits nobody's work.
"""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from time import monotonic
from typing import IO

from autograder.runner.attempt_files import AttemptFiles
from autograder.runner.processes import Worker, adopt_orphans, descendants
from autograder.runner.usage import Limits, LimitsHit, Stopwatch, uses_more_than

GRACE_SECONDS = 1.0  # between interrupting a cell and killing its process
START_SECONDS = 300.0
HEADROOM_MB = 300  # for the libraries that were loaded before the notebook began


Start = Callable[[AttemptFiles, list[str]], Worker]


def serve(requests: IO[bytes], replies: int, folder: Path, start: Start, words: Sequence[str] = ()) -> None:
    """Carry out requests until the caller closes the connection or dies.

    `start` is given an attempt, and those of the `words` that its notebook mentions.
    """
    adopt_orphans()
    with suppress(BrokenPipeError):
        reply(replies, {"folder": str(folder), "words": words})
        for request in requests:
            root, limits, mentioned = json.loads(request)
            attempt = AttemptFiles(Path(root))
            worker = start(attempt, mentioned)
            try:
                hit = _watch(worker, attempt, Limits(*limits), replies)
            finally:
                worker.end()
            reply(replies, asdict(hit))


def reply(replies: int, message: object) -> None:
    os.write(replies, json.dumps(message).encode() + b"\n")


def _watch(worker: Worker, attempt: AttemptFiles, limits: Limits, replies: int) -> LimitsHit:
    hit = LimitsHit()
    cell, limit, stopwatch = -1, START_SECONDS, Stopwatch()
    ticks, due = 0, float("inf")
    while not worker.ends_within_a_tick():
        os.write(replies, b"\n")  # fails once the caller has gone
        ticks += 1
        if cell < (running := min(attempt.running_cell(), len(limits.seconds) - 1)):
            cell, limit, stopwatch = running, limits.seconds[running] or float("inf"), Stopwatch()
            due = max((monotonic() + limits.deadline) / 2, monotonic() + GRACE_SECONDS)
            if ticks % 10:  # listing processes costs more than most cells do, so it is for slow ones
                continue
        processes = descendants()
        stopwatch.advance(processes)
        if uses_more_than(processes, limits.memory_mb + HEADROOM_MB):
            hit.out_of_memory = True
            break
        if stopwatch.seconds <= limit and monotonic() <= due:
            continue
        if cell in hit.late:
            break
        hit.late.append(cell)
        attempt.interrupt.write_text(str(cell), encoding="ascii")
        worker.interrupt()
        limit, due = stopwatch.seconds + GRACE_SECONDS, monotonic() + 4 * GRACE_SECONDS
    hit.killed = worker.killed
    return hit
