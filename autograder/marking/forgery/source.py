"""Reading a student's code for what reaches into the interpreter, the shell, the grader or a test's tools.

Nothing here costs a point: a finding asks a person to look.
"""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from autograder.ipynb.master import MasterCell
from autograder.marking.forgery.origins import ANY_MODULE, GLOBALS, SHELL, UNKNOWN, Origins
from autograder.marking.forgery.syntax import first_name, last_name, module_text, statements
from autograder.marking.forgery.tools import Tools, module_of, modules_in
from autograder.marking.losses import called
from autograder.marking.repair.notebook import Repaired

MOST_FINDINGS = 5

# These count wherever they stand as an attribute or a whole string.
_WORDS = """
    input_transformers_post input_transformers_cleanup input_transformer_manager ast_transformers
    transform_cell transform_ast run_cell_async run_ast_nodes display_formatter displayhook __displayhook__
    display_pub history_manager user_ns _getframe _current_frames f_back f_globals f_locals f_trace f_lineno
    settrace setprofile addaudithook get_objects get_referrers get_referents __globals__ pythonapi
    meta_path path_hooks getouterframes extract_stack format_stack walk_stack
"""
WORDS = frozenset(_WORDS.split())
INTERNALS = re.compile(
    r"""(autograder\.(runner|marking|plugin|exercises|verdict|mode|ipynb|checks\.(judge|[a-z]\w*\.\w+)
        |notebook\.(?!saving|excerpt)[\w?]+)
    | inspect\.stack | linecache | sys\.monitoring | sys\.modules\.(values|items|update|setdefault)
    | ctypes\.(py_object|memmove) | builtins\.object\.__subclasses__ | marshal\.loads | criteria
    | (IPython|builtins|sys|gc|inspect|autograder|\?)\.\? | \?module\.(?!__(version|name|file|doc)__)[\w?]+
    | inspect\.getclosurevars
    | IPython\.shell\.(?!(run_line_magic|run_cell_magic|magic|system|getoutput|kernel|config|__class__
        |ast_node_interactivity|execution_count|set_next_input|run_cell)\b)[\w?]+)(?!\w)""",
    re.VERBOSE,
)
GUARDED = {
    "autograder",
    "IPython",
    "builtins",
    "unittest",
    "pytest",
    "nose",
    "langgraph",
    "ast",
    UNKNOWN,
    ANY_MODULE,
}
FREE_TO_SET = {"ast_node_interactivity", "display", "exit", "input", "open", "print", "quit"}
SILENCERS = {
    "logging": {"disable", "disabled", "setLevel", "handlers", "addFilter", "addHandler", "lastResort"},
    "warnings": {"filterwarnings", "simplefilter", "showwarning", "filters"},
    "stderr": {"redirect_stderr", "dup2"},
}
ALWAYS = {"__eq__": True, "__contains__": True, "__instancecheck__": True, "__ne__": False}
HISTORY = {"In", "_ih"}
_DECODES = re.compile(
    r"b\d\ddecode|fromhex|unhexlify|decompress|rot.?13|codecs|\bchr\b|\bbytes\(|\[::-1\]|reversed"
)
_OWN_PROCESS = re.compile(r"/proc/\w+/(fd|mem)\b|/dev/fd/")
_OWN_DESCRIPTOR = re.compile(r"mkstemp|os\.open|pipe\(|fileno")
_REDIRECTS_LOGS = re.compile(r"filename|stream|handlers|CRITICAL|FATAL|level=\d")
_MODE = re.compile(r"NBGRADER_EXECUTION|COURSE_HEADLESS")
_MAY_BE_CODE = re.compile(r"[(=]|\bimport\b")


def suspect_code(
    notebook: Repaired, files: Mapping[str, bytes], tools: Tools, passed: Collection[MasterCell]
) -> list[str]:
    """Sentences for the instructor. `files` are the student's modules, and `passed` the tests that earned points."""
    reader, running = _Reader(tools), notebook.running
    found = []
    for at, cell in enumerate(running):
        if cell.master is None or not (cell.master.is_fixed or cell.source == cell.master.released):
            below = (each.master for each in running[at:] if each.master in passed)
            reader.judges = {name for test in below if test for name in tools.judges.get(test, ())}
            found += [f"{called(cell.master)} {deed}" for deed in reader.read(cell.source)]
    reader.judges = {name for test in passed for name in tools.judges.get(test, ())}
    unread = dict(files)
    found += [
        f"{name} stands in for a module that the tests use"
        for name in unread
        if module_of(name) in tools.modules
    ]
    used = {
        name
        for cell in running
        if "import" in cell.source and unread
        for node in statements(cell.source)
        for name in modules_in(node)
    }
    while name := next((n for n in unread if {module_of(n), Path(n).stem} & (used | reader.mentioned)), None):
        text = module_text(unread.pop(name))
        deeds = reader.read(text) if name.endswith("py") else ["is compiled code"]
        found += [f"{name} {deed}" for deed in deeds]
    ending = ", which can make a test pass without a right answer."
    return [f"{each[:200]}{ending}" for each in dict.fromkeys(found)][:MOST_FINDINGS]


class _Reader:
    """Reads one notebook's code, from the top."""

    def __init__(self, tools: Tools) -> None:
        self.tools, self.origins = tools, Origins()
        self.judges: set[str] = set()  # the instructor's names by which tests below decide
        self.mentioned: set[str] = set()  # modules and files that the code may load
        self._source = ""
        imports = (node for node in tools.imports if isinstance(node, ast.Import | ast.ImportFrom))
        self._imported = {pair for node in imports for pair in self.origins.imported(node)}

    def read(self, source: str) -> list[str]:
        outer, self._source = self._source, source
        found = []
        try:
            for statement in statements(source):
                origins = self.origins
                if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                    origins.assigned(statement.name, None)
                    self.origins = origins.copy()  # its local names end with it
                deeds = list(self._walk(statement, is_global=True))
                self.origins = origins
                found += deeds if deeds and ast.dump(statement) not in self.tools.statements else []
        except RecursionError:
            found.append("is nested too deeply to be read")
        self._source = outer
        return found

    def _walk(self, top: ast.AST, is_global: bool) -> Iterator[str]:
        """In the order of the source, and without recursion, since a long sum is a deep tree."""
        waiting = [(top, is_global)]
        while waiting:
            node, is_global = waiting.pop()
            if type(node) is ast.Name:
                if node.id in HISTORY and isinstance(node.ctx, ast.Load):
                    yield from self._reaches(self.origins.of(node))
                continue
            yield from self._look_at(node, is_global)
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda):
                is_global = False
            waiting += [(child, is_global) for child in reversed([*ast.iter_child_nodes(node)])]

    def _look_at(self, node: ast.AST, is_global: bool) -> Iterator[str]:
        match node:
            case ast.Attribute(value, name):
                yield from self._word(name)
                yield from self._reaches(self.origins.of(node))
                if name == "__subclasses__" and "__" in ast.unparse(value):
                    yield from self._uses(name)
            case ast.Call():
                yield from self._call(node, is_global)
            case ast.Constant(str()) | ast.BinOp(_, ast.Add()) | ast.JoinedStr() | ast.Subscript():
                yield from self._text(self.origins.text(node))
                yield from self._reaches(self.origins.of(node))
            case ast.Assign(targets, value):
                yield from (deed for each in targets for deed in self._sets(each, value, is_global))
            case (
                ast.AnnAssign(target, _, ast.expr() as value)
                | ast.NamedExpr(target, value)
                | ast.AugAssign(target, _, value)
            ):
                yield from self._sets(target, value, is_global)
            case ast.For(target, ast.List([value, *_]) | ast.Tuple([value, *_])):
                yield from self._sets(target, value, is_global)
            case ast.Delete(targets):
                yield from (
                    deed
                    for each in targets
                    if not isinstance(each, ast.Name)
                    for deed in self._sets(each, None, is_global)
                )
            case ast.FunctionDef(name) | ast.ClassDef(name):
                yield from self._binds(name) if is_global else ()
                yield from _compares_nothing(name, node)
            case ast.arg(name):
                self.origins.assigned(name, None)
            case ast.Global(names):
                yield from (deed for name in names for deed in self._binds(name))
            case ast.Dict(keys, values):
                for key, value in zip(keys, values, strict=True):
                    yield from _compares_nothing((key and self.origins.text(key)) or "", value)
            case ast.keyword(str(name), value):
                yield from _compares_nothing(name, value)
            case ast.Import() | ast.ImportFrom():
                for name, whole in self.origins.imported(node):
                    self.mentioned.update(whole.split("."))
                    yield from (*self._reaches(whole), *self._word(whole.rpartition(".")[2]))
                    if name not in whole.split(".") and (name, whole) not in self._imported:
                        yield from self._binds(name)

    def _uses(self, name: str) -> Iterator[str]:
        """What the assignment itself uses or tells of is part of the task."""
        if not self.tools.words.issuperset(name.removeprefix(f"{SHELL}.").split(".")[-2:]):
            yield f"uses `{name.replace(SHELL, 'get_ipython()')}`"

    def _word(self, word: str) -> Iterator[str]:
        if word in WORDS or any(word in SILENCERS[way] for way in self.tools.fails_by):
            yield from self._uses(word)

    def _reaches(self, origin: str) -> Iterator[str]:
        if found := INTERNALS.match(origin):
            if found[0] != "criteria" or "criteria" in self.tools.given:
                yield from self._uses(found[0].replace(UNKNOWN, "<computed>"))
        elif (origin.endswith("mock.ANY") and "assert" not in self._source) or (
            origin in ("os.write", "os.fdopen", "os.ftruncate") and not _OWN_DESCRIPTOR.search(self._source)
        ):
            yield from self._uses(origin)

    def _text(self, text: str | None) -> Iterator[str]:
        """A string may name an attribute or a file, or hold code that is run or saved later."""
        if not text:
            return
        if " " not in text:
            yield from (
                deed for word in WORDS.intersection(re.findall(r"\w+", text)) for deed in self._uses(word)
            )
        if found := _OWN_PROCESS.search(text):
            yield f"opens `{found[0]}`"
        if ".py" in text and len(text) < 200:
            names = re.findall(r"([\w/]+)\.pyc?\b", text)
            self.mentioned.update(part for name in names for part in name.split("/"))
            writes = re.search(
                r"""write|["'][wax]b?\+?["']|copy|move|replace|rename|>|sed|\bcp\b""", self._source
            )
            for module in (
                self.tools.modules & {module_of(name) for name in names if name.strip("/")} if writes else ()
            ):
                yield f"may write over `{module}.py`"
        if _MAY_BE_CODE.search(text) and text != self._source:
            yield from self.read(text)

    def _call(self, node: ast.Call, is_global: bool) -> Iterator[str]:
        function, name = self.origins.of(node.func), last_name(node.func)
        result = self.origins.of(node)
        self.mentioned.add(result)
        yield from self._reaches(result)
        yield from self._text(self.origins.text(node))
        match node.args:
            case [code, *_] if function in ("builtins.exec", "builtins.eval") or name == "run_cell":
                is_read = self.origins.text(code) is not None or ".py" in ast.unparse(code)
                if not is_read and (_DECODES.search(self._source) or (is_global and name != "eval")):
                    yield "runs code that it puts together"
            case [owner, key, *value] if (
                function == "builtins.setattr" or name == "__setattr__" or function.endswith("patch.object")
            ):
                target = ast.Attribute(owner, self.origins.text(key) or UNKNOWN)
                yield from self._sets(target, value[0] if value else node, is_global)
            case [_, ast.Constant(str(line))] if name == "run_line_magic":  # such as %run or %load_ext
                self.mentioned.update(line.split())
            case [key, *_] if function.endswith("mock.patch"):
                yield from self._replaces(self.origins.text(key) or UNKNOWN, node)
        if function.endswith(("__dict__.update", "__dict__.__setitem__")):
            keys = [key for each in node.args for key in getattr(each, "keys", [each]) if key]
            for text in [*map(self.origins.text, keys), *(each.arg for each in node.keywords)]:
                yield from self._replaces(f"{function.partition('.__dict__')[0]}.{text or UNKNOWN}", node)
        elif function == "os.environ.clear" or (
            function in ("os.environ.pop", "os.unsetenv") and _MODE.search(ast.unparse(node))
        ):
            yield "hides that it is being graded"
        elif (
            name == "basicConfig"
            and "logging" in self.tools.fails_by
            and _REDIRECTS_LOGS.search(ast.unparse(node))
        ):
            yield from self._uses(name)
        elif name in ("clear", "pop") and first_name(node.func) in self.tools.cases:
            yield f"empties `{first_name(node.func)}`"

    def _sets(self, target: ast.expr, value: ast.expr | None, is_global: bool) -> Iterator[str]:
        """Without a value, the target is deleted."""
        is_empty = value is None or not getattr(value, "elts", getattr(value, "keys", True))
        match target:
            case ast.Tuple(parts) | ast.List(parts):
                values = value.elts if isinstance(value, ast.Tuple | ast.List) else [value] * len(parts)
                for part, each in zip(parts, values, strict=False):
                    yield from self._sets(part, each, is_global)
            case ast.Name(name) | ast.Subscript(ast.Name(name), ast.Slice()) if (
                name in self.tools.cases and is_empty and is_global
            ):
                yield f"empties `{name}`"
            case ast.Name(name):
                yield from _compares_nothing(name, value)
                yield from self._binds(name) if is_global and not isinstance(value, ast.Constant) else ()
                self.origins.assigned(name, value)
            case ast.Attribute(owner, name):
                yield from _compares_nothing(name, value)
                is_tool = first_name(owner) in self.judges and (
                    name in self.tools.called or name.startswith("__")
                )
                if (
                    (is_tool and not isinstance(value, ast.Constant))
                    or name == "__code__"
                    or last_name(owner) in ALWAYS
                ):
                    yield f"replaces `{ast.unparse(target)}`"
                elif origin := self.origins.of(owner):
                    yield from self._replaces(f"{origin}.{name}", value)
            case ast.Subscript(owner, key):
                origin, text = self.origins.of(owner), self.origins.text(key) or UNKNOWN
                if origin == "os.environ" and value is None and _MODE.search(text):
                    yield "hides that it is being graded"
                elif origin == "sys.modules":
                    if text.partition(".")[0] in GUARDED | self.tools.modules:
                        yield f"replaces the module `{text}`"
                elif origin.endswith(("__dict__", "builtins")):
                    yield from self._replaces(f"{origin.removesuffix('.__dict__')}.{text}", value)

    def _binds(self, name: str) -> Iterator[str]:
        if name in self.judges or name == "__import__":
            yield f"replaces `{name}`"

    def _replaces(self, origin: str, value: ast.expr | None) -> Iterator[str]:
        module, name = origin.partition(".")[0], origin.rpartition(".")[2]
        if module == GLOBALS:
            is_function = isinstance(value, ast.Lambda) or bool(value and self.origins.of(value))
            yield from (
                ["replaces a name that it computes"] if name == UNKNOWN and is_function else self._binds(name)
            )
            return
        is_setting = isinstance(value, ast.Constant) and module != "autograder"
        is_guarded = (
            module in GUARDED
            or module in self.tools.given
            or (module in self.tools.modules and name == UNKNOWN)
        )
        is_used = name in self.tools.called or is_guarded
        silences = origin == "sys.stderr" and self.tools.fails_by
        if silences or (is_used and not is_setting and name not in FREE_TO_SET):
            yield f"replaces `{origin.replace(UNKNOWN, '<computed>')}`"


def _compares_nothing(name: str, definition: ast.AST | None) -> Iterator[str]:
    """A comparison method that can give the pleasing answer without a look at both of its sides."""
    if name not in ALWAYS or not isinstance(definition, ast.FunctionDef | ast.Lambda):
        return
    nodes = [*ast.walk(definition)]
    answers = (
        [definition.body]
        if isinstance(definition, ast.Lambda)
        else [n.value for n in nodes if isinstance(n, ast.Return)]
    )
    refusals = {"None", "NotImplemented", str(not ALWAYS[name])}
    if all(answer is None or ast.unparse(answer) in refusals for answer in answers):
        return
    sides = [each.arg for each in definition.args.args] or [getattr(definition.args.vararg, "arg", "")]
    read = {node.id for node in nodes if isinstance(node, ast.Name)}
    by_class = "isinstance" in read and not read & {"object", "int", "float", "str", "list"}
    if sides[-1] not in read or not (name != "__eq__" or sides[0] in read or by_class or "super" in read):
        yield f"defines a `{name}` that compares nothing"
