"""What an assignment's notebooks run on: its kernel, and the libraries that the instructor's code imports."""

import re
from collections.abc import Iterable, Iterator

from autograder.ipynb.check_call import uses_our_check
from autograder.ipynb.master import Master
from autograder.marking.assignment import Assignment
from autograder.marking.forgery import witness
from autograder.marking.submission import Submission
from autograder.runner import Needs

_IMPORT = re.compile(
    r"(?:^|;)[ \t]*(?:from +(\w[\w.]*) +)?import +(\([^)]*\)|[\w., *]+)",
    re.MULTILINE,
)
_SETS_VARIABLES = re.compile(
    r"\benviron(?:\[[^]]*\] *=[^=]|\.setdefault|\.update)|\bputenv\(|%(?:set_)?env\b"
)
_ASKS_WHAT_IS_LOADED = re.compile(r"^(?!.*colab).*\bsys\.modules", re.MULTILINE)
_PANDAS_PLOTS = re.compile(r"\.(?:plot[.(]|hist\(|boxplot\()")


def libraries_of(code: Iterable[str]) -> tuple[str, ...]:
    """Those that behave the same if they were loaded before the first cell."""
    text = "\n".join(code)
    if _ASKS_WHAT_IS_LOADED.search(text):  # a test may ask whether a forbidden library was imported
        return ()
    if setting := _SETS_VARIABLES.search(text):  # a library that is imported afterwards may read them
        text = text[: setting.start()]
    found = list(_imports(text))
    if "pandas" in found and _PANDAS_PLOTS.search(text):
        found.append("matplotlib.pyplot")
    return tuple(dict.fromkeys(found))


def _imports(text: str) -> Iterator[str]:
    for module, listed in _IMPORT.findall(text):
        items = re.sub(r"#.*|[()]", "", listed).split(",")
        for name in (words[0] for words in map(str.split, items) if words):
            yield f"{module}:{name}" if module else name


def kernel_of(assignment: Assignment, master: Master) -> str:
    """Our own checks need the Python that they are installed in."""
    named = assignment.kernel or master.metadata.get("kernelspec", {}).get("name", "")
    return "" if uses_our_check(master) else str(named)


def needs_of(work: Submission, master: Master) -> Needs:
    """A file beside the notebook that stands in for a library, or configures one, is met as in a new kernel."""
    beside = {re.sub(r"(/__init__)?\.py$", "", name) for name in work.files if name.endswith(".py")}
    libraries = {each: re.split(r"[.:]", each)[0] for each in work.assignment.libraries}
    replaced = beside.intersection(libraries.values())
    is_given = all({f"{each}.py", f"{each}/__init__.py"} & work.assignment.files.keys() for each in replaced)
    kept = tuple(each for each, package in libraries.items() if package not in replaced)
    is_safe = is_given and "matplotlibrc" not in work.files
    return Needs(kernel_of(work.assignment, master), (witness.__name__, *(kept if is_safe else ())))
