import pkgutil
from datetime import UTC, datetime, timedelta

import pytest

from autograder.drills import topics
from autograder.history import Attempt
from autograder.mastery import SUBJECTS, mastery_of, next_topic, topic_of
from autograder.notebook.catalog import find

MONDAY = datetime(2031, 3, 3, tzinfo=UTC)


def tried(exercise, status, day=0):
    return Attempt(exercise, "", status, 0, 1, time=MONDAY + timedelta(day))


def chosen(history, day):
    return next_topic(mastery_of(history).values(), MONDAY + timedelta(day))


def test_the_subjects_are_the_generators_topics_and_name_real_exercises():
    files = {module.name.replace("_", "-") for module in pkgutil.iter_modules(topics.__path__)}
    assert set(SUBJECTS) == files
    for name, subject in SUBJECTS.items():
        assert all(topic_of(find(id).exercise.id) == name for id in subject.exercises.split())


def test_what_went_wrong_comes_first_though_it_was_mended_since():
    history = [
        tried("wrapper", "passed"),
        tried("doubled-list", "failed", 1),
        tried("doubled-list", "passed", 1),
    ]
    assert chosen(history, 30) == "reducers"


def test_a_topic_rests_after_right_answers_and_comes_back():
    history = [tried(f"drill-send-repair-1-{n}", "passed") for n in range(3)]
    history += [tried(f"drill-loops-predict-1-{n}", "passed", 3) for n in range(4)]
    send = mastery_of(history)["send"]
    assert (send.in_words, send.level) == ("good", 2)
    assert not send.is_due(MONDAY + timedelta(3)) and send.is_due(MONDAY + timedelta(4))
    assert chosen(history, 4) == "send"
    assert chosen([*history, tried("drill-send-connect-2-9", "passed", 4)], 11) == "loops"


@pytest.mark.parametrize("status", ["not-attempted", "error"])
def test_a_check_that_judged_nothing_is_no_try(status):
    assert mastery_of([tried("fan-out", status)])["send"].in_words == "not begun"
    assert chosen([tried("fan-out", status)], 0) == "keys"
