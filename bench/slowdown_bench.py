"""Wall time of whole programs against their plain -O2 builds, beside gprof and uftrace.

The time under stint includes finishing the file and printing the summary.
"""

import argparse
import shutil
from pathlib import Path
from statistics import geometric_mean

import programs
from harness import Bench, Command, median, print_table, ratio
from peers import UFTRACE

PEERS = ("gprof", "uftrace")
PEER_ROUNDS = 3  # uftrace writes gigabytes in each.


def add_options(parser: argparse.ArgumentParser) -> None:
    programs.add_choice(parser, "peers", PEERS, quick=[])


def peer_slowdown(bench: Bench, peer: str, plain: Path, with_pg: Path) -> float:
    trace = bench.scratch / "uftrace.data"
    command = Command([with_pg])
    if peer == "uftrace":
        command = Command([*UFTRACE, trace, with_pg], clean_up=lambda: shutil.rmtree(trace))
    rounds = min(PEER_ROUNDS, bench.options.repeats)
    runs = bench.side_by_side({"plain": [plain], peer: command}, rounds)
    return ratio(runs[peer], runs["plain"])


def run(bench: Bench) -> None:
    peers = programs.chosen(bench, "peers")
    builds = programs.build_workloads(bench, ["plain", "stint", *(["pg"] if peers else [])])
    for compiler in programs.chosen(bench, "compilers"):
        rows: list[list[object]] = []
        slowdowns = []
        for name in programs.chosen(bench, "workloads"):
            plain, traced, *with_pg = builds[name, compiler]
            runs = bench.side_by_side(
                {"recorded": programs.recorded(bench, traced), "plain": [plain], "alone": [traced]}
            )
            programs.require_same_output(runs)
            recorded, alone = (ratio(runs[key], runs["plain"]) for key in ("recorded", "alone"))
            others = [peer_slowdown(bench, peer, plain, *with_pg) for peer in peers]
            slowdowns.append([recorded, alone, *others])
            judged = [bench.at_most(recorded, 1.15), bench.at_most(alone, 1.05)]
            rows.append([name, median(runs["plain"]), *judged, *others])
        overall, *means = map(geometric_mean, zip(*slowdowns))
        rows.append(["geometric mean", "", bench.at_most(overall, 1.07), *means])
        header = ["Workload", "Plain, s", "stint run", "stint cc, run alone", *peers]
        print_table(f"Slowdown with {compiler}", header, rows)
