"""The programs that benchmarks record: choosing, building and profiling them."""

import argparse
import hashlib
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import ROOT, Argument, Bench, BenchError, Run

FOLDER = ROOT / "bench"
EVERY_CALL = ["--timeline", "--time-all"]
COMPILERS = {"gcc": {".c": "gcc", ".cpp": "g++"}, "clang": {".c": "clang", ".cpp": "clang++"}}


@dataclass(frozen=True)
class Program:
    source: Path
    flags: Sequence[Argument] = ()  # They follow the source, so they may be libraries and sources.


WORKLOADS = {
    "json": Program(FOLDER / "workloads/json.cpp"),
    "image": Program(FOLDER / "workloads/image.c", ["-lm"]),
    "twins": Program(FOLDER / "workloads/twins.c"),
    "javascript": Program(
        FOLDER / "workloads/javascript.c", ["/usr/share/duktape/duktape.c", "-lm"]
    ),
    "graph": Program(FOLDER / "workloads/graph.cpp"),
    "config": Program(FOLDER / "workloads/config.cpp", ["-pthread"]),
}


def probe(name: str, *flags: str) -> Program:
    return Program(FOLDER / f"probes/{name}.c", ["-pthread", *flags])


def add_choice(
    parser: argparse.ArgumentParser, name: str, choices: Iterable[str], quick: Sequence[str]
) -> None:
    """Adds --NAME A,B, whose value `chosen` gives."""
    known = list(choices)

    def parse(text: str) -> list[str]:
        names = [] if text == "none" else text.split(",")
        if unknown := set(names) - set(known):
            raise argparse.ArgumentTypeError(f"unknown: {', '.join(unknown)}")
        return names

    parser.add_argument(
        f"--{name.replace('_', '-')}", type=parse, metavar="A,B", help=f"from {','.join(known)}"
    )
    parser.set_defaults(**{f"all_{name}": known, f"quick_{name}": quick})


def chosen(bench: Bench, name: str) -> list[str]:
    options = vars(bench.options)
    default = options[f"quick_{name}" if bench.options.quick else f"all_{name}"]
    return list(default if options[name] is None else options[name])


def add_options(parser: argparse.ArgumentParser) -> None:
    add_choice(parser, "workloads", WORKLOADS, quick=["json"])
    add_choice(parser, "compilers", COMPILERS, quick=["gcc"])


def build(bench: Bench, program: Program, compiler: str, variant: str = "plain") -> Path:
    """Builds at -O2, as "plain", with "pg", with "stint" or with "scopes" only."""
    prefixes: dict[str, list[Argument]] = {
        "stint": [bench.stint, "cc"],
        "scopes": [bench.stint, "cc", "--scopes-only"],
    }
    command = [*prefixes.get(variant, []), COMPILERS[compiler][program.source.suffix], "-O2", "-g"]
    command += ["-std=c++17"] if program.source.suffix == ".cpp" else []
    command += ["-pg"] if variant == "pg" else []
    command += [program.source, *program.flags]

    inputs = [program.source, FOLDER / "workloads/phases.h"]
    if variant in prefixes:
        inputs += [bench.stint, *sorted((bench.stint.parents[1] / "lib/stint").glob("*"))]
    key = hashlib.sha256(repr([command, [path.stat().st_mtime_ns for path in inputs]]).encode())
    name = f"{program.source.stem}-{compiler}-{variant}-{key.hexdigest()[:12]}"
    return bench.cached(name, lambda path: bench.run([*command, "-o", path]))


def build_workloads(bench: Bench, variants: Sequence[str]) -> dict[tuple[str, str], list[Path]]:
    """Each chosen workload and compiler with its variants, all built before any is timed."""
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = {
            (name, compiler): [
                pool.submit(build, bench, WORKLOADS[name], compiler, variant)
                for variant in variants
            ]
            for compiler in chosen(bench, "compilers")
            for name in chosen(bench, "workloads")
        }
    return {key: [job.result() for job in builds] for key, builds in jobs.items()}


def recording(bench: Bench) -> Path:
    return bench.scratch / "run.stint"


def recorded(bench: Bench, *command: Argument, options: Sequence[str] = ()) -> list[Argument]:
    """The command line that records `command` into `recording(bench)`."""
    return [bench.stint, "run", "-o", recording(bench), *options, "--", *command]


def profile(bench: Bench, *command: Argument) -> list[dict[str, Any]]:
    """Records a command, and returns the rows of its flat profile."""
    bench.run(recorded(bench, *command))
    return flat_rows(bench)


def flat_rows(bench: Bench) -> list[dict[str, Any]]:
    """The flat profile of the last recording."""
    return list(bench.json("report", recording(bench))["functions"])


def require_same_output(runs: dict[str, list[Run]]) -> None:
    """A fast run that computed something else proves nothing."""
    outputs = {name: {run.stdout for run in series} for name, series in runs.items()}
    if len(set.union(*outputs.values())) != 1:
        raise BenchError(f"the program's output changed: {outputs}")
