"""Recordings from each released format version still open whole. Never remake those in released/.

They are runs of programs/scopes/macros.c with 2,000 tiny scopes; the .stint files were made with
--heap and --timeline.
"""

import subprocess
from pathlib import Path

import pytest
from recording import Recording

RELEASED = Path(__file__).parent / "released"


def check_scopes(run):
    assert run.calls("all", "request 0", "tiny", "latency") == [1, 3, 2000, 20]
    assert [(mark["name"], mark["count"]) for mark in run.report["marks"]] == [("round", 6)]
    assert run["all"]["total"] > run["latency"]["total"] > 50_000_000
    assert not {"damaged_file", "damaged_chunk", "cut_file"} & set(run.warnings)


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.stint")), ids=lambda path: path.name)
def test_finished(stint, path):
    run = Recording(stint, path, None)
    check_scopes(run)
    assert run.calls("main", "numbered") == [1, 6]
    assert stint.json("heap", path)["allocated_bytes"] == 4096
    assert "request 1" in stint("replay", path).stdout


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.raw.tar.xz")), ids=lambda path: path.name)
def test_raw(stint, path):
    subprocess.run(["tar", "xf", path], cwd=stint.folder, check=True)
    check_scopes(Recording(stint, stint.folder, None))
