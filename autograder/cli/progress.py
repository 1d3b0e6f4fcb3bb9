"""A learner's progress as text."""

from collections.abc import Iterator
from dataclasses import replace

from autograder.verdict.render import criteria_lines
from autograder.workspace.progress import Exercise, Progress

BAR = 7


def progress_lines(lessons: list[Progress]) -> Iterator[str]:
    width = max(len(lesson.path.stem) for lesson in lessons)
    for lesson in lessons:
        yield f"{lesson.path.stem:<{width}}  {_summary(lesson)}"
        yield from (f"    {text}" for text in (*lesson.problems, *lesson.remarks))
        for mark in lesson.by_hand:
            state = "written" if mark.attempted else "not written yet"
            yield f"    {mark.cell}: {state}; its {mark.max_points:g} points are given by hand"
    if len(lessons) > 1:
        yield f"\nIn all: {_tally(lessons)}"
    unfinished = [lesson for lesson in lessons if not lesson.done]
    if len(lessons) == 1:
        for exercise in lessons[0].open[1:]:
            yield from _explain(exercise)
    if any(lesson.outdated for lesson in lessons):
        yield "\nThere is a newer version of a lesson: `python start.py update` fetches it and keeps your work."
    yield ""
    yield from _next(unfinished[0]) if unfinished else ["Every exercise passes. Well done."]


def _summary(lesson: Progress) -> str:
    if not lesson.exercises:
        return "not checked" if lesson.problems else "no exercises"
    marks = "".join("#" if each.passed else "x" if each.begun else "." for each in lesson.exercises)
    state = "done" if lesson.done else f"open: {', '.join(each.name for each in lesson.open)}"
    if not any(each.begun for each in lesson.exercises):
        state = "not attempted"
    return f"{f'[{marks}]':<{BAR + 2}}  {_tally([lesson]):<34}  {state if lesson.open or lesson.done else ''}"


def _tally(lessons: list[Progress]) -> str:
    exercises = [exercise for lesson in lessons for exercise in lesson.exercises]
    passed = sum(exercise.passed for exercise in exercises)
    points, most = sum(each.points for each in lessons), sum(each.max_points for each in lessons)
    return f"{passed} of {len(exercises)} passed, {points:g} of {most:g} points"


def _next(lesson: Progress) -> Iterator[str]:
    if lesson.problems:
        yield f"Next: put right {lesson.path}. {lesson.problems[0]}"
    else:
        yield f"Next: {lesson.open[0].name}, in {lesson.path}"
        yield from _explain(lesson.open[0])


def _explain(exercise: Exercise) -> Iterator[str]:
    """The first thing that stands between an exercise and a pass."""
    test = exercise.test
    if not exercise.begun:
        return
    yield f"  {exercise.name}: {test.points:g} of {test.max_points:g} points"
    if exercise.answer and exercise.answer.problem:
        yield f"    Your answer cell did not finish. {exercise.answer.problem}"
    elif test.problem:
        yield f"    Its check did not finish. {test.problem}"
    elif test.verdict and (unmet := test.verdict.first_unmet):
        yield from (f"    {line}" for line in criteria_lines(replace(test.verdict, criteria=(unmet,))))
