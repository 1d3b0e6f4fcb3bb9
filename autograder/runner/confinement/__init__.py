"""Keeping a notebook to its scratch folder, on Linux: Landlock for files, seccomp for the rest."""

import ctypes
import os
import platform
import signal
import struct
from collections.abc import Sequence
from pathlib import Path

import py_landlock as landlock

from autograder.runner.confinement import files, renames, semaphores, syscalls
from autograder.runner.data import CannotConfineError, Settings
from autograder.runner.processes import PR_SET_PDEATHSIG, libc

PR_SET_DUMPABLE, PR_GET_SECCOMP, PR_SET_NO_NEW_PRIVS = 4, 21, 38
CAPABILITY_VERSION = 0x20080522
SCOPES_SINCE = 6  # the version of Landlock that can keep signals in


def require_support(settings: Settings) -> int:
    """The version of Landlock to use; 0 where file permissions stand in for it."""
    if platform.machine() not in syscalls.MACHINES:
        raise CannotConfineError(f"only x86-64 and 64-bit Arm are supported, not {platform.machine()}")
    if libc.prctl(PR_GET_SECCOMP, 0, 0, 0, 0) < 0:
        raise CannotConfineError("this kernel has no seccomp")
    if settings.as_user is not None:
        return 0
    try:
        return int(landlock.get_abi_version())
    except (landlock.LandlockError, OSError) as error:
        raise CannotConfineError("this kernel has no Landlock, or it is switched off") from error


class Confinement:
    """Worked out once in the warm process, and entered for good by each worker."""

    def __init__(self, settings: Settings, also_readable: Path) -> None:
        self._version = require_support(settings)
        self._user = settings.as_user
        self._rules = files.shared_rules(settings.private, [also_readable, *settings.readable])
        self._filter = syscalls.Filter(self._version)
        self._rights = files.known_rights(self._version)
        semaphores.keep_in_memory()
        if self._version == 1:
            renames.move_by_copying()

    def enter(self, writable: Sequence[Path]) -> None:
        _succeed(libc.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
        if self._user is None:
            self._restrict_files(writable)
        elif self._user != os.getuid():
            _become(self._user, writable)
        _succeed(libc.capset(struct.pack("Ii", CAPABILITY_VERSION, 0), bytes(24)))  # root's powers
        _succeed(self._filter.install())

    def _restrict_files(self, writable: Sequence[Path]) -> None:
        scopes = sum(landlock.Scope) if self._version >= SCOPES_SINCE else 0
        ruleset = landlock.create_ruleset(landlock.RulesetAttr(self._rights, 0, scopes))
        own = [("/proc/self", files.READ), *((str(folder), files.OWN) for folder in writable)]
        for path, rights in self._rules + own:
            descriptor = os.open(path, os.O_PATH)
            landlock.add_rule(ruleset, landlock.PathBeneathAttr(rights & self._rights, descriptor))
            os.close(descriptor)
        landlock.restrict_self(ruleset, None)
        os.close(ruleset)


def _become(user: int, writable: Sequence[Path]) -> None:
    for folder in writable:
        os.lchown(folder, user, user)
        for parent, folders, names in os.walk(folder):
            for name in (*folders, *names):
                os.lchown(Path(parent, name), user, user)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    libc.prctl(PR_SET_DUMPABLE, 1, 0, 0, 0)  # a change of user clears both
    libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def _succeed(outcome: int) -> None:
    if outcome != 0:
        raise CannotConfineError(os.strerror(ctypes.get_errno()))
