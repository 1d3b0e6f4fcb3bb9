"""What each LMS says in the names of the files that it hands over."""

import re
from collections import defaultdict
from collections.abc import Collection, Container
from dataclasses import dataclass
from itertools import takewhile

from autograder.classroom.records import Lms, Origin
from autograder.relations import grouped

_CANVAS_NAME = r"(?P<name>.*?)(?P<late>_LATE|_late)?"
_PATTERNS: dict[Lms, list[str]] = {
    "moodle": [r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)"],
    "blackboard": [r"(?P<id>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"],
    "brightspace": [
        r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<time>(?:(?! - ).)*\d{4}(?:(?! - ).)*)(?: - (?P<file>.+))?"
    ],
    "canvas": [
        r"(?P<late>LATE_)?(?P<id>anon_(?!\d+_)[A-Za-z0-9]+)_(?P<attachment>\d{1,18})_(?P<file>.+)",
        _CANVAS_NAME
        + r"_(?!\d\d?_[1-9]\d\d+_[1-9]\d\d+_)"  # a small number before two large ones ends a name, as in team_2
        + r"(?P<id>[1-9]\d*)_(?P<attachment>[1-9]\d{0,17})_(?P<file>.+)",
        _CANVAS_NAME + r"_(?P<id>[1-9]\d*)_(?P<file>(?:text|link)\.html)",
    ],
}
_DATE = re.compile(r"20\d\d_\d\d?|\d\d?_\d\d?|\d\d?_20\d\d|20\d\d[01]\d[0-3]\d_\d+")
_RECEIPT_NAME = re.compile(r"^Name: *(.+?) *\([^()]*\)\s*$", re.MULTILINE)

LAYOUTS = tuple(_PATTERNS)
RECEIPT = "receipt.txt"


@dataclass(frozen=True)
class Named:
    origin: Origin  # for Blackboard the id still begins with the assignment's title: see `blackboard_users`
    time: str
    given: str  # the name that the student gave the file; empty if this is a folder's name


def read_name(lms: Lms, name: str) -> Named | None:
    for pattern in _PATTERNS[lms]:
        if found := re.fullmatch(pattern, name):
            said = defaultdict(str, found.groupdict(""))
            attachment, late = int(said["attachment"] or 0), bool(said["late"])
            origin = Origin(name, lms, said["id"] or said["name"], said["name"], attachment, late)
            return Named(origin, said["time"], said["file"] or RECEIPT * (lms == "blackboard"))
    return None


def are_canvas_names(origins: Collection[Origin]) -> bool:
    """Any name with two numbers fits Canvas's pattern. In its own, an id has one name and is no date."""
    people = {(origin.lms_id, origin.name) for origin in origins}
    dated = all(_DATE.fullmatch(f"{origin.lms_id}_{origin.attachment}") for origin in origins)
    return len(people) == len(dict(people)) and not dated


def blackboard_users(heads: set[str], known: Container[str]) -> dict[str, str]:
    """The user name in each `<title>_<user name>`. Both may hold `_`; the title is what the heads share."""
    by_first_word = grouped((head.partition("_")[0], head.split("_")) for head in heads)
    users = {}
    for group in by_first_word.values():
        columns = zip(*(words[:-1] for words in group), strict=False)
        shared = len(list(takewhile(lambda column: len(set(column)) == 1, columns)))
        for words in group:
            endings = ("_".join(words[start:]) for start in range(1, shared + 1))
            users["_".join(words)] = next(
                (each for each in endings if each in known), "_".join(words[shared:])
            )
    return users


def receipt_name(receipt: bytes) -> str:
    """The student's name in the text file that Blackboard adds to each attempt."""
    found = _RECEIPT_NAME.search(receipt[:1000].decode("utf-8-sig", errors="replace"))
    return found[1] if found else ""
