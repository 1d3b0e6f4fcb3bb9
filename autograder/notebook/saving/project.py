"""The files of a saved agent."""

from collections import defaultdict
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from string import Template

from autograder.bundle import bundled
from autograder.errors import CourseError
from autograder.model import search
from autograder.notebook.saving.excerpt import Statement, excerpt
from autograder.notebook.session import CellRun

_WANTED = ("planner", "build_agent")
_SERVICES = ("model", "search_library")
_PACKAGES = ("langgraph", "langchain", "langchain-openai", "python-dotenv")


def project_files(runs: Iterable[CellRun]) -> dict[str, bytes]:
    cells = ((run.python, run.failed_at) for run in runs if run.failed_at or not run.error)
    statements = excerpt(cells, _WANTED, _SERVICES)
    if not set(_WANTED) <= {name for statement in statements for name in statement.binds}:
        raise CourseError("`planner` and `build_agent` must be defined in cells of this notebook.")
    if borrowed := [name for each in statements if "autograder" in each.imports for name in each.binds]:
        raise CourseError(
            f"`{borrowed[0]}` needs this course. Of the course's names, a saved agent can use "
            "only `model` and `search_library`."
        )
    given = bundled("assets") / "agent_project"
    files = {path.name: path.read_bytes() for path in given.iterdir() if path.is_file()}
    template = Template(files.pop("agent.txt").decode())
    return files | {
        "agent.py": template.substitute(imports=_imports(statements), code=_code(statements)).encode(),
        "library.py": Path(search.__file__).read_bytes(),
        "library.toml": (bundled("assets") / "library.toml").read_bytes(),
        "requirements.txt": "".join(f"{name}~={version(name)}\n" for name in _PACKAGES).encode(),
        ".gitignore": b".env\n__pycache__/\n",
    }


def _imports(statements: list[Statement]) -> str:
    imports: defaultdict[str, list[str]] = defaultdict(list)
    for statement in statements:
        if statement.is_import:
            source, _, name = statement.text.partition("import ")
            imports[source] += [] if name in imports[source] else [name]
    lines = [f"import {name}" for name in imports.pop("", [])]
    lines += [f"{source}import {', '.join(names)}" for source, names in imports.items()]
    return "\n".join([*lines, "", f"from services import {', '.join(_SERVICES)}"])


def _code(statements: list[Statement]) -> str:
    code = previous = ""
    for text in (statement.text for statement in statements if not statement.is_import):
        apart = any(part.startswith(("def ", "async def ", "class ", "@")) for part in (text, previous))
        code += ("\n\n\n" if apart else "\n") + text
        previous = text
    return code.strip()
