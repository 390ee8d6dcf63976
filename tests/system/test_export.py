"""Each export opens in its real consumer, and shows the figures of stint's own report."""

import base64
import fcntl
import html
import json
import os
import re
import signal
import struct
import subprocess
from collections import defaultdict

import pytest
from conftest import ROOT
from recording import record
from traces import call_trace, chrome, event, figures, report, write

ODD = 'operator""<&></script> \\ é'
# Recursion, an empty call, shared ends, two threads and a call that never returns. All times stay
# under a microsecond, which is as far as speedscope shows them whole.
TRACE = chrome(
    event("M", "thread_name", 0, args={"name": "first"}),
    event("B", "main", 0),
    event("X", "walk", 0.010, 0.400, args={"detail": "tree"}),
    event("X", "main", 0.100, 0.310),
    event("X", "walk", 0.200, 0.210, args={"detail": -7}),
    event("X", "void", 0.450, 0),
    event("X", ODD, 0.500, 0.125),
    event("i", "ready", 0.700),
    event("C", "queue", 0.700, args={"value": 2.5}),
    event("X", "walk", 0.050, 0.090, pid=2),
)
# speedscope makes a call's arguments part of its name.
NO_DETAILS = TRACE.replace('"detail"', '"other"')
FOLDED = f"main;walk;main 3\nmain;{ODD} 4\nwalk 1\n"
WINDOW = ["--from", "120ns", "--to", "550ns"]
CASES = {"events": (TRACE, []), "window": (TRACE, WINDOW), "stacks": (FOLDED, [])}
every_case = pytest.mark.parametrize("content, options", CASES.values(), ids=CASES)


def export(stint, content, format, *options):
    stint("export", write(stint, content), "--format", format, "-o", "out", *options)
    return stint.folder / "out"


def reported_times(stint, content, *options):
    """Each function's (total, self), for those that took any time."""
    rows = figures(report(stint, content, *options))
    return {name: row[1:] for name, row in rows.items() if row[1] > 0}


def output_of(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=True, **options).stdout


def pprof_top(path, *options):
    """Each function's (cumulative, flat) figure."""
    flags = ["-top", "-symbolize=none", "-nodefraction=0", "-unit=minimum", *options]
    text = output_of("go", "tool", "pprof", *flags, path)
    rows = re.findall(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.*)$", text, re.M)
    return {name: (int(total), int(flat)) for flat, total, name in rows if int(total) > 0}


@every_case
def test_pprof(stint, content, options):
    exported = export(stint, content, "pprof", *options)
    assert pprof_top(exported) == reported_times(stint, content, *options)


def test_pprof_holds_call_counts_too(stint):
    counts = pprof_top(export(stint, TRACE, "pprof"), "-sample_index=calls")
    expected = {name: row[0] for name, row in figures(report(stint, TRACE)).items()}
    assert {name: flat for name, (_, flat) in counts.items()} == expected


@every_case
def test_callgrind(stint, content, options):
    exported = export(stint, content, "callgrind", *options)

    def annotate(inclusive):
        text = output_of("callgrind_annotate", "--threshold=100", inclusive, exported)
        rows = re.findall(r"^ *(\d+) (?:\(.{6}\))? +\?\?\?:(.*) \[\?\?\?\]$", text, re.M)
        return {name: int(cost) for cost, name in rows}

    totals, selves = annotate("--inclusive=yes"), annotate("--inclusive=no")
    expected = reported_times(stint, content, *options)
    assert totals.pop("(all)") == sum(self for _, self in expected.values())
    assert {name: (cost, selves.get(name, 0)) for name, cost in totals.items() if cost} == expected


@pytest.fixture(scope="module")
def speedscope():
    folder = ROOT / "tests/viewers"
    page = folder / "node_modules/speedscope/dist/release/index.html"
    if not page.exists():
        subprocess.run(["npm", "ci", "--ignore-scripts", "--no-audit"], cwd=folder, check=True)
    return page


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "content, format, options",
    [(TRACE, "speedscope", WINDOW), (FOLDED, "speedscope", []), (NO_DETAILS, "chrome", [])],
    ids=["events", "stacks", "chrome"],
)
def test_speedscope(stint, speedscope, content, format, options):
    encoded = base64.b64encode(export(stint, content, format, *options).read_bytes()).decode()
    loader = write(stint, f"speedscope.loadFileFromBase64('out.json', '{encoded}')", "load.js")
    page = output_of(
        "chromium",
        "--headless",
        "--no-sandbox",
        "--enable-unsafe-swiftshader",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--user-data-dir={stint.folder / 'browser'}",
        "--virtual-time-budget=5000",
        "--dump-dom",
        f"{speedscope.as_uri()}#localProfilePath={loader}&view=sandwich",
        env={**os.environ, "HOME": str(stint.folder)},
        timeout=120,
    )
    cell = r"<td[^>]*>([\d.]+)(?:ns)? \(.*?</td>"
    rows = re.findall(rf"{cell}{cell}<td[^>]*><span[^>]*></span>(.*?)</td>", page)
    shown = {html.unescape(name): (float(total), float(self)) for total, self, name in rows}
    # speedscope opens on the first thread.
    first_thread = [] if content == FOLDED else ["--thread", "first"]
    expected = reported_times(stint, content, *options, *first_thread)
    assert {name: times for name, times in shown.items() if times[0] > 0} == expected


def decode_raw(path):
    """protoc's view of a message, as nested dictionaries from field numbers to lists."""
    with path.open("rb") as message:
        lines = output_of("protoc", "--decode_raw", stdin=message).splitlines()
    stack = [defaultdict(list)]
    for line in map(str.strip, lines):
        if line == "}":
            stack.pop()
        elif line.endswith("{"):
            stack.append(defaultdict(list))
            stack[-2][int(line[:-1])].append(stack[-1])
        else:
            number, value = line.split(": ", 1)
            if value.startswith('"'):
                value = value[1:-1].encode().decode("unicode_escape").encode("latin-1").decode()
            else:
                value = int(value, 0)
            stack[-1][int(number)].append(value)
    return stack[0]


# Field numbers from Perfetto's trace_packet.proto, track_descriptor.proto and track_event.proto.
PACKET, TIMESTAMP, SEQUENCE, TRACK_EVENT, INTERNED, FLAGS, DESCRIPTOR = 1, 8, 10, 11, 12, 13, 60
UUID, TRACK_NAME, THREAD, PARENT, COUNTER, TID = 1, 2, 4, 5, 8, 2
ANNOTATION, TYPE, NAME_IID, TRACK, NAME, DOUBLE_VALUE = 4, 9, 10, 11, 23, 44
SLICE_BEGIN, SLICE_END, INSTANT, COUNTER_VALUE = 1, 2, 3, 4


@pytest.mark.parametrize("options", [[], WINDOW], ids=["whole", "window"])
def test_perfetto_slices(stint, options):
    packets = decode_raw(export(stint, TRACE, "perfetto", *options))[PACKET]
    assert packets[0][FLAGS] == [1] and all(packet[SEQUENCE] == [1] for packet in packets)
    names, threads, stacks = {}, {}, defaultdict(list)
    rows = defaultdict(lambda: [0, 0, 0])
    for packet in packets:
        for interned in packet[INTERNED]:
            names |= {entry[1][0]: entry[2][0] for entry in interned[2]}
        for track in packet[DESCRIPTOR]:
            threads |= {track[UUID][0]: thread[TID][0] for thread in track[THREAD]}
        for slice in (e for e in packet[TRACK_EVENT] if e[TYPE][0] in (SLICE_BEGIN, SLICE_END)):
            stack, (time,) = stacks[threads[slice[TRACK][0]]], packet[TIMESTAMP]
            if slice[TYPE] == [SLICE_BEGIN]:
                stack.append((names[slice[NAME_IID][0]], time))
                continue
            name, start = stack.pop()
            rows[name][0] += 1
            rows[name][1] += 0 if name in dict(stack) else time - start
            rows[name][2] += time - start
            if stack:
                rows[stack[-1][0]][2] -= time - start
    assert list(stacks.values()) == [[], []]
    assert {n: tuple(row) for n, row in rows.items()} == figures(report(stint, TRACE, *options))


def test_perfetto_marks_counters_and_details(stint):
    packets = decode_raw(export(stint, TRACE, "perfetto"))[PACKET]
    events = [event for packet in packets for event in packet[TRACK_EVENT]]
    tracks = {track[UUID][0]: track for packet in packets for track in packet[DESCRIPTOR]}
    assert [event[NAME] for event in events if event[TYPE] == [INSTANT]] == [["ready"]]
    (value,) = (event for event in events if event[TYPE] == [COUNTER_VALUE])
    assert struct.pack("<Q", *value[DOUBLE_VALUE]) == struct.pack("<d", 2.5)
    track = tracks[value[TRACK][0]]
    assert track[TRACK_NAME] == ["queue"] and track[COUNTER] and track[PARENT][0] in tracks
    details = [annotation for event in events for annotation in event[ANNOTATION]]
    assert details == [{10: ["detail"], 6: ["tree"]}, {10: ["detail"], 4: [2**64 - 7]}]


def test_names_stay_one_frame_of_valid_text(stint):
    trace = b'[{"ph":"X","name":"a;b\\n\\u001b\xff","ts":0,"dur":1}]'
    assert export(stint, trace, "folded").read_text() == "a:b\\n\\x1b\ufffd 1000\n"
    events = json.loads(export(stint, trace, "chrome").read_bytes())["traceEvents"]
    assert events[-1]["name"] == "a;b\n\x1b\ufffd"


def test_fractional_weights_stay_exact(stint):
    folded = "a 0.050\na;b 12.125\n"
    assert export(stint, folded, "folded").read_text() == folded
    assert pprof_top(export(stint, folded, "pprof")) == {"a": (12175, 50), "b": (12125, 12125)}


def test_deep_recursion_keeps_its_figures_in_a_bounded_file(stint):
    depths = range(100_000)
    entries = " ".join(f">[{depth}][1]{'fg'[depth % 2]}={depth}" for depth in depths)
    trace = call_trace(f"{entries} >[100000][1]leaf=100000 <[0][1]f=100007")
    folded = export(stint, trace, "folded").read_bytes()
    assert len(folded) < 5e6
    assert reported_times(stint, folded) == reported_times(stint, trace)


def test_stacks_of_a_recording_include_what_samples_estimated(stint, compile_program):
    recording = record(stint, compile_program("library_time.c"))
    rows = recording.report["functions"]
    assert any(row["timing"] == "sampled" and row["self"] > 0 for row in rows)
    expected = {row["name"]: (row["total"], row["self"]) for row in rows if row["total"]}
    content = recording.path.read_bytes()
    assert pprof_top(export(stint, content, "pprof"), "-unit=ns") == expected
    assert reported_times(stint, export(stint, content, "folded").read_bytes()) == expected


def test_heap(stint):
    call = struct.Struct("<QQQiB").pack  # chattymalloc: address, size, argument, thread, call.
    heap = call(4096, 100, 0, 1, 1) + call(8192, 20, 0, 1, 1) + call(4096, 0, 0, 1, 2)
    assert export(stint, heap, "folded").read_text() == "[no stack] 120\n"
    assert export(stint, heap, "folded", "--measure", "unfreed").read_text() == "[no stack] 20\n"
    top = pprof_top(export(stint, heap, "pprof"), "-sample_index=alloc_objects")
    assert top == {"[no stack]": (2, 2)}


@pytest.mark.parametrize(
    "options, message",
    [
        (["--format", "chrome"], "stint run --timeline"),
        (["--format", "perfetto"], "stint run --timeline"),
        (["--format", "pprof", "--heap"], "stint run --heap"),
        (["--format", "folded", "--measure", "calls"], "no such figure"),
        ([], "choose a --format"),
    ],
)
def test_refusal_says_what_to_do_and_spares_the_earlier_file(stint, options, message):
    earlier = write(stint, "earlier", "out")
    assert message in stint("export", write(stint, FOLDED), "-o", "out", *options, status=2).stderr
    assert earlier.read_text() == "earlier"


def test_input_is_never_replaced(stint):
    path = write(stint, FOLDED)
    stint("export", path, "--format", "pprof", "-o", "input", status=2)
    assert path.read_text() == FOLDED


def test_an_interrupted_export_leaves_no_file(stint):
    stacks = "".join(f"main;{'f' * 200}{index} 1\n" for index in range(20_000))
    command = [stint.path, "export", "-", "--format", "callgrind", "-o", "out"]
    with subprocess.Popen(command, cwd=stint.folder, stdin=subprocess.PIPE) as exporter:
        # The kernel sends the signal at the first write into the folder.
        folder = os.open(stint.folder, os.O_RDONLY)
        fcntl.fcntl(folder, fcntl.F_SETSIG, signal.SIGTERM)
        fcntl.fcntl(folder, fcntl.F_SETOWN, exporter.pid)
        fcntl.fcntl(folder, fcntl.F_NOTIFY, fcntl.DN_MODIFY)
        exporter.communicate(stacks.encode())
    os.close(folder)
    assert exporter.returncode == -signal.SIGTERM
    assert not list(stint.folder.glob(".stint-*")) and not (stint.folder / "out").exists()
