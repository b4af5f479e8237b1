"""Compile the hot loops. Without a C compiler the install succeeds, and they run as Python."""

import gc
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

SOURCE_DIRECTORY = Path("src")
# Holds one copy of Cython's memoryview support for all modules.
SHARED_UTILITY_MODULE = "lifecodec._cyutility"
# For Microsoft's compiler, setuptools already passes the highest optimization level.
COMPILER_FLAGS = [] if os.name == "nt" else ["-O3", "-g0", "-w"]
CYTHON_DIRECTIVES = {
    "language_level": 3,
    "auto_pickle": False,
    "binding": False,
    "emit_code_comments": False,
}


class AtomicBuildExt(build_ext):
    """Build all extensions or none, because they call each other's C functions."""

    def run(self) -> None:
        inplace = self.inplace
        self.remove_stale_extensions(Path(self.build_lib))
        if inplace:
            self.remove_stale_extensions(SOURCE_DIRECTORY)
        try:
            super().run()
        except (BaseError, CCompilerError) as error:
            for self.inplace in (False, inplace):
                for extension in self.extensions:
                    Path(self.get_ext_fullpath(extension.name)).unlink(missing_ok=True)
            self.extensions = []
            self.warn(f"compilation failed, so lifecodec will run interpreted: {error}")

    def build_extensions(self) -> None:
        self.check_compiler()
        gc.disable()  # garbage collection takes a quarter of Cython's time, and frees little
        c_extensions = cythonize(
            self.extensions,
            build_dir="build/cython",
            include_path=[str(SOURCE_DIRECTORY)],
            shared_utility_qualified_name=SHARED_UTILITY_MODULE,
            compiler_directives=CYTHON_DIRECTIVES,
            nthreads=os.cpu_count(),
            quiet=True,
        )
        c_sources = {extension.name: extension.sources for extension in c_extensions}
        for extension in self.extensions:
            extension.sources = c_sources[extension.name]
        super().build_extensions()

    def remove_stale_extensions(self, directory: Path) -> None:
        """Delete the extensions that this build does not produce: they would shadow the source."""
        expected_paths = {directory / self.get_ext_filename(ext.name) for ext in self.extensions}
        suffix = min(expected_paths).name.partition(".")[2]
        for path in set(directory.glob(f"lifecodec/**/*.{suffix}")) - expected_paths:
            path.unlink()

    def check_compiler(self) -> None:
        """Raise if the compiler or Python.h is missing, before the slow generation of C."""
        with TemporaryDirectory() as directory:
            probe_path = Path(directory, "probe.c")
            probe_path.write_text("#include <Python.h>\n")
            self.compiler.compile([str(probe_path)], output_dir=directory)


def find_extensions() -> list[Extension]:
    """Return an extension for the shared utility module and for each module that imports cython."""
    sources = {SHARED_UTILITY_MODULE: "build/cython/_cyutility.c"} | {
        ".".join(path.with_suffix("").parts[1:]): path.as_posix()
        for path in sorted(SOURCE_DIRECTORY.rglob("*.py"))
        if "import cython" in path.read_text("utf-8").splitlines()
    }
    return [
        Extension(name, [source], extra_compile_args=COMPILER_FLAGS)
        for name, source in sources.items()
    ]


if __name__ == "__main__":  # Cython's worker processes may import this file
    setup(
        ext_modules=find_extensions(),
        cmdclass={"build_ext": AtomicBuildExt},
        options={"build_ext": {"parallel": os.cpu_count()}},
    )
