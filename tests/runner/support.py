import sys

import pytest

from autograder.runner import Cell, Job

LINUX = sys.platform == "linux"
linux_only = pytest.mark.skipif(not LINUX, reason="forking and confinement are for Linux")


def run(runner, *sources, **more):
    (result,) = runner.run([Job("notebook", [Cell(source) for source in sources], **more)])
    return result.cells


def endings(cells):
    return [cell.ending for cell in cells]


def value(cell):
    assert cell.ending == "finished", cell
    return next(o["data"]["text/plain"] for o in cell.outputs if o["output_type"] == "execute_result")


def printed(cell, name="stdout"):
    return "".join(output["text"] for output in cell.outputs if output.get("name") == name)


def error(cell):
    return cell.outputs[-1]["ename"]
