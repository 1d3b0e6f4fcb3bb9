"""A manual mark was given for one answer. When that answer changes, a person has to look again."""

from dataclasses import replace

from autograder.ipynb.roles import answers_with_tests
from autograder.marking.marks import Record


def with_reopened(earlier: Record | None, record: Record) -> Record:
    """The record, naming each written answer that has changed and each test of code that has."""
    if earlier is None:
        return record
    before = {(each.name, mark.cell): mark.digest for each in earlier.notebooks for mark in each.marks}
    changed = [
        (notebook.name, mark.cell)
        for notebook in record.notebooks
        for answer, tests in answers_with_tests(notebook.marks)
        if before.get((notebook.name, answer.cell), answer.digest) != answer.digest
        for mark in ([answer] if answer.role == "manual" else tests)
    ]
    return replace(record, reopen=tuple(dict.fromkeys([*earlier.reopen, *changed])))
