"""What holds for every input: encodings, pipes, windows, limits and refusals."""

import gzip
import subprocess

import pytest
from traces import BEGIN, END, call_trace, chrome, coreprof, damage, event, figures, report, write

CALLS = call_trace(">[0][1]a=100 >[1][1]é=110 <[1][1]é=170 <[0][1]a=200 >[0][2]c=90 <[0][2]c=110")
TEXTS = {
    "calls": CALLS,
    "chrome": chrome(event("X", "a", 0, 10), event("X", "é", 1, 4)),
    "folded": "a;é 3\na 1\n",
}
TICKS = coreprof([(BEGIN, 4, 1000), (END, 4, 1060)])


def zstd(data):
    return subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout


SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "UTF-8 mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16LE": lambda text: ("\ufeff" + text).encode("utf-16-le"),
    "UTF-16BE in gzip": lambda text: gzip.compress(("\ufeff" + text).encode("utf-16-be")),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "title": lambda text: ("Profile of the nightly run\n" + text).encode(),
    "gzip members": lambda text: gzip.compress(text.encode()[:5])
    + gzip.compress(text.encode()[5:]),
    "zstd": lambda text: zstd(text.encode()),
}


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_text_reads_alike_however_it_was_saved(stint, text):
    clean = report(stint, text)
    assert "é" in figures(clean)
    for how, save in SAVED.items():
        assert report(stint, save(text)) == clean, how


@pytest.mark.parametrize("content", [CALLS.encode(), TEXTS["chrome"].encode(), TICKS])
@pytest.mark.parametrize("pack", [bytes, zstd])
def test_a_pipe_reads_as_a_file_does_even_twice(stint, content, pack):
    piped = stint("replay", "-", input=pack(content), text=False).stdout
    assert piped == stint("replay", write(stint, content), text=False).stdout
    assert b"begin" in piped


@pytest.mark.parametrize("pack", [gzip.compress, zstd])
def test_cut_compressed_file_keeps_its_whole_lines(stint, pack):
    packed = pack("".join(f"f{n} 1000\n" for n in range(30_000)).encode())
    result = report(stint, packed[: len(packed) * 3 // 4])
    assert 10_000 < len(result["functions"]) < 30_000
    assert {row["self"] for row in result["functions"]} == {1000}
    assert damage(result) == {"cut_file": 1}


@pytest.mark.parametrize(
    "window, expected",
    [
        (["--from", "0s"], {"a": (1, 100, 40), "é": (1, 60, 60), "c": (1, 20, 20)}),
        (["--from", "20ns", "--to", "0.05us"], {"a": (1, 30, 0), "é": (1, 30, 30)}),
        (["--to", "20ns"], {"a": (1, 10, 10), "c": (1, 20, 20)}),
        (["--from", "80ns", "--to", "1h"], {"a": (1, 30, 30)}),
    ],
)
def test_window_counts_from_the_earliest_event_and_cuts_calls(stint, window, expected):
    result = report(stint, CALLS, *window)
    assert (figures(result), damage(result)) == (expected, {})


def test_window_in_ticks(stint):
    assert figures(report(stint, TICKS, "--from", "45ticks")) == {"MAIN": (1, 15, 15)}


REFUSED = {
    "empty": (b"", [], "input: offset 0: the file is empty"),
    "prose": (b"Dear reader,\nsee page 4\nfor more.\n", [], "input: offset 0: not a recording"),
    "other JSON": (b'{"name": "x"}', [], 'has no "ph"'),
    "only damage": (b"<[0][1]a=5\n", [], "input: line 1: the exit of a has no entry"),
    "cut gzip header": (gzip.compress(b"a 1\n")[:11], [], "gzip data: it is cut short"),
    "carriage returns": (b"a;b 1\ra;c 2\r", [], "line 1: its lines end in a carriage return"),
    "heavy weights": (b"a 9000000000000000000\n" * 2, [], "line 2: the weights add up"),
    "deep stack": (b"a;" * 1_000_001 + b"a 1\n", [], "line 1: it is over 1000000 deep"),
    "window without events": (b"a 1\n", ["--to", "1s"], "stint run --timeline"),
    "window without a unit": (CALLS, ["--from", "5"], "with its unit"),
    "window backwards": (CALLS, ["--from", "2ns", "--to", "1ns"], "later than --from"),
    "window past the end": (CALLS, ["--from", "1s"], "110 ns from the start"),
    "window in seconds of ticks": (TICKS, ["--to", "1s"], "in ticks"),
    "unknown event": (TICKS, ["--only-events", "MIAN"], "'MIAN' is neither"),
}


@pytest.mark.parametrize("content, options, message", REFUSED.values(), ids=REFUSED)
def test_refusal_is_one_line_with_the_cause(stint, content, options, message):
    result = stint("report", write(stint, content), *options, status=2)
    assert message in result.stderr
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)


@pytest.mark.unsanitized
def test_json_on_one_line_is_not_held_in_memory(stint):
    call = b'{"ph":"X","name":"f","ts":0,"dur":0,"args":{"text":"%s"}},' % (b"x" * 1000)
    path = write(stint, b"[" + call * 60_000)
    command = ["/usr/bin/time", "-f", "%M", stint.path, "report", path]
    kilobytes = int(subprocess.run(command, capture_output=True, check=True).stderr)
    assert kilobytes * 1024 < path.stat().st_size / 2


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "start, filler, message",
    [
        (b"a 1\n", b"x", "line 2: it is over 64 MiB long"),
        (b'[{"name":"', b"x", "offset 1: a JSON value is over 64 MiB long"),
        (b"a 1\n", b"#" * 1023 + b"\n", "it expands to over 1 GiB"),
    ],
    ids=["line", "value", "expansion"],
)
def test_limits_stop_a_small_file_that_expands_without_end(stint, start, filler, message):
    frame = zstd(filler * (2**24 // len(filler)))
    assert message in stint("report", write(stint, zstd(start) + frame * 1000), status=2).stderr
