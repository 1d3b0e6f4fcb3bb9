"""What assignments other than our lessons need."""

import json
import os
import sqlite3
import stat
import sys
import zipfile
from contextlib import closing

import pytest

from autograder.classroom.course import NotAClass, open_course
from autograder.classroom.gradebook.assignments import load_assignments
from autograder.classroom.grading.request import Request
from autograder.classroom.grading.start import grade_class
from autograder.classroom.lms.gradescope import container, export
from autograder.classroom.release.drafts import BadSource
from autograder.classroom.release.releasing import release
from tests import sample_class as sample
from tests.runner.support import linux_only
from tests.sample_class import FULL, Work, configure, hand_in


def edit_source(root, change):
    path = root / "source/hw1/shapes.ipynb"
    change(notebook := json.loads(path.read_bytes()))
    path.write_text(json.dumps(notebook))


@linux_only
def test_libraries_are_learnt_from_the_solution_and_never_from_a_submission(root, grade):
    edit_source(root, lambda notebook: notebook["cells"][4]["source"].insert(2, "    import wave\n"))
    check = "import sys\nassert 'wave' in sys.modules and 'netrc' not in sys.modules\nimport netrc\n"
    hand_in(root, "ana", Work.solved(root, area=check + sample.RIGHT["area"]))
    assert grade().results[0].score == FULL


@linux_only
def test_shared_data_and_a_warm_up_beside_the_config(root, grade):
    (data := root / "data").mkdir()
    (data / "big.txt").write_text("7")
    reading = f"assert open({str(data / 'big.txt')!r}).read() == '7'\n{sample.RIGHT['area']}"
    hand_in(root, "ana", Work.solved(root, area=reading))
    [refused] = grade().results
    assert any("c.CourseGrade.shared_data" in doubt for doubt in refused.doubts)

    (root / "ready.py").write_text("import os\ndef go():\n    os.environ['READY'] = 'yes'")
    configure(root, "c.CourseGrade.shared_data = ['data']\nc.CourseGrade.warm_up = 'ready:go'")
    hand_in(root, "bo", Work.solved(root, area=f"import os\nos.environ['READY']\n{reading}"))
    hand_in(root, "cy", Work.solved(root, area=f"open({str(data / 'big.txt')!r}, 'w')\n{reading}"))
    assert [each.score for each in grade_class(open_course(root), Request()).results] == [
        FULL,
        FULL,
        FULL - 2,
    ]


@linux_only
def test_a_warm_up_beside_the_config_goes_to_gradescope(root, tmp_path, monkeypatch):
    monkeypatch.setattr(export, "_installer", lambda _: {})  # it builds a wheel
    (root / "ready.py").write_text("import os\ndef go():\n    os.environ['READY'] = 'yes'")
    configure(root, "c.CourseGrade.warm_up = 'ready:go'")
    export.export_gradescope(open_course(root), "hw1", tmp_path / "out.zip")
    with zipfile.ZipFile(tmp_path / "out.zip") as packed:
        packed.extractall(tmp_path / "home/source")
    work = Work.solved(root, area=f"import os\nos.environ['READY']\n{sample.RIGHT['area']}")
    hand_in(root, "ana", work).rename(tmp_path / "home/submission")
    container.main(tmp_path / "home")
    assert json.loads((tmp_path / "home/results/results.json").read_bytes())["score"] == FULL


@pytest.mark.parametrize("folder", ["absent", ".", "..", "source", "source/hw1", "~"])
def test_shared_data_never_opens_the_class(root, folder):
    configure(root, f"c.CourseGrade.shared_data = [{folder!r}]")
    with pytest.raises(NotAClass, match="shared_data names"):
        grade_class(open_course(root), Request())


def test_a_kernel_that_is_not_installed_is_named(root, grade):
    configure(root, "c.ExecutePreprocessor.kernel_name = 'conda-env-stats'")
    hand_in(root, "ana", Work.solved(root))
    summary = grade()
    assert summary.results[0].score == FULL
    assert any("'conda-env-stats' is not installed" in each for each in summary.remarks)


def test_data_is_stored_once_and_written_files_are_kept_for_staff(root, grade):
    names = ["result.csv", "numbers.txt", "shapes.ipynb", "timestamp.txt"]
    hand_in(root, "ana", Work.solved(root).add(f"for name in {names}: Path(name).write_text('1')"))
    hand_in(root, "bo", Work.solved(root))
    grade()
    ana, bo = root / "autograded/ana/hw1", root / "autograded/bo/hw1"
    assert (ana / "numbers.txt").samefile(bo / "numbers.txt")
    assert {path.name for path in ana.iterdir() if path.read_bytes() == b"1"} == {
        "result.csv",
        "numbers.written.txt",
        "shapes.ipynb.written.txt",
        "timestamp.written.txt",
    }
    assert not list((root / "feedback").rglob("result.csv"))
    (root / "source/hw1/numbers.txt").write_text("60")
    assert (bo / "numbers.txt").read_text() == "10 20 30"
    hand_in(root, "ana", Work.solved(root))
    grade()
    assert [path.read_text() for path in (bo / "numbers.txt", *root.glob(".course-data/*"))] == ["60", "60"]
    assert not (ana / "result.csv").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="no groups")
def test_groupshared_opens_all_that_grading_writes_and_nothing_else(root):
    configure(root, "c.CourseDirectory.groupshared = True")
    (root / ".env").touch(0o600)
    hand_in(root, "ana", Work.solved(root))
    before, usual = {*root.rglob("*")} - {root / "gradebook.db"}, os.umask(0o077)
    try:
        grade_class(open_course(root), Request(confine=False))
    finally:
        assert os.umask(usual) == 0o077
    made = {path: 0o2070 if path.is_dir() else 0o060 for path in {*root.rglob("*")} - before}
    assert root / "feedback/ana/hw1/shapes.html" in made
    assert [path for path, bits in made.items() if path.stat().st_mode & bits != bits] == []
    assert stat.S_IMODE((root / ".env").stat().st_mode) == 0o600


@pytest.mark.parametrize("older", ["DROP TABLE task_cells", "ALTER TABLE grade DROP COLUMN extra_credit"])
def test_an_old_gradebook_is_refused_untouched(root, older):
    with closing(sqlite3.connect(root / "gradebook.db")) as database:
        database.execute(older)
    before = (root / "gradebook.db").read_bytes()
    with pytest.raises(NotAClass, match="`nbgrader db upgrade`"):
        load_assignments(open_course(root))
    assert (root / "gradebook.db").read_bytes() == before


@pytest.mark.parametrize("version", [{}, {"schema_version": 1}, {"schema_version": 2}])
def test_old_metadata_is_refused_with_the_command_that_upgrades_it(root, version):
    def age(notebook):
        for claims in filter(None, (cell["metadata"].get("nbgrader") for cell in notebook["cells"])):
            del claims["schema_version"]
            claims |= version

    edit_source(root, age)
    with pytest.raises(BadSource, match="`nbgrader update source`"):
        release(open_course(root), None)


def test_a_test_that_was_added_later_is_no_repair_but_a_deleted_one_is(root, grade):
    hand_in(root, "ana", Work.solved(root))
    hand_in(root, "bo", Work.solved(root).delete("test_area"))
    edit_source(
        root, lambda notebook: notebook["cells"].insert(6, sample.graded("more", 1, "assert area(1) > 3"))
    )
    for _ in range(2):
        release(open_course(root), None)
    assert [(each.status, each.score) for each in grade().results] == [("graded", 10), ("repaired", 10)]
