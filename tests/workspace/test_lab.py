import pytest

from autograder.bundle import bundled
from autograder.classroom.release.handout import equip
from autograder.errors import CourseError
from autograder.workspace.lab import add_missing_lessons, default_folder, notebooks_in

LESSONS = sorted(path.name for path in bundled("notebooks").glob("*.ipynb"))


def test_only_missing_lessons_are_copied(tmp_path):
    assert [path.name for path in add_missing_lessons(tmp_path)] == LESSONS
    first = tmp_path / LESSONS[0]
    first.write_text("my work", encoding="utf-8")
    assert add_missing_lessons(tmp_path) == []
    assert first.read_text(encoding="utf-8") == "my work"
    first.unlink()
    assert add_missing_lessons(tmp_path) == [first]


def test_a_handout_is_the_default_folder_and_gets_no_lessons(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_HOME", str(tmp_path))
    assert default_folder() == tmp_path / "work"
    equip(tmp_path, [])
    assert default_folder() == tmp_path
    assert add_missing_lessons(tmp_path) == add_missing_lessons(tmp_path / "01_one") == []
    assert notebooks_in(tmp_path) == []


def test_checkpoints_and_backups_are_not_lessons(tmp_path):
    for name in ("a.ipynb", "b/b.ipynb", ".ipynb_checkpoints/a.ipynb", "backups/2031/a.ipynb"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert notebooks_in(tmp_path) == [tmp_path / "a.ipynb", tmp_path / "b/b.ipynb"]


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "notes").touch()
    with pytest.raises(CourseError, match="is a file"):
        add_missing_lessons(tmp_path / "notes")
