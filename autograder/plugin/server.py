"""A Jupyter server extension, for classes whose config does not call `configure`.

It migrates an old config before Formgrader reads it, and connects Formgrader's buttons and review panel in a
plain nbgrader class that `course` grades. In a class that `course` has never graded, the buttons stay nbgrader's.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any

from autograder.classroom.course import CONFIG_FILE
from autograder.classroom.old_config import migrate_config
from autograder.plugin.config import handover_settings
from autograder.plugin.page_links import serve_linked_pages


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    """Extensions load in the order of their names, so this one comes before nbgrader's."""
    for folder in (Path.cwd(), Path(server.root_dir)):
        with suppress(FileNotFoundError):
            migrate_config(folder / CONFIG_FILE)
    server.io_loop.add_callback(_connect_formgrader, server.web_app.settings)
    serve_linked_pages(server)


def _connect_formgrader(settings: dict[str, Any]) -> None:
    formgrader = settings.get("nbgrader_formgrader")
    if formgrader is None:
        return
    initialize = formgrader.initialize

    def connect() -> None:
        formgrader.update_config(handover_settings())
        settings["nbgrader_exporter"] = type(settings["nbgrader_exporter"])(config=formgrader.config)

    def open_another_class(*arguments: Any, **options: Any) -> None:
        """Formgrader (local) starts afresh from the config of the folder that is open."""
        with suppress(FileNotFoundError):
            migrate_config(Path(options.get("root", ".")) / CONFIG_FILE)
        initialize(*arguments, **options)
        connect()

    connect()
    settings["initial_config"] = formgrader.config
    formgrader.initialize = open_another_class
