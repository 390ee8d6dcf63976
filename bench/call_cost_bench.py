"""What timing one scope or call adds, against reading the cycle counter twice."""


import programs
from harness import Bench, Run, median, print_table, ratio


def nanoseconds(run: Run) -> float:
    return float(run.stdout)


def run(bench: Bench) -> None:
    rows = []
    for compiler in programs.chosen(bench, "compilers"):
        clock = programs.build(bench, programs.probe("call_cost"), compiler)
        scope = programs.build(bench, programs.probe("call_cost", "-DSCOPE"), compiler, "scopes")
        plain_call, call = (
            programs.build(bench, programs.probe("call_cost", "-DCALL"), compiler, variant)
            for variant in ("plain", "stint")
        )
        for threads in (1, 2):
            runs = bench.side_by_side(
                {
                    "scope": programs.recorded(bench, scope, threads),
                    "clock": [clock, threads],
                    "call": programs.recorded(bench, call, threads, options=["--time-all"]),
                    "plain call": [plain_call, threads],
                }
            )
            floor = median(runs["clock"], nanoseconds)
            for step, untimed in ("scope", 0.0), ("call", median(runs["plain call"], nanoseconds)):
                added = median(runs[step], nanoseconds) - untimed
                times = ratio(runs[step], runs["clock"], nanoseconds) - untimed / floor
                rows.append([compiler, threads, step, added, floor, bench.at_most(times, 1.2)])
    header = ["Compiler", "Threads", "Timed", "Added, ns", "Two rdtsc, ns", "Ratio"]
    print_table("An empty scope, and an empty call under --time-all", header, rows)
