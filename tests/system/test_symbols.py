"""Names and lines from every way of building, linking and stripping a program."""

import functools
import http.server
import os
import re
import shutil
import subprocess
import threading

import pytest
from recording import (
    PROGRAMS,
    Recording,
    each_compiler,
    each_compiler_and_mode,
    raw_copy_of,
    record,
)

EXPECTED = [("helper", 3, "main.c", 7), ("helper", 7, "other.c", 3), ("other", 1, "other.c", 5)]


def tool(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def two_files(compile_program, build="gcc -O2"):
    return compile_program("symbols/main.c", build, PROGRAMS / "symbols/other.c")


def another_build(compile_program):
    return two_files(compile_program, "clang -O1 -fuse-ld=lld")


def counted(run):
    return sorted(
        (row["name"], row["calls"], os.path.basename(row["file"] or ""), row["line"])
        for row in run.report["functions"]
        if row["calls"]
    )


def recorded(stint, *command, mode=(), **variables):
    return counted(record(stint, *command, mode=mode, env={"DEBUGINFOD_URLS": "", **variables}))


def warnings(stint, path="run.stint"):
    return Recording(stint, path, None).warnings


def main_rows(rows):
    return [row for row in rows if row[0] in ("helper", "other")]


def is_unnamed(rows):
    return rows and all(re.fullmatch(r"app\+0x[0-9a-f]+", row[0]) for row in rows)


def build_id(program):
    return re.search(r"Build ID: (\w+)", tool("readelf", "-n", program))[1]


@pytest.fixture
def stripped(compile_program, tmp_path, build):
    """The stripped program ./app, with its debug file out of the way in symbols/."""
    program = two_files(compile_program, build)
    (tmp_path / "symbols").mkdir()
    debug_file = tmp_path / "symbols/app.debug"
    tool("objcopy", "--only-keep-debug", "--compress-debug-sections", program, debug_file)
    tool("strip", program, "-o", tmp_path / "app")
    return tmp_path / "app", debug_file


@each_compiler_and_mode
@pytest.mark.parametrize(
    "flags",
    [
        "-pie -fuse-ld=bfd -gsplit-dwarf",
        "-no-pie -fuse-ld=bfd -gdwarf-4 -gz",
        "-pie -fuse-ld=lld",
        "-no-pie -fuse-ld=lld -gsplit-dwarf",
        "-O3 -flto",
    ],
)
def test_every_layout_gives_the_same_names_and_lines(stint, compile_program, build, mode, flags):
    apart = " -flto-partition=max" if "gcc" in build and "-flto" in flags else ""
    program = two_files(compile_program, f"{build} {flags}{apart}")
    assert main_rows(recorded(stint, program, mode=mode)) == EXPECTED


def test_statics_stay_apart_without_debug_info(stint, compile_program, tmp_path):
    tool(
        "strip",
        "--strip-debug",
        "--keep-file-symbols",
        two_files(compile_program),
        "-o",
        tmp_path / "app",
    )
    assert [row[:2] for row in main_rows(recorded(stint, "./app"))] == [row[:2] for row in EXPECTED]


@each_compiler_and_mode
def test_folded_functions_show_all_their_names(stint, compile_program, build, mode):
    # clang's sleds keep functions from being folded.
    hooks = {"gcc -O2": "-fno-ipa-icf", "clang -O2": "-fno-addrsig"}[build]
    folding = f"{build} {hooks} -ffunction-sections -fuse-ld=lld -Wl,--icf=all"
    rows = recorded(stint, two_files(compile_program, folding), mode=mode)
    assert [row[:2] for row in rows if "twin" in row[0]] == [("twin_a | twin_b", 2)]


@each_compiler_and_mode
def test_a_debug_link_is_followed_only_to_the_same_build(stint, compile_program, stripped, mode):
    program, debug_file = stripped
    tool("objcopy", f"--add-gnu-debuglink={debug_file}", program)
    shutil.copy(another_build(compile_program), program.parent / "app.debug")
    assert is_unnamed(recorded(stint, program, mode=mode))
    shutil.copy(debug_file, program.parent / "app.debug")
    assert main_rows(recorded(stint, program, mode=mode)) == EXPECTED


@each_compiler_and_mode
def test_a_build_id_folder_is_searched(stint, stripped, mode):
    program, debug_file = stripped
    name = build_id(program)
    os.renames(debug_file, program.parent / f"ids/.build-id/{name[:2]}/{name[2:]}.debug")
    rows = recorded(stint, program, mode=mode, STINT_DEBUG_PATH=str(program.parent / "ids"))
    assert main_rows(rows) == EXPECTED and "names_missing" not in warnings(stint)


@each_compiler
def test_debuginfod_is_asked_where_it_is_set_up(stint, stripped, tmp_path):
    program, debug_file = stripped
    os.renames(debug_file, tmp_path / f"served/buildid/{build_id(program)}/debuginfo")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        rows = recorded(
            stint,
            program,
            DEBUGINFOD_URLS=f"http://127.0.0.1:{server.server_port}",
            DEBUGINFOD_CACHE_PATH=str(tmp_path / "cache"),
            no_proxy="127.0.0.1",
        )
        server.shutdown()
    assert main_rows(rows) == EXPECTED


@each_compiler_and_mode
@pytest.mark.parametrize("change", ["cat rebuilt > app", "rm app"], ids=["rebuilt", "deleted"])
def test_names_outlast_the_program(stint, compile_program, build, mode, change):
    shutil.copy(two_files(compile_program, build), stint.folder / "app")
    shutil.copy(another_build(compile_program), stint.folder / "rebuilt")
    recorded(stint, "./app", mode=mode)
    subprocess.run(change, shell=True, cwd=stint.folder, check=True)
    assert main_rows(counted(Recording(stint, "run.stint", None))) == EXPECTED


@each_compiler_and_mode
def test_a_program_rebuilt_during_the_run_lends_no_names(stint, compile_program, build, mode):
    shutil.copy(two_files(compile_program, build), stint.folder / "app")
    shutil.copy(another_build(compile_program), stint.folder / "rebuilt")
    stint("run", "-o", "run.stint", *mode, "sh", "-c", "./app && cat rebuilt > app")
    run = Recording(stint, "run.stint", None)
    run.check_sound(mode)
    assert is_unnamed(counted(run))
    run.check_warnings("module_changed")


@each_compiler_and_mode
def test_a_stripped_program_is_told_how_to_add_names(stint, compile_program, stripped, mode):
    program, debug_file = stripped
    assert is_unnamed(recorded(stint, program, mode=mode))
    advice = warnings(stint)["names_missing"]["message"]
    assert str(program) in advice and "stint resolve" in advice
    program.unlink()
    wrong = another_build(compile_program)
    refusal = stint("resolve", "run.stint", "-s", wrong, "-o", "named.stint", status=2)
    assert "found no symbols" in refusal.stderr
    stint("resolve", "run.stint", "--symbols", debug_file.parent, "-o", "named.stint")
    named = Recording(stint, "named.stint", None)
    assert main_rows(counted(named)) == EXPECTED and "names_missing" not in named.warnings


def test_a_system_program_is_said_to_be_stripped_if_its_time_matters(stint):
    assert "names_missing" not in record(stint, "gzip", "--version").warnings
    busy = record(stint, "sh", "-c", "head -c 1500000 /usr/bin/perl | gzip -9 > /dev/null")
    assert "bin/gzip" in busy.warnings["names_missing"]["message"]


@each_compiler
def test_huge_names_are_whole_and_as_cxxfilt_prints_them(stint, compile_program, build):
    program = compile_program("symbols/long_names.cpp", build)
    symbols = re.findall(r"T (_Z4take\S+)", tool("nm", program))
    expected = sorted(tool("c++filt", "--no-recurse-limit", *symbols).splitlines())
    assert len(expected[0]) > 100_000
    assert [row[0] for row in recorded(stint, program) if row[0] != "main"] == expected


@each_compiler
def test_an_openmp_region_is_named_and_its_barrier_waits(stint, compile_program, build):
    program = compile_program("symbols/region.c", build, "-fopenmp")
    # A thread that yields to other programs would hardly run.
    rows = recorded(stint, program, OMP_WAIT_POLICY="active", KMP_USE_YIELD="0")
    assert ("uneven [OpenMP region at line 13]", 2) in [row[:2] for row in rows]
    runtime = [
        row for row in stint.json("report", "run.stint")["functions"] if "omp.so" in row["module"]
    ]
    assert sum(row["waiting"] for row in runtime) > 0.9 * sum(row["self"] for row in runtime)


@pytest.mark.parametrize("build", ["gcc -O2"])
def test_resolve_reads_a_compressed_pipe(stint, stripped):
    program, debug_file = stripped
    recorded(stint, program)
    packed = subprocess.check_output(["gzip", "-c", stint.folder / "run.stint"])
    stint("resolve", "-", "-s", debug_file, "-o", "named.stint", input=packed, text=False)
    assert main_rows(counted(Recording(stint, "named.stint", None))) == EXPECTED


@pytest.mark.parametrize("build", ["gcc -O2"])
@pytest.mark.parametrize("source", ["run.stint", "raw"])
def test_resolve_keeps_the_events(stint, stripped, source):
    program, debug_file = stripped
    raw_copy_of(stint, program, "-o", "run.stint", "--keep-last", "1MB")
    stint("resolve", source, "-s", debug_file, "-o", "named.stint")
    assert stint("replay", "named.stint").stdout.count("begin main\n") == 1
