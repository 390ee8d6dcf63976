"""Small traces in other tools' formats, and ways to compare what stint makes of them."""

import json
import struct

BEGIN, END, ONE_OFF = range(3)


def call_trace(lines):
    return "\n".join(lines.split()) + "\n"


def coreprof(*threads, shift=8):
    """Each thread is a list of (kind, id, time)."""
    header = struct.pack(f"<{2 + len(threads)}I", 0, len(threads), *(3 * len(t) for t in threads))
    return header + b"".join(
        struct.pack("<IQ", id << shift | kind + (shift == 8), time)
        for thread in threads
        for kind, id, time in thread
    )


def event(phase, name, time, duration=None, **fields):
    """A Chrome event, with its times in microseconds."""
    whole = {"ph": phase, "name": name, "ts": time, "dur": duration, "pid": 1, "tid": 1, **fields}
    return {key: value for key, value in whole.items() if value is not None}


def chrome(*events):
    return json.dumps({"traceEvents": events}, indent=1)


def write(stint, content, name="input"):
    path = stint.folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def report(stint, content, *options):
    return stint.json("report", write(stint, content), *options)


def figures(result, per=1):
    """Each function's (calls, total, self), with times in units of `per`."""
    return {
        row["name"]: (
            row["calls"],
            *(row[t] / per if per > 1 else row[t] for t in ("total", "self")),
        )
        for row in result["functions"]
    }


def damage(result):
    return {warning["kind"]: warning["count"] for warning in result["warnings"]}
