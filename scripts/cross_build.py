"""Build a wheel for another platform, through the same setup.py that users run."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

PROJECT_ROOT = Path(__file__).resolve().parent.parent


def build_cross_wheel(
    build_directory: Path,
    extension_suffix: str,
    build_ext_options: dict[str, str | Path],
    **environment: str,
) -> Path:
    """Return the wheel, which still has the host's tags. `build_directory` caches the modules."""
    library_directory, wheel_directory = build_directory / "lib", build_directory / "wheel"
    # setup.py removes stale extensions, but setuptools would package stale copies of other files.
    for path in library_directory.glob("lifecodec/**/*.*"):
        if not path.name.endswith(extension_suffix):
            path.unlink()
    shutil.rmtree(wheel_directory, ignore_errors=True)
    build_directory.mkdir(parents=True, exist_ok=True)
    config_lines = ["[build]", f"build_base={build_directory}", f"build_lib={library_directory}"]
    config_lines += ["[build_ext]", *(f"{key}={value}" for key, value in build_ext_options.items())]
    config_path = build_directory / "setup.cfg"
    config_path.write_text("\n".join(config_lines))
    environment.update(DIST_EXTRA_CONFIG=str(config_path), SETUPTOOLS_EXT_SUFFIX=extension_suffix)
    pip_options = ["-v", "--no-deps", "--no-build-isolation", f"--wheel-dir={wheel_directory}"]
    process = subprocess.run(
        [sys.executable, "-m", "pip", "wheel", *pip_options, PROJECT_ROOT],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    # After a compiler error, setup.py still produces a wheel, without extensions.
    for wheel_path in wheel_directory.glob("*.whl"):
        if zipfile.Path(wheel_path, f"lifecodec/shapes/runs{extension_suffix}").exists():
            return wheel_path
    sys.exit(f"{process.stdout}\ncompilation with CC={environment['CC']} failed")
