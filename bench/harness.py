"""What every benchmark shares: side-by-side runs, their ratios, targets and tables.

A benchmark is a module bench/NAME_bench.py with a docstring and `run(bench: Bench) -> None`. It may
also define `add_options(parser)`. bench/run finds it by its name.
"""

import argparse
import ctypes
import json
import os
import resource
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
MEGABYTE = 1e6
PR_SET_CHILD_SUBREAPER = 36

Argument = str | int | Path


class BenchError(Exception):
    """A benchmark could not be run."""


@dataclass(frozen=True)
class Run:
    """One finished command. CPU time and memory include the children that it waited for."""

    wall: float  # Seconds.
    cpu: float  # Seconds, user and system.
    peak_bytes: int  # Of the largest single process.
    stdout: str
    stderr: str


@dataclass(frozen=True)
class Command:
    arguments: Sequence[Argument]
    environment: Mapping[str, str] = field(default_factory=dict)
    keep_output: bool = True  # False discards standard output, for commands that print a lot.
    clean_up: Callable[[], object] = lambda: None  # Follows each run, and is not timed.
    with_orphans: bool = False  # Adds the CPU time and memory of those, such as stint's collector.


Measure = Callable[[Run], float]


def wall(run: Run) -> float:
    return run.wall


def cpu(run: Run) -> float:
    return run.cpu


def peak_megabytes(run: Run) -> float:
    return run.peak_bytes / MEGABYTE


def median(runs: Iterable[Run], measure: Measure = wall) -> float:
    return statistics.median(map(measure, runs))


def ratio(runs: Sequence[Run], baseline: Sequence[Run], measure: Measure = wall) -> float:
    """The median ratio of neighbouring runs, which cancels the machine's drift."""
    return statistics.median(measure(a) / measure(b) for a, b in zip(runs, baseline, strict=True))


def difference(runs: Sequence[Run], baseline: Sequence[Run], measure: Measure = wall) -> float:
    """The median difference of neighbouring runs."""
    return statistics.median(measure(a) - measure(b) for a, b in zip(runs, baseline, strict=True))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table that also lines up in a terminal. Floats get two decimals."""

    def cell(value: object) -> str:
        return f"{value:.2f}" if isinstance(value, float) else str(value).replace("|", "\\|")

    lines = [list(map(cell, row)) for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    print(f"\n### {title}\n")
    for line in lines:
        print("| " + " | ".join(map(str.ljust, line, widths)) + " |", flush=True)


@contextmanager
def adopted_orphans() -> Iterator[list[resource.struct_rusage]]:
    """Gives a list that afterwards holds what each has used. No other child may be running."""
    usages: list[resource.struct_rusage] = []
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    try:
        yield usages
    finally:
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 0)
        with suppress(ChildProcessError):
            while True:
                usages.append(os.wait4(-1, 0)[2])


@dataclass
class Bench:
    stint: Path
    cache: Path  # Outside the checkout, and kept between runs: for inputs that are slow to make.
    scratch: Path  # The working folder of every command; removed at the end.
    options: argparse.Namespace  # Has `repeats` and `quick`, and what add_options added.
    missed: int = 0

    def run(self, command: Command | Sequence[Argument]) -> Run:
        """Runs a command, which must succeed."""
        if not isinstance(command, Command):
            command = Command(command)
        if not command.with_orphans:
            return self._run_child(command)
        with adopted_orphans() as orphans:
            run = self._run_child(command)
        return replace(
            run,
            cpu=run.cpu + sum(usage.ru_utime + usage.ru_stime for usage in orphans),
            peak_bytes=run.peak_bytes + 1024 * sum(usage.ru_maxrss for usage in orphans),
        )

    def json(self, *arguments: Argument) -> dict[str, Any]:
        """What a command of stint prints as JSON."""
        return dict(json.loads(self.run([self.stint, *arguments, "--format", "json"]).stdout))

    def _run_child(self, command: Command) -> Run:
        arguments = list(map(str, command.arguments))
        with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile(
            "r+", errors="replace"
        ) as stdout, tempfile.TemporaryFile("r+", errors="replace") as stderr:
            start = time.perf_counter()
            # A direct child would inherit Python's own peak memory, so GNU time stands between.
            process = subprocess.Popen(
                ["/usr/bin/time", "-f", "%M", "-o", peak.name, *arguments],
                cwd=self.scratch,
                env={**os.environ, **command.environment},
                stdin=subprocess.DEVNULL,
                stdout=stdout if command.keep_output else subprocess.DEVNULL,
                stderr=stderr,
            )
            _, status, usage = os.wait4(process.pid, 0)
            elapsed = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            stdout.seek(0)
            stderr.seek(0)
            if process.returncode != 0:
                failure = f"{shlex.join(arguments)} exited with {process.returncode}"
                raise BenchError(f"{failure}\n{stderr.read()[-2000:]}")
            command.clean_up()
            used = usage.ru_utime + usage.ru_stime
            return Run(elapsed, used, int(peak.read()) * 1024, stdout.read(), stderr.read())

    def side_by_side(
        self, commands: Mapping[str, Command | Sequence[Argument]], repeats: int | None = None
    ) -> dict[str, list[Run]]:
        """Runs the commands in rounds. Every other round is reversed, so that order cancels."""
        runs: dict[str, list[Run]] = {name: [] for name in commands}
        order = list(commands)
        for _ in range(repeats or self.options.repeats):
            for name in order:
                runs[name].append(self.run(commands[name]))
            order.reverse()
        return runs

    def cached(self, name: str, make: Callable[[Path], object]) -> Path:
        """The cached file `name`, made by `make(path)` the first time."""
        path = self.cache / name
        if not path.exists():
            unfinished = path.with_name(f"{os.getpid()}-{name}")
            make(unfinished)
            unfinished.rename(path)
        return path

    def at_most(self, value: float, limit: float) -> str:
        """A table cell: the value, and whether it meets its target."""
        return self._judge(value, value <= limit, f"<= {limit:g}")

    def at_least(self, value: float, limit: float) -> str:
        return self._judge(value, value >= limit, f">= {limit:g}")

    def _judge(self, value: float, met: bool, target: str) -> str:
        self.missed += not met
        return f"{value:.3f} ({target}: {'met' if met else 'MISSED'})"
