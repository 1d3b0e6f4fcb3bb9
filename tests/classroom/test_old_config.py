"""config_format_1.txt is the nbgrader_config.py that `course init` wrote in format 1."""

import pkgutil
from pathlib import Path

import pytest
from traitlets.utils.importstring import import_item

from autograder.classroom.course import CONFIG_FILE, open_course
from autograder.classroom.release.handout import TEMPLATES
from autograder.classroom.release.preprocessors import HIDING_STEPS, MASTER_STEPS

OLD = Path(__file__).with_name("config_format_1.txt").read_text(encoding="utf-8")
NEW = (TEMPLATES / "nbgrader_config.txt").read_text(encoding="utf-8")
OWN = "# Zoë's\nc.CourseGrade.timezone = 'Europe/Paris'\nif True:\n    c.CourseGrade.memory_mb = 99\n"


@pytest.fixture
def opened(tmp_path):
    def opened(text, encoding="utf-8"):
        (tmp_path / CONFIG_FILE).write_bytes(text.encode(encoding))
        return open_course(tmp_path)

    return opened


def steps(course):
    return [import_item(step) for step in course.config.GenerateAssignment.preprocessors]


@pytest.mark.parametrize(
    ("saved", "encoding"),
    [
        (str, "utf-8"),
        (str.rstrip, "utf-8-sig"),
        (lambda text: text.replace("\n", "\r\n"), "utf-8"),
        (lambda text: text.replace("\n", "\r"), "utf-8"),
        (lambda text: "# coding: cp1252\n" + text.replace('"', "'"), "cp1252"),
    ],
)
def test_an_old_config_becomes_a_new_one_with_the_instructors_lines(opened, tmp_path, saved, encoding):
    assert opened(NEW + OWN).config == opened(saved(OLD + OWN), encoding).config
    migrated = (tmp_path / CONFIG_FILE).read_bytes()
    assert migrated.count(b"autograder") == 1
    assert saved(OWN).removeprefix("# coding: cp1252\n") in migrated.decode(encoding)
    open_course(tmp_path)
    assert (tmp_path / CONFIG_FILE).read_bytes() == migrated


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        (OLD, 30),
        (NEW + "c.ExecutePreprocessor.timeout = 90", 90),
        (OLD + "c.ExecutePreprocessor.timeout = 90", 90),
        (OLD.replace("# Deadlines.", "c.ExecutePreprocessor.timeout = 90\n#"), 90),
        (OLD.replace("timeout = 30", "timeout = 300"), 300),
        (OLD.replace("timeout = 30", "timeout = 60") + "c.ExecutePreprocessor.timeout = 90", 90),
        (OLD + "c.Execute.timeout = 45", 45),
    ],
    ids=range(7),
)
def test_the_timeout_that_the_instructor_set_counts(opened, text, seconds):
    assert opened(text).timeout == seconds


def test_generated_lines_that_were_edited_keep_their_meaning(opened):
    own = "nbconvert.preprocessors.ClearMetadataPreprocessor"
    expected = [*steps(opened(NEW)), import_item(own)]
    assert steps(opened(OLD.replace('StampCells",', f'StampCells",\n    "{own}",'))) == expected
    assert steps(opened(OLD + f"c.GenerateAssignment.preprocessors += ['{own}']")) == expected

    course = opened(OLD.replace(':warm_up"', ':warm_up"  # mine').replace('handout"', 'handout"  # too'))
    assert pkgutil.resolve_name(course.settings.warm_up) is pkgutil.resolve_name(opened(NEW).settings.warm_up)
    assert course.config.GenerateAssignment.post_convert_hook is None

    late = OLD.replace("autograder.classroom.deadlines.PercentPerDay", "late.Mine")
    assert opened(late).config.AssignLatePenalties.plugin_class == "late.Mine"


def test_a_config_written_by_hand_is_left_alone(opened, tmp_path):
    plugin = "autograder.classroom.deadlines.PercentPerDay"
    text = f"c.Execute.timeout = 30\nc.AssignLatePenalties.plugin_class = '{plugin}'"
    assert import_item(opened(text).config.AssignLatePenalties.plugin_class)
    assert (tmp_path / CONFIG_FILE).read_text(encoding="utf-8") == text


def test_a_class_takes_the_steps_that_build_the_lessons(opened):
    *_, saving = (taken := steps(opened(NEW)))[: 3 + len(MASTER_STEPS)]
    assert taken[2:-1] == [*MASTER_STEPS, saving, *HIDING_STEPS]
