"""A class folder: its nbgrader_config.py, its folders and its lock.

Importing nbgrader takes seconds, so it is put off until a folder is asked for.
"""

import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, chdir, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_config_path
from traitlets import Bool, Dict, Float, Integer, List, TraitError, Unicode
from traitlets.config import Config, Configurable
from traitlets.config.loader import PyFileConfigLoader

from autograder.classroom.old_config import migrate_config
from autograder.classroom.sharing import shared_with_group
from autograder.errors import CourseError

if TYPE_CHECKING:
    from nbgrader.coursedir import CourseDirectory

CONFIG_FILE = "nbgrader_config.py"
LOCK_FILE = ".course.lock"
HISTORY = "history"
DATA_FOLDER = ".course-data"
NBGRADER_TIMEOUT = 30
WARM_UP = "autograder.plugin.warm_up:warm_up"

Step = Literal["source", "release", "submitted", "autograded", "feedback"]


class NotAClass(CourseError):
    """The folder is no nbgrader course, or its config cannot be used."""


class ClassBusy(CourseError):
    """Another command is writing to the class."""


class CourseGrade(Configurable):
    """Our own section of nbgrader_config.py, `c.CourseGrade`, which nbgrader passes over."""

    configured = Bool(False, help="set by `configure`").tag(config=True)
    warm_up = Unicode("", help="module:function, called once before any notebook runs").tag(config=True)
    guard = Unicode("", help="has no effect; older configs set it").tag(config=True)
    timezone = Unicode("", help="zone of the times that name none, such as Europe/Paris").tag(config=True)
    due = Dict(help="the due date of each assignment").tag(config=True)
    extensions = Dict(Dict(), help="for each assignment, students' own due dates").tag(config=True)
    late_percent_per_day = Float(0, min=0, max=100, help="what a day late costs").tag(config=True)
    memory_mb = Integer(2048, min=64, help="the memory that one notebook may take").tag(config=True)
    shared_data = List(Unicode(), help="folders that notebooks may read").tag(config=True)


@dataclass(frozen=True)
class Course:
    root: Path
    config: Config
    settings: CourseGrade

    def execute_setting(self, name: str, default: Any) -> Any:
        sections = (self.config[each] for each in ("Execute", "ExecutePreprocessor", "NotebookClient"))
        return next((each[name] for each in sections if name in each), default)

    @property
    def timeout(self) -> float | None:
        """The seconds that one cell may take, as nbgrader reads them; None for no limit."""
        seconds = self.execute_setting("timeout", NBGRADER_TIMEOUT)
        try:
            return max(float(seconds or 0), 0) or None  # nbgrader's command line gives it as text
        except (TypeError, ValueError):
            raise NotAClass(
                f"The timeout in {CONFIG_FILE} is {seconds!r}, not a number of seconds."
            ) from None

    @property
    def shared_data(self) -> tuple[Path, ...]:
        folders = tuple((self.root / Path(each).expanduser()).resolve() for each in self.settings.shared_data)
        for folder in folders:
            if not folder.exists():
                raise NotAClass(f"c.CourseGrade.shared_data names {folder}, which is not there.")
            holds = (self.root, Path.home().resolve())
            closed = [*self._step_folders(but="release"), self.root / HISTORY]  # solutions, work and grades
            if any(each.is_relative_to(folder) for each in holds) or any(
                folder.is_relative_to(each) or each.is_relative_to(folder)
                for each in map(Path.resolve, closed)
            ):
                raise NotAClass(
                    f"c.CourseGrade.shared_data names {folder}, which would show students' code your own "
                    "files or the class's. Give the data a folder of its own."
                )
        return folders

    @property
    def warm_up_files(self) -> dict[str, Path]:
        """Those of a warm-up's module or package that lies beside the config."""
        name = re.split(r"[.:]", self.settings.warm_up)[0]
        found = (
            [*self.root.glob(f"{name}.py"), *sorted(self.root.glob(f"{name}/**/*.py"))]
            if name.isidentifier() and name != "autograder"
            else []
        )
        return {path.relative_to(self.root).as_posix(): path for path in found}

    @cached_property
    def directory(self) -> "CourseDirectory":
        from nbgrader.coursedir import CourseDirectory

        return CourseDirectory(config=self.config)

    def step_folder(self, step: Step) -> Path:
        """The folder that holds all of a step."""
        return Path(self.root, getattr(self.directory, f"{step}_directory"))

    def _step_folders(self, but: Step) -> list[Path]:
        return [self.step_folder(step) for step in get_args(Step) if step != but]

    def folder(self, step: Step, assignment: str, student: str = ".") -> Path:
        name = getattr(self.directory, f"{step}_directory")
        return Path(self.directory.format_path(name, student, assignment))

    def students_in(self, step: Step, assignment: str) -> list[str]:
        """The students who have a folder for the assignment at this step."""
        pattern = self.folder(step, assignment, "\0").parts
        at = next(index for index, part in enumerate(pattern) if "\0" in part)
        before, after = pattern[at].split("\0")
        names = (path.name.removeprefix(before).removesuffix(after) for path in Path(*pattern[:at]).glob("*"))
        students = sorted(name for name in names if self.folder(step, assignment, name).is_dir())
        if odd := [name for name in students if re.search("[\ud800-\udfff]", name)]:
            raise NotAClass(f"The {step} folder {odd[0]!a} has a name that is not text here: rename it.")
        return students

    @contextmanager
    def locked(self, wait: bool = True) -> Iterator[None]:
        """Keep other `course` commands from writing to the class. The lock dies with its process."""
        lock = FileLock(self.root / LOCK_FILE)
        try:
            lock.acquire(blocking=wait)
        except Timeout:
            raise ClassBusy(f"Another command is at work in {self.root}.") from None
        try:
            with self._sharing():
                yield
        finally:
            lock.release()

    def _sharing(self) -> AbstractContextManager[None]:
        if sys.platform == "win32" or not self.config.CourseDirectory.get("groupshared"):
            return nullcontext()
        names = HISTORY, DATA_FOLDER, LOCK_FILE, self.directory.db_url.removeprefix("sqlite:///")
        written = self._step_folders(but="source") + [self.root / name for name in names]
        return shared_with_group(self.root, written)


def open_course(folder: Path, options: Config | None = None) -> Course:
    """Read a class's config as nbgrader would if it were run in that folder, with these options."""
    folder = folder.resolve()
    if not (folder / CONFIG_FILE).is_file() and not (folder / "source").is_dir():
        raise NotAClass(
            f"{folder} is not a class folder: it has no {CONFIG_FILE} and no source folder. "
            "Name the class with --class, or make one with `course init`."
        )
    config, own = Config(), _read_config(folder)
    for shared in reversed(jupyter_config_path()):
        config.merge(_read_config(Path(shared)))
    own.merge(options or Config())
    config.merge(own)
    root = (folder / own.CourseDirectory.get("root", ".")).resolve()
    config.CourseDirectory.root = str(root)
    url = config.CourseDirectory.get("db_url", "")
    if url.startswith("sqlite:///"):
        config.CourseDirectory.db_url = f"sqlite:///{folder / url.removeprefix('sqlite:///')}"
    known = CourseGrade.class_trait_names(config=True)
    if mistyped := sorted(config.CourseGrade.keys() - set(known)):
        raise NotAClass(
            f"{folder / CONFIG_FILE} sets c.CourseGrade.{mistyped[0]}, not one of {', '.join(known)}."
        )
    try:
        return Course(root, config, CourseGrade(config=config))
    except TraitError as error:
        raise NotAClass(f"{folder / CONFIG_FILE} has a wrong setting: {error}") from error


def _read_config(folder: Path) -> Any:
    if not (folder / CONFIG_FILE).is_file():
        return Config()
    migrate_config(folder / CONFIG_FILE)
    try:
        with chdir(folder), importing_from(folder):
            return PyFileConfigLoader(CONFIG_FILE, path=str(folder)).load_config()
    except Exception as error:
        raise NotAClass(f"{folder / CONFIG_FILE} cannot be read: {type(error).__name__}: {error}") from error


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """Let a config or plug-in import the modules in the class folder, as under nbgrader."""
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
