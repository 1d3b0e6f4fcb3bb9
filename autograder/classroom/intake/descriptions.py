"""The facts in words: what became of a download's files, and one student's whole history."""

import shlex
from collections import Counter
from collections.abc import Iterator

from autograder.classroom.intake.facts import Attempt, Decision, Download
from autograder.classroom.intake.term import FATES, Term
from autograder.prose import counted


def download_lines(term: Term, download: Download) -> Iterator[str]:
    """The sum, and any notebook that is nobody's."""
    fates = Counter(term.fate_of(entry)[0] for entry in download.entries)
    total, tally = len(download.entries), ", ".join(f"{fates[fate]} {fate}" for fate in FATES)
    yield f"{download.name}, read as {download.layout}: {counted(total, 'file')}, {tally}."
    lost = [each for each in download.entries if ".ipynb" in each.path and "nothing says" in each.passed_over]
    for entry in lost[:20]:
        yield f"  {entry.path} was left out: {entry.passed_over}. Give it with --student and --assignment."
    if total > fates["counted"]:
        yield f"  To list them: {shlex.join(['course', 'files', download.name])}"


def file_lines(term: Term, download: Download) -> Iterator[str]:
    yield f"{next(download_lines(term, download))} Given {download.when}."
    for entry in download.entries:
        fate, why = term.fate_of(entry)
        keys = dict.fromkeys(term.key_of(term.facts.attempts[each]) for each in entry.attempts)
        said = [*(f"{student}, {assignment}" for assignment, student in keys), *filter(None, [why])]
        yield f"  {fate:<11}  {entry.path}  ({'; '.join(said)})"


def person_lines(term: Term, student: str) -> Iterator[str]:
    accounts = [account for account, each in term.people.student_of.items() if each == student]
    yield f"{student} {term.people.students[student].name}".strip()
    yield f"  Accounts: {', '.join(accounts)}"
    for decision in term.facts.decisions:
        if decision.kind in ("join", "part") and set(decision.values) & set(accounts):
            yield _decided(decision)


def work_lines(term: Term, assignment: str, student: str) -> Iterator[str]:
    key = assignment, student
    if key not in term.work:
        key = assignment, term.team_of.get(key, student)
    if key not in term.work:
        return
    for attempt in term.work[key].attempts:
        yield from _attempt_lines(term, attempt)
    if (found := term.counts[key]).time:
        source = f", from {found.given_time.source}" if found.given_time else ""
        yield f"  The time that counts: {found.time:%Y-%m-%d %H:%M:%S} UTC{source}"
    yield from map(_decided, term.work[key].decisions)


def _attempt_lines(term: Term, attempt: Attempt) -> Iterator[str]:
    fate, why = term.fate([attempt.id])
    name = attempt.file.name if attempt.in_place else attempt.origin.file_name
    yield f"  {attempt.id}  {fate}{': ' * bool(why)}{why}  {name}, from {', '.join(attempt.sources)}"
    yield from (f'    time "{each.text}", from {each.source}' for each in attempt.times)
    if attempt.file.digest:
        yield f"    kept as history/files/{attempt.file.digest}"


def _decided(decision: Decision) -> str:
    what = decision.attempts if decision.kind == "choose" else decision.values
    when, who = decision.when or "no time recorded", decision.who or "no user recorded"
    return f"  {when}, {who}: {decision.kind} {' | '.join(what)}. Why: {decision.why}"
