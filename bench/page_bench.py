"""The HTML page for 100 million calls: its size, and how soon a browser shows each view."""

import os
from pathlib import Path

import programs
from harness import MEGABYTE, Argument, Bench, BenchError, difference, median, print_table
from programs import EVERY_CALL, WORKLOADS

VIEWS = ["summary", "flame", "functions", "timeline"]


def screenshot(bench: Bench, address: str) -> list[Argument]:
    """The command that starts Chromium, and ends once it has run and painted the page."""
    flags = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-quic", "--disable-component-update", "--disable-sync"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    flags += [f"--user-data-dir={bench.scratch}/browser", "--window-size=1600,1000"]
    return ["chromium", *flags, "--screenshot=view.png", address]


def record_calls(bench: Bench, program: Path, wanted: int) -> int:
    """Records a timeline with at least `wanted` calls, and returns how many it has."""
    trial = 5_000
    calls = sum(row["calls"] or 0 for row in programs.profile(bench, program, trial))
    size = int(1.02 * trial * wanted / calls)
    bench.run(programs.recorded(bench, program, size, options=EVERY_CALL))
    return sum(row["calls"] or 0 for row in programs.flat_rows(bench))


def run(bench: Bench) -> None:
    program = programs.build(bench, WORKLOADS["json"], "gcc", "stint")
    calls = record_calls(bench, program, 5_000_000 if bench.options.quick else 100_000_000)
    page = bench.scratch / "page.html"
    made = bench.run(
        [bench.stint, "report", programs.recording(bench), "--format", "html", "-o", page]
    )
    if "is drawn by itself" not in page.read_text():
        raise BenchError("the page does not say what its timeline merged")
    size = bench.at_most(page.stat().st_size / MEGABYTE, 10)
    print_table(
        "Writing the page of the json workload",
        ["Calls", "Page, MB", "Time, s", "Memory, MB"],
        [[f"{calls:,}", size, made.wall, made.peak_bytes / MEGABYTE]],
    )

    commands = {view: screenshot(bench, f"{page.as_uri()}#{view}") for view in VIEWS}
    runs = bench.side_by_side({"blank": screenshot(bench, "about:blank"), **commands})
    print_table(
        "From opening the page to a painted view, in Chromium without a GPU",
        ["View", "With the browser's start, s", "Over a blank page, s"],
        [
            [view, median(runs[view]), bench.at_most(difference(runs[view], runs["blank"]), 2)]
            for view in VIEWS
        ],
    )
