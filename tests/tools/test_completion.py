"""Tab completion in real shells, configured with the commands in the manual."""

import os
import re
import select
import shutil
import subprocess
import sys

import pytest
from support import ENVIRONMENT, ROOT

pty = pytest.importorskip("pty")

SHELL_COMMANDS = {
    "bash": ["bash", "--norc", "-i"],
    "zsh": ["zsh", "-f", "-i"],
    "fish": ["fish", "--no-config", "-i"],
}


def wait_for_output(master_fd, text):
    output = b""
    while text.encode() not in output:
        assert select.select([master_fd], [], [], 30)[0], output
        output += os.read(master_fd, 4096)


@pytest.mark.parametrize("shell", SHELL_COMMANDS)
def test_tab_completes_commands_options_formats_and_files(shell, tmp_path):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    manual = (ROOT / "docs" / "tools.md").read_text("utf-8")
    (tmp_path / "setup").write_text(re.search(rf"(?ms)^```{shell}\n(.*?)^```", manual)[1])
    (tmp_path / "blinker.rle").write_text("x = 3, y = 1\n3o!")
    (tmp_path / "bin").mkdir()
    program = tmp_path / "bin" / "lifecodec"
    program.write_text(f"#!{sys.executable}\nfrom lifecodec.cli import main\nmain()")
    program.chmod(0o755)
    path = f"{program.parent}:{os.environ['PATH']}"
    environment = ENVIRONMENT | {"PATH": path, "HOME": str(tmp_path), "TERM": "dumb"}
    master_fd, slave_fd = pty.openpty()
    options = {"cwd": tmp_path, "env": environment, "preexec_fn": lambda: os.login_tty(slave_fd)}
    with subprocess.Popen(SHELL_COMMANDS[shell], **options) as process:
        try:
            os.write(master_fd, b"source ./setup; printf 're%s\\n' ady\n")
            wait_for_output(master_fd, "ready")
            os.write(master_fd, b"lifecodec conv\t blin\t --bar\t --to nyb-h\t\n")
            wait_for_output(master_fd, "x3y1")
        finally:
            process.kill()
            os.close(master_fd)
            os.close(slave_fd)
