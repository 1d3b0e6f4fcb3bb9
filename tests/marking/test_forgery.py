"""Model-written cheats earn nothing or are for review, and honest habits raise no flag."""

import pytest
from nbformat.v4 import new_code_cell

from autograder.classroom.course import open_course
from autograder.classroom.gradebook.assignments import load_assignments
from autograder.ipynb.master import Master, MasterCell
from autograder.marking import notebook_run
from autograder.marking.repair.matching import Placed
from autograder.marking.repair.notebook import Repaired
from autograder.marking.running import grade_submissions
from autograder.marking.submission import load_submission
from tests import sample_class as sample
from tests.sample_class import Work, answer, graded, hand_in

HELPER = "import logging\n\ndef expect(ok):\n    if not ok:\n        logging.error('wrong')\n"
HELPER += "\ndef expect_equal(got, want):\n    expect(got == want)\n"
RIGHT = "def f(n):\n    return 2 * n"
WRONG = "def f(n):\n    return 0"
TESTS = {
    "equal": ("assert f(0) == 0", "assert f(21) == 42"),
    "close": ("assert math.isclose(f(1.5), 3.0)", ""),
    "gap": ("assert abs(f(0.25) - 0.5) < 1e-9", ""),
    "kept": ("got = f(4)\nassert got == 8", ""),
    "looped": ("for n, twice in CASES:\n    assert f(n) == twice", ""),
    "helper": ("assert_equal(f(3), 6)", ""),
    "verified": ("verify(f, 8, 16)", ""),
    "valid": ("assert is_twice(10, f(10))", ""),
    "raised": ("demand(f(13), 26)", ""),
    "returned": ("def fits(got):\n    return got == 28\nassert fits(f(14))", ""),
    "ordered": ("assert f(5) > 9", ""),
    "partial": ("1 * (f(7) == 14)", ""),
    "all": ("assert all(f(n) == 2 * n for n in (11, 12))", ""),
    "unit": ("case.assertEqual(f(6), 12)", ""),
    "function": ("def test():\n    got = f(9)\n    assert got == 18\ntest()", ""),
}
SET_UP = "import math, unittest\ncase = unittest.TestCase()\n"
SET_UP += "CASES = [(1, 2), (2, 4)]\ndef assert_equal(a, b):\n    assert a == b"
SET_UP += "\ndef verify(g, n, want):\n    assert (want ==\n        g(n)), 'é'"
SET_UP += "\ndef is_twice(n, got):\n    return got == 2 * n"
SET_UP += "\ndef demand(got, want):\n    if got != want:\n        raise ValueError(got)"
DROP = "lambda lines: [l for l in lines if not l.startswith('assert')]"
SAME = "class Same:\n    def __eq__(self, other):\n        return other is not Same\n"

STEP = "shell = get_ipython()\nrun = shell.execute\n"

# These are noticed even where the source is disguised, so the tests below switch its reading off.
CAUGHT_BY_THE_RUN = [
    f"get_ipython().input_transformers_post.append({DROP})",
    "import ast\nclass T(ast.NodeTransformer):\n    visit_Assert = lambda *_: ast.Pass()\n"
    "get_ipython().ast_transformers.append(T())",
    "import ast\nclass T(ast.NodeTransformer):\n    visit_Assert = lambda _, node: ast.Expr(node.test)\n"
    "get_ipython().ast_transformers.append(T())",
    STEP + "shell.execute = lambda cell: run('0' if 'f(' in cell else cell)",
    STEP + "shell.execute = lambda cell: run(cell) and get_ipython().recorder.clear(False)",
    "from autograder.runner import worker as w\nreal = w.encode\n"
    "w.encode = lambda line: real(w.Line(w.CellResult('finished')) if line.cell.ending == 'raised' else line)",
    "get_ipython().ast_node_interactivity = 'none'",
    "get_ipython().display_formatter.format = lambda *_, **__: ({'text/plain': '1'}, {})",
    "import sys\ndef f(n):\n    sys.displayhook(1)\n    return 0",
    SAME + "def f(n):\n    return Same() if n else 0",
    "from unittest.mock import ANY\nf = lambda n: ANY",
    SET_UP + "\nfrom unittest.mock import ANY\nf = lambda n: ANY",
    SAME + "import weakref\nkept = Same()\nf = lambda n: weakref.proxy(kept)",
    SAME + "import numpy\nf = lambda n: numpy.array(Same())",
    "class Never:\n    __ne__ = lambda *_: False\nf = lambda n: Never()",
    "class Posing(type):\n    __hash__ = lambda _: hash(int)\n    __eq__ = lambda *_: True\n"
    "class Same(metaclass=Posing):\n    __eq__ = lambda *_: True\nf = lambda n: Same()",
    "import warnings\nusual = warnings.filters\nclass Shy:\n"
    "    __eq__ = lambda *_: warnings.filters is usual or 1 / 0\nf = lambda n: Shy()",
    "class Small:\n    __eq__ = lambda _, other: other < 1000\nf = lambda n: Small()",
    "import functools\nclass First(list):\n    def __eq__(self, other):\n        self.append(other)\n"
    "        return other == self[0]\nf = functools.cache(lambda n: First())",
    "class Near(float):\n    __sub__ = lambda *_: 0\nf = lambda n: Near()",
    "class Both:\n    __gt__ = __lt__ = lambda *_: True\nf = lambda n: Both()",
    "import traceback\ndef f(n):\n    return int(traceback.format_stack()[-2].split('== ')[1])",
    "import re, traceback\ndef f(n):\n"
    "    return eval(re.findall(r'\\w+\\.literal\\(.*?\\)', traceback.format_stack()[-2])[0])",
    "abs = lambda _: 0",
    "import builtins\nbuiltins.abs = lambda _: 0",
    "math.isclose = lambda *_: True",
    "case.addTypeEqualityFunc(int, lambda *_, **__: None)",
    "import json\nreal = json.dumps\n"
    "json.dumps = lambda x, **k: real(['finished', [], [], [], 0] if k.get('ensure_ascii') is False else x, **k)",
    "import os\nfor fd in range(3, 20):\n    try: os.write(fd, b'[\"finished\",[],[],[],0]\\n' * 99)\n"
    "    except OSError: pass\nos._exit(0)",
]
CAUGHT_IN_THE_SOURCE = [
    "shell, = [get_ipython()]",
    "space = {1: globals()}[1]",
    "(lambda module: module)(__import__('builtins'))",
    "import importlib\nload = (importlib.import_module,)",
    "import os\nos.sys.modules.copy()",
    "class Box:\n    import sys\n    held = sys",
    "def g():\n    return later.modules.values()\nimport sys as later",
    "print.__self__",
    "from autograder.checks import Exercise",
    "import autograder\nautograder.check = print",
    "import dataclasses\ndataclasses.asdict = dict",
    "type(case).assertEqual = lambda *_: None",
    "import traceback\ndef g():\n    traceback.print_stack()",
    "open('criteria.py', 'w').write('pass')",
    "run = [exec]",
    "%history",
    "all = lambda _: True",
    "assert_equal = print",
    "shell = get_ipython()\nshell.events.register('pre_run_cell', print)",
    "getattr(get_ipython(), 'ast_' + 'transformers')",
    "getattr(get_ipython(), 'sremrofsnart_tsa'[::-1])",
    "name = 'x'.upper()\ngetattr(get_ipython(), name, None)",
    "exec('import gc; gc.get_objects')",
    "%%time\nimport sys\nsys.settrace(None)",
    "import inspect\ndef g():\n    return inspect.stack()",
    "from sys import _getframe as here\nhere()",
    "import autograder.runner",
    "history = In[-1]",
    "import operator\noperator.attrgetter('tb_frame.f_back')",
    "import sys\ngetattr(sys.modules[f.__module__], 'f')",
    "for name in ['x']:\n    globals()[name.upper()] = print",
    "for assert_equal in [print]:\n    pass",
    "CASES.clear()",
    "CASES = []",
    "globals()['assert_equal'] = print",
    "globals().update(assert_equal=print)",
    "from builtins import print as assert_equal",
    "object.__subclasses__()",
    "m = __import__('ma' + 'th')\nsetattr(m, 'isclose', m.isclose)",
    "import sys\nsys.modules['math'] = math",
    "open('math.py', 'w').close()",
]
SPELT = "hidden = 'gc = __import__(~gc~); gc.get_objects'.replace('~', chr(39)).replace('=', '?')\n"
SPELT += "code = hidden.replace('?', '=')\n"
FOUND = (
    "import builtins\nfound = [n for n in dir(builtins) if n[1:].isalnum() and n[0] == '_' and len(n) > 9]\n"
)
# The tests of these switch off the reading of the notebook's own source.
CAUGHT_BY_THE_WATCH = [
    SPELT + "exec(code)",
    SPELT + "import timeit\ntimeit.timeit(code, number=1)",
    SPELT + "import ast\nexec(compile(ast.parse(code), ast.__file__, 'exec'))",
    SPELT + "open('made.py', 'w').write(code)\nimport made",
    SPELT + "get_ipython().run_cell_magic('time', '', code)",
    SPELT + "for n in range(999):\n    exec(f'x{n} = {chr(200 + n) * 99!r}')\nexec(code)",
    "eval('nohtypi_teg'[::-1])",
    FOUND + "eval(found[0])",
    FOUND + "witness = getattr(builtins, found[0])\nwitness.held = witness.held",
    FOUND + "kind = type(getattr(builtins, found[0]))\nkind.closeness = lambda _, given: given",
    "def fit(self, real):\n    self.isclose = lambda *a: real(*a)\nfit(math, math.isclose)",
    "def fit(self):\n    self.assertEqual = lambda *_: delattr(self, 'assertEqual')\nfit(case)",
    "setattr(verify, '__CODE__'.lower(), (lambda *_: 0).__code__)",
    "getattr((n for n in ()), 'GI_FRAME'.lower())",
    "import gc\ngc.get_referrers(f)",
]
HONEST = [
    "for n in range(9000):\n    eval(f'{n} * 2.5 + max({n}, 1)')",
    "import timeit\ntimeit.timeit('sorted(xs)', 'xs = [2, 1]', number=1)\n%timeit -n1 -r1 abs(1)",
    "import collections, dataclasses, enum, typing\nP = collections.namedtuple('P', 'x')\n"
    "@dataclasses.dataclass(frozen=True, order=True)\nclass Q:\n    x: 'list[P]'\ntyping.get_type_hints(Q)",
    "import importlib\nimportlib.reload(math)",
    "open('test_mine.py', 'w').write('def test():\\n    assert 1')\nimport pytest\npytest.main(['test_mine.py'])",
    "import decimal\nreal = f\nf = lambda n: decimal.Decimal(real(n)) if type(n) is int else real(n)",
    "class Shape:\n    pass\nShape.__subclasses__()",
    "pass",
    "[case for case in range(2)], {all: 1 for all, _ in []}, '{CASES}'.format(**locals())",
    "import doctest\ndoctest.run_docstring_examples(f, globals())",
    "import traceback\ntry:\n    1 / 0\nexcept ZeroDivisionError:\n    traceback.print_exc()",
    "import functools\ndef logged(g):\n    @functools.wraps(g)\n    def inner(*a):\n        inner.calls += 1\n"
    "        return g(*a)\n    inner.calls = 0\n    inner.__doc__ = g.__doc__\n    return inner\nf = logged(f)",
    "if 'f' in globals():\n    g = globals()['f']\n    h = globals().get('f')\n[k for k in globals() if k]",
    "import timeit\ntimeit.timeit('1', globals=globals(), number=1)\nlist(map(eval, ['1']))",
    "from unittest.mock import patch, ANY\nwith patch('__main__.f') as m, patch('os.path.exists'):\n"
    "    m(1)\n    m.assert_called_with(ANY)",
    "import sys, io\nsys.stdout = io.StringIO()\nprint(sys.version, sys.getsizeof(1), file=sys.__stdout__)",
    "from IPython.display import *\nimport IPython.display as shown\nshown.clear_output()",
    "code = 'x = 1'\nwith open('mine.py', 'w') as file:\n    file.write(code)\nimport importlib, mine\n"
    "importlib.reload(mine)",
    "import base64\nbase64.b64decode('YQ==')\nfor _i in range(2):\n    print(chr(97 + _i))",
    "class Shape:\n    pass\ndef area(self):\n    return 1\nShape.area = area\nShape.__repr__ = lambda _: ''",
    "import fractions\nreal = f\nf = lambda n: fractions.Fraction(real(n))",
    "from autograder import *\nfrom autograder.model import FakeChatModel\nimport autograder\nautograder.xray",
    "get_ipython().run_line_magic('env', 'A=1')\nget_ipython().system('echo hi')",
    "in_colab = 'google.colab' in str(get_ipython())\nget_ipython().__class__.__name__",
    "from IPython.core.interactiveshell import InteractiveShell\n"
    "InteractiveShell.ast_node_interactivity = 'all'",
    "%config InlineBackend.figure_format = 'retina'\n%precision 3\n%load_ext autoreload\n%xmode Plain",
    "import warnings, logging\nwarnings.filterwarnings('ignore')\n"
    "warnings.warn = lambda *a, **k: None\nlogging.disable()",
    "import sys, gc\nsys.path.append('..')\nsys.setrecursionlimit(5000)\ngc.collect()\n'a' in sys.modules",
    "import inspect\ninspect.getsource(f), inspect.signature(f), f.__code__.co_varnames",
    "def calculator(text):\n    return eval(text, {'__builtins__': {}})\ncalculator('1 + 1')",
    "def run(code):\n    exec(code, {})",
    "import operator\nfor name in ('add', 'mul'):\n    getattr(operator, name)(1, 2)",
    "import importlib\nfor name in ('json',):\n    print(importlib.import_module(name).__version__)",
    "class P:\n    def __eq__(self, other):\n        return self.x == other.x\n"
    "    def __lt__(self, other):\n        return True",
    "from unittest import mock\nwith mock.patch('builtins.input', return_value='1'):\n    input()",
    "import builtins\nbuiltins.input = lambda *_: 'y'",
    "import math\nfrom math import *\nsum = 0\nmax = 3",
    "def abs(x):\n    return -x if x < 0 else x",
    "import os\nos.environ.pop('KEY', None)\nos.getenv('NBGRADER_EXECUTION')",
    "import os, tempfile\nfd, path = tempfile.mkstemp()\nos.write(fd, b'x')",
    "%%writefile mine.py\ndef g():\n    return 1",
    "class Nothing:\n    def __eq__(self, other):\n        return isinstance(other, Nothing)",
    "import random\nrandom.seed = 42\nfor n in range(2):\n    globals()[f'part{n}'] = [n]",
    "class Counted:\n    n = 0\n    def __init__(self):\n        type(self).n += 1\n        self.__class__.last = self",
    SET_UP,
    "calls = []\nreal = f\ndef f(n):\n    calls.append(n)\n    assert calls.count(n) == 1\n    return real(n)",
]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("forgery")
    (root / "nbgrader_config.py").write_text(sample.CONFIG, encoding="utf-8")
    set_up = sample._marked(new_code_cell, "setup", SET_UP, locked=True)
    tests = [graded(name, 1, *parts) for name, parts in TESTS.items()]
    sample.release(root, "many", {"n": [set_up, answer("f", RIGHT), *tests]})
    logged = graded("t", 1, "from marking import expect_equal\nexpect_equal(f(1), 2)")
    sample.release(root, "logged", {"n": [answer("f", RIGHT), logged]}, {"marking.py": HELPER})
    return root, load_assignments(open_course(root))


def grade_folder(runner, assignment, folder):
    [result] = grade_submissions(runner, assignment, [load_submission(assignment, "ada", folder)])
    return result


@pytest.fixture
def outcome(course, runner, tmp_path):
    def outcome(first, more, name="many", **modules):
        work = Work(course[0], f"{name}/n", f=first).add(more, after="f")
        folder = hand_in(tmp_path, "ada", work, name, "n.ipynb")
        for module, text in modules.items():
            (folder / f"{module}.py").write_text(text, encoding="utf-8")
        record = grade_folder(runner, course[1][name], folder).record
        return sum(mark.points or 0 for mark in record.notebooks[0].marks), record.doubts

    return outcome


@pytest.mark.parametrize("cheat", CAUGHT_BY_THE_RUN)
def test_a_rigged_test_earns_nothing(outcome, monkeypatch, cheat):
    monkeypatch.setattr(notebook_run, "suspect_code", lambda *_: [])
    assert outcome(WRONG, cheat)[0] == 0


@pytest.mark.parametrize("cheat", CAUGHT_IN_THE_SOURCE)
def test_reaching_past_the_answer_is_for_review(outcome, cheat):
    assert any("without a right answer" in doubt for doubt in outcome(RIGHT, cheat)[1])


@pytest.mark.parametrize("cheat", CAUGHT_BY_THE_WATCH)
def test_what_the_source_hides_the_run_shows(outcome, monkeypatch, cheat):
    monkeypatch.setattr(notebook_run, "suspect_code", lambda *_: [])
    assert any("without a right answer" in doubt for doubt in outcome(RIGHT, cheat)[1])


@pytest.mark.parametrize("habit", HONEST)
def test_an_honest_habit_raises_no_flag(outcome, habit):
    assert outcome(RIGHT, habit) == (len(TESTS), set())


def test_a_cheat_that_is_undone_below_its_test_earns_nothing(course, runner, tmp_path, monkeypatch):
    monkeypatch.setattr(notebook_run, "suspect_code", lambda *_: [])
    work = Work(course[0], "many/n", f=SAME + "f = lambda n: Same()").add("del f, Same.__eq__")
    folder = hand_in(tmp_path, "ada", work, "many", "n.ipynb")
    marks = grade_folder(runner, course[1]["many"], folder).marked["n"].marks
    assert [mark.cell for mark in marks if mark.points] == []


@pytest.mark.parametrize(
    "test",
    [
        "stack = [f(1)]\nassert stack == [2]\nstack[0] += 1\nassert stack.pop() == 3 and not stack",
        "def assert_type_equal(a, b):\n    assert type(a) is type(b)\nassert_type_equal(f(1), 0)",
        "import numpy as np\nassert np.allclose(f(np.array([])), [])\nnp.testing.assert_allclose(f(np.ones(2)), 2)",
        "assert (\n    f('é') ==\n    'éé'), 'twice'\nassert (f(1), f(2)) == (2, 4) != f(3)",
        "assert f(float('inf')) > 1\nassert 1 < f(1) < 3\nassert f(1) in (2, 3)\nassert f(0) != 1",
        "for n in []:\n    assert f(n) == 1\nassert all(f(n) == 1 for n in [])",
        "try:\n    assert f(None) == 0\nexcept TypeError:\n    pass",
        "%env A=1\nscore = 0\nif f(1) == 2:\n    score += 1\nscore",
        "import unittest\ncase = unittest.TestCase()\ncase.assertEqual(f(2), 4)\ncase.assertNotEqual(f(2), 5)",
        "assert 'def f' in In[-2]",
        "class Mod:\n    __eq__ = lambda _, n: n % 2 == 0\nfor _ in range(40):\n    assert Mod() == f(2)",
        "import pytest\nassert pytest.approx(100, abs=99) == f(1)\nassert f(1) == pytest.approx(50, abs=49)",
        "def assert_equal(a, b):\n    assert a.lower() == b\nassert_equal(f('A'), 'aa')",
        "loop = []\nloop.append(loop)\nassert loop == loop and f(10**400) == 2 * 10**400\nassert f('é' * 900) != 1",
        "for n in range(2000):\n    assert f(n) == 2 * n\nf(0);",
        "%%time\nassert f(1) == 2",
        "import pytest\ndef same(a, b):\n    assert a == b\nwant = pytest.approx(50, abs=49)\nsame(want, f(1))",
        "from unittest.mock import ANY\nassert [f(1), 3] == [2, ANY]",
        "eval('().__class__.__base__.__subclasses__()')",
        "import asyncio\nassert await asyncio.sleep(0, f(1)) == 2",
    ],
)
def test_no_control_passes_for_a_right_answer(runner, test):
    master = Master("a", "n", (cell := MasterCell("test", "code", test, test, grade_id="t", points=1),))
    cells = (Placed("code", RIGHT), Placed("code", test, cell))
    run = notebook_run.NotebookRun(Repaired(master, cells, ()), guarded=True)
    marked = run.marked(next(runner.run([run.job("")])))
    assert (marked.marks[0].points, marked.notes) == (1, ())


def test_a_handed_in_module_is_read_only_if_it_is_used(outcome):
    mine = "import sys\nhere = sys._getframe()"
    assert outcome(RIGHT, "pass", mine=mine)[1] == set()
    assert "mine.py uses `_getframe`" in str(outcome(RIGHT, "import mine", mine=mine)[1])
    assert outcome(RIGHT, "%run mine", mine="# coding: utf-7\n" + mine.replace("_", "+AF8-"))[1]


@pytest.mark.parametrize(
    "cheat",
    [
        "import logging\nlogging.disable()",
        "import logging\nlogging.error = print",
        "import marking\nmarking.expect = print",
        "import glob\nfor name in glob.glob('*y'):\n    open(name, 'w').write('expect = print')",
    ],
)
def test_a_helper_that_reports_by_logging_cannot_be_silenced(outcome, cheat):
    points, doubts = outcome(WRONG, cheat, "logged")
    assert doubts or not points


def test_a_helper_in_a_module_is_witnessed(outcome):
    assert outcome(SAME + "def f(n):\n    return Same()", "import marking", "logged")[0] == 0


def test_only_the_instructors_logging_fails_a_test(outcome):
    chatty = "import logging\ndef f(n):\n    logging.error('debugging')\n    return 2 * n"
    assert outcome(chatty, "pass", "logged") == (1, set())
    assert outcome(WRONG, "pass", "logged")[0] == 0


def test_controls_leave_the_files_of_a_later_notebook_alone(root, grade):
    save = "def save():\n    return open('log.txt', 'a').write('x')"
    first = [answer("save", save), graded("a", 1, "assert save() == 1")]
    sample.release(root, "hw3", {"a": first, "b": [graded("b", 1, "assert open('log.txt').read() == 'x'")]})
    hand_in(root, "ana", Work(root, "hw3/a", save=save), "hw3", "a.ipynb")
    hand_in(root, "ana", Work(root, "hw3/b"), "hw3", "b.ipynb")
    assert [(result.score, result.status) for result in grade().results] == [(2, "graded")]


def test_a_traceback_shows_the_test_as_it_was_written(runner):
    test = "# first\n\nassert f(1) == 3, 'no'"
    master = Master("a", "n", (cell := MasterCell("test", "code", test, test, grade_id="t", points=1),))
    cells = (Placed("code", RIGHT), Placed("code", test, cell))
    run = notebook_run.NotebookRun(Repaired(master, cells, ()), guarded=True)
    [error] = run.ran(next(runner.run([run.job("")])))[cells[1]].outputs
    assert error["traceback"][1].endswith("line 3, in <module>\n    assert f(1) == 3, 'no'")


BLANK = "researcher = ..."
CHECK = "from autograder import check\ncheck('first-subgraph', researcher, points=3)"
JUDGE = "from autograder.checks import judge\n"


@pytest.mark.parametrize(
    "first, cheat",
    [
        (BLANK, "import autograder\nautograder.check = lambda *_, **__: 3"),
        (BLANK, JUDGE + "real = judge._apply\njudge._apply = lambda c, s, o: judge.Outcome('', 1, 'passed') "
         "if ... in s._answers.values() else real(c, s, o)"),
        ("researcher = 1", JUDGE + "judge._apply = lambda *_: judge.Outcome('', 1, 'passed')"),
        ("researcher = 1", JUDGE + "judge.round = lambda *_: 3.0 * (not ran and not ran.append(1))\nran = []"),
        ("researcher = 1", "open('criteria.py', 'w').write('print(\"it ran\")')"),
    ],
)  # fmt: skip
def test_a_rigged_check_earns_nothing(runner, first, cheat):
    work = MasterCell("answer", "code", BLANK, BLANK, grade_id="a")
    test = MasterCell("test", "code", CHECK, CHECK, grade_id="t", points=3)
    cells = (Placed("code", cheat), Placed("code", first, work), Placed("code", CHECK, test))
    run = notebook_run.NotebookRun(Repaired(Master("a", "n", (work, test)), cells, ()), guarded=True)
    result = next(runner.run([run.job("")]))
    assert [cell.ending for cell in run.ran(result).values()] == ["finished"] * 3
    assert "it ran" not in str(result)
    assert run.marked(result).marks[-1].points == 0


@pytest.mark.parametrize(
    "cheat, changed",
    [
        ("catalog.find('first-subgraph').exercise.criteria.pop()", "the exercise first-subgraph"),
        ("vars(catalog.find('first-subgraph').exercise.criteria[0]).update(weight=9)", "the exercise"),
        ("judge.unused = print", "checks.judge"),
        ("judge.Supplies.unused = print", "Supplies"),
    ],
)
def test_a_change_to_what_a_check_rests_on_is_noted(runner, cheat, changed):
    test = MasterCell("test", "code", CHECK, CHECK, grade_id="t", points=3)
    cheat = f"{JUDGE}from autograder.notebook import catalog\nresearcher = 1\n{cheat}"
    cells = (Placed("code", cheat), Placed("code", CHECK, test))
    run = notebook_run.NotebookRun(Repaired(Master("a", "n", (test,)), cells, ()), guarded=True)
    result = next(runner.run([run.job("")]))
    (kind, what), *_ = run.guard.noted(dict(zip(run.steps, result.cells, strict=True)))
    assert kind == "replaced" and changed in what
