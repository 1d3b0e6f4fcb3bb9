"""A learner's first minutes, in JupyterLab as `course lab` starts it, with only loopback reachable."""

import sys

import pytest
from playwright.sync_api import expect

from autograder.bundle import bundled
from autograder.ipynb import markup
from tests.browser.support import choose, serving

LESSON, EXERCISE = "02_first_subgraph", "first-subgraph"


@pytest.fixture
def server(tmp_path):
    with serving([sys.executable, "-m", "autograder.cli", "lab", "--"], tmp_path, tmp_path) as started:
        yield started


def answer_and_check(page, cell, code):
    cell.locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.insert_text(code)
    page.keyboard.press("Shift+Enter")
    page.keyboard.press("Shift+Enter")


def test_a_learner_runs_a_lesson_and_sees_a_diagram_and_both_cards(server, page):
    assert server["token"]
    page.goto(f"{server['url']}?token={server['token']}")
    first = min(bundled("notebooks").glob("*.ipynb")).name
    expect(page.locator("#jp-main-dock-panel .lm-TabBar-tab.lm-mod-current")).to_have_text(first)
    expect(page.get_by_role("button", name="Validate")).to_be_visible()
    expect(page.get_by_role("menuitem", name="Nbgrader")).to_have_count(0)

    page.goto(f"{server['url']}lab/tree/{LESSON}.ipynb?reset")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle")
    choose(page, "Run", "runmenu:run-all")
    notebook = page.locator(".jp-NotebookPanel:not(.lm-mod-hidden)")
    exercises = (bundled("notebooks") / f"{LESSON}.ipynb").read_text(encoding="utf-8").count('"id": "check-')
    expect(notebook.locator(".verdict", has_text="not attempted")).to_have_count(exercises)
    expect(notebook.locator(".jp-InputPrompt", has_text="*")).to_have_count(0)
    expect(notebook.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)
    expect(notebook.locator('[data-mime-type="application/vnd.jupyter.error"]')).to_have_count(0)

    diagram = notebook.locator(".jp-OutputArea .jp-RenderedMermaid img").first
    diagram.scroll_into_view_if_needed()
    expect(diagram).to_be_visible()
    assert diagram.bounding_box()["height"] > 30

    cell = notebook.locator(".jp-CodeCell", has=page.locator(".cm-content", has_text="def search(state)"))
    right = markup.answer_cell(bundled("solutions") / f"{LESSON}.ipynb", EXERCISE)
    card = notebook.locator(".verdict", has_text=f"{EXERCISE}:")
    answer_and_check(page, cell, right.replace("researcher_builder.compile()", "researcher_builder"))
    expect(card).to_contain_text("not yet")
    expect(card).to_contain_text("Likely cause")
    answer_and_check(page, cell, right)
    expect(card).to_contain_text("passed, 3 of 3 points")
