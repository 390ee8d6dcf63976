"""How often `stint diff --fail-above 10` trips on an unchanged program, and on a slower one."""

import json
from pathlib import Path

import programs
from harness import Argument, Bench, print_table

PHASES = ["hash", "scatter", "divide"]
PHASE_NANOSECONDS = 50e6


def equal_rounds(bench: Bench, program: Path) -> list[int]:
    """The rounds that give each phase a third of the run."""
    trial = 600
    command = programs.recorded(bench, program, *[trial] * len(PHASES), options=["--clock", "cpu"])
    bench.run(command)
    totals = {row["name"]: row["total"] for row in programs.flat_rows(bench)}
    return [round(trial * PHASE_NANOSECONDS / totals[name]) for name in PHASES]


def verdict(bench: Bench, old: str, new: str) -> tuple[bool, bool, str]:
    """Whether the gate trips, whether any change is reported, and the first function."""
    diff: list[Argument] = [bench.stint, "diff", old, new, "--fail-above", 10, "--format", "json"]
    result = json.loads(bench.run(["sh", "-c", '"$@"; [ $? -le 1 ]', "sh", *diff]).stdout)
    return bool(result["regressions"]), result["changed"], result["functions"][0]["name"]


def run(bench: Bench) -> None:
    program = programs.build(bench, programs.probe("three_phases"), "gcc", "stint")
    rounds = equal_rounds(bench, program)
    trials = 4 if bench.options.quick else 20
    tripped = changed = caught = 0
    for trial in range(trials):
        slowed = trial % len(PHASES)
        more = [count * 3 // 2 if at == slowed else count for at, count in enumerate(rounds)]
        for name, counts in {"old": rounds, "same": rounds, "slower": more}.items():
            bench.run([bench.stint, "run", "--repeat", 5, "-o", name, "--", program, *counts])
        failed, any_change, _ = verdict(bench, "old", "same")
        tripped += failed
        changed += any_change
        failed, _, first = verdict(bench, "old", "slower")
        caught += failed and first == PHASES[slowed]
    print_table(
        f"Shares of {trials} trials, with five repeats on each side",
        ["Unchanged: gate trips", "Unchanged: any change shown", "Slower: caught and ranked first"],
        [
            [
                bench.at_most(tripped / trials, 0.05),
                changed / trials,
                bench.at_least(caught / trials, 0.95),
            ]
        ],
    )
