"""How well a learner knows each topic, from their history, and what they should practise next."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from autograder.history import Attempt

DAYS_OF_REST = (0, 1, 2, 4, 8, 16)  # before a topic comes back, by the right answers in a row


@dataclass(frozen=True)
class Subject:
    title: str
    lesson: str  # the number of the one that teaches it
    exercises: str  # the ids of those that test it


SUBJECTS = {
    "keys": Subject(
        "Shared and private keys",
        "02",
        "find-the-leak key-owners first-subgraph mount-it translation two-phases who-sees-what "
        "nothing-returns hidden-key",
    ),
    "wrappers": Subject(
        "Wrappers",
        "03",
        "wrapper both-ways second-caller checked-call typed-state renamed-field nothing-arrives",
    ),
    "schemas": Subject("Input and output schemas", "03", "narrow-interface two-modules swap-module planner"),
    "reducers": Subject("Reducers", "03", "doubled-list two-agents fold-back"),
    "loops": Subject("Loops", "04", "loop-until reason-act quality-loop never-stops"),
    "parallel": Subject("Parallel children", "04", "side-by-side partial-results wait-for-all"),
    "send": Subject("Send", "04", "fan-out research-agent"),
    "pauses": Subject("Pauses", "08", "book-a-flight book-once peek-and-edit answer-pauses"),
    "memory": Subject("Checkpointers", "08", "remember survive-restart fork-inside"),
    "hand-offs": Subject("Hand-offs", "09", "hand-off supervisor"),
    "removals": Subject("Removing messages", "10", "undead-messages"),
}


@dataclass(frozen=True)
class Mastery:
    topic: str
    tries: Sequence[Attempt]  # the first at each exercise and drill, oldest first

    @property
    def title(self) -> str:
        return SUBJECTS[self.topic].title

    @property
    def streak(self) -> int:
        """The right answers since the last wrong one."""
        wrong = (at for at, each in enumerate(reversed(self.tries)) if each.status != "passed")
        return next(wrong, len(self.tries))

    @property
    def in_words(self) -> str:
        if not self.tries:
            return "not begun"
        return ("needs practice", "learning", "learning", "good", "good", "mastered")[min(self.streak, 5)]

    @property
    def level(self) -> int:
        return 1 + min(self.streak // 2, 2)

    @property
    def due(self) -> datetime:
        """When a topic that has been begun comes back."""
        last: datetime = self.tries[-1].time
        return last + timedelta(DAYS_OF_REST[min(self.streak, len(DAYS_OF_REST) - 1)])

    def is_due(self, now: datetime) -> bool:
        return bool(self.tries) and self.due <= now


def topic_of(exercise: str) -> str | None:
    """The topic that drills an exercise's idea, or that a drill is on."""
    return next(
        (
            name
            for name, subject in SUBJECTS.items()
            if exercise in subject.exercises.split() or exercise.startswith(f"drill-{name}-")
        ),
        None,
    )


def mastery_of(history: Iterable[Attempt]) -> dict[str, Mastery]:
    """Only a first try counts: after it, the card has shown the way."""
    first: dict[str, Attempt] = {}
    for attempt in history:
        if attempt.status in ("passed", "failed"):
            first.setdefault(attempt.exercise, attempt)
    topics = {exercise: topic_of(exercise) for exercise in first}
    return {
        name: Mastery(name, [each for each in first.values() if topics[each.exercise] == name])
        for name in SUBJECTS
    }


def next_topic(mastery: Iterable[Mastery], now: datetime) -> str:
    """Of the topics that are due, the weakest and then the oldest; or else the one that is due soonest."""
    begun = [each for each in mastery if each.tries]
    if due := [each for each in begun if each.is_due(now)]:
        return min(due, key=lambda each: (each.streak, each.due)).topic
    return min(begun, key=lambda each: each.due).topic if begun else next(iter(SUBJECTS))
