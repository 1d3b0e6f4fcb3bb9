"""Lets the links of a page in JupyterLab's HTML viewer, such as the class report, open other pages.

The server shows a file only to a request from its own site, which it tells by the Referer header. The viewer's
frame sends none. A browser states the same fact in Sec-Fetch-Site, which no page can set, so that is accepted for
going to an HTML page. The user must still be logged in, and the page is still sandboxed.
"""

from typing import Any

from jupyter_server.utils import url_path_join


def serve_linked_pages(server: Any) -> None:
    contents = server.contents_manager
    if contents.files_handler_class is None:
        return

    class LinkedPage(contents.files_handler_class):  # type: ignore[name-defined,misc]
        def check_referer(self) -> bool:
            said = [self.request.headers.get(f"Sec-Fetch-{each}") for each in ("Site", "Mode")]
            return said == ["same-origin", "navigate"] or bool(super().check_referer())

    route = url_path_join(server.base_url, r"/files/(.*\.html)")
    server.web_app.add_handlers(".*$", [(route, LinkedPage, contents.files_handler_params)])
