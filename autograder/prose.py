"""Our own sentences in HTML."""

import re
from html import escape


def prose_html(text: str) -> str:
    """All of it stays text, and what stands between backticks is code."""
    # A dollar sign in an element of its own is never taken for the start of a formula.
    plain = escape(text).replace("$", "<span>$</span>")
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", plain)
