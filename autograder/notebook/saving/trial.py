"""Try the saved agent in the current folder. Run in a new process, with the file to report to."""

import os
import sys
import unittest
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from autograder.checks.judge import judge
from autograder.model import FakeChatModel, forbid_real_models, search_library
from autograder.notebook.catalog import find
from autograder.verdict import Verdict

EXERCISES = {"planner": "planner", "research-agent": "build_agent"}


class Trial(BaseModel):
    test_failure: str
    verdicts: list[Verdict]


def verdicts_of(names: Mapping[str, Any]) -> list[Verdict]:
    return [judge(find(id).exercise, [names[name]]).verdict for id, name in EXERCISES.items()]


def _own_test_failure() -> str:
    result = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromModule(import_module("test_agent")).run(result)
    return next((text.strip().rpartition("\n")[2] for _, text in result.errors + result.failures), "")


def _with_the_checks_services() -> dict[str, Any]:
    """The agent, imported anew with a model and a search that a check can script."""
    vars(import_module("services")).update(model=FakeChatModel(), search_library=search_library)
    del sys.modules["agent"]
    return vars(import_module("agent"))


if __name__ == "__main__":
    sys.path.insert(0, os.curdir)
    forbid_real_models()  # a learner's own code may build one
    failure = _own_test_failure()
    trial = Trial(test_failure=failure, verdicts=verdicts_of(_with_the_checks_services()))
    Path(sys.argv[1]).write_text(trial.model_dump_json(), encoding="utf-8")
