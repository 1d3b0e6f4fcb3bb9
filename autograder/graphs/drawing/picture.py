"""Mermaid text as a picture, drawn on this machine."""


def svg(mermaid: str) -> str:
    import mmdr

    return mmdr.render(mermaid).svg()


def png(mermaid: str) -> bytes:
    import mmdr

    return mmdr.render(mermaid).png(width=900, background="#ffffff")
