"""What Canvas, Moodle and Blackboard say in the names of the files that they hand over."""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import replace
from datetime import datetime
from itertools import takewhile

from autograder.classroom.records import Origin

_BLACKBOARD = re.compile(r"(?P<head>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
_MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
_CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<id>anon_(?!\d+_)[A-Za-z0-9]+)_(?P<attachment>\d{1,18})_(?P<file>.+)"
)
_CANVAS_TEXT = re.compile(
    r"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*)_(?P<file>(?:text|link)\.html)"
)
_CANVAS = re.compile(
    r"(?P<name>.*?)(?P<late>_LATE|_late)?"
    r"_(?!\d\d?_[1-9]\d\d+_[1-9]\d\d+_)"  # a small number before two large ones ends a name, as in team_2
    r"(?P<id>[1-9]\d*)_(?P<attachment>[1-9]\d{0,17})_(?P<file>.+)"
)
_RECEIPT_NAME = re.compile(r"^Name: *(.+?) *\([^()]*\)\s*$", re.MULTILINE)

RECEIPT = "receipt.txt"


def read_name(name: str) -> tuple[Origin, str] | None:
    """What the LMS added to a file's or folder's name, and the name that the student gave, if any.

    For Blackboard the id still begins with the assignment's title: see `blackboard_users`.
    """
    origin = Origin(name)
    if (found := _BLACKBOARD.fullmatch(name)) and (time := _time(found["time"])):
        return replace(origin, lms="blackboard", lms_id=found["head"], time=time), found["file"] or RECEIPT
    if found := _MOODLE.fullmatch(name):
        return replace(origin, lms="moodle", lms_id=found["id"] or found["name"], name=found["name"]), found[
            "file"
        ]
    for pattern in (_CANVAS_ANONYMOUS, _CANVAS, _CANVAS_TEXT):
        if found := pattern.fullmatch(name):
            said = found.groupdict()
            origin = replace(origin, lms="canvas", lms_id=said["id"], name=said.get("name", ""))
            return replace(origin, attachment=int(said.get("attachment", 0)), late=bool(said["late"])), said[
                "file"
            ]
    return None


def is_unmistakable(name: str) -> bool:
    """Whether this is the name of one student's folder or zip, as an LMS made it."""
    return bool(_MOODLE.fullmatch(name)) or (name.lower().endswith(".zip") and _has_attempt(name))


def _has_attempt(name: str) -> bool:
    read = read_name(name)
    return read is not None and bool(read[0].time or (read[0].attachment > 999 and read[0].name.islower()))


def blackboard_users(heads: set[str], known: Container[str]) -> dict[str, str]:
    """The user name in each `<title>_<user name>`. Both may hold `_`; the title is what the heads share."""
    by_first_word = defaultdict(list)
    for head in heads:
        by_first_word[head.partition("_")[0]].append(head.split("_"))
    users = {}
    for group in by_first_word.values():
        columns = zip(*(words[:-1] for words in group), strict=False)
        shared = len(list(takewhile(lambda column: len(set(column)) == 1, columns)))
        for words in group:
            endings = ("_".join(words[start:]) for start in range(1, len(words)))
            users["_".join(words)] = next(
                (each for each in endings if each in known), "_".join(words[shared:])
            )
    return users


def receipt_name(receipt: bytes) -> str:
    """The student's name in the text file that Blackboard adds to each attempt."""
    found = _RECEIPT_NAME.search(receipt[:1000].decode("utf-8-sig", errors="replace"))
    return found[1] if found else ""


def _time(text: str) -> datetime | None:
    try:
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
