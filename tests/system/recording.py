"""Builds the programs in programs/ with real compilers, records them and reads the result."""

import fcntl
import hashlib
import os
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
MS = 1_000_000

# Every compiler, level and kind of hook. A build is written as COMPILER FLAG...
BUILDS = [
    "gcc -O0",
    "gcc -O2",
    "clang -O0",
    "clang -O2",
    "gcc -O2 -finstrument-functions",
    "clang -O2 -finstrument-functions",
]
OPTIMISED = ["gcc -O2", "clang -O2"]

each_build = pytest.mark.parametrize("build", BUILDS)
each_compiler = pytest.mark.parametrize("build", OPTIMISED)
MODES = {"default": [], **{name: [f"--{name}"] for name in ("time-all", "heap", "timeline")}}
each_mode = pytest.mark.parametrize("mode", MODES.values(), ids=MODES.keys())


class Builder:
    """Compiles each program once for all tests and workers."""

    def __init__(self, stint_path, folder):
        self.stint_path = stint_path
        self.folder = folder

    def __call__(self, source, build="gcc -O2", *flags, cc=("cc",)):
        """`cc=None`, like -finstrument-functions, builds without stint."""
        compiler, *options = build.split()
        if source.endswith(".cpp"):
            compiler = {"gcc": "g++", "clang": "clang++"}[compiler]
            options.append("-std=c++20")
        plain = cc is None or "-finstrument-functions" in options
        command = [] if plain else [self.stint_path, *cc]
        command += [
            compiler,
            *options,
            "-g",
            "-pthread",
            f"-I{PROGRAMS}",
            PROGRAMS / source,
            *flags,
            "-lm",
        ]

        folder = self.folder / hashlib.sha256(repr(command).encode()).hexdigest()[:16]
        folder.mkdir(parents=True, exist_ok=True)
        program = folder / Path(source).stem
        with open(folder / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not program.exists():
                subprocess.run([*command, "-o", program], cwd=folder, check=True)
        return program


def bare(name):
    """A function's name without its namespace and parameters."""
    return name.replace("(anonymous namespace)::", "").split("(")[0]


class Recording:
    """One run of a program under stint."""

    def __init__(self, stint, path, result):
        self.stint = stint
        self.path = path
        self.result = result
        self.report = stint.json("report", path)
        self.rows = {bare(row["name"]): row for row in self.report["functions"]}
        self.warnings = {warning["kind"]: warning for warning in self.report["warnings"]}

    def __getitem__(self, name):
        return self.rows[name]

    def calls(self, *names):
        return [self.rows[name]["calls"] if name in self.rows else 0 for name in names]

    def paths(self):
        """The merged call tree, as {"main/parse": node}."""
        nodes = self.stint.json("report", self.path, "--tree", "--recursion=levels")["tree"]
        paths = {}
        for node in nodes:
            prefix = "" if node["parent"] is None else paths[node["parent"]][0] + "/"
            paths[node["id"]] = (prefix + bare(node["name"]), node)
        return dict(paths.values())

    def called_paths(self):
        """The paths on which calls were timed, without frames that only samples or walks saw."""
        counted = {name for name, row in self.rows.items() if row["calls"] is not None}
        return {
            "/".join(frame for frame in path.split("/") if frame in counted)
            for path, node in self.paths().items()
            if node["timed_calls"]
        }

    def running(self, name):
        """Time with callees, less waiting: what a busy machine leaves alone."""
        below = [node for path, node in self.paths().items() if name in path.split("/")]
        return sum(node["self"] - node["waiting"] for node in below)

    def check_sound(self):
        rows = [row for row in self.report["functions"] if row["self"] is not None]
        assert all(0 <= row["self"] <= row["total"] for row in rows)

    def check_counts(self):
        """Compares with the program's own `count NAME N` lines."""
        lines = [line.split() for line in self.result.stdout.splitlines()]
        expected = {words[1]: int(words[2]) for words in lines if words[:1] == ["count"]}
        assert expected
        assert dict(zip(expected, self.calls(*expected))) == expected


def record(stint, program, *arguments, mode=(), status=0, env=None, **options):
    """Runs the program with and without stint, which must make no difference to it."""
    command = [program, *map(str, arguments)]
    environment = {**os.environ, **(env or {})}
    plain = subprocess.run(
        command, capture_output=True, text=True, cwd=stint.folder, env=environment, timeout=120
    )
    assert (128 - plain.returncode if plain.returncode < 0 else plain.returncode) == status
    path = stint.folder / "run.stint"
    result = stint(
        "run", "-q", "-o", path, *mode, "--", *command, status=status, env=environment, **options
    )
    assert without_counts(result.stdout) == without_counts(plain.stdout)
    recording = Recording(stint, path, result)
    recording.check_sound()
    return recording


def without_counts(output):
    """Counts may depend on timing."""
    return [line for line in output.splitlines() if not line.startswith("count ")]
