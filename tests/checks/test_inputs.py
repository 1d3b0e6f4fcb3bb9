import re
from pathlib import Path

import pytest

from autograder.checks import (
    Exercise,
    Graph,
    Scene,
    around,
    drawn,
    every_mix_of,
    lists_of,
    mixes_of,
    spellings,
)
from autograder.checks.judge import judge
from tests.checks.graphs import line


def test_lists_go_from_none_to_many_with_repeats_and_both_orders():
    assert ["".join(each) for each in lists_of("abc")] == ["", "a", "bb", "ca", "aba", "bcab"]


@pytest.mark.parametrize("items", ["a", "ab", "abcdefg"])
@pytest.mark.parametrize(("least", "most"), [(0, 1), (1, 3), (2, 2), (3, 9)])
def test_lists_reach_their_bounds_and_keep_within_them(items, least, most):
    lengths = [len(each) for each in lists_of(items, least=least, most=most)]
    assert lengths == sorted(lengths) and (lengths[0], lengths[-1]) == (least, most)


def test_thresholds_spellings_and_mixes():
    assert around(0.7, 0.01) == [0.69, 0.7, 0.71]
    assert spellings("yes") == ["yes", "YES", "Yes", " yes\n"]
    assert [tuple(mix.values()) for mix in mixes_of(dict, a=[1, 2, 3], b="xy")] == [
        (1, "x"),
        (2, "y"),
        (3, "x"),
    ]
    assert len(every_mix_of(dict, a=[1, 2, 3], b="xy")) == 6


def test_dice_roll_alike_everywhere():
    made = drawn(lambda dice, size: (dice.number(1, 6), "".join(dice.some_of("abcde", size))), [2, 4])
    assert made == [(1, "cedb"), (6, "ce")]


def summing(runs):
    exercise = Exercise("sum", {"graph": Graph}, hints=[], why="")

    @exercise.scenario
    def summed(graph, numbers):
        runs.append(Scene().run(graph, {"n": numbers}))
        return runs[-1]

    @exercise.criterion(given=reversed(lists_of([1, 2, 3])))
    def adds(summed, numbers):
        """It adds."""
        summed.expect("n", sum(numbers))

    @exercise.criterion(given=lists_of([1, 2, 3]))
    def signs(summed):
        """It signs."""
        summed.expect("text", "me")

    return exercise


def by(add):
    return line(add=lambda state: {"n": add(state["n"]), "text": "me"})


def statuses(judgement):
    return [outcome.status for outcome in judgement.verdict.criteria]


def test_a_right_answer_runs_once_for_each_input_and_is_never_traced():
    runs = []
    assert statuses(judge(summing(runs), [by(sum)])) == ["passed", "passed"]
    assert [run.recorded for run in runs] == [None] * 6


def test_only_the_smallest_input_that_fails_is_traced_and_shown():
    runs = []
    judgement = judge(summing(runs), [by(lambda numbers: sum(set(numbers)))])
    failure = judgement.verdict.criteria[0]
    assert (failure.ran, failure.expected) == ("your graph on `{'n': [2, 2]}`", "`n` to be `4`")
    assert failure.saw == "it was `2`"
    assert [run.recorded for run in runs if run.recorded] == [[judgement.trace]]
    assert judgement.step.name == "add"


def test_a_crash_on_an_edge_case_costs_one_criterion_and_on_most_inputs_all():
    assert statuses(judge(summing([]), [by(lambda n: n[0] + sum(n[1:]))])) == ["failed", "passed"]
    assert statuses(judge(summing([]), [by(lambda n: (n and n.total) or 0)])) == ["failed", "blocked"]


def test_a_failure_that_does_not_happen_again_still_counts():
    wrong = [1]
    assert statuses(judge(summing([]), [by(lambda n: wrong.pop() if wrong else sum(n))]))[0] == "failed"


def test_an_answer_cannot_change_the_inputs():
    exercise = summing([])
    judge(exercise, [by(lambda numbers: numbers.clear())])
    assert list(exercise.criteria[1].given) == lists_of([1, 2, 3])


def test_a_criterion_that_reads_the_trace_gets_one():
    exercise = summing([])

    @exercise.criterion(given=[[1], [2]])
    def one_step(summed):
        """One step runs."""
        summed.expect_steps("add")

    assert statuses(judge(exercise, [by(sum)])) == ["passed"] * 3


def test_one_function_judges_several_criteria_which_share_the_run_on_an_input():
    runs = []
    exercise = summing(runs)
    exercise.criteria.clear()

    def adds(summed, numbers):
        summed.expect("n", sum(numbers))

    for label, numbers in {"One.": [4], "Again.": [4], "None.": [], "Two.": [4, 5]}.items():
        exercise.add(label, adds, on=numbers)
    judged = judge(exercise, [by(lambda numbers: sum(numbers[:1]))])
    assert statuses(judged) == ["passed", "passed", "passed", "failed"]
    assert judged.verdict.criteria[3].label == "Two." and len(runs) == 3


@pytest.mark.parametrize(
    ("options", "judge", "message"),
    [
        ({"given": []}, lambda numbers: None, "no inputs"),
        ({"given": [1]}, lambda graph: None, "does not use"),
        ({}, lambda summed: None, "no `given`"),
        ({"given": [1]}, lambda grpah, numbers: None, "asks for"),
        ({"given": [1], "gate": True}, lambda summed: None, "whole exercise"),
        ({"on": 1}, lambda graph: None, "does not use"),
        ({"on": 1, "given": [2]}, lambda summed: None, "not both"),
    ],
)
def test_a_criterion_that_cannot_work_is_refused_at_once(options, judge, message):
    judge.__doc__ = "A label."
    with pytest.raises(TypeError, match=message):
        summing([]).criterion(**options)(judge)


def test_the_manuals_example_finds_what_one_input_would_miss():
    manual = (Path(__file__).parents[2] / "docs" / "exercises.md").read_text(encoding="utf-8")
    source = re.search(r"## Criteria.*?```python\n(.*?)```", manual, re.S)[1]
    exec(source, names := {})
    assert len(source.splitlines()) <= 10
    right, wrong = (
        judge(names["shout"], [line(shout=lambda state, tidy=tidy: {"text": tidy(state["text"]).upper()})])
        for tidy in (str, str.strip)
    )
    assert (right.verdict.status, wrong.verdict.status) == ("passed", "failed")
