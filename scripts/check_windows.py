"""Cross-build a Windows wheel, install it in Windows CPython under wine, and run the tests there.

    python -m scripts.check_windows [PYTEST ARGUMENT...]

It requires micromamba, wine, MinGW-w64's gcc, setuptools, Cython and `wheel`.
The tools are cached in build/.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from scripts.cross_build import PROJECT_ROOT, build_cross_wheel

PYTHON_VERSION = "3.14"  # conda-forge's latest for Windows
VERSION_TAG = PYTHON_VERSION.replace(".", "")
PYTHON_DIRECTORY = PROJECT_ROOT / "build" / "tools" / f"windows-{PYTHON_VERSION}"
BUILD_DIRECTORY = PROJECT_ROOT / "build" / f"windows-{PYTHON_VERSION}"
COMPILER = "x86_64-w64-mingw32-gcc"
WINE_ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PIP"))},
    "WINEPREFIX": str(BUILD_DIRECTORY / "wine"),
    "WINEDEBUG": "-all",
    # NumPy needs the C runtime that comes with Python. Nothing needs Mono or Gecko.
    "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree=;mshtml=",
    # Golly, Xvfb and the Unix shells are unavailable, so their tests are skipped.
    "LIFECODEC_NO_SKIPS": "",
    "LIFECODEC_DATA": os.environ.get("LIFECODEC_DATA", str(PROJECT_ROOT.parent / "shared")),
}
# Wine 8.0 lacks CopyFile2 and WMI queries. Python has a fallback for each.
SITECUSTOMIZE_SOURCE = 'import sys, _winapi\ndel _winapi.CopyFile2\nsys.modules["_wmi"] = None\n'
# It also lacks this DLL, which Hypothesis's Rust extension imports for random bytes.
BCRYPTPRIMITIVES_EXPORTS = "EXPORTS\nProcessPrng=advapi32.SystemFunction036\n"


def main(*pytest_arguments: str) -> None:
    install_python()
    build_forwarding_dll()
    wheel_path = build_wheel()
    wheelhouse = BUILD_DIRECTORY / "dependencies"
    options = ["--platform=win_amd64", f"--python-version={PYTHON_VERSION}", "--only-binary=:all:"]
    # pip evaluates environment markers for the host, so Windows-only dependencies are listed.
    requirements = [f"{wheel_path}[test]", "colorama", "tzdata", "pip"]
    run_command(sys.executable, "-m", "pip", "download", "-qd", wheelhouse, *options, *requirements)
    try:
        run_in_wine("winecfg", "-v", "win10")
        python = BUILD_DIRECTORY / "venv" / "Scripts" / "python.exe"
        if not python.exists():
            run_in_wine(PYTHON_DIRECTORY / "python.exe", "-m", "venv", BUILD_DIRECTORY / "venv")
        install_command = [python, "-m", "pip", "install", "-q", "--no-index"]
        run_in_wine(*install_command, "--force-reinstall", "--no-deps", wheel_path)
        run_in_wine(*install_command, f"--find-links={wheelhouse}", "lifecodec[test]")
        if "(compiled)" not in run_in_wine(python.with_name("lifecodec.exe"), "--version"):
            sys.exit(f"{wheel_path.name} has no compiled modules")
        run_in_wine(python, "-m", "pytest", "-q", "-rfs", *pytest_arguments, cwd=copy_tests())
    finally:
        subprocess.run(["wineserver", "-k"], env=WINE_ENVIRONMENT, check=False)


def install_python() -> None:
    if (PYTHON_DIRECTORY / "python.exe").exists():
        return
    options = ["-q", "-y", "--override-channels", "-c", "conda-forge", "--platform=win-64"]
    run_command(
        "micromamba", "create", *options, "-p", PYTHON_DIRECTORY, f"python={PYTHON_VERSION}"
    )
    # These directories have the host's layout, and wine would resolve `Lib` to `lib`.
    for name in ("lib", "bin"):
        shutil.rmtree(PYTHON_DIRECTORY / name, ignore_errors=True)
    (PYTHON_DIRECTORY / "Lib" / "sitecustomize.py").write_text(SITECUSTOMIZE_SOURCE)


def build_forwarding_dll() -> None:
    exports_path = PYTHON_DIRECTORY / "bcryptprimitives.def"
    exports_path.write_text(BCRYPTPRIMITIVES_EXPORTS)
    run_command(COMPILER, "-shared", "-o", exports_path.with_suffix(".dll"), exports_path)


def build_wheel() -> Path:
    """The target's headers precede the host's, so the host's Python version does not matter."""
    wheel_path = build_cross_wheel(
        BUILD_DIRECTORY,
        f".cp{VERSION_TAG}-win_amd64.pyd",
        {
            "include_dirs": PYTHON_DIRECTORY / "include",
            "library_dirs": PYTHON_DIRECTORY / "libs",
            "libraries": f"python{VERSION_TAG}",
        },
        CC=COMPILER,
        CFLAGS="-fwrapv -DMS_WIN64 -DNDEBUG",
        LDSHARED=f"{COMPILER} -shared -static-libgcc -s",
    )
    tags = [
        f"--python-tag=cp{VERSION_TAG}",
        f"--abi-tag=cp{VERSION_TAG}",
        "--platform-tag=win_amd64",
    ]
    run_command(sys.executable, "-m", "wheel", "tags", "--remove", *tags, wheel_path)
    return next(wheel_path.parent.iterdir())


def copy_tests() -> Path:
    """Return a copy of the checkout without src/, so that the tests use the installed wheel."""
    shutil.rmtree(directory := BUILD_DIRECTORY / "checkout", ignore_errors=True)
    ignore_bytecode = shutil.ignore_patterns("__pycache__")
    for name in ("tests", "docs", "examples", "scripts"):
        shutil.copytree(PROJECT_ROOT / name, directory / name, ignore=ignore_bytecode)
    for name in ("README.md", "CHANGELOG.md", "LICENSE", "pyproject.toml"):
        (PROJECT_ROOT / name).copy_into(directory)
    return directory


def run_command(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def run_in_wine(*command: str | Path, cwd: Path = PROJECT_ROOT) -> str:
    """Print and return the output. Pipes are the only host streams that Windows programs accept."""
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    # A randomized heap can overlap the fixed addresses that Wine needs to start a process.
    wine_command = ["setarch", "--addr-no-randomize", "wine", *command]
    process = subprocess.run(wine_command, cwd=cwd, env=WINE_ENVIRONMENT, **streams)
    print(output := process.stdout.decode(errors="replace"), end="", flush=True)
    if process.returncode:
        sys.exit(f"exit status {process.returncode} under wine: {' '.join(map(str, command))}")
    return output


if __name__ == "__main__":
    main(*sys.argv[1:])
