"""What an exercise's criteria are written with."""

from autograder.checks.calls import Calls
from autograder.checks.causes import (
    DOUBLED,
    KEY_DROPPED,
    LIST_SLIPS,
    LOST,
    MERGED,
    REORDERED,
    Cause,
    Miss,
    error_says,
    key_error,
)
from autograder.checks.exercise import Exercise
from autograder.checks.inputs import (
    Dice,
    around,
    drawn,
    every_mix_of,
    lists_of,
    mixes_of,
    spellings,
    texts_of,
)
from autograder.checks.kinds import Function
from autograder.checks.objections import NotAttempted, NotYet
from autograder.checks.quiz import Question, quiz
from autograder.checks.record import ModelCall
from autograder.checks.run import Run, look_at
from autograder.checks.scene import Scene
from autograder.checks.stand_ins import InTurn, documents, in_a_row, marked_documents, marked_reply
from autograder.checks.wording import arrows, names, show
from autograder.graphs.brief import brief
from autograder.graphs.interface import Graph
from autograder.graphs.recorder import current_path
from autograder.prose import counted

__all__ = [
    "DOUBLED",
    "KEY_DROPPED",
    "LIST_SLIPS",
    "LOST",
    "MERGED",
    "REORDERED",
    "Calls",
    "Cause",
    "Dice",
    "Exercise",
    "Function",
    "Graph",
    "InTurn",
    "Miss",
    "ModelCall",
    "NotAttempted",
    "NotYet",
    "Question",
    "Run",
    "Scene",
    "around",
    "arrows",
    "brief",
    "counted",
    "current_path",
    "documents",
    "drawn",
    "error_says",
    "every_mix_of",
    "in_a_row",
    "key_error",
    "lists_of",
    "look_at",
    "marked_documents",
    "marked_reply",
    "mixes_of",
    "names",
    "quiz",
    "show",
    "spellings",
    "texts_of",
]
