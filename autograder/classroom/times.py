"""Reading a time as a person or an LMS wrote it, and counting days late on the calendar."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from zoneinfo import ZoneInfo

from dateutil import parser

DAY = timedelta(days=1)

_ZONE_NAME = re.compile(r"\s([A-Za-z]+/[A-Za-z_/+-]+)$")
_BLACKBOARD = re.compile(r"^(\d{4}-\d\d-\d\d)-(\d\d)-(\d\d)-(\d\d)$")
_NO_COLON = re.compile(r"(?<= )(\d\d?)(\d\d)(?= ?[AP]\.?M\.?$)|(?<=\d{4} )(\d\d?)(\d\d)$", re.IGNORECASE)
_DAY_BEGINS, _DAY_ENDS = datetime(2000, 1, 1), datetime(2004, 3, 3, 23, 59, 59)


@cache
def readings(text: str, zone: tzinfo) -> tuple[datetime, ...]:
    """Every moment that the text may mean, earliest first: none if it is no time, and several if it is unclear.

    `zone` is for a text that names none. The moments are in UTC without a zone, as nbgrader keeps them.
    """
    text = _BLACKBOARD.sub(r"\1 \2:\3:\4", " ".join(text.split()))
    text = _NO_COLON.sub(lambda found: ":".join(filter(None, found.groups())), text)
    text = re.sub(r"(?:UTC|GMT) ?(?=[+-]\d)", "", text)  # dateutil would turn the sign round
    with suppress(ValueError, OverflowError, KeyError, OSError):
        if named := _ZONE_NAME.search(text):
            text, zone = text[: named.start()], ZoneInfo(named[1])
        orders = (False,) if re.match(r"\d{4}", text) else (False, True)
        return tuple(sorted({moment for day_first in orders for moment in _read(text, zone, day_first)}))
    return ()


def _read(text: str, zone: tzinfo, day_first: bool) -> list[datetime]:
    named: list[str] = []

    def zone_of(name: str | None, offset: int | None) -> tzinfo | int:
        named.extend([name] if name and offset is None else [])
        return zone if offset is None else offset

    first, last = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=zone_of)
        for default in (_DAY_BEGINS, _DAY_ENDS)
    )
    if first.date() != last.date() or not re.search(r"\d{4}", text):
        raise ValueError("the day, the month or the year is not given in full")
    moments = [first] if first.hour == last.hour else [first, last]
    moments = [
        each.replace(fold=fold) for each in moments for fold in (0, 1)
    ]  # the clocks may have gone back
    return [
        each.astimezone(UTC).replace(tzinfo=None)
        for each in moments
        if not named or each.tzname() == named[0]  # another zone's abbreviation could mean anything
    ]


def names_its_zone(text: str) -> bool:
    return readings(text, UTC) == readings(text, ZoneInfo("Asia/Kathmandu"))


def days_late(moment: datetime, due: datetime, zone: tzinfo) -> int:
    """The days that have begun since the due date. One lasts until the clock shows the same time again."""
    if moment <= due:
        return 0
    then, now = (each.replace(tzinfo=UTC).astimezone(zone).replace(tzinfo=None) for each in (due, moment))
    return max(1, -((then - now) // DAY))


def typed_time(content: bytes) -> str:
    """The line of a timestamp.txt. Windows' shells write UTF-16."""
    encoding = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    return content[:200].decode(encoding, errors="replace").strip().strip("\"'")


def stamp(moment: datetime) -> str:
    """As nbgrader writes a timestamp.txt."""
    return f"{moment:%Y-%m-%d %H:%M:%S.%f} UTC"
