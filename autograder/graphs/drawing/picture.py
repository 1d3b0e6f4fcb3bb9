"""Mermaid text as a picture, drawn on this machine. The renderers load on first use."""

import re
from typing import Any

from autograder.graphs.drawing.mermaid import ONE_HEAD
from autograder.graphs.drawing.styles import ERROR_INK, INK

_MOST_STATEMENTS = 800  # past this the renderer takes seconds to refuse
_VIEW_BOX = re.compile(r'viewBox="(\S+) (\S+) (\S+) (\S+?)"')
# The renderer would decode a name such as `&lt;` once more. No label holds this unprintable stand-in.
_AMPERSAND = "\ue000"

# Every shape carries its own style, so the style sheet, which is most of the file, can go.
_EDITS = [
    (r"<style>.*?</style>|<defs><filter.*?</defs>", ""),
    (r'fill="[^"]*"(?=[^>]*source-classes="[^"]*\b(?:cluster-label|closed)\b)', f'fill="{INK}"'),
    (
        r'class="flowchartTitleText"',
        f'fill="{ERROR_INK}" style="font-size:14px;font-family:Arial,sans-serif"',
    ),
    (r' (?:data-[\w-]+|class|alignment-baseline)="[^"]*"', ""),
    (r' id="merman-(?:flowchart-)?(n\d+)\b[^"]*"| id="merman-L_(n\d+_n\d+)_\d+"', r' data-id="\1\2"'),
    (r' id="merman-[^"]*"', ""),
    (r'<g><g transform="[^"]*"></g></g>| !important', ""),
    (r'<marker id="(?![^"]*__)[^"]*".*?</marker>', ""),  # only the arrowheads with a colour are used
    (r'fill="hsl\(-120, 0%, 80%\)"', 'fill="#eef0f3" rx="4"'),  # behind an edge's label
    (r"(?<=\.\d\d)\d+", ""),
    (r'(marker-start="[^"]*") marker-end="[^"]*"', r"\1"),  # the renderer refuses ONE_HEAD as a style
    (r'<rect style="([^"]*);rx:(\d+)px;ry:\d+px', r'<rect rx="\2" style="\1'),
    # Arial is wider than the font that the labels were measured in.
    (r"font-size:\d+px;font-family:&quot;.*?sans-serif[^\"]*", "font-size:13px;font-family:Arial,sans-serif"),
]


class TooLargeError(ValueError):
    """The renderer refuses a graph of more than 120 to 200 nodes, depending on its shape."""

    def __str__(self) -> str:
        return "This graph is too large to draw as a picture. Use its .mermaid or .text, or a smaller depth."


def svg(mermaid: str) -> str:
    """A small SVG that needs no style sheet and suits a light page and a dark one."""
    drawn = _rendered(mermaid.replace(ONE_HEAD, "").replace("#38;", _AMPERSAND))
    left, top, width, height = _frame(drawn)
    parts = re.split(r"(?<=>)([^<]+)(?=</text>)", drawn.partition(">")[2])
    parts[::2] = _tidied("\0".join(parts[::2])).split("\0")  # the markup, and not the labels between it
    body = "".join(parts).replace(_AMPERSAND, "&amp;")
    frame = f'width="{width}" height="{height}" viewBox="{left} {top} {width} {height}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>{body}'


def png(svg: str) -> bytes:
    return bytes(_bitmap(svg, 8_000_000).to_png())


def preview(svg: str) -> bytes:
    """A JPEG of at most a screenful, which takes a tenth of a PNG's time to encode."""
    return bytes(_bitmap(svg, 500_000).to_jpg(90))


def _bitmap(svg: str, most_pixels: int) -> Any:
    import novasvg

    _, _, width, height = _frame(svg)
    scale = min(1, (most_pixels / (width * height)) ** 0.5)
    size = round(width * scale), round(height * scale)
    return novasvg.Document.load_from_data(svg).render_to_bitmap(*size, 0xFFFFFFFF)


def _rendered(mermaid: str) -> str:
    import mmdr

    if mermaid.count("\n") > _MOST_STATEMENTS:
        raise TooLargeError
    try:
        return mmdr.render(mermaid).svg()
    except ValueError as error:
        if "resource limit" in str(error):
            raise TooLargeError from None
        raise


def _frame(svg: str) -> list[int]:
    return [round(float(number)) for number in _VIEW_BOX.findall(svg)[0]]


def _tidied(markup: str) -> str:
    for pattern, replacement in _EDITS:
        markup = re.sub(pattern, replacement, markup)
    return markup
