"""`convert --paste` and `--copy` on a real X11 clipboard."""

import shutil
import subprocess
import sys
import time

import pytest
from support import ENVIRONMENT, GLIDER_RLE, ROOT, spawn_cli

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a private X11 clipboard")


def write_clipboard(data, environment):
    command = ["xclip", "-selection", "clipboard"]
    redirections = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(command, input=data, env=environment, check=True, **redirections)


def read_clipboard(environment, *options):
    time.sleep(0.3)  # xsel acquires the selection after it returns.
    command = ["xclip", "-selection", "clipboard", "-o", *options]
    return subprocess.check_output(command, env=environment, timeout=20).decode()


@pytest.fixture(params=["xclip", "xsel"])
def run_convert(request, x11_environment, tmp_path):
    """Run `convert` with only one clipboard program on PATH."""
    if not shutil.which("xclip") or not shutil.which(request.param):
        pytest.skip(f"xclip or {request.param} is not installed")
    (tmp_path / request.param).symlink_to(shutil.which(request.param))
    environment = x11_environment | {"PATH": str(tmp_path)}
    # The timeout expires if the daemonized clipboard program inherits the output pipes.
    return lambda *arguments, **variables: spawn_cli(
        "convert", *arguments, env=environment | variables, timeout=20
    )


def test_paste_and_copy_convert_clipboard_in_place(run_convert, x11_environment):
    write_clipboard(f"#N Glider é 漢\n{GLIDER_RLE}".replace("\n", "\r\n").encode(), x11_environment)
    result = run_convert("--paste", "--copy", "--to", "sof")
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
    assert read_clipboard(x11_environment) == "0111-021-3. (Glider é 漢)"


def test_paste_decodes_latin1_text(run_convert, x11_environment):
    write_clipboard(f"#N Planeur né\n{GLIDER_RLE}".encode("latin-1"), x11_environment)
    assert run_convert("--paste", "--to", "sof").stdout.decode() == "0111-021-3. (Planeur né)\n"


@pytest.mark.parametrize(
    ("text", "format", "message"),
    [("Dear all,", "sof", b"<clipboard>, line 1"), (GLIDER_RLE, "nyb-bin", b"binary")],
)
def test_failure_leaves_clipboard_unchanged(run_convert, x11_environment, text, format, message):
    write_clipboard(text.encode(), x11_environment)
    result = run_convert("--paste", "--copy", "--to", format)
    assert result.returncode == 1
    assert message in result.stderr
    assert read_clipboard(x11_environment) == text


def test_copy_reports_invalid_display(run_convert):
    result = run_convert(ROOT / "examples" / "glider.rle", "--copy", DISPLAY="nonsense")
    assert result.returncode == 1
    assert result.stderr.startswith(b"lifecodec: cannot write to the clipboard: ")
    assert b"display" in result.stderr


@pytest.mark.skipif(not (shutil.which("xsel") and shutil.which("xclip")), reason="needs both")
def test_copy_offers_string_target_for_golly(x11_environment):
    spawn_cli("convert", "-", "--copy", input=GLIDER_RLE.encode(), env=x11_environment, timeout=20)
    assert "STRING" in read_clipboard(x11_environment, "-t", "TARGETS").split()


@pytest.mark.parametrize("arguments", [["--paste"], ["-", "--copy"]])
def test_missing_display_is_reported(arguments):
    environment = {name: value for name, value in ENVIRONMENT.items() if "DISPLAY" not in name}
    result = spawn_cli("convert", *arguments, input=GLIDER_RLE.encode(), env=environment)
    assert result.returncode == 1
    assert result.stderr.startswith(b"lifecodec: no clipboard is available")
