"""The words that a criterion says about a run. Each objects unless it holds, and returns the run.

A word's last arguments say why it might not hold: `Cause`s, tried in order, and a string for any other case.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import pairwise
from typing import Any, Self

from autograder.checks.calls import Calls
from autograder.checks.causes import Cause, Miss, Why, objection
from autograder.checks.failures import diagnose, shown_error
from autograder.checks.kinds import compiled_graph
from autograder.checks.objections import NotAttempted, NotYet
from autograder.checks.record import Record
from autograder.checks.wording import arrows, names, show
from autograder.graphs.interface import Graph
from autograder.graphs.runs import Path, Step
from autograder.prose import counted

_ANOTHER_RULE = "work this input through by the task's rule, and compare each step with yours"


class Run(Record):
    """One run of a learner's graph or function."""

    # How it ended

    def finished(self, *why: Why) -> Self:
        """It did not raise. In a `Miss`, `seen` is the error."""
        if self.error:
            raise diagnose(self, self.error, *why)
        return self

    def attempted(self, name: str) -> Self:
        """The function `name` is more than its starter, which runs nothing and returns nothing."""
        if (self.output is None or self.output is ...) and not self.error and not self.traces:
            raise NotAttempted(f"`{name}` returns nothing yet")
        return self

    def graph(self) -> Graph:
        """The compiled graph that a factory returned."""
        return compiled_graph(self.finished().output, self, "it returned")

    def expect_error(self, *why: Why, kind: type[Exception] = Exception, naming: str = "") -> Self:
        """It raised this kind of error, with this name in the message. `why` explains a run that did not raise."""
        expected = "an error" if kind is Exception else f"a `{kind.__name__}`"
        expected += f" that names `{naming}`" if naming else ""
        if self.error is None:
            otherwise = Cause("silent-default", "a `.get`, a default or an `except` lets the fault pass")
            saw = f"no error, and the result {show(self.output)}"
            raise objection(Miss(self, self.output), why, otherwise, expected=expected, saw=saw)
        saw = f"it raised {shown_error(self.error)}"
        other = Cause("other-error", f"callers catch `{kind.__name__}`, and would miss this one")
        self.require(isinstance(self.error, kind), other, expected=expected, saw=saw)
        vague = Cause("vague-error", "whoever meets this error needs to be told which key is at fault")
        return self.require(naming in str(self.error), vague, expected=expected, saw=saw)

    def expect_pause(self, question: Any, *why: Why) -> Self:
        """It paused, with just this question. `why` explains another question."""
        if self.pauses == [question]:
            return self
        expected = f"a pause with the question {show(question)}"
        if self.pauses:
            seen = self.pauses[0] if len(self.pauses) == 1 else self.pauses
            otherwise = Cause("wrong-question", "`interrupt` is given something else")
            raise objection(Miss(self, seen, question), why, otherwise, expected=expected, saw=show(seen))
        if paused := [step for step in self.trace.steps if step.interrupts]:
            saw = "the child paused, but the parent carried on to its end"
            likely = (
                "a pause is an exception: the wrapper catches it with `except Exception`, or has detached "
                "the child with a `thread_id` of its own"
            )
            raise NotYet(
                "pause-swallowed", run=self, step=paused[0], expected=expected, saw=saw, likely=likely
            )
        likely = "no step calls `interrupt(...)`, or an `except Exception` around that call catches the pause"
        raise NotYet(
            "no-pause", run=self, expected=expected, saw="the run did not ask anything", likely=likely
        )

    # What came back

    def expect(self, key: str, wanted: Any, *why: Why, tidy: Callable[[Any], Any] | None = None) -> Self:
        """This key of the result has this value, once `tidy` has removed what the task leaves open."""
        seen = self.value(key)
        if tidy:
            seen = tidy(self.value(key, str) if isinstance(wanted, str) else seen)
        if _same(seen, wanted):
            return self
        if not tidy and type(wanted) in (str, list, dict, int, float) and not isinstance(seen, int | float):
            self.value(key, type(wanted))
        raise self._differs(f"`{key}`", seen, wanted, why, key, self.writer(key))

    def expect_output(self, wanted: Any, *why: Why) -> Self:
        return self.expect_that("the result", self.output, wanted, *why)

    def expect_that(self, what: str, seen: Any, wanted: Any, *why: Why, step: Step | None = None) -> Self:
        """Any other value, which `what` describes, is as wanted."""
        if _same(seen, wanted):
            return self
        raise self._differs(what, seen, wanted, why, "", step)

    def expect_shape(self, shape: str, holds: object, likely: str) -> Self:
        """The output has the form that `shape` describes, so that later words can read it."""
        return self.require(holds, Cause("wrong-shape", likely), expected=shape)

    def expect_only(self, keys: Collection[str], *why: Why) -> Self:
        """The result has no other keys than these."""
        if not (extra := [key for key in self.result if key not in keys]):
            return self
        otherwise = Cause("keys-leak", "a graph returns its whole state unless it has an `output_schema`")
        miss, saw = Miss(self, list(self.result), list(keys)), f"it also has {names(extra)}"
        raise objection(miss, why, otherwise, expected=f"only {names(keys)} in the result", saw=saw)

    def expect_kept(self, texts: Iterable[str], *why: Why) -> Self:
        """Each text is in exactly one of the result's `messages`. `why` explains one that is in none."""
        for text in texts:
            if (times := sum(text in message.text for message in self.messages)) != 1:
                doubled = "`messages` needs the reducer `add_messages`, which merges by id"
                raise objection(
                    Miss(self, times, 1),
                    (Cause("doubled", doubled, when=times > 1), *why),
                    Cause("message-lost", "a message is not returned under `messages`"),
                    expected=f"one message in the result with {show(text)}",
                    saw=f"there are {times}",
                )
        return self

    def require(
        self, holds: object, *why: Why, expected: str, saw: str = "", step: Step | None = None
    ) -> Self:
        """For what no other word says. By default it saw the output."""
        if holds:
            return self
        otherwise = Cause("wrong-value", _ANOTHER_RULE)
        saw = saw or show(self.output)
        raise objection(Miss(self, self.output), why, otherwise, expected=expected, saw=saw, step=step)

    def _differs(
        self, what: str, seen: Any, wanted: Any, why: Sequence[Why], key: str, step: Step | None
    ) -> NotYet:
        saw = f"it was {show(seen)}"
        if type(seen) is type(wanted) is list and "…" in saw + show(wanted):
            pairs = enumerate(zip(seen, wanted, strict=False))
            saw += next((f"; item {n} is {show(a)}, not {show(b)}" for n, (a, b) in pairs if a != b), "")
        otherwise = Cause(f"wrong-value:{key}" if key else "wrong-value", _ANOTHER_RULE)
        expected = f"{what} to be {show(wanted)}"
        return objection(Miss(self, seen, wanted), why, otherwise, expected=expected, saw=saw, step=step)

    # The model and the library

    def model(self, *path: str) -> Calls:
        """The model calls made in this node or below it, or in the whole run; an objection if there are none."""
        if calls := [call for call in self.calls if call.path[: len(path)] == path]:
            return Calls(self, calls)
        who = f"`{path[-1]}`" if path else "your answer"
        step = next(iter(self.visits(*path)), None) if self.recorded else None
        likely = f"{who} has no `model.invoke(...)`, or an `if` or a router skips it on this input"
        raise NotYet(
            "no-model-call",
            run=self,
            step=step,
            expected=f"{who} to call the model",
            saw="it did not",
            likely=likely,
        )

    def expect_model_calls(self, wanted: int, *why: Why) -> Self:
        return self.expect_that("the number of model calls", len(self.calls), wanted, *why)

    def expect_reply(self, key: str, *path: str) -> Self:
        """This key of the result is what the model said last in this node."""
        said, who = self.model(*path).calls[-1].said, f"`{path[-1]}`" if path else "the last step"
        likely = f"{who} does not write the reply's `.text` to `{key}`, or another step overwrites it"
        return self.require(
            (value := self.value(key, str)).strip() in map(str.strip, said),
            Cause("not-the-reply", likely),
            expected=f"`{key}` to be the model's reply in {who}: {show(said[0])}",
            saw=show(value),
            step=self.writer(key),
        )

    def expect_searches(self, wanted: int | Sequence[str], *why: Why, any_order: bool = False) -> Self:
        """The library was asked this many times, or for just these queries."""
        seen: Any = self.searches
        saw = counted(len(seen), "search", "searches")
        if isinstance(wanted, int):
            miss, expected = Miss(self, len(seen), wanted), counted(wanted, "search", "searches")
        else:
            miss = Miss(self, sorted(seen), sorted(wanted)) if any_order else Miss(self, seen, list(wanted))
            expected, saw = f"searches for {show(miss.wanted)}", f"{saw}: {show(miss.seen)}"
        if miss.seen == miss.wanted:
            return self
        otherwise = Cause(
            "wrong-searches", "`search_library` is given other queries, or is called at other times"
        )
        raise objection(miss, why, otherwise, expected=expected, saw=saw)

    # The steps. These need the trace.

    def expect_steps(self, *wanted: str, inside: Path = (), why: Sequence[Why] = ()) -> Self:
        """Exactly these nodes ran, one after another, in the outermost graph or in one subgraph."""
        where = f" inside `{inside[-1]}`" if inside else ""
        if inside:
            self._expect_not_flattened(wanted, inside)
        level = self.child(*inside) if inside else self.trace.root
        steps = level.steps
        ran = [step.name for step in steps]
        together = [a for a, b in pairwise(steps) if a.tick == b.tick]
        if ran == list(wanted) and not together:
            return self
        if missing := [name for name in wanted if name not in ran]:
            graph = f"the subgraph that you gave the node `{inside[-1]}`" if inside else "this graph"
            otherwise = Cause(
                "missing-step",
                f"the graph has `{missing[0]}`, but no edge leads to it, or a router skips it on this input"
                if missing[0] in getattr(level.graph, "nodes", ())
                else f"{graph} has no node named `{missing[0]}`",
            )
        elif together:
            likely = f"two edges leave the same place, so `{together[0].name}` shares a step"
            otherwise = Cause("side-by-side", likely)
        elif len(ran) > len(wanted):
            otherwise = Cause("extra-step", "a node or an edge too many")
        else:
            otherwise = Cause("wrong-order", "edges set the order, not the order of the `add_node` calls")
        astray = [step for n, step in enumerate(steps) if ran[n : n + 1] != list(wanted[n : n + 1])]
        step = next(iter([*together, *astray, *steps[-1:]]), None)
        saw = arrows(ran) + (", some of them at the same time" if together else "")
        miss = Miss(self, ran, list(wanted))
        raise objection(miss, why, otherwise, expected=arrows(wanted) + where, saw=saw, step=step)

    require_steps = expect_steps

    def _expect_not_flattened(self, wanted: Sequence[str], inside: Path) -> None:
        within = {step.name for step in self.trace.steps if step.path[:-1] == inside}
        around = [step for step in self.trace.steps if step.path[:-1] == inside[:-1]]
        for step in around:
            if step.name in wanted and step.name not in (*within, inside[-1]):
                raise NotYet(
                    "flattened",
                    run=self,
                    step=step,
                    expected=f"{arrows(wanted)} inside the node `{inside[-1]}`",
                    saw=f"`{step.name}` ran in the parent: {arrows(step.name for step in around)}",
                    likely="the steps were added to the parent; add their compiled graph as the one node "
                    f"`{inside[-1]}`",
                )

    def expect_together(self, nodes: Sequence[str], *why: Why) -> Self:
        """These nodes all ran in one step, each as often as it is listed."""
        visits = [step for step in self.trace.root.steps if step.name in nodes]
        if sorted(step.name for step in visits) == sorted(nodes) and len({step.tick for step in visits}) < 2:
            return self
        otherwise = Cause(
            "not-parallel", "an edge leads from one to another; start them all from the same place"
        )
        miss, expected = Miss(self, self.steps, list(nodes)), f"{names(nodes)} to run in the same step"
        step = visits[-1] if visits else None
        raise objection(miss, why, otherwise, expected=expected, saw=arrows(self.steps), step=step)

    def expect_once(self, node: str, *why: Why, after: Collection[str]) -> Self:
        """This node ran once, in a later step than every visit to the nodes `after`."""
        last = max((step.tick for step in self.trace.root.steps if step.name in after), default=-1)
        visits = self.visits(node)
        if [step.tick > last for step in visits] == [True]:
            return self
        otherwise = Cause("not-joined", f"one edge should lead to `{node}`, and wait for {names(after)}")
        miss, expected = Miss(self, self.steps), f"`{node}` to run once, after {names(after)}"
        step = visits[0] if visits else None
        raise objection(miss, why, otherwise, expected=expected, saw=arrows(self.steps), step=step)

    def expect_subgraph(self, *nodes: str) -> Self:
        """A subgraph, mounted or wrapped, ran in each of these nodes of the outermost graph."""
        for node in nodes:
            self.child(node)
        return self

    def expect_written(self, step: Step, key: str, wanted: Any, *why: Why) -> Self:
        """This visit to a node wrote this value to this key."""
        dropped = Cause("key-dropped", f"the state has no key `{key}`", when=key in step.ignored)
        what = f"the `{key}` that `{step.name}` writes"
        return self.expect_that(what, step.wrote.get(key), wanted, dropped, *why, step=step)

    def expect_passed(self, path: Path, key: str, wanted: Any, *why: Why) -> Self:
        """The subgraph in this node took in this value under this key."""
        child = self.child(*path)
        if key in child.went_in and _same(child.went_in[key], wanted):
            return self
        raise objection(
            Miss(self, child.went_in.get(key), wanted),
            why,
            Cause(f"not-passed:{key}", "keys cross by name, and only if the child's input schema lists them"),
            expected=f"`{key}` to enter the subgraph in `{path[-1]}` as {show(wanted)}",
            saw=f"it was {show(child.went_in[key])}"
            if key in child.went_in
            else f"it was offered {show(child.input)}",
            step=child.caller,
        )


def look_at(what: str, value: Any = None) -> Run:
    """For an answer that is read and not run: the same words, with `value` as the output."""
    return Run(f"a look at {what}", value)


def _same(seen: Any, wanted: Any) -> bool:
    """A count is no answer to a question of yes or no, although `1 == True`."""
    return seen is wanted if isinstance(wanted, bool) else bool(seen == wanted)
