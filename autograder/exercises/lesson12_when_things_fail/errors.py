"""The errors that this lesson's checks raise: those that a task names, their subclasses, bases and neighbours."""

from autograder.checks import Cause, Run


class QuotaError(Exception):
    """A service's own error, which LangGraph's default policy retries."""


ERRORS: dict[str, type[Exception]] = {
    kind.__name__: kind
    for kind in (
        *(ConnectionError, ConnectionResetError, TimeoutError, OSError, PermissionError),
        *(KeyError, ValueError, RuntimeError, QuotaError),
    )
}
OUTAGES = [name for name, kind in ERRORS.items() if issubclass(kind, ConnectionError)]
OTHERS = [name for name in ERRORS if name not in OUTAGES]

NOT_HANDLED = Cause(
    "not-handled",
    "nothing handles this kind of `ConnectionError`. Use an `error_handler`, and test with `isinstance`",
    when=ConnectionError,
)
NO_GOTO = Cause("handler-ends-run", "a handler does not follow the failed node's edges; give it a `goto`")


def expect_raised(run: Run, name: str) -> None:
    likely = f"your handler or `except` also accepts `{name}`; it should raise that error again"
    run.expect_error(Cause("error-swallowed", likely), kind=ERRORS[name])
