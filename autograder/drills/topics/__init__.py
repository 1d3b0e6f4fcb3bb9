"""A file for each topic in `SUBJECTS`. Each writes a child and its place in the parent, sound or with one fault."""

from importlib import import_module

from autograder.drills.parts import Topic
from autograder.mastery import SUBJECTS

TOPICS: dict[str, Topic] = {
    name: import_module(f"{__name__}.{name.replace('-', '_')}").TOPIC for name in SUBJECTS
}
