"""How processes start, multiply and end."""

import os
import signal
import subprocess
import time

import pytest
from recording import MS, Recording, each_build, each_compiler, each_mode, record

SEGV, ABRT, KILL = (128 + number for number in (signal.SIGSEGV, signal.SIGABRT, signal.SIGKILL))


def open_paths(run):
    return {path for path, node in run.paths().items() if node["open_calls"]}


@each_build
@pytest.mark.parametrize(
    "how, status",
    [("exit", 3), ("_exit", 3), ("quick_exit", 3), ("abort", ABRT), ("null", SEGV), ("kill", KILL)],
)
def test_ending_inside_open_calls(stint, compile_program, build, how, status):
    run = record(stint, compile_program("process/endings.c", build), how, status=status)
    assert open_paths(run) >= {"main", "main/second", "main/second/third", "worker"}
    assert run["third"]["total"] > 19 * MS and run["tiny"]["calls"] > 0
    assert "unclosed_frame" in run.warnings
    assert ("cut_short" in run.warnings) == (status > 128)


@each_compiler
@each_mode
@pytest.mark.parametrize("how, status", [("abort", ABRT), ("null", SEGV), ("overflow", SEGV)])
@pytest.mark.parametrize("handler", [[], ["handler"]], ids=["default", "handler"])
def test_crashes(stint, compile_program, build, mode, how, status, handler):
    program = compile_program("process/endings.c", build)
    run = record(stint, program, how, *handler, mode=mode, status=status)
    assert ("handled" in run.result.stdout) == bool(handler)
    assert "main/second/third" + "/overflow" * (how == "overflow") in open_paths(run)


@pytest.mark.parametrize("state", ["busy", "idle"])
@pytest.mark.parametrize("launcher", [True, False], ids=["launcher", "alone"])
def test_killing_the_whole_process_group(stint, compile_program, state, launcher):
    command = [compile_program("process/endings.c"), state]
    with subprocess.Popen(
        [stint.path, "run", "--", *command] if launcher else command,
        env={**os.environ, "STINT_OUTPUT": "killed.stint"},
        cwd=stint.folder,
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        assert process.stdout.readline() == b"ready\n"
        time.sleep(0.1)
        assert Recording(stint, "killed.stint", None).calls("third") == [1]  # Still running.
        os.killpg(process.pid, signal.SIGKILL)
    time.sleep(0.05)
    run = Recording(stint, "killed.stint", None)
    assert "main/second/third" in open_paths(run) and "cut_short" in run.warnings
    assert run["third"]["total"] > 110 * MS
    assert (run.running("third") < 60 * MS) or state == "busy"


def test_signals_reach_the_program_through_the_launcher(stint, compile_program):
    command = [stint.path, "run", "-o", "out.stint", compile_program("process/endings.c"), "idle"]
    with subprocess.Popen(command, cwd=stint.folder, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert "SIGTERM" in Recording(stint, "out.stint", None).warnings["cut_short"]["message"]


@each_compiler
@each_mode
@pytest.mark.parametrize("how", ["fork", "_Fork", "syscall", "clone", "vfork", "posix_spawn"])
def test_children(stint, compile_program, build, mode, how):
    run = record(stint, compile_program("process/children.c", build), how, mode=mode)
    run.check_counts()
    assert "unfollowed_program" not in run.warnings
    assert not any("become_child/" in path for path in run.called_paths())


def test_percent_p_gives_each_process_its_file(stint, compile_program):
    program = compile_program("process/children.c")
    environment = {**os.environ, "STINT_OUTPUT": "part.%p.stint"}
    subprocess.run([program, "_Fork"], env=environment, cwd=stint.folder, check=True)
    files = stint.folder.glob("part.*.stint")
    calls = sorted(Recording(stint, path, None)["tiny"]["calls"] for path in files)
    assert calls == [1000] * 10 + [200000]


@each_build
@pytest.mark.parametrize(
    "habit, images", [("close", 1), ("chdir", 1), ("lock", 1), ("failed-exec", 1), ("exec", 2)]
)
def test_habits(stint, compile_program, build, habit, images):
    run = record(stint, compile_program("process/habits.c", build), habit)
    assert run.calls("constructor", "before", "at_exit", "destructor") == [images, images, 1, 1]
    assert set(run.warnings) <= {"overhead_dominates"}


@each_mode
def test_libc_called_before_the_runtime_starts(stint, compile_program, mode):
    program = compile_program("process/early.c", "gcc -O2", "-Wl,-z,now")
    assert record(stint, program, mode=mode).calls("answer") == [1]


def test_a_program_that_cannot_be_followed_is_noted(stint, compile_program):
    run = record(stint, compile_program("process/habits.c"), "bare-exec")
    assert run.calls("before") == [1] and "unfollowed_program" in run.warnings


def test_shell_scripts_and_make_give_one_file(stint, compile_program):
    program = compile_program("process/habits.c")
    (stint.folder / "Makefile").write_text(f"all: a b c\na b c:\n\t{program} && {program}\n")
    run = record(stint, "sh", "-c", f"make -s -j2; exec {program}")
    assert run.calls("before") == [7] and "unfollowed_program" not in run.warnings


def test_a_daemon_adds_to_the_file_when_it_ends(stint, compile_program):
    gate = stint.folder / "gate"
    stint("run", "-o", "out.stint", "--", compile_program("process/habits.c"), "daemon", gate)
    assert Recording(stint, "out.stint", None).calls("before", "destructor") == [1, 0]
    gate.touch()
    deadline = time.monotonic() + 60
    while (run := Recording(stint, "out.stint", None)).calls("destructor") == [0]:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert run.calls("before", "daemon_work") == [1, 1]


@each_build
def test_a_sandbox_ends_the_recording_only_if_it_must(stint, compile_program, build):
    program = compile_program("process/sandbox.c", build)
    hostile = record(stint, program, "hostile")
    assert hostile.calls("before") == [1] and "sandboxed" in hostile.warnings
    mild = record(stint, program, "mild")
    assert mild.calls("tiny") == [20_000_000] and "sandboxed" not in mild.warnings
