import socket

import pytest
from IPython.core.formatters import DisplayFormatter
from IPython.display import Image
from langchain_core.runnables import RunnableLambda
from langchain_core.runnables.graph import Graph as Drawable
from langgraph.graph import END, START
from langgraph.pregel import Pregel

from autograder import mode
from autograder.graphs.drawing import picture
from autograder.graphs.drawing.stock import stock_outline
from autograder.notebook.local_drawing import install
from tests.graphs.gallery import LESSON_SHAPES, chain, first_subgraph, three_levels

PNG = b"\x89PNG"


@pytest.fixture(autouse=True)
def installed_without_a_network(monkeypatch):
    def refuse(*args, **kwargs):
        pytest.fail("Drawing reached for the network.")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(Pregel, "_repr_mimebundle_", Pregel._repr_mimebundle_)
    monkeypatch.setattr(Drawable, "draw_mermaid_png", Drawable.draw_mermaid_png)
    install()
    install()


def shown(value):
    return DisplayFormatter().format(value)[0]


def test_a_bare_graph_shows_its_plain_view():
    mermaid = shown(first_subgraph())["text/vnd.mermaid"]
    assert "research" in mermaid and "process" not in mermaid


@pytest.mark.parametrize("shape", LESSON_SHAPES)
def test_the_stock_call_gives_a_picture(shape):
    assert "image/png" in shown(Image(shape().get_graph(xray=True).draw_mermaid_png(max_retries=5)))


def test_xray_changes_the_picture_and_a_path_saves_it(tmp_path):
    graph, path = first_subgraph(), tmp_path / "graph.png"
    opened = graph.get_graph(xray=True).draw_mermaid_png(output_file_path=str(path))
    assert path.read_bytes() == opened != graph.get_graph().draw_mermaid_png()


def test_the_stock_view_keeps_its_nesting_and_its_edges():
    team = stock_outline(three_levels().get_graph(xray=True)).nodes
    box = next(node.child for node in team if node.name == "team")
    hops = {(START, "brief"), ("brief", "research"), ("research", "merge"), ("merge", END)}
    assert {(edge.source, edge.target) for edge in box.edges} == hops
    assert [node.name for node in box.nodes if node.child] == ["research"]


def test_what_stock_mermaid_cannot_write_and_plain_chains_are_drawn_too():
    team = chain("lead", ("inner", chain("a", "b")))
    same = RunnableLambda(lambda value: value)
    for runnable in [chain(("first", team), ("second", team)), same | same | same]:
        assert (
            runnable.get_graph(**{"xray": True} if isinstance(runnable, Pregel) else {}).draw_mermaid_png()[
                :4
            ]
            == PNG
        )


def test_grading_draws_nothing(monkeypatch):
    monkeypatch.setenv(mode.HEADLESS, "1")
    monkeypatch.setattr(picture, "svg", None)
    graph = first_subgraph()
    assert set(shown(graph)) == {"text/plain"}
    assert Image(graph.get_graph().draw_mermaid_png()).format == "png"
