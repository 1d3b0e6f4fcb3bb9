"""`practice`: a new problem each time."""

import random
from datetime import datetime
from typing import Any

from IPython.core.getipython import get_ipython

from autograder import mode
from autograder.drills.exercise import drill_id, find_drill
from autograder.drills.problem import KINDS, Kind
from autograder.drills.program import LEVELS
from autograder.errors import CourseError
from autograder.history import read_history
from autograder.mastery import SUBJECTS, mastery_of, next_topic
from autograder.notebook import session
from autograder.notebook.commands import Note


def practice(topic: str | None = None, *, kind: Kind | None = None, level: int | None = None) -> Note:
    """Show a new problem, and add a cell to answer it in. What is not given is chosen from your history."""
    if mode.grading():
        return Note("There is no practice while a notebook is being checked.")
    for name, given, known in (
        ("topic", topic, list(SUBJECTS)),
        ("kind", kind, KINDS),
        ("level", level, LEVELS),
    ):
        if given not in (None, *known):
            raise CourseError(f"There is no {name} {given!r}; there are {', '.join(map(str, known))}.")
    history = read_history(session.folder) if session.folder else []
    mastery = mastery_of(history)
    chosen = mastery[topic or next_topic(mastery.values(), datetime.now().astimezone())]
    done = sum(each.exercise.startswith("drill-") for each in chosen.tries)
    kind, level = kind or KINDS[done % len(KINDS)], int(level or chosen.level)
    id = drill_id(chosen.topic, kind, level, random.SystemRandom().randrange(10**6))
    drill = find_drill(id)
    assert drill
    shell: Any = get_ipython()
    if shell:
        shell.set_next_input(drill.exercise.starter)
    return Note(
        f"### {chosen.title}\n*{kind.title()} · level {level}*\n\n"
        + (drill.program and f"```python\n{drill.program}\n```\n\n")
        + f"{drill.task}\n\nAnswer in the new cell below, and run it. "
        + f'If there is none, `starter("{id}")` shows its text.'
    )
