"""Hooks must be invisible to the code around them, whatever the clock does."""

import pytest
from recording import (
    MS,
    Recording,
    each_build,
    each_build_and_mode,
    each_compiler_and_mode,
    record,
    run_with_mount,
)

SOURCES = "/sys/devices/system/clocksource/clocksource0/available_clocksource"


@each_build_and_mode
def test_registers_errno_and_odd_frames_pass_through_hooks(stint, compile_program, build, mode):
    record(stint, compile_program("registers/values.c", build), mode=mode).check_counts()


@each_build
def test_registers_survive_reading_the_monotonic_clock(stint, compile_program, build):
    mode = ["--clock-source", "monotonic"]
    record(stint, compile_program("registers/values.c", build), mode=mode).check_counts()


@each_compiler_and_mode
def test_registers_and_errno_survive_a_failing_write(stint, compile_program, build, mode):
    program = compile_program("registers/values.c", build)
    run = record(stint, "prlimit", "--fsize=300000", program, mode=mode)
    assert "out_of_space" in run.warnings


@each_compiler_and_mode
def test_unusual_calling_conventions(stint, compile_program, build, mode):
    record(stint, compile_program("registers/conventions.c", build), mode=mode).check_counts()


@each_compiler_and_mode
def test_a_sleep_reads_true_across_processors(stint, compile_program, build, mode):
    check_nap(record(stint, compile_program("registers/test_clock.c", build), mode=mode))


def check_nap(run):
    assert 100 * MS <= run["nap"]["total"] <= run.report["elapsed"]
    assert run.running("nap") < 5 * MS


@each_compiler_and_mode
def test_equal_and_backward_clock_readings(stint, compile_program, build, mode):
    run = record(stint, compile_program("registers/test_clock.c", build), "faulty", mode=mode)
    if run.report["calibration"]["clock_source"] != "tsc":
        pytest.skip("this machine's cycle counter is not used")
    assert run.called_paths() >= {"main/equal_readings/inner", "main/step_back/inner"}
    assert run["equal_readings"]["total"] == 0 and run["step_back"]["total"] < MS
    assert "clock_went_back" in run.warnings


@each_compiler_and_mode
def test_an_untrusted_cycle_counter_is_not_used(stint, compile_program, build, mode):
    (stint.folder / "sources").write_text("hpet acpi_pm\n")
    command = ["run", "-o", "out.stint", *mode, compile_program("registers/test_clock.c", build)]
    assert run_with_mount(stint, f"mount --bind sources {SOURCES}", *command).returncode == 0
    run = Recording(stint, "out.stint", None)
    run.check_sound(mode)
    assert run.report["calibration"]["clock_source"] == "monotonic"
    run.check_warnings("monotonic_clock")
    check_nap(run)
