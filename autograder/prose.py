"""Our own sentences in HTML."""

import re
from html import escape


def prose_html(text: str) -> str:
    """All of it stays text, and what stands between backticks is code."""
    # A dollar sign in an element of its own is never taken for the start of a formula.
    plain = escape(text).replace("$", "<span>$</span>")
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", plain)


def markdown_html(text: str) -> str:
    """For hints and pages that are written in Markdown. HTML in them stays text."""
    from markdown_it import MarkdownIt

    return str(MarkdownIt("js-default").render(text))
