"""A learner's first minutes, in JupyterLab as `course lab` starts it, with only loopback reachable."""

import json
import os
import shutil
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from autograder.bundle import bundled
from autograder.ipynb import markup

LESSON, EXERCISE = "02_first_subgraph", "first-subgraph"
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PATIENCE = 120  # seconds, for a machine that is running other tests too
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

# Python in the server and its kernels notes, and refuses, any look-up or connection beyond loopback.
LOOPBACK_ONLY = """\
import os, sys

def refuse(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in (None, "localhost", "127.0.0.1", "::1"):
        with open(os.path.join(os.path.dirname(__file__), "refused.txt"), "a") as log:
            print(host, file=log)
        raise OSError("only loopback is reachable")

sys.addaudithook(refuse)
"""

pytestmark = pytest.mark.skipif(
    CHROMIUM is None and not os.environ.get("COURSE_REQUIRE_BROWSER"), reason="Chromium is not installed"
)


@pytest.fixture
def server(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(LOOPBACK_ONLY, encoding="utf-8")
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(tmp_path / name) for name in folders}
    environment |= {"PYTHONPATH": str(tmp_path), "COURSE_HOME": str(tmp_path), "COURSE_MODEL": ""}
    command = [
        sys.executable,
        "-m",
        "autograder.cli",
        "lab",
        "--",
        "--no-browser",
        "--allow-root",
        "--port=0",
    ]
    with subprocess.Popen(command, env=environment, cwd=tmp_path, stdin=subprocess.DEVNULL) as lab:
        try:
            yield wait_for_server(lab, tmp_path / "JUPYTER_RUNTIME_DIR")
        finally:
            lab.terminate()
    assert not (tmp_path / "refused.txt").exists(), (tmp_path / "refused.txt").read_text(encoding="utf-8")


def wait_for_server(lab, runtime):
    deadline = time.monotonic() + PATIENCE
    while not list(runtime.glob("jpserver-*-open.html")):  # written after the JSON
        assert lab.poll() is None and time.monotonic() < deadline, "JupyterLab did not start"
        time.sleep(0.1)
    return json.loads(next(runtime.glob("jpserver-*.json")).read_bytes())


@pytest.fixture
def page():
    assert CHROMIUM, "Chromium is required"
    refused = []

    def refuse(route):
        refused.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET, only_loopback])
        page = browser.new_page(viewport={"width": 1366, "height": 900})
        page.set_default_timeout(PATIENCE * 1000)
        expect.set_options(timeout=PATIENCE * 1000)
        page.route(lambda url: urlsplit(url).hostname not in ("localhost", "127.0.0.1"), refuse)
        yield page
        browser.close()
    assert refused == []


def choose(page, menu, command):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(f'.lm-Menu [data-command="{command}"]').click()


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
