"""Timelines, the flight recorder, snapshots and pauses, on a real program."""

import contextlib
import json
import os
import pty
import re
import resource
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest
from recording import MS, Recording, each_compiler, launch, record, stalled_collector

ALL = ["--timeline", "--time-all"]


@pytest.fixture
def program(compile_program):
    return compile_program("timeline.c")


def rows(stint, *arguments):
    return {row["name"]: row for row in stint.json("report", *arguments)["functions"]}


def kinds(stint, *arguments):
    return {warning["kind"] for warning in stint.json("report", *arguments)["warnings"]}


def slowest(stint, path, name, *arguments):
    return stint.json("report", path, "--slowest", "--filter", name, *arguments)["slowest"]


@contextlib.contextmanager
def serving(stint, program, *options, **variables):
    """Yields the program's process id, and a function that has it make some calls."""
    with launch(stint, *options, "--", program, "serve", **variables) as process:

        def call(count):
            print(count, file=process.stdin, flush=True)
            assert process.stdout.readline() == "done\n"

        yield int(process.stdout.readline()), call
    assert process.returncode == 0


@each_compiler
def test_replay_tells_the_story_in_order(stint, compile_program, build):
    run = record(stint, compile_program("timeline.c", build), "story", mode=["--timeline"])
    lines = re.findall(
        r"^ *\d+ +(\w+) +(.*?)(?: \(\d+ ns\))?$", stint("replay", run.path).stdout, re.M
    )
    told = [" ".join(line) for line in lines if line[0] not in ("wait", "sample")]
    assert told == [
        *["begin main", "mark start", "begin request [-7]", "value queue = 2.5", "begin branch"],
        *["begin leaf", "end leaf"] * 2,
        *["end branch", "end request", r"begin request [GET /\n]", "begin nap", "end nap"],
        *["end request", "begin request", "end request", "end main"],
    ]
    assert lines[lines.index(("begin", "nap")) :].count(("wait", "sleep")) == 1
    assert run["request"]["calls"] == 3


def test_slowest_calls_have_their_stack_time_and_detail(stint, program):
    run = record(stint, program, "story", mode=["--timeline"])
    calls = {call["detail"]: call for call in slowest(stint, run.path, "request")}
    assert set(calls) == {"GET /\n", -7, None}
    durations = [call["duration"] for call in calls.values()]
    assert durations == sorted(durations, reverse=True)
    slow = calls["GET /\n"]
    assert (slow["callers"], slow["stalled_in"]) == (["main"], ["nap"])
    assert slow["duration"] >= slow["waiting"] >= 59 * MS
    assert r"request [GET /\n]" in stint("report", run.path, "--slowest").stdout


def test_a_window_cuts_the_calls_that_cross_it(stint, program):
    run = record(stint, program, "story", mode=["--timeline"])
    start = slowest(stint, run.path, "nap")[0]["start"] + 10 * MS
    window = ["--from", f"{start}ns", "--to", f"{start + 20 * MS}ns"]
    inside = rows(stint, run.path, *window)
    assert set(inside) == {"main", "request", "nap"}
    assert inside["main"]["total"] == pytest.approx(20 * MS, abs=10)
    assert inside["nap"]["waiting"] == pytest.approx(20 * MS, abs=10)
    [cut] = slowest(stint, run.path, "request", *window)
    assert (cut["detail"], cut["ending"]) == ("GET /\n", "cut")


@pytest.mark.parametrize(
    "arguments", [("threads", 8, 150_000), ("fork", 5000, 7000), ("deep", 20_000, 100_000)], ids=str
)
def test_all_events_add_up_to_the_profile(stint, program, arguments):
    run = record(stint, program, *arguments, mode=ALL)
    assert "lost_events" not in run.warnings
    whole = rows(stint, run.path, "--uncorrected")
    summed = rows(stint, run.path, "--uncorrected", "--from", "0s")
    assert set(summed) == set(whole)
    for name, row in whole.items():
        assert summed[name]["calls"] == row["calls"]
        assert summed[name]["total"] == pytest.approx(row["total"], rel=0.001, abs=1000)


@pytest.mark.parametrize(
    "source, build, arguments",
    [
        ("exceptions.cpp", "gcc -O2", []),
        ("exceptions.cpp", "gcc -O2 -finstrument-functions", []),
        ("long_jumps.c", "gcc -O2", []),
        ("tail_calls.c", "clang -O2", []),
        ("fibers.c", "gcc -O2", ["static"]),
        ("coroutine.cpp", "gcc -O2", []),
    ],
    ids=str,
)
def test_events_follow_unusual_control_flow(stint, compile_program, source, build, arguments):
    run = record(stint, compile_program(f"control/{source}", build), *arguments, mode=ALL)
    whole = rows(stint, run.path, "--uncorrected")
    summed = rows(stint, run.path, "--uncorrected", "--from", "0s")
    assert "damaged_events" not in kinds(stint, run.path, "--from", "0s")
    for name, row in whole.items():
        assert summed[name]["calls"] == row["calls"]
        assert summed[name]["self"] == pytest.approx(row["self"], rel=0.001, abs=1000)


def test_neighbouring_windows_share_out_a_deep_stack(stint, program):
    run = record(stint, program, "deep", 20_000, 300_000, mode=ALL)
    [work] = slowest(stint, run.path, "work")
    middle = f"{work['start'] + work['duration'] // 2}ns"
    halves = [rows(stint, run.path, "--uncorrected", edge, middle) for edge in ("--to", "--from")]
    assert sum(half["leaf"]["calls"] for half in halves) in (600_000, 600_001)
    assert sum(half["work"]["total"] for half in halves) == pytest.approx(
        work["duration"], rel=1e-3
    )
    assert halves[1]["descend"]["calls"] == 20_001


def test_a_window_has_no_count_for_a_demoted_function(stint, program):
    run = record(stint, program, "threads", 1, 30_000_000, mode=["--timeline"])
    window = rows(stint, run.path, "--from", "0s")
    assert run["leaf"]["calls"] == 60_000_000
    assert window["leaf"]["calls"] is None
    assert window["work"]["total"] == pytest.approx(run["work"]["total"], rel=0.01)


@pytest.mark.parametrize("window", [False, True])
def test_f5_exports_of_an_unfinished_recording_match_its_report(stint, program, window):
    run = record(stint, program, "crash", 3000, mode=ALL, status=137)
    [work] = slowest(stint, run.path, "work")
    cut = ["--from", f"{work['start'] + work['duration'] // 3}ns"] if window else []
    stint("export", run.path, "--format", "chrome", "-o", "out.json", *cut)
    stack, totals, calls = [], Counter(), Counter()
    for event in json.loads((stint.folder / "out.json").read_text())["traceEvents"]:
        if event["ph"] == "B":
            stack.append(event)
            assert event.get("args") == ({"detail": 13} if event["name"] == "doomed" else None)
        elif event["ph"] == "E":
            assert stack[-1]["name"] == event["name"]
            totals[event["name"]] += 1000 * (event["ts"] - stack.pop()["ts"])
            calls[event["name"]] += 1
    assert not stack
    report = rows(stint, run.path, "--uncorrected", *cut)
    assert calls == {name: row["calls"] for name, row in report.items()}
    assert totals == pytest.approx({name: row["total"] for name, row in report.items()}, rel=0.005)
    for name in "perfetto", "speedscope":
        stint("export", run.path, "--format", name, "-o", name, *cut)


def test_a_cut_or_damaged_file_keeps_its_figures(stint, program):
    run = record(stint, program, "threads", 1, 300_000, mode=ALL)
    whole = run.path.read_bytes()
    middle = len(whole) // 2
    for damaged in whole[:middle], whole[:middle] + b"\xff" * 8 + whole[middle + 8 :]:
        run.path.write_bytes(damaged)
        assert rows(stint, run.path)["leaf"]["calls"] == 600_000
        assert 0 < rows(stint, run.path, "--from", "0s")["leaf"]["calls"] < 600_000
        assert kinds(stint, run.path, "--from", "0s") & {"cut_file", "damaged_chunk"}


def test_a_flight_recorder_keeps_the_last_seconds(stint, program):
    with serving(stint, program, "--keep-last", "1s", "--time-all") as (_, call):
        call(100_000)
        time.sleep(1.1)
        call(7)
    assert rows(stint, "run.stint", "--from", "0s")["branch"]["calls"] == 7


def test_a_flight_recorder_keeps_the_end_of_a_crash(stint, program):
    run = record(
        stint, program, "crash", 2_000_000, mode=["--keep-last", "300kB", *ALL], status=137
    )
    assert run["leaf"]["calls"] == 4_000_000
    kept = rows(stint, run.path, "--from", "0s")
    assert 1000 < kept["leaf"]["calls"] < 30_000
    replay = stint("replay", run.path)
    assert "begin doomed [13]" in replay.stdout and "mark  last words" in replay.stdout
    assert "holds only what happened from" in replay.stderr


@pytest.mark.parametrize("watched", ["request", "take_lock"])
def test_a_rare_stall_saves_a_recording_that_names_it(stint, program, watched):
    trigger = ["--save-when", watched, "--slower-than", "45ms", "--save-interval", "0"]
    record(stint, program, "stall", mode=trigger)
    saved = sorted(stint.folder.glob("run.snapshot-*.stint"))[-1]
    assert "slow_call" in kinds(stint, saved)
    call = next(call for call in slowest(stint, saved, "request") if call["detail"] == 150_000)
    assert call["duration"] >= 50 * MS
    assert (call["stalled_in"][-1], call["stall_cause"]) == ("take_lock", "sleep")


def test_saves_are_numbered_and_limited_and_overwrite_nothing(stint, program):
    (stint.folder / "run.snapshot-2.stint").write_text("mine")
    run = record(stint, program, "snapshots", 25, mode=["--save-interval", "1h"])
    assert len(list(stint.folder.glob("run.snapshot-*.stint"))) == 11
    assert (stint.folder / "run.snapshot-2.stint").read_text() == "mine"
    assert run.warnings["saves_skipped"]["count"] == 15


@pytest.mark.parametrize("mode", [[], ALL], ids=["default", "timeline"])
def test_a_program_resets_pauses_and_saves_itself(stint, program, mode):
    run = record(stint, program, "switches", mode=mode)
    assert run.calls("work", "branch", "leaf", "nap") == [2, 3200, 6400, 1]
    recorded, last_nap = map(int, run.result.stderr.split())
    # Either of the other naps would add 100 ms.
    assert MS <= run["nap"]["total"] <= run["main"]["total"] < recorded + 50 * MS
    assert rows(stint, run.path, "--latency")["nap"]["timed_max"] < last_nap + 50 * MS
    assert run.report["marks"] == []
    assert [(level["count"], level["max"]) for level in run.report["counters"]] == [(1, 1)]
    assert rows(stint, "run.snapshot-1.stint")["leaf"]["calls"] == 6000
    if mode:
        assert rows(stint, run.path, "--from", "0s")["leaf"]["calls"] == 6400


@pytest.mark.parametrize("mode", [[], ALL], ids=["default", "timeline"])
def test_control_from_outside(stint, program, mode):
    with serving(stint, program, "--paused", *mode) as (pid, call):
        call(100_000)
        stint("resume", pid)
        call(5000)
        first = stint("snapshot", pid).stdout.strip()
        stint("reset", pid)
        call(70)
        stint("pause", pid)
        call(100_000)
        stint("snapshot", pid, "-o", "second.stint")
        stint("resume", pid)
        call(3)
    assert Path(first) == stint.folder / "run.snapshot-1.stint"
    for path, calls in (first, 5000), ("second.stint", 70), ("run.stint", 73):
        assert rows(stint, path)["branch"]["calls"] == calls
        assert "cut_short" not in kinds(stint, path)
        if mode:
            assert rows(stint, path, "--from", "0s")["branch"]["calls"] == calls


def test_a_snapshot_has_the_live_heap(stint, program):
    with serving(stint, program, "--heap") as (pid, call):
        call(1)
        call(1)
        stint("snapshot", pid, "-o", "live.stint")
        call(1)
    sites = stint.json("heap", "live.stint")["sites"]
    assert 2 * 12345 in [site["unfreed_bytes"] for site in sites]


@pytest.mark.skipif(os.getuid() != 0, reason="only root can become another user")
def test_another_user_cannot_control_a_recording(stint, program):
    with serving(stint, program) as (pid, call), open(stint.path) as binary:
        # By descriptor, as the other user may not be allowed along the path.
        refused = subprocess.run(
            [f"/proc/self/fd/{binary.fileno()}", "pause", str(pid)],
            pass_fds=[binary.fileno()],
            user=65534,
            cwd="/",
            capture_output=True,
            text=True,
        )
        call(5)
    assert refused.returncode == 2 and "another user" in refused.stderr
    assert rows(stint, "run.stint")["branch"]["calls"] == 5


def test_options_come_from_the_environment_too(stint, program):
    environment = {"STINT_OUTPUT": "own.stint", "STINT_KEEP_LAST": "1MB", "STINT_TIME_ALL": "1"}
    subprocess.run([program, "story"], cwd=stint.folder, env=environment, check=True)
    assert "mark  start" in stint("replay", "own.stint").stdout


@pytest.mark.parametrize(
    "arguments, status, cause",
    [
        (["snapshot", os.getpid()], 2, "not being recorded"),
        (["pause", 2**22 + 1], 2, "no such process"),
        (["run", "--keep-last", "10", "true"], 125, "give a time, a size or both"),
        (["run", "--save-when", "main", "true"], 125, "go together"),
    ],
    ids=["unrecorded", "absent", "no-unit", "no-limit"],
)
def test_bad_calls_name_their_cause(stint, arguments, status, cause):
    assert cause in stint(*arguments, status=status).stderr


@pytest.mark.unsanitized
def test_f1_a_file_size_limit_costs_only_events(stint, program):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000))

    run = record(stint, program, "threads", 1, 12_000_000, mode=ALL, preexec_fn=limit)
    kept = rows(stint, run.path, "--from", "0s")
    assert run["leaf"]["calls"] == 24_000_000 > kept["leaf"]["calls"] > 0
    missing = 36_000_000 - kept["leaf"]["calls"] - kept["branch"]["calls"]
    assert run.warnings["lost_events"]["count"] == pytest.approx(2 * missing, rel=0.05)


def test_f1_a_stalled_collector_does_not_hold_the_program(stint, program):
    with serving(stint, program, *ALL, STINT_TMPDIR=stint.folder) as (_, call):
        with stalled_collector(stint):
            call(2_000_000)
    run = Recording(stint, stint.folder / "run.stint", None)
    kept = rows(stint, run.path, "--from", "0s")
    assert run["leaf"]["calls"] == 4_000_000
    missing = 6_000_000 - kept["leaf"]["calls"] - kept["branch"]["calls"]
    assert run.warnings["lost_events"]["count"] == pytest.approx(2 * missing, rel=0.01)


def test_a_running_flight_recorder_can_be_read_raw(stint, program):
    with serving(stint, program, "--keep-last", "1MB", "--time-all") as (_, call):
        call(10)
        assert stint("replay", "run.stint").stdout.count("begin leaf") == 20


def test_slow_work_shows_progress_on_a_terminal_and_erases_it(stint):
    terminal, stderr = pty.openpty()
    started = time.monotonic()
    with subprocess.Popen(
        [stint.path, "report", "-"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=stderr
    ) as process:
        os.close(stderr)
        shown = os.read(terminal, 10_000)
        assert time.monotonic() - started > 0.9
        process.communicate(b"main;work 5\n")
    with open(terminal, "rb", buffering=0) as rest, contextlib.suppress(OSError):
        while more := rest.read(10_000):  # A terminal ends in an error.
            shown += more
    assert re.fullmatch(rb"(\rstint: report: [^\r]+\r)+\r +\r", shown)


def test_a_window_neither_gates_on_nor_measures_a_demoted_function(stint, program):
    run = record(stint, program, "threads", 1, 30_000_000, mode=["--timeline"])
    assert rows(stint, run.path, "--from", "0s")["leaf"]["timing"] != "measured"
    gate = ["diff", run.path, run.path, "--fail-above", "2", "--measure", "calls", "--from", "0s"]
    assert "no count of calls for" in stint(*gate, status=2).stderr
    stint(*gate, "--function", "main")
