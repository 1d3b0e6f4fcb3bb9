import os

c = get_config()  # type: ignore[name-defined]  # noqa: F821

if os.name != "nt":  # not a login shell, which would reset PATH and lose the `course` command
    c.ServerApp.terminado_settings = {"shell_command": [os.environ.get("SHELL") or "sh"]}
