from tests.runner.test_figures import START, pictures
from tests.sample_class import Work, hand_in


def test_a_figure_becomes_pixels_once_and_both_marker_and_student_see_it(root, grade, runner, monkeypatch):
    drawn, run_jobs = [], runner.run

    def noting(jobs):
        for result in run_jobs(jobs):
            drawn.extend(each for cell in result.cells for each in pictures(cell) if each)
            yield result

    monkeypatch.setattr(runner, "run", noting)
    hand_in(root, "ana", Work.solved(root).add(f"{START}\nplt.plot([1, 2])\n1 / 0", after="area"))
    grade()
    [picture] = drawn
    for_marker = (root / "autograded/ana/hw1/shapes.ipynb").read_text()
    assert picture in for_marker and for_marker.count('"ename": "ZeroDivisionError"') == 1
    assert picture in (root / "feedback/ana/hw1/shapes.html").read_text(encoding="utf-8")
