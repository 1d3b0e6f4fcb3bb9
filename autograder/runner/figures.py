"""Showing Matplotlib's figures at less cost. IPython draws each twice, the first time only to find its margins."""

# mypy: allow-untyped-calls

import sys
from base64 import b64encode
from contextlib import suppress
from importlib import import_module
from io import BytesIO
from typing import Any

from IPython.core.formatters import DisplayFormatter

from autograder.runner.data import NO_PIXELS

PNG = "image/png"
AS_USUAL = {"fmt": "png", "base64": True, "bbox_inches": "tight"}
RETINA = {"base64": True, "bbox_inches": "tight"}
SHOWING = ("IPython.core.display_functions", "IPython.core.displayhook")
QUICKLY = {"compress_level": 1}


class Formatter(DisplayFormatter):
    """IPython keeps a figure that the notebook captures, formats itself or has settings for, or that fails."""

    pixels = True  # whether anybody will look at the figures of this cell
    publisher: object = None  # the shell's own

    def format(self, obj: Any, include: Any = None, exclude: Any = None) -> Any:
        is_shown = sys._getframe(1).f_globals.get("__name__") in SHOWING
        if is_shown and not include and not exclude and self._is_usual_figure(obj):
            with suppress(Exception):
                picture = _draw(obj) if self.pixels else _lay_out(obj)
                data, metadata = super().format(obj, exclude=[PNG])
                return data | {PNG: picture}, metadata
        return super().format(obj, include, exclude)

    def _is_usual_figure(self, obj: Any) -> bool:
        figures, agg = map(sys.modules.get, ("matplotlib.figure", "matplotlib.backends.backend_agg"))
        if not (figures and agg and type(obj) is figures.Figure and type(obj.canvas) is agg.FigureCanvasAgg):
            return False
        shell: Any = self.parent
        png = self.formatters[PNG]
        options = getattr(png.type_printers.get(figures.Figure), "keywords", None)
        is_usual = options == AS_USUAL or (options == RETINA and not self.pixels)
        return bool(is_usual and png.enabled and obj.axes and shell.display_pub is self.publisher)


def redraw_last(after_cell: list[Any]) -> None:
    """Pyplot draws every open figure after a cell. Once they have been shown and closed, it finds none."""
    after_cell.sort(key=lambda callback: getattr(callback, "__name__", "") == "_draw_all_if_interactive")


def _lay_out(figure: Any) -> str:
    """Drawing settles ticks, positions and colours, which a test may read afterwards."""
    figure.draw_without_rendering()
    return NO_PIXELS


def _draw(figure: Any) -> str:
    """Once, with the margins cut off afterwards, unless something lies beyond the figure's edge."""
    canvas, file = figure.canvas, BytesIO()
    canvas._is_saving = True  # or animated artists are left out
    try:
        canvas.draw()
    finally:
        canvas._is_saving = False
    used, whole = figure.get_tightbbox(), figure.bbox_inches
    padded = used.padded(import_module("matplotlib").rcParams["savefig.pad_inches"])
    if whole.contains(*used.min) and whole.contains(*used.max):
        left, bottom, right, top = whole.intersection(whole, padded).extents * figure.dpi
        image = import_module("PIL.Image").fromarray(import_module("numpy").asarray(canvas.buffer_rgba()))
        cut = image.crop((left, max(image.height - top, 0), min(right, image.width), image.height - bottom))
        cut.save(file, "png", **QUICKLY)
    else:
        colours = {"facecolor": figure.get_facecolor(), "edgecolor": figure.get_edgecolor()}
        canvas.print_figure(
            file, format="png", dpi=figure.dpi, bbox_inches=padded, pil_kwargs=dict(QUICKLY), **colours
        )
    return b64encode(file.getvalue()).decode("ascii")
