"""What was set: an assignment's notebooks, and the files that go with them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from autograder.ipynb.master import Master


@dataclass(frozen=True, eq=False)
class Assignment:
    name: str
    notebooks: tuple[Master, ...]
    files: Mapping[str, Path] = field(default_factory=dict)  # from source/; they replace a student's own
    editable: frozenset[str] = frozenset()  # those of them that do not
    ignore: tuple[str, ...] = ()  # patterns of file names that nbgrader leaves behind
    ignored_stderr: str = ""  # the pattern of nbgrader's IgnorePattern
    exam: Path | None = None  # the file with its hidden cases and their outcomes
    libraries: tuple[str, ...] = ()  # that the instructor's own code imports
    kernel: str = ""  # the one that the class's config names in place of the notebooks' own

    @property
    def hides_tests(self) -> bool:
        cells = (cell for each in self.notebooks for cell in each.cells)
        return self.exam is not None or any(cell.hides_text and cell.kind == "code" for cell in cells)
