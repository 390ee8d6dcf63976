"""The programs and files of the breadth benchmark, each made on first use and at any size."""

import random
import shutil
import struct
import subprocess
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

import programs
from harness import Argument, Bench, BenchError
from made_inputs import folded_stacks, made_trace, many_functions
from programs import WORKLOADS, probe


def write_chattymalloc(path: Path, calls: int) -> None:
    """Two threads allocate and free at random, and the live blocks grow in number."""
    chance = random.Random(calls)
    record = struct.Struct("<qqQQQiB")
    malloc, free = 1, 2
    live: list[int] = []
    with path.open("wb") as out:
        for index in range(calls):
            if live and chance.random() < 0.4:
                at = chance.randrange(len(live))
                live[at], live[-1] = live[-1], live[at]
                call = (live.pop(), 0, 0, 7 + index % 2, free)
            else:
                live.append(0x5500_0000_0000 + 256 * index)
                call = (live[-1], chance.randrange(1, 256), 0, 7 + index % 2, malloc)
            out.write(record.pack(0, chance.randrange(20, 200), *call))


class Inputs(ExitStack):
    """Leaving it ends the programs that `waiting` started."""

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.bench = bench

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        """Like Bench.cached, for a file that each build of stint must make anew."""
        path = self.bench.scratch / name.replace(" ", "-")
        if not path.exists():
            make(path)
        return path

    def program(self, dimension: str, count: int, variant: str = "stint") -> list[Argument]:
        """The command line of a program that has `count` of something."""
        arguments: list[Argument] = [count]
        if dimension == "orders":
            source = WORKLOADS["json"]
        elif dimension == "short threads":
            source = probe("short_threads")
        elif dimension == "functions":
            source = many_functions(self.bench, count)
        else:
            source, arguments = probe("growing"), [dimension, count]
        return [programs.build(self.bench, source, "gcc", variant), *arguments]

    def recording(self, command: Sequence[Argument], *options: str) -> Path:
        run: list[Argument] = [self.bench.stint, "run", *options, "-o"]
        return self.made(
            name_for("stint", [*command, *options]),
            lambda path: self.bench.run([*run, path, "--", *command]),
        )

    def by_peer(self, command: Sequence[Argument], recorder: Sequence[Argument]) -> Path:
        """What a peer recorded. `recorder` ends in the option that names its output."""
        name = name_for(str(recorder[0]), command)
        if recorder[0] != "heaptrack":
            return self.made(name, lambda path: self.bench.run([*recorder, path, *command]))
        return self.made(f"{name}.zst", lambda _: self.bench.run([*recorder, name, *command]))

    def gmon(self, command: Sequence[Argument]) -> Path:
        def make(path: Path) -> None:
            self.bench.run(command)
            (self.bench.scratch / "gmon.out").rename(path)

        return self.made(name_for("gmon", command), make)

    def stripped_recording(self, command: Sequence[Argument]) -> Path:
        bare = self.made(
            name_for("bare", command),
            lambda path: self.bench.run(["strip", "-o", path, command[0]]),
        )
        return self.recording([bare, *command[1:]])

    def stacks(self, paths: int, tool: str = "stint") -> Path:
        """A random tree, with more paths than one thread's recording can have."""
        convert = ["merge"] if tool == "stint" else ["export", "--format", tool]
        command: list[Argument] = [self.bench.stint, *convert, folded_stacks(self.bench, paths)]
        return self.made(f"stacks{paths}.{tool}", lambda to: self.bench.run([*command, "-o", to]))

    def trace(self, kind: str, megabytes: int) -> Path:
        """`kind` is a format, which may end in .gz or .zst."""
        kind, _, suffix = kind.partition(".")
        if kind == "chattymalloc":
            calls = megabytes * 1_000_000 // 45
            plain = self.bench.cached(f"{kind}-{megabytes}", lambda p: write_chattymalloc(p, calls))
        else:
            plain = made_trace(self.bench, kind, megabytes)
        if not suffix:
            return plain

        def compress(path: Path) -> None:
            with path.open("wb") as out:
                subprocess.run([COMPRESSORS[suffix], "-1c", plain], stdout=out, check=True)

        return self.bench.cached(f"{plain.name}.{suffix}", compress)

    def copies(self, file: Path, count: int) -> list[Path]:
        return [self.made(f"{n}-{file.name}", lambda p: shutil.copy(file, p)) for n in range(count)]

    def waiting(self, command: Sequence[Argument], *options: str) -> int:
        """The process id of a recorded program that has done its work, and goes on running."""
        words = programs.recorded(self.bench, *command, "wait", options=["-q", *options])
        process = self.enter_context(
            subprocess.Popen(list(map(str, words)), stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        )
        if not process.stdout or not process.stdout.readline():
            raise BenchError(f"{command[0]} ended early")
        return process.pid


COMPRESSORS = {"gz": "gzip", "zst": "zstd"}


def name_for(tool: str, command: Sequence[Argument]) -> str:
    return "_".join([tool, *(Path(str(word)).name for word in command)])
