"""Install lifecodec outside the checkout by each supported method, and convert a pattern.

    python scripts/check_install.py [--all] [PYTHON...]

By default it checks a wheel built from the sdist, and the sdist with no C compiler. `--all` adds
the sdist with a compiler, and a git URL. It requires the `build` package.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

PROJECT_ROOT = Path(__file__).resolve().parent.parent
GLIDER_RLE = "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"


def check_install(python: str, package: str | Path, expected_mode: str, **environment: str) -> None:
    with TemporaryDirectory() as venv_directory:
        subprocess.run([python, "-m", "venv", venv_directory], check=True)
        bin_directory = Path(venv_directory, "Scripts" if os.name == "nt" else "bin")
        install_command = [bin_directory / "pip", "install", "-q", "--no-cache-dir", package]
        subprocess.run(install_command, check=True, env=os.environ | environment)

        def run_lifecodec(*arguments: str, stdin: str = "") -> str:
            command = [bin_directory / "lifecodec", *arguments]
            return subprocess.check_output(command, input=stdin, text=True, cwd=venv_directory)

        assert expected_mode in run_lifecodec("--version")
        text = GLIDER_RLE
        # pack-text and install-golly need the package's data files.
        for format in ("sof", "nyb", "mc", "pack-text", "rle"):
            text = run_lifecodec("convert", "-", "--to", format, stdin=text)
        assert text == GLIDER_RLE, text
        assert "xq4_153" in run_lifecodec("identify", "-", stdin=GLIDER_RLE)
        run_lifecodec("install-golly", "scripts")
        assert len(list(Path(venv_directory, "scripts").rglob("*.lua"))) >= 2
    print(f"ok: {python}, {Path(package).name}, {expected_mode}", flush=True)


def main(*arguments: str) -> None:
    for python in [argument for argument in arguments if argument != "--all"] or [sys.executable]:
        with TemporaryDirectory() as dist_directory:
            sdist_command = [sys.executable, "-m", "build", "-q", "--sdist", "-o", dist_directory]
            subprocess.run([*sdist_command, PROJECT_ROOT], check=True)
            (sdist_path,) = Path(dist_directory).glob("*.tar.gz")
            wheel_command = [python, "-m", "pip", "wheel", "-q", "--no-deps", "-w", dist_directory]
            subprocess.run([*wheel_command, sdist_path], check=True)
            (wheel_path,) = Path(dist_directory).glob("*.whl")
            check_install(python, wheel_path, "compiled")
            check_install(python, sdist_path, "interpreted", CC="no-such-compiler")
            if "--all" in arguments:
                check_install(python, sdist_path, "compiled")
                check_install(python, f"git+{PROJECT_ROOT.as_uri()}", "compiled")


if __name__ == "__main__":
    main(*sys.argv[1:])
