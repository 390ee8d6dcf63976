"""The launcher must not show between a program and those who started it."""

import contextlib
import os
import select
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from recording import SHARED, Recording, eventually, session_of, waiting

# Of pending signals the lowest comes first, so these follow all that the tests send.
MARK, END = signal.SIGRTMIN + 1, signal.SIGRTMIN + 2


@contextlib.contextmanager
def job(stint, *command):
    with subprocess.Popen(
        [stint.path, "run", "-q", "-o", "run.stint", "--", *command],
        cwd=stint.folder,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as launcher:
        assert launcher.stdout.readline() == "ready\n"
        yield launcher
        launcher.send_signal(END)
    assert launcher.returncode == 0


def received(launcher):
    """What the program got, by the time that the launcher has dealt with all it was sent."""
    launcher.send_signal(MARK)
    return [int(line) for line in iter(launcher.stdout.readline, f"{MARK}\n")]


def members_of(group):
    members = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.getpgid(int(folder.name)) == group:
                members[(folder / "exe").readlink().name] = int(folder.name)
    return members


@pytest.fixture
def signal_log(compile_program):
    return compile_program("process/signal_log.c")


@pytest.mark.parametrize("where", ["same-group", "own-group"])
def test_each_signal_arrives_once(stint, signal_log, where):
    with job(stint, signal_log, where) as launcher:
        for number in (signal.SIGTERM, signal.SIGUSR1, signal.SIGIO, signal.SIGRTMIN):
            for send in (os.killpg, os.kill, os.killpg):
                send(launcher.pid, number)
                assert received(launcher) == [number]


def test_the_witness_is_not_taken_for_stint_and_ends_with_it(stint, signal_log):
    with job(stint, signal_log) as launcher:
        assert set(members_of(launcher.pid)) == {"stint", "signal_log", "signal-witness"}
    eventually(lambda: not members_of(launcher.pid))


def test_signals_are_passed_on_without_the_witness(stint, signal_log):
    with job(stint, signal_log) as launcher:
        os.kill(members_of(launcher.pid)["signal-witness"], signal.SIGKILL)
        launcher.terminate()
        assert received(launcher) == [signal.SIGTERM]


@pytest.mark.parametrize("receiver, printed", [("$PPID", "told\n0\n"), ("0", "0\n")])
def test_a_signal_for_the_parent_reaches_it(stint, receiver, printed):
    program = f'trap "" USR1; kill -USR1 {receiver}'
    script = f"trap 'echo told' USR1; setsid \"$0\" run -q sh -c '{program}'; echo $?"
    result = subprocess.run(
        ["sh", "-c", script, stint.path], cwd=stint.folder, capture_output=True, text=True
    )
    assert result.stdout == printed


def test_what_the_program_closes_is_closed(stint):
    reading, writing = os.pipe()
    gate, opener = os.pipe()
    script = f"import os; [os.close(n) for n in (0, 1, {writing})]; os.read({gate}, 1); os._exit(0)"
    with subprocess.Popen(
        [stint.path, "run", "-q", sys.executable, "-c", script],
        cwd=stint.folder,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        pass_fds=[writing, gate],
    ) as launcher:
        with open(reading) as other, open(opener, "w"):
            os.close(writing)
            os.close(gate)
            for end in (launcher.stdin, launcher.stdout, other):
                hang_up = select.poll()
                hang_up.register(end, 0)
                assert hang_up.poll(60_000)
    assert launcher.returncode == 0


def test_every_run_of_a_series_has_the_streams(stint):
    assert stint("run", "-q", "--repeat", 3, "echo", "out").stdout == "out\n" * 3


def test_a_lock_taken_before_the_run_lasts(stint):
    lock = "import fcntl, os, sys; file = os.open('lock', os.O_RDWR | os.O_CREAT);"
    lock += "fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB);"
    holder = lock + "os.set_inheritable(file, True); os.execv(sys.argv[1], sys.argv[1:])"
    rival = [sys.executable, "-c", lock]
    command = [sys.executable, "-c", holder, stint.path, "run", "-q", *rival]
    result = subprocess.run(command, cwd=stint.folder, capture_output=True, text=True)
    assert "BlockingIOError" in result.stderr


def test_a_process_whose_first_thread_has_left(stint, compile_program):
    source = "process/first_thread_leaves.c"
    shutil.copy(compile_program(source, "gcc -O2", "-DPLUGIN", *SHARED), stint.folder / "plugin.so")
    with waiting(stint, compile_program(source)):
        (image,) = session_of(stint).glob("*.raw")

        def has_seen_the_wait():
            stint("snapshot", image.name.split("-")[0], "-o", "now.stint")
            return any(row["waiting_io"] for row in stint.json("report", "now.stint")["functions"])

        eventually(has_seen_the_wait)
    assert Recording(stint, "run.stint", None).calls("in_plugin") == [1]


@pytest.mark.parametrize(
    "options, cause",
    [
        ("--repeat 2 -o app", "replace the program"),
        ("--report ./app", "replace the program"),
        ("-o out --report ./out", "replace the recording"),
        ("-o out --report link", "replace the recording"),
        ("--report missing/report", "cannot write"),
        ("-o /dev/stdout", "standard output"),
        ("--repeat 2 -o /dev/fd/1", "standard output"),
        ("--report -", "standard output"),
        ("--report /dev/stdout", "standard output"),
        ("-o /dev/fd/3", "descriptor"),
        ("-o /dev/stderr", "descriptor"),
    ],
)
def test_a_destination_that_cannot_work_is_refused_before_the_run(stint, options, cause):
    (stint.folder / "app").write_text("#!/bin/sh\necho ran\n")
    (stint.folder / "app").chmod(0o755)
    (stint.folder / "link").symlink_to("out")
    result = stint("run", *options.split(), "app", status=125, env={"PATH": str(stint.folder)})
    assert cause in result.stderr and result.stdout == ""
    assert sorted(path.name for path in stint.folder.iterdir()) == ["app", "link"]


def test_the_stubs_option_is_not_listed(stint):
    assert "in-place" not in stint("run", "--help").stdout


class Terminal:
    """An interactive shell, in which `run` stands for stint run."""

    def __init__(self, stint):
        self.screen, terminal = os.openpty()
        self.shell = subprocess.Popen(
            ["env", "--default-signal", "setsid", "--ctty", "bash", "--norc", "--noediting", "-i"],
            cwd=stint.folder,
            env={**os.environ, "PS1": "prompt>", "HISTFILE": "/dev/null"},
            **dict.fromkeys(["stdin", "stdout", "stderr"], terminal),
        )
        os.close(terminal)
        self.unread = ""
        self.type(f"stty -echo; alias run='{stint.path} run -q --'; echo $((6 * 7))nd\n", "42nd")

    def type(self, keys, awaited):
        """Returns what is shown before `awaited`."""
        os.write(self.screen, keys.encode())
        while awaited not in self.unread:
            assert select.select([self.screen], [], [], 60)[0], self.unread
            self.unread += os.read(self.screen, 4096).decode()
        shown, _, self.unread = self.unread.partition(awaited)
        return shown


@pytest.fixture
def terminal(stint):
    terminal = Terminal(stint)
    yield terminal
    os.close(terminal.screen)
    terminal.shell.wait()


@pytest.mark.parametrize("wrapper", ["", "timeout 60"], ids=["same-group", "own-group"])
def test_a_job_reads_stops_goes_on_and_ends_its_loop(stint, terminal, wrapper):
    terminal.type(f"run {wrapper} sed s/say/said/\nsay one\n", "said one")
    terminal.type("\x1a", "Stopped")
    terminal.type("fg\nsay two\n", "said two")
    terminal.type("\x04", "prompt>")
    assert terminal.type("echo status $?.\n", ".").endswith("status 0")

    terminal.type(
        f"for n in 1 2; do run {wrapper} sed s/say/said/; done\nsay three\n", "said three"
    )
    terminal.type("\x03", "prompt>")
    assert terminal.type("echo status $?.\n", ".").endswith("status 130")
    assert len(list(stint.folder.glob("*.stint"))) == 2


def test_a_program_that_stops_itself_stops_its_job(terminal):
    terminal.type("run sh -c 'kill -TSTP $$; echo $((2 + 2))ward'\n", "Stopped")
    assert "Stopped" not in terminal.type("fg\n", "4ward")


def test_an_ignored_signal_does_not_end_a_series(stint):
    command = [
        "nohup",
        stint.path,
        "run",
        "-q",
        "--repeat",
        "2",
        "sh",
        "-c",
        "kill -HUP 0; echo ran",
    ]
    options = {"cwd": stint.folder, "start_new_session": True, "stdin": subprocess.DEVNULL}
    assert subprocess.check_output(command, text=True, **options) == "ran\n" * 2
