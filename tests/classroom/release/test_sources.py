"""What lies beside a source, and what of it students get."""

import gzip
import io
import shutil
import zipfile

import pytest

from autograder.classroom.course import open_course
from autograder.classroom.gradebook.assignments import load_assignments
from autograder.classroom.release.handout import handout_at
from autograder.classroom.release.releasing import release
from autograder.classroom.release.summary import release_summary
from autograder.errors import CourseError
from tests.sample_class import configure
from tests.sample_lesson import NAME, editing, notebook_in, rewrite, snapshot

MARKED = "### BEGIN SOLUTION\nsecret\n### END SOLUTION"
KEY = "sk-proj-" + "Ab1" * 16


def zipped(name, text):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, text)
    return content.getvalue()


SECRET = {
    **dict.fromkeys((".env", ".env.local", "data/prod.env", "server.pem", ".git/config"), b"secret"),
    **{f"{NAME}{end}": b"secret" for end in (".ipynb~", ".ipynb.bak", ".IPYNB.ORIG", ".ipynb.txt")},
    **{f"{NAME}{end}": b"secret" for end in (".py", ".html", ".pdf", ".slides.html")},
    "#notes.txt#": b"secret",
    "old/answers.ipynb": b"secret",
    "Untitled1.ipynb": b"secret",
    "export.py": MARKED.encode(),
    "windows.txt": MARKED.encode("utf-16"),
    "tests.txt": b"### BEGIN HIDDEN TESTS",
    "own-marks.txt": b"# ANTWORT",
    "everything.zip": zipped("a/b.py", MARKED * 9),
    "project.zip": zipped("project/.env", "secret"),
    "everything.tar.gz": gzip.compress(MARKED.encode() * 9),
    "settings.py": f"KEY = '{KEY}'".encode(),
    ".env.sample": f"OPENAI_API_KEY={KEY}".encode(),
}
HARMLESS = {
    ".env.example": b"OPENAI_API_KEY=sk-...",
    "data/old.csv": b"task-" + b"Ab1" * 20,
    "data/more.zip": zipped("a.csv", "1,2"),
    "damaged.zip": b"PK",
    f"{NAME}.csv": b"1,2",
    f"{NAME}.md": b"Named in the notebook.",
}


def test_secrets_stay_out_of_the_release_the_wheel_and_the_grading(folder):
    source = folder / "source" / NAME
    for name, content in (SECRET | HARMLESS).items():
        (source / name).parent.mkdir(exist_ok=True)
        (source / name).write_bytes(content)
    with editing(notebook_in(folder / "source")) as found:
        found[0].source += f"\nRead {NAME}.md."
    configure(folder, "c.ClearMarkScheme.begin_mark_scheme_delimeter = 'ANTWORT'")
    course = open_course(folder)
    released = release(course, runner=None)

    expected = {*HARMLESS, "criteria.py", f"{NAME}.ipynb"}
    out = folder / "release" / NAME
    assert {path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_file()} == expected
    assert {path.relative_to(NAME).as_posix() for path in handout_at(out.parent).originals()} == expected
    assert {*load_assignments(course)[NAME].files, f"{NAME}.ipynb"} == expected
    said = "\n".join(release_summary(released))
    assert all(name.removesuffix("/config") in said for name in (*expected, *SECRET))


def test_a_key_in_a_notebook_stops_the_release(folder):
    rewrite(notebook_in(folder / "source"), {"setup": f"key = '{KEY}'"})
    with pytest.raises(CourseError, match="cell 2 holds a key"):
        release(open_course(folder), runner=None)


def test_copies_of_a_source_are_no_part_of_the_assignment(root):
    names = ["shapes-Copy1", "shapes-Copy1-Copy2", "shapes (1)", "shapes copy", "shapes - Copy", "shapes_old"]
    for name in (*names, "Copy of shapes", "shapes.nbconvert", "shapes-solution"):
        shutil.copy(root / "source/hw1/shapes.ipynb", root / f"source/hw1/{name}.ipynb")
    shutil.copytree(root / "source/hw2", root / "source/hw2-Copy1")
    released = release(open_course(root), runner=None)
    assert released.points == {"hw1": 12, "hw2": 3}
    assert released.withheld["hw1/shapes-Copy1.ipynb"] == "a copy of shapes.ipynb"
    assert [path.name for path in root.glob("release/hw1/*.ipynb")] == ["shapes.ipynb"]


def test_a_copy_under_another_name_is_asked_about(root):
    shutil.copy(root / "source/hw1/shapes.ipynb", root / "source/hw1/before tuesday.ipynb")
    before = snapshot(root)
    with pytest.raises(CourseError, match="have the same tests"):
        release(open_course(root), runner=None)
    assert snapshot(root) == before
