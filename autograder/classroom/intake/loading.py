"""A folder in submitted/, ready to run, with what intake had to say of it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from autograder.classroom.intake.submitted import read_timestamp
from autograder.classroom.records import read_origins
from autograder.files import digest
from autograder.ipynb.master import Master
from autograder.marking.assignment import Assignment
from autograder.marking.marks import Note
from autograder.marking.submission import TIMESTAMP_FILE, Submission, handed_in, load_submission, problem_with


def load_submitted(
    assignment: Assignment, student: str, folder: Path, others: Sequence[Master] = ()
) -> Submission:
    found = handed_in(assignment, folder)
    said = {
        name: origin.notes
        for name, origin in read_origins(folder).items()
        if origin.notes
        and (path := found.get(name))
        and not problem_with(path)
        and digest(path.read_bytes()) == origin.digest
    }
    submission = load_submission(assignment, student, folder, others, said)
    notes = [*(note for each in said.values() for note in each), *submission.notes]
    if TIMESTAMP_FILE in found and read_timestamp(found[TIMESTAMP_FILE]) is None:
        notes.append(Note("doubt", f"{TIMESTAMP_FILE} holds no time, so the work does not count as late."))
    return replace(submission, notes=tuple(dict.fromkeys(notes)))
