"""Practice and an exam, in JupyterLab."""

import re

from playwright.sync_api import expect

from autograder.classroom.course import open_course
from autograder.classroom.release.new_exam import add_exam
from autograder.classroom.release.releasing import release
from autograder.drills.exam import make_exam, read_question
from autograder.drills.exercise import find_drill
from tests.browser.support import choose, serving
from tests.browser.test_lesson import LAB, answer_and_check, open_home, opened_notebook


def rewrite_and_run(page, holding, code):
    page.locator(".jp-CodeCell .cm-content", has_text=holding).first.click()
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.insert_text(code)
    page.keyboard.press("ControlOrMeta+Enter")


def practise(page, home):
    home.get_by_role("link", name="Practice").click()
    notebook = opened_notebook(page)
    choose(page, "Run", "runmenu:run-all")
    expect(notebook.get_by_role("heading", name="Shared and private keys")).to_be_visible()
    id = re.search(
        r"drill-[\w-]+", notebook.locator(".cm-content", has_text="prediction = ...").inner_text()
    )[0]
    right = find_drill(id).exercise.solution
    rewrite_and_run(page, "prediction = ", f'prediction = -1\ncheck("{id}", prediction)')
    expect(notebook.locator(".verdict").get_by_role("slider")).to_be_visible()
    rewrite_and_run(page, "prediction = ", right + "(")
    rewrite_and_run(page, "prediction = ", right)
    expect(notebook.locator(".verdict")).to_contain_text("passed, 1 of 1 point")
    page.keyboard.press("Alt+Shift+H")
    expect(home.locator(".topic.not-yet")).to_have_text("Shared and private keys needs practice")
    expect(home.locator(".practice")).to_have_text("Practice: 1 due")


def test_a_student_practises_and_sits_an_exam(page, folder, tmp_path):
    exam = make_exam("midterm", [read_question("send:1", 1)], 3, seed="seed")
    add_exam(course := open_course(folder), exam, [5])
    release(course, None, ["midterm"])
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    with serving(LAB, folder / "release", tmp_path) as server:
        home = open_home(page, server)
        practise(page, home)
        page.goto(f"{server['url']}lab/tree/midterm/midterm.ipynb?reset")
        notebook = opened_notebook(page)
        rewrite_and_run(page, 'student_id = ""', 'student_id = "ada"')
        choose(page, "Run", "runmenu:run-all")
        expect(notebook.locator(".verdict")).to_contain_text("not attempted")
        notebook.get_by_role("button", name="Copy", exact=True).first.click()
        answer_and_check(page, "your program for", page.evaluate("navigator.clipboard.readText()"))
        expect(notebook.locator(".verdict")).to_contain_text("question-1: not yet")
        answer_and_check(page, "import operator", exam.variant("question-1", "ada").solution)
        expect(notebook.locator(".verdict")).to_contain_text("passed, 5 of 5 points")
