"""A seccomp filter for what Landlock leaves open: sockets, files' attributes and other processes."""

import ctypes
import errno
import os
import platform
import socket
import struct
from collections.abc import Iterator

from autograder.runner.processes import libc

MACHINES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}  # their AUDIT_ARCH, in the order of the numbers
Numbers = tuple[int, int | None]

REFUSED: dict[str, Numbers] = {
    "socket": (41, 198),
    "connect": (42, 203),
    "bind": (49, 200),
    "io_uring_setup": (425, 425),  # it makes system calls that no filter sees
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "shmget": (29, 194),
    "shmat": (30, 196),
    "shmctl": (31, 195),
    "semget": (64, 190),
    "semop": (65, 193),
    "semctl": (66, 191),
    "semtimedop": (220, 192),
    "msgget": (68, 186),
    "msgsnd": (69, 189),
    "msgrcv": (70, 188),
    "msgctl": (71, 187),
    "mq_open": (240, 180),
    "mq_unlink": (241, 181),
    "inotify_add_watch": (254, 27),
    "fanotify_init": (300, 262),
    "setpriority": (141, 140),
    "ioprio_set": (251, 30),
    "sched_setparam": (142, 118),
    "sched_setscheduler": (144, 119),
    "sched_setattr": (314, 274),
    "syslog": (103, 116),
    "bpf": (321, 280),
    "perf_event_open": (298, 241),
    "unshare": (272, 97),
    "setns": (308, 268),
    "file_setattr": (469, 469),
}
# A filter cannot see paths, and copying a file sets these. So they report success and change nothing.
IGNORED: dict[str, Numbers] = {
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchmodat2": (452, 452),
    "chown": (92, None),
    "fchown": (93, 55),
    "lchown": (94, None),
    "fchownat": (260, 54),
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "setxattrat": (463, 463),
    "removexattr": (197, 14),
    "lremovexattr": (198, 15),
    "fremovexattr": (199, 16),
    "removexattrat": (466, 466),
}
ON_ITSELF: dict[str, Numbers] = {"prlimit64": (302, 261), "sched_setaffinity": (203, 122)}
SIGNALLING: dict[str, Numbers] = {
    "kill": (62, 129),
    "tkill": (200, 130),
    "tgkill": (234, 131),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
}
SOCKETPAIR, IOCTL, FCNTL, UTIMENSAT = (53, 199), (16, 29), (72, 25), (280, 88)
TRUNCATE, OPEN, OPENAT, OPENAT2, PIDFD_SEND_SIGNAL = (76, 45), (2, None), (257, 56), (437, 437), (424, 424)
NEWEST = 469  # later calls are unknown, as on an older kernel; so are those of the x32 interface

SET_FILE_FLAGS = (0x40086602, 0x401C5820)  # FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR
SET_OWNER_BY_IOCTL, SET_OWNER_BY_FCNTL = (0x8901, 0x8902), (8, 15)  # who gets a file's SIGIO

LOAD, AND, IF_EQUAL, IF_GREATER, RETURN = 0x20, 0x54, 0x15, 0x25, 0x06
ALLOW, ERRNO = 0x7FFF0000, 0x00050000
REFUSE, PRETEND, UNKNOWN = ERRNO | errno.EPERM, ERRNO, ERRNO | errno.ENOSYS
ALL_BITS = 0xFFFFFFFF
OWN_PID = 0x7EADBEEF  # stands in until the process is known
PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 22, 2


class Filter:
    def __init__(self, landlock_version: int) -> None:
        machine = platform.machine()
        column = list(MACHINES).index(machine)
        program = [_step(LOAD, 4), _step(IF_EQUAL, MACHINES[machine], 1), _step(RETURN, UNKNOWN)]
        program += [_step(LOAD, 0), _step(IF_GREATER, NEWEST, 0, 1), _step(RETURN, UNKNOWN)]
        for numbers, steps in _rules(landlock_version):
            if (number := numbers[column]) is not None:
                program += [_step(IF_EQUAL, number, 0, len(steps)), *steps]
        self._program = b"".join([*program, _step(RETURN, ALLOW)])

    def install(self) -> int:
        program = self._program.replace(_step(IF_EQUAL, OWN_PID, 0, 1), _step(IF_EQUAL, os.getpid(), 0, 1))
        steps = ctypes.create_string_buffer(program)
        described = struct.pack("HP", len(program) // 8, ctypes.addressof(steps))
        return int(libc.prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, described, 0, 0))


def _rules(landlock_version: int) -> Iterator[tuple[Numbers, list[bytes]]]:
    yield from ((numbers, [_step(RETURN, REFUSE)]) for numbers in REFUSED.values())
    yield from ((numbers, [_step(RETURN, PRETEND)]) for numbers in IGNORED.values())
    yield from ((numbers, _only_if(0, (0, OWN_PID))) for numbers in ON_ITSELF.values())
    yield SOCKETPAIR, _only_if(1, (socket.SOCK_STREAM,), mask=0xF)  # a datagram can be sent to any name
    # Success in setting a path's time to now would tell Path.touch() that it need not create the file.
    yield UTIMENSAT, [*_on(1, (0,), PRETEND), *_on(2, (0,), REFUSE), _step(RETURN, PRETEND)]
    yield IOCTL, _unless(1, SET_FILE_FLAGS + SET_OWNER_BY_IOCTL)
    if landlock_version < 6:  # it does not yet keep signals in
        yield from ((numbers, _only_if(0, (OWN_PID,))) for numbers in SIGNALLING.values())
        yield PIDFD_SEND_SIGNAL, [_step(RETURN, REFUSE)]
        yield FCNTL, _unless(1, SET_OWNER_BY_FCNTL)
    if landlock_version < 3:  # nor does it know that emptying a file is writing to it
        yield TRUNCATE, [_step(RETURN, REFUSE)]
        yield OPENAT2, [_step(RETURN, UNKNOWN)]
        for numbers, flags in ((OPEN, 1), (OPENAT, 2)):
            yield numbers, _unless(flags, (os.O_TRUNC, os.O_TRUNC | 3), mask=os.O_TRUNC | 3)


def _only_if(argument: int, values: tuple[int, ...], mask: int = ALL_BITS) -> list[bytes]:
    return [*_on(argument, values, ALLOW, mask), _step(RETURN, REFUSE)]


def _unless(argument: int, values: tuple[int, ...], mask: int = ALL_BITS) -> list[bytes]:
    return [*_on(argument, values, REFUSE, mask), _step(RETURN, ALLOW)]


def _on(argument: int, values: tuple[int, ...], outcome: int, mask: int = ALL_BITS) -> Iterator[bytes]:
    yield from (_step(LOAD, 16 + 8 * argument), _step(AND, mask))
    for value in values:
        yield from (_step(IF_EQUAL, value, 0, 1), _step(RETURN, outcome))


def _step(operation: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", operation, skip_if_true, skip_if_false, value)
