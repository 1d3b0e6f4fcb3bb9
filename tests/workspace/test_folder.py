import shutil

import pytest

from autograder.bundle import bundled
from autograder.errors import CourseError
from autograder.workspace.folder import default_folder, prepare
from autograder.workspace.originals import find_copies, notebooks_in
from tests.sample_lesson import HALF_RIGHT, NAME, RIGHT, cells, notebook_in, rewrite

LESSONS = sorted(path.name for path in bundled("notebooks").glob("*.ipynb"))


def start(folder):
    return "\n".join(prepare(folder))


def lessons_found(path):
    return [each.path for kind in find_copies(path) for each in kind]


@pytest.fixture
def unpack(folder, tmp_path, monkeypatch):
    """Unpacks the whole of release/ as a student's handout, over whatever is there."""
    monkeypatch.setenv("COURSE_HOME", str(tmp_path / "student"))
    return lambda: shutil.copytree(folder / "release", tmp_path / "student", dirs_exist_ok=True)


def test_only_missing_lessons_are_copied(tmp_path):
    start(tmp_path)
    assert [path.name for path in notebooks_in(tmp_path)] == [*LESSONS, "practice.ipynb"]
    first = tmp_path / LESSONS[0]
    first.write_text("my work", encoding="utf-8")
    (tmp_path / LESSONS[1]).rename(tmp_path / "renamed.ipynb")
    assert start(tmp_path) == ""
    assert first.read_text(encoding="utf-8") == "my work"
    first.unlink()
    assert "Copied 1 " in start(tmp_path) and first.exists()


def test_unpacking_a_handout_again_is_harmless(unpack):
    root = unpack()
    work = default_folder()
    start(work)
    assert notebooks_in(root) == [notebook_in(root / "work"), root / "work" / "practice.ipynb"]
    rewrite(notebook_in(work), {"double": RIGHT})
    (work / NAME / "criteria.py").write_text("# mine", encoding="utf-8")
    unpack()
    assert lessons_found(root) == [notebook_in(work)]
    assert start(work) == ""
    assert cells(notebook_in(work))["double"].source == RIGHT
    assert (work / NAME / "criteria.py").read_text(encoding="utf-8") == "# mine"


@pytest.mark.parametrize("started_before", [False, True])
def test_work_done_beside_start_py_moves_to_safety(unpack, started_before):
    if started_before:
        start(unpack() / "work")
    root = unpack()
    rewrite(notebook_in(root), {"double": RIGHT})
    (root / NAME / "notes.txt").write_text("mine", encoding="utf-8")
    assert "is now in" in start(root / "work")
    start(unpack() / "work")
    assert cells(notebook_in(root / "work"))["double"].source == RIGHT
    assert (root / "work" / NAME / "notes.txt").exists()


def test_work_in_two_places_is_all_kept(unpack):
    start(work := unpack() / "work")
    rewrite(notebook_in(work), {"double": RIGHT})
    rewrite(notebook_in(unpack()), {"double": HALF_RIGHT})
    assert "two places" in start(work)
    [backup] = work.glob("backups/*")
    assert [cells(notebook_in(each))["double"].source for each in (work, backup)] == [RIGHT, HALF_RIGHT]


def test_an_instructor_who_tries_the_release_leaves_it_as_it_is(folder, monkeypatch):
    monkeypatch.setenv("COURSE_HOME", str(folder / "release"))
    before = sorted((folder / "release").rglob("*"))
    start(default_folder())
    assert sorted((folder / "release").rglob("*")) == before
    assert lessons_found(default_folder()) == [notebook_in(folder / "try-out")]


def test_a_blank_copy_does_not_hide_a_renamed_one_with_answers(unpack):
    blank = notebook_in(unpack())
    renamed = shutil.copy(blank, blank.with_name("mine.ipynb"))
    rewrite(renamed, {"double": RIGHT})
    assert lessons_found(blank.parent) == [renamed]


def test_checkpoints_and_backups_are_not_lessons(tmp_path):
    for name in ("a.ipynb", "b/b.ipynb", ".ipynb_checkpoints/a.ipynb", "backups/2031/a.ipynb"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert notebooks_in(tmp_path) == [tmp_path / "a.ipynb", tmp_path / "b/b.ipynb"]


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "notes").touch()
    with pytest.raises(CourseError, match="is a file"):
        start(tmp_path / "notes")
