"""Builds the programs in programs/ with real compilers, records them and reads the result."""

import contextlib
import fcntl
import functools
import hashlib
import os
import re
import shlex
import signal
import struct
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
MS = 1_000_000
HOT_CALLS = 200_000  # As in probe.h.
SESSION_COLLECTOR = 132  # An offset in the layout of format/raw.h.
SHARED = ["-shared", "-fPIC"]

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


def _builds_and_modes(builds, modes):
    """Every build in the first mode, and the optimised ones in the others too."""
    first, *others = modes
    cases = [pytest.param(build, modes[first], id=f"{build}-{first}") for build in builds]
    cases += [
        pytest.param(build, modes[name], id=f"{build}-{name}", marks=pytest.mark.unsanitized)
        for build in OPTIMISED
        for name in others
    ]
    return pytest.mark.parametrize("build, mode", cases)


each_build_and_mode = _builds_and_modes(BUILDS, MODES)
each_compiler_and_mode = _builds_and_modes(OPTIMISED, MODES)
each_compiler_and_heap_mode = _builds_and_modes(
    OPTIMISED,
    {
        "+".join(["heap", *names]): ["--heap", *(f"--{name}" for name in names)]
        for names in ([], ["timeline"], ["time-all"], ["timeline", "time-all"])
    },
)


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


def timed_calls(report):
    calls = Counter()
    for row in report["functions"]:
        calls[row["name"]] += row["timed_calls"] or 0
    return +calls


def check_nesting(replay):
    for lane in re.split(r"(?m)^thread .*$", replay):
        events = re.findall(
            r"(?m)^ *(\d+) +(begin|end) +(.*?)(?: \[.*\])?(?: \(\d+ ns.*\))?$", lane
        )
        moments = [int(moment) for moment, _, _ in events]
        assert moments == sorted(moments)
        stack = []
        for _, kind, name in events:
            if kind == "begin":
                stack.append(name)
            else:
                assert stack.pop() == name
        assert not stack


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

    @functools.cached_property
    def _tree(self):
        return self.stint.json("report", self.path, "--tree", "--recursion=levels")["tree"]

    def paths(self):
        """The merged call tree, as {"main/parse": node}."""
        paths = {}
        for node in self._tree:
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

    def running(self, name, without=None):
        """Time with callees, less waiting: what a busy machine leaves alone."""
        stacks = ((path.split("/"), node) for path, node in self.paths().items())
        below = [node for stack, node in stacks if name in stack and without not in stack]
        return sum(node["self"] - node["waiting"] for node in below)

    def lasted(self, name):
        """A function's time as the program saw it, with what taking samples in it cost."""
        return self[name]["total"] + self[name]["overhead"]

    def open_paths(self):
        return {path for path, node in self.paths().items() if node["open_calls"]}

    @functools.cached_property
    def heap(self):
        return self.stint.json("heap", self.path)

    def check_sound(self, mode=(), findings=()):
        rows = [row for row in self.report["functions"] if row["self"] is not None]
        assert all(0 <= row["self"] <= row["total"] for row in rows)
        if "--heap" in mode and "heap_not_recorded" not in self.warnings:
            assert [finding["kind"] for finding in self.heap["findings"]] == list(findings)
        if "--timeline" in mode:
            self._check_events_agree()

    def _check_events_agree(self):
        """Summing the events must give the timed calls, unless their loss is declared."""
        summed = self.stint.json("report", self.path, "--from", "0s")
        kinds = {warning["kind"] for warning in summed["warnings"]}
        assert not kinds & {"damaged_events", "damaged_chunk", "cut_file"}
        expected, found = timed_calls(self.report), timed_calls(summed)
        if kinds & {"lost_events", "earlier_events_gone", "partly_recorded"}:
            assert found.total() <= expected.total() + len(expected)
        else:
            # A thread's end, a full recorder or a demotion can come between a call's two events.
            is_cut = bool({"unclosed_frame", "out_of_space"} & set(self.warnings))
            demoted = {
                row["name"] for row in self.report["functions"] if row["timing"] != "measured"
            }
            threads = sum(thread["thread_count"] for thread in self.report["threads"])
            for name in {*expected, *found}:
                # A library that is loaded again is timed and demoted again.
                demotions = 1 + expected[name] // 1000 if name in demoted else 0
                slack = threads * max(is_cut, demotions)
                assert abs(found[name] - expected[name]) <= slack, name
        if found.total() < 5000:
            check_nesting(self.stint("replay", self.path).stdout)

    def check_warnings(self, *expected):
        """Nothing else was lost or guessed."""
        assert set(self.warnings) - {"overhead_dominates"} == set(expected)

    def check_counts(self):
        """Compares with the program's own `count NAME N` lines."""
        lines = [line.split() for line in self.result.stdout.splitlines()]
        expected = {words[1]: int(words[2]) for words in lines if words[:1] == ["count"]}
        assert expected
        assert dict(zip(expected, self.calls(*expected))) == expected


_plain_runs = {}


def run_plainly(stint, command, env):
    """The cases of one test that differ only in stint's mode share a run."""
    test = os.environ["PYTEST_CURRENT_TEST"].split("[")[0]
    key = repr([test, stint.folder / command[0], command[1:], env])
    if key not in _plain_runs:
        options = {"cwd": stint.folder, "env": {**os.environ, **env}, "timeout": 120}
        _plain_runs[key] = subprocess.run(command, capture_output=True, text=True, **options)
    return _plain_runs[key]


def record(stint, program, *arguments, mode=(), status=0, env=None, findings=(), **options):
    """Runs the program with and without stint, which must make no difference to it."""
    command = [program, *map(str, arguments)]
    plain = run_plainly(stint, command, env or {})
    assert (128 - plain.returncode if plain.returncode < 0 else plain.returncode) == status
    options.update(status=status, env={**os.environ, **(env or {})})
    result = stint("run", "-q", "-o", "run.stint", *mode, "--", *command, **options)
    assert without_counts(result.stdout) == without_counts(plain.stdout)
    recording = Recording(stint, stint.folder / "run.stint", result)
    recording.check_sound(mode, findings)
    return recording


def run_with_mount(stint, mount, *arguments, afterwards="true"):
    """Runs stint with these arguments where `mount` has changed the file system for it alone."""
    namespace = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if subprocess.run([*namespace, "true"]).returncode != 0:
        pytest.skip("needs a mount namespace of its own")
    command = shlex.join(map(str, [stint.path, *arguments]))
    script = f"{mount} && {command}; status=$?; {afterwards}; exit $status"
    return subprocess.run(
        [*namespace, script], cwd=stint.folder, capture_output=True, text=True, timeout=120
    )


def launch(stint, *arguments, **variables):
    """Starts recording into run.stint, with pipes to and from the program."""
    return subprocess.Popen(
        [stint.path, "run", "-q", "-o", "run.stint", *arguments],
        cwd=stint.folder,
        env={**os.environ, **variables},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


@contextlib.contextmanager
def waiting(stint, *arguments):
    """Gives the launcher, once the program has printed "ready" and waits for its input."""
    with launch(stint, *arguments, STINT_TMPDIR=stint.folder) as launcher:
        assert launcher.stdout.readline() == "ready\n"
        yield launcher


def raw_copy_of(stint, program, *options):
    """Records the program, and gives a copy of the raw recording from before it was finished."""
    # The folder's other files come and go.
    files = '"$STINT_SESSION"/session "$STINT_SESSION"/*.raw'
    stint("run", *options, "sh", "-c", f"{program}; mkdir raw; cp --sparse=always {files} raw")
    return stint.folder / "raw"


def session_of(stint):
    """The live data of the run that was given the test's folder as STINT_TMPDIR."""
    (folder,) = stint.folder.glob("stint-*")
    return folder


def collector_of(stint):
    header = (session_of(stint) / "session").read_bytes()
    (collector,) = struct.unpack_from("<i", header, SESSION_COLLECTOR)
    assert Path(f"/proc/{collector}/exe").resolve() == stint.path
    return collector


@contextlib.contextmanager
def stalled_collector(stint):
    collector = collector_of(stint)
    os.kill(collector, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(collector, signal.SIGCONT)


def eventually(question):
    """Returns the first answer that is true."""
    deadline = time.monotonic() + 60
    while not (answer := question()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return answer


def without_counts(output):
    """Counts may depend on timing."""
    return [line for line in output.splitlines() if not line.startswith("count ")]
