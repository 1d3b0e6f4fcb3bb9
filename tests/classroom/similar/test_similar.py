from types import SimpleNamespace

from bs4 import BeautifulSoup
from typer.testing import CliRunner

from autograder.classroom.gradebook.results import CellScore, Result
from autograder.classroom.similar import matching
from autograder.classroom.similar.matching import Answer, matches
from autograder.classroom.similar.page import _shared
from autograder.cli import app
from autograder.exams import ID_CELL, Exam, Variant
from autograder.ipynb.master import Master, MasterCell
from benchmarks.similar import QUESTIONS, generated
from tests.sample_class import Work, hand_in, sheet

CODE, PROSE = QUESTIONS["word-counts"], QUESTIONS["why-private"]
OWN, RENAMED = CODE["independent"][0], CODE["copies"][0]["text"]


def test_the_command_shows_a_pair_as_text_and_changes_no_score(root, grade):
    hostile = "</pre><script>alert(1)</script> "
    hand_in(root, "ana", Work.solved(root, area=OWN, why=hostile + PROSE["independent"][1]))
    hand_in(root, "bo", Work.solved(root, area=RENAMED, why=hostile + PROSE["copies"][0]["text"]))
    hand_in(root, "cy", Work.solved(root, area=CODE["independent"][2], why=PROSE["independent"][0]))
    hand_in(root, "di", b"{")
    grade()
    before = sheet(root)
    said = CliRunner().invoke(app, ["similar", "--class", str(root)], catch_exceptions=False).output
    assert said.startswith("1 pair") and "ana and bo: hw1/shapes/area, hw1/shapes/why" in said
    page = BeautifulSoup((root / "similar.html").read_bytes(), "html.parser")
    assert [each.text.strip() for each in page.select("pre")[:2]] == [OWN.strip(), RENAMED.strip()]
    assert hostile in page.select("pre")[2].text and not page.select("script")
    assert "table.get(w,0)+1" in page.select("pre")[1].mark.text
    assert sheet(root) == before
    assert 'href="similar.html"' in (root / "report.html").read_text(encoding="utf-8")


def test_what_was_handed_out_or_many_wrote_makes_no_pair():
    def pairs(count, given=()):
        return [each.students for each in matches({str(n): Answer(OWN, given) for n in range(count)})]

    assert pairs(2) == [("0", "1")] and len(pairs(4)) == 6
    assert pairs(5) == pairs(2, (RENAMED,)) == []


def test_in_an_exam_each_students_starter_is_their_variants(tmp_path):
    starters = CODE["independent"][2], CODE["independent"][4]
    exam = Exam("mid", "salt", {"q": [Variant("", each, [], []) for each in starters]})
    (key := tmp_path / "key").write_bytes(exam.packed())
    master = Master("mid", "mid", (MasterCell("answer", "code", "", "", grade_id="q"),))

    def pairs(added):
        results = []
        for student in "abcde":
            answers = {
                ID_CELL: f"student_id = {student!r}",
                "q": exam.variant("q", student).starter + added.get(student, ""),
            }
            cells = tuple(
                CellScore(cell, "answer", notebook="mid", answer=text) for cell, text in answers.items()
            )
            results.append(Result(f"id-{student}", "", "mid", "graded", 1, 1, cells=cells))
        found = _shared(SimpleNamespace(name="mid", notebooks=(master,), exam=key), results)
        return [each.match.students for each in found]

    assert pairs({}) == []
    assert pairs({"a": OWN, "d": RENAMED}) == [("id-a", "id-d")]


def test_the_pairs_that_are_tried_grow_with_the_class_and_not_its_square(monkeypatch):
    sizes, combinations = [], matching.combinations
    monkeypatch.setattr(
        matching, "combinations", lambda some, n: sizes.append(len(some)) or combinations(some, n)
    )
    assert [each.students for each in matches(generated(400))] == [
        (f"{n:05}", f"{n + 1:05}") for n in range(0, 400, 100)
    ]
    assert max(sizes) == 10
