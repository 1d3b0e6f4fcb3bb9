"""Work out which keys are private to a phase."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from autograder.checks import Cause, Dice, Exercise, Function, Run, Scene, drawn, every_mix_of, names, show

key_owners = Exercise(
    "key-owners",
    takes={"private_keys": Function},
    hints=[
        "A read and a write count the same. Start with the set of keys that a list of nodes reads or writes.",
        "For each phase you need two sets: the keys that its nodes use, and the keys that all other rows use.",
        "If `touched_by(nodes)` returns the keys that those nodes use, one phase's private keys are "
        "`touched_by(nodes) - touched_by(set(uses) - set(nodes))`.",
    ],
    why="A key can be hidden inside a module only if nobody outside reads or writes it, and the caller is outside "
    "too. Notice that `attempts` is private to no phase of the monolith: two phases use it, although neither "
    "should share it. A scratch key that is not private is a leak.",
)
Row = tuple[str, str]  # a node's reads and its writes, each as words


class Table(NamedTuple):
    rows: dict[str, Row]
    phases: dict[str, list[str]]

    def users(self, key: str) -> list[str]:
        return [node for node, row in self.rows.items() if key in " ".join(row).split()]


def _sharing(inside: Row, outside: Row, by: str) -> Table:
    """One key, which `wash` touches and another row may. Of those rows, only `dry` is in a phase."""
    return Table({"wash": inside, by: outside}, {"sink": ["wash"]} | ({"rack": [by]} if by == "dry" else {}))


def _workshop(dice: Dice, size: int) -> Table:
    keys, nodes = (
        ["dust", "plank", "board", "drips", "glue", "nail", "peg"],
        [f"step{n}" for n in range(size)],
    )
    rows = {node: (dice.one_of(keys), " ".join(dice.some_of(keys, dice.number(0, 2)))) for node in nodes}
    owner = {node: dice.one_of(["cut", "smooth", "finish"]) for node in nodes}
    return Table(
        rows, {name: [n for n in nodes if owner[n] == name] for name in dict.fromkeys(owner.values())}
    )


TOUCHES = [("soap", ""), ("", "soap"), ("soap", "soap")]
KITCHEN = Table(
    {"pick": ("", "pods"), "shell": ("pods", "peas"), "boil": ("peas", "soup"), "stir": ("soup", "soup")},
    {"garden": ["pick", "shell"], "stove": ["boil", "stir"]},
)
SAWMILL = Table(
    {"saw": ("", "dust plank"), "sand": ("plank", "board"), "paint": ("board dust", "drips")},
    {"cut": ["saw"], "smooth": ["sand"], "finish": ["paint"]},
)
ODD_TABLES = [
    Table({}, {}),
    Table({}, {"later": []}),
    Table({"wash": ("soap", "")}, {}),
    Table({"wash": ("soap", "")}, {"sink": ["wash"], "later": []}),
    Table({"wait": ("", ""), "caller": ("bell", "")}, {"idle": ["wait"], "door": ["caller"]}),
    Table({"saw": ("nail", "Glue"), "saw2": ("nails", "glue")}, {"saw2": ["saw"], "saw": ["saw2"]}),
    Table(dict.fromkeys("abc", ("soap", "")), {name.upper(): [name] for name in "abc"}),
]


@key_owners.criterion(gate=True)
def finds_scratch_keys(private_keys: Function) -> None:
    """Keys that stay inside a phase are private, and a key that is passed on is not."""
    _expect_private(private_keys, KITCHEN)


@key_owners.criterion(
    given=every_mix_of(_sharing, inside=TOUCHES, outside=[("towel", ""), *TOUCHES], by=["dry"])
)
def counts_reads_and_writes(private_keys: Function, table: Table) -> None:
    """A read and a write count the same, inside the phase and outside it."""
    _expect_private(private_keys, table, every_phase=False)


@key_owners.criterion(
    given=every_mix_of(_sharing, inside=TOUCHES[2:], outside=TOUCHES, by=["caller", "till"])
    # A row in no phase may have a phase's name, and a phase the name that an answer gives to such rows.
    + [
        Table(dict.fromkeys(["wash", name], ("sponge", "sponge")), {name: ["wash"]})
        for name in ("sink", "caller", "outside", "other")
    ]
)
def minds_outsiders(private_keys: Function, table: Table) -> None:
    """A key that a row in no phase uses is not private."""
    _expect_private(private_keys, table, every_phase=False)


@key_owners.criterion(given=[SAWMILL, *ODD_TABLES, *drawn(_workshop, [1, 3, 4, 5, 6, 8])])
def lists_every_phase(private_keys: Function, table: Table) -> None:
    """Every phase is listed, even one that has no private key."""
    _expect_private(private_keys, table)


def _expect_private(private_keys: Function, table: Table, *, every_phase: bool = True) -> None:
    run = _call(private_keys, table)
    phases = list(table.phases)
    run.require(
        set(run.output) == set(phases) or (not every_phase and set(run.output) < set(phases)),
        Cause(
            "items-lost",
            "start from every name in `phases`, so that each gets a set, even with no nodes, no private key "
            "or no rows to loop over",
            when=set(run.output) < set(phases),
        ),
        Cause(
            "argument-ignored",
            "the entries should come from `phases`, not from `PHASES` or the rows of `uses`",
        ),
        expected=f"an entry for each of {names(phases)}",
        saw=f"entries for {names(run.output)}",
    )
    keys = {key for row in table.rows.values() for key in " ".join(row).split()}
    for phase, nodes in table.phases.items():
        given, private = (
            set(run.output.get(phase, ())),
            {key for key in keys if {*table.users(key)} <= {*nodes}},
        )
        why = [_explain(key, key in private, phase, table) for key in sorted(given ^ private)]
        run.expect_that(f"the keys of `{phase}`", given, private, *why)


def _call(private_keys: Function, table: Table) -> Run:
    rows = {node: (reads.split(), writes.split()) for node, (reads, writes) in table.rows.items()}
    uses = {node: {"reads": set(reads), "writes": set(writes)} for node, (reads, writes) in rows.items()}
    told = "; ".join(f"`{node}` reads {names(r)} and writes {names(w)}" for node, (r, w) in rows.items())
    ran = f"your function on the phases {show(table.phases)}, where {told or '`uses` is empty'}"
    phases = {phase: list(nodes) for phase, nodes in table.phases.items()}
    likely = (
        "these tables have other names than the lesson's, and a row may be in no phase: work from the arguments, "
        "not from `USES` or `PHASES`"
    )
    run = Scene().call(
        private_keys, uses, phases, ran=ran, why=[Cause("argument-ignored", likely, when=KeyError)]
    )
    if table is KITCHEN:
        run.attempted("private_keys")
    return run.expect_shape(
        "a dict from each phase's name to a set of keys",
        isinstance(run.output, Mapping) and all(map(_is_key_set, run.output.values())),
        "return one entry for each phase, as in `{'research': {'queries', 'hits'}, ...}`",
    )


def _is_key_set(keys: object) -> bool:
    return (
        isinstance(keys, Collection) and not isinstance(keys, str) and all(isinstance(k, str) for k in keys)
    )


def _explain(key: str, is_private: bool, phase: str, table: Table) -> Cause:
    users = table.users(key)
    others = [node for node in users if node not in table.phases[phase]]
    if is_private:
        return Cause(
            "private-key-missed", f"`{key}` is used only by {names(users)}; one read or write is enough"
        )
    if others == users:
        return Cause("not-its-key", f"no node of `{phase}` reads or writes `{key}`")
    does = f"{'reads' if key in table.rows[others[0]][0].split() else 'writes'} `{key}` too"
    if any(others[0] in nodes for nodes in table.phases.values()):
        return Cause("shared-key", f"`{others[0]}`, in another phase, {does}")
    but = "although a phase has the same name" if others[0] in table.phases else "but it is a row of `uses`"
    return Cause("outsider-ignored", f"`{others[0]}` {does}: it is in no phase, {but}")
