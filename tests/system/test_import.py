"""Each importer gives the right figures, for sound and for damaged traces."""

import json

import pytest
from traces import (
    BEGIN,
    END,
    ONE_OFF,
    call_trace,
    chrome,
    coreprof,
    damage,
    event,
    figures,
    report,
    write,
)

CALL_TRACES = {
    "nested": (
        ">[0][1]a=0 >[1][1]b=10 >[2][1]c=20 <[2][1]c=50 <[1][1]b=70 <[0][1]a=100",
        {"a": (1, 100, 40), "b": (1, 60, 30), "c": (1, 30, 30)},
        {},
    ),
    "recursion": (
        ">[0][1]f=0 >[1][1]f=10 >[2][1]g=20 <[2][1]g=30 <[1][1]f=60 <[0][1]f=100",
        {"f": (2, 100, 90), "g": (1, 10, 10)},
        {},
    ),
    "interleaved threads": (
        ">[0][1]a=0 >[0][2]a=5 >[1][1]b=10 >[1][2]c=20 "
        "<[1][1]b=40 <[0][1]a=50 <[1][2]c=60 <[0][2]a=85",
        {"a": (2, 130, 60), "b": (1, 30, 30), "c": (1, 40, 40)},
        {},
    ),
    "exits skipped before an entry": (
        ">[0][1]a=0 >[1][1]b=10 >[2][1]c=20 >[1][1]d=50 <[1][1]d=60 <[0][1]a=100",
        {"a": (1, 100, 50), "b": (1, 40, 10), "c": (1, 30, 30), "d": (1, 10, 10)},
        {"missing_exit": 2},
    ),
    "exits skipped before an exit": (
        ">[0][1]a=0 >[1][1]b=10 >[2][1]c=20 <[0][1]a=100",
        {"a": (1, 100, 10), "b": (1, 90, 10), "c": (1, 80, 80)},
        {"missing_exit": 2},
    ),
    "an exception as the stock recorder logs it": (
        ">[0][1]a=0 >[1][1]b=10 >[2][1]c=20 >[3][1]d=50 <[3][1]d=60 <[2][1]c=100",
        {"a": (1, 100, 10), "b": (1, 90, 10), "c": (1, 80, 70), "d": (1, 10, 10)},
        {"unclosed_frame": 2},
    ),
    "exits without entries": (
        "<[1][1]x=5 >[0][1]a=10 <[1][1]y=20 <[0][1]a=40",
        {"a": (1, 30, 30)},
        {"exit_without_entry": 2},
    ),
    "an exit under another name": (
        ">[0][1]a=0 >[1][1]b=10 <[1][1]x=30 <[0][1]a=50",
        {"a": (1, 50, 30), "b": (1, 20, 20)},
        {"missing_exit": 1, "exit_without_entry": 1},
    ),
    "one thread stops early": (
        ">[0][1]a=0 >[1][1]b=10 <[1][1]b=30 >[0][2]c=40 <[0][2]c=90",
        {"a": (1, 30, 10), "b": (1, 20, 20), "c": (1, 50, 50)},
        {"unclosed_frame": 1},
    ),
    "time runs backwards": (
        ">[0][1]a=-50 >[4][1]b=-60 <[4][1]b=-40 <[0][1]a=-10",
        {"a": (1, 40, 30), "b": (1, 10, 10)},
        {"time_backwards": 1},
    ),
    "times that share their first digits, or seem to": (
        ">[0][1]a=199999998 >[10][12]b=199999999 <[10][12]b=200000001 >[1][1]c=2=200000002 "
        "<[1][1]c=2=2000000x3 <[1][1]c=2=200000005 <[0][1]a=1200000005",
        {"a": (1, 1000000007, 1000000004), "b": (1, 2, 2), "c=2": (1, 3, 3)},
        {"bad_line": 1},
    ),
    "times that a double cannot hold": (
        ">[0][1]A$1:<init>=b=9223372036854775800 <[0][1]A$1:<init>=b=9223372036854775807 >[0][",
        {"A$1:<init>=b": (1, 7, 7)},
        {"bad_line": 1},
    ),
}


@pytest.mark.parametrize("lines, expected, repairs", CALL_TRACES.values(), ids=CALL_TRACES)
def test_call_trace(stint, lines, expected, repairs):
    result = report(stint, call_trace(lines))
    assert (result["unit"], figures(result), damage(result)) == ("ns", expected, repairs)


def test_call_trace_of_many_batches(stint):
    calls = range(50_000)
    lines = ">[0][{0}]a={1}\n>[1][{0}]b={2}\n<[1][{0}]b={3}\n<[0][{0}]a={4}\n".format
    text = "".join(lines(n % 3, *(n * 10_000 + time for time in (0, 1, 3, 7))) for n in calls)
    result = report(stint, text)
    assert figures(result, per=len(calls)) == {"a": (len(calls), 7, 5), "b": (len(calls), 2, 2)}
    assert damage(result) == {}


def test_damage_is_given_its_line(stint):
    result = report(stint, ">[0][1]a=9\n\n>[1][1\n>[1][1]b=5\n<[1][1]b=9\n<[0][1]a=9\n")
    assert [warning["message"][:7] for warning in result["warnings"]] == ["line 3:", "line 4:"]


@pytest.mark.parametrize(
    "shift, main, malloc, other",
    [(2, 0, 1, "32"), (8, 4, 5, "32"), (8, 4, 0x10, "WORKSCHEDGRAB")],
    ids=["shift 2", "early", "final"],
)
def test_coreprof_numberings(stint, shift, main, malloc, other):
    worker = [(BEGIN, main, 100), (BEGIN, 0x20, 110), (END, 0x20, 130), (ONE_OFF, 0x200, 150)]
    first = [(BEGIN, main, 0), (BEGIN, malloc, 5), (END, malloc, 12), (END, main, 200)]
    result = report(stint, coreprof(worker, first, shift=shift))
    assert figures(result) == {"MAIN": (2, 250, 223), "RUNMALLOC": (1, 7, 7), other: (1, 20, 20)}
    assert (result["unit"], damage(result)) == ("ticks", {})
    assert [(mark["name"], mark["count"]) for mark in result["marks"]] == [("512", 1)]


TASKS = [
    (BEGIN, 4, 0),
    (BEGIN, 0x40, 10),
    (BEGIN, 0x10, 20),
    (END, 0x11, 25),
    (END, 0x40, 50),
    (END, 4, 60),
]


def test_coreprof_repairs(stint):
    result = report(stint, coreprof(TASKS) + b"stale")
    expected = {"MAIN": (1, 60, 20), "TASKEXECUTE": (1, 40, 10), "RUNMALLOC": (1, 30, 30)}
    assert figures(result) == expected
    assert damage(result) == {"exit_without_entry": 1, "missing_exit": 1, "stale_bytes": 1}


def test_cut_coreprof_keeps_its_whole_events(stint):
    result = report(stint, coreprof(TASKS)[:-5])
    assert figures(result)["MAIN"] == (1, 50, 10)
    assert any(w["message"].startswith("offset 72: the data is") for w in result["warnings"])


@pytest.mark.parametrize("events", ["4,16", "MAIN,0x10"])
def test_coreprof_filter_applies_before_nesting(stint, events):
    result = report(stint, coreprof(TASKS), "--only-events", events)
    assert figures(result) == {"MAIN": (1, 60, 20), "RUNMALLOC": (1, 40, 40)}


NESTED = {"a": (1, 10, 6), "b": (1, 4, 4)}
CHROME_TRACES = {
    "callees first": ([event("X", "b", 0, 4), event("X", "a", 0, 10)], NESTED, {}),
    "unsorted pairs": (
        [event("B", "b", 1), event("E", "b", 5), event("B", "a", 0), event("E", "a", 10)],
        NESTED,
        {},
    ),
    "nameless ends": (
        [event("B", "a", 0), event("B", "b", 1), event("E", None, 5), event("E", None, 10)],
        NESTED,
        {},
    ),
    "a pair inside a complete call": (
        [event("B", "b", 0), event("X", "a", 0, 10), event("E", "b", 4)],
        NESTED,
        {},
    ),
    "a complete call inside a pair": (
        [event("X", "b", 0, 4), event("B", "a", 0), event("E", "a", 10)],
        NESTED,
        {},
    ),
    "a pair that ends with the call around it": (
        [event("X", "a", 0, 10), event("B", "b", 6), event("E", None, 10)],
        NESTED,
        {},
    ),
    "a begin listed before the end that it follows": (
        [event("B", "a", 0), event("B", "b", 6), event("E", "a", 6), event("E", "b", 10)],
        {"a": (1, 6, 6), "b": (1, 4, 4)},
        {},
    ),
    "an end listed before its own begin": (
        [event("B", "a", 0), event("E", "b", 2), event("B", "b", 2), event("E", "a", 10)],
        {"a": (1, 10, 10), "b": (1, 0, 0)},
        {},
    ),
    "a surplus end": (
        [event("X", "a", 0, 10), event("X", "b", 1, 4), event("E", "c", 2), event("E", None, 3)],
        NESTED,
        {"exit_without_entry": 2},
    ),
    "unclosed begins": ([event("B", "a", 0), event("X", "b", 6, 4)], NESTED, {"unclosed_frame": 1}),
    "a callee that overhangs": (
        [event("X", "a", 0, 10), event("X", "b", 6, 5)],
        NESTED,
        {"partial_overlap": 1},
    ),
    "a neighbour that starts early": (
        [event("X", "a", 0, 10), event("X", "b", 9, 50)],
        {"a": (1, 9, 9), "b": (1, 50, 50)},
        {"partial_overlap": 1},
    ),
    "async pairs that cross": (
        [
            event("X", "a", 0, 10),
            event("b", "load", 1, id=1),
            event("b", "load", 2, id2={"local": "0x2"}),
            event("e", "load", 5, id=1, tid=2),
            event("e", "load", 20, id2={"local": "0x2"}),
        ],
        {"a": (1, 10, 10), "load": (2, 22, 22)},
        {},
    ),
    "ids of every kind": (
        [
            event("X", "a", 0, 10, pid="GPU", tid=2**40),
            event("X", "b", "1", "4e0", pid="GPU", tid=str(2**40)),
            event("X", "c", 1, 3, pid=0, tid=""),
        ],
        {**NESTED, "c": (1, 3, 3)},
        {},
    ),
    "other phases": (
        [event("X", "a", 0, 1), event("s", "x", 0), event("f", "x", 1), event("v", "x", 1), {}],
        {"a": (1, 1, 1)},
        {"skipped_flow": 2, "skipped_phase": 1},
    ),
}


@pytest.mark.parametrize("events, expected, repairs", CHROME_TRACES.values(), ids=CHROME_TRACES)
def test_chrome_nesting(stint, events, expected, repairs):
    result = report(stint, chrome(*events))
    assert (figures(result, per=1000), damage(result)) == (expected, repairs)


def test_chrome_ids_written_as_fractions(stint):
    result = report(stint, chrome(event("X", "a", 0, 1, pid=3.0, tid=7.0)), "--thread", "7")
    assert figures(result) == {"a": (1, 1000, 1000)}


def test_chrome_null_is_an_absent_field(stint):
    end = {**event("E", None, 3), "name": None, "dur": None}
    result = report(stint, chrome(event("B", "null", 0), end, event("B", "a", 4), {**end, "ts": 5}))
    assert (figures(result, per=1000), damage(result)) == ({"null": (1, 3, 3), "a": (1, 1, 1)}, {})


def test_chrome_times_since_1970_keep_their_nanoseconds(stint):
    begin = '[{"ph":"B","name":"a","ts":1766149715033200.001},'
    result = report(stint, begin + '{"ph":"E","ts":1766149715033200.008},')
    assert (figures(result), damage(result)) == ({"a": (1, 7, 7)}, {})


@pytest.mark.parametrize(
    "bad", ['{"ph":"X","name":"cut', '{"ph":"X" "ts":1}', '{"ph":"X","ts":1,', "rubbish", "17"]
)
def test_chrome_loses_only_the_bad_event_of_many(stint, bad):
    args = {"list": [{"a": 1}, {"b": "]}"}], "text": '"},{'}
    lines = [json.dumps(event("X", "f},", time, 1, args=args)) for time in range(2000)]
    text = "[" + ",\n".join([*lines[:700], bad, *lines[700:]]) + "]"
    result = report(stint, text)
    assert figures(result, per=1000) == {"f},": (2000, 2000, 2000)}
    assert damage(result) == {"bad_event": 1}
    offset = len("[" + ",\n".join(lines[:700]) + ",\n")
    assert result["warnings"][0]["message"].startswith(f"offset {offset}:")


UNESCAPED_NAMES = {
    "lone surrogates": (rb"a\ud83d b\ude00 \ud83d\ude00", "a\ufffd b\ufffd \U0001f600"),
    "control characters": (b"a\tb\x1b\0\nc", "a\tb\x1b\0\nc"),
    "invalid UTF-8": (b"caf\xe9", "caf\ufffd"),
    "stray backslashes": (rb"C:\src\users\\x\"", 'C:\\src\\users\\x"'),
}


@pytest.mark.parametrize("raw, name", UNESCAPED_NAMES.values(), ids=UNESCAPED_NAMES)
def test_chrome_keeps_a_call_whose_name_was_not_escaped(stint, raw, name):
    line = b'{"ph":"X","name":"%s","ts":%d,"dur":1}'
    lines = [line % (raw if time % 700 == 0 else b"f", time) for time in range(2000)]
    result = report(stint, b"[" + b",\n".join(lines) + b"]")
    assert figures(result, per=1000) == {"f": (1997, 1997, 1997), name: (3, 3, 3)}
    assert damage(result) == {}


@pytest.mark.parametrize("start", ["", "[\n"])
@pytest.mark.parametrize("gap", ["\n", "\r\n\r\n", ",\n", "\n,", ""])
def test_chrome_events_without_brackets_or_commas(stint, start, gap):
    lines = [json.dumps(event("X", "f", time, 1, args={"a": [{}, {}]})) for time in range(2000)]
    result = report(stint, start + gap.join(lines))
    assert (figures(result, per=1000), damage(result)) == ({"f": (2000, 2000, 2000)}, {})


@pytest.mark.parametrize(
    "first, calls, warnings",
    [
        (json.dumps({"args": {"text": "y" * 70_000}, **event("X", "f", 0, 1)}), 2, {}),
        ('{"ph":"X","name":"f","ts":0,"du', 1, {"bad_event": 1}),
        ('{"ph":"X","name":"12" disk","ts":0}', 1, {"bad_event": 1}),
        ('{"version":1}', 1, {}),
    ],
    ids=["large", "torn", "stray-quote", "no-event"],
)
def test_chrome_events_without_brackets_may_start_with_anything(stint, first, calls, warnings):
    result = report(stint, f"{first}\n{json.dumps(event('X', 'f', 20, 1))}\n")
    assert (figures(result)["f"][0], damage(result)) == (calls, warnings)


def test_chrome_events_larger_than_a_batch(stint):
    events = [event("X", "f", time, 1, args={"text": "},{" * 20_000}) for time in range(100)]
    result = report(stint, chrome(*events))
    assert (figures(result, per=1000), damage(result)) == ({"f": (100, 100, 100)}, {})


def test_chrome_cut_anywhere_keeps_its_whole_events(stint):
    text = json.dumps({"other": {"a": ["]"]}, "traceEvents": [event("X", "f", 0, 1)] * 3})
    for size in range(text.index("1}") + 2, len(text) - 2, 7):
        result = report(stint, text[:size])
        assert figures(result)["f"][0] == text[:size].count("1}")
        assert damage(result) == {"cut_file": 1}


def test_chrome_larger_than_the_memory_that_holds_it_back(stint):
    line = '{{"ph":"X","name":"{}","ts":{},"dur":{},"tid":{}}},'.format
    calls = range(100_000)
    text = "".join(line("b", 3 * n, 1, 1) + line("a", 3 * n, 2, 1) for n in reversed(calls))
    text += "".join(line("c", n, 1, 2) for n in calls)
    assert figures(report(stint, "[" + text), per=1000 * len(calls)) == {
        "a": (len(calls), 2, 1),
        "b": (len(calls), 1, 1),
        "c": (len(calls), 1, 1),
    }


def test_chrome_samples(stint):
    trace = {
        "samples": [{"sf": 2, "weight": "3", "tid": "7"}, {"sf": "1", "tid": 7}, {"sf": 9}],
        "traceEvents": [],
        "stackFrames": {"2": {"name": "b", "parent": 1}, "1": {"name": "a"}},
    }
    result = report(stint, json.dumps(trace))
    assert figures(result) == {"a": (None, 4, 1), "b": (None, 3, 3), "[unknown]": (None, 1, 1)}
    assert (result["unit"], damage(result)) == ("samples", {"unknown_frame": 1})


FOLDED = {
    "repeats and recursion": ("a;b;a 2\na;b 1\na;b;a 4\n", {"a": (7, 6), "b": (7, 1)}, {}),
    "names that share a start": (
        "a;b 1\na;bc 2\nab 4",
        {"a": (3, 0), "b": (1, 1), "bc": (2, 2), "ab": (4, 4)},
        {},
    ),
    "spaces": ("f(int, char);[T; 4] 3\n", {"f(int, char)": (3, 0), "[T; 4]": (3, 3)}, {}),
    "names that end in numbers": ("job 1 5\njob 2 6\n", {"job 1": (5, 5), "job 2": (6, 6)}, {}),
    "fractions": (
        "a 1\na;b 0.1\na;b 0.20\nc 0\n",
        {"a": (1.3, 1), "b": (0.3, 0.3), "c": (0, 0)},
        {},
    ),
    "two weights": ("a 1 5\na;b 2 6\n", {"a": (11, 5), "b": (6, 6)}, {"two_weights": 1}),
    "a title that ends in a number": (
        "Nightly run 12\na;b 3\n",
        {"Nightly run": (12, 12), "a": (3, 0), "b": (3, 3)},
        {"title_or_stack": 1},
    ),
    "a first stack that could be a title, but recurs": (
        "Web Content 12\nWeb Content;b 3\n",
        {"Web Content": (15, 12), "b": (3, 3)},
        {},
    ),
    "comments": (
        "# x 1\n// y 2\na;b 3\na;b\na;b -1\n",
        {"a": (3, 0), "b": (3, 3)},
        {"bad_line": 2},
    ),
}


@pytest.mark.parametrize("text, expected, repairs", FOLDED.values(), ids=FOLDED)
def test_folded(stint, text, expected, repairs):
    result = report(stint, text)
    assert figures(result) == {name: (None, *times) for name, times in expected.items()}
    assert (result["unit"], damage(result)) == ("samples", repairs)


@pytest.mark.parametrize(
    "format, expected", [("folded-before", {"a": 1, "b": 2}), ("folded", {"a 1": 5, "b 2": 6})]
)
def test_format_overrides_detection(stint, format, expected):
    result = report(stint, "a 1 5\nb 2 6\n", "--input-format", format)
    assert {name: row[2] for name, row in figures(result).items()} == expected


def test_replay_skips_the_same_far_time_as_the_report(stint):
    trace = call_trace(f">[0][1]a={2**62 + 100} >[0][2]far=50 >[0][2]b=1000")
    assert set(figures(report(stint, trace))) == {"a", "b"}
    assert "far" not in stint("replay", write(stint, trace)).stdout


def test_replay_keeps_apart_details_that_repeat(stint):
    calls = [("a", "x"), ("b", "x"), ("a", 7), ("a", "7"), ("a", "x"), ("a", "y"), ("b", 7)]
    events = (event("X", name, n, 1, args={"detail": text}) for n, (name, text) in enumerate(calls))
    lines = stint("replay", write(stint, chrome(*events))).stdout.splitlines()
    begun = [line.split("begin ")[1] for line in lines if "begin" in line]
    assert begun == [f"{name} [{text}]" for name, text in calls]


def test_replay_lists_each_thread_in_order(stint):
    trace = chrome(
        event("M", "thread_name", 0, tid=2, args={"name": "io\x1b"}),
        event("B", "read", 6, tid=2),
        event("X", "parse", 6, 2, args={"detail": "a.h"}),
        event("X", "main", 5, 5),
        event("i", "ready", 7),
        event("C", "queue", 9, tid=2, args={"value": 1.5}),
    )
    result = stint("replay", write(stint, trace))
    assert result.stdout.splitlines() == [
        "earliest 5000, latest 10000, difference 5000 ns",
        "",
        "thread 2 (io\\x1b)",
        " 6000  begin read",
        " 9000    value queue = 1.5",
        " 9000  end   read (3000 ns, unfinished)",
        "",
        "thread 1",
        " 5000  begin main",
        " 6000    begin parse [a.h]",
        " 7000      mark  ready",
        " 8000    end   parse (2000 ns)",
        "10000  end   main (5000 ns)",
    ]
    assert "read on thread 2 never returns" in result.stderr


def test_chrome_ids_tell_what_belongs_together(stint):
    trace = chrome(
        event("b", "request", 0, id2={"global": "0x5"}),
        event("e", "request", 10, id2={"global": "0x5"}, pid=2),
        event("B", "a", 0, tid=7),
        event("E", "a", 4, tid=7.0, pid=1.0),
        event("C", "queue", 1, id=1, args={"value": 1}),
        event("C", "queue", 1, id=2, args={"value": 9}),
    )
    result = report(stint, trace)
    assert (figures(result, per=1000), damage(result)) == (
        {"request": (1, 10, 10), "a": (1, 4, 4)},
        {},
    )
    assert {row["name"]: row["max"] for row in result["counters"]} == {"queue[1]": 1, "queue[2]": 9}


def test_chrome_negative_duration_is_called_that(stint):
    [warning] = report(stint, chrome(event("X", "a", 0, -5)))["warnings"]
    assert "negative" in warning["message"]
