"""Importing against wc -l, and exporting against uftrace dump --chrome."""

import shutil
import subprocess
from pathlib import Path

import programs
from harness import MEGABYTE, Bench, BenchError, Command, median, peak_megabytes, print_table, ratio
from made_inputs import TEXT_TRACES, made_trace
from peers import UFTRACE
from programs import EVERY_CALL, WORKLOADS

# The most that each may take, in multiples of wc -l.
TEXT_LIMITS = {kind: 20 if kind.startswith("chrome") else 12 for kind in TEXT_TRACES}
# Other writers' layouts, and programs of other shapes. See probes/trace_maker.cpp.
VARIANTS = [
    ("java-callgraph", "short-names", 12),
    ("java-callgraph", "many-threads", 12),
    ("java-callgraph", "deep", 12),
    ("folded", "deep", 12),
    ("chrome", "long-names", 20),
    ("chrome", "many-threads", 20),
    ("chrome-clang", "usual", 20),
    ("chrome-pytorch", "usual", 20),
]
COREPROF_RECORD_BYTES = 12


def uftrace_recording(bench: Bench, orders: int) -> tuple[Path, Path]:
    """The real calls of the json workload, as uftrace's folder and as its Chrome JSON."""
    program = programs.build(bench, WORKLOADS["json"], "gcc", "pg")
    folder = bench.cached(
        f"uftrace-{program.name}-{orders}",
        lambda path: bench.run([*UFTRACE, path, program, orders]),
    )

    def dump(path: Path) -> None:
        with path.open("wb") as out:
            subprocess.run(["uftrace", "dump", "--chrome", "-d", folder], stdout=out, check=True)

    return folder, bench.cached(f"{folder.name}.json", dump)


def report(bench: Bench, trace: Path) -> Command:
    return Command([bench.stint, "report", trace], keep_output=False)


def require_clean(bench: Bench, trace: Path) -> None:
    """Skipping what it cannot read would make any importer fast. This also fills the page cache."""
    result = bench.json("report", trace)
    if result["warnings"] or not result["functions"]:
        raise BenchError(f"{trace} did not read cleanly: {result['warnings']}")


def text_row(bench: Bench, title: str, trace: Path, limit: int) -> list[object]:
    require_clean(bench, trace)
    runs = bench.side_by_side({"stint": report(bench, trace), "wc": ["wc", "-l", trace]})
    megabytes = trace.stat().st_size / MEGABYTE
    return [
        title,
        round(megabytes),
        round(megabytes / median(runs["stint"])),
        bench.at_most(ratio(runs["stint"], runs["wc"]), limit),
        round(median(runs["stint"], peak_megabytes)),
        bench.at_most(median(runs["stint"], peak_megabytes) / megabytes, 0.5),
    ]


def imports(bench: Bench, megabytes: int, uftrace_json: Path | None) -> None:
    rows = [
        text_row(bench, kind, made_trace(bench, kind, megabytes), limit)
        for kind, limit in TEXT_LIMITS.items()
    ]
    for kind, shape, limit in VARIANTS:
        trace = made_trace(bench, kind, megabytes, shape)
        rows.append(text_row(bench, f"{kind}, {shape}", trace, limit))
        trace.unlink()  # Kept, they would push each other out of the page cache.
    if uftrace_json:
        rows.append(text_row(bench, "chrome, from uftrace", uftrace_json, TEXT_LIMITS["chrome"]))
    header = ["Input", "MB", "MB/s", "Times wc -l", "Peak MB", "Peak / size"]
    print_table("stint report on text traces", header, rows)

    trace = made_trace(bench, "coreprof", megabytes)
    require_clean(bench, trace)
    runs = bench.side_by_side({"stint": report(bench, trace)})["stint"]
    rate = trace.stat().st_size / COREPROF_RECORD_BYTES / median(runs) / 1e6
    row = ["coreprof", megabytes, bench.at_least(rate, 30), round(median(runs, peak_megabytes))]
    print_table("stint report on binary traces", ["Input", "MB", "M records/s", "Peak MB"], [row])


def small_imports(bench: Bench) -> None:
    kinds = [*TEXT_LIMITS, "coreprof"]
    runs = bench.side_by_side({kind: report(bench, made_trace(bench, kind, 1)) for kind in kinds})
    rows = [[kind, bench.at_most(1000 * median(runs[kind]), 30)] for kind in kinds]
    print_table("stint report on 1 MB", ["Input", "ms"], rows)


def exports(bench: Bench, orders: int, folder: Path, trace: Path) -> None:
    """Each tool exports its own recording of every call that the same program makes."""
    program = programs.build(bench, WORKLOADS["json"], "gcc", "stint")
    bench.run(programs.recorded(bench, program, orders, options=EVERY_CALL))

    def export(source: Path, name: str) -> Command:
        return Command([bench.stint, "export", source, "--format", name], keep_output=False)

    formats = ("chrome", "perfetto", "speedscope", "pprof", "callgrind", "folded")
    commands = {name: export(programs.recording(bench), name) for name in formats}
    dump = Command(["uftrace", "dump", "--chrome", "-d", folder], keep_output=False)
    runs = bench.side_by_side({"uftrace": dump, "converted": export(trace, "chrome"), **commands})
    rows = [
        [name, median(runs[name]), bench.at_least(ratio(runs["uftrace"], runs[name]), 3)]
        for name in commands
    ]
    converted = [median(runs["converted"]), ratio(runs["uftrace"], runs["converted"])]
    rows.append(["chrome, reading uftrace's JSON first", *converted])
    title = "stint export against uftrace dump --chrome"
    print_table(title, ["Format", "Seconds", "Times as fast"], rows)


def run(bench: Bench) -> None:
    megabytes, orders = (100, 320) if bench.options.quick else (1000, 3200)
    recording = uftrace_recording(bench, orders) if shutil.which("uftrace") else None
    imports(bench, megabytes, recording[1] if recording else None)
    small_imports(bench)
    if recording:
        exports(bench, orders, *recording)
