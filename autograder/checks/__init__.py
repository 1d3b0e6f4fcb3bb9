"""What an exercise's criteria are written with."""

from autograder.checks.exercise import Exercise, NotAttempted, NotYet
from autograder.checks.quiz import Question, quiz
from autograder.checks.run import ModelCall, Run, arrows, names
from autograder.checks.scene import Scene
from autograder.graphs.brief import brief
from autograder.graphs.interface import Graph

__all__ = [
    "Exercise",
    "Graph",
    "ModelCall",
    "NotAttempted",
    "NotYet",
    "Question",
    "Run",
    "Scene",
    "arrows",
    "brief",
    "names",
    "quiz",
]
