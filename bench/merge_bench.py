"""stint merge against `go tool pprof -proto`, on many ranks' profiles of 10,000 call paths."""

import random
import shutil
from pathlib import Path

from harness import Bench, median, peak_megabytes, print_table, ratio
from peers import PPROF

PATHS = 10_000
FUNCTIONS = 2_000
DISTINCT_PROFILES = 10  # The rest are copies, which neither tool can know.


def make_profiles(bench: Bench, count: int) -> tuple[list[Path], list[Path]]:
    """The same profiles in each tool's own format."""
    chance = random.Random(1)
    paths = ["main"]
    while len(paths) < PATHS:
        callees = chance.sample(range(FUNCTIONS), 3)
        caller = paths[len(paths) // 3]
        paths += [f"{caller};solver::stage_{callee}(solver::Grid const&)" for callee in callees]
    ours = [bench.scratch / f"{rank}.stint" for rank in range(count)]
    theirs = [path.with_suffix(".pprof") for path in ours]
    for rank in range(count):
        if rank >= DISTINCT_PROFILES:
            for files in (ours, theirs):
                shutil.copy(files[rank % DISTINCT_PROFILES], files[rank])
            continue
        stacks = bench.scratch / "stacks"
        stacks.write_text("".join(f"{path} {chance.randrange(1, 10**6)}\n" for path in paths))
        bench.run([bench.stint, "merge", stacks, "-o", ours[rank]])
        bench.run([bench.stint, "export", stacks, "--format", "pprof", "-o", theirs[rank]])
    return ours, theirs


def run(bench: Bench) -> None:
    most = 100 if bench.options.quick else 1000
    ours, theirs = make_profiles(bench, most)
    rows = []
    for count in (most // 10, most):
        runs = bench.side_by_side(
            {
                "stint": [bench.stint, "merge", *ours[:count], "-o", "sum.stint"],
                "pprof": [*PPROF, "-proto", "-output=sum.pprof", *theirs[:count]],
            },
            min(bench.options.repeats, 3),
        )
        seconds = [median(series) for series in runs.values()]
        memory = [median(series, peak_megabytes) for series in runs.values()]
        rows.append(
            [count, *seconds, bench.at_most(ratio(runs["stint"], runs["pprof"]), 0.5), *memory]
        )
    header = ["Profiles", "stint, s", "pprof, s", "Ratio", "stint, MB", "pprof, MB"]
    print_table("Merging profiles of 10,000 call paths", header, rows)
