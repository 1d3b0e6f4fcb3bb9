"""An airline that notes what it is asked to do."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from autograder.checks import Cause

REFUSALS = ["no", "y", "yes, but later", ""]  # whether "Yes" or "yes " approves is the learner's choice
REFUSAL_IGNORED = Cause(
    "refusal-ignored", "test that the answer equals `'yes'`; every other answer is a refusal"
)
OLD_ANSWER = Cause(
    "carried-over",
    "an earlier approval or its result is still in the thread's state; write that key on a refusal too",
)


@dataclass
class Airline:
    flights: list[dict[str, Any]] = field(default_factory=list)  # what a search finds
    down: bool = False  # whether a payment fails
    calls: list[tuple[str, Any]] = field(default_factory=list)
    issued: list[str] = field(default_factory=list)  # references and seats, each unlike the others

    def asked(self, method: str) -> list[Any]:
        """The argument of each call of this method."""
        return [argument for name, argument in self.calls if name == method]

    def search(self, text: Any) -> list[dict[str, Any]]:
        self.calls.append(("search", text))
        return deepcopy(self.flights)

    def book(self, code: Any) -> str:
        self.calls.append(("book", code))
        self.issued.append(f"QX{83 + len(self.issued)}-Kestrel")
        return self.issued[-1]

    def notify(self, code: Any) -> None:
        self.calls.append(("notify", code))

    def hold(self, code: Any) -> str:
        self.calls.append(("hold", code))
        self.issued.append(f"seat-{len(self.issued) + 1}")
        return self.issued[-1]

    def pay(self, seat: Any) -> None:
        self.calls.append(("pay", seat))
        if self.down:
            raise ConnectionError("the bank does not answer")
