"""What a release tells the instructor, in the terminal or in Formgrader."""

from collections.abc import Iterator

from autograder.classroom.release.releasing import DROPPED_MARKS, Released

LISTED = 12  # files named for one assignment


def release_summary(released: Released) -> Iterator[str]:
    width = max(map(len, released.points), default=0)
    for name, points in released.points.items():
        files = released.files[name]
        more = f" and {len(files) - LISTED} more" if len(files) > LISTED else ""
        yield f"  {name:<{width}}  {points:>4g} points  {', '.join(files[:LISTED])}{more}"
    if released.withheld:
        yield "Not handed out:"
        yield from (f"  {name}: {reason}" for name, reason in released.withheld.items())
    changes = released.changes
    for name in changes.kept:
        yield f"{name} is no longer handed out; its grades stay in the gradebook."
    if changes.dropped_marks:
        yield f"Manual marks for cells that are gone were saved in {DROPPED_MARKS}."
    if changes.to_regrade:
        yield f"Run `course grade` to regrade {', '.join(sorted(changes.to_regrade))}."
    how = ": students unpack it and run `python start.py`" if released.handout.suffix == ".zip" else ""
    yield f"Hand out {released.handout}{how}."
