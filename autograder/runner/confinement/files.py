"""Which files a confined notebook may read."""

import os
import site
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from py_landlock import AccessFs

import autograder
from autograder.bundle import bundled

Rule = tuple[str, int]  # a path, and the rights to all that lies beneath it

READ_FILE = int(AccessFs.READ_FILE | AccessFs.EXECUTE)
READ = READ_FILE | int(AccessFs.READ_DIR)
DEVICE = int(AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE)
OWN = sum(AccessFs) - int(AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.IOCTL_DEV)

PACKAGE = Path(autograder.__file__).resolve().parent
INSTALLED = ("bin", "include", "lib", "lib64", "libexec", "share", "pyvenv.cfg")  # parts of a prefix
SYSTEM = {
    "/etc": "alternatives fonts group ld.so.cache locale.alias localtime matplotlibrc mime.types "
    "nsswitch.conf os-release passwd ssl/certs ssl/openssl.cnf pki/tls/certs pki/ca-trust timezone",
    "/proc": "cpuinfo loadavg meminfo stat",
    "/sys": "devices/system/cpu devices/system/node kernel/mm/transparent_hugepage",
    "/sys/fs/cgroup": "cpu.max cpu/cpu.cfs_period_us cpu/cpu.cfs_quota_us cpuset.cpus.effective "
    "memory.max memory/memory.limit_in_bytes",  # libraries size their pools by these
    "/dev": "random urandom zero",
}


def known_rights(landlock_version: int) -> int:
    added = {2: AccessFs.REFER, 3: AccessFs.TRUNCATE, 5: AccessFs.IOCTL_DEV}
    return sum(AccessFs) - sum(right for version, right in added.items() if version > landlock_version)


def shared_rules(private: Iterable[Path], also_readable: Iterable[Path]) -> list[Rule]:
    """Of an allowed and a private folder, one inside the other, the inner one decides."""
    hidden = {path.resolve() for path in (*private, bundled("solutions"), bundled("notebooks"))}
    allowed = {path.resolve() for path in (*_libraries(), *also_readable) if os.access(path, os.R_OK)}
    return [(os.devnull, DEVICE), *(rule for path in sorted(allowed) for rule in _around(path, hidden))]


def _libraries() -> Iterator[Path]:
    """Never a whole prefix or all of sys.path: either may be a checkout or a class folder."""
    for prefix in {"/", "/usr", "/usr/local", sys.prefix, sys.base_prefix}:
        yield from (Path(prefix, part) for part in INSTALLED)
    for folder, names in SYSTEM.items():
        yield from (Path(folder, name) for name in names.split())
    yield from map(Path, (*site.getsitepackages(), site.getusersitepackages(), sys.executable))
    yield from (PACKAGE, bundled("assets"))


def _around(path: Path, hidden: set[Path]) -> Iterator[Rule]:
    """Rules for all of `path` but the hidden folders. Landlock cannot deny, so they allow the rest."""
    if path in hidden:
        return
    if not any(secret.is_relative_to(path) for secret in hidden):
        yield str(path), READ if path.is_dir() else READ_FILE
        return
    if str(path) in sys.path or path == PACKAGE:  # importing needs the names in it
        yield str(path), int(AccessFs.READ_DIR)
    for entry in path.iterdir():
        if not entry.is_symlink():
            yield from _around(entry, hidden)
