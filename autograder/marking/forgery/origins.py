"""Where a value in a notebook comes from, as far as its source tells: `np.testing` is `numpy.testing`."""

import ast
import builtins

from autograder.marking.forgery.syntax import first_name, text_of

UNKNOWN = "?"  # a module, class or attribute that only running the code would name
SHELL = "IPython.shell"
GLOBALS = "__main__"
ANY_MODULE = f"{UNKNOWN}module"

_BUILT_IN = {name: f"builtins.{name}" for name in vars(builtins)} | {
    "__builtins__": "builtins",
    "__builtin__": "builtins",
    "In": f"{SHELL}.In",
    "_ih": f"{SHELL}._ih",
    "get_ipython": "IPython.get_ipython",
}
_IMPORTERS = (
    *("builtins.__import__", "importlib.import_module", "importlib.__import__", "sys.modules.get"),
    *("inspect.getmodule", "pydoc.locate", "pkgutil.resolve_name"),
)


class Origins:
    """Learns from imports and assignments in the order in which it is shown them."""

    def __init__(self) -> None:
        self._names = dict(_BUILT_IN)
        self._texts = {"__name__": GLOBALS}

    def copy(self) -> "Origins":
        copy = Origins()
        copy._names, copy._texts = dict(self._names), dict(self._texts)
        return copy

    def imported(self, node: ast.Import | ast.ImportFrom) -> list[tuple[str, str]]:
        """Each name that is bound, with what is imported."""
        found = []
        for alias in node.names:
            whole = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
            name = alias.asname or alias.name.partition(".")[0]
            self._names[name] = whole if alias.asname or isinstance(node, ast.ImportFrom) else name
            found.append((name, whole))
        return found

    def assigned(self, name: str, value: ast.expr | None) -> None:
        origin, text = value and self.of(value), value and self.text(value)
        self._names[name], self._texts[name] = origin or "", text or ""

    def text(self, node: ast.expr) -> str | None:
        return self._texts.get(node.id) or None if isinstance(node, ast.Name) else text_of(node)

    def of(self, node: ast.expr) -> str:
        """A dotted name, or nothing for a value of the notebook's own."""
        match node:
            case ast.Name(name):
                return self._names.get(name, "")
            case ast.Attribute(_, "__builtins__"):
                return "builtins"
            case ast.Attribute(value, "__class__") if not self.of(value):
                return "" if first_name(value) == "self" else UNKNOWN
            case ast.Attribute(value, name):
                return self._member(self.of(value), name)
            case ast.Subscript(value, key) if owner := self.of(value):
                return self.item(owner, key)
            case ast.NamedExpr(_, value):
                return self.of(value)
            case ast.Call(function, arguments) if called := self.of(function):
                return self._result(called, arguments)
        return ""

    def item(self, owner: str, key: ast.expr) -> str:
        if owner == "sys.modules":
            return self.text(key) or ANY_MODULE
        name = self.text(key) or UNKNOWN
        return (
            self._member(owner.removesuffix(".__dict__"), name)
            if owner.endswith(("__dict__", "builtins"))
            else ""
        )

    def _member(self, owner: str, name: str) -> str:
        if owner == GLOBALS and name != "__dict__":
            return self._names.get(name) or f"{GLOBALS}.{name}"
        if owner == "builtins" and name in _BUILT_IN:
            return _BUILT_IN[name]
        return f"{owner}.{name}" if owner else ""

    def _result(self, called: str, arguments: list[ast.expr]) -> str:
        match called, arguments:
            case "builtins.getattr", [owner, name, *_]:
                return self._member(self.of(owner), self.text(name) or UNKNOWN)
            case "builtins.vars", [owner]:
                return self._member(self.of(owner), "__dict__")
            case "builtins.globals" | "builtins.vars" | "builtins.locals", []:
                return f"{GLOBALS}.__dict__"
            case _, [name, *_] if called in _IMPORTERS:
                return self.text(name) or ANY_MODULE
            case "builtins.type", [ast.Name("self")]:
                return ""
            case "builtins.type" | "builtins.eval", [_]:
                return UNKNOWN
        is_shell = called.startswith("IPython") and called.endswith((".get_ipython", "Shell.instance"))
        return SHELL if is_shell else ""
