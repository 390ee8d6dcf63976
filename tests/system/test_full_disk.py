"""A recorder that has no room, or whose collector is stalled, loses data and says so."""

import resource
import subprocess

import pytest
from recording import (
    Recording,
    each_compiler,
    each_compiler_and_mode,
    record,
    run_with_mount,
    session_of,
    stalled_collector,
    waiting,
)

LOSSES = {"out_of_space", "unrecorded_thread", "lost_events", "heap_log_stopped"}


@pytest.fixture
def program(compile_program, build):
    return compile_program("process/hungry.c", build)


def check_losses_are_counted(run, mode):
    run.check_sound(mode)
    losses = LOSSES & set(run.warnings)
    assert all(run.warnings[kind]["count"] > 0 for kind in losses)
    if not losses & {"out_of_space", "unrecorded_thread"}:
        run.check_counts()
    return losses


@each_compiler_and_mode
def test_a_file_size_limit(stint, program, mode):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))

    assert check_losses_are_counted(record(stint, program, mode=mode, preexec_fn=limit), mode)


@each_compiler_and_mode
def test_full_shared_memory(stint, program, mode):
    mount = "mount -t tmpfs -o size=1m none /dev/shm"
    result = run_with_mount(stint, mount, "run", "-q", "-o", "out.stint", *mode, program)
    assert result.returncode == 0, result.stderr
    assert check_losses_are_counted(Recording(stint, "out.stint", result), mode)


@each_compiler_and_mode
def test_a_full_disk_leaves_the_raw_recording(stint, program, mode, monkeypatch):
    monkeypatch.setenv("STINT_TMPDIR", str(stint.folder))
    mount = "mkdir full && mount -t tmpfs -o size=4k none full && echo > full/filler"
    result = run_with_mount(stint, mount, "run", "-q", "-o", "full/out.stint", *mode, program)
    raw = session_of(stint)
    (message,) = result.stderr.splitlines()
    assert result.returncode == 125 and "No space left" in message and str(raw) in message
    Recording(stint, raw, result).check_counts()


@each_compiler
def test_a_small_disk_costs_only_events(stint, compile_program, build):
    mode = ["--timeline", "--time-all"]
    mount = "mkdir small && mount -t tmpfs -o size=16k none small"
    program = compile_program("control/recursion.c", build)
    command = ["run", "-q", "-o", "small/out.stint", *mode, program]
    result = run_with_mount(stint, mount, *command, afterwards="cp small/out.stint .")
    assert result.returncode == 0, result.stderr
    run = Recording(stint, "out.stint", result)
    assert check_losses_are_counted(run, mode) == {"lost_events"}


@each_compiler_and_mode
def test_a_stalled_collector(stint, program, mode):
    with waiting(stint, *mode, "--", program, "wait") as launcher, stalled_collector(stint):
        print(file=launcher.stdin, flush=True)
        output = launcher.stdout.readline()  # Written as the program ends.
    assert launcher.returncode == 0
    result = subprocess.CompletedProcess(launcher.args, 0, output)
    check_losses_are_counted(Recording(stint, "run.stint", result), mode)
