"""How processes start, multiply and end."""

import os
import re
import shutil
import signal
import subprocess
import time

import pytest
from recording import (
    MS,
    PROGRAMS,
    SHARED,
    Recording,
    collector_of,
    each_build_and_mode,
    each_compiler,
    each_compiler_and_mode,
    each_mode,
    eventually,
    record,
    session_of,
)

SEGV, ABRT, KILL = (128 + number for number in (signal.SIGSEGV, signal.SIGABRT, signal.SIGKILL))


@each_build_and_mode
@pytest.mark.parametrize(
    "how, status",
    [("exit", 3), ("_exit", 3), ("quick_exit", 3), ("abort", ABRT), ("null", SEGV), ("kill", KILL)],
)
def test_ending_inside_open_calls(stint, compile_program, build, mode, how, status):
    run = record(stint, compile_program("process/endings.c", build), how, mode=mode, status=status)
    assert run.open_paths() >= {"main", "main/second", "main/second/third", "worker"}
    assert run.lasted("third") > 19 * MS and run["tiny"]["calls"] > 0
    assert "unclosed_frame" in run.warnings
    assert ("cut_short" in run.warnings) == (status > 128)


@each_compiler
@each_mode
@pytest.mark.parametrize("how", ["abort handler", "null handler", "overflow handler", "overflow"])
def test_crashes(stint, compile_program, build, mode, how):
    program = compile_program("process/endings.c", build)
    run = record(stint, program, *how.split(), mode=mode, status=ABRT if "abort" in how else SEGV)
    assert ("handled" in run.result.stdout) == ("handler" in how)
    assert "main/second/third" + "/overflow" * ("overflow" in how) in run.open_paths()


def kill_the_whole_process_group(stint, command, mode=()):
    with subprocess.Popen(
        command,
        env={**os.environ, "STINT_OUTPUT": "killed.stint"},
        cwd=stint.folder,
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        try:
            assert process.stdout.readline() == b"ready\n"
            time.sleep(0.1)
            assert Recording(stint, "killed.stint", None).calls("third") == [1]  # Still running.
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    eventually((stint.folder / "killed.stint").exists)
    run = Recording(stint, "killed.stint", None)
    assert re.search("killed or|SIGKILL", run.warnings["cut_short"]["message"])
    run.check_sound(mode)
    assert "main/second/third" in run.open_paths()
    # Uncorrected, since timing every call of `tiny` can take most of that time.
    rows = stint.json("report", "killed.stint", "--uncorrected")["functions"]
    assert {row["name"]: row["total"] for row in rows}["third"] > 110 * MS
    return run


@each_compiler_and_mode
@pytest.mark.parametrize("state", ["busy", "idle"])
def test_sigkill_of_program_and_launcher(stint, compile_program, build, mode, state):
    program = compile_program("process/endings.c", build)
    command = [stint.path, "run", *mode, "--", program, state]
    run = kill_the_whole_process_group(stint, command, mode)
    # Without samples, nothing reads the CPU clock between the last hook and the endless wait.
    assert run.running("third") < 60 * MS or state == "busy" or "--time-all" in mode


@pytest.mark.parametrize("state", ["busy", "idle"])
def test_sigkill_of_a_program_without_launcher(stint, compile_program, state):
    run = kill_the_whole_process_group(stint, [compile_program("process/endings.c"), state])
    assert run.running("third") < 60 * MS or state == "busy"


@each_compiler_and_mode
def test_a_cut_file_gives_what_is_whole(stint, compile_program, build, mode):
    run = record(stint, compile_program("process/habits.c", build), mode=mode)
    whole = run.path.read_bytes()
    for length in [*range(0, len(whole), len(whole) // 12), len(whole) - 1]:
        (stint.folder / "cut.stint").write_bytes(whole[:length])
        result = stint("report", "cut.stint", status=None)
        assert result.returncode in (0, 2)
        assert "Warning" in result.stdout or result.stderr.startswith("stint: cut.stint: ")
    assert "before" in result.stdout


def test_signals_reach_the_program_through_the_launcher(stint, compile_program):
    command = [stint.path, "run", "-o", "out.stint", compile_program("process/endings.c"), "idle"]
    with subprocess.Popen(command, cwd=stint.folder, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert "SIGTERM" in Recording(stint, "out.stint", None).warnings["cut_short"]["message"]


@each_compiler
@each_mode
@pytest.mark.parametrize(
    "how", ["fork", "_Fork", "syscall", "clone", "vfork", "vfork-exit", "posix_spawn", "system"]
)
def test_children(stint, compile_program, build, mode, how):
    run = record(stint, compile_program("process/children.c", build), how, mode=mode)
    run.check_counts()
    assert "unfollowed_program" not in run.warnings
    assert not any("become_child/" in path for path in run.called_paths())
    processes = {thread["process"] for thread in run.report["threads"]}
    assert len(processes) == {"fork": 201, "vfork-exit": 1}.get(how, 11)


@each_compiler_and_mode
@pytest.mark.parametrize(
    "oddity", re.findall(r"  RUN\((\w+)\);", (PROGRAMS / "process/oddities.c").read_text())
)
def test_oddities(stint, compile_program, build, mode, oddity):
    plugin = compile_program("loading/plugin.c", build, *SHARED)
    run = record(stint, compile_program("process/oddities.c", build), oddity, plugin, mode=mode)
    run.check_counts()
    assert set(run.warnings) <= {"overhead_dominates", "unclosed_frame"}


def test_percent_p_gives_each_process_its_file(stint, compile_program):
    program = compile_program("process/children.c")
    environment = {**os.environ, "STINT_OUTPUT": "part.%p.stint"}
    subprocess.run([program, "_Fork"], env=environment, cwd=stint.folder, check=True)
    files = stint.folder.glob("part.*.stint")
    calls = sorted(Recording(stint, path, None)["tiny"]["calls"] for path in files)
    assert calls == [1000] * 10 + [200000]


def check_images(run, images):
    assert run.calls("constructor", "before", "at_exit", "destructor") == [images, images, 1, 1]
    run.check_warnings()


@each_build_and_mode
@pytest.mark.parametrize("how", ["close", "close_range"])
def test_closing_all_descriptors(stint, compile_program, build, mode, how):
    run = record(stint, compile_program("process/habits.c", build), how, mode=mode)
    check_images(run, 1)
    assert run.calls("after") == [2] and "holds 0 bytes" in run.result.stdout


@each_build_and_mode
def test_locking_all_memory(stint, compile_program, build, mode):
    if "--timeline" in mode and os.geteuid() != 0:
        pytest.skip("the ring counts against RLIMIT_MEMLOCK; see docs/limits.md")
    check_images(record(stint, compile_program("process/habits.c", build), "lock", mode=mode), 1)


@each_build_and_mode
@pytest.mark.parametrize("how, images", [("exec", 2), ("failed-exec", 1)])
def test_exec(stint, compile_program, build, mode, how, images):
    check_images(record(stint, compile_program("process/habits.c", build), how, mode=mode), images)


@each_compiler_and_mode
def test_exec_of_another_program_gives_each_its_names(stint, compile_program, build, mode):
    first = compile_program("process/habits.c", build)
    second = compile_program("builds/calls.c", build)
    run = record(stint, first, "exec-other", second, mode=mode)
    assert run.calls("before", "worker") == [1, 2]
    assert [run[name]["module"] for name in ("before", "worker")] == [str(first), str(second)]


@each_compiler_and_mode
def test_exec_with_an_empty_environment_is_noted(stint, compile_program, build, mode):
    run = record(stint, compile_program("process/habits.c", build), "bare-exec", mode=mode)
    assert run.calls("before") == [1]
    run.check_warnings("unfollowed_program")


@each_compiler_and_mode
def test_chdir_keeps_the_output_and_a_librarys_names(stint, compile_program, build, mode):
    shutil.copy(compile_program("loading/plugin.c", build, *SHARED), stint.folder / "near.so")
    run = record(stint, compile_program("process/wanderer.c", build), mode=mode)
    run.check_counts()
    run.check_warnings()


@each_compiler_and_mode
def test_static_constructors_and_destructors(stint, compile_program, build, mode):
    library = compile_program("process/bookends.cpp", build, *SHARED)
    program = compile_program("process/habits.c", build, "-Wl,--no-as-needed", library)
    run = record(stint, program, mode=mode)
    check_images(run, 1)
    assert run.calls("Global::Global", "early", "exit_handler", "Global::~Global") == [1] * 4
    assert run.calls("release", "late") == [2, 2]
    if "--heap" in mode:
        assert (run["early"]["allocated_bytes"], run.heap["leaked_bytes"]) == (1234, 0)


def test_a_librarys_constructor_has_a_whole_stack(stint, compile_program):
    library = compile_program("process/slow_start.c", "gcc -O2", *SHARED, cc=None)
    program = compile_program("process/habits.c", "gcc -O2", "-Wl,--no-as-needed", library)
    run = record(stint, program, mode=["--heap"])
    run.check_warnings()
    assert run["fill_table"]["total"] > 0
    stacks = [site["stack"] for site in run.heap["sites"] if site["allocated_bytes"] == 4321]
    assert stacks == [["fill_table"]]


@each_mode
def test_libc_called_before_the_runtime_starts(stint, compile_program, mode):
    program = compile_program("process/early.c", "gcc -O2", "-Wl,-z,now")
    assert record(stint, program, mode=mode).calls("answer") == [1]


@each_compiler_and_mode
def test_shell_scripts_and_make_give_one_file(stint, compile_program, build, mode):
    program = compile_program("process/habits.c", build)
    (stint.folder / "Makefile").write_text(f"all: a b c\na b c:\n\t{program} && {program}\n")
    run = record(stint, "sh", "-c", f"make -s -j2; exec {program}", mode=mode)
    assert run.calls("before") == [7] and "unfollowed_program" not in run.warnings


@pytest.fixture
def daemon(stint, compile_program, build, mode):
    """The process id of a daemon that `stint run` has left behind. It ends once `gate` exists."""
    command = [compile_program("process/habits.c", build), "daemon", "gate"]
    environment = {**os.environ, "STINT_TMPDIR": str(stint.folder)}
    stint("run", "-o", "out.stint", *mode, "--", *command, env=environment)
    assert Recording(stint, "out.stint", None).calls("before", "destructor") == [1, 0]
    file = stint.folder / "pid"
    return int(eventually(lambda: file.exists() and file.read_text()))


def final_recording(stint, mode):
    eventually(lambda: not list(stint.folder.glob("stint-*/session")))
    run = Recording(stint, "out.stint", None)
    run.check_sound(mode)
    return run


@each_compiler_and_mode
def test_a_daemon_adds_to_the_file_when_it_ends(stint, daemon, mode):
    (stint.folder / "gate").touch()
    assert final_recording(stint, mode).calls("before", "daemon_work", "destructor") == [1, 1, 1]


@each_compiler_and_mode
def test_a_daemon_and_its_collector_get_sigterm(stint, daemon, mode):
    for process in (collector_of(stint), daemon):
        os.kill(process, signal.SIGTERM)
    run = final_recording(stint, mode)
    assert run.calls("daemon_work") == [1] and "unclosed_frame" in run.warnings


@each_compiler_and_mode
def test_a_daemon_outlives_its_collector(stint, daemon):
    os.kill(collector_of(stint), signal.SIGKILL)
    (stint.folder / "gate").touch()
    eventually(lambda: not (stint.folder / "gate").exists())
    assert Recording(stint, session_of(stint), None).calls("daemon_work") == [1]


@each_build_and_mode
def test_a_hostile_sandbox_ends_the_recording(stint, compile_program, build, mode):
    run = record(stint, compile_program("process/sandbox.c", build), "hostile", mode=mode)
    assert run.calls("before") == [1] and "sandboxed" in run.warnings


@each_build_and_mode
def test_a_sandbox_that_refuses_writable_code(stint, compile_program, build, mode):
    run = record(stint, compile_program("process/sandbox.c", build), "mild", mode=mode)
    assert run.calls("tiny") == [2_000_000] and "sandboxed" not in run.warnings
