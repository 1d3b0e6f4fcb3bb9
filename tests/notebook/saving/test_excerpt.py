import pytest

from autograder.notebook.saving.excerpt import excerpt

WIRE = "def wire(builder):\n    builder.add_edge(1, 2)"


@pytest.mark.parametrize(
    ("cells", "kept"),
    [
        (["a = 1", "a = 2\nb = 3"], ["a = 2"]),
        (
            ["import os, re\nfrom x import y as z, w", "a = z(re)"],
            ["import re", "from x import y as z", "a = z(re)"],
        ),
        (
            ["b = B()\nb.add(1)", "a = b.compile()", "b = B()\nb.add(2)"],
            ["b = B()", "b.add(1)", "a = b.compile()"],
        ),
        (["def a():\n    return n", "n = 1", "n = 2"], ["def a():\n    return n", "n = 2"]),
        (["a = {}\nfor n in 'xy':\n    a[n] = 1"], ["a = {}", "for n in 'xy':\n    a[n] = 1"]),
        (["from g import G", "b = G().add_node(1)", "a = G()"], ["from g import G", "a = G()"]),
        (["a = 1", "a += 1"], ["a = 1", "a += 1"]),
        (["d = 1", "@d\ndef a(): ..."], ["d = 1", "@d\ndef a(): ..."]),
        (["a = G()", "a.invoke(1)\nprint(a)\nawait a.ainvoke(1)"], ["a = G()"]),
        (["a = G()\na.add_node(lambda s: c.invoke(s))"], ["a = G()", "a.add_node(lambda s: c.invoke(s))"]),
        ([WIRE, "b = B()\nwire(b)\na = b.compile()"], [WIRE, "b = B()", "wire(b)", "a = b.compile()"]),
        (
            [WIRE, "def all():\n    wire(a)", "a = B()\nall()"],
            [WIRE, "def all():\n    wire(a)", "a = B()", "all()"],
        ),
        (
            ["def all():\n    a.add_node(1)", "a = B()\nall()"],
            ["def all():\n    a.add_node(1)", "a = B()", "all()"],
        ),
        (["def show(g):\n    g.stream(1)", "a = B()\nshow(a)"], ["a = B()"]),
        (["def use(g):\n    b = B()\n    b.add_node(g)", "a = B()\nuse(a)"], ["a = B()"]),
        ([("a = B()\na.add(\n  typo)\na.add(2)", 3), "a.add(1)"], ["a = B()", "a.add(1)"]),
    ],
)
def test_an_excerpt_has_what_a_name_needs_and_no_more(cells, kept):
    cells = [(cell, None) if isinstance(cell, str) else cell for cell in cells]
    assert [statement.text for statement in excerpt(cells, ["a"], ())] == kept
