from base64 import b64decode
from io import BytesIO

import pytest

from autograder.runner import NO_PIXELS, Needs
from tests.runner.support import run, value

pytest.importorskip("matplotlib")
PLOTS = Needs("", ("matplotlib.pyplot",))
START = "import matplotlib.pyplot as plt\nfrom IPython.utils.capture import capture_output"
AXES = "figure, axes = plt.subplots(figsize=(4, 3), layout={!r})\naxes.plot([1, 3], label='a')\n"


def pictures(cell):
    return [each["data"]["image/png"] for each in cell.outputs if "image/png" in each.get("data", ())]


def ink(picture):
    """The picture without its margins: its size, and how dark it is."""
    from PIL import Image, ImageOps, ImageStat

    dark = ImageOps.invert(Image.open(BytesIO(b64decode(picture))).convert("L"))
    return dark.crop(dark.getbbox()).size, ImageStat.Stat(dark).sum[0]


@pytest.mark.parametrize(
    ("layout", "more"),
    [
        (None, "axes.set_title('$x^2$')"),
        ("constrained", "axes.set_xlabel('x')"),
        (None, "axes.legend(loc=(1.3, 0))"),
        (None, "axes.plot([3, 1], animated=True, linewidth=20)"),
    ],
)
def test_a_figure_shows_all_that_ipython_would_show(runner, layout, more):
    code = AXES.format(layout) + more
    captured = f"{code}\nwith capture_output() as got: plt.show()\ngot.show()"
    _, ours, theirs = run(runner, START, code, captured, needs=PLOTS, unseen=[2])
    [(size, darkness)], [(their_size, their_darkness)] = map(ink, pictures(ours)), map(ink, pictures(theirs))
    assert pictures(ours) != pictures(theirs)
    assert size == pytest.approx(their_size, abs=2)
    assert darkness == pytest.approx(their_darkness, rel=0.03)


def test_an_unseen_figure_is_left_as_drawing_leaves_it(runner):
    code = AXES.format("constrained") + "dots = axes.scatter([0, 1], [1, 2], c=[0, 1])"
    look = "axes.get_position().extents.round(9).tolist(), dots.get_facecolors().tolist()"
    captured = f"{code}\nwith capture_output(): plt.show()"
    cells = run(runner, START, code, look, captured, look, f"{code}\n{look}", needs=PLOTS, unseen=[1])
    assert pictures(cells[1]) == [NO_PIXELS]
    assert value(cells[2]) == value(cells[4]) != value(cells[5])


@pytest.mark.parametrize(
    ("setting", "unseen", "start"),
    [
        ("", [], "iVBOR"),
        ("", [2], NO_PIXELS),
        ("%config InlineBackend.figure_format = 'retina'", [2], NO_PIXELS),
    ],
)
def test_a_figure_is_gone_through_once(runner, setting, unseen, start):
    code = AXES.format(None) + "draws = []\nfigure.canvas.mpl_connect('draw_event', draws.append)"
    *_, drawn, counted = run(runner, START, setting, code, "len(draws)", needs=PLOTS, unseen=unseen)
    assert ([each[:5] for each in pictures(drawn)], value(counted)) == ([start], "1")


def test_code_that_asks_for_pixels_gets_them(runner):
    code = AXES.format(None) + "get_ipython().display_formatter.format(figure)[0]['image/png'][:5]"
    assert value(run(runner, START, code, needs=PLOTS, unseen=[1])[1]) == "'iVBOR'"


@pytest.mark.parametrize("unseen", [[], [1]])
def test_a_figure_that_cannot_be_drawn_says_why(runner, unseen):
    _, cell = run(runner, START, r"plt.title(r'$\nothing$');", needs=PLOTS, unseen=unseen)
    assert {each["ename"] for each in cell.outputs if "ename" in each} == {"ValueError"}
