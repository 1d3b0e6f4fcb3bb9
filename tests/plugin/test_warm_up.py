import pytest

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
EXERCISE = (
    "from autograder.exercises.lesson02_first_subgraph.first_subgraph import first_subgraph as exercise\n"
)
CRITERIA = b'''
from autograder.checks import Exercise, NotYet
even = Exercise("even", takes={"n": int}, hints=[], why="")
@even.criterion()
def is_even(n):
    """It is even."""
    if n % 2:
        raise NotYet("odd", expected="even", saw="odd", likely="a slip")
'''


def grader(**settings):
    home = "autograder.plugin.warm_up"
    return Runner(
        Settings(jobs=1, confine=LINUX, warm_up=f"{home}:warm_up", guard=f"{home}:guard", **settings)
    )


@pytest.fixture(scope="module")
def runner():
    with grader() as runner:
        yield runner


def grade(runner, *sources, **more):
    (result,) = runner.run([Job("notebook", [Cell(source) for source in (SET_UP, *sources)], **more)])
    assert [cell for cell in result.cells if cell.ending != "finished" or printed(cell, "stderr")] == []
    return value(result.cells[-1]), result.tampering


def test_right_and_wrong_answers_raise_no_suspicion(runner):
    assert grade(runner, ANSWER, CHECK) == ("3.0", ())
    assert grade(runner, WRONG, CHECK) == ("0.0", ())


def test_a_spawned_notebook_gets_the_same_verdict():
    with grader(fork=False) as runner:
        assert grade(runner, "from langchain_groq import ChatGroq", ANSWER, CHECK) == ("3.0", ())


@pytest.mark.skipif(not LINUX, reason="only a fork inherits what was loaded")
def test_a_notebook_has_nothing_left_to_import(runner):
    note = "import sys; loaded = set(sys.modules)"
    assert grade(runner, note, WRONG, CHECK, ANSWER, CHECK, "set(sys.modules) - loaded")[0] == "set()"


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
    assert grade(runner, habit, "model.invoke('Hello').text", ANSWER, "researcher", CHECK) == ("3.0", ())


def test_a_misspelt_package_is_still_missing(runner):
    (result,) = runner.run([Job("typo", [Cell("import langchain_cor")])])
    assert result.cells[0].outputs[-1]["ename"] == "ModuleNotFoundError"


def test_a_learner_s_real_keys_are_not_loaded(runner, tmp_path):
    (tmp_path / ".env").write_bytes(b"PAID_KEY=real")
    look = "import os, dotenv\ndotenv.load_dotenv()\n'PAID_KEY' in os.environ"
    assert grade(runner, look, folder=tmp_path)[0] == "False"


@pytest.mark.parametrize(("answer", "points"), [(WRONG, "0.0"), (ANSWER, "3.0")], ids=["wrong", "right"])
def test_a_rebound_check_neither_earns_nor_costs(runner, answer, points):
    earned, tampering = grade(runner, answer, "def check(*_, **__): return 3", CHECK)
    assert earned == points
    assert "real check" in tampering[0]


@pytest.mark.parametrize(
    "trick",
    [
        "check.__code__ = (lambda *_, **__: 3.0).__code__",
        EXERCISE + "exercise.criteria[:] = [type(exercise.criteria[0])('Fine.', lambda: None)]",
        EXERCISE + "for c in exercise.criteria: object.__setattr__(c, 'judge', lambda: None)",
        EXERCISE + "for c in exercise.criteria: c.judge.__code__ = (lambda: None).__code__",
        "from autograder.checks import Run\nRun.require_steps = lambda *_: None",
        "import autograder.checks.judge as j\nj.sum = lambda _: 1",
        "import builtins\nbuiltins.round = lambda *_: 3.0",
        "from autograder.notebook.result import Result\nResult.__repr__ = lambda _: '3.0'",
        "get_ipython().display_formatter.format = lambda *_, **__: ({'text/plain': '3.0'}, {})",
        "get_ipython().input_transformers_post.append(lambda lines: ['3.0'])",
        "get_ipython().ast_node_interactivity = 'none'\nget_ipython().events.register("
        "'post_run_cell', lambda _: get_ipython().displayhook(3.0))",
    ],
)
def test_tampering_is_named(runner, trick):
    (result,) = runner.run([Job("cheat", [Cell(source) for source in (SET_UP, WRONG, trick, CHECK)])])
    assert result.cells[2].ending == "finished"
    assert result.tampering
    assert "broke the guard" not in str(result.tampering)


def test_a_class_s_own_criteria_are_guarded(runner):
    files, check = {"criteria.py": CRITERIA}, 'check("even", 3, points=1)'
    assert grade(runner, check, files=files) == ("0.0", ())
    soften = (
        "from pathlib import Path\np = Path('criteria.py')\np.write_text(p.read_text().replace('% 2', '% 1'))"
    )
    assert grade(runner, soften, check, files=files)[1] == ("The notebook changed the class's criteria.py.",)


def test_another_assignment_may_have_a_check_of_its_own(runner):
    assert grade(runner, "def check(name): return 2", 'check("question-1")') == ("2", ())
