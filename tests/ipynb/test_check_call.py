import pytest

from autograder.ipynb.check_call import BEGIN_HIDDEN, END_HIDDEN, scoring

HIDDEN = f"{BEGIN_HIDDEN}\nassert f(0) == 0\n{END_HIDDEN}"


@pytest.mark.parametrize(
    ("cell", "released"),
    [
        ('check("é", f, points=3)', 'check("é", f, points=2.5)'),
        (
            'check(\n    "a",  # id\n    f,\n    points=3,\n)',
            'check(\n    "a",  # id\n    f,\n    points=2.5,\n)',
        ),
        ("check('a', f)", "check('a', f, points=2.5)"),
        ('check("a", f, points=3);', 'check("a", f, points=2.5)'),
        ('%time x = 1\ncheck("a", f, points=3)', '%time x = 1\ncheck("a", f, points=2.5)'),
        (f'check("a", f, points=3)\n{HIDDEN}', f'{HIDDEN}\ncheck("a", f, points=2.5)'),
        (f'{HIDDEN}\ncheck("a", f, points=3)', f'{HIDDEN}\ncheck("a", f, points=2.5)'),
        ('check("a", f, points=3)\nassert f(1)', 'assert f(1)\ncheck("a", f, points=2.5)'),
        (
            f'check("a", f, points=3)\n{BEGIN_HIDDEN}\ncheck("b", f)\n{END_HIDDEN}',
            f'{BEGIN_HIDDEN}\ncheck("b", f)\n{END_HIDDEN}\ncheck("a", f, points=2.5)',
        ),
        (
            f'{BEGIN_HIDDEN}\ncheck("b", f, points=1)\nassert f(1)\n{END_HIDDEN}',
            f'{BEGIN_HIDDEN}\nassert f(1)\n{END_HIDDEN}\n{BEGIN_HIDDEN}\ncheck("b", f, points=2.5)\n{END_HIDDEN}',
        ),
        ("assert f(1) == 2", "assert f(1) == 2"),
    ],
)
def test_a_test_cell_ends_in_its_check_at_the_cells_points(cell, released):
    assert scoring(cell, 2.5) == released
    assert scoring(released, 2.5) == released
