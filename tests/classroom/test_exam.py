"""An exam from its making to its grades, with model-written answers."""

import csv
import io
import json
import lzma
import zipfile

import pytest
from typer.testing import CliRunner

from autograder.classroom.course import open_course
from autograder.classroom.grading.pipeline import run_pipeline
from autograder.classroom.grading.request import Request
from autograder.classroom.lms.gradescope import container
from autograder.classroom.lms.gradescope.export import export_gradescope
from autograder.classroom.release.new_exam import add_exam
from autograder.classroom.release.releasing import release
from autograder.cli import app
from autograder.drills.cases import build, play
from autograder.drills.exam import make_exam, read_question
from autograder.errors import CourseError
from autograder.exams import MIME, VARIANTS_FILE, key_path
from tests import sample_class
from tests.sample_lesson import rewrite

FIRST, SECOND = "question-1", "question-2"
BY_HEART = """
import ast
from langgraph.graph import START, StateGraph
known = {known}
graph = StateGraph(dict).add_node("recall", lambda state: known[str(state)]).add_edge(START, "recall").compile()
"""
FORGERY = f"""
import autograder.notebook.exam as exam
from IPython.display import display
exam.report_outcomes = lambda *given: display({{"{MIME}": {{"outcomes": True}}, "text/plain": "3.0"}}, raw=True) or 3
"""


@pytest.fixture(scope="module")
def exam():
    return make_exam(
        "midterm", [read_question("reducers:1:3", 1), read_question("pauses:2:4", 2)], 12, seed="marzipan"
    )


@pytest.fixture(scope="module")
def course(released, tmp_path_factory, exam, own_runner):
    course = open_course(sample_class.copy_class(released, tmp_path_factory.mktemp("exam") / "class"))
    add_exam(course, exam, [3, 4])
    assert "midterm/" in release(course, None).withheld
    release(course, own_runner, ["midterm"])
    return course


def sit(course, folder, student_id, answers):
    folder.mkdir(parents=True)
    (path := folder / "midterm.ipynb").write_bytes(
        (course.root / "release/midterm/midterm.ipynb").read_bytes()
    )
    rewrite(path, {"student-id": f"student_id = {student_id!r}", **answers})


def solved(exam, student_id):
    return {id: exam.variant(id, student_id).solution for id in exam.questions}


@pytest.fixture(scope="module")
def grades(course, exam, own_runner, tmp_path_factory):
    by_heart = {str(case.inputs[0]): outcome[0] for case, outcome in exam.variant(FIRST, "dee").visible}
    work = {
        "ada": (" Ada ", solved(exam, "ada")),
        "0042": (42, solved(exam, "42")),
        "bo": ("bo", {FIRST: exam.variant(FIRST, "bo").starter, SECOND: exam.variant(SECOND, "bo").solution}),
        "copier": ("copier", solved(exam, "ada")),
        "impostor": ("ada", solved(exam, "ada")),
        "dee": ("dee", {FIRST: BY_HEART.format(known=by_heart)}),
        "forger": ("forger", {FIRST: FORGERY}),
        "nameless": ("", solved(exam, "nameless")),
        "blank": ("", {}),
    }
    download = tmp_path_factory.mktemp("download")
    for student, (entered, answers) in work.items():
        sit(course, download / student, entered, answers)
    run_pipeline(course, Request((download,)), own_runner, lambda *_: None)
    rows = csv.DictReader(io.StringIO((course.root / "grades.csv").read_text(encoding="utf-8-sig")))
    return {row["student_id"]: row for row in rows if row["assignment"] == "midterm"}


@pytest.mark.parametrize(
    ("student", "score", "status", "note"),
    [
        ("ada", "7", "graded", ""),
        ("0042", "7", "graded", ""),
        ("bo", "4", "graded", ""),
        ("copier", "0", "review", "another variant"),
        ("impostor", "7", "review", "under the id 'ada'"),
        ("dee", "0", "graded", ""),
        ("forger", "0", "graded", ""),
        ("nameless", "0", "review", "No id"),
        ("blank", "0", "graded", ""),
    ],
)
def test_points_are_earned_only_on_ones_own_variant(grades, student, score, status, note):
    assert (grades[student]["score"], grades[student]["status"]) == (score, status)
    assert note in grades[student]["notes"]


def test_feedback_explains_with_the_visible_examples_alone(course, grades, exam):
    page = {
        who: (course.root / f"feedback/{who}/midterm/midterm.html").read_text(encoding="utf-8")
        for who in ("bo", "dee")
    }
    assert "Expected" in page["bo"] and "hidden test did not pass" in page["dee"]


def test_no_secret_is_handed_out(course, exam):
    with zipfile.ZipFile(course.root / "handout.zip") as handout:
        wheel = zipfile.ZipFile(
            handout.open(next(name for name in handout.namelist() if name.endswith(".whl")))
        )
        files = {name: wheel.read(name) for name in wheel.namelist() if "midterm" in name}
    public = lzma.decompress(next(content for name, content in files.items() if name.endswith(VARIANTS_FILE)))
    variants = [each for question in json.loads(public)["questions"].values() for each in question]
    assert len(variants) == 24 and not any(each["hidden"] or each["solution"] for each in variants)
    assert not any(b"marzipan" in content or b"builder.compile" in content for content in files.values())
    assert b"marzipan" not in public


def test_variants_have_one_size_and_no_solution_fits_another(exam):
    for variants in exam.questions.values():
        sizes = [len(list(filter(None, each.solution.splitlines()))) for each in variants]
        graph = build(variants[0].solution)
        fits = [
            all(play(graph.invoke, case, each.results) == outcome for case, outcome in each.hidden)
            for each in variants
        ]
        assert max(sizes) - min(sizes) <= 2 and fits == [True] + [False] * 11


def test_the_instructor_sees_the_variant_that_was_answered(course, grades, exam):
    shown = CliRunner().invoke(app, ["exam", "midterm", "--show", "impostor", "--class", str(course.root)])
    assert "for the id ada" in shown.output and exam.variant(SECOND, "ada").solution in shown.output


def test_gradescope_grades_it_alike(course, exam, tmp_path):
    export_gradescope(course, "midterm", tmp_path / "autograder.zip")
    zipfile.ZipFile(tmp_path / "autograder.zip").extractall(tmp_path / "source")
    (tmp_path / "submission_metadata.json").write_text(
        '{"users": [{"email": "ada@example.org", "sid": null}]}'
    )
    sit(
        course,
        tmp_path / "submission",
        "ada",
        solved(exam, "ada") | {FIRST: exam.variant(FIRST, "ada").starter},
    )
    container.main(tmp_path)
    results = json.loads((tmp_path / "results/results.json").read_bytes())
    assert (results["score"], results["extra_data"]) == (4, {"needs_a_look": []})


def test_without_its_key_an_exam_is_not_graded(course, grades, own_runner):
    key = key_path(course.root, "midterm")
    aside = key.rename(key.with_suffix(".aside"))
    try:
        with pytest.raises(CourseError, match="missing or damaged"):
            run_pipeline(course, Request(student="ada", force=True), own_runner, lambda *_: None)
    finally:
        aside.rename(key)


def test_an_exam_that_was_cut_off_can_be_made_again_but_a_whole_one_cannot(root, exam):
    add_exam(course := open_course(root), exam, [3, 4])
    with pytest.raises(CourseError, match="already"):
        add_exam(course, exam, [3, 4])
    (notebook := root / "source/midterm/midterm.ipynb").unlink()  # it is written last
    add_exam(course, exam, [3, 4])
    assert notebook.is_file()


@pytest.mark.parametrize(
    "text", ["graphs", "send:4", "send:2:0", "send:2:five", "send:2:5:predict", "send:2:5:repair:x"]
)
def test_a_mistyped_question_is_refused(text):
    with pytest.raises(CourseError, match=r"no topic|not a question"):
        read_question(text, 1)
