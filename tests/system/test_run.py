"""stint run as a command, and recording without it."""

import os
import shutil
import stat
import subprocess
import sys

import pytest
from recording import PROGRAMS, Recording, each_compiler, raw_copy_of, record


@pytest.fixture
def program(compile_program):
    return compile_program("process/habits.c")


def run_alone(stint, program, **variables):
    environment = {"PATH": "/usr/bin:/bin", **variables}
    return subprocess.run(
        [program], env=environment, cwd=stint.folder, capture_output=True, text=True, check=True
    )


def files(stint):
    return sorted(path.name for path in stint.folder.iterdir())


def test_each_run_gets_a_new_file_and_a_summary(stint, program):
    results = [stint("run", "--", program) for _ in range(2)]
    assert files(stint) == ["habits.2.stint", "habits.stint"]
    assert results[1].stdout == "" and "before" in results[1].stderr


def test_input_output_and_status_are_the_programs(stint):
    result = stint(
        "run", "sh", "-c", "cat; ls -A; ls /proc/self/fd; exit 7", input="in\n", status=7
    )
    assert result.stdout == "in\n0\n1\n2\n3\n"


@pytest.mark.parametrize("command, status", [("./missing", 127), ("/etc/passwd", 126)])
def test_a_failed_run_keeps_the_earlier_recording(stint, command, status):
    (stint.folder / "data").write_text("earlier")
    result = stint("run", "-o", "data", "--", command, status=status)
    assert result.stderr.count("\n") == 1 and command in result.stderr
    assert files(stint) == ["data"] and (stint.folder / "data").read_text() == "earlier"


@pytest.mark.parametrize("output", ["missing/out.stint", "."])
def test_an_unwritable_output_is_refused_before_the_program_runs(stint, output):
    result = stint("run", "-o", output, "--", "touch", "ran", status=125)
    assert result.stderr.count("\n") == 1 and output in result.stderr
    assert files(stint) == []


def test_unprofiled_it_writes_nothing(stint, program):
    assert run_alone(stint, program).stderr == ""
    assert files(stint) == []


def test_stint_output_needs_no_launcher(stint, program):
    assert run_alone(stint, program, STINT_OUTPUT="out.stint", STINT_CLOCK="cpu").stderr == ""
    assert files(stint) == ["out.stint"]
    run = Recording(stint, "out.stint", None)
    assert run.calls("constructor", "destructor") == [1, 1] and run.report["clock"] == "cpu"


def test_stint_report_prints_at_exit(stint, program):
    assert "destructor" in run_alone(stint, program, STINT_REPORT="stderr").stderr
    assert files(stint) == []


def test_the_program_runs_even_if_it_cannot_be_recorded(stint, program):
    assert "missing/out" in run_alone(stint, program, STINT_OUTPUT="missing/out").stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="needs to give a file away")
def test_a_setuid_program_ignores_the_environment(stint, program):
    copy = shutil.copy(program, stint.folder / "setuid")
    shutil.chown(copy, "nobody")
    copy.chmod(0o4755)
    assert run_alone(stint, copy, STINT_OUTPUT="out.stint", STINT_REPORT="stderr").stderr == ""
    assert "setuid" in stint("run", "--", copy).stderr
    assert files(stint) == ["setuid"]


def test_live_data_is_private_and_removed(stint):
    live = stint.folder / "live"
    live.mkdir()
    script = 'stat -c %a "$STINT_SESSION" "$STINT_SESSION"/*.raw "$STINT_SESSION"/session'
    environment = {**os.environ, "STINT_TMPDIR": str(live)}
    modes = stint("run", "sh", "-c", script, env=environment, umask=0).stdout.split()
    assert modes and not any(int(mode, 8) & (stat.S_IRWXG | stat.S_IRWXO) for mode in modes)
    assert not list(live.iterdir())


@pytest.fixture
def raw_recording(stint, program):
    return raw_copy_of(stint, program)


def test_a_raw_recording_opens(stint, raw_recording):
    run = Recording(stint, raw_recording, None)
    assert run.calls("before") == [1] and "cut_short" in run.warnings


def test_a_cut_raw_recording_gives_what_is_whole(stint, raw_recording):
    for length in (270_000, 262_000, 3000, 1100):
        for image in raw_recording.glob("*.raw"):
            os.truncate(image, length)
        stint("report", raw_recording)
    assert "damaged_file" in Recording(stint, raw_recording, None).warnings
    os.truncate(raw_recording / "session", 10)
    assert "session: offset 0" in stint("report", raw_recording, status=2).stderr


@pytest.mark.unsanitized
def test_calibrate(stint):
    labels = [line[:12].strip() for line in stint("calibrate").stdout.splitlines()]
    assert labels == ["Clock", "Resolution", "One reading", "Outliers", "Empty scope"]


def test_a_program_may_be_given_no_standard_streams(stint, program):
    script = f"'{stint.path}' run -o out.stint {program} <&- >&- 2>&-"
    subprocess.run(["sh", "-c", script], cwd=stint.folder, check=True)
    assert Recording(stint, "out.stint", None).calls("before") == [1]


def test_a_run_too_short_to_sample_keeps_its_time(stint):
    stint("run", "-o", "out.stint", "true")
    assert stint.json("report", "out.stint")["total"] > 0


def test_functions_can_be_left_out_of_the_recording(stint, program):
    stint("run", "-o", "out.stint", "--exclude", "at_exit", "--", program)
    paths = Recording(stint, "out.stint", None).called_paths()
    assert "after" in paths and not any("at_exit" in path for path in paths)


def test_the_recording_never_replaces_the_program_or_its_report(stint, program):
    copy = shutil.copy(program, stint.folder / "app")
    stint("run", "-o", "app", "--", "./app", status=125)
    stint("run", "-o", "both", "--report", "both", "--", "./app", status=125)
    assert files(stint) == ["app"] and copy.read_bytes() == program.read_bytes()


@pytest.mark.parametrize("setting", [{"STINT_CLOCK": "sundial"}, {"STINT_KEEP_LAST": "x"}])
def test_a_bad_setting_does_not_stop_the_program(stint, program, setting):
    result = run_alone(stint, program, STINT_OUTPUT="out.stint", **setting)
    assert "without recording" in result.stderr and files(stint) == []


def test_a_script_that_sets_ld_preload_is_followed(stint, program):
    stint("run", "-o", "out.stint", "--", "env", "LD_PRELOAD=libm.so.6", program)
    assert Recording(stint, "out.stint", None).calls("before") == [1]


def test_a_subreaper_does_not_wait_for_the_collector(stint, program):
    script = (
        "import ctypes, os, sys; ctypes.CDLL(None).prctl(36, 1);"
        "os.execve(sys.argv[1], sys.argv[1:], {'STINT_OUTPUT': 'out.stint'})"
    )
    command = [sys.executable, "-c", script, program, "reap"]
    subprocess.run(command, cwd=stint.folder, check=True, timeout=60)
    assert Recording(stint, "out.stint", None).calls("before") == [1]


@each_compiler
def test_both_kinds_of_hook_count_once(stint, build):
    flags = [*build.split(), "-finstrument-functions", f"-I{PROGRAMS}"]
    stint("cc", *flags, PROGRAMS / "control/recursion.c", "-o", "both")
    record(stint, stint.folder / "both").check_counts()
