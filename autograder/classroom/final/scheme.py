"""The `c.FinalGrade` section of nbgrader_config.py: what counts for how much."""

import math
from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from autograder.classroom.course import CONFIG_FILE, Course
from autograder.errors import CourseError

Percent = Annotated[float, Field(ge=0, le=100, strict=True)]


class BadScheme(CourseError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"In {CONFIG_FILE}, c.FinalGrade{problem}")


class Group(BaseModel):
    model_config = ConfigDict(extra="forbid")

    assignments: list[str] = Field(min_length=1)  # names, or patterns such as "0*"
    weight: Percent
    drop_lowest: int = Field(default=0, ge=0, strict=True)
    equal: bool = False  # each assignment weighs the same, whatever its points


class Scheme(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    groups: dict[str, Group] = {}
    missing: Percent | Literal["skip"] = 0
    excused: Percent | Literal["skip"] = "skip"
    excuse: dict[str, list[str]] = {}  # students, by assignment

    def members(self, names: Collection[str], withdrawn: Collection[str]) -> dict[str, list[str]]:
        """Each group's assignments. An entry that fits none stands for one that is yet to be released.

        A pattern does not take a withdrawn assignment, which may or may not be meant to count.
        """
        found: dict[str, list[str]] = {}
        owners: dict[str, str] = {}
        for title, group in self.groups.items():
            own: list[str] = []
            for entry in group.assignments:
                fitting = [entry] if entry in names else [name for name in names if fnmatchcase(name, entry)]
                own += (
                    [name for name in fitting if name == entry or name not in withdrawn]
                    if fitting
                    else [entry]
                )
            found[title] = list(dict.fromkeys(own))
            for name in own:
                if owners.setdefault(name, title) != title:
                    raise BadScheme(f".groups has {name} in both {owners[name]!r} and {title!r}.")
            is_complete = not any(set(name) & set("*?[") for name in own if name not in names)
            if is_complete and group.weight and group.drop_lowest >= len(found[title]):
                raise BadScheme(
                    f".groups leaves nothing of {title!r} to count: it has {len(found[title])} and drops "
                    f"{group.drop_lowest}."
                )
        return found


def read_scheme(course: Course) -> Scheme:
    try:
        scheme = Scheme.model_validate(dict(course.config.FinalGrade))
    except ValidationError as error:
        fault = error.errors()[0]
        setting, *inside = fault["loc"]
        if setting in ("missing", "excused"):
            raise BadScheme(f'.{setting} must be a percentage from 0 to 100, or "skip".') from None
        problem = fault["msg"].lower()
        if fault["type"] == "extra_forbidden":
            problem = f"it is not one of {', '.join((Group if inside else Scheme).model_fields)}"
        raise BadScheme(
            f".{setting}{''.join(f'[{each!r}]' for each in inside)} is wrong: {problem}."
        ) from None
    weights = sum(group.weight for group in scheme.groups.values())
    if scheme.groups and not math.isclose(weights, 100):
        raise BadScheme(f".groups has weights that add up to {weights:g}, not to 100.")
    return scheme
