"""Reported times against the truth: the shares of phases, and what an empty scope leaves."""

import re
import statistics
from collections import defaultdict
from pathlib import Path

import programs
from harness import Bench, print_table


def shares(times: dict[str, float]) -> dict[str, float]:
    return {phase: 100 * time / sum(times.values()) for phase, time in times.items()}


def true_shares(bench: Bench, plain: Path) -> dict[str, float]:
    times: dict[str, float] = defaultdict(float)
    for phase, seconds in re.findall(r"^truth (\w+) (\S+)$", bench.run([plain]).stderr, re.M):
        times[phase] += float(seconds)
    return shares(times)


def reported_shares(bench: Bench, traced: Path, options: list[str]) -> dict[str, float]:
    bench.run(programs.recorded(bench, traced, options=options))
    rows = programs.flat_rows(bench)
    return shares({row["name"]: row["total"] for row in rows if row["name"].startswith("phase_")})


def phases(bench: Bench) -> None:
    rows = []
    builds = programs.build_workloads(bench, ["plain", "stint"])
    cases: list[tuple[tuple[str, str], list[str]]] = [(key, []) for key in builds]
    cases += [(key, ["--heap"]) for key in builds if key[0] == "json"]  # It allocates the most.
    for (name, compiler), options in cases:
        plain, traced = builds[name, compiler]
        pairs = [
            (true_shares(bench, plain), reported_shares(bench, traced, options))
            for _ in range(bench.options.repeats)
        ]
        errors = {
            phase: statistics.median(ours.get(phase, 0) - true[phase] for true, ours in pairs)
            for phase in pairs[0][0]
        }
        worst = max(errors, key=lambda phase: abs(errors[phase]))
        share = statistics.median(true[worst] for true, _ in pairs)
        judged = bench.at_most(abs(errors[worst]), 3)
        rows.append(
            [" ".join([name, *options]), compiler, worst, share, share + errors[worst], judged]
        )
    header = ["Workload", "Compiler", "Worst phase", "True, %", "Reported, %", "Error, points"]
    print_table("Each phase's share of the run", header, rows)


def residue(bench: Bench) -> None:
    rows = []
    scopes = ("empty", "middle", "outer")
    for compiler in programs.chosen(bench, "compilers"):
        program = programs.build(bench, programs.probe("nested_scopes"), compiler, "scopes")
        profiles = [
            {row["name"]: row for row in programs.profile(bench, program)}
            for _ in range(bench.options.repeats)
        ]
        left = [
            statistics.median(flat[scope]["total"] / flat["empty"]["calls"] for flat in profiles)
            for scope in scopes
        ]
        rows.append([compiler, *(bench.at_most(nanoseconds, 3) for nanoseconds in left)])
    header = ["Compiler", "In itself", "In its parent", "In its grandparent"]
    print_table("Nanoseconds left in totals by each call of an empty scope", header, rows)


def run(bench: Bench) -> None:
    phases(bench)
    residue(bench)
