"""What recording the heap costs beside heaptrack, and whether the counts are valgrind's."""

import argparse
import re
import threading
from pathlib import Path

import programs
from harness import MEGABYTE, Argument, Bench, Command, Run, difference, median, print_table, ratio
from programs import WORKLOADS, probe

NAMES = ["json", "threads", "jq", "sqlite3"]
PARTS = ["overhead", "report", "memory", "counts"]
JQ = '[range(%d) | {id: ., name: "n\\(.)", tags: [. %% 7, "x"]}] | group_by(.tags[0]) | length'
SQL = """create table t(id integer primary key, name text);
with recursive n(i) as (values(1) union all select i + 1 from n where i < %d)
insert into t select i, upper(printf('name %%d', i * 7919 %% 100003)) || hex(i) from n;
select count(distinct replace(lower(name), 'a', 'bb')) from t;"""


def add_options(parser: argparse.ArgumentParser) -> None:
    programs.add_choice(parser, "programs", NAMES, quick=["json", "threads"])
    programs.add_choice(parser, "heap_parts", PARTS, quick=PARTS)


def command_for(bench: Bench, name: str, scale: float = 1) -> list[Argument]:
    scale /= 10 if bench.options.quick else 1
    if name == "json":
        return [programs.build(bench, WORKLOADS["json"], "gcc"), int(150_000 * scale)]
    if name == "threads":
        return [programs.build(bench, probe("allocating_threads"), "gcc"), int(5_000_000 * scale)]
    if name == "jq":
        return ["jq", "-n", JQ % (300_000 * scale)]
    return ["sqlite3", ":memory:", SQL % (500_000 * scale)]


def with_heap(bench: Bench, command: list[Argument], *options: str) -> list[Argument]:
    return programs.recorded(bench, *command, options=["-q", "--heap", *options])


def with_heaptrack(bench: Bench, command: list[Argument]) -> list[Argument]:
    return ["heaptrack", "-o", bench.scratch / "heaptrack", *command]


def heap_report(bench: Bench) -> dict[str, int]:
    return bench.json("heap", programs.recording(bench))


def overhead(bench: Bench) -> None:
    rows = []
    for name in programs.chosen(bench, "programs"):
        command = command_for(bench, name)
        runs = bench.side_by_side(
            {
                "plain": command,
                "stint": with_heap(bench, command),
                "heaptrack": with_heaptrack(bench, command),
            }
        )
        programs.require_same_output({tool: runs[tool] for tool in ("plain", "stint")})
        ours, theirs = (difference(runs[tool], runs["plain"]) for tool in ("stint", "heaptrack"))
        count = heap_report(bench)["allocations"]
        share = bench.at_most(ours / theirs, 0.2)
        rows.append([name, f"{count:,}", median(runs["plain"]), ours, theirs, share])
    header = ["Program", "Allocations", "Plain, s", "stint adds, s", "heaptrack adds, s", "Ratio"]
    print_table("Time added, until each tool has written its file", header, rows)


def report(bench: Bench) -> None:
    def both(record: list[Argument], *then: Argument) -> Command:
        script = f'"${{@:1:{len(record)}}}" && "${{@:{len(record) + 1}}}"'
        return Command(["bash", "-c", script, "bash", *record, *then], keep_output=False)

    command = command_for(bench, "json")
    ours, theirs = programs.recording(bench), bench.scratch / "heaptrack.zst"
    runs = bench.side_by_side(
        {
            "stint": both(with_heap(bench, command), bench.stint, "heap", ours),
            "heaptrack": both(with_heaptrack(bench, command), "heaptrack_print", theirs),
        }
    )
    seconds = [median(series) for series in runs.values()]
    sizes = [path.stat().st_size / MEGABYTE for path in (ours, theirs)]
    bench.run(with_heap(bench, command, "--timeline"))
    per_event = ours.stat().st_size / heap_report(bench)["total_calls"]
    rows: list[list[object]] = [
        [
            "Start to report, s",
            *seconds,
            bench.at_most(ratio(runs["stint"], runs["heaptrack"]), 0.5),
        ],
        ["File, MB", *sizes, bench.at_most(sizes[0] / sizes[1], 2)],
        ["With --timeline, bytes for each event", bench.at_most(per_event, 4), "", ""],
    ]
    print_table("The json workload", ["", "stint", "heaptrack", "Ratio"], rows)


def peak_of_all_processes(bench: Bench, command: list[Argument]) -> tuple[Run, int]:
    """The collector is nobody's child, so it is found by its folder."""
    peaks: dict[Path, int] = {}
    done = threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            for process in Path("/proc").glob("[0-9]*"):
                try:
                    if (process / "cwd").readlink() == bench.scratch.resolve():
                        status = (process / "status").read_text()
                        peaks[process] = 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status)[0])
                except (OSError, IndexError):
                    continue

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        return bench.run(command), sum(peaks.values())
    finally:
        done.set()
        watcher.join()


def memory(bench: Bench) -> None:
    run, peak = peak_of_all_processes(bench, with_heap(bench, command_for(bench, "threads", 10)))
    row = [f"{heap_report(bench)['allocations']:,}", run.wall, bench.at_most(peak / MEGABYTE, 256)]
    print_table("Short-lived blocks", ["Allocations", "Time, s", "All processes, MB"], [row])


def counts(bench: Bench) -> None:
    rows = []
    for name in programs.chosen(bench, "programs"):
        command = command_for(bench, name, 0.01)
        summary = bench.run(["valgrind", *command]).stderr.replace(",", "")
        theirs = re.findall(r"usage: (\d+) allocs \d+ frees (\d+) bytes", summary)[0]
        bench.run(with_heap(bench, command))
        ours = heap_report(bench)
        # The loader gives each thread a table with an entry for stint's library too.
        allowed = 2 * 16 if name == "threads" else 0
        rows.append(
            [
                name,
                f"{ours['allocations']:,}",
                bench.at_most(abs(ours["allocations"] - int(theirs[0])), 0),
                bench.at_most(abs(ours["allocated_bytes"] - int(theirs[1])), allowed),
            ]
        )
    print_table("Differences from valgrind", ["Program", "Allocations", "Count", "Bytes"], rows)


def run(bench: Bench) -> None:
    parts = dict(zip(PARTS, [overhead, report, memory, counts]))
    for name in programs.chosen(bench, "heap_parts"):
        parts[name](bench)
