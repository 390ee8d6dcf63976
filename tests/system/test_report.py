"""stint report, on call traces whose right answers are plain to see."""

import csv
import fcntl
import io
import json
import os
import pty
import struct
import subprocess
import termios

import pytest


def write_calls(stint, *threads):
    """Each thread is a call, and a call is (name, self time, callee...)."""
    lines = []

    def add(thread, depth, time, name, own, *callees):
        lines.append(f">[{depth}][{thread}]{name}={time}")
        time += own
        for callee in callees:
            time = add(thread, depth + 1, time, *callee)
        lines.append(f"<[{depth}][{thread}]{name}={time}")
        return time

    for thread, call in enumerate(threads, 1):
        add(thread, 0, 0, *call)
    (stint.folder / "calls.txt").write_text("\n".join(lines) + "\n")
    return "calls.txt"


def write_names(stint, names):
    """A trace with one call of each name; the first takes longest."""
    events = [
        {"ph": "X", "pid": 1, "tid": 1, "ts": 100 * at, "dur": 50 - at, "name": name}
        for at, name in enumerate(names)
    ]
    (stint.folder / "names.json").write_text(json.dumps(events))
    return "names.json"


def table(stint, trace, columns, *options):
    text = stint("report", trace, "--format", "csv", "--columns", columns, *options).stdout
    return [" ".join(row) for row in csv.reader(io.StringIO(text))][1:]


@pytest.fixture
def trace(stint):
    leaf = ("leaf", 5)
    return write_calls(
        stint,
        ("main", 10, ("walk", 20, ("walk", 30, leaf, leaf)), ("lib:sort", 7, ("compare", 3))),
        ("worker", 15, leaf),
    )


def test_json_has_the_fixed_fields(stint, trace):
    report = stint.json("report", trace)
    assert (report["unit"], report["warnings"]) == ("ns", [])
    fixed = ("name", "calls", "total", "self", "waiting", "timing")
    assert [[row[field] for field in fixed] for row in report["functions"]] == [
        ["walk", 2, 60, 50, None, "measured"],
        ["leaf", 3, 15, 15, None, "measured"],
        ["worker", 1, 20, 15, None, "measured"],
        ["main", 1, 80, 10, None, "measured"],
        ["lib:sort", 1, 10, 7, None, "measured"],
        ["compare", 1, 3, 3, None, "measured"],
    ]


@pytest.mark.parametrize(
    "columns, options, expected",
    [
        ("name,calls", "--sort calls --limit 2", ["leaf 3", "walk 2"]),
        ("name", "--sort name --reverse --filter or", ["worker", "lib:sort"]),
        ("level,total,self", "--recursion levels --filter walk", ["2 40 30", "1 60 20"]),
        ("self_percent", "--share-of main --filter walk", ["62.5"]),
        ("name,self", "--thread 2", ["worker 15", "leaf 5"]),
        ("name,self", "--exclude w* --limit 2", ["main 60", "(excluded) 15"]),
        (
            "id,parent,name,calls,total,parent_percent",
            "--tree --filter leaf",
            [
                "0  main 1 80 ",
                "1 0 walk 2 60 75",
                "2 1 leaf 2 10 16.666667",
                "3  worker 1 20 ",
                "4 3 leaf 1 5 25",
            ],
        ),
        (
            "depth,name,self",
            "--tree --thread 1 --exclude lib:* --recursion levels --sort first",
            ["0 main 17", "1 walk 20", "2 walk 30", "3 leaf 10", "1 compare 3"],
        ),
        (
            "relation,name,calls,total",
            "--callers leaf",
            ["caller walk 2 10", "caller worker 1 5", "function leaf 3 15"],
        ),
        (
            "caller,callee,calls",
            "--edges --filter leaf --sort calls --reverse",
            ["worker leaf 1", "walk leaf 2"],
        ),
    ],
)
def test_views(stint, trace, columns, options, expected):
    assert table(stint, trace, columns, *options.split()) == expected


def test_the_span_of_a_trace_is_on_its_own_clock(stint):
    (stint.folder / "late.txt").write_text(">[0][1]a=700\n>[0][2]b=500\n<[0][1]a=900\n")
    report = stint.json("report", "late.txt")
    assert [report[key] for key in ("first_timestamp", "last_timestamp", "elapsed")] == [
        500,
        900,
        400,
    ]


def test_calls_that_never_returned_read_as_a_stack(stint):
    calls = ["main", "walk", "walk", "walk", "leaf"]
    lines = [f">[{depth}][1]{name}={depth}\n" for depth, name in enumerate(calls)]
    (stint.folder / "open.txt").write_text("".join(lines))
    assert "Still open  main › walk › leaf\n" in stint("report", "open.txt").stdout


def test_each_thread_has_its_own_table(stint, trace):
    threads = stint.json("report", trace, "--by", "thread")["threads"]
    leaves = {
        thread["thread"]: row["calls"]
        for thread in threads
        for row in thread["functions"]
        if row["name"] == "leaf"
    }
    assert leaves == {1: 2, 2: 1}
    assert stint("report", trace, "--by", "thread").stdout.count("Thread ") == 2


def test_a_deep_recursion_counts_once_and_stays_parseable(stint):
    depth = 100_000
    lines = [f">[{at}][1]{'ab'[at % 2]}={at}" for at in range(depth)] + [f"<[0][1]a={depth}"]
    (stint.folder / "deep.txt").write_text("\n".join(lines) + "\n")
    report = stint.json("report", "deep.txt", "--tree", "--columns", "parent")
    assert [row["total"] for row in report["functions"]] == [depth, depth - 1]
    assert [row["parent"] for row in report["tree"]] == [None, *range(depth - 1)]
    text = stint("report", "deep.txt", "--tree").stdout
    assert text.count("  ↳ b\n") == 25 and "99,950 more paths" in text


def test_huge_names_are_shortened_only_for_people(stint):
    nest = "std::pair<int, " * 10_000
    names = [f"void f<{nest}{end}{' >' * 10_000} >(int)" for end in ("char", "long")]
    trace = write_names(stint, names)
    assert [row["name"] for row in stint.json("report", trace)["functions"]] == names
    lines = stint("report", trace).stdout.splitlines()
    assert max(map(len, lines)) <= 100
    assert len({line[line.index("void f<") :] for line in lines if "void f<" in line}) == 2


def test_names_stay_text(stint):
    names = ['operator""s', "operator<(a, b)", "</script>&\\", "two\nlines", "\x1b[2J", "=1+1"]
    trace = write_names(stint, names)
    assert [row["name"] for row in stint.json("report", trace)["functions"]] == names
    assert table(stint, trace, "name") == [*names[:4], "\\x1b[2J", "'=1+1"]
    text = stint("report", trace, "--tree").stdout
    assert "two\\nlines" in text and "\\x1b[2J" in text and "\x1b" not in text


def test_invalid_utf8_leaves_every_format_valid(stint):
    (stint.folder / "bytes.txt").write_bytes(b">[0][1]a\xffb=0\n<[0][1]a\xffb=9\n")
    assert stint.json("report", "bytes.txt")["functions"][0]["name"] == "a\ufffdb"
    assert table(stint, "bytes.txt", "name") == ["a\ufffdb"]
    assert "a\\xffb" in stint("report", "bytes.txt").stdout


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_its_width_and_colour(stint, no_color):
    trace = write_names(stint, ["x" * 200])
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 64, 0, 0))
    environment = {"TERM": "xterm", "NO_COLOR": no_color}
    command = [stint.path, "report", stint.folder / trace]
    subprocess.run(command, stdout=theirs, env=environment, check=True)
    os.close(theirs)
    text = ""
    while "xxx" not in text or not text.endswith("\n"):
        text += os.read(ours, 65536).decode()
    os.close(ours)
    assert ("\x1b[" in text) == (not no_color)
    assert not no_color or max(map(len, text.splitlines())) == 64


@pytest.mark.parametrize(
    "options, cause",
    [
        ("--tree --edges", "choose one"),
        ("--callers absent", "no function matches 'absent'"),
        ("--share-of absent", "no function matches 'absent'"),
        ("--columns name,absent", "no column is called 'absent'"),
        ("--thread absent", "no thread matches"),
        ("--lines", "no samples"),
        ("--ticks", "cannot show ticks"),
        ("--waiting", "not recorded"),
        ("--limit -1", "limit"),
    ],
)
def test_a_bad_request_gets_one_line_and_writes_nothing(stint, trace, options, cause):
    result = stint("report", trace, "-o", "out", *options.split(), status=2)
    assert cause in result.stderr and result.stderr.count("\n") == 1
    assert not (stint.folder / "out").exists()


def test_the_input_is_never_replaced(stint, trace):
    before = (stint.folder / trace).read_bytes()
    stint("report", trace, "-o", f"./{trace}", status=2)
    assert (stint.folder / trace).read_bytes() == before
