"""chattymalloc's traces, and through them the replay and the reports that recordings share."""

import csv
import gzip
import json
import resource
import struct
from pathlib import Path
from xml.etree import ElementTree

import pytest

SAMPLES = Path(__file__).parent / "samples"
MALLOC, FREE, REALLOC, CALLOC, THREAD_ENDED = 1, 2, 3, 4, 10


def call(code, address=0, size=0, argument=0, thread=7, ns=None):
    duration = b"" if ns is None else struct.pack("<qq", *divmod(ns, 10**9))
    return duration + struct.pack("<QQQiB", address, size, argument, thread, code)


@pytest.fixture
def trace(stint):
    def write(*records):
        (stint.folder / "trace").write_bytes(b"".join(records))
        return "trace"

    return write


def findings(stint, *arguments):
    return [(f["kind"], f["record"]) for f in stint.json("heap", *arguments)["findings"]]


@pytest.mark.parametrize("name", ["perl-timed", "awk-untimed", "threads-timed"])
def test_traces_of_the_original_recorder(stint, trace, name):
    heap = stint.json("heap", trace(gzip.decompress((SAMPLES / f"{name}.trace.gz").read_bytes())))
    heap["calls"] = {f: {"count": c["count"], "time": c["time"]} for f, c in heap["calls"].items()}
    expected = json.loads((SAMPLES / f"{name}.expected.json").read_text())
    assert {key: heap[key] for key in expected} == expected
    assert heap["warnings"] == []


@pytest.mark.parametrize("ns", [None, 5], ids=["untimed", "timed"])
def test_empty_records_are_skipped_wherever_they_are(stint, trace, ns):
    empty = bytes(len(call(0, ns=ns)))
    records = [empty * 100_000, call(MALLOC, 16, 8, ns=ns), empty, call(FREE, 32, ns=ns), empty]
    heap = stint.json("heap", trace(*records, b"\1\2\3"))
    assert (heap["total_calls"], heap["time"]) == (2, ns and 2 * ns)
    assert [warning["kind"] for warning in heap["warnings"]] == ["cut_file", "invalid_free"]
    assert heap["findings"][0]["record"] == 100_002


def test_a_damaged_record_is_named_and_skipped(stint, trace):
    good = [call(MALLOC, 16 * index, 1) for index in range(1, 31)]
    heap = stint.json("heap", trace(*good[:20], b"\xff" * 29, *good[20:]))
    assert heap["allocations"] == 30 and "record 20" in heap["warnings"][0]["message"]


@pytest.mark.parametrize("content", [b"", bytes(45 * 29), call(MALLOC, 16, 8)[:-1]])
def test_a_file_without_a_call_is_refused(stint, trace, content):
    assert stint("heap", trace(content), status=2).stderr.count("\n") == 1


def test_a_block_at_a_live_address_replaces_the_old_one(stint, trace):
    path = trace(call(MALLOC, 16, 5000), call(CALLOC, 16, 3, 4), call(FREE, 16), call(FREE, 16))
    heap = stint.json("heap", path)
    assert (heap["allocated_bytes"], heap["peak_bytes"], heap["unfreed_bytes"]) == (5012, 5000, 0)
    assert findings(stint, path) == [("already_live", 1), ("double_free", 3)]


def test_the_listing(stint, trace):
    path = trace(
        call(MALLOC, 0xA0, 24, ns=100),
        call(REALLOC, 0xB0, 48, 0xA0, ns=14_442),
        call(FREE, 0xB0, ns=2_000_031_007),
        call(FREE, 0, ns=3_000_000),
        call(THREAD_ENDED, ns=0),
    )
    assert stint("heap", path, "--events").stdout.splitlines() == [
        "7: malloc 0xa0 24 0 100ns",
        "7: realloc 0xb0 48 0xa0 14us:442ns",
        "7: free 0xb0 0 48 2s:31us:7ns",
        "7: free 0x0 0 0 3ms",
        "7: thread_termination 0x0 0 0 0ns",
    ]


def test_size_histograms(stint, trace):
    sizes = [64, 64, 65, 65, 1024, 4097]
    path = trace(*(call(MALLOC, 8192 * (i + 1), size) for i, size in enumerate(sizes)))
    rows = list(
        csv.DictReader(stint("heap", path, "--sizes", "--format", "csv").stdout.splitlines())
    )

    def part(name):
        mine = [row for row in rows if (row["function"], row["part"]) == ("all", name)]
        return [(int(row["to"]), int(row["count"])) for row in mine]

    assert part("top") == [(65, 2), (64, 2), (4097, 1), (1024, 1)]
    assert part("threshold") == [(64, 2), (1024, 5), (4096, 5)]
    assert part("bin") == [(79, 4), (1039, 1), (4111, 1)]
    assert "66.67% " + "*" * 33 + "\n" in stint("heap", path, "--sizes").stdout


def test_live_memory_falls_with_frees_in_every_curve(stint, trace):
    path = trace(call(MALLOC, 16, 10), call(MALLOC, 32, 10), call(MALLOC, 64, 7), call(FREE, 16))
    history = stint.json("heap", path, "--svg", "live.svg")["history"]
    assert [point["live_bytes"] for point in history] == [0, 10, 20, 27, 17]
    assert [point["live_in_size_10"] for point in history] == [0, 10, 20, 20, 10]
    assert len(ElementTree.parse(stint.folder / "live.svg").findall("{*}polyline")) == 3


def test_misalignment(stint, trace):
    path = trace(call(MALLOC, 64, 1), call(MALLOC, 136, 1))
    assert findings(stint, path, "--alignment", 64) == [("misaligned", 1)]
    assert findings(stint, path, "--alignment", 64, "--offset", 8) == [("misaligned", 0)]


def test_overlap_is_found_from_either_side_and_with_headers(stint, trace):
    path = trace(
        call(MALLOC, 1000, 100),
        call(MALLOC, 1010, 5),
        call(MALLOC, 1090, 10),
        call(MALLOC, 1104, 10),
        call(FREE, 1000),
        call(MALLOC, 1050, 8),
        call(MALLOC, 900, 111),
    )
    assert [record for _, record in findings(stint, path, "--overlap")] == [1, 2, 6]
    assert [record for _, record in findings(stint, path, "--header", 8)] == [1, 2, 3, 6]


def test_a_cache_line_is_shared_only_by_a_thread_that_is_new_to_it(stint, trace):
    path = trace(
        call(MALLOC, 640, 16, thread=1),
        call(MALLOC, 656, 0, thread=2),
        call(MALLOC, 664, 8, thread=2),
        call(MALLOC, 672, 8, thread=2),
        call(MALLOC, 704, 8, thread=3),
        call(FREE, 704, thread=1),
        call(MALLOC, 720, 8, thread=1),
        call(REALLOC, 0, 2**62, 720, thread=2),
    )
    (finding,) = stint.json("heap", path, "--cache-lines")["findings"]
    assert finding["record"] == 2 and "line 0x280 with blocks of thread 1" in finding["message"]


@pytest.mark.unsanitized
def test_memory_follows_live_blocks_and_not_the_trace(stint):
    with open(stint.folder / "trace", "wb") as out:
        pairs = [
            call(MALLOC, 4096 * i, 8, ns=1) + call(FREE, 4096 * i, ns=1) for i in range(1, 300_001)
        ]
        for _ in range(6):
            out.writelines(pairs)
    limit = 128 << 20
    assert (stint.folder / "trace").stat().st_size > limit
    result = stint(
        "heap", "trace", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    )
    (stint.folder / "trace").unlink()
    assert "1,800,000 allocations" in result.stdout
