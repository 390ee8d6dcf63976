"""Every command, format and recording mode, on an input and on one ten times as large.

Times are the better of two runs, and peers run once. They include the recorded program's own, and
memory includes the collector's.
"""

import argparse
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from breadth_inputs import COMPRESSORS, Inputs
from harness import Argument, Bench, Command, median, peak_megabytes, print_table, wall
from made_inputs import TEXT_TRACES, many_functions
from peers import HEAPTRACK, PERF, PPROF, UFTRACE
from programs import EVERY_CALL, recorded

MOST_GROWTH = 13  # Ten, and some for sorting and for caches that no longer hold the input.
ROUNDS = 2
# How much of each dimension the large input has. --quick takes a fifth.
SIZES = {
    "orders": 30_000,
    "traced orders": 3_000,  # About 1,550 calls each.
    "paths": 40_000,
    "functions": 30_000,
    "compiled functions": 5_000,
    "threads": 2_000,
    "short threads": 20_000,
    "forks": 2_000,
    "programs": 1_000,
    "sites": 200_000,
    "blocks": 3_000_000,
    "stacks": 500_000,
    "files": 500,
    "MB": 100,
}

Words = Sequence[Argument]
Sized = Callable[[int], Words]  # Gives the command line for an input of this size.


@dataclass(frozen=True)
class Case:
    title: str
    dimension: str  # A key of SIZES, or empty for a command that has no input.
    ours: Sized
    peer: Sized | None = None


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cases", default="", metavar="REGEX", help="the rows of breadth to run")


def building(inputs: Inputs) -> Iterator[Case]:
    bench = inputs.bench

    def compile_with(compiler: str, *prefix: Argument) -> Sized:
        return lambda n: [*prefix, compiler, "-g", many_functions(bench, n).source, "-o", "built"]

    for name in ("gcc", "clang"):
        ours = compile_with(name, bench.stint, "cc")
        yield Case(f"cc {name}", "compiled functions", ours, compile_with(name))
    yield Case("calibrate", "", lambda _: [bench.stint, "calibrate"])


def recording(inputs: Inputs) -> Iterator[Case]:
    def case(dimension: str, *options: str, built: str = "stint", peer: Words = ()) -> Case:
        def program(count: int, variant: str) -> Words:
            return inputs.program(dimension.removeprefix("traced "), count, variant)

        def theirs(count: int) -> Words:
            return [*peer, f"{peer[0]}.data", *program(count, "pg" if peer == UFTRACE else "plain")]

        return Case(
            " ".join(["run", *options]) + ("" if built == "stint" else f", built {built}"),
            dimension,
            lambda count: recorded(inputs.bench, *program(count, built), options=options),
            theirs if peer else None,
        )

    yield case("orders")
    yield case("orders", built="plain", peer=PERF)
    for options in ("--clock=cpu", "--sampling=off", "--paused", "--keep-last=1s", "--timeline"):
        yield case("orders", options)
    yield case("orders", "--heap", built="plain", peer=HEAPTRACK)
    yield case("orders", "--no-stacks", built="plain")
    yield case("traced orders", "--repeat=3")
    yield case("traced orders", "--time-all", peer=UFTRACE)
    yield case("traced orders", *EVERY_CALL, peer=UFTRACE)
    yield case("traced orders", "--heap", "--timeline")
    yield case("paths", "--time-all", peer=UFTRACE)  # Or its tiny functions would be demoted.
    for dimension in ("functions", "threads", "forks", "programs"):
        yield case(dimension, peer=UFTRACE if dimension == "functions" else ())
        yield case(dimension, "--timeline")
    yield case("short threads")
    yield case("programs", "--keep-last=1s", "--save-when=main", "--slower-than=1h")
    for dimension in ("sites", "blocks", "threads", "forks", "programs"):
        is_followed = dimension not in ("forks", "programs")
        yield case(dimension, "--heap", built="plain", peer=HEAPTRACK if is_followed else ())
    stint = inputs.bench.stint
    yield Case(
        "run -o %p",
        "forks",
        lambda count: [stint, "run", "-o", "%p.stint", "--", *inputs.program("forks", count)],
    )


def snapshots(inputs: Inputs) -> Iterator[Case]:
    def case(dimension: str, *options: str) -> Case:
        def ours(count: int) -> Words:
            pid = inputs.waiting(inputs.program(dimension, count), *options)
            return [inputs.bench.stint, "snapshot", pid, "-o", "snapshot.stint"]

        return Case(" ".join(["snapshot", *options]), dimension, ours)

    yield case("paths", "--time-all")
    yield case("paths", "--time-all", "--keep-last=1h")
    yield case("sites", "--heap")


def reader(inputs: Inputs, dimension: str, files: Sized) -> Callable[..., Case]:
    """Makes cases from a command and its options, which are given `files`."""

    def case(command: str, peer: Sized | None = None) -> Case:
        name, *options = command.split()
        return Case(
            command, dimension, lambda n: [inputs.bench.stint, name, *files(n), *options], peer
        )

    return case


def large_trees(inputs: Inputs) -> Iterator[Case]:
    def pprof(*options: str, copies: int = 1) -> Sized:
        return lambda count: [*PPROF, *options, *[inputs.stacks(count, "pprof")] * copies]

    case = reader(inputs, "stacks", lambda count: [inputs.stacks(count)])
    yield case("report", pprof("-top"))
    for view in ("--tree", "--tree -n 0", "--callers step_7", "--edges", "--exclude step_7"):
        yield case(f"report {view}")
    for name in ("json", "csv", "html"):
        yield case(f"report --format {name}")
    yield case("view --browser true -o page.html")
    yield case("export --format callgrind", pprof("-callgrind"))
    yield case("export --format pprof", pprof("-proto"))
    yield case("export --format folded")
    yield case("export --format speedscope")

    case = reader(inputs, "stacks", lambda count: [inputs.stacks(count)] * 2)
    yield case("diff", pprof("-top", "-diff_base", copies=2))
    for name in ("json", "markdown", "html"):
        yield case(f"diff --format {name}")
    yield case("merge -o sum.stint")

    def ranks(tool: str) -> Sized:
        return lambda count: inputs.copies(inputs.stacks(2_000, tool), count)

    case = reader(inputs, "files", ranks("stint"))
    yield case("merge -o sum.stint", lambda count: [*PPROF, "-proto", *ranks("pprof")(count)])


def recordings(inputs: Inputs) -> Iterator[Case]:
    def of(dimension: str, *options: str, built: str = "stint") -> Callable[..., Case]:
        def file(count: int) -> Words:
            program = inputs.program(dimension.removeprefix("traced "), count, built)
            return [inputs.recording(program, *options)]

        return reader(inputs, dimension, file)

    def gprof(count: int) -> Words:
        program = inputs.program("functions", count, "pg")
        return ["gprof", "-b", "-p", program[0], inputs.gmon(program)]

    def perf(count: int) -> Words:
        data = inputs.by_peer(inputs.program("orders", count, "plain"), PERF)
        return ["perf", "report", "--stdio", "--no-inline", "-i", data]

    def uftrace(*command: str) -> Sized:
        def words(count: int) -> Words:
            data = inputs.by_peer(inputs.program("orders", count, "pg"), UFTRACE)
            return ["uftrace", *command, "-d", data]

        return words

    def heaptrack(count: int) -> Words:
        return [
            "heaptrack_print",
            inputs.by_peer(inputs.program("sites", count, "plain"), HEAPTRACK),
        ]

    def stripped(count: int) -> Words:
        program = inputs.program("functions", count)
        return [inputs.stripped_recording(program), "--symbols", program[0]]

    yield of("functions")("report -n 0", gprof)
    yield of("functions")("report --latency --waiting")
    yield reader(inputs, "functions", stripped)("resolve -o named.stint")
    yield of("orders", built="plain")("report --tree", perf)
    yield of("orders")("report --lines")
    for view in ("--by thread", "--spread threads", "--format html"):
        yield of("threads")(f"report {view}")
    for view in ("--by process", "--format html"):
        yield of("forks")(f"report {view}")

    case = of("traced orders", *EVERY_CALL)
    yield case("report --from 1ns", uftrace("report"))
    yield case("report --slowest")
    yield case("report --format html")
    yield case("replay", uftrace("replay"))
    yield case("export --format chrome", uftrace("dump", "--chrome"))
    yield case("export --format perfetto")
    yield case("export --format speedscope")
    yield of("forks", "--timeline")("export --format perfetto")

    case = of("sites", "--heap", built="plain")
    yield case("heap", heaptrack)
    for command in ("heap --format json", "heap --format csv", "report", "report --format html"):
        yield case(command)
    yield case("export --heap --format pprof")
    case = of("blocks", "--heap", "--timeline", built="plain")
    yield case("heap --events")
    yield case("heap --checks --overlap --cache-lines")


def imports(inputs: Inputs) -> Iterator[Case]:
    def case(kind: str) -> Case:
        command = "heap" if kind.startswith("chattymalloc") else "report"
        return Case(
            f"{command} {kind}",
            "MB",
            lambda n: [inputs.bench.stint, command, inputs.trace(kind, n)],
        )

    for kind in (*TEXT_TRACES, "coreprof", "chattymalloc"):
        yield from (case(kind), *(case(f"{kind}.{suffix}") for suffix in COMPRESSORS))


def measure(bench: Bench, case: Case, least_lead: float) -> list[object]:
    def command(words: Words) -> Command:
        return Command(words, keep_output=False, with_orphans=words[1] == "run")

    size = SIZES.get(case.dimension, 0) // (5 if bench.options.quick else 1)
    runs = bench.side_by_side(
        {"small": command(case.ours(size // 10)), "large": command(case.ours(size))},
        1 if bench.options.quick else min(ROUNDS, bench.options.repeats),
    )
    seconds = [min(map(wall, series)) for series in runs.values()]
    row: list[object] = [case.title, f"{size:,} {case.dimension}" if size else ""]
    row += [
        *(f"{each:.3f}" for each in seconds),
        bench.at_most(seconds[1] / seconds[0], MOST_GROWTH),
    ]
    row += [round(median(series, peak_megabytes)) for series in runs.values()]
    if not case.peer:
        return [*row, "", "", "", ""]
    words = case.peer(size)
    peer = bench.run(command(words))
    lead = peer.wall / seconds[1]
    row += ["pprof" if words[0] == "go" else words[0], peer.wall, round(peak_megabytes(peer))]
    return [*row, bench.at_least(lead, least_lead) if least_lead else lead]


def run(bench: Bench) -> None:
    header = ["Command", "Large input", "Small, s", "Large, s", "Growth", "Small, MB", "Large, MB"]
    header += ["Peer", "Its s", "Its MB", "Times as fast"]
    # Where both times are mostly the compiler's or the program's own, the lead has no target.
    for title, cases, least_lead in [
        ("Building", building, 0),
        ("Recording", recording, 0),
        ("Snapshots, with the memory of the command alone", snapshots, 0),
        ("Reading large trees", large_trees, 2),
        ("Reading recordings", recordings, 2),
        ("Importing", imports, 2),
    ]:
        with Inputs(bench) as inputs:
            rows = [
                measure(bench, case, least_lead)
                for case in cases(inputs)
                if re.search(bench.options.cases, f"{case.title}: {case.dimension}")
            ]
        if rows:
            print_table(title, header, rows)
