"""What a timeline costs to record, store and read, and what a flight recorder costs a server."""

import argparse
import shutil

import programs
from harness import (
    Argument,
    Bench,
    BenchError,
    Command,
    Run,
    median,
    peak_megabytes,
    print_table,
    ratio,
)
from peers import UFTRACE
from programs import EVERY_CALL

PARTS = ["cost", "size", "server", "window"]
STEPS = 5_000_000  # As in call_cost.c.


def add_options(parser: argparse.ArgumentParser) -> None:
    programs.add_choice(parser, "timeline_parts", PARTS, quick=PARTS)


def uftrace(*command: Argument) -> list[Argument]:
    return [*UFTRACE, "uftrace.data", *command]


def recorded_calls(bench: Bench) -> int:
    report = bench.json("report", programs.recording(bench))
    if any(warning["kind"] == "lost_events" for warning in report["warnings"]):
        raise BenchError("events were lost")
    return sum(row["calls"] or 0 for row in report["functions"])


def first_number(run: Run) -> float:
    return float(run.stdout.split()[0])


def second_number(run: Run) -> float:
    return float(run.stdout.split()[1])


def cost(bench: Bench) -> None:
    rows = []
    for compiler in programs.chosen(bench, "compilers"):
        clock = programs.build(bench, programs.probe("call_cost"), compiler)
        plain, traced, pg = (
            programs.build(bench, programs.probe("call_cost", "-DCALL"), compiler, variant)
            for variant in ("plain", "stint", "pg")
        )
        ours = programs.recorded(bench, traced, options=EVERY_CALL)
        runs = bench.side_by_side({"stint": ours, "clock": [clock], "plain": [plain]})
        floor, untimed = (median(runs[name], first_number) for name in ("clock", "plain"))
        times = ratio(runs["stint"], runs["clock"], first_number) - untimed / floor
        used, peer = (
            min(bench.run(Command(command, with_orphans=True)).cpu for _ in range(3)) * 1e9 / STEPS
            for command in (ours, uftrace(pg))
        )
        recorded_calls(bench)
        rows.append(
            [compiler, bench.at_most(times, 1.4), used, peer, bench.at_most(used / peer, 0.5)]
        )
    header = ["Compiler", "Added, in two rdtsc", "CPU, ns", "uftrace's CPU, ns", "Ratio"]
    print_table("An empty call under --timeline --time-all", header, rows)


def size(bench: Bench) -> None:
    rows = []
    for (name, compiler), [traced] in programs.build_workloads(bench, ["stint"]).items():
        bench.run(programs.recorded(bench, traced, options=EVERY_CALL))
        calls = recorded_calls(bench)
        each = programs.recording(bench).stat().st_size / calls
        rows.append([name, compiler, f"{calls:,}", bench.at_most(each, 4)])
    print_table(
        "The file of --timeline --time-all", ["Program", "Compiler", "Calls", "Bytes a call"], rows
    )


def server(bench: Bench) -> None:
    plain, traced = (
        programs.build(bench, programs.probe("server"), "gcc", variant)
        for variant in ("plain", "stint")
    )
    requests = 20_000 if bench.options.quick else 200_000
    commands: dict[str, list[Argument]] = {
        "plain": [plain, requests],
        "flight": programs.recorded(bench, traced, requests, options=["--keep-last", "10s"]),
        "paused": programs.recorded(
            bench, traced, requests, options=["--keep-last=10s", "--paused"]
        ),
    }
    runs = bench.side_by_side(
        {name: Command(words, {"CLIENT": str(plain)}) for name, words in commands.items()}
    )
    rows = [
        [title, median(runs["plain"], measure), median(runs[name], measure)]
        + [bench.at_most(ratio(runs[name], runs["plain"], measure), limit)]
        for title, name, measure, limit in [
            ("99.9th percentile, --keep-last 10s", "flight", second_number, 1.1),
            ("Mean, --paused", "paused", first_number, 1.02),
        ]
    ]
    print_table("Latency of a server on loopback", ["", "Plain, µs", "Recorded, µs", "Ratio"], rows)


def window(bench: Bench) -> None:
    orders = 15_000 if bench.options.quick else 65_000  # About 1,550 calls each.
    traced, pg = (
        programs.build(bench, programs.WORKLOADS["json"], "gcc", variant)
        for variant in ("stint", "pg")
    )
    bench.run(programs.recorded(bench, traced, orders, options=EVERY_CALL))
    bench.run(uftrace(pg, orders))
    runs = bench.side_by_side(
        {
            "stint": [bench.stint, "report", programs.recording(bench), "--from", "1ns"],
            "uftrace": ["uftrace", "report", "-d", "uftrace.data"],
        },
        repeats=1,
    )
    shutil.rmtree(bench.scratch / "uftrace.data")
    row = [f"{recorded_calls(bench):,}", median(runs["stint"]), median(runs["uftrace"])]
    row += [bench.at_least(ratio(runs["uftrace"], runs["stint"]), 10)]
    row += [bench.at_most(median(runs["stint"], peak_megabytes), 256)]
    header = ["Calls", "stint, s", "uftrace, s", "Times as fast", "Memory, MB"]
    print_table("A report on a window that spans the whole run", header, [row])


def run(bench: Bench) -> None:
    parts = {"cost": cost, "size": size, "server": server, "window": window}
    for name in programs.chosen(bench, "timeline_parts"):
        parts[name](bench)
