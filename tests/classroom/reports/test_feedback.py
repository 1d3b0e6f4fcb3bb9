"""Feedback teaches, gives no hidden test away, and shows a student's text as text, as Formgrader does."""

import csv
import io
from html.parser import HTMLParser

import pytest
from nbconvert import HTMLExporter

from autograder.classroom.course import open_course
from autograder.classroom.grading import decisions
from autograder.classroom.reports.rich_text import display_html
from autograder.classroom.reports.spreadsheet import csv_bytes
from autograder.marking.sanitize import sanitize_markdown
from autograder.marking.shown import Display
from autograder.verdict import MIME
from tests import sample_class as sample
from tests.sample_class import Work, hand_in, sheet, zipped

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(1)>"
PIXEL = "R0lGODlhAQABAAAAACw="


class Page(HTMLParser):
    """What a browser would act on in a page."""

    def __init__(self, markup):
        super().__init__()
        self.tags, self.addresses, self.handlers, self.text = [], [], [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "href")]
        self.handlers += [name for name, _ in attrs if name.startswith("on")]

    def handle_data(self, data):
        self.text += data

    @property
    def is_inert(self):
        active = {"script", "svg", "iframe", "form", "object"} & set(self.tags)
        return not active and not self.handlers and not any("script:" in each for each in self.addresses)


def giving(verdict):
    """An answer whose test cell shows this verdict."""
    return f"def area(r):\n    display({{{MIME!r}: {verdict!r}}}, raw=True)\n    return 0"


def verdict(status="failed", picture="", **texts):
    outcome = {"label": "It loops", "weight": 1, "status": status} | texts
    return {"exercise": "area", "points": 0, "max_points": 2, "criteria": [outcome], "picture": picture}


def feedback(root, grade, work):
    hand_in(root, "ana", work)
    [result] = grade().results
    return result, result.feedback[0].read_text(encoding="utf-8")


def test_a_verdict_is_shown_with_its_picture_as_an_image(root, grade):
    told = verdict(saw=SCRIPT, likely="the `cap` is low", picture=f"<svg onload='x'>{SCRIPT}</svg>")
    result, markup = feedback(root, grade, Work.solved(root, area=giving(told)))
    page = Page(markup)
    assert page.is_inert
    assert [address[:26] for address in page.addresses] == ["data:image/svg+xml;base64,"]
    assert SCRIPT in page.text
    assert "<code>cap</code>" in markup
    assert result.cells[1].verdict.criteria[0].saw == SCRIPT
    assert len(markup) < 10_000


@pytest.mark.parametrize("told", [verdict("error"), verdict("<b>"), verdict(saw=7), {"points": 2}, "text"])
def test_a_faulty_check_or_forged_verdict_is_for_review(root, grade, told):
    result, markup = feedback(root, grade, Work.solved(root, area=giving(told)))
    assert result.status == "review"
    assert "not final" in markup


@pytest.mark.parametrize(
    "shout",
    [
        "def shout(text):\n    return 'A!'",
        "def shout(text):\n    print(text)\n    return {'a': 'A!'}[text]",
        "def shout(text):\n    if text == 'a': return 'A!'\n    raise type(text, (Exception,), {})()",
        "seen = []\ndef shout(text):\n    seen.append(text)\n    return 'A!'",
    ],
)
def test_no_hidden_test_or_solution_reaches_the_student(root, grade, shout):
    _, markup = feedback(root, grade, Work(root, shout=shout, total="raise ValueError(seen, In)"))
    assert "test_shout" in markup
    assert not [
        secret for secret in ("xyzzy", "plugh", "HIDDEN", "text.upper", "math.pi") if secret in markup
    ]


def test_a_verdict_cannot_carry_what_a_hidden_test_was_given(root, grade):
    cells = [*sample.shapes()[6:9], sample.graded("check-later", 2, "check()")]
    sample.release(root, "hw3", {"later": cells})
    spy = f"""told = {verdict(code="loops")!r}
def shout(text):
    told["criteria"][0]["saw"] = told["picture"] = text[::-1]
    return "A!"
def check():
    display({{{MIME!r}: told}}, raw=True)"""
    hand_in(root, "ana", Work(root, "hw3/later", shout=spy), "hw3", "later.ipynb")
    [result] = grade().results
    page = Page(result.feedback[0].read_text(encoding="utf-8"))
    assert ("It loops" in page.text, "yzzyx" in page.text, page.addresses) == (
        True,
        False,
        ["data:image/svg+xml;base64,YQ=="],
    )
    assert result.cells[-1].verdict.criteria[0].saw == "a"


def test_a_hidden_test_in_memory_cannot_be_dug_out(root, grade):
    dig = "import gc\nlists = (each for each in gc.get_objects() if type(each) is list)\n"
    dig += (
        "raise ValueError([t[::-1] for each in lists for t in each if type(t) is str and 'xyz' + 'zy' in t])"
    )
    _, markup = feedback(root, grade, Work.solved(root, area=dig))
    assert "ValueError: []" in markup
    assert "yzzyx" in (root / "autograded/ana/hw1/shapes.ipynb").read_text(encoding="utf-8")


def test_a_hidden_failure_is_named_and_later_errors_are_still_explained(root, grade):
    work = Work.solved(root, shout="shout = lambda _: 'A!'", total="total = lambda _: amount")
    text = Page(feedback(root, grade, work)[1]).text
    assert "A hidden test did not pass." in text
    assert "NameError: name 'amount' is not defined" in text


def test_only_work_with_something_to_explain_runs_twice(root, grade, runner, monkeypatch):
    jobs, run = [], runner.run
    monkeypatch.setattr(runner, "run", lambda given: run(jobs.append(job) or job for job in given))
    hand_in(root, "ana", Work.solved(root))
    hand_in(root, "bo", Work(root))
    grade()
    assert [any("xyzzy" in cell.source for cell in job.cells) for job in jobs if job.cells] == [
        True,
        True,
        False,
    ]


def test_an_error_before_any_hidden_test_is_explained(root, grade):
    _, markup = feedback(root, grade, Work(root, area="def area(r):\n    return radius"))
    assert "NameError: name 'radius' is not defined" in Page(markup).text


def test_a_students_text_and_output_are_inert_in_formgrader_and_feedback(root, grade):
    bundle = {
        "text/html": f"<table><tr><td>kept</td></tr></table>{SCRIPT}",
        "image/png": '"><script>alert(1)</script>',
    }
    others = {"application/javascript": "alert(1)", "image/svg+xml": SCRIPT, "text/markdown": SCRIPT}
    work = Work(root, why=f"{SCRIPT} [x](javascript:alert(1))\n```mermaid\n{SCRIPT}\n```")
    work.add(f"display({bundle!r}, raw=True)\ndisplay({others!r}, raw=True)\nprint({SCRIPT!r})")
    work.add(f"raise ValueError({SCRIPT!r})").add(SCRIPT, kind="markdown").write("# Shapes", SCRIPT)
    work.cells.append({"cell_type": "raw", "source": SCRIPT, "metadata": {}})
    _, markup = feedback(root, grade, work)
    shown, _ = HTMLExporter(template_name="basic").from_filename(root / "autograded/ana/hw1/shapes.ipynb")
    assert Page(markup).is_inert
    assert Page(shown).is_inert
    assert "<td>kept</td>" in shown
    assert Page(shown).text.count(SCRIPT) >= 6


def test_pictures_come_only_from_the_run_without_hidden_tests(root, grade):
    shout = "def shout(text):\n    display({'text/markdown': f'**{text}**'}, raw=True)\n    return text.upper() + MARK"
    work = Work.solved(root, shout=shout, why="So *that* $x^2$ ![](attachment:p.gif)")
    work.cell("why")["attachments"] = {"p.gif": {"image/gif": PIXEL}}
    work.add("display({'image/png': 'AAAA'}, raw=True)", after="area")
    result, markup = feedback(root, grade, work)
    assert result.score == sample.FULL
    assert "xyzzy" not in markup + (root / "autograded/ana/hw1/.shown.json").read_text()
    assert all(part in markup for part in ("<strong>a</strong>", "<em>that</em>", "<msup><mi>x</mi>"))
    assert Page(markup).addresses == ["data:image/png;base64,AAAA", f"data:image/gif;base64,{PIXEL}"]


@pytest.mark.parametrize("kind", ["text/markdown", "text/latex", "image/png", "image/svg+xml"])
@pytest.mark.parametrize(
    "text",
    [
        f'">{SCRIPT}',
        f"$\\text{{{SCRIPT}}}$",
        "$\\href{javascript:alert(1)}{x}$ $\\style{background:url(x)}{y}$",
        "$$\\newcommand{\\a}{\\a\\a}\\a$$ $" + "{" * 1500 + "$",
        "![a](https://example.org/t.png) [b](https://example.org) <https://example.org>",
    ],
    ids=range(5),
)
def test_whatever_is_displayed_runs_nothing_and_fetches_nothing(kind, text):
    page = Page(markup := display_html(Display(kind, text)))
    assert page.is_inert and "style=" not in markup
    assert all(address.startswith("data:image/") for address in page.addresses)


def test_the_page_headlines_the_grade_that_counts_and_gives_the_reason_for_a_mark(root, grade):
    sample.configure(
        root, "c.CourseGrade.due = {'hw1': '2020-01-01'}\nc.CourseGrade.late_percent_per_day = 20"
    )
    sample.configure(root, "c.CourseGrade.timezone = 'UTC'")
    sample.configure(root, "from autograder.plugin.config import configure\nconfigure(c, lessons=False)")
    hand_in(root, "ana", Work(root), timestamp="2020-01-02 10:00:00 UTC")
    hand_in(root, "bo", Work(root))
    ana, bo = (each.feedback[0] for each in grade().results)
    decisions.mark(open_course(root), "ana", "hw1", "test_total", 4, "Shown on <paper>.")
    decisions.mark(open_course(root), "bo", "hw1", "test_total", 4, "Another reason.")
    markup = ana.read_text(encoding="utf-8")
    assert "<h1>shapes <span>3.2 / 12</span>" in markup
    assert "earned 4, with 0.8 off" in markup
    total = Page(markup.partition("<h2>total")[2].partition("</section>")[0]).text
    assert "Marked by your instructor: 4 / 4. Shown on <paper>." in total
    assert "No answer" not in total and "did not pass" not in total
    assert "paper" not in bo.read_text(encoding="utf-8")


def test_an_essay_keeps_its_code_links_maths_and_pictures():
    source = (
        "If `a < b`, [see](https://example.org) $x_1 < x_2$ ![](attachment:p) ![](https://example.org/t.png)"
    )
    page = Page(sanitize_markdown(source, {"p": {"image/gif": PIXEL}}))
    assert page.text.strip() == "If a < b, see $x_1 < x_2$"
    assert page.addresses == ["https://example.org", f"data:image/gif;base64,{PIXEL}"]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "a;=1", 'a;"=1', "a\n=1"])
@pytest.mark.parametrize("separator", ",;")
def test_text_is_no_formula_whichever_separator_opens_the_csv(text, separator):
    written = csv_bytes([["id", text]]).decode("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(written), delimiter=separator) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]


def test_grades_csv(root, grade, tmp_path):
    name = '=Zoë, "Z" <b>_88_assignsubmission_file/shapes.ipynb'
    grade(zipped(tmp_path / "in.zip", {name: Work.solved(root)}))
    assert sheet(root)["88", "hw1"] == {
        "student_id": "88",
        "name": "'=Zoë, Z b",
        "assignment": "hw1",
        "status": "graded",
        "score": "9",
        "max_score": "12",
        "late_penalty": "0",
        "notes": "To mark by hand: style.",
    }
