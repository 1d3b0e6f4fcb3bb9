"""A small class, and model-written work to hand in to it."""

import copy
import csv
import json
import shutil
import zipfile

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.converters import GenerateAssignment

from autograder.classroom.course import open_course

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
CONFIG = "c = get_config()\nc.CourseDirectory.course_id = 'sample'\nc.ExecutePreprocessor.timeout = 2\n"
RIGHT = {
    "area": "def area(r):\n    return math.pi * r**2",
    "shout": "def shout(text):\n    loud = text.upper()\n    return loud + MARK",
    "total": "def total(numbers):\n    return sum(numbers)",
}
FULL = 9  # and 3 more by hand


def _marked(new, grade_id, source, **claims):
    plain = {"schema_version": 3, "grade": False, "solution": False, "locked": False, "grade_id": grade_id}
    return new(source, metadata={"nbgrader": plain | claims})


def answer(grade_id, code):
    head, _, body = code.partition("\n")
    source = f"{head}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION"
    return _marked(new_code_cell, grade_id, source, solution=True)


def graded(grade_id, points, visible, hidden=""):
    source = visible + (f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS" if hidden else "")
    return _marked(new_code_cell, grade_id, source, grade=True, locked=True, points=points)


def demo(source):
    return new_code_cell(source, metadata={"tags": ["display-only"]})


def shapes():
    return [
        new_markdown_cell("# Shapes and <em>words</em>"),
        _marked(new_code_cell, "setup", "import math\nfrom pathlib import Path", locked=True),
        demo("tour = 'first demo'\nprint(tour)"),
        demo("print(tour, 'again')"),
        answer("area", RIGHT["area"]),
        graded("test_area", 2, "assert area(0) == 0"),
        new_code_cell("MARK = '!'"),
        answer("shout", RIGHT["shout"]),
        graded("test_shout", 3, "assert shout('a') == 'A!'", "assert shout('xyzzy') == 'XYZZY!', 'plugh'"),
        answer("total", RIGHT["total"]),
        graded(
            "test_total",
            4,
            "numbers = [int(word) for word in Path('numbers.txt').read_text().split()]\n"
            "2 * (total([]) == 0) + 2 * (total(numbers) == 60)",
        ),
        _marked(new_markdown_cell, "why", "Because.", grade=True, solution=True, points=2),
        _marked(new_markdown_cell, "style", "Write tidily.", task=True, locked=True, points=1),
    ]


def two_parts():
    save = "def save():\n    open('note.txt', 'w').write('kept')"
    load = "async def load():\n    return open('note.txt').read()"
    return {
        "a_write": [answer("save", save), graded("test_save", 1, "%time save()")],
        "b_read": [answer("load", load), graded("test_load", 2, "assert await load() == 'kept'")],
    }


def make_class(root):
    (root / "nbgrader_config.py").write_text(CONFIG, encoding="utf-8")
    release(root, "hw1", {"shapes": shapes()}, {"numbers.txt": "10 20 30"})
    release(root, "hw2", two_parts())


def release(root, assignment, notebooks, files=None):
    folder = root / "source" / assignment
    folder.mkdir(parents=True, exist_ok=True)
    for name, cells in notebooks.items():
        nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), folder / f"{name}.ipynb")
    for name, text in (files or {}).items():
        (folder / name).write_text(text, encoding="utf-8")
    directory = open_course(root).directory
    directory.assignment_id = assignment
    GenerateAssignment(coursedir=directory, force=True).start()


class Work:
    """A student's copy of a released notebook. Each edit returns the copy."""

    def __init__(self, root, notebook="hw1/shapes", **answers):
        self.notebook = json.loads((root / f"release/{notebook}.ipynb").read_bytes())
        self.cells = self.notebook["cells"]
        for name, source in answers.items():
            self.write(name, source)

    @classmethod
    def solved(cls, root, **answers):
        return cls(root, **RIGHT | answers)

    def at(self, name):
        """By grade id, or by how the cell's text begins."""
        return next(
            at
            for at, cell in enumerate(self.cells)
            if name == cell["metadata"].get("nbgrader", {}).get("grade_id")
            or (not name.islower() and "".join(cell["source"]).startswith(name))
            or ("(" in name and name in "".join(cell["source"]))
        )

    def cell(self, name):
        return self.cells[self.at(name)]

    def write(self, name, source, **changes):
        self.cell(name).update(source=source, **changes)
        return self

    def add(self, source, before=None, after=None, kind="code"):
        at = self.at(before) if before else self.at(after) + 1 if after else len(self.cells)
        self.cells.insert(at, (new_code_cell if kind == "code" else new_markdown_cell)(source))
        return self

    def copy(self, name, source=None):
        twin = copy.deepcopy(self.cell(name)) | {"id": f"twin-{len(self.cells)}"}
        self.cells.insert(self.at(name) + 1, twin if source is None else twin | {"source": source})
        return self

    def delete(self, name):
        del self.cells[self.at(name)]
        return self

    def move(self, name, to):
        self.cells.insert(to, self.cells.pop(self.at(name)))
        return self

    def forget(self, *keys):
        for cell in self.cells:
            cell.update({key: {} if key == "metadata" else "" for key in keys})
        return self

    def __bytes__(self):
        return json.dumps(self.notebook).encode()


def hand_in(root, student, work, assignment="hw1", name="shapes.ipynb", **files):
    folder = root / "submitted" / student / assignment
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(bytes(work))
    for stem, text in files.items():
        (folder / f"{stem}.txt").write_text(text, encoding="utf-8")
    return folder


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, bytes(content))
    return path


def copy_class(root, to):
    return shutil.copytree(root, to)


def configure(root, line):
    with (root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write(line + "\n")


def sheet(root):
    with (root / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {(row["student_id"], row["assignment"]): row for row in csv.DictReader(file)}
