"""Scale and races. With STINT_STRESS=1 these run at full size, which takes half an hour."""

import os
import random
import resource
import signal
import subprocess
import time

import pytest
from recording import Recording, each_compiler, each_compiler_and_heap_mode, each_mode, record

IS_FULL = os.environ.get("STINT_STRESS") == "1"


@each_mode
@pytest.mark.parametrize("how, threads", [("at-once", 1000), ("in-turn", 3000)])
def test_many_threads(stint, compile_program, mode, how, threads):
    record(stint, compile_program("process/crowd.c"), how, threads, mode=mode).check_counts()


def test_many_functions(stint):
    count = 100_000 if IS_FULL else 5000
    functions = "".join(f"void f{index}(void) {{}}\n" for index in range(count))
    table = ",".join(f"f{index}" for index in range(count))
    (stint.folder / "many.c").write_text(
        f"{functions}void (*const all[])(void) = {{{table}}};\n"
        f"int main(void) {{ for (int i = 0; i < {count}; ++i) all[i](); }}\n"
    )
    stint("cc", "gcc", "-g", "many.c", "-o", "many", timeout=600)
    run = record(stint, stint.folder / "many")
    assert run.calls(*(f"f{index}" for index in range(count))) == [1] * count


@each_compiler_and_heap_mode
@pytest.mark.unsanitized  # Its shadow memory is over any limit.
def test_reading_needs_no_memory_for_each_event(stint, compile_program, build, mode):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (48 << 20, 48 << 20))

    blocks = 100_000_000 if IS_FULL else 1_500_000
    program = compile_program("heap/cases.c", build, "-w")
    stint("run", "-q", "-o", "out.stint", *mode, program, "short_lived", blocks, timeout=600)
    for command in (["heap"], ["report", *["--from=0s"] * ("--timeline" in mode)]):
        assert "short_lived" in stint(*command, "out.stint", preexec_fn=limit).stdout
    assert stint.json("heap", "out.stint")["allocations"] == blocks


@each_compiler
def test_demotion_and_promotion_race_with_eight_threads(stint, compile_program, build):
    seconds = 600 if IS_FULL else 2
    program = compile_program("demotion/racing.c", build)
    result = stint("run", "-o", "out.stint", program, seconds, timeout=seconds + 120)
    run = Recording(stint, "out.stint", result)
    run.check_counts()
    run.check_sound()
    assert "unclosed_frame" not in run.warnings


def test_kills_at_random_moments(stint, compile_program):
    program = compile_program("demotion/racing.c")
    moments = random.Random(1)
    for attempt in range(200 if IS_FULL else 10):
        path = stint.folder / f"{attempt}.stint"
        script = f"echo $$; exec {program} 60"
        command = [stint.path, "run", "-q", "-o", path, "sh", "-c", script]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as launcher:
            pid = int(launcher.stdout.readline())
            time.sleep(moments.uniform(0, 0.3) ** 2)
            os.kill(pid, signal.SIGKILL)
        assert launcher.returncode == 128 + signal.SIGKILL
        run = Recording(stint, path, None)
        run.check_sound()
        assert "cut_short" in run.warnings and "damaged_file" not in run.warnings
