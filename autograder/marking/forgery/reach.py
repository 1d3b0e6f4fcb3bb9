"""What a student's code may touch of the modules that lead to the interpreter, the shell or the grader.

Each is closed but for its everyday uses. To pass one around as a value is no such use, so it cannot be disguised.
"""

import pkgutil
import re
import sys
from pathlib import Path

SHELL = "get_ipython()"
NAMESPACE = "globals()"
ANY_MODULE = "<a computed module>"
ANY_CLASS = "<a computed class>"
COMPUTED = "<computed>"

_INSIDE = "|".join(each.name for each in pkgutil.iter_modules([str(Path(__file__).parents[2])]))
_SHUT = """
    __main__ linecache marshal runpy pkgutil pydoc zipimport bdb code codeop faulthandler ipykernel traitlets criteria
"""
_OPEN = {
    "autograder": rf"(?!({_INSIDE})\b)[A-Za-z]\w*|model\.[A-Za-z]\w*|notebook\.(saving|excerpt)\.[A-Za-z]\w*",
    "IPython": r"(core\.|lib\.)?(display|magic|pretty|debugger)\.\w+|version_info"
    r"|[\w.]*InteractiveShell\.ast_node_interactivity",
    SHELL: r"run_line_magic|run_cell_magic|magic|system|getoutput|config|ast_node_interactivity|execution_count"
    r"|set_next_input|kernel\.do_shutdown|__class__\.__(name|module)__",
    NAMESPACE: r"get|keys|values|items|copy",
    "builtins": r"(?!(exec|eval|globals|vars|locals|setattr|getattr)\b)[A-Za-z]\w*",
    "sys": r"(?!modules|meta_path|path_|set(trace|profile)|monitoring|addaudithook|displayhook|call_)[a-z]\w*"
    r"|__std\w+",
    "gc": r"collect|enable|disable|isenabled|garbage|[gs]et_(count|threshold|stats)",
    "inspect": r"is\w+|[Ss]ignature|Parameter|get(source|sourcelines|doc|file|fullargspec|mro)|cleandoc",
    "traceback": r"(print|format|extract)_(exc|exception|exception_only|tb)",
    "importlib": r"reload|invalidate_caches|(metadata|resources)\.\w+|util\.find_spec",
    "ctypes": r"c_\w+|Structure|POINTER|pointer|byref|sizeof",
    **dict.fromkeys([*_SHUT.split(), ANY_MODULE], "(?!)"),
}
CLOSED = {name: re.compile(rf"({uses}|__(version|name|file|doc)__)(\.|$)") for name, uses in _OPEN.items()}
HELD_BY_OTHERS = {"sys", "builtins", "importlib", "linecache", "gc", "traceback"}  # as in `os.sys`
BUILT_IN = {
    **dict.fromkeys(["In", "_ih"], f"{SHELL}.history"),
    **dict.fromkeys(["__builtins__", "__builtin__"], "builtins"),
    **{name: f"builtins.{name}" for name in ("__import__", "exec", "eval", "globals")},
    "get_ipython": "IPython.get_ipython",
}
IMPORTERS = {"builtins.__import__", "importlib.import_module", "importlib.__import__"}
TAKE_A_NAMESPACE = {"eval", "exec", "timeit", "runctx", "run_docstring_examples", "sqldf", "format_map"}
ONLY_LOOK = {
    "print",
    "str",
    "repr",
    "dir",
    "help",
    "hasattr",
    "isinstance",
    "len",
    "reload",
    "sorted",
    "list",
}

# These lead there from any object, so they count wherever they stand as an attribute or a string.
_WORDS = """
    __globals__ __builtins__ __self__ __loader__ __import__ _getframe f_back f_globals f_locals f_builtins
    tb_frame gi_frame cr_frame ag_frame get_ipython user_ns stack_info findCaller addTypeEqualityFunc
    _type_equality_funcs failureException CodeType
"""
WORDS = frozenset(_WORDS.split())
MAGICS = re.compile(
    r"hist(ory)?|save|recall|rerun|macro|notebook|config (?!Inline|.*(interactivity|Completer))"
)

# Nothing may be replaced in what the grader runs on, but for what people replace in their own tests.
RELIED_ON = {
    "autograder",
    "langgraph",
    "langchain_core",
    "pydantic",
    "pytest",
    "nose",
    ANY_CLASS,
    *CLOSED,
} | (
    sys.stdlib_module_names - {"warnings", "time", "ssl", "random", "getpass", "urllib", "socket", "datetime"}
)
_FREE = """
    ast_node_interactivity display exit input open print quit stdin stdout stderr path argv excepthook environ
    exists isfile listdir remove getcwd getenv system run sleep
"""
FREE_TO_SET = frozenset(_FREE.split())


def is_closed(origin: str) -> bool:
    module, _, rest = origin.partition(".")
    return module in CLOSED and not CLOSED[module].match(rest)
