"""Running many notebooks at once."""

from collections.abc import Iterable, Iterator
from typing import Self

from autograder.runner.data import Job, Result, Settings


class Runner:
    """A context manager. Entering starts the warm process, or raises CannotConfineError."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def run(self, jobs: Iterable[Job]) -> Iterator[Result]:
        """Yield results as they finish. `jobs` is read in the caller's thread, only a few ahead."""
        raise NotImplementedError
