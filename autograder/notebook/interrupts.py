"""Lets an interrupt stop a cell that awaits.

ipykernel answers the signal by queueing a callback, but does not wake its event loop. A loop that waits for a silent
server would sleep on, so it is woken a few times a second while a cell runs.
"""

import asyncio
from contextlib import suppress
from typing import Any

_next_wake: asyncio.TimerHandle | None = None


def make_interruptible(shell: Any) -> None:
    shell.events.register("pre_run_cell", _keep_waking)
    shell.events.register("post_run_cell", _stop_waking)


def _keep_waking(info: object = None) -> None:
    global _next_wake
    _stop_waking()
    with suppress(RuntimeError):  # a terminal has no loop
        _next_wake = asyncio.get_running_loop().call_later(0.2, _keep_waking)


def _stop_waking(result: object = None) -> None:
    if _next_wake:
        _next_wake.cancel()
