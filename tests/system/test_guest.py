"""The runtime keeps working, and does no harm, whatever its host does around it."""

import os
import re
import subprocess

import pytest
from recording import each_compiler, each_mode, record


@pytest.fixture
def host(compile_program, build):
    return compile_program("guest/habits.c", build)


@pytest.fixture
def plugin(compile_program, build):
    return compile_program("guest/plugin.c", build, "-shared", "-fPIC")


@pytest.mark.parametrize("name", ["libstint_runtime.so", "libstint_heap.so"])
def test_the_runtime_brings_no_library_but_libc(stint, name):
    library = stint.path.parents[1] / "lib/stint" / name
    headers = subprocess.check_output(["objdump", "-p", library], text=True)
    assert set(re.findall(r"NEEDED +(lib\S+)", headers)) == {"libc.so.6"}


@each_compiler
@each_mode
@pytest.mark.parametrize("habit", ["patch", "limit", "clearenv", "dlmopen"])
def test_counts_stay_exact(stint, host, plugin, mode, habit):
    recording = record(stint, host, habit, plugin, mode=mode)
    recording.check_counts()
    assert ("separate_namespace" in recording.warnings) == (habit == "dlmopen" and "--heap" in mode)


@pytest.mark.parametrize("build", ["gcc -O2", "gcc -O2 -finstrument-functions"])
def test_deeply_bound_plugin_is_counted(stint, host, plugin):
    record(stint, host, "deepbind", plugin).check_counts()


@pytest.mark.parametrize("build", ["gcc -O2 -finstrument-functions"])
def test_compiler_hooks_in_another_namespace_are_declared(stint, host, plugin):
    assert "separate_namespace" in record(stint, host, "dlmopen", plugin).warnings


@each_compiler
def test_deeply_bound_plugin_shares_the_heap(stint, host, plugin):
    heap = stint.json("heap", record(stint, host, "deepbind", plugin, mode=["--heap"]).path)
    sites = [site for site in heap["sites"] if site["allocations"] >= 1000]
    assert sum(site["allocated_bytes"] for site in sites) == 1000 * (111 + 222)
    assert sum(site["unfreed_bytes"] for site in sites) == 0
    assert heap["warnings"] == []


def test_sample_that_comes_with_another_signal_skips_its_handler(stint, compile_program):
    recording = record(stint, compile_program("guest/habits.c", cc=None), "timer")
    # Both timers expire at every tick, so the handler would get nearly all of the 50 samples.
    assert recording["compute"]["self"] > 0.7 * recording["main"]["total"]


@each_compiler
def test_library_alone_cannot_record_itself_and_says_so(compile_program, build, plugin, tmp_path):
    host = compile_program("guest/habits.c", build, cc=None)
    environment = {**os.environ, "STINT_OUTPUT": str(tmp_path / "run.stint")}
    result = subprocess.run([host, "dlopen", plugin], env=environment, capture_output=True)
    assert result.returncode == 0
    assert b"use stint run" in result.stderr


@each_compiler
def test_suspended_coroutine_leaves_its_scope(stint, compile_program, build):
    program = compile_program("guest/suspended.cpp", build, cc=("cc", "--scopes-only"))
    assert record(stint, program).called_paths() == {"whole", "whole/waiting", "whole/unrelated"}


def test_macros_pass_control_flow_integrity(stint, compile_program):
    flags = ["-fsanitize=cfi", "-flto", "-fvisibility=hidden", "-fuse-ld=lld"]
    program = compile_program("guest/suspended.cpp", "clang -O2", *flags)
    assert record(stint, program).calls("whole", "unrelated") == [1, 1]
