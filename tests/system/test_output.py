"""Where output goes, and the requests that are refused before any is written."""

import subprocess
from pathlib import Path

import pytest
from traces import write

STACKS = "main;a 10\n"
RELEASED = Path(__file__).parent / "released"


@pytest.mark.parametrize("command", ["merge", "report", "export --format pprof"])
def test_the_file_behind_standard_input_is_not_replaced(stint, command):
    path = write(stint, STACKS)
    with path.open() as file:
        result = stint(*command.split(), "-", "-o", "input", stdin=file, status=2)
    assert "its own input" in result.stderr and path.read_text() == STACKS


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/stderr", "/dev/fd/1"])
def test_a_named_descriptor_is_written_where_it_stands(stint, name):
    log = write(stint, "earlier\n", "log")
    command = [stint.path, "export", write(stint, STACKS), "--format", "folded", "-o", name]
    with log.open("a") as file:
        subprocess.run(command, stdout=file, stderr=file, check=True)
    assert log.read_text() == "earlier\n" + STACKS


def test_a_dangling_link_is_followed(stint):
    link = stint.folder / "link"
    link.symlink_to("target")
    stint("export", write(stint, STACKS), "--format", "folded", "-o", "link")
    assert link.is_symlink() and (stint.folder / "target").read_text() == STACKS


@pytest.mark.parametrize(
    "call, message",
    [
        ("heap --svg ./out -o out", "a file each"),
        ("heap --events -o events.json", "its own text format"),
        ("report --slowest --waiting", "--waiting"),
        ("report --slowest --share-of main", "--share-of"),
        ("export --format pprof --heap --to 1ms", "only for the whole run"),
        ("diff other --fail-above 2 --measure allocations --to 1ms", "only for the whole run"),
    ],
)
def test_what_would_be_lost_or_ignored_is_refused(stint, call, message):
    command, *options = call.split()
    assert message in stint(command, RELEASED / "1.stint", *options, status=2).stderr


def test_a_raw_folder_gets_the_checks_of_a_file(stint):
    subprocess.run(["tar", "xf", RELEASED / "1.raw.tar.xz"], cwd=stint.folder, check=True)
    assert "coreprof files alone" in stint("report", ".", "--only-events", "4", status=2).stderr
