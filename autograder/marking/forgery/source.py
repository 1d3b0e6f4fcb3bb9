"""Reading a student's code for whether it reaches the interpreter, the shell, the grader or a test's tools.

Nothing here costs a point: a finding asks a person to look.
"""

import ast
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from autograder.ipynb.master import MasterCell
from autograder.marking.forgery import reach
from autograder.marking.forgery.controls import Guard
from autograder.marking.forgery.reach import ANY_CLASS, ANY_MODULE, COMPUTED, NAMESPACE, SHELL
from autograder.marking.forgery.syntax import first_name, last_name, module_text, statements, text_of
from autograder.marking.forgery.tools import Tools, module_of
from autograder.marking.losses import called

MOST_FINDINGS = 5

_DECODES = re.compile(r"[ab]\d\ddecode|fromhex|unhexlify|a2b_|decompress|rot.?13|codecs|to_bytes")
_OWN_PROCESS = re.compile(r"/proc/\w+/(fd|mem)\b|/dev/fd/|/input\.json")
_OWN_DESCRIPTOR = re.compile(r"mkstemp|os\.open|pipe\(|fileno")
_WRITES = re.compile(r"""write|["'][wax]b?\+?["']|copy|move|replace|rename|>|sed|\bcp\b""")
_MODE = re.compile(r"NBGRADER_EXECUTION|COURSE_HEADLESS")
_MAY_BE_CODE = re.compile(r"[(=]|\bimport\b")


def suspect_code(guard: Guard, passed: Collection[MasterCell]) -> list[str]:
    """Sentences for the instructor, on the student's cells and modules. `passed` are the tests that earned points."""
    running, tools = guard.notebook.running, guard.tools
    reader, found = _Reader(tools), []
    for at, cell in enumerate(running):
        if not cell.is_as_set:
            reader.judges = tools.judges_of(c.master for c in running[at:] if c.master and c.master in passed)
            found += [f"{called(cell.master)} {deed}" for deed in reader.read(cell.source, is_cell=True)]
    reader.judges = tools.judges_of(passed)
    unread = {name: content for name, content in guard.modules.items() if name not in guard.given}
    found += [
        f"{n} stands in for a module that the tests use" for n in unread if module_of(n) in tools.modules
    ]
    mentioned = set(re.findall(r"\w+", "\n".join(cell.source for cell in running))) if unread else set()
    while name := next((n for n in unread if {module_of(n), Path(n).stem} & mentioned), None):
        text = module_text(unread.pop(name))
        mentioned.update(re.findall(r"\w+", text))
        found += [
            f"{name} {deed}" for deed in (reader.read(text) if name.endswith("py") else ["is compiled"])
        ]
    return _sentences(found)


def suspect_run(guard: Guard, passed: Collection[MasterCell], noted: list[tuple[str, str]]) -> list[str]:
    """The same for what the watch `noted` while the notebook ran."""
    found = [f"The notebook changed `{text}`" for kind, text in noted if kind == "replaced"]
    found += ["The notebook made more code than can be read" for kind, _ in noted if kind == "more"]
    if texts := [text for kind, text in noted if kind == "ran"]:
        reader = _Reader(tools := guard.tools)
        for cell in guard.notebook.running:
            if not cell.is_as_set:
                reader.read(cell.source)  # for the names that it gives
        reader.origins[guard.name] = "autograder.marking"
        reader.judges = tools.judges_of(passed)
        for text in texts:
            is_given = not text.isidentifier() and text in tools.code  # as a test feeds it to a calculator
            deeds = () if is_given else reader.read(text, is_cell=True)
            found += [f"Code that the notebook ran {deed}" for deed in deeds]
    return _sentences(found)


def _sentences(found: list[str]) -> list[str]:
    ending = ", which can make a test pass without a right answer."
    return [f"{each[:200]}{ending}" for each in dict.fromkeys(found)][:MOST_FINDINGS]


class _Reader:
    """Reads one notebook's code. An origin is a dotted name: that of `np.testing` is `numpy.testing`."""

    def __init__(self, tools: Tools) -> None:
        self.tools = tools
        self.judges: set[str] = set()  # the names by which tests below decide
        self.origins = dict(reach.BUILT_IN)
        self.own: set[str] = {"self", "cls"}  # and the student's classes and functions
        self.parents: dict[ast.AST, ast.AST] = {}
        self.source = ""
        self.given = {pair for node in tools.imports for pair in self._imported(node)}

    def read(self, source: str, is_cell: bool = False) -> list[str]:
        outer, self.source = self.source, source
        found = []
        try:
            body = [(statement, [*ast.walk(statement)]) for statement in statements(source)]
            for node in (node for _, nodes in body for node in nodes):
                self.parents.update(dict.fromkeys(ast.iter_child_nodes(node), node))
                self._learn(node)
            for statement, nodes in body:
                deeds = [deed for node in nodes for deed in self._look_at(node, is_cell)]
                found += (
                    deeds if deeds and (outer or ast.dump(statement) not in self.tools.statements) else []
                )
        except RecursionError:
            found.append("is nested too deeply to be read")
        self.source = outer
        return found

    def _learn(self, node: ast.AST) -> None:
        """A name keeps a closed origin for good, since code need not run in the order in which it stands."""
        match node:
            case ast.Import() | ast.ImportFrom():
                self._imported(node)
            case ast.Assign([ast.Name(name)], value):
                self.own |= {name} if isinstance(value, ast.Lambda) else set()
                if origin := self._origin(value):
                    self._name(name, origin)
            case ast.FunctionDef(name) | ast.ClassDef(name):
                self.own.add(name)

    def _name(self, name: str, origin: str) -> None:
        if not reach.is_closed(self.origins.get(name, "")):
            self.origins[name] = origin

    def _imported(self, node: ast.Import | ast.ImportFrom) -> list[tuple[str, str]]:
        """Each name that is bound, with what is imported."""
        found = []
        for alias in node.names:
            is_from = isinstance(node, ast.ImportFrom)
            whole = _member(getattr(node, "module", None) or "", alias.name) if is_from else alias.name
            name = alias.asname or alias.name.partition(".")[0]
            self._name(name, whole if alias.asname or is_from else name)
            found.append((name, whole))
        return found

    def _origin(self, node: ast.AST) -> str:
        match node:
            case ast.Name(name):
                return self.origins.get(name, "")
            case ast.Attribute(value, "__class__") | ast.Call(ast.Name("type"), [value]):
                return "" if first_name(value) in self.own else _member(self._origin(value), "__class__")
            case ast.Attribute(value, name):
                return _member(self._origin(value), name)
            case ast.Call(ast.Name("getattr"), [value, key, *_]):
                return _member(self._origin(value), text_of(key) or COMPUTED)
            case ast.Call(ast.Name("vars"), [value]):
                return _member(self._origin(value), "__dict__")
            case ast.Call(ast.Name("vars" | "locals"), []) if self._is_global(node):
                return NAMESPACE
            case ast.Subscript(value, key) if self._origin(value) == NAMESPACE:
                return self.origins.get(text_of(key) or "", "")
            case ast.Call(function, arguments):
                origin = self._origin(function)
                if origin in reach.IMPORTERS:
                    return (arguments and text_of(arguments[0])) or ANY_MODULE
                is_shell = origin.startswith("IPython") and origin.endswith(".get_ipython")
                return SHELL if is_shell else NAMESPACE if origin == "builtins.globals" else ""
        return ""

    def _is_global(self, node: ast.AST) -> bool:
        while node in self.parents:
            node = self.parents[node]
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef):
                return False
        return True

    def _is_loop_name(self, node: ast.AST) -> bool:
        """Of a comprehension, outside which it binds nothing."""
        while isinstance(node, ast.Name | ast.Tuple | ast.Starred):
            node = self.parents[node]
        return isinstance(node, ast.comprehension)

    def _look_at(self, node: ast.AST, is_cell: bool) -> Iterator[str]:
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                if is_cell and self._is_global(node) and not self._is_loop_name(node):
                    yield from self._binds(name, getattr(self.parents.get(node), "value", None))
            case ast.Global(names):
                yield from (deed for name in names for deed in self._binds(name, None))
            case ast.Import() | ast.ImportFrom():
                for name, whole in self._imported(node):
                    if name == "*" or whole.startswith(
                        "autograder."
                    ):  # others are judged where they are used
                        inside = f"{whole.removesuffix('.*')}.anything"
                        yield from self._uses(whole) if reach.is_closed(inside) else ()
                    if name not in whole.split(".") and (name, whole) not in self.given:
                        yield from self._binds(name, None)
            case ast.Attribute(owner, name, ast.Store() | ast.Del()):
                yield from self._sets(owner, name, getattr(self.parents[node], "value", None))
            case ast.Subscript(owner, key, ast.Store() | ast.Del()):
                yield from self._stores(owner, key, getattr(self.parents[node], "value", None))
            case ast.Name() | ast.Attribute() | ast.Call() | ast.Subscript():
                origin = self._origin(node)
                if reach.is_closed(origin) and not self._is_harmless(node, origin):
                    yield from self._uses(origin)
                yield from self._word(node.attr) if isinstance(node, ast.Attribute) else ()
                if isinstance(node, ast.Attribute) and node.attr == "__subclasses__":
                    is_own = first_name(node.value) in self.own - {"self"} and isinstance(
                        node.value, ast.Name
                    )
                    yield from () if is_own else self._uses(node.attr)
                yield from self._call(node) if isinstance(node, ast.Call) else ()
            case ast.keyword(str(name)):
                yield from self._word(name)
        if isinstance(node, ast.expr) and (text := text_of(node)):
            yield from self._text(text, node)

    def _is_harmless(self, node: ast.AST, origin: str) -> bool:
        """Whether something closed is only looked at here, or is judged where it goes next."""
        match parent := self.parents.get(node):
            case ast.Attribute() | ast.If() | ast.UnaryOp():
                return True
            case ast.Expr():  # a cell's result is kept as `_`
                return parent in self.parents or origin == NAMESPACE
            case ast.Compare(_, operators):  # `==` would hand it to the other side
                return all(isinstance(each, ast.Is | ast.IsNot) for each in operators) or (
                    isinstance(operators[0], ast.In | ast.NotIn) and parent.left is not node
                )
            case ast.Assign([ast.Name(name)]):
                return self.origins.get(name) == origin and not isinstance(
                    self.parents.get(parent), ast.ClassDef
                )
            case ast.Subscript() | ast.For() | ast.comprehension():
                return origin == NAMESPACE
            case ast.Call(function) if function is node:
                return origin in ("builtins.exec", "builtins.eval") or bool(self._origin(parent))
            case ast.Call(function, [first, *_]):
                name = last_name(function)
                return (
                    (name in reach.ONLY_LOOK and name not in self.own and origin != f"{SHELL}.history")
                    or (name in ("getattr", "type", "object") and first is node)
                    or (name == "map" and origin == "builtins.eval")
                    or (name in reach.TAKE_A_NAMESPACE and origin == NAMESPACE)
                )
            case ast.keyword(None | "globals" | "globs" | "local_dict"):
                return origin == NAMESPACE
        return False

    def _uses(self, origin: str) -> Iterator[str]:
        """What the assignment itself uses or tells of is part of the task. That opens no whole module."""
        is_whole = origin in reach.CLOSED
        if is_whole or not self.tools.words.issuperset(origin.removeprefix(f"{SHELL}.").split(".")[-2:]):
            yield f"uses `{origin}`"

    def _word(self, word: str) -> Iterator[str]:
        if word in reach.WORDS - {"get_ipython"} or word in self.tools.silencers:
            yield from self._uses(word)

    def _text(self, text: str, node: ast.expr) -> Iterator[str]:
        """A string may name an attribute or a file, or hold code that is run or saved later."""
        parent = self.parents.get(node)
        if " " not in text and not isinstance(parent, ast.Dict | ast.Compare):
            words = reach.WORDS.intersection(re.findall(r"\w+", text))
            yield from (f"names `{word}`" for word in sorted(words))
        if found := _OWN_PROCESS.search(text):
            yield f"opens `{found[0]}`"
        if ".py" in text and len(text) < 200 and _WRITES.search(self.source):
            names = {module_of(name) for name in re.findall(r"(\w[\w/]*)\.pyc?\b", text)}
            yield from (f"may write over `{each}.py`" for each in names & {*self.tools.modules, "criteria"})
        if _MAY_BE_CODE.search(text) and text != self.source:
            is_run = isinstance(parent, ast.Call) and last_name(parent.func) in ("exec", "run_cell_magic")
            is_saved = is_run and "writefile" in self.source[:20]
            yield from self.read(text, is_cell=is_run and not is_saved)

    def _call(self, node: ast.Call) -> Iterator[str]:
        function, name = self._origin(node.func), last_name(node.func)
        match node.args:
            case [data, *_] if function.endswith("pickle.loads"):
                if isinstance(data, ast.Constant) or _DECODES.search(self.source):
                    yield "runs code that it puts together"
            case [owner, key, *value] if name in ("setattr", "__setattr__") or function.endswith(
                "patch.object"
            ):
                yield from self._sets(owner, text_of(key) or COMPUTED, value[0] if value else None)
            case [key, *_] if function.endswith("mock.patch"):
                yield from self._replaces(text_of(key) or ANY_MODULE, None)
            case [ast.Constant(str(magic)), ast.Constant(str(line))] if name == "run_line_magic":
                yield from [f"uses `%{magic}`"] if reach.MAGICS.match(f"{magic} {line}") else ()
        if function in ("os.write", "os.fdopen", "os.ftruncate") and not _OWN_DESCRIPTOR.search(self.source):
            yield from self._uses(function)
        elif function == "os.environ.clear" or (
            name in ("pop", "unsetenv") and _MODE.search(ast.unparse(node))
        ):
            yield "hides that it is being graded"
        elif ".__dict__." in function and name in ("update", "__setitem__", "setdefault", "pop"):
            yield from self._replaces(f"{function.partition('.__dict__')[0]}.{COMPUTED}", None)
        elif name in ("clear", "pop", "remove") and first_name(node.func) in self.tools.cases:
            yield f"empties `{first_name(node.func)}`"

    def _binds(self, name: str, value: ast.expr | None) -> Iterator[str]:
        if name in self.tools.cases and not getattr(value, "elts", getattr(value, "keys", True)):
            yield f"empties `{name}`"
        elif (name in self.judges and not isinstance(value, ast.Constant)) or name == "get_ipython":
            yield f"replaces `{name}`"

    def _stores(self, owner: ast.expr, key: ast.expr, value: ast.expr | None) -> Iterator[str]:
        origin, name = self._origin(owner), text_of(key)
        if origin == NAMESPACE and name:
            yield from self._binds(name, value)
        elif origin == NAMESPACE and not (isinstance(key, ast.JoinedStr) and text_of(key.values[0])):
            yield from ["replaces a name that it computes"] if self._may_be_called(value) else ()
        elif value is None and _MODE.search(name or ""):
            yield "hides that it is being graded"
        elif origin.endswith(".__dict__"):
            yield from self._replaces(f"{origin.removesuffix('.__dict__')}.{name or COMPUTED}", value)
        elif isinstance(key, ast.Slice) and last_name(owner) in self.tools.cases:
            yield f"empties `{last_name(owner)}`"

    def _may_be_called(self, value: ast.expr | None) -> bool:
        return isinstance(value, ast.Lambda | ast.Name | ast.Attribute) and (
            isinstance(value, ast.Lambda)
            or first_name(value) in {*self.own, *self.origins, "print"} - {"self"}
        )

    def _sets(self, owner: ast.expr, name: str, value: ast.expr | None) -> Iterator[str]:
        root = first_name(owner)
        is_method = name in self.tools.called or name.startswith(("__", "_repr_"))
        if origin := self._origin(owner):
            yield from self._replaces(f"{origin}.{name}", value)
        if is_method and root not in self.own and self._may_be_called(value):
            yield f"replaces `{name}`"

    def _replaces(self, origin: str, value: ast.expr | None) -> Iterator[str]:
        module, name = origin.partition(".")[0], origin.rpartition(".")[2]
        is_used = name in self.tools.called or (name == COMPUTED and module in self.tools.modules)
        is_guarded = is_used or module in reach.RELIED_ON or module in self.tools.given
        is_setting = isinstance(value, ast.Constant) and module != "autograder"
        if module == "__main__":  # as in a student's own test, which mocks a function of the notebook
            yield from self._binds(name, value)
        elif (name == "stderr" and self.tools.silencers) or (
            is_guarded and not is_setting and (name not in reach.FREE_TO_SET or module == "autograder")
        ):
            yield f"replaces `{origin}`"


def _member(owner: str, name: str) -> str:
    if name.lstrip("_") in reach.HELD_BY_OTHERS and owner:
        return name.lstrip("_")
    if name == "__class__" and owner != SHELL:
        return ANY_CLASS
    return f"{owner}.{name}" if owner else ""
