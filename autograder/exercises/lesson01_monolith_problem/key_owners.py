"""Work out which keys are private to a phase."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from autograder.checks import Exercise, NotAttempted, NotYet, Run, Scene, brief, names
from autograder.checks.failures import diagnose

key_owners = Exercise(
    "key-owners",
    takes={"private_keys": Callable},
    hints=[
        "For privacy, a read counts as much as a write. Start with the set of keys that a list of nodes touches.",
        "For each phase you need two sets: the keys touched inside it, and those touched by all other rows.",
        "With a helper `touched_by(nodes)`, one phase's keys are "
        "`touched_by(nodes) - touched_by(set(uses) - set(nodes))`.",
    ],
    why="A key can be hidden inside a module only if nobody outside reads or writes it, and the caller is outside "
    "too. Notice that `attempts` is private to no phase of the monolith: two phases use it, although neither "
    "means to share it. A scratch key that does not come out as private is a leak.",
)
Rows = Mapping[str, tuple[str, str]]  # a node's reads and its writes, each as words
Phases = Mapping[str, list[str]]
Answer = Callable[..., Any]


@key_owners.criterion(gate=True)
def finds_scratch_keys(private_keys: Answer) -> None:
    """Keys that stay inside a phase are private, and a key that is handed on is not."""
    rows = {
        "pick": ("", "pods"),
        "shell": ("pods", "peas"),
        "boil": ("peas", "soup"),
        "stir": ("soup", "soup"),
    }
    _require(private_keys, rows, {"garden": ["pick", "shell"], "stove": ["boil", "stir"]}, ["pods", "soup"])


@key_owners.criterion()
def counts_reads_and_writes(private_keys: Answer) -> None:
    """A read and a write count alike, inside the phase and outside it."""
    rows = {"wash": ("soap clock", "foam log"), "dry": ("towel clock", "steam log")}
    _require(private_keys, rows, {"sink": ["wash"], "rack": ["dry"]}, ["soap foam", "towel steam"])


@key_owners.criterion()
def minds_outsiders(private_keys: Answer) -> None:
    """A key that a row in no phase touches is not private."""
    rows = {"caller": ("tea", "order"), "brew": ("order pot", "pot tea bill"), "till": ("bill", "coins")}
    _require(private_keys, rows, {"bar": ["brew"]}, ["pot"])


@key_owners.criterion()
def lists_every_phase(private_keys: Answer) -> None:
    """With three phases, each is listed, even one that has no private key."""
    rows = {"saw": ("", "dust plank"), "sand": ("plank", "board"), "paint": ("board dust", "drips")}
    _require(private_keys, rows, {"cut": ["saw"], "smooth": ["sand"], "finish": ["paint"]}, ["", "", "drips"])


def _require(private_keys: Answer, rows: Rows, phases: Phases, private: list[str]) -> None:
    """`private` has the right keys for each phase in turn, as words."""
    uses = {node: {"reads": set(r.split()), "writes": set(w.split())} for node, (r, w) in rows.items()}
    table = "; ".join(
        f"`{node}` reads {names(r.split())} and writes {names(w.split())}" for node, (r, w) in rows.items()
    )
    own_phases = {phase: list(nodes) for phase, nodes in phases.items()}
    ran = f"your function on the phases `{phases}`, where {table}"
    run = Scene().call(private_keys, uses, own_phases, ran=ran, may_fail=True)
    if run.error:
        objection = diagnose(run, run.error)
        if isinstance(run.error, KeyError):
            objection.likely = (
                "these tables have other names than the lesson's, and a row may be in no phase: work from the "
                "arguments, not from `USES` or `PHASES`"
            )
        raise objection
    given = _key_sets(run, phases)
    for phase, words in zip(phases, private, strict=True):
        if wrong := sorted(given[phase] ^ (expected := set(words.split()))):
            code, likely = _explain(wrong[0], wrong[0] in expected, phase, rows, phases)
            raise NotYet(
                code,
                run=run,
                expected=f"{names(sorted(expected))} for `{phase}`",
                saw=names(sorted(given[phase])),
                likely=likely,
            )


def _key_sets(run: Run, phases: Phases) -> dict[str, set[str]]:
    result = run.output
    if result is None or result is ...:
        raise NotAttempted("`private_keys` returns nothing")
    if not isinstance(result, Mapping) or not all(map(_is_key_set, result.values())):
        raise NotYet(
            "wrong-shape",
            run=run,
            expected="a dict from each phase's name to a set of keys",
            saw=f"`{brief(result, 120)}`",
            likely="return one entry for each phase, as in `{'research': {'queries', 'hits'}, ...}`",
        )
    if set(result) != set(phases):
        left_out = set(result) < set(phases)
        raise NotYet(
            "phase-missing" if left_out else "other-phases",
            run=run,
            expected=f"an entry for each of {names(phases)}",
            saw=f"entries for {names(result)}",
            likely="start from every name in `phases`, so that one with no private key still gets its empty set"
            if left_out
            else "the entries should come from the argument `phases`, not from `PHASES` or the rows of `uses`",
        )
    return {phase: set(keys) for phase, keys in result.items()}


def _is_key_set(keys: object) -> bool:
    return (
        isinstance(keys, Collection) and not isinstance(keys, str) and all(isinstance(k, str) for k in keys)
    )


def _explain(key: str, is_private: bool, phase: str, rows: Rows, phases: Phases) -> tuple[str, str]:
    users = [node for node, row in rows.items() if key in " ".join(row).split()]
    others = [node for node in users if node not in phases[phase]]
    if is_private:
        return "key-missed", f"`{key}` is touched only by {names(users)}, and one read or one write is enough"
    if others == users:
        return "not-its-key", f"no node of `{phase}` reads or writes `{key}`"
    verb = "reads" if key in rows[others[0]][0].split() else "writes"
    if any(others[0] in nodes for nodes in phases.values()):
        return "shared-key", f"`{others[0]}`, in another phase, {verb} `{key}` too"
    return (
        "outsider-ignored",
        f"`{others[0]}` {verb} `{key}` too: it is in no phase, but it is a row of `uses`",
    )
