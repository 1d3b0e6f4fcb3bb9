"""A real client against a stand-in on loopback, and the saved capstone, in JupyterLab."""

import shutil

import nbformat
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from autograder.bundle import bundled
from autograder.ipynb.writing import KERNEL
from tests.browser.support import choose, serving
from tests.browser.test_lesson import LAB, opened_notebook
from tests.openai_server import openai_server

CELLS = {
    "set-up": "%load_ext autograder\nfrom autograder import chat_model, trace\nmodel = chat_model()",
    "agent": "from langchain.agents import create_agent\nagent = create_agent(model)",
    "traced": 'trace(agent, {"messages": "Hello"}).output["messages"][-1].text',
    "awaited": 'await agent.ainvoke({"messages": "Hello"})',
}


def run(page, name):
    cell = page.locator(".jp-CodeCell").nth(list(CELLS).index(name))
    cell.locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+Enter")
    return cell.locator(".jp-OutputArea")


def meet_failures(page, provider, settings):
    provider.fault = 429
    run(page, "set-up")
    run(page, "agent")
    expect(shown := run(page, "traced")).to_contain_text(f"{provider.url}/chat/completions says that")
    assert len(shown.inner_text().strip().splitlines()) == 1

    provider.fault, asked = "silence", len(provider.requests)
    shown = run(page, "awaited")
    while len(provider.requests) == asked:
        page.wait_for_timeout(50)
    choose(page, "Kernel", "kernelmenu:interrupt")
    expect(shown).to_contain_text("CancelledError", timeout=30_000)  # sooner than the client gives up

    settings.write_text("COURSE_MODEL=fake")
    asked = len(provider.requests)
    run(page, "set-up")
    expect(run(page, "traced")).to_contain_text("(fake model) Hello")
    assert len(provider.requests) == asked


def test_a_real_model_fails_in_one_sentence_and_the_capstone_is_saved(page, tmp_path):
    (work := tmp_path / "work").mkdir()
    cells = list(map(new_code_cell, CELLS.values()))
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), work / "mine.ipynb")
    shutil.copy(bundled("solutions") / "11_capstone.ipynb", work)
    with openai_server() as provider, serving(LAB, tmp_path, tmp_path) as server:
        (work / ".env").write_text("\n".join(map("=".join, provider.environment.items())))
        page.goto(f"{server['url']}lab/tree/mine.ipynb?token={server['token']}")
        opened_notebook(page)
        meet_failures(page, provider, work / ".env")

        page.goto(f"{server['url']}lab/tree/11_capstone.ipynb?reset")
        notebook = opened_notebook(page)
        choose(page, "Run", "runmenu:run-all")
        expect(notebook.get_by_text("it passed its own test and both checks")).to_be_attached()
    assert (work / "my_agent" / "test_agent.py").is_file()
