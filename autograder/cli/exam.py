"""`course exam`: add an exam to a class, or show a student's variant of one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.options import Class, open_class

if TYPE_CHECKING:
    from autograder.classroom.course import Course

_QUESTIONS = "Each is TOPIC[:LEVEL[:POINTS[:KIND]]], such as reducers:2:5:repair."


def exam(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The assignment's name.")],
    questions: Annotated[list[str] | None, typer.Argument(metavar="[QUESTION]...", help=_QUESTIONS)] = None,
    show: Annotated[
        str, typer.Option(metavar="ID", help="Show this student's variant, with its solution.")
    ] = "",
    variants: Annotated[int, typer.Option(metavar="N", min=1, max=5000, help="Of each question.")] = 300,
    folder: Class = Path(),
) -> None:
    """Add an exam with a variant for each student."""
    from autograder.errors import CourseError
    from autograder.mastery import SUBJECTS

    if bool(show) == bool(questions):
        raise CourseError(
            f"Give either questions or --show. {_QUESTIONS} The topics are {', '.join(SUBJECTS)}."
        )
    if show:
        _show(open_class(folder), name, show)
    else:
        _add(open_class(folder), name, questions or [], variants)


def _add(course: "Course", name: str, texts: list[str], variants: int) -> None:
    from concurrent.futures import ProcessPoolExecutor
    from functools import partial

    from autograder.classroom.release.new_exam import add_exam, require_unused
    from autograder.drills.exam import make_exam, read_question
    from autograder.exams import key_path

    require_unused(course, name)
    questions = [read_question(text, number) for number, text in enumerate(texts, 1)]
    typer.echo(f"Writing and running {variants} variants of each question.")
    with ProcessPoolExecutor() as pool:
        made = make_exam(name, questions, variants, each=partial(pool.map, chunksize=10))
    add_exam(course, made, [question.points for question in questions])
    for id, each in zip(made.questions, questions, strict=True):
        typer.echo(f"  {id}: {each.kind}, {each.topic}, level {each.level}, {each.points:g} points")
    typer.echo(f"Keep {key_path(course.root, name)} secret, and back it up: grading needs it.")
    typer.echo(f"When the exam begins, hand it out with `course release {name}`.")


def _show(course: "Course", name: str, student: str) -> None:
    from autograder.classroom.records import read_record
    from autograder.drills.cases import told
    from autograder.exams import key_path, read_exam
    from autograder.marking.exam import id_in

    key = read_exam(key_path(course.root, name))
    record = read_record(course.folder("autograded", name, student))
    entered = (record and id_in(record)) or student
    typer.echo(f"# {name}, for the id {entered}")
    for id in key.questions:
        variant = key.variant(id, entered)
        hidden = "\n".join(f"- Given {case}: {told(outcome)}." for case, outcome in variant.hidden)
        typer.echo(f"\n## {id}\n\n{variant.task}\n\n```python\n{variant.starter}\n```")
        typer.echo(f"\n### A solution\n\n```python\n{variant.solution}\n```\n\n### Hidden cases\n\n{hidden}")
