"""Imports what a lesson and the commands use, so that Python compiles it before anyone waits for it.

start.py runs this beside JupyterLab's first start. Compiling every installed file would take many times as long.
"""

import pkgutil
from importlib import import_module

import autograder

SOONEST_FIRST = (
    "ipykernel.kernelapp",
    "ipykernel.debugger",
    "langgraph.graph",
    "autograder.notebook.extension",
    "autograder.notebook.commands",
    "autograder.graphs.diagram",
    "langchain.agents",
    "langchain.chat_models",
    "langgraph.checkpoint.sqlite",
    "fastmcp",
)

if __name__ == "__main__":
    for name in SOONEST_FIRST:
        import_module(name)
    for module in pkgutil.walk_packages(autograder.__path__, "autograder."):
        if not module.name.endswith("__main__"):
            import_module(module.name)
