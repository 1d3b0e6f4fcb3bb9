"""What `check` returns: a card for the learner, a number for nbgrader, and data for `course grade`."""

from dataclasses import asdict, replace
from typing import Any

from autograder import mode
from autograder.checks import Exercise
from autograder.checks.judge import Judgement, quiet
from autograder.notebook import card
from autograder.verdict import MIME
from autograder.verdict.render import picture_html


class Result:
    def __init__(self, judgement: Judgement, help_with: Exercise | None = None) -> None:
        """`help_with` adds an exercise's hints and answers to the card."""
        self._help_with = help_with
        self.verdict, self.trace, self.step = judgement.verdict, judgement.trace, judgement.step

    def __bool__(self) -> bool:
        return self.verdict.status == "passed"

    def __float__(self) -> float:
        return self.verdict.points

    def __repr__(self) -> str:
        """nbgrader reads this as the cell's score, and takes anything but a number for full marks."""
        return repr(self.verdict.points)

    def __str__(self) -> str:
        return card.as_text(self.verdict)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        svg = self._picture()
        if mode.headless():  # the picture travels once, as data for the feedback page
            data, html = replace(self.verdict, picture=svg), card.as_html(self.verdict)
        else:
            data, html = self.verdict, card.as_html(self.verdict, self._run_html(svg), self._help_with)
        return {"text/plain": repr(self), "text/html": html, MIME: asdict(data)}

    def _run_html(self, svg: str) -> str:
        """The player, at the step that went wrong or else at the end. Where no script runs, the picture."""
        if self.trace is None or not svg or mode.grading():
            return picture_html(svg)
        return self.trace.play(self.step or -1).around(picture_html(svg))

    def _picture(self) -> str:
        if self.trace is None:
            return ""
        from autograder.graphs.diagram import xray

        try:
            with quiet():
                return xray(self.trace.root.graph, run=self.trace).svg
        except Exception:  # an error here would cost the cell the points that it has earned
            return ""
