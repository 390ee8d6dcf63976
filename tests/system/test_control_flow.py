"""Calls that do not end by returning."""

import pytest
from recording import (
    MS,
    OPTIMISED,
    each_build,
    each_build_and_mode,
    each_compiler,
    each_compiler_and_mode,
    each_mode,
    record,
)


@each_build
@each_mode
def test_exceptions(stint, compile_program, build, mode):
    run = record(stint, compile_program("control/exceptions.cpp", build), mode=mode)
    assert run.called_paths() == {
        "main",
        "main/catcher",
        "main/catcher/outer",
        "main/catcher/outer/inner",
        "main/catcher/outer/inner/thrower",
        "main/catcher/compare",
        "main/catcher/recover",
        "main/rethrower",
        "main/rethrower/outer",
        "main/rethrower/outer/inner",
        "main/rethrower/outer/inner/thrower",
        *("main" + "/descend" * depth for depth in range(1, 6)),
        "main" + "/descend" * 5 + "/thrower",
        "main/descend/descend/recover",
        "main/last",
    }
    assert run.running("catcher", without="outer") > 15 * MS  # It computes for 30 ms.
    assert "unclosed_frame" not in run.warnings


@each_build_and_mode
@pytest.mark.parametrize("how", ["plain", "handler", "alternate"])
def test_long_jumps(stint, compile_program, build, mode, how):
    fortify = ["-D_FORTIFY_SOURCE=2"] if build in OPTIMISED and how != "handler" else []
    program = compile_program("control/long_jumps.c", build, *fortify)
    run = record(stint, program, how, mode=mode)
    run.check_counts()
    assert run.called_paths() - {"main/first/second/third/handler"} == {
        "main",
        "main/first",
        "main/first/second",
        "main/first/second/third",
        "main/last",
    }
    assert "unclosed_frame" not in run.warnings


@pytest.mark.parametrize("build", [*OPTIMISED, "gcc -O2 -fcf-protection", "clang -Os"])
@each_mode
def test_tail_calls(stint, compile_program, build, mode):
    run = record(stint, compile_program("control/tail_calls.c", build), mode=mode)
    run.check_counts()
    paths = run.called_paths()
    assert paths >= {
        "main/jumper/target",
        "main/indirect_jumper/target",
        "main/conditional/taken",
        "main/with_stack_arguments/add",
        "main/ping/pong",
        "main/last",
    }
    assert max(path.count("/") for path in paths) <= 3
    for jumper in ("jumper", "indirect_jumper"):
        assert run[jumper]["total"] + run["target"]["overhead"] > 19 * MS
    # The sleep is the function's, and the computing after it is not.
    assert run["into_library"]["total"] > 49 * MS
    assert run.running("into_library") < 5 * MS


@each_build
@each_mode
def test_deep_recursion(stint, compile_program, build, mode):
    run = record(stint, compile_program("control/recursion.c", build), "deep", mode=mode)
    run.check_counts()
    assert "main/last" in run.called_paths()
    assert "folded_paths" in run.warnings
    assert run["deep"]["total"] <= run["main"]["total"]


@each_mode
def test_every_report_finishes_after_deep_recursion(stint, compile_program, mode):
    run = record(stint, compile_program("control/recursion.c"), "deep", mode=mode)
    for view in ("--tree", "--callers=deep", "--edges", "--format=csv"):
        assert "deep" in stint("report", run.path, view).stdout
    assert "</html>" in stint("report", run.path, "--format=html").stdout
    assert "main;deep;deep" in stint("export", run.path, "--format=folded").stdout


@each_compiler
@each_mode
def test_recursion_counts_once(stint, compile_program, build, mode):
    run = record(stint, compile_program("control/recursion.c", build), mode=mode)
    run.check_counts()
    roots = [node["total"] for path, node in run.paths().items() if "/" not in path]
    assert sum(row["self"] for row in run.report["functions"]) == sum(roots)
    assert run["fib"]["total"] <= run["main"]["total"]


@each_build
@each_mode
@pytest.mark.parametrize("stacks", ["static", "local"])
def test_fibers(stint, compile_program, build, mode, stacks):
    run = record(stint, compile_program("control/fibers.c", build), stacks, mode=mode)
    run.check_counts()
    assert run.called_paths() == {
        *("main", "main/resume", "main/between", "elsewhere", "elsewhere/resume"),
        *("fiber_a", "fiber_a/step_a", "fiber_a/step_a/yield", "fiber_a/step_a/work_a"),
        *("fiber_b", "fiber_b/step_b", "fiber_b/step_b/yield", "fiber_b/step_b/work_b"),
    }
    assert run.running("fiber_a") == pytest.approx(30 * MS, rel=0.25)
    assert run.running("fiber_b") == pytest.approx(60 * MS, rel=0.25)
    assert "unclosed_frame" not in run.warnings


@each_compiler
@each_mode
def test_hand_written_switches(stint, compile_program, build, mode):
    program = compile_program("control/boost_fibers.cpp", build, "-lboost_context")
    run = record(stint, program, mode=mode)
    run.check_counts()
    paths = run.called_paths()
    assert "main/last" in paths
    (work,) = [path for path in paths if path.endswith("/work")]
    assert work.endswith("body/work") and work.count("body") == 1 and "main" not in work


@each_compiler_and_mode
@pytest.mark.parametrize("how", ["builtin-jump", "copied", "timeout"])
def test_unexpected_jumps_and_switches(stint, compile_program, build, mode, how):
    run = record(stint, compile_program("control/unseen_switches.c", build), how, mode=mode)
    run.check_counts()
    assert {path for path in run.called_paths() if path.endswith("last")} == {"main/last"}


@each_compiler_and_mode
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_scope_across_co_await(stint, compile_program, build, mode, level):
    run = record(stint, compile_program("control/coroutine.cpp", build, level), mode=mode)
    assert "main/unrelated" in run.called_paths()
    assert run.running("across") < 20 * MS
    assert run.lasted("resumer") > 29 * MS
    assert run.warnings["end_without_begin"]["count"] == 1


@each_build
@each_mode
@pytest.mark.parametrize("stack", ["same", "alternate"])
def test_signals_inside_hooks(stint, compile_program, build, mode, stack):
    run = record(stint, compile_program("control/signal_storm.c", build), stack, mode=mode)
    if "dropped_in_signal_handler" not in run.warnings:
        run.check_counts()
    assert {path for path in run.called_paths() if path.endswith("loop")} == {"main/loop"}
    assert "unclosed_frame" not in run.warnings


@each_compiler
def test_signals_inside_hooks_with_a_small_buffer(stint, compile_program, build):
    mode = ["--time-all", "--keep-last", "1MB"]
    run = record(stint, compile_program("control/signal_storm.c", build), "same", mode=mode)
    run.check_counts()
    kept = stint.json("report", run.path, "--from", "0s")
    assert "damaged_events" not in [warning["kind"] for warning in kept["warnings"]]


@each_build_and_mode
@pytest.mark.parametrize(
    "source, how",
    [
        *((source, how) for source in ("c", "cpp") for how in ("exit", "cancel")),
        ("c", "pending"),  # Hooks are no cancellation points.
        ("c", "asynchronous"),  # It mostly strikes inside a hook.
    ],
)
def test_leaving_a_thread_and_its_destructors(stint, compile_program, build, mode, source, how):
    run = record(stint, compile_program(f"control/thread_exit.{source}", build), how, mode=mode)
    if "dropped_in_signal_handler" not in run.warnings:
        run.check_counts()
    assert run.called_paths() >= {"first/second/third", "destructor"}
    assert run["first"]["total"] < run.lasted("main") - 29 * MS
    assert "unclosed_frame" not in run.warnings
    _, dying = (thread["thread"] for thread in run.report["threads"])
    own = stint.json("report", run.path, "--thread", dying, "--filter", "destructor")["functions"]
    calls = [row["calls"] for row in own if row["name"].startswith("destructor")]
    assert calls == [{"c": 4, "cpp": 5}[source]]
