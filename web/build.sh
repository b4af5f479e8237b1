#!/usr/bin/env bash
# Build the page into web/dist. Requires Node.js 26, and micromamba to install Emscripten and Python.
set -euo pipefail
cd "$(dirname "$0")/.."

npm install --loglevel=error --prefix web

tool_directory="$PWD/build/tools/web"
if [ ! -x "$tool_directory/bin/emcc" ]; then
  command -v micromamba >/dev/null || { echo "web/build.sh needs micromamba on PATH" >&2; exit 1; }
  # Python is Pyodide's version, for its headers and bytecode. Emscripten is conda-forge's latest.
  micromamba create -q -y -p "$tool_directory" --override-channels -c conda-forge \
    emscripten=4.0.9 python=3.14.2 pip
fi
python="$tool_directory/bin/python"
export PIP_ROOT_USER_ACTION=ignore
"$python" -m pip install -qU pip setuptools Cython
# Rendering the examples imports lifecodec, and Python 3.14 loads its lazy dependencies eagerly.
"$python" -m pip install -q --no-build-isolation --only-deps .
PYTHONPATH=src:web "$python" -m scripts.build_page
