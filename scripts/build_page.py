"""Build the web page into web/dist. `web/build.sh` installs the tools and runs this module."""

import ast
import hashlib
import importlib.util
import json
import marshal
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tomllib
import zipfile
from io import BytesIO
from pathlib import Path

from scripts.cross_build import PROJECT_ROOT, build_cross_wheel
from scripts.lazy_imports import rewrite_lazy_imports
from scripts.page_examples import render_example_cards

WEB_DIRECTORY = PROJECT_ROOT / "web"
DIST_DIRECTORY = WEB_DIRECTORY / "dist"
BUILD_DIRECTORY = PROJECT_ROOT / "build" / "web"
PYODIDE_DIRECTORY = WEB_DIRECTORY / "node_modules" / "pyodide"
RUNTIME_FILE_NAMES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm")
# The dependencies that reading needs. pyproject.toml has their versions.
DEPENDENCY_NAMES = ("ftfy", "xopen")
# Standard library modules that the page never imports, and the parts of lifecodec it does not use.
EXCLUDED_PATH_REGEX = re.compile(
    r"(_pyrepl|ctypes|dbm|email|http|multiprocessing|sqlite3|tomllib|unittest|wsgiref|xml|xmlrpc)/"
    r"|(_pydatetime|_pydecimal|_pyio|argparse|bdb|configparser|difflib|doctest|ftplib|imaplib"
    r"|mailbox|modulefinder|optparse|pdb|pickletools|plistlib|poplib|pstats|pydoc|smtplib"
    r"|socketserver|statistics|trace|uuid|wave)\.py"
    r"|importlib/(metadata|resources)/|logging/(config|handlers)|urllib/(request|robotparser)"
    r"|lifecodec/(cli/|golly/|shapes/numpy_conversion\.)|bin/|.*\.pxd"
    r"|[^/]*\.dist-info/(?!.*LICENSE)"
)

type FileContents = dict[str, bytes]


def main() -> None:
    standard_library = read_zip(PYODIDE_DIRECTORY / "python_stdlib.zip")
    package_files = build_package(standard_library) | download_dependencies()
    package_files |= read_directory(WEB_DIRECTORY / "page", prefix="page/")

    shutil.rmtree(DIST_DIRECTORY, ignore_errors=True)
    asset_directory = DIST_DIRECTORY / "assets"
    asset_directory.mkdir(parents=True)
    write_zip(asset_directory / "python.zip", compile_bytecode(standard_library))
    write_tar(asset_directory / "lifecodec.tar.zst", compile_bytecode(package_files))
    for name in RUNTIME_FILE_NAMES:
        (PYODIDE_DIRECTORY / name).copy_into(asset_directory)
    lock_data = json.loads((PYODIDE_DIRECTORY / "pyodide-lock.json").read_bytes())
    (asset_directory / "pyodide-lock.json").write_text(json.dumps(lock_data | {"packages": {}}))
    size = sum(path.stat().st_size for path in asset_directory.iterdir() if path.suffix != ".mjs")
    run_esbuild(asset_directory, "main.ts", "style.css", "workers/python.ts", DOWNLOAD_BYTES=size)
    (WEB_DIRECTORY / "src" / "icon.svg").copy_into(asset_directory)

    html = (WEB_DIRECTORY / "src" / "index.html").read_text("utf-8")
    html = html.replace("<!-- examples -->", render_example_cards())
    # Naming the directory by its content hash prevents a cache from mixing two versions.
    assets = read_directory(asset_directory)
    digest = hashlib.sha256(html.encode() + b"".join(assets.values())).hexdigest()[:12]
    asset_directory.rename(DIST_DIRECTORY / digest)
    (DIST_DIRECTORY / "index.html").write_text(html.replace('"assets/', f'"{digest}/'), "utf-8")
    asset_paths = [f"{digest}/{name}" for name in assets]
    run_esbuild(DIST_DIRECTORY, "workers/offline.ts", ASSET_PATHS=asset_paths)
    print(f"built {DIST_DIRECTORY.relative_to(PROJECT_ROOT)}")


def build_package(standard_library: FileContents) -> FileContents:
    """Compile lifecodec against this Python's headers, with Pyodide's values in `pyconfig.h`."""
    namespace: dict[str, dict[str, str]] = {}
    exec(standard_library["_sysconfigdata__emscripten_wasm32-emscripten.py"], namespace)
    config_vars = namespace["build_time_vars"]
    if (version := sysconfig.get_python_version()) != config_vars["VERSION"]:
        sys.exit(f"expected Python {config_vars['VERSION']}, got {version}; run web/build.sh")
    include_directory = BUILD_DIRECTORY / "include"
    shutil.copytree(sysconfig.get_path("include"), include_directory, dirs_exist_ok=True)
    header_path = include_directory / "pyconfig.h"
    macros = re.findall(r"#\s*(?:define|undef) ([A-Za-z]\w+)", header_path.read_text())
    definitions = {name: config_vars[name] for name in macros if config_vars.get(name)}
    header_path.write_text("".join(f"#define {name} {definitions[name]}\n" for name in definitions))
    emcc_command = shlex.join([sys.executable, f"{sys.prefix}/bin/emcc"])
    wheel_path = build_cross_wheel(
        BUILD_DIRECTORY,
        config_vars["EXT_SUFFIX"],
        {"include_dirs": include_directory},
        CC=emcc_command,
        CFLAGS="-fno-strict-overflow -fvisibility=hidden -DNDEBUG",
        # No -O: conda-forge's binaryen lacks an option that an optimized link passes.
        LDSHARED=f"{emcc_command} -sSIDE_MODULE -sWASM_BIGINT",
    )
    files = read_zip(wheel_path)
    compiled_sources = {name.partition(".")[0] + ".py" for name in files if name.endswith(".so")}
    return {name: data for name, data in files.items() if name not in compiled_sources}


def download_dependencies() -> FileContents:
    project = tomllib.loads((PROJECT_ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    requirements = [line for line in project["dependencies"] if line.startswith(DEPENDENCY_NAMES)]
    directory = BUILD_DIRECTORY / "dependencies"
    shutil.rmtree(directory, ignore_errors=True)
    options = ["-q", "--no-deps", f"--target={directory}"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, *requirements], check=True)
    files = read_directory(directory)
    # ftfy needs wcwidth only for terminal output, so a lazy import keeps it out of the download.
    files["ftfy/formatting.py"] += b'\n__lazy_modules__ = ["wcwidth"]\n'
    return files


def read_zip(path: Path) -> FileContents:
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name[-1] != "/"}


def read_directory(directory: Path, prefix: str = "") -> FileContents:
    return {
        prefix + path.relative_to(directory).as_posix(): path.read_bytes()
        for path in sorted(directory.rglob("*"))
        if path.is_file() and path.suffix != ".pyc"
    }


def compile_bytecode(files: FileContents) -> FileContents:
    """Drop the excluded files, and precompile the sources: compiling would dominate start-up."""
    output_files = {}
    for name, data in files.items():
        if EXCLUDED_PATH_REGEX.match(name):
            continue
        if name.endswith(".py"):
            tree = rewrite_lazy_imports(data, name)
            # Column numbers for tracebacks would be a quarter of the compressed bytecode.
            for node in ast.walk(tree):
                if hasattr(node, "col_offset"):
                    vars(node).update(col_offset=-1, end_col_offset=-1)
            code = compile(tree, name, "exec", dont_inherit=True, optimize=2)
            name, data = f"{name}c", importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(code)
        output_files[name] = data
    return output_files


def write_zip(path: Path, files: FileContents) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 9)


def write_tar(path: Path, files: FileContents) -> None:
    """Unlike a zip, a solid archive stores the code that the extensions share only once."""
    with tarfile.open(path, "w:zst", level=19) as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, BytesIO(data))


def run_esbuild(output_directory: Path, *entry_points: str, **constants: object) -> None:
    command = [WEB_DIRECTORY / "node_modules" / ".bin" / "esbuild", *entry_points]
    command += ["--bundle", "--minify", "--format=esm", "--target=es2022", "--entry-names=[name]"]
    command += [f"--outdir={output_directory}", "--log-level=warning"]
    command += [f"--define:{name}={json.dumps(value)}" for name, value in constants.items()]
    subprocess.run(command, cwd=WEB_DIRECTORY / "src", check=True)


if __name__ == "__main__":
    main()
