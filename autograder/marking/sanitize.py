"""Making a student's text and output harmless. Formgrader puts a notebook's HTML into its page as it is."""

import html
import re
from collections.abc import Iterator, Mapping
from typing import Any

import nh3
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

from autograder.ipynb.reading import well_formed
from autograder.runner import Output

MAX_MARKUP = 100_000  # characters; longer text is shown plain, and longer HTML is dropped
MAX_TEXT = 20_000
IMAGES = ("image/png", "image/jpeg", "image/gif")

_BASE64 = re.compile(r"[A-Za-z0-9+/=\s]+")
_MAY_BE_ACTIVE = re.compile(r"[<\[&\\]|```|~~~")
_IMAGE_SOURCE = re.compile(r"data:image/(png|jpeg|gif);base64,[A-Za-z0-9+/=%]+|(?!.*\.\.)\w[\w./%-]*")
_TEX_THAT_WRITES_HTML = re.compile(
    r"\\(?=href|style|class|cssId|require|unicode|bbox|mmlToken|def|let|newcommand)"
)


def sanitize_markdown(source: str, attachments: Mapping[str, Any]) -> str:
    """Markdown that shows the same, with any HTML in it as text, and no link but to the web."""
    if not _MAY_BE_ACTIVE.search(source):
        return source
    if len(source) > MAX_MARKUP:
        return sanitize_text(source)
    pictures = {name: found for name, bundle in attachments.items() if (found := dict(_images(bundle)))}
    try:
        rendered = MarkdownWithMath(renderer=IPythonRenderer(escape=True, attachments=pictures)).render(
            source
        )
    except Exception:  # a missing attachment, or text nested beyond the parser
        return sanitize_text(source)
    return _one_block(_clean(rendered))


def sanitize_text(source: str) -> str:
    return _one_block(f"<pre>{html.escape(source)}</pre>")


def sanitize_output(output: Output) -> Output | None:
    """The output rebuilt from the parts that are safe to show, or None if it has none."""
    kind = output.get("output_type")
    if kind == "stream":
        name = "stderr" if output.get("name") == "stderr" else "stdout"
        return {"output_type": kind, "name": name, "text": _text(output.get("text"))}
    if kind == "error":
        frames = output.get("traceback")
        lines = [_text(line) for line in frames[-50:]] if isinstance(frames, list) else []
        name, message = _text(output.get("ename")), _text(output.get("evalue"))
        return {"output_type": kind, "ename": name, "evalue": message, "traceback": lines}
    bundle = output.get("data")
    if kind not in ("display_data", "execute_result") or not isinstance(bundle, dict):
        return None
    data = {"text/plain": _text(bundle.get("text/plain")), **dict(_images(bundle))}
    if isinstance(page := bundle.get("text/html"), str) and len(page) <= MAX_MARKUP:
        data["text/html"] = _clean(well_formed(page))
    counted = {"execution_count": None} if kind == "execute_result" else {}
    return {"output_type": kind, "data": data, "metadata": {}, **counted}


def _images(bundle: object) -> Iterator[tuple[str, str]]:
    for kind in IMAGES:
        image = bundle.get(kind) if isinstance(bundle, dict) else None
        if isinstance(image, str) and _BASE64.fullmatch(image):
            yield kind, "".join(image.split())


def _text(value: object) -> str:
    text = well_formed(value) if isinstance(value, str) else ""
    half = MAX_TEXT // 2
    return text if len(text) <= MAX_TEXT else f"{text[:half]}\n… output cut …\n{text[-half:]}"


def _attribute(tag: str, name: str, value: str) -> str | None:
    if name == "href":
        return value if value.startswith(("https://", "http://")) else None
    return None if name == "src" and not _IMAGE_SOURCE.fullmatch(value) else value


_CLEANER = nh3.Cleaner(url_schemes={"http", "https", "data"}, attribute_filter=_attribute)


def _clean(markup: str) -> str:
    return _TEX_THAT_WRITES_HTML.sub(r"\\ ", _CLEANER.clean(markup))


def _one_block(markup: str) -> str:
    """HTML on one line, which a Markdown parser hands on untouched."""
    return "<div>" + markup.replace("\r", "").replace("\n", "&#10;") + "</div>"
