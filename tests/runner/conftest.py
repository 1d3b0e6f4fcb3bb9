import pytest

from autograder.runner import Runner, Settings
from tests.runner.support import LINUX


@pytest.fixture(scope="package")
def runner():
    with Runner(Settings(jobs=2, memory_mb=500, confine=LINUX)) as runner:
        yield runner
