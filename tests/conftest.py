import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parent.parent

# A stale extension module shadows its edited source, so rebuild before importing lifecodec.
# Without setup.py, the tests run against the installed package.
if (ROOT / "setup.py").exists():
    build_command = [sys.executable, "setup.py", "-q", "build_ext", "--inplace"]
    subprocess.run(build_command, cwd=ROOT, check=True)

from support import COMPILED, NO_CORPUS  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=100 if COMPILED else 3,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_report_header():
    return f"lifecodec: {'compiled' if COMPILED else 'interpreted'}"


def _fail_if_skipped(report):
    """`.ci/run` installs every test dependency except the corpus, which is not redistributable."""
    if report.skipped and os.environ.get("LIFECODEC_NO_SKIPS"):
        reason = report.longrepr[2]
        if NO_CORPUS not in reason:
            report.outcome, report.longrepr = "failed", f"LIFECODEC_NO_SKIPS is set. {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))
