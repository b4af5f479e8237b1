import os
import shutil
import subprocess

import pytest
from support import ENVIRONMENT


@pytest.fixture(scope="module")
def x11_environment():
    """The environment for a private Xvfb display, which isolates the user's clipboard."""
    if not shutil.which("Xvfb"):
        pytest.skip("Xvfb is not installed")
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1000x700x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            environment = ENVIRONMENT | {"DISPLAY": f":{int(server.stdout.readline())}"}
            environment.pop("WAYLAND_DISPLAY", None)
            yield environment | {"LC_ALL": "C.UTF-8", "PATH": os.environ["PATH"] + ":/usr/games"}
        finally:
            server.terminate()
