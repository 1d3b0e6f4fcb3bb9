"""A student's Markdown, maths and pictures as HTML that runs nothing and fetches nothing."""

import re
from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from html import escape
from typing import Any
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.marking.shown import Display

MOST_TEXT = 20_000  # characters; longer text is shown as it was typed
MOST_TEX = 2_000

_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+")
_MACRO = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def|let|DeclareMathOperator)\b")  # may never end
_MATHML = (
    "math mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow mspace msqrt mstyle "
    "msub msubsup msup mtable mtd mtext mtr munder munderover"
)
_LAYOUT = (
    "accent columnalign display displaystyle fence form linethickness lspace mathvariant maxsize minsize "
    "movablelimits rspace stretchy width"
)
_ONLY_MATHS = nh3.Cleaner(tags=set(_MATHML.split()), attributes={"*": set(_LAYOUT.split())})


def display_html(display: Display) -> str:
    if display.kind.startswith("text/"):
        return f'<div class="text">{markdown_html(display.content)}</div>'
    image = _image(display, "What your code drew")
    return image and f"<figure>{image}</figure>"


def markdown_html(text: str, attachments: Mapping[str, Display] | None = None) -> str:
    """HTML in it stays text, a link shows its address, and only an attached picture is drawn."""
    if len(text) > MOST_TEXT:
        return f"<pre>{escape(text[:MOST_TEXT])}…</pre>"
    return str(_markdown().render(text, {"unused": dict(attachments or {})}))


@cache
def _markdown() -> MarkdownIt:
    markdown = MarkdownIt("js-default").disable(["autolink", "reference"]).use(amsmath_plugin)
    markdown.use(dollarmath_plugin, allow_labels=False, double_inline=True)
    for rule in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        markdown.add_render_rule(rule, _formula)
    markdown.add_render_rule("image", _attached)
    markdown.add_render_rule("link_open", _link)
    markdown.add_render_rule("link_close", _link)
    return markdown


def _formula(_: Any, tokens: Any, at: int, *__: Any) -> str:
    from latex2mathml.converter import convert

    tex, display = tokens[at].content.strip(), "inline" if tokens[at].type == "math_inline" else "block"
    as_typed = f"<code>{escape(tex)}</code>"
    if len(tex) > MOST_TEX or _MACRO.search(tex):
        return as_typed
    try:
        return _ONLY_MATHS.clean(convert(tex, display=display))
    except Exception:  # the converter raises a dozen kinds, with no common base
        return as_typed


def _attached(_: Any, tokens: Any, at: int, __: Any, given: Any) -> str:
    """Each once, so that naming a picture a thousand times does not make the page a thousand times as large."""
    name = unquote(tokens[at].attrs["src"])
    picture = given["unused"].pop(name.removeprefix("attachment:"), None)
    return (picture and _image(picture, tokens[at].content)) or escape(f"[picture: {name[:200]}]")


def _link(_: Any, tokens: Any, at: int, __: Any, given: Any) -> str:
    if tokens[at].type == "link_open":
        given["address"] = tokens[at].attrs["href"]
        return ""
    return escape(f" ({given['address']})")


def _image(picture: Display, description: str) -> str:
    """As an image, in which no script runs."""
    content = b64encode(picture.content.encode()).decode() if "svg" in picture.kind else picture.content
    if not picture.kind.startswith("image/") or not _BASE64.fullmatch(content):
        return ""
    return f'<img alt="{escape(description)}" src="data:{escape(picture.kind)};base64,{"".join(content.split())}">'
