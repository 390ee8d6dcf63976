"""Hooks must be invisible to the code around them, whatever the clock does."""

import shutil
import subprocess

import pytest
from recording import MS, Recording, each_build, each_compiler, record

SOURCES = "/sys/devices/system/clocksource/clocksource0/available_clocksource"


@each_build
@pytest.mark.parametrize("mode", [[], ["--time-all"], ["--clock-source", "monotonic"]], ids=str)
def test_values_pass_through_hooks(stint, compile_program, build, mode):
    record(stint, compile_program("registers/values.c", build), mode=mode).check_counts()


@each_compiler
def test_values_survive_a_recorder_that_runs_out_of_room(stint, compile_program, build):
    program = compile_program("registers/values.c", build)
    run = record(stint, "prlimit", "--fsize=300000", program)
    assert "out_of_space" in run.warnings


@pytest.mark.parametrize("source", ["auto", "monotonic"])
def test_a_sleep_reads_true_across_processors(stint, compile_program, source):
    program = compile_program("registers/test_clock.c")
    run = record(stint, program, mode=["--clock-source", source])
    assert 100 * MS <= run["nap"]["total"] <= run.report["elapsed"]
    assert run.running("nap") < 5 * MS


def test_equal_and_backward_readings(stint, compile_program):
    run = record(stint, compile_program("registers/test_clock.c"), "faulty", mode=["--time-all"])
    if run.report["calibration"]["clock_source"] != "tsc":
        pytest.skip("this machine's cycle counter is not used")
    assert run.called_paths() >= {"main/equal_readings/inner", "main/step_back/inner"}
    assert run["equal_readings"]["total"] == 0 and run["step_back"]["total"] < MS
    assert "clock_went_back" in run.warnings


def test_an_untrusted_counter_is_not_used(stint, compile_program):
    namespace = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if not shutil.which("unshare") or subprocess.run([*namespace, "true"]).returncode != 0:
        pytest.skip("needs a mount namespace of its own")
    (stint.folder / "sources").write_text("hpet acpi_pm\n")
    program = compile_program("registers/test_clock.c")
    script = f"mount --bind sources {SOURCES} && '{stint.path}' run -o out.stint {program}"
    subprocess.run([*namespace, script], cwd=stint.folder, check=True)
    run = Recording(stint, "out.stint", None)
    assert run.report["calibration"]["clock_source"] == "monotonic"
    assert "monotonic_clock" in run.warnings and run["nap"]["total"] >= 100 * MS
