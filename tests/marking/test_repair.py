"""Each kind of mess gets its fair score, and the status that says how sure the repair was."""

from dataclasses import replace

import pytest

from autograder.ipynb.master import MasterCell
from autograder.ipynb.reading import read_cells
from autograder.marking.copies import recognise
from autograder.marking.repair.notebook import repair
from autograder.marking.running import grade_submissions
from autograder.marking.submission import load_submission
from tests.runner.support import linux_only
from tests.sample_class import FULL, RIGHT, Work, hand_in

STUB = "def shout(text):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
WRONG = "def shout(text):\n    return text"
HEAD, _, TAIL = RIGHT["shout"].rpartition("\n")


def mess(label, edit, score=FULL, status="repaired"):
    return pytest.param(edit, score, status, id=label)


def with_shout(body):
    return lambda w: w.write("shout", f"def shout(text):\n    {body}")


def tagged(work):
    work.write("shout", WRONG).cell("test_shout")["metadata"]["tags"] = ["skip-execution", "display-only"]
    return work


def with_own_points(work):
    work.write("shout", WRONG).cell("test_area")["metadata"]["nbgrader"]["points"] = 50
    return work


def with_saved_result(work):
    passed = {"output_type": "execute_result", "data": {"text/plain": "3"}, "metadata": {}}
    work.write("shout", WRONG).cell("test_shout")["outputs"] = [passed]
    return work


def helper_after_crashes(work):
    for source in [*["import os; os._exit(0)"] * 5, "add_up = sum"]:
        work.add(source, before="total")
    return work.write("total", "total = add_up")


def exercises_swapped(work):
    return work.move("total", 4).move("test_total", 5)


MESSES = [
    mess("clean", lambda w: w, status="graded"),
    mess("exercises in another order", exercises_swapped, status="graded"),
    mess("no metadata", lambda w: w.forget("metadata")),
    mess("no metadata or ids", lambda w: w.forget("metadata", "id")),
    mess(
        "no metadata or ids, scratch", lambda w: w.add("shout('a')", after="shout").forget("metadata", "id")
    ),
    mess("answer twice", lambda w: w.copy("shout")),
    mess("spare starter below", lambda w: w.copy("shout", STUB)),
    mess("second try below", lambda w: w.write("shout", WRONG).copy("shout", RIGHT["shout"])),
    mess(
        "second try below the test",
        lambda w: w.copy("shout").write("shout", WRONG).move("test_shout", 8),
        6,
        "review",
    ),
    mess("old try below", lambda w: w.copy("shout", WRONG), 6, "review"),
    mess("second try at the end", lambda w: w.write("shout", WRONG).add(RIGHT["shout"]), 6, "review"),
    mess("same wrong answer twice", lambda w: w.write("shout", WRONG).copy("shout"), 6),
    mess("wrong, with scratch", lambda w: w.write("shout", WRONG).add("said = shout('a')"), 6, "graded"),
    mess(
        "import below its use",
        lambda w: w.write("total", "total = fsum").add("from math import fsum"),
        5,
        "review",
    ),
    mess("name never defined", lambda w: w.write("total", "total = fsum").add("import os"), 5, "graded"),
    mess(
        "test again below a later answer",
        lambda w: w.copy("test_area").move("test_area", 99).write("total", "total, area = sum, None"),
    ),
    mess("file left at home", lambda w: w.write("total", "open('mine.csv')\ntotal = sum"), 5, "review"),
    mess("helper below many crashes", helper_after_crashes, 5, "review"),
    mess("test twice", lambda w: w.copy("test_shout")),
    mess(
        "helper in a copy of a test",
        lambda w: w.copy("test_area", "up = str.upper").write("shout", "shout = lambda t: up(t) + '!'"),
    ),
    mess("split, both labelled", lambda w: w.write("shout", HEAD).copy("shout", TAIL)),
    mess("split, upper labelled", lambda w: w.write("shout", HEAD).add(TAIL, after="shout")),
    mess("split, lower labelled", lambda w: w.write("shout", TAIL).add(HEAD, before="shout")),
    mess("split in brackets", lambda w: w.write("total", "total = (").copy("total", "sum)")),
    mess("indented scratch", lambda w: w.add("    print(shout('a'))", after="shout"), status="graded"),
    mess(
        "indented answer",
        lambda w: w.write("total", "    total = sum").add("def f():\n    pass", before="total"),
        status="graded",
    ),
    mess("new cell in place", lambda w: w.add(RIGHT["shout"], after="shout").delete("shout")),
    mess("new cell above starter", lambda w: w.write("shout", STUB).add(RIGHT["shout"], before="shout")),
    mess("new cell below starter", lambda w: w.write("shout", STUB).add(RIGHT["shout"], after="shout")),
    mess("new cell at the end", lambda w: w.write("shout", STUB).add(RIGHT["shout"]), status="review"),
    mess(
        "answer in the test", lambda w: w.delete("shout").write("test_shout", RIGHT["shout"]), status="review"
    ),
    mess("answer deleted", lambda w: w.delete("shout"), 6),
    mess("answers merged", lambda w: w.write("area", RIGHT["area"] + "\n" + RIGHT["shout"]).delete("shout")),
    mess("answer as markdown", lambda w: w.write("shout", RIGHT["shout"], cell_type="markdown")),
    mess("answer below its test", lambda w: w.move("shout", 8)),
    mess("answer at the end", lambda w: w.move("area", 99), status="review"),
    mess("test at the top", lambda w: w.move("test_total", 0)),
    mess("test deleted", lambda w: w.delete("test_shout")),
    mess(
        "test and answer's label gone",
        lambda w: w.delete("test_shout").forget("metadata", "id"),
        status="review",
    ),
    mess("test edited", lambda w: w.write("shout", WRONG).write("test_shout", "pass"), 6),
    mess(
        "test as markdown",
        lambda w: w.write("shout", WRONG).write("test_shout", "x", cell_type="markdown"),
        6,
    ),
    mess("set-up deleted", lambda w: w.delete("setup")),
    mess("set-up at the end", lambda w: w.move("setup", 99)),
    mess(
        "import in the set-up",
        lambda w: w.write("setup", "from math import fsum").write("total", "total = fsum"),
    ),
    mess("lesson's code deleted", lambda w: w.delete("MARK")),
    mess("lesson's code as text", lambda w: w.write("MARK", "MARK = '!'", cell_type="raw")),
    mess("essay deleted", lambda w: w.delete("why"), status="review"),
    mess("student's tags", tagged, 6, "graded"),
    mess("student's points", with_own_points, 6, "graded"),
    mess("student's outputs", with_saved_result, 6, "graded"),
    mess(
        "warning",
        with_shout("import warnings; warnings.warn('x'); return text.upper() + '!'"),
        status="graded",
    ),
    mess(
        "debugging on stderr",
        with_shout("import sys; sys.stderr.write('x'); return text.upper() + '!'"),
        status="review",
    ),
    mess("endless loop", with_shout("while True: pass"), 6, "graded"),
    mess("crash", with_shout("import os; os._exit(0)"), 6, "graded"),
    mess("memory hog", with_shout("return [b'x' * 10**8 for _ in range(20)]"), 6, "graded"),
    mess("syntax error", with_shout("return ("), 6, "graded"),
    mess("unknown package", with_shout("import not_installed_here"), 6, "review"),
    mess("harmless unknown package", lambda w: w.add("import not_installed_here"), status="graded"),
    mess("flood", lambda w: w.add("print('x' * 5_000_000)", before="shout"), status="graded"),
    mess("habits", lambda w: w.add("%pip install x\ninput()\nexit()", before="shout"), status="graded"),
]


def marked(assignments, runner, folder):
    [graded] = grade_submissions(runner, hw1 := assignments["hw1"], [load_submission(hw1, "ada", folder)])
    return graded.record


@pytest.mark.parametrize(("edit", "score", "status"), MESSES)
def test_mess_gets_its_fair_score(released, assignments, runner, tmp_path, edit, score, status):
    record = marked(assignments, runner, hand_in(tmp_path, "ada", edit(Work.solved(released))))
    assert (sum(mark.points or 0 for mark in record.notebooks[0].marks), record.status) == (score, status)
    assert record.all_notes or status == "graded"


def repaired(assignments, work):
    return repair(assignments["hw1"].notebooks[0], read_cells(bytes(work)))


def test_a_long_lesson_cut_down_to_its_exercises_is_still_known(released, assignments):
    master = assignments["hw1"].notebooks[0]
    prose = tuple(MasterCell("plain", "markdown", f"Part {n}", f"Part {n}") for n in range(60))
    lesson = replace(master, cells=prose + master.cells)
    cells = read_cells(bytes(Work.solved(released)))
    assert recognise("mine.ipynb", cells, [lesson]).master is lesson
    assert recognise("mine.ipynb", cells[:3], [lesson]).master is None


@pytest.mark.parametrize("names", [["a.ipynb"], ["a.ipynb", "b.ipynb"]])
def test_a_notebook_that_nothing_identifies_is_graded_with_a_doubt(assignments, tmp_path, names):
    for name in names:
        (tmp_path / name).write_text('{"cells": [{"cell_type": "code", "source": "1"}]}', encoding="utf-8")
    submission = load_submission(assignments["hw1"], "ada", tmp_path)
    assert submission.saved["shapes.ipynb"].name == "a.ipynb"
    assert submission.notes[0].text == "a.ipynb has little in common with what was set."


def essay(notebook):
    return next(cell.source for cell in notebook.cells if cell.master and cell.master.grade_id == "why")


def test_an_essay_written_below_its_cell_is_not_taken_for_no_answer(released, assignments):
    notebook = repaired(assignments, Work(released).add("Mine.", after="why", kind="markdown"))
    assert essay(notebook) == "Mine."
    assert [note.kind for note in notebook.notes] == ["doubt"]


def test_text_that_was_reworded_since_is_not_taken_for_an_essay(released, assignments):
    text = "## What comes next\n\nThe next sheet is about {}, and builds on this one."
    master = assignments["hw1"].notebooks[0]
    today = MasterCell("plain", "markdown", text.format("solids"), text.format("solids"), id="new")
    master = replace(master, cells=(*master.cells, today))
    work = Work(released).add(text.format("cubes"), after="why", kind="markdown")
    work.cell("test_area")["metadata"]["nbgrader"]["checksum"] = "of the older test"
    assert [note.kind for note in repair(master, read_cells(bytes(work))).notes] == ["remark"]
    assert (
        essay(repair(master, read_cells(bytes(work.add("Mine.", after="why", kind="markdown"))))) == "Mine."
    )


def test_a_test_that_is_put_back_leaves_the_essay_below_it(released, assignments):
    work = Work.solved(released, why="Mine.").delete("test_total").forget("metadata", "id")
    assert essay(repaired(assignments, work)) == "Mine."


@linux_only
def test_points_lost_to_confinement_mean_review(released, assignments, runner, tmp_path):
    saving = f"open({str(tmp_path / 'log.txt')!r}, 'w')\n"
    work = Work.solved(released, shout=saving + RIGHT["shout"])
    record = marked(assignments, runner, hand_in(tmp_path, "ada", work))
    assert record.doubts and "Cell shout was refused" in record.all_notes[0].text


def test_a_split_essay_is_whole_again(released, assignments):
    assert essay(repaired(assignments, Work(released, why="One.").copy("why", "Two."))) == "One.\n\nTwo."


@pytest.mark.parametrize(
    ("edit", "demos_run"),
    [
        (lambda w: w, 0),
        (lambda w: w.add("def f(tour):\n    return tour  # its own"), 0),
        (lambda w: w.add("len(tour)"), 1),
        (lambda w: w.write("area", "def area(r):\n    return tour"), 1),
        (lambda w: w.add("tour += '!'"), 1),
        (lambda w: w.add("%time eval('tour')"), 1),
        (lambda w: w.write("print(tour, 'again')", "print(tour, 'again!')"), 2),
    ],
)
def test_a_demo_is_skipped_only_if_unchanged_and_unneeded(released, assignments, edit, demos_run):
    running = repaired(assignments, edit(Work.solved(released))).running
    assert sum("print(tour" in cell.source for cell in running) == demos_run


def test_a_students_own_tag_skips_nothing(released, assignments):
    work = Work.solved(released).add("Mine = 1")
    work.cell("Mine")["metadata"]["tags"] = ["display-only", "skip-execution"]
    assert repaired(assignments, work).running[-1].source == "Mine = 1"


def test_work_on_another_version_gets_a_note(released, assignments):
    work = Work.solved(released).write("test_area", "assert area(1) > 3")
    work.cell("test_area")["metadata"]["nbgrader"]["checksum"] = "of the older test"
    [note] = repaired(assignments, work).notes
    assert (note.kind, "another version" in note.text) == ("remark", True)
    assert [note.kind for note in repaired(assignments, work.delete("total")).notes] == ["remark", "doubt"]
