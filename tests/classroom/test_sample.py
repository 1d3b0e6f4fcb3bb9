import tomllib
import zipfile
from pathlib import Path

import pytest

from autograder.authoring.source import read_lessons
from autograder.bundle import bundled
from autograder.classroom.intake.lms_names import read_name
from autograder.classroom.lms.columns import grade_column
from autograder.classroom.lms.sheets import read_sheet
from autograder.classroom.sample import making
from autograder.classroom.sample.making import LESSON, make_sample
from autograder.ipynb import markup

SOURCE = bundled("solutions") / f"{LESSON}.py"
ANSWERS = tomllib.loads(Path(making.__file__).with_name("answers.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("exercise", ANSWERS)
def test_every_edit_still_fits_the_lesson(exercise):
    solution = markup.solved(markup.answer_cell(SOURCE, exercise))
    edits = ANSWERS[exercise]["own_words"] + ANSWERS[exercise]["mistakes"]
    assert not [old for edit in edits for old in edit[::2] if old not in solution]


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
def test_the_zip_and_the_sheet_speak_of_the_same_students(tmp_path, lms):
    archive, path = make_sample(tmp_path / "class", read_lessons([SOURCE]), 10, lms)
    sheet = read_sheet(path, lms)
    with zipfile.ZipFile(archive) as download:
        handed_in = {read_name(lms, name.partition("/")[0]).origin.lms_id for name in download.namelist()}
    assert {person.lms_id for person in sheet.people} ^ handed_in == {"4025", "4027"}
    assert grade_column(sheet, LESSON, []).maximum == 10
    assert bool(sheet.people[0].submitted_at) == (lms == "moodle")
