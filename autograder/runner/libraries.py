"""Loading an assignment's libraries before its notebooks are forked, so that each finds them as if new."""

import mmap
import os
import random
import signal
import site
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from autograder.runner.shell import Shell

LOADING_SECONDS = 120  # for one library
NEVER = {"this", "antigravity"}  # importing these is what they do

# What a library leaves until its first use: fonts, back ends, formatters, thread pools' controls.
FIRST_USES = {
    "numpy": "import numpy as np\nnp.random.default_rng(0).random(3), np.median(np.unique([1.0, 2.0]))",
    "pandas": """\
import io, pandas as pd
table = pd.read_csv(io.StringIO("a,b,c\\nx,1,2020-01-02\\ny,,2020-03-04"), parse_dates=["c"])
table.dropna().merge(table).groupby("a")["b"].agg(["mean"]).sort_values("mean").to_csv()
display(table, table.describe(), table["a"].str.upper().value_counts())""",
    "matplotlib.pyplot": """\
%matplotlib inline
import matplotlib.pyplot as plt
figure, axes = plt.subplots()
axes.hist([1, 2, 2]), axes.scatter([1], [2], label="a"), axes.plot([1, 2]), axes.legend()
axes.set(title="a", xlabel="$x^2$")
plt.show()
if "pandas" in __import__("sys").modules:
    import pandas.plotting._matplotlib""",
    "sklearn.base": """\
import sys, numpy as np, sklearn.base, sklearn.utils.parallel, sklearn.utils.validation as validation
class Model(sklearn.base.BaseEstimator): pass
display(Model())
X = sys.modules["pandas"].DataFrame({"a": [1.0, 2.0]}) if "pandas" in sys.modules else np.eye(2)
validation.validate_data(Model(), X, [0, 1])
sklearn.utils.parallel._get_threadpool_controller()""",
}

_generators: list[random.Random] = []  # those that libraries seeded from the system as they loaded


def with_libraries(shell: Shell, libraries: Sequence[str], then: Callable[[], None]) -> None:
    """Call `then` in a fork that holds the libraries. Each is `module`, or `module:name` for a name in it.

    One that crashes, hangs or starts a thread, which no fork would inherit, is left for notebooks to load.
    """
    steps = [partial(_import, each) for each in libraries]
    steps += [partial(_use, shell, each) for each in FIRST_USES if libraries]
    begun = mmap.mmap(-1, 4)  # the number of the step that the fork is at
    while True:
        begun[:] = bytes(4)
        if (loader := os.fork()) == 0:
            try:
                if _load(steps, begun):
                    then()
            finally:
                os._exit(0)
        os.waitpid(loader, 0)
        if not (fatal := int.from_bytes(begun[:])):
            return
        del steps[fatal - 1]


def _load(steps: Sequence[Callable[[], None]], begun: mmap.mmap) -> bool:
    with _noting_generators():
        for number, step in enumerate(steps, 1):
            begun[:] = number.to_bytes(4)
            signal.alarm(LOADING_SECONDS)
            step()
            if len(list(Path("/proc/self/task").iterdir())) > 1:
                return False
    signal.alarm(0)
    begun[:] = bytes(4)
    begun.close()  # it is shared, and no notebook may write to it
    return True


def _import(library: str) -> None:
    module, _, name = library.partition(":")
    with suppress(Exception):  # the notebook's own import will say what is wrong
        if _is_installed(module.partition(".")[0]):
            __import__(module, fromlist=[name] if name else [])


def _is_installed(package: str) -> bool:
    """Not a module of the instructor's that PYTHONPATH happens to reach: it may hold solutions."""
    if package == "autograder":  # which every notebook may read, wherever it lies
        return True
    if package in NEVER or not (spec := find_spec(package)):
        return False
    folders = (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))
    places = spec.submodule_search_locations or [str(spec.origin)]
    return all(any(map(Path(place).is_relative_to, folders)) for place in places)


def _use(shell: Shell, module: str) -> None:
    if module in sys.modules:
        shell.warm_up([FIRST_USES[module]])


@contextmanager
def _noting_generators() -> Iterator[None]:
    seed = random.Random.seed

    def noting(self: random.Random, a: Any = None, version: int = 2) -> None:
        if a is None:
            _generators.append(self)
        elif self in _generators:
            _generators.remove(self)
        seed(self, a, version)

    random.Random.seed = noting  # type: ignore[method-assign]
    try:
        yield
    finally:
        random.Random.seed = seed  # type: ignore[method-assign]


def reseed() -> None:
    """Make chance as fresh as in a new kernel. The `random` module's own generator sees to itself."""
    for generator in _generators:
        generator.seed()
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
    if "torch.random" in sys.modules:
        sys.modules["torch.random"].default_generator.seed()
