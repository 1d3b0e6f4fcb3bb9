"""The folder that a class is given: its assignments, start.py, the pins and this package as a wheel.

The wheel holds no solutions. It holds a second copy of the assignments, which no student edits:
`course check` takes its tests from there, and `course update` its lessons.
"""

import base64
import hashlib
import os
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from autograder.bundle import bundled
from autograder.errors import CourseError

DISTRIBUTION = "langgraph_subgraphs_course"
WHEELS = f"{DISTRIBUTION}-*+class.*.whl"
ORIGINALS = "autograder/bundled/handout/"
END_OF_PINS = "\n# A class's handout takes only"
TEMPLATES = Path(__file__).with_name("templates")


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


def write_installer(folder: Path, assignments: Iterable[Path]) -> None:
    """Writes, into a folder, what makes these released assignments a handout."""
    project = bundled("assets").parent
    originals = {
        f"{assignment.name}/{name}": content
        for assignment in assignments
        for name, content in _files_in(assignment).items()
    }
    outdated = list(folder.glob(WHEELS))
    wheel = _write_wheel(folder, _package_files(originals))
    pins = (project / "requirements.txt").read_text(encoding="utf-8").partition(END_OF_PINS)[0]
    (folder / "requirements.txt").write_text(f"{pins}./{wheel.name}\n", encoding="utf-8", newline="\n")
    (folder / "start.py").write_bytes((project / "start.py").read_bytes())
    if not (folder / "README.md").exists():
        (folder / "README.md").write_bytes((TEMPLATES / "handout.md").read_bytes())
    for old in outdated:
        old.unlink()


equip = write_installer


def _files_in(folder: Path) -> dict[str, bytes]:
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return {
        path.as_posix(): (folder / path).read_bytes()
        for path in paths
        if not {"__pycache__", ".ipynb_checkpoints"} & set(path.parts)
    }


def _package_files(originals: Mapping[str, bytes]) -> dict[str, bytes]:
    package = _files_in(Path(__file__).resolve().parents[2])
    files = {f"autograder/{name}": code for name, code in package.items() if not name.startswith("bundled/")}
    files |= {
        f"autograder/bundled/assets/{name}": data for name, data in _files_in(bundled("assets")).items()
    }
    for name, content in originals.items():
        files[ORIGINALS + name] = content
        if name.endswith(".ipynb"):  # where `starter` looks
            files[f"autograder/bundled/notebooks/{PurePosixPath(name).name}"] = content
    return files


def _write_wheel(folder: Path, package: Mapping[str, bytes]) -> Path:
    """Each release has a version of its own, so that pip installs it over the one before."""
    from importlib.metadata import distribution

    installed = distribution(DISTRIBUTION)
    version = f"{installed.version.partition('+')[0]}+class.{datetime.now(UTC):%Y%m%d%H%M%S%f}"
    info = f"{DISTRIBUTION}-{version}.dist-info"
    fields = [("Metadata-Version", "2.1"), ("Name", installed.name), ("Version", version)]
    fields += [
        (key, value)
        for key in ("Summary", "Requires-Python", "Provides-Extra", "Requires-Dist")
        for value in installed.metadata.get_all(key, [])
    ]
    texts = {
        "METADATA": "".join(f"{key}: {value}\n" for key, value in fields),
        "WHEEL": "Wheel-Version: 1.0\nGenerator: course\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": installed.read_text("entry_points.txt") or "",
        "licenses/LICENSE": installed.read_text("licenses/LICENSE") or "",
    }
    files = {**package, **{f"{info}/{name}": text.encode() for name, text in texts.items()}}
    record = "".join(_record_line(name, content) for name, content in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    path = folder / f"{DISTRIBUTION}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)
    return path


def _record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f'"{name}",sha256={digest},{len(content)}\n'
