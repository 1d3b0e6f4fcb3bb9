"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Class = Annotated[Path, typer.Option("--class", metavar="DIR", help="The class folder.")]
