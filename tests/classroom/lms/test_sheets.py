"""Reading LMS sheets as spreadsheets save them, and changing nothing but the grades."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.classroom.lms.columns import grade_column
from autograder.classroom.lms.sheets import read_sheet
from autograder.classroom.lms.table import BadSheet, normalize_sheet_id, read_number, read_table

CANVAS = [
    ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "HW 1 (71)", "HW 10 (72)", "Final Score"],
    ["", "", "", "", "", "Manual Posting", "", ""],
    ["    Points Possible", "", "", "", "", "12.50", "5.00", "(read only)"],
    ["Müller, Jörg", "4021", "0007", "jm", "A; B", "", "1.25", "85.00"],
    ['Quill, Ada "Q"', "4022", "0008", "aq", "A", "EX", "", "85.00"],
]
MOODLE_IN_GERMAN = [
    ["ID", "Vollständiger Name", "Status", "Gruppe", "Bewertung", "Bestwertung", "Änderbar", "Kommentar"],
    ["Teilnehmer/in4021", "Jörg Müller", "Abgegeben", "", "12.50", "12.50", "Ja", "Gut,\nweiter so"],
    ["Teilnehmer/in4022", "Ada Quill", "Abgegeben", "", "12.50", "12.50", "Ja", ""],
]


def saved(rows, encoding="utf-8", mark=".", before="", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([cell.replace(".", mark) for cell in row] for row in rows)
    return (before + text.getvalue()).encode(encoding)


@pytest.fixture
def sheet_of(tmp_path):
    def sheet_of(content, lms=None):
        (tmp_path / "sheet.csv").write_bytes(content)
        return read_sheet(tmp_path / "sheet.csv", lms)

    return sheet_of


@pytest.mark.parametrize(("rows", "index"), [(CANVAS, 5), (MOODLE_IN_GERMAN, 4)])
@pytest.mark.parametrize(
    "way",
    [
        {},
        {"encoding": "utf-8-sig", "lineterminator": "\n"},
        {"encoding": "cp1252", "delimiter": ";", "mark": ","},
        {"encoding": "utf-16", "delimiter": "\t", "mark": ","},
        {"encoding": "utf-16-be", "before": "\ufeff"},
        {"quoting": csv.QUOTE_ALL, "mark": ","},
        {"delimiter": ";", "before": "sep=;\r\n"},
        {"before": "Grades, spring\n\n"},
    ],
    ids=str,
)
def test_a_sheet_reads_alike_however_it_was_saved_and_keeps_its_bytes(sheet_of, rows, index, way):
    sheet = sheet_of(saved(rows, **way))
    column = grade_column(sheet, "hw1", ["hw1", "hw10"])
    assert (column.index, column.maximum) == (index, 12.5)
    assert [person.lms_id for person in sheet.people] == ["4021", "4022"]
    assert sheet.people[0].name == "Jörg Müller"
    expected = [list(row) for row in rows]
    expected[-2][index] = "7.25"
    grade = "7.25".replace(".", way.get("mark", "."))
    assert sheet.table.filled({(sheet.people[0].row, index): grade}) == saved(expected, **way)


def test_a_brightspace_sheet_with_other_capitals_and_a_row_of_totals(sheet_of):
    sheet = sheet_of(b"USERNAME,HW1 POINTS GRADE <NUMERIC MAXPOINTS:7.5>,X\n#aq,,#\n#bm,1,#\nTotal,1,")
    assert [person.lms_id for person in sheet.people] == ["aq", "bm"]
    assert grade_column(sheet, "hw1", []).maximum == 7.5


@pytest.mark.parametrize(("name", "encoding"), [("Иванова, Ия", "cp1251"), ("表, 十郎", "cp932")])
def test_an_encoding_that_is_not_western_comes_back_unharmed(sheet_of, name, encoding):
    rows = [*CANVAS[:3], [name, *CANVAS[3][1:]]]
    sheet = sheet_of(saved(rows, encoding))
    rows[3][5] = "3"
    assert sheet.table.filled({(sheet.people[0].row, 5): "3"}) == saved(rows, encoding)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text('a é,;"\n1', max_size=6), min_size=3, max_size=3))
def test_no_text_in_another_cell_moves_the_grade(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    rows = [list("abcdefghijkl"), [texts[0], texts[1], "old", texts[2], *"efghijkl"]]
    path.write_bytes(saved(rows))
    table = read_table(path)
    rows[1][2] = "new"
    assert table.filled({(table.rows[1], 2): "new"}) == saved(rows)


def test_a_row_that_lost_its_empty_cells_is_lengthened(sheet_of):
    sheet = sheet_of(b"Student,ID,Section,hw1 (7)\nAda,1\nBo,2,,3")
    filled = sheet.table.filled({(person.row, at): str(at) for person in sheet.people for at in (5, 3)})
    assert filled == b"Student,ID,Section,hw1 (7)\nAda,1,,3,,5\nBo,2,,3,,5"


@pytest.mark.parametrize(
    ("text", "value"),
    [("10", 10), ("8,5", 8.5), ("1,000.00", 1000), ("1.000,50", 1000.5), ("10.00000", 10), ("1,000", None)],
)
def test_numbers(text, value):
    assert read_number(text) == value


@pytest.mark.parametrize("text", ["4021", "004021", "4,021", "4.021", "4021.0", "4021,00", '="4021"'])
def test_an_id_survives_being_taken_for_a_number(text):
    assert normalize_sheet_id(text) == "4021"


@pytest.mark.parametrize(
    ("titles", "chosen"),
    [
        (["Quiz (1)", "Lesson 2: First subgraph (2)", "Lesson 12: First subgraph (3)"], 1),
        (["First subgraph (1)", "First subgraph survey (2)"], 0),
        (["Problem set (1)", "Current Score", "Unposted Final Points"], None),
        (["02 First subgraph (1)", "Current Score", "Unposted Final Points"], 0),
        (["Midterm exam (1)"], None),
        (["Quiz 2: First subgraph (1)"], None),
        (["Quiz (1)", "Essay (2)"], None),
        (["First subgraph (1)", "First subgraph (2)"], None),
        (["03 State mapping (1)"], None),
        ([], None),
    ],
)
def test_a_canvas_column_is_taken_only_if_there_is_no_doubt(sheet_of, titles, chosen):
    sheet = sheet_of(saved([["Student", "ID", "Section", *titles], ["Ada", "1", ""]]))
    names = ["02_first_subgraph", "03_state_mapping"]
    if chosen is None:
        with pytest.raises(BadSheet, match="--column"):
            grade_column(sheet, names[0], names)
    else:
        assert grade_column(sheet, names[0], names).title == titles[chosen]


@pytest.mark.parametrize("title", ["hw 10", "72", "HW 10 (72)"])
def test_a_column_can_be_named(sheet_of, title):
    assert grade_column(sheet_of(saved(CANVAS)), "hw1", [], title).maximum == 5


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "is not a Moodle grading worksheet"),
        (b"PK\3\4", "give the sheet as a CSV file"),
        (saved(CANVAS), "use `course export canvas`"),
        (b"Identifier,Grade,Scale,Status\nParticipant 1,,Pass Fail,Done", "grades on a scale"),
        (b"Identifier,Grade,Maximum Grade,Status\nParticipant 1,,1.000,Done", "row 2: the maximum '1.000'"),
    ],
)
def test_a_sheet_that_cannot_be_used_names_the_cause(sheet_of, content, complaint):
    with pytest.raises(BadSheet, match=complaint):
        grade_column(sheet_of(content, "moodle"), "hw1", [])
