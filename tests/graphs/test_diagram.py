import re
from typing import TypedDict
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from IPython.core.formatters import DisplayFormatter
from langgraph.graph import END, START, StateGraph

from autograder import mode, xray
from autograder.graphs import diagram
from autograder.graphs.drawing.labels import plain_name
from tests.graphs.gallery import (
    LESSON_SHAPES,
    Report,
    chain,
    first_subgraph,
    idle,
    line,
    pipeline,
    three_levels,
    wrapped,
)

SVG = "{http://www.w3.org/2000/svg}"
seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def words_in(svg):
    return [
        " ".join("".join(text.itertext()).split()) for text in ElementTree.fromstring(svg).iter(f"{SVG}text")
    ]


def test_a_notebook_gets_mermaid_pictures_and_text():
    shown, _ = DisplayFormatter().format(xray(first_subgraph()))
    assert set(shown) == {"text/vnd.mermaid", "image/svg+xml", "image/jpeg", "text/plain"}
    assert shown["image/jpeg"].startswith(b"\xff\xd8")
    assert all("process" in shown[kind] for kind in set(shown) - {"image/jpeg"})


def test_headless_display_draws_nothing_but_a_picture_can_still_be_asked_for(monkeypatch):
    monkeypatch.setenv(mode.HEADLESS, "1")
    lazy = xray(first_subgraph())
    with monkeypatch.context() as patch:
        patch.setattr(diagram, "outline", None)
        assert DisplayFormatter().format(lazy)[0] == {"text/plain": "<Diagram>"}
    assert "search" in words_in(lazy.svg)


def test_a_box_says_what_goes_in_comes_out_and_stays_private():
    said = " ".join(words_in(xray(first_subgraph()).svg))
    for part in ["research · private: raw_results", "in: question, findings", "out: question, findings"]:
        assert part in said
    assert "look_up (wrapped)" in words_in(xray(wrapped()).svg)


def test_many_private_keys_are_all_listed():
    keys = [f"scratch_value_{number}" for number in range(9)]
    svg = xray(chain(("sub", chain("a", state=TypedDict("Wide", dict.fromkeys(keys, str)))))).svg
    assert all(key in svg for key in keys)


@pytest.mark.parametrize(("depth", "seen"), [(0, set()), (1, {"brief"}), (2, {"brief", "search"})])
def test_depth_is_the_number_of_levels_opened(depth, seen):
    assert {"brief", "search"}.intersection(words_in(xray(three_levels(), depth=depth).svg)) == seen


def test_the_text_says_which_subgraph_a_node_is_in():
    text = xray(three_levels()).text
    assert text.isascii()
    inner = text.partition("+-- team > research")[2]
    assert "search" in inner and "private: raw_results" in inner and "brief" not in inner
    assert "review ..> research  (redo)" in str(xray(pipeline()))


@pytest.mark.parametrize("shape", LESSON_SHAPES)
def test_a_lessons_picture_is_light_and_fits_a_laptop(shape):
    svg = xray(shape()).svg
    root = ElementTree.fromstring(svg)
    shrink = min(1, 930 / int(root.get("width")))
    assert min(map(int, re.findall(r"font-size:(\d+)px", svg))) * shrink >= 12
    assert int(root.get("height")) * shrink <= 520
    assert len(svg) < 20_000


def test_a_graph_that_cannot_fit_grows_downwards_instead_of_shrinking():
    svg = xray(chain(*(f"step_{number}" for number in range(60)))).svg
    assert int(ElementTree.fromstring(svg).get("width")) < 930


def test_every_edge_has_one_head_and_a_loop_points_back():
    svg = xray(pipeline()).svg
    heads = [
        [end for end in ("start", "end") if f"marker-{end}" in path]
        for path in re.findall("<path[^>]*>", svg)
    ]
    assert [head for head in heads if head and head != ["end"]] == [["start"]]
    assert set(re.findall(r"url\(#(.*?)\)", svg)) <= set(re.findall(r'id="(.*?)"', svg))


@pytest.mark.parametrize(
    ("thing", "message"), [(line("a"), r"builder\.compile\(\)"), (None, "NoneType"), (idle, "function")]
)
def test_anything_but_a_compiled_graph_gets_a_clear_message(thing, message):
    with pytest.raises(TypeError, match=f"xray needs a compiled graph.*{message}"):
        xray(thing)


@pytest.mark.parametrize("depth", [-1, 1.5, "2", True])
def test_a_depth_that_is_no_count_is_refused(depth):
    with pytest.raises(ValueError, match="levels of subgraphs"):
        xray(first_subgraph(), depth=depth)


def test_a_graph_too_large_for_a_picture_still_displays():
    drawing = xray(chain(*(f"step_{number}" for number in range(300))))
    assert set(DisplayFormatter().format(drawing)[0]) == {"text/vnd.mermaid", "text/plain"}
    with pytest.raises(ValueError, match="too large to draw as a picture"):
        _ = drawing.svg


SYNTAX = [
    *"\"'`<>&#;%{}[]()\\*_$-=~ \n\t",
    *[
        "end",
        "subgraph",
        "direction TB",
        "click",
        "style",
        "classDef",
        "-->",
        "%%",
        "---",
        "$$",
        "<br>",
        "\\n",
    ],
    *["<script>", "&lt;", "#35;", "fa fa-car", "子图", "é", "🙂", "ﬂ°", "¶ß", "1.2345", "\ue000", "\0"],
]
names = st.lists(
    st.sampled_from(SYNTAX) | st.characters(exclude_characters=":|"), min_size=1, max_size=5
).map("".join)


@seeded
@given(names)
@example('<img src="x" onerror="alert(1)">')
@example("direction TB")
def test_any_name_is_drawn_as_plain_text(name):
    child = chain(name, state=TypedDict("Odd", {"question": str, name: str}))
    builder = line((name, child), close=False).add_conditional_edges(name, idle, {name: END})
    drawing = xray(builder.compile())
    shown = " ".join(plain_name(name).split())
    said = words_in(drawing.svg)
    assert shown in said
    assert "".join(said).replace(" ", "").count(shown.replace(" ", "")) >= 4  # box, node, key and edge
    assert f"{shown} · private: {shown}" in said or len(plain_name(name)) > 40
    tags = {element.tag.removeprefix(SVG) for element in ElementTree.fromstring(drawing.svg).iter()}
    assert tags <= {"svg", "g", "rect", "path", "marker", "text"}
    assert plain_name(name) in drawing.text


@st.composite
def graphs(draw, depth=2):
    builder, count = StateGraph(Report), draw(st.integers(1, 5))
    inside = [f"level{depth}_{number}" for number in range(count)]
    every = list(inside)
    for name in inside:
        child, below = draw(graphs(depth - 1)) if depth and draw(st.integers(0, 3)) == 3 else (idle, [])
        builder.add_node(name, child)
        every += below
    builder.add_edge(START, draw(st.sampled_from(inside)))
    for name in inside:
        targets = draw(st.lists(st.sampled_from([*inside, END]), max_size=3, unique=True))
        if len(targets) == 1:
            builder.add_edge(name, targets[0])
        elif targets:
            builder.add_conditional_edges(name, idle, draw(st.sampled_from([targets, None])))
    return builder.compile(), every


@seeded
@given(graphs())
def test_any_wiring_is_drawn_with_every_node(drawn):
    graph, every = drawn
    drawing = xray(graph)
    assert sorted(word for word in words_in(drawing.svg) if word.startswith("level")) == sorted(every)
    assert all(name in drawing.text for name in every)


def repeating(node, *after):
    builder = line("plan", ("search", node), close=False)
    if after:
        builder.add_sequence([(name, idle) for name in after])
    return builder.add_conditional_edges("search", idle, ["search", after[0] if after else END]).compile()


def top_of(word, element, top=0.0):
    """How far down the picture a label stands."""
    moved = re.match(r"translate\(\S+?, ?(\S+?)\)", element.get("transform", ""))
    top += float(moved[1] if moved else element.get("y", 0))
    found = (top_of(word, inner, top) for inner in element)
    return top if element.text == word else next((at for at in found if at is not None), None)


def test_a_closed_child_still_shows_as_a_subgraph():
    assert "subgraph" in words_in(xray(first_subgraph(), depth=0).svg)
    assert "subgraph" in words_in(xray(wrapped(), depth=0).svg)
    assert "dasharray:7" in xray(wrapped(), depth=0).svg
    assert "dasharray:7" not in xray(first_subgraph(), depth=0).svg
    assert "[research]" in xray(first_subgraph(), depth=0).text
    assert "subgraph" not in words_in(xray(chain("a", "b"), depth=0).svg)


def test_a_box_loops_to_itself_by_way_of_a_label():
    drawing = xray(repeating(chain("a", "b")))
    assert "again" in words_in(drawing.svg)
    assert not re.search(r"(n\d+) \S+ \1$", drawing.mermaid, re.MULTILINE)


def test_a_long_graph_with_a_loop_starts_at_the_top():
    root = ElementTree.fromstring(xray(repeating(idle, *(f"later_{number}" for number in range(9)))).svg)
    assert int(root.get("height")) < 300
    assert top_of("START", root) < top_of("END", root)
