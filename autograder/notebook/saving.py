"""Save the capstone's agent as a module that does not need this package."""

import json
from collections import defaultdict
from dataclasses import asdict
from itertools import count
from pathlib import Path
from string import Template
from typing import Any

from IPython.core.getipython import get_ipython
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel

from autograder import mode
from autograder.bundle import bundled
from autograder.model.library import topics
from autograder.notebook.commands import Note
from autograder.notebook.excerpt import Statement, excerpt

_WANTED = ("planner", "build_agent")
_IN_TEMPLATE = ("model", "search_library")


def save_agent(folder: str | Path) -> Note:
    """Write the notebook's `planner` and `build_agent` to `agent.py` in the folder. No file is overwritten."""
    shell: Any = get_ipython()
    if shell is None or mode.grading():
        return Note("Nothing is saved while a notebook is being checked.")
    if obstacle := _unfinished(shell.user_ns):
        return Note(f"Nothing saved yet: {obstacle}.")
    statements = excerpt(shell.history_manager.input_hist_parsed, _WANTED, _IN_TEMPLATE)
    if not set(_WANTED) <= {name for statement in statements for name in statement.binds}:
        return Note("Nothing saved: `planner` and `build_agent` must be defined in cells of this notebook.")
    if borrowed := [name for s in statements if "autograder" in s.imports for name in s.binds]:
        return Note(
            f"Nothing saved: `{borrowed[0]}` needs this course. Of the course's names, a saved agent can use "
            "only `model` and `search_library`."
        )
    try:
        path = _write(Path(folder), _module(statements))
    except OSError as error:
        return Note(f"Nothing saved: `{folder}` cannot be written ({error.strerror}).")
    return Note(f"Your agent is in `{path.as_posix()}`.")


def _unfinished(names: dict[str, Any]) -> str | None:
    if not isinstance(names.get("planner"), Pregel):
        return "`planner` is not a compiled graph"
    try:
        agent = names["build_agent"](names["planner"], InMemorySaver())
    except Exception as error:
        return f"`build_agent` fails with a `{type(error).__name__}`"
    return None if isinstance(agent, Pregel) else "`build_agent` does not return a compiled graph"


def _module(statements: list[Statement]) -> str:
    imports: defaultdict[str, list[str]] = defaultdict(list)
    code = previous = ""
    for statement in statements:
        text = statement.text
        if statement.is_import:
            source, _, name = text.partition("import ")
            imports[source] += [] if name in imports[source] else [name]
            continue
        apart = any(part.startswith(("def ", "async def ", "class ", "@")) for part in (text, previous))
        code += ("\n\n\n" if apart else "\n") + text
        previous = text
    lines = [f"import {name}" for name in imports.pop("", [])]
    lines += [f"{source}import {', '.join(names)}" for source, names in imports.items()]
    template = Template((bundled("assets") / "agent_module.txt").read_text(encoding="utf-8"))
    return template.substitute(imports="\n".join(lines), code=code.strip())


def _write(folder: Path, module: str) -> Path:
    """The file that holds the module: one that already does, or else a new one."""
    folder.mkdir(parents=True, exist_ok=True)
    documents = [asdict(document) for topic in topics() for document in topic.documents]
    _create(folder / "library.json", json.dumps(documents, indent=2))
    paths = (folder / ("agent.py" if number == 1 else f"agent_{number}.py") for number in count(1))
    return next(path for path in paths if _create(path, module) or path.read_bytes() == module.encode())


def _create(path: Path, text: str) -> bool:
    try:
        with path.open("xb") as file:
            file.write(text.encode())
    except FileExistsError:
        return False
    return True
