"""Our own sentences: counts and names in them, and their HTML."""

import re
from collections.abc import Iterable
from html import escape


def counted(number: int, one: str, many: str = "") -> str:
    """As in "1 search" and "2 searches"."""
    return f"{number} {one if number == 1 else many or one + 's'}"


def quoted(names: Iterable[object]) -> str:
    """Every name, as they stand in a sentence: "`a`, `b` and `c`"."""
    return joined([f"`{name}`" for name in names])


def joined(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]])) or "nothing"


def prose_html(text: str) -> str:
    """All of it stays text, and what stands between backticks is code."""
    # A dollar sign in an element of its own is never taken for the start of a formula.
    plain = escape(text).replace("$", "<span>$</span>")
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", plain)


def markdown_html(text: str) -> str:
    """For hints and pages that are written in Markdown. HTML in them stays text."""
    from markdown_it import MarkdownIt

    return str(MarkdownIt("js-default").render(text))
