"""Hot tiny functions are only counted, and samples give them their time."""

import pytest
from recording import (
    HOT_CALLS,
    MS,
    Recording,
    each_build,
    each_build_and_mode,
    each_compiler,
    each_compiler_and_mode,
    record,
)


@each_build
def test_counts_are_exact_while_threads_race_with_demotion(stint, compile_program, build):
    run = record(stint, compile_program("demotion/racing.c", build))
    run.check_counts()
    assert run["tiny100"]["timing"] != "measured"
    run.check_warnings()


@each_compiler_and_mode
@pytest.mark.parametrize("who", ["pthread", "c11", "timer", "aio", "signal"])
def test_code_that_meets_only_demoted_functions(stint, compile_program, build, mode, who):
    record(stint, compile_program("demotion/strangers.c", build), who, mode=mode).check_counts()


@each_build_and_mode
@pytest.mark.parametrize("where", ["recursion", "thread"])
def test_demotion_under_an_open_call(stint, compile_program, build, mode, where):
    run = record(stint, compile_program("demotion/changes.c", build), where, mode=mode)
    assert run["shifty"]["calls"] == HOT_CALLS + 1
    assert (run["shifty"]["timing"] == "measured") == ("--time-all" in mode)
    assert run["shifty"]["timed_max"] >= 60 * MS
    caller = {"recursion": "main", "thread": "sleeper"}[where]
    assert run.running(caller, without="shifty") > 15 * MS  # It computes for 20 ms afterwards.
    assert "unclosed_frame" not in run.warnings


@each_build_and_mode
def test_a_function_that_turns_slow_is_timed_again(stint, compile_program, build, mode):
    run = record(stint, compile_program("demotion/changes.c", build), "slow", mode=mode)
    assert run["shifty"]["calls"] == HOT_CALLS + 4
    # Timing the quick calls may cost more than was calibrated and taken off.
    assert 180 * MS < run.running("shifty") < 220 * MS + run["shifty"]["overhead"]
    assert run["shifty"]["timed_max"] + run["shifty"]["overhead"] >= 49 * MS
    assert run.running("neighbour") < 10 * MS + run["neighbour"]["overhead"]


@each_build_and_mode
def test_a_tiny_function_that_blocks_keeps_the_wait(stint, compile_program, build, mode):
    run = record(stint, compile_program("demotion/changes.c", build), "blocks", mode=mode)
    assert run.calls("shifty", "neighbour") == [HOT_CALLS + 1] * 2
    assert run["shifty"]["total"] > 55 * MS and run["neighbour"]["waiting_sleep"] == 0


@each_build_and_mode
@pytest.mark.parametrize("when", ["locked-later", "locked-from-start"])
def test_code_that_cannot_be_patched(stint, compile_program, build, mode, when):
    run = record(stint, compile_program("demotion/changes.c", build), when, mode=mode)
    if "unsupported" in run.result.stdout:
        pytest.skip("needs PR_SET_MDWE, from Linux 6.3")
    if when == "locked-later" or "-finstrument-functions" in build:
        assert run.calls("shifty") == [HOT_CALLS]
    else:
        assert all(row["calls"] is None for row in run.report["functions"])
        assert "--no-patching" in run.warnings["unpatchable_code"]["message"]


@each_compiler_and_mode
def test_no_patching_counts_where_patching_is_refused(stint, compile_program, build, mode):
    program = compile_program("demotion/changes.c", build, cc=("cc", "--no-patching"))
    assert record(stint, program, "locked-from-start", mode=mode).calls("shifty") == [HOT_CALLS]


def test_unsampled_demoted_time_is_not_shown_as_the_whole(stint, compile_program):
    run = record(stint, compile_program("demotion/changes.c"), mode=["--sampling", "off"])
    assert (run["shifty"]["calls"], run["shifty"]["total"]) == (HOT_CALLS, None)


@each_compiler_and_mode
@pytest.mark.parametrize(
    "habit", ["block", "reset", "own-timer", "setuid", "small-stack", "raw", "tiny-alternate"]
)
def test_the_sampler_does_not_meet_the_programs_signals(stint, compile_program, build, mode, habit):
    program = compile_program("demotion/signal_habits.c", build)
    run = record(stint, program, habit, mode=[*mode, "--sampling", "on"])
    assert "0 surprises" in run.result.stdout
    assert run["compute"]["timing"] == "sampled"
    assert run.running("compute") > 30 * MS  # Of 60 ms.


@each_compiler_and_mode
def test_hooks_do_not_outweigh_the_work(stint, compile_program, build, mode):
    steps = 20_000_000 if mode else 100_000_000
    run = record(stint, compile_program("demotion/sampled.c", build), "ranking", steps, mode=mode)
    assert run["step"]["calls"] == steps
    assert run.path.stat().st_size < 20_000
    if "--time-all" not in mode:
        assert run.running("one_call") > run.running("many_calls") >= run.running("step") > 0
    elif "overhead_dominates" not in run.warnings:
        assert run.running("one_call") > run.running("many_calls")


@each_compiler
def test_library_code_gets_its_time(stint, compile_program, build):
    run = record(stint, compile_program("demotion/sampled.c", build), "library")
    below = [node for path, node in run.paths().items() if path.startswith("main/fill/")]
    assert sum(node["self"] for node in below) > 0.8 * run["fill"]["total"]
    assert all(run[path.split("/")[-1]]["calls"] is None for path in run.paths() if "fill/" in path)


@each_compiler
def test_a_timed_call_appears_beneath_demoted_callers(stint, compile_program, build):
    paths = record(stint, compile_program("demotion/sampled.c", build), "between").paths()
    assert (paths["main/left/rare"]["timed_calls"], paths["main/right/rare"]["timed_calls"]) == (
        1,
        2,
    )
    assert paths["main/right"]["total"] >= paths["main/right/rare"]["total"]


@each_compiler
def test_a_demoted_function_includes_what_it_jumps_to(stint, compile_program, build):
    run = record(stint, compile_program("demotion/sampled.c", build), "jumps")
    assert {"main/jumps/slow", "main/jumps/jump_to_timed/slow"} <= run.called_paths()
    assert run["jump_to_sleep"]["waiting"] > 55 * MS
    assert run.running("jump_to_library") > 150 * MS


def test_a_program_without_hooks_is_sampled(stint):
    result = stint("run", "-o", "out.stint", "--", "perl", "-e", "$x += $_ for 1 .. 9e6")
    rows = stint.json("report", "out.stint")["functions"]
    assert {row["timing"] for row in rows} == {"sampled"}
    assert "perl_run" in [row["name"] for row in rows]
    assert "stint cc" in result.stderr


@pytest.mark.unsanitized
@pytest.mark.parametrize("workers", ["threads", "processes"])
def test_workers_shorter_than_a_tick_are_sampled_fairly(stint, compile_program, workers):
    program = compile_program("demotion/short_workers.c")
    result = stint("run", "-q", "-o", "run.stint", "--clock", "cpu", "--", program, workers)
    first, second = map(int, result.stdout.split())
    run = Recording(stint, "run.stint", result)
    parse, reply = run["parse"]["self"], run["reply"]["self"]
    assert parse / (parse + reply) == pytest.approx(first / (first + second), abs=0.15)
    assert run["serve"]["self"] < 0.25 * (parse + reply)


@pytest.mark.unsanitized
def test_a_process_borrows_no_sample_of_what_it_never_called(stint, compile_program):
    stint("run", "-q", "-o", "run.stint", compile_program("demotion/short_workers.c"), "halves")
    processes = stint.json("report", "run.stint", "--by", "process")["processes"]
    rows = [row for process in processes for row in process["functions"]]
    halves = [row["calls"] for row in rows if row["name"] in ("parse", "reply")]
    assert len(halves) > 20 and all(halves)
