"""Where the lessons and assets are: inside an installed wheel, or beside the package in a checkout."""

from pathlib import Path
from typing import Literal


def bundled(folder: Literal["assets", "docs", "notebooks", "solutions"]) -> Path:
    package = Path(__file__).resolve().parent
    in_wheel = package / "bundled"
    return (in_wheel if in_wheel.is_dir() else package.parent) / folder
