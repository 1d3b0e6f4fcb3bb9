"""The folder that a class is given: its assignments, start.py, the pins and this package as a wheel.

The wheel holds no solutions. It holds a second copy of the assignments, which no student edits:
`course check` takes its tests from there, and `course update` its lessons.
"""

import os
import re
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from autograder.bundle import bundled
from autograder.classroom.source_files import secret_in, withheld_by_name
from autograder.classroom.zipping import write_zip
from autograder.errors import CourseError
from autograder.files import digest, files_under, write_whole, writing_to

DISTRIBUTION = "langgraph_subgraphs_course"
WHEELS = f"{DISTRIBUTION}-*+class.*.whl"
ORIGINALS = "autograder/bundled/handout/"
END_OF_PINS = "\n# A class's handout takes only"
TEMPLATES = Path(__file__).with_name("templates")
README = "README.md"
ZIP = "handout.zip"  # in the class folder
UNZIPPED = "langgraph-subgraphs"
STUDENTS_FOLDERS = ("work", "backups")
CACHES = ("__pycache__", ".ipynb_checkpoints")
_FORMAT_1_README = "398132f0f9065cdd5a8c5375b76bcc7b"  # its digest


@dataclass(frozen=True)
class Handout:
    wheel: Path

    @property
    def root(self) -> Path:
        return self.wheel.parent

    @property
    def released(self) -> str:
        """When it was made, in digits that sort by time."""
        return self.wheel.name.partition("+class.")[2].partition("-")[0]

    def originals(self) -> dict[PurePosixPath, bytes]:
        """The assignments' files as they were released, by their place in the handout."""
        try:
            with zipfile.ZipFile(self.wheel) as wheel:
                names = (name for name in wheel.namelist() if name.startswith(ORIGINALS))
                return {PurePosixPath(name.removeprefix(ORIGINALS)): wheel.read(name) for name in names}
        except zipfile.BadZipFile:
            raise CourseError(f"{self.wheel} is damaged: download the handout again.") from None


def handout_at(folder: Path) -> Handout | None:
    return max(map(Handout, folder.glob(WHEELS)), key=lambda handout: handout.released, default=None)


def handout_around(path: Path) -> Handout | None:
    path = path.resolve()
    return next(filter(None, map(handout_at, (path, *path.parents))), None)


def home() -> Path:
    """The folder of the start.py that is running us, or else the current one."""
    return Path(os.environ.get("COURSE_HOME") or Path.cwd())


def has_a_lesson(assignment: Path) -> bool:
    """Whether a notebook uses this package, and not a module of the instructor's with the same name."""
    if (assignment / "autograder.py").exists() or (assignment / "autograder").exists():
        return False
    use = re.compile(rb"(?:load_ext|import) +autograder\b|from +autograder[\w.]* +import")
    return any(use.search(path.read_bytes()) for path in assignment.glob("*.ipynb"))


def installer_files(folder: Path) -> list[Path]:
    """Those that `write_installer` put in a folder. A README that the instructor has edited is theirs."""
    wheels = list(folder.glob(WHEELS))
    if not wheels:
        return []
    readme, pins = folder / README, folder / "requirements.txt"
    found = [*wheels, folder / "start.py"]
    if pins.is_file() and any(wheel.name.encode() in pins.read_bytes() for wheel in wheels):
        found.append(pins)
    if readme.is_file() and digest(readme.read_bytes()) in (_FORMAT_1_README, digest(_readme())):
        found.append(readme)
    return found


def write_installer(folder: Path, assignments: Iterable[Path]) -> None:
    """Writes start.py, the pins, a README and the wheel that carries these released assignments."""
    project = bundled("assets").parent
    originals = {
        f"{assignment.name}/{name}": content
        for assignment in assignments
        for name, content in files_to_hand_out(assignment).items()
    }
    if taken := {name.partition("/")[0].lower() for name in originals} & set(STUDENTS_FOLDERS):
        raise CourseError(f"A handout keeps students' own files in {min(taken)}/: rename that assignment.")
    wheel = _write_wheel(folder, _package_files(originals))
    pins = (project / "requirements.txt").read_text(encoding="utf-8").partition(END_OF_PINS)[0]
    write_whole(folder / "requirements.txt", f"{pins}./{wheel.name}\n".encode())
    write_whole(folder / "start.py", (project / "start.py").read_bytes())
    write_whole(folder / README, _readme())


def write_handout_zip(path: Path, installer: Path) -> None:
    """It has no assignment folder, so unpacking it over an older handout replaces no answer."""
    files = sorted(filter(Path.is_file, installer.iterdir()))
    write_zip(path, ((f"{UNZIPPED}/{file.name}", file.read_bytes()) for file in files))


def files_to_hand_out(assignment: Path) -> dict[str, bytes]:
    """Of a folder in release/."""
    return {
        name: path.read_bytes()
        for name, path in files_under(assignment, CACHES)
        if not (withheld_by_name(name) if path.suffix == ".ipynb" else secret_in(assignment, name))
    }


def _readme() -> bytes:
    return (TEMPLATES / "handout.md").read_bytes()


def _package_files(originals: Mapping[str, bytes]) -> dict[str, bytes]:
    folders = {
        "autograder": Path(__file__).resolve().parents[2],
        "autograder/bundled/assets": bundled("assets"),
    }
    files = {
        f"{place}/{name}": path.read_bytes()
        for place, folder in folders.items()
        for name, path in files_under(folder, (*CACHES, "bundled"))
        if not withheld_by_name(name)
    }
    files["autograder/bundled/docs/reference.md"] = (bundled("docs") / "reference.md").read_bytes()
    for name, content in originals.items():
        files[ORIGINALS + name] = content
        if name.endswith(".ipynb"):  # where `starter` looks
            files[f"autograder/bundled/notebooks/{PurePosixPath(name).name}"] = content
    return files


def _write_wheel(folder: Path, package: Mapping[str, bytes]) -> Path:
    """The installed package's metadata, under a version of its own so that pip installs it over the last."""
    from importlib.metadata import distribution

    from wheel.wheelfile import WheelFile

    installed = distribution(DISTRIBUTION)
    version = f"{installed.version.partition('+')[0]}+class.{datetime.now(UTC):%Y%m%d%H%M%S%f}"
    info = {
        name: installed.read_text(name) or ""
        for name in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE")
    }
    info["METADATA"] = re.sub("(?m)^Version: .*", f"Version: {version}", info["METADATA"], count=1)
    path = folder / f"{DISTRIBUTION}-{version}-py3-none-any.whl"
    with writing_to(path), ExitStack() as closing:
        wheel = WheelFile(path, "w")
        closing.callback(zipfile.ZipFile.close, wheel)  # on a full disk its own close leaves it open
        closing.callback(wheel.close)
        for name, content in package.items():
            wheel.writestr(name, content)
        for name, text in info.items():
            wheel.writestr(f"{wheel.dist_info_path}/{name}", text)
    return path
