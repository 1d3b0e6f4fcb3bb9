"""Replace attributes of a library for as long as somebody needs them replaced."""

import threading
from collections.abc import Callable
from typing import Any


class Patches:
    """A context manager that nests and may be entered from several threads."""

    def __init__(self, *patches: tuple[Any, str, Callable[[Any], Any]]) -> None:
        """Each patch is an owner, an attribute's name, and a function from the original to its stand-in."""
        self._patches = patches
        self._originals: list[tuple[Any, str, Any]] = []
        self._users = 0
        self._lock = threading.Lock()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                for owner, name, wrap in self._patches:
                    original = getattr(owner, name)
                    self._originals.append((owner, name, original))
                    setattr(owner, name, wrap(original))
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            while not self._users and self._originals:
                setattr(*self._originals.pop())
