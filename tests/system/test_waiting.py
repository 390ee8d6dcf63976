"""Time off the processor goes to the function that waited, under its cause."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from conftest import Stint
from recording import MS

KINDS = {"take_lock": "waiting_lock", "receive": "waiting_io", "nap": "waiting_sleep"}
WAIT = 200 * MS  # As in waits.c.


@pytest.fixture
def build(compile_program):
    def program(compiler="gcc", level="-O2", **options):
        return compile_program("waits.c", f"{compiler} {level}", **options)

    return program


def rows_of(stint, recording="w.stint"):
    return {row["name"]: row for row in stint.json("report", recording)["functions"]}


def waits_in(output):
    """The waits that the program timed for itself."""
    return {name: int(ns) for name, ns in map(str.split, output.splitlines())}


def record(stint, *command, options=(), **process):
    output = stint("run", "-o", "w.stint", *options, "--", *command, **process).stdout
    return rows_of(stint), waits_in(output)


def close_to(ns, late=0):
    return pytest.approx(ns, abs=ns / 4 + late)


def lateness(truth):
    """How long the machine held up `kinds`. Looks cannot tell in which of its waits."""
    return max(0, sum(truth.values()) - len(KINDS) * WAIT)


def blocked(row):
    return row["waiting"] - row["waiting_preempted"]


def assert_kinds(rows, truth):
    for name, kind in KINDS.items():
        assert rows[name][kind] == close_to(truth[name], lateness(truth)), rows[name]
    assert blocked(rows["compute"]) < 10 * MS


@pytest.mark.parametrize("options", [(), ("--time-all",)], ids=["default", "time-all"])
def test_sleep_lock_and_io(stint, build, options):
    rows, truth = record(stint, build(), "kinds", options=options)
    assert_kinds(rows, truth)
    assert all(rows[name]["calls"] == 1 for name in KINDS)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_demoted_functions_that_stall_once(stint, build, compiler, level):
    rows, truth = record(stint, build(compiler, level), "warm_up", "kinds")
    assert_kinds(rows, truth)
    assert rows["take_lock"]["timing"] != "measured"
    assert rows["take_lock"]["calls"] == 1_000_001
    assert blocked(rows["kinds"]) < 50 * MS + lateness(truth)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_demoted_function_that_keeps_blocking_is_timed_again(stint, build, compiler, level):
    rows, truth = record(stint, build(compiler, level), "warm_up", "turns_slow")
    assert rows["nap"]["waiting_sleep"] == close_to(truth["nap"])
    assert rows["nap"]["calls"] == 1_000_040
    assert rows["step"]["total"] > rows["nap"]["waiting_sleep"]
    assert blocked(rows["neighbour"]) == 0
    assert rows["nap"]["timed_max"] >= 5 * MS


def test_preemption_is_not_blocking(stint, build):
    rows, _ = record(stint, build(), "crowded")
    compute = rows["compute"]
    assert compute["waiting_preempted"] > 200 * MS
    assert blocked(compute) < 0.1 * compute["waiting"]


def test_cpu_clock_leaves_waiting_out(stint, build):
    rows, _ = record(stint, build(), "warm_up", "kinds", options=("--clock", "cpu"))
    assert rows["compute"]["total"] == close_to(50 * MS)
    assert rows["kinds"]["total"] == close_to(50 * MS)
    assert all(row["waiting"] in (0, None) for row in rows.values())


@pytest.mark.parametrize("options", [(), ("--time-all",)], ids=["default", "time-all"])
@pytest.mark.parametrize("case, status", [("killed", 137), ("killed_in_child", 0)])
def test_thread_killed_while_blocked(stint, build, options, case, status):
    rows, _ = record(stint, build(), case, options=options, status=status)
    assert 0.75 * WAIT < rows["nap"]["waiting_sleep"] < stint.json("report", "w.stint")["elapsed"]
    assert rows["nap"]["self"] - rows["nap"]["waiting"] < 20 * MS


def test_forked_child(stint, build):
    assert_kinds(*record(stint, build(), "warm_up", "kinds_in_child"))


def test_hundreds_of_threads(stint, build):
    rows, truth = record(stint, build(), "warm_up", "many_threads")
    assert rows["nap"]["waiting_sleep"] == close_to(truth["nap"])


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_program_without_hooks(stint, build, level):
    rows, truth = record(stint, build(level=level, cc=None), "kinds")
    for name in KINDS:
        assert rows[name]["total"] == close_to(truth[name], lateness(truth))
    assert "_start" not in rows
    io = sum(row["waiting_io"] for row in rows.values())
    assert io == close_to(truth["receive"], lateness(truth))


@pytest.mark.parametrize("flags", ["-fuse-ld=lld", "-fuse-ld=gold", "-no-pie -Wl,--build-id=none"])
def test_layouts_of_executables(stint, compile_program, flags):
    assert_kinds(*record(stint, compile_program("waits.c", f"gcc -O2 {flags}"), "warm_up", "kinds"))


PLUGIN = """
#include <unistd.h>
static volatile int sink;
__attribute__((noinline)) void NAME(int us) { if (us) usleep(us); ++sink; }
void run(void) { for (int i = 0; i <= 100000; ++i) NAME(i / 100000 * 200000); }
"""
HOST = r"""
#include <dlfcn.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
static long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000L + time.tv_nsec;
}
int main(int argc, char** argv) {
  usleep(10000);
  for (int i = 1; i < argc; ++i) {
    void* plugin = dlopen(argv[i], RTLD_NOW);
    const long start = now();
    ((void (*)(void))dlsym(plugin, "run"))();
    printf("%s %ld\n", argv[i], now() - start);
    dlclose(plugin);
  }
}
"""


def test_plugins_loaded_in_turn_at_one_address(stint):
    for name in ("first", "later"):
        flags = ["-O2", "-shared", "-fPIC", f"-DNAME={name}", "-o", f"{name}.so"]
        stint("cc", "gcc", *flags, "-xc", "-", input=PLUGIN)
    stint("cc", "gcc", "-o", "host", "-xc", "-", input=HOST)
    rows, truth = record(stint, "./host", "./first.so", "./later.so")
    for name in ("first", "later"):
        assert 0.75 * WAIT < rows[name]["waiting_sleep"] < 1.25 * truth[f"./{name}.so"]


def test_program_that_records_itself(stint, build):
    environment = {**os.environ, "STINT_OUTPUT": str(stint.folder / "w.stint")}
    output = subprocess.check_output([build(), "warm_up", "kinds"], env=environment, text=True)
    assert_kinds(rows_of(stint), waits_in(output))


def test_damaged_observations_cost_only_the_causes(stint, build):
    script = f"""{build()} kinds & wait
        until cp "$STINT_SESSION/$!"-*.waits .; do sleep 0.01; done
        mkdir raw
        cp --sparse=always *.waits "$STINT_SESSION"/session "$STINT_SESSION"/*.raw raw"""
    stint("run", "-o", "w.stint", "--", "sh", "-c", script)
    assert rows_of(stint, "raw")["take_lock"]["waiting_lock"] > 100 * MS
    for observations in (stint.folder / "raw").glob("*.waits"):
        observations.write_bytes(observations.read_bytes()[:-1])
    assert rows_of(stint, "raw")["take_lock"]["waiting_other"] > 100 * MS


def test_interpreter(stint):
    script = "from time import *; t = monotonic_ns(); sleep(0.3); print('nap', monotonic_ns() - t)"
    rows, truth = record(stint, sys.executable, "-c", script)
    assert sum(row["waiting_sleep"] for row in rows.values()) == close_to(truth["nap"])
    assert rows["Py_RunMain"]["total"] > 250 * MS


@pytest.mark.skipif(os.getuid() != 0, reason="the other tests already run without privilege")
def test_ordinary_user(build):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        program = shutil.copy(build(), folder)
        nobody = {"user": 65534, "group": 65534, "extra_groups": []}
        assert_kinds(*record(Stint(folder), program, "warm_up", "kinds", **nobody))
