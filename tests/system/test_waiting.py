"""Time off the processor goes to the function that waited, under its cause."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from conftest import ROOT, Stint

SOURCE = ROOT / "tests/system/programs/waits.c"
KINDS = {"take_lock": "waiting_lock", "receive": "waiting_io", "nap": "waiting_sleep"}
MS = 1_000_000


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("waits")

    def program(compiler="gcc", level="-O2", hooks=True):
        path = folder / f"waits-{compiler}{level}-{hooks}"
        wrapper = [Stint.path, "cc"] if hooks else []
        if not path.exists():
            subprocess.run([*wrapper, compiler, level, "-pthread", SOURCE, "-o", path], check=True)
        return path

    return program


def record(stint, *command, options=(), **process):
    """Returns the report's rows by name, and the waits that the program timed for itself."""
    output = stint("run", "-o", "w.stint", *options, "--", *command, **process).stdout
    rows = {row["name"]: row for row in stint.json("report", "w.stint")["functions"]}
    return rows, {name: int(ns) for name, ns in map(str.split, output.splitlines())}


def close_to(ns):
    return pytest.approx(ns, rel=0.25)


def blocked(row):
    return row["waiting"] - row["waiting_preempted"]


def assert_kinds(rows, truth):
    for name, kind in KINDS.items():
        assert rows[name][kind] == close_to(truth[name]), rows[name]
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
    assert blocked(rows["kinds"]) < 50 * MS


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
    rows, truth = record(stint, build(), case, options=options, status=status)
    assert rows["nap"]["waiting_sleep"] == close_to(truth["nap"])
    assert rows["nap"]["self"] - rows["nap"]["waiting"] < 20 * MS


def test_forked_child(stint, build):
    assert_kinds(*record(stint, build(), "warm_up", "kinds_in_child"))


def test_hundreds_of_threads(stint, build):
    rows, _ = record(stint, build(), "warm_up", "many_threads")
    assert rows["nap"]["waiting_sleep"] == close_to(300 * 600 * MS)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_program_without_hooks(stint, build, level):
    rows, truth = record(stint, build(level=level, hooks=False), "kinds")
    for name in KINDS:
        assert rows[name]["total"] == close_to(truth[name])
    assert "_start" not in rows
    assert sum(row["waiting_io"] for row in rows.values()) == close_to(truth["receive"])


@pytest.mark.parametrize("flags", ["-fuse-ld=lld", "-fuse-ld=gold", "-no-pie -Wl,--build-id=none"])
def test_layouts_of_executables(stint, flags):
    stint("cc", "gcc", "-O2", *flags.split(), "-pthread", SOURCE, "-o", "waits")
    assert_kinds(*record(stint, "./waits", "warm_up", "kinds"))


def test_interpreter(stint):
    rows, _ = record(stint, sys.executable, "-c", "import time; time.sleep(0.3)")
    assert sum(row["waiting_sleep"] for row in rows.values()) == close_to(300 * MS)
    assert rows["Py_RunMain"]["total"] > 250 * MS


@pytest.mark.skipif(os.getuid() != 0, reason="the other tests already run without privilege")
def test_ordinary_user(build):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        program = shutil.copy(build(), folder)
        nobody = {"user": 65534, "group": 65534, "extra_groups": []}
        assert_kinds(*record(Stint(folder), program, "warm_up", "kinds", **nobody))
