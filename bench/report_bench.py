"""Reports on large profiles, beside `go tool pprof` on the same stacks."""

from harness import Bench, Command, median, peak_megabytes, print_table, ratio
from made_inputs import folded_stacks
from peers import PPROF

# For each view, stint's options and pprof's nearest equivalent.
VIEWS: dict[str, tuple[list[str], list[str]]] = {
    "flat": ([], ["-top", "-nodecount=25"]),
    "flat, every row": (["--limit", "0"], ["-top", "-nodefraction=0"]),
    "callers": (["--callers", "step_7"], ["-peek", r"step_7\b"]),
    "tree": (["--tree"], []),
    "JSON": (["--format", "json"], []),
    "JSON with the tree": (["--format", "json", "--tree"], []),
}


def compare(bench: Bench, paths: int) -> list[list[object]]:
    folded = folded_stacks(bench, paths)
    bench.run([bench.stint, "merge", folded, "-o", "stacks.stint"])
    bench.run([bench.stint, "export", folded, "--format", "pprof", "-o", "stacks.pb.gz"])
    rows: list[list[object]] = []
    for view, (ours, theirs) in VIEWS.items():
        commands = {"stint": Command([bench.stint, "report", "stacks.stint", *ours], {}, False)}
        if theirs:
            commands["pprof"] = Command([*PPROF, *theirs, "stacks.pb.gz"], {}, False)
        runs = bench.side_by_side(commands)
        row: list[object] = [f"{paths:,}", view, f"{median(runs['stint']):.3f}"]
        row.append(median(runs["stint"], peak_megabytes))
        if theirs:
            row += [median(runs["pprof"]), bench.at_least(ratio(runs["pprof"], runs["stint"]), 2)]
        rows.append(row if theirs else [*row, "", ""])
    return rows


def run(bench: Bench) -> None:
    sizes = (10_000, 100_000) if bench.options.quick else (100_000, 1_000_000)
    print_table(
        "stint report",
        ["Call paths", "View", "stint, s", "stint, MB", "pprof, s", "Times faster"],
        [row for paths in sizes for row in compare(bench, paths)],
    )
