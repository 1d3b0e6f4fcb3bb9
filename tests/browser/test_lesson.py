"""A learner's way, in JupyterLab as `course lab` starts it, with only loopback reachable."""

import os
import shutil
import sys

import pytest
from playwright.sync_api import expect

from autograder.bundle import bundled
from autograder.ipynb import markup
from tests import sample_lesson as sample
from tests.browser.support import choose, serving

LAB = [sys.executable, "-m", "autograder.cli", "lab", "--"]
RIGHT = markup.answer_cell(bundled("solutions") / "00_start.ipynb", "two-steps")
WRONG = RIGHT.replace("Annotated[list[str], operator.add]", "list[str]")


def open_home(page, server):
    assert server["token"]
    page.goto(f"{server['url']}?token={server['token']}")
    expect(page.locator(".continue")).to_be_focused()
    return page.locator(".course-home")


def opened_notebook(page):
    expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle")
    return page.locator(".jp-NotebookPanel")


def answer_and_check(page, holding, code):
    page.locator(".jp-CodeCell .cm-content", has_text=holding).click()
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.insert_text(code)
    page.keyboard.press("Shift+Enter")
    page.keyboard.press("Shift+Enter")


def press(control):
    """By keyboard alone."""
    control.focus()
    control.page.keyboard.press("Enter")


def test_two_evenings(page, tmp_path):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    with serving(LAB, tmp_path, tmp_path) as server:
        home = open_home(page, server)
        expect(home.get_by_role("row")).to_have_count(len(list(bundled("notebooks").glob("*.ipynb"))))
        expect(page.get_by_role("menuitem", name="Nbgrader")).to_have_count(0)
        page.keyboard.press("Enter")
        notebook = opened_notebook(page)
        expect(page.get_by_role("button", name="Validate")).to_be_visible()
        predict(notebook)
        run_the_lesson(page, notebook)
        get_help(page, notebook.locator(".verdict", has_text="two-steps:"))
        go_stale(page, notebook, home)
        come_back(page, server)


def predict(notebook):
    wrong, _, right = (notebook.locator(".prediction").nth(at) for at in range(3))
    expect(right.get_by_text("Right.")).to_be_hidden()
    press(wrong.locator("summary"))
    expect(wrong.get_by_text("Not quite.")).to_be_visible()
    expect(right.get_by_text("Right.")).to_be_hidden()
    press(right.locator("summary"))
    expect(right.get_by_text("Right.")).to_be_visible()


def run_the_lesson(page, notebook):
    choose(page, "Run", "runmenu:run-all")
    expect(notebook.locator(".verdict", has_text="not attempted")).to_have_count(2)
    expect(notebook.locator(".jp-InputPrompt", has_text="*")).to_have_count(0)
    expect(notebook.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)
    expect(notebook.locator('[data-mime-type="application/vnd.jupyter.error"]')).to_have_count(0)
    diagram = notebook.locator(".jp-OutputArea img").first
    diagram.scroll_into_view_if_needed()
    expect(diagram).to_be_visible()
    assert diagram.bounding_box()["height"] > 30


def get_help(page, card):
    answer_and_check(page, "def fetch(state)", WRONG)
    expect(card).to_contain_text("Likely cause")
    expect(card.get_by_role("slider")).to_be_visible()  # the player
    expect(card.get_by_text("Hint 2 of")).to_be_hidden()
    press(card.get_by_text("Hint 1 of"))
    expect(card.get_by_text("Hint 2 of")).to_be_visible()
    press(card.get_by_text("The worked answer"))
    press(card.get_by_role("button", name="Copy"))
    expect(card.get_by_role("button", name="Copied")).to_be_visible()
    answer_and_check(page, "def fetch(state)", page.evaluate("navigator.clipboard.readText()"))
    expect(card).to_contain_text("passed, 3 of 3 points")
    expect(card.get_by_text("Compare with the worked answer")).to_be_visible()
    press(card.get_by_role("link", name="loop-until"))
    expect(page.get_by_role("heading", name="Exercise: loop-until")).to_be_in_viewport()
    page.get_by_role("button", name="Course home").click()
    expect(page.locator(".course-home .passed")).to_have_text("✓ two-steps 3/3")
    page.locator(".continue", has_text="on to loop-until").click()


def go_stale(page, notebook, home):
    answer_and_check(page, "def fetch(state)", f"{RIGHT} +")
    expect(notebook.locator(".course-notice")).to_contain_text("no verdict")
    expect(notebook.locator(".verdict", has_text="two-steps:")).to_have_count(0)
    page.keyboard.press("Alt+Shift+H")
    expect(home.locator(".not-checked")).to_have_text("✎ two-steps 0/3")
    home.locator(".continue", has_text="Continue: two-steps").click()
    answer_and_check(page, "def fetch(state)", WRONG)
    expect(notebook.locator(".verdict", has_text="two-steps: not yet")).to_have_count(1)
    page.keyboard.press("Alt+Shift+H")
    expect(home.locator(".not-yet")).to_contain_text("two-steps")


def come_back(page, server):
    choose(page, "Kernel", "kernelmenu:shutdownAll")
    page.locator(".jp-Dialog .jp-mod-accept").click()
    expect(page.locator(".jp-Dialog")).to_have_count(0)
    expect(page.locator(".jp-NotebookPanel .jp-Toolbar-kernelName")).to_contain_text("No Kernel")
    page.on("dialog", lambda dialog: dialog.accept())
    open_home(page, server)
    page.keyboard.press("Enter")
    notebook = opened_notebook(page)
    expect(page.get_by_role("heading", name="Exercise: two-steps")).to_be_in_viewport()
    answer_and_check(page, "def fetch(state)", RIGHT)
    expect(notebook.locator(".jp-InputPrompt", has_text="*")).to_have_count(0)
    page.locator(".jp-CodeCell .cm-content", has_text='check("two-steps"').click()
    page.keyboard.press("Shift+Enter")
    notice = notebook.locator(".course-notice", has_text="there is no check")
    expect(notice).to_contain_text("The cells above have not run")
    expect(notebook).not_to_contain_text("Traceback")
    press(notice.get_by_role("button"))
    expect(notebook.locator(".verdict", has_text="two-steps: passed")).to_have_count(1)


@pytest.mark.skipif(os.name == "nt", reason="it types into a POSIX shell")
def test_a_student_in_a_handout(page, folder, tmp_path):
    handout = shutil.copytree(folder / "release", tmp_path / "student")
    sample.rewrite(sample.notebook_in(handout), {"double": sample.HALF_RIGHT})
    with serving(LAB, handout, tmp_path) as server:
        home = open_home(page, server)
        shutil.copytree(folder / "release", handout, dirs_exist_ok=True)
        expect(home.locator(".not-checked")).to_have_text("✎ double 0/4")
        home.get_by_role("link", name="Reference").click()
        expect(page.get_by_role("heading", name="Subgraphs on one page")).to_be_visible()

        page.keyboard.press("ControlOrMeta+Shift+L")
        page.locator(".jp-LauncherCard", has_text="Terminal").click()
        page.locator(".xterm").click()
        page.keyboard.type("course check\n")
        page.locator(".lm-TabBar-tab", has_text="Course home").click()
        expect(home.locator(".not-yet")).to_have_text("✗ double 2/4")

        home.locator(".continue").click()
        notebook = opened_notebook(page)
        choose(page, "Run", "runmenu:run-all")
        expect(notebook.locator(".verdict summary")).to_have_text(["Hint 1 of 1"])
