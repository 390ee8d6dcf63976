"""The parts of stint report that need a real recording."""

import os
import shutil

import pytest
from recording import PROGRAMS, each_compiler, record


@pytest.fixture
def recording(stint, compile_program):
    return record(stint, compile_program("report_subject.c"))


@each_compiler
def test_lines_show_the_inlined_function_beside_its_source(stint, compile_program, build):
    recording = record(stint, compile_program("report_subject.c", build))
    lines = stint.json("report", recording.path, "--lines", "--filter", "compute")["lines"]
    assert lines[0]["inlined"] == "churn" and lines[0]["source"].endswith("// the hot line")
    running = recording["compute"]["self"] - recording["compute"]["waiting"]
    assert sum(line["self"] for line in lines) == pytest.approx(running)
    assert "inlined churn" in stint("report", recording.path, "--lines").stdout


def test_an_edited_source_is_not_shown(stint):
    source = shutil.copy(PROGRAMS / "report_subject.c", stint.folder)
    stint("cc", "gcc", "-O2", "-g", "-pthread", source, "-o", "subject")
    recording = record(stint, stint.folder / "subject")
    os.utime(source, (0, recording.report["date"] + 60))
    report = stint.json("report", recording.path, "--lines", "--filter", "compute")
    assert {line["source"] for line in report["lines"]} == {None}
    assert "source_changed" in [warning["kind"] for warning in report["warnings"]]


def test_hiding_libraries_keeps_callbacks_and_all_the_time(stint, recording):
    report = stint.json("report", recording.path, "--tree", "--hide-libraries")
    tree = report["tree"]
    callers = {row["name"]: tree[row["parent"]]["name"] for row in tree if row["depth"] > 0}
    assert callers == {"compute": "main", "compare": "sort"}
    assert report["total"] == recording.report["total"]


def test_a_named_thread_shows_its_waiting(stint, recording):
    report = stint.json("report", recording.path, "--thread", "sorter")
    assert report["waiting"] > 90e6
    assert "compute" not in [row["name"] for row in report["functions"]]
    text = stint("report", recording.path, "--by", "thread", "--waiting").stdout
    assert "· sorter\n" in text and "Waiting" in text


def test_uncorrected_figures_hold_the_overhead(stint, recording):
    raw = stint.json("report", recording.path, "--uncorrected")
    assert recording.report["overhead"] > 0 and not raw["corrected"]
    assert raw["total"] == recording.report["total"] + recording.report["overhead"]
