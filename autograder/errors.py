"""The error that a user can put right."""


class CourseError(Exception):
    """Its message is one sentence for the user; the `course` command prints it and exits non-zero."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows the message alone."""
        return [str(self)]
