"""The report of 300 students and twelve lessons, as a file and in JupyterLab."""

import os
import random
import re
import sys
import urllib.error
import urllib.request
from pathlib import Path

import pytest
from playwright.sync_api import expect

from autograder.bundle import bundled
from autograder.classroom.course import open_course
from autograder.classroom.final.scheme import Scheme
from autograder.classroom.final.totals import totals_of
from autograder.classroom.gradebook.results import CellScore, Result
from autograder.classroom.reports.report import write_report
from autograder.classroom.sample.making import Student
from autograder.marking.marks import Note
from autograder.verdict import Outcome, Verdict
from tests.browser.support import serving
from tests.browser.test_formgrader import EXTENSION

HOSTILE = "<img src=x onerror=alert(1)> Zoë"
CODES = ("doubled", "keys-leak", "names-differ", "flattened", "no-reducer", "forgets", "wrong-value:total")


def made_up_results(root):
    chance = random.Random(0)
    skills = {Student(n): chance.uniform(0.55, 1) for n in range(300)}
    for path in sorted(bundled("solutions").glob("*.py"))[:12]:
        exercises = re.findall(r'# %% answer="(.+?)"', path.read_text(encoding="utf-8"))
        most, codes = 3 * len(exercises) + 2, chance.sample(CODES, 2)
        for student, skill in skills.items():
            who = (
                str(student.id),
                HOSTILE if student.number == 7 else f"{student.first} {student.last}",
                path.stem,
            )
            [status] = chance.choices(
                ["graded", "review", "unreadable", "missing", "excused"], [95, 0.7, 0.3, 3, 1]
            )
            if status not in ("graded", "review") and student.number != 7:
                yield Result(*who, status, most, excused=status == "excused")
                continue
            cells = [
                CellScore(
                    "why", "manual", notebook=path.stem, points=2, max_points=2, open=chance.random() < 0.01
                )
            ]
            for name in exercises:
                is_right = chance.random() < skill
                failure = Outcome("It works.", 1, "failed", chance.choice(codes), likely=HOSTILE)
                verdict = None if is_right else Verdict(name, 0, 3, (failure,))
                cells += [
                    CellScore(name, "answer", notebook=path.stem),
                    CellScore(
                        f"check-{name}",
                        "test",
                        notebook=path.stem,
                        points=3 * is_right,
                        max_points=3,
                        verdict=verdict,
                    ),
                ]
            notes = (Note("doubt", f"Two attempts differ, one named {HOSTILE}."),) * (status == "review")
            page = root / "feedback" / who[0] / path.stem / f"{path.stem}.html"
            score = sum(cell.points for cell in cells)
            yield Result(*who, "review" if notes else "graded", most, score, 0, notes, tuple(cells), (page,))


@pytest.fixture(scope="module")
def big_class(tmp_path_factory):
    root = tmp_path_factory.mktemp("lab") / "my class"
    (root / "source").mkdir(parents=True)
    results = list(made_up_results(root))
    for page in (each.feedback[0] for each in results if each.name == HOSTILE):
        page.parent.mkdir(parents=True)
        page.write_text(f"<h1>Feedback on {page.stem}</h1>", encoding="utf-8")
    lessons, project = {"assignments": ["0*", "10*"], "drop_lowest": 2}, {"assignments": ["11*"]}
    scheme = Scheme(groups={"Lessons": lessons | {"weight": 70}, "Capstone": project | {"weight": 30}})
    write_report(
        open_course(root), results, totals_of(scheme, results, sorted({r.assignment for r in results}))
    )
    return root


def picture(page, name, **options):
    if folder := os.environ.get("COURSE_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"report-{name}.png"), **options)


def follow_a_link(report):
    report.locator("#students tr", has_text=HOSTILE).get_by_role("link").first.click()
    expect(report.locator("h1")).to_have_text("Feedback on 00_start")


def sort_and_search(report):
    report.get_by_role("button", name="Total %").click()
    totals = list(map(float, report.locator("#students td:nth-child(2)").all_inner_texts()))
    assert len(totals) == 300 and totals == sorted(totals)
    report.get_by_role("button", name="Total %").click()
    assert float(report.locator("#students td:nth-child(2)").first.inner_text()) == totals[-1]
    report.get_by_label("Search").fill("ZOE 4028")
    expect(report.locator("#students tbody tr:visible")).to_have_count(1)


def test_as_a_file_it_is_short_and_sorts_and_searches(big_class, page):
    page.route(lambda url: url.startswith(big_class.as_uri()), lambda route: route.continue_())
    page.goto((big_class / "report.html").as_uri())
    picture(page, "file", full_page=True)
    assert page.evaluate("document.documentElement.scrollHeight") < 2200
    assert page.locator(".scroll").evaluate("box => box.scrollWidth <= box.clientWidth")
    assert page.locator("#students th").count() == 14 and page.locator("img").count() == 0
    sort_and_search(page)
    follow_a_link(page)


def test_in_jupyterlab_its_links_work_trusted_or_not(big_class, page, tmp_path):
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        f"--config={EXTENSION}",
        "--LabApp.news_url=",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with serving(command, big_class.parent, tmp_path) as server:
        page.goto(f"{server['url']}lab/tree/my class/report.html?token={server['token']}")
        report = page.frame_locator(".jp-HTMLViewer iframe")
        expect(report.locator("#hint")).to_contain_text("Trust HTML")
        address = report.locator("base").get_attribute("href")
        picture(page, "lab")
        follow_a_link(report)
        page.get_by_text("Trust HTML").click()
        expect(report.locator("#hint")).to_contain_text("300 of 300")
        sort_and_search(report)
        follow_a_link(report)

        cookies = {"Cookie": "; ".join(f"{each['name']}={each['value']}" for each in page.context.cookies())}
        from_elsewhere = cookies | {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(urllib.request.Request(address.partition("?")[0], headers=from_elsewhere))
        page.goto(address)  # as Open in New Browser Tab does
        follow_a_link(page)
