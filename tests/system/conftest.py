"""Fixtures for tests that drive stint as its users do. STINT names the binary under test."""

import json
import os
import subprocess
from pathlib import Path

import pytest

pytest.register_assert_rewrite("recording")
from recording import Builder  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]


class Stint:
    """Runs stint in one test's scratch folder."""

    path = Path(os.environ.get("STINT", ROOT / "build/bin/stint")).resolve()

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *args, status=0, text=True, timeout=120, **options):
        """Returns the finished process. `status=None` accepts any exit status."""
        result = subprocess.run(
            [self.path, *map(str, args)],
            cwd=self.folder,
            capture_output=True,
            text=text,
            timeout=timeout,
            **options,
        )
        assert status in (None, result.returncode), result.stderr
        return result

    def json(self, *args):
        return json.loads(self(*args, "--format", "json").stdout)


@pytest.fixture
def stint(tmp_path):
    return Stint(tmp_path)


@pytest.fixture(scope="session")
def compile_program(tmp_path_factory):
    folder = tmp_path_factory.getbasetemp()
    shared_by_workers = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    return Builder(Stint.path, shared_by_workers / "programs")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Sanitizers check the tool and not the runtime, so one build of each program is enough."""
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if parameters.get("build", "gcc -O2") != "gcc -O2":
            item.add_marker(pytest.mark.unsanitized)
