"""The fixed costs of recording: start-up time, memory and file size."""

from pathlib import Path

import programs
from harness import MEGABYTE, Bench, difference, median, peak_megabytes, print_table
from made_inputs import many_functions
from programs import WORKLOADS, probe


def added_milliseconds(bench: Bench, plain: Path, traced: Path, *arguments: str) -> float:
    runs = bench.side_by_side(
        {"plain": [plain, *arguments], "recorded": programs.recorded(bench, traced, *arguments)},
        repeats=3 * bench.options.repeats,
    )
    return 1000 * difference(runs["recorded"], runs["plain"])


def start_up(bench: Bench) -> None:
    true = Path("/bin/true")
    rows: list[list[object]] = [["true", bench.at_most(added_milliseconds(bench, true, true), 30)]]
    count = 10_000 if bench.options.quick else 100_000
    program = many_functions(bench, count)
    for compiler in programs.chosen(bench, "compilers"):
        plain, traced = (programs.build(bench, program, compiler, v) for v in ("plain", "stint"))
        title = f"{count:,} functions, {compiler}"
        added = added_milliseconds(bench, plain, traced)
        rows.append([f"{title}, none called", bench.at_most(added, 100)])
        rows.append([f"{title}, all called", added_milliseconds(bench, plain, traced, "all")])
    print_table("Time that stint run adds to a short program", ["Program", "Added, ms"], rows)


def memory(bench: Bench) -> None:
    quick = bench.options.quick
    orders, depth, threads = (15_000, 24, 20_000) if quick else (150_000, 30, 1_000_000)
    # The program, its argument, and the most megabytes of memory and of file.
    cases = {
        f"json, {orders:,} orders": (WORKLOADS["json"], orders, 32, 1),
        f"json, {10 * orders:,} orders": (WORKLOADS["json"], 10 * orders, 32, 1),
        f"mutual recursion {depth} deep": (probe("mutual_recursion"), depth, 64, None),
        f"{threads:,} short threads": (probe("short_threads"), threads, 64, None),
    }
    rows = []
    for compiler in programs.chosen(bench, "compilers"):
        for name, (program, size, memory_limit, file_limit) in cases.items():
            plain, traced = (
                programs.build(bench, program, compiler, v) for v in ("plain", "stint")
            )
            runs = bench.side_by_side(
                {"plain": [plain, size], "recorded": programs.recorded(bench, traced, size)},
                repeats=1,
            )
            programs.require_same_output(runs)
            added = difference(runs["recorded"], runs["plain"], peak_megabytes)
            file = programs.recording(bench).stat().st_size / MEGABYTE
            sizes = [
                bench.at_most(added, memory_limit),
                bench.at_most(file, file_limit or memory_limit),
            ]
            rows.append([name, compiler, *sizes, median(runs["plain"]), median(runs["recorded"])])
    header = ["Program", "Compiler", "Added memory, MB", "File, MB", "Plain, s", "Recorded, s"]
    print_table("Peak of the largest process, and file size, from one run", header, rows)


def run(bench: Bench) -> None:
    start_up(bench)
    memory(bench)
