"""What counts as damage, how little it costs, and what must not be taken for it."""

import gzip
import json

import pytest
from traces import BEGIN, END, call_trace, chrome, coreprof, damage, event, figures, report, write

BAD_EVENTS = [
    '{"ph":"X","name":"12" disk","ts":1},',
    '{"name":"C:\\dir\\","ph":"X","ts":1},',
    '{"ph":"X","ts":1,"args":{"text":"12" disk"}},',
    '{"ph":"X","ts":1,"args":',
    '{"ph":"X","ts":1,"args":{"n":1',
    '{"ph":"X","ts":1,"args":{"n":1,',
    '{"ph":"X","ts":1,"args":{"list":[1,',
    '{"ph":"X" "args":{"list":[{"name":1},{"name":2}]}},',
]


@pytest.mark.parametrize("bad", BAD_EVENTS)
@pytest.mark.parametrize("gap", ["", "\n"])
def test_each_bad_event_costs_only_itself(stint, bad, gap):
    args = {"list": [{"a": 1}, {"b": "]}"}]}
    good = json.dumps({"args": args, **event("X", 'f"},', 0, 0)}) + "," + gap
    start = '{"traceEvents":[' + good * 500
    result = report(stint, start + (bad + gap + good * 500) * 2 + "{}]}")
    assert (figures(result), damage(result)) == ({'f"},': (1500, 0, 0)}, {"bad_event": 2})
    assert result["warnings"][0]["message"].startswith(f"offset {len(start)}:")


@pytest.mark.parametrize("bad", ['{"ph":"X","a":[', '{"a":[', '"ph":1,', "1,", '{"ph":"'])
def test_nothing_but_bad_events_is_not_quadratic(stint, bad):
    text = "[" + json.dumps(event("X", "f", 0, 1)) + "," + bad * 100_000
    assert figures(report(stint, text)) == {"f": (1, 1000, 1000)}


WHOLE = chrome(event("X", "f", 0, 1))
CALLS = call_trace(">[0][1]a=1000 >[1][1]b=2000 <[1][1]b=3000 <[0][1]a=9000")
DAMAGED = [
    (WHOLE[:-1], "cut_file"),
    (WHOLE[:-1] + ',"otherData":{"a":"xy', "cut_file"),
    (WHOLE[:-1] + ',"samples":', "cut_file"),
    (CALLS[:-3], "cut_file"),
    (">[0][1]a=10\n>[1][1]b=2000\nbad\n<[1][1]b=30", "cut_file"),
    (WHOLE + WHOLE, "trailing_bytes"),
    (chrome(event("X", "a", -9e15, 1), event("X", "b", 9e15, 1)), "bad_time"),
    (coreprof([(BEGIN, 4, 0), (3, 4, 1), (END, 4, 2)]), "bad_record"),
    ("a;b\nmain;a 1\n", "bad_line"),
]


@pytest.mark.parametrize("content, kind", DAMAGED, ids=range(len(DAMAGED)))
def test_damage_is_reported_and_stops_merge_and_gate(stint, content, kind):
    assert damage(report(stint, content))[kind] == 1
    for call in ["merge input -o out", "diff input input --fail-above 2"]:
        assert "a damaged file" in stint(*call.split(), status=2).stderr


STACKS = "main;a 10\nmain;b 2\n"
SOUND = {
    "calls without a last line end": (CALLS[:-1], CALLS),
    "stacks without a last line end": (STACKS[:-1], STACKS),
    "a title with a semicolon": ("My title; run A\n" + STACKS, STACKS),
    "a title with brackets": ("[INFO][main] trace\n" + CALLS, CALLS),
    "joined stacks": (("\ufeff" + STACKS) * 2 + "\ufeff# run 3\n", STACKS * 2),
    "joined calls": ("\ufeff" + CALLS.replace("\n<", "\n\ufeff<"), CALLS),
    "padded gzip": (gzip.compress(STACKS.encode()) + bytes(512), STACKS),
    "a lone surrogate": (
        ("\ufeffb\ud800 2\n" + STACKS).encode("utf-16-le", "surrogatepass"),
        "b\ufffd 2\n" + STACKS,
    ),
}


@pytest.mark.parametrize("content, clean", SOUND.values(), ids=SOUND)
def test_a_sound_file_is_not_damaged(stint, content, clean):
    assert report(stint, clean) == report(stint, content)
    stint("merge", "input", "-o", "out")


def test_stale_bytes_of_coreprof_are_no_damage(stint):
    stint("merge", write(stint, coreprof([(BEGIN, 4, 0), (END, 4, 2)]) + b"stale"), "-o", "out")


def test_a_window_may_be_empty_but_its_file_may_not(stint):
    for content in ['{"name": "x"}', "<[0][1]a=5\n"]:
        stint("report", write(stint, content), "--to", "1s", status=2)
    trace = chrome(event("X", "f", 0, 1), event("X", "f", 9, 1))
    assert figures(report(stint, trace, "--from", "3us", "--to", "4us")) == {}
