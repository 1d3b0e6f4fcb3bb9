"""One file for each topic. Each writes a child and its place in the parent, sound or with one fault."""

from autograder.drills.parts import Topic
from autograder.drills.topics import (
    hand_offs,
    keys,
    loops,
    memory,
    parallel,
    pauses,
    reducers,
    removals,
    schemas,
    send,
    wrappers,
)

TOPICS: dict[str, Topic] = {
    "keys": keys.TOPIC,
    "wrappers": wrappers.TOPIC,
    "schemas": schemas.TOPIC,
    "reducers": reducers.TOPIC,
    "loops": loops.TOPIC,
    "parallel": parallel.TOPIC,
    "send": send.TOPIC,
    "pauses": pauses.TOPIC,
    "memory": memory.TOPIC,
    "hand-offs": hand_offs.TOPIC,
    "removals": removals.TOPIC,
}
