"""The extension by which JupyterLab's server gives the home page and the reference to their tabs."""

from pathlib import Path

from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from tornado.web import authenticated


class PageHandler(JupyterHandler):
    @authenticated
    def get(self, name: str) -> None:
        from autograder.workspace import pages  # not before the server is up

        folder = Path(self.contents_manager.root_dir)
        self.finish(pages.home_page(folder) if name == "home" else pages.reference_page())


def _load_jupyter_server_extension(server: ServerApp) -> None:
    route = url_path_join(server.base_url, "course/(home|reference)")
    server.web_app.add_handlers(".*$", [(route, PageHandler)])  # type: ignore[no-untyped-call]
