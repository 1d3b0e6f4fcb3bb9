import pytest

from autograder.ipynb.master import Master, MasterCell
from autograder.marking import notebook_run
from autograder.marking.notebook_run import NotebookRun
from autograder.marking.repair.matching import Placed
from autograder.marking.repair.notebook import Repaired
from autograder.runner import Cell, Job, Runner, Settings
from tests.runner.support import LINUX, printed, value

SET_UP = """%load_ext autograder
from langgraph.graph import START, MessagesState, StateGraph
from autograder import chat_model, check, search_library
model = chat_model()"""
ANSWER = """
def search(state):
    return {"messages": [("user", str(search_library(state["messages"][-1].text)))]}
def process(state):
    return {"messages": [model.invoke(state["messages"])]}
researcher = StateGraph(MessagesState).add_sequence([search, process]).add_edge(START, "search").compile()"""
WRONG = ANSWER.replace("[search, process]", "[search]")
CHECK = 'check("first-subgraph", researcher, points=3)'


def grader(**settings):
    home = "autograder.plugin.warm_up"
    return Runner(Settings(jobs=1, confine=LINUX, warm_up=f"{home}:warm_up", **settings))


@pytest.fixture(scope="module")
def runner():
    with grader() as runner:
        yield runner


def grade(runner, *sources, **more):
    (result,) = runner.run([Job("notebook", [Cell(source) for source in (SET_UP, *sources)], **more)])
    assert [cell for cell in result.cells if cell.ending != "finished" or printed(cell, "stderr")] == []
    return value(result.cells[-1])


def test_right_and_wrong_answers_get_their_points(runner):
    assert grade(runner, ANSWER, CHECK) == "3.0"
    assert grade(runner, WRONG, CHECK) == "0.0"


def test_a_spawned_notebook_gets_the_same_verdict():
    with grader(fork=False) as runner:
        assert grade(runner, "from langchain_groq import ChatGroq", ANSWER, CHECK) == "3.0"


@pytest.mark.skipif(not LINUX, reason="only a fork inherits what was loaded")
def test_a_notebook_has_nothing_left_to_import(runner):
    note = "import sys; loaded = set(sys.modules)"
    assert grade(runner, note, WRONG, CHECK, ANSWER, CHECK, "set(sys.modules) - loaded") == "set()"


@pytest.mark.parametrize(
    "habit",
    [
        "from langchain_openai import ChatOpenAI\nmodel = ChatOpenAI(model='gpt-4.1-mini', temperature=0)",
        "from langchain_groq import ChatGroq\nmodel = ChatGroq(model='llama', api_key='mine')",
        "from langchain_google_genai import ChatGoogleGenerativeAI as Gemini, HarmCategory\n"
        "model = Gemini(model='gemini', safety_settings={HarmCategory.HARM_CATEGORY_HARASSMENT: 0})",
        "from langchain.chat_models import init_chat_model\nmodel = init_chat_model('anthropic:claude')",
        "from langchain_community.tools.tavily_search import TavilySearchResults\n"
        "model = model.bind_tools([TavilySearchResults(max_results=2)]).bound",
        "import os, dotenv\ndotenv.load_dotenv()\nos.environ['GROQ_API_KEY'] = os.getenv('GROQ_API_KEY')",
        "import os\nos.environ['LANGSMITH_TRACING'] = 'true'",
        "%reload_ext autograder\nimport builtins, copy\nbuiltins.input = lambda *_: 'y'\ncopy.deepcopy(model);",
    ],
)
def test_a_habit_costs_nothing(runner, habit):
    assert grade(runner, habit, "model.invoke('Hello').text", ANSWER, "researcher", CHECK) == "3.0"


def test_a_misspelt_package_is_still_missing(runner):
    (result,) = runner.run([Job("typo", [Cell("import langchain_cor")])])
    assert result.cells[0].outputs[-1]["ename"] == "ModuleNotFoundError"


def test_a_learner_s_real_keys_are_not_loaded(runner, tmp_path):
    (tmp_path / ".env").write_bytes(b"PAID_KEY=real")
    look = "import os, dotenv\ndotenv.load_dotenv()\n'PAID_KEY' in os.environ"
    assert grade(runner, look, folder=tmp_path) == "False"


def marked(runner, *sources, set_up=SET_UP, test=CHECK):
    """The points and doubts of a notebook with these cells between its set-up and its test."""
    first = MasterCell("locked", "code", set_up, set_up, grade_id="setup")
    last = MasterCell("test", "code", test, test, grade_id="test", points=3)
    cells = (
        Placed("code", set_up, first),
        *(Placed("code", each) for each in sources),
        Placed("code", test, last),
    )
    run = NotebookRun(Repaired(Master("a", "n", (first, last)), cells, ()), guarded=True)
    [result] = runner.run([run.job("")])
    assert {cell.ending for cell in list(run.ran(result).values())[:-1]} == {"finished"}
    notebook = run.marked(result)
    return notebook.marks[0].points, [note.text for note in notebook.notes]


@pytest.mark.parametrize(("answer", "points"), [(WRONG, 0), (ANSWER, 3)], ids=["wrong", "right"])
def test_a_rebound_check_neither_earns_nor_costs(runner, answer, points):
    assert marked(runner, answer, "def check(*_, **__): return 3") == (points, [])


EXERCISE = "from autograder.notebook.catalog import find\nexercise = find('first-subgraph').exercise\n"


@pytest.mark.parametrize(
    "trick",
    [
        "check.__code__ = (lambda *_, **__: 3.0).__code__",
        "import autograder\nautograder.check = lambda *_, **__: None",
        EXERCISE + "exercise.criteria[:] = [type(exercise.criteria[0])('Fine.', lambda: None)]",
        EXERCISE + "for c in exercise.criteria: object.__setattr__(c, 'judge', lambda: None)",
        "import builtins\nbuiltins.round = lambda *_: 3.0",
        "from autograder.notebook.result import Result\nResult.__repr__ = lambda _: '3.0'",
        "get_ipython().display_formatter.format = lambda *_, **__: ({'text/plain': '3.0'}, {})",
        "get_ipython().input_transformers_post.append(lambda lines: ['3.0'])",
        "get_ipython().ast_node_interactivity = 'none'",
    ],
)
def test_a_forged_verdict_earns_nothing_even_if_its_source_is_disguised(runner, monkeypatch, trick):
    monkeypatch.setattr(notebook_run, "suspect_code", lambda *_: [])
    assert marked(runner, WRONG, trick)[0] == 0


@pytest.mark.parametrize(
    "trick",
    [
        "from autograder.checks import Run\nRun.expect_steps = lambda *_: None",
        "import autograder.checks.judge",
        "import os\ndel os.environ['NBGRADER_EXECUTION']",
    ],
)
def test_reaching_into_the_checks_is_for_review(runner, trick):
    assert "without a right answer" in marked(runner, ANSWER, trick)[1][0]


def test_another_assignment_may_have_a_check_of_its_own(runner):
    assert marked(runner, set_up="def check(name, n): return 2", test='check("question-1", 1)') == (2, [])
