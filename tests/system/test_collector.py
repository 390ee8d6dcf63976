"""The collector under large process trees, and what outlasts it."""

import os
import signal
import struct
from pathlib import Path

import pytest
from recording import Recording, collector_of, each_mode, eventually, session_of, waiting
from test_heap import kinds, sum_of
from test_stress import IS_FULL

# Offsets in the layouts of format/raw.h.
IMAGE_PID = 12
HEAP_PAGE_BYTES = 32 * 1024


@pytest.fixture
def brood(compile_program):
    return compile_program("process/brood.c")


@pytest.mark.skipif(not IS_FULL, reason="takes a minute, and gigabytes of /dev/shm")
@each_mode
def test_more_processes_than_one_can_map(stint, brood, mode):
    command = [*mode, "--", brood, 70_000, "spawn"]
    result = stint("run", "-o", "run.stint", *command, input="", timeout=1200)
    run = Recording(stint, "run.stint", result)
    assert run.calls("in_child") == [70_000]
    assert "unfollowed_program" not in run.warnings


@pytest.mark.parametrize(
    "mode",
    [["--heap"], ["--timeline"], ["--keep-last=1s", "--save-when=in_child", "--slower-than=1h"]],
    ids=lambda mode: mode[0],
)
def test_ended_processes_are_not_kept_mapped(stint, brood, mode):
    with waiting(stint, *mode, "--", brood, "300", "fork"):
        maps = Path(f"/proc/{collector_of(stint)}/maps")
        eventually(lambda: maps.read_text().count(".raw\n") < 150)
    assert Recording(stint, "run.stint", None).calls("in_child") == [300]


def test_the_heap_logs_of_ended_processes_give_their_memory_back(stint, brood):
    def bytes_of_a_child():
        return min(image.stat().st_blocks * 512 for image in folder.glob("*.raw"))

    with waiting(stint, "--heap", "--", brood, "3", "fork"):
        folder = session_of(stint)
        eventually(lambda: bytes_of_a_child() < HEAP_PAGE_BYTES)
        eventually(lambda: len(list(folder.glob("heaps/[0-9]*"))) == 4)
    heap = stint.json("heap", "run.stint")
    assert sum_of(heap, "unfreed_bytes", "in_child") == 300
    assert sum_of(heap, "unfreed_bytes", "in_parent") == 14
    assert not kinds(heap)


def test_a_reused_process_id_is_not_taken_for_an_exec(stint, brood):
    with waiting(stint, "--", brood, "2", "spawn"):
        os.kill(collector_of(stint), signal.SIGKILL)
    folder = session_of(stint)
    _, first, second = sorted(folder.glob("*.raw"), key=lambda path: int(path.stem.split("-")[1]))
    with second.open("r+b") as image:
        image.seek(IMAGE_PID)
        image.write(struct.pack("<i", int(first.stem.split("-")[0])))
    run = Recording(stint, folder, None)
    assert run.calls("in_child") == [2]
    assert "unfollowed_program" not in run.warnings


def test_the_heap_can_be_read_while_the_collector_runs_and_after_it_is_killed(stint, brood):
    def has_all_so_far():
        if stint("heap", folder, status=None).returncode != 0:
            return False
        heap = stint.json("heap", folder)
        held = [sum_of(heap, "unfreed_bytes", name) for name in ("in_child", "in_parent")]
        return held == [300, 7] and "heap_incomplete" in kinds(heap)

    with waiting(stint, "--heap", "--", brood, "3", "fork"):
        folder = session_of(stint)
        eventually(has_all_so_far)
        os.kill(collector_of(stint), signal.SIGKILL)
    assert has_all_so_far()

    for checkpoint in folder.glob("heaps/[0-9]*"):
        checkpoint.write_bytes(checkpoint.read_bytes()[:-1])
    assert "heap_not_recorded" in Recording(stint, folder, None).warnings
