"""JupyterLab with only loopback reachable."""

import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PATIENCE = 120  # seconds, for a machine that is running other tests too
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

# Python in the server and its kernels notes, and refuses, any look-up or connection beyond loopback.
LOOPBACK_ONLY = """\
import os, sys

def refuse(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in (None, "localhost", "127.0.0.1", "::1"):
        with open(os.path.join(os.path.dirname(__file__), "refused.txt"), "a") as log:
            print(host, file=log)
        raise OSError("only loopback is reachable")

sys.addaudithook(refuse)
"""


@contextmanager
def serving(command, folder, scratch):
    """Runs a command that starts JupyterLab in `folder`, and gives the server's url and token."""
    (scratch / "sitecustomize.py").write_text(LOOPBACK_ONLY, encoding="utf-8")
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(scratch / name) for name in folders}
    environment |= {"PYTHONPATH": str(scratch), "COURSE_HOME": str(folder)}
    environment.pop("COURSE_MODEL", None)
    command = [*command, "--no-browser", "--allow-root", "--port=0"]
    with subprocess.Popen(command, env=environment, cwd=folder, stdin=subprocess.DEVNULL) as lab:
        try:
            yield wait_for_server(lab, scratch / "JUPYTER_RUNTIME_DIR")
        finally:
            lab.terminate()
    assert not (scratch / "refused.txt").exists(), (scratch / "refused.txt").read_text(encoding="utf-8")


def wait_for_server(lab, runtime):
    deadline = time.monotonic() + PATIENCE
    while not list(runtime.glob("jpserver-*-open.html")):  # written after the JSON
        assert lab.poll() is None and time.monotonic() < deadline, "JupyterLab did not start"
        time.sleep(0.1)
    return json.loads(next(runtime.glob("jpserver-*.json")).read_bytes())


def choose(page, menu, command):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(f'.lm-Menu [data-command="{command}"]').click()
