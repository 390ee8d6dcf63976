"""The macros of stint.h."""

import subprocess

import pytest
from recording import MS, each_compiler, record

SCOPES = {"all", "request 0", "request 1", "phase", "block", "inner", "tiny", "latency"}
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]


@pytest.mark.parametrize("build", ["gcc -O0", "gcc -O2", "clang -O0", "clang -O2"])
@pytest.mark.parametrize("source", ["macros.c", "macros.cpp"])
@pytest.mark.parametrize("cc", [("cc",), ("cc", "--scopes-only")], ids=["hooks", "scopes-only"])
def test_macros(stint, compile_program, build, source, cc):
    run = record(stint, compile_program(f"scopes/{source}", build, *STRICT, cc=cc))
    assert run.calls("all", "request 0", "request 1", "phase") == [1, 3, 3, 1]
    assert run.calls("block", "inner", "tiny") == [2, 1, 200_000]
    assert {
        "/".join(frame for frame in path.split("/") if frame in SCOPES)
        for path in run.called_paths()
    } - {""} == {
        *("all", "all/request 0", "all/request 1", "all/tiny", "all/latency"),
        *("all/phase", "all/phase/block", "all/phase/block/inner"),
    }
    assert run["phase"]["total"] >= run["inner"]["total"] and run.lasted("inner") > 9 * MS
    assert run.warnings["end_without_begin"]["count"] == 1
    if "--scopes-only" in cc:
        assert set(run.rows) == SCOPES
        assert {row["timing"] for row in run.rows.values()} == {"measured"}

    assert [(mark["name"], mark["count"]) for mark in run.report["marks"]] == [("round", 6)]
    (counter,) = (counter for counter in run.report["counters"] if counter["name"] == "square")
    assert [counter[key] for key in ("last", "min", "max")] == [25, 0, 25]
    assert counter["mean"] == pytest.approx(55 / 6)


def test_latency_on_the_cpu_clock(stint, compile_program):
    program = compile_program("scopes/macros.c", cc=("cc", "--scopes-only"))
    latency = record(stint, program, mode=["--clock", "cpu"])["latency"]
    assert 1.9 * MS < latency["timed_min"] <= latency["timed_median"] < 3 * MS
    assert 19 * MS < latency["timed_p99"] <= latency["timed_max"] < 25 * MS


@each_compiler
def test_switched_off_macros_leave_nothing(stint, compile_program, build):
    include = f"-I{stint.path.parents[1]}/include"
    flags = [*STRICT, include, "-DSTINT_DISABLE"]
    program = compile_program("scopes/macros.c", build, *flags, cc=None)
    assert subprocess.check_output([program], text=True) == "0 names made\n"
    assert "stint" not in subprocess.check_output(["nm", program], text=True)
