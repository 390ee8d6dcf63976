"""Names and lines from every way of building, linking and stripping a program."""

import functools
import http.server
import os
import re
import shutil
import subprocess
import threading

import pytest
from recording import PROGRAMS, each_compiler

EXPECTED = [("helper", 3, "main.c", 7), ("helper", 7, "other.c", 3), ("other", 1, "other.c", 5)]


def tool(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def two_files(compile_program, build="gcc -O2"):
    return compile_program("symbols/main.c", build, PROGRAMS / "symbols/other.c")


def counted(stint, recording):
    rows = stint.json("report", recording)["functions"]
    return sorted(
        (row["name"], row["calls"], os.path.basename(row["file"] or ""), row["line"])
        for row in rows
        if row["calls"]
    )


def recorded(stint, *command, **variables):
    environment = {**os.environ, "DEBUGINFOD_URLS": "", **variables}
    stint("run", "-q", "-o", "run.stint", "--", *command, env=environment)
    return counted(stint, "run.stint")


def main_rows(rows):
    return [row for row in rows if row[0] in ("helper", "other")]


def is_unnamed(rows):
    return rows and all(re.fullmatch(r"app\+0x[0-9a-f]+", row[0]) for row in rows)


def build_id(program):
    return re.search(r"Build ID: (\w+)", tool("readelf", "-n", program))[1]


@pytest.fixture
def stripped(compile_program, tmp_path):
    """The stripped program ./app, with its debug file out of the way in symbols/."""
    program = two_files(compile_program)
    (tmp_path / "symbols").mkdir()
    debug_file = tmp_path / "symbols/app.debug"
    tool("objcopy", "--only-keep-debug", "--compress-debug-sections", program, debug_file)
    tool("strip", program, "-o", tmp_path / "app")
    return tmp_path / "app", debug_file


@pytest.mark.parametrize(
    "build",
    [
        "gcc -O2",
        "gcc -O2 -no-pie -gdwarf-4 -gz",
        "gcc -O2 -gsplit-dwarf",
        "gcc -O3 -flto -flto-partition=max",
        "clang -O2 -fuse-ld=lld",
        "clang -O2 -fuse-ld=lld -no-pie -gsplit-dwarf",
    ],
)
def test_every_build_gives_the_same_names_and_lines(stint, compile_program, build):
    assert main_rows(recorded(stint, two_files(compile_program, build))) == EXPECTED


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


def test_folded_functions_show_all_their_names(stint, compile_program):
    build = "gcc -O2 -fno-ipa-icf -ffunction-sections -fuse-ld=lld -Wl,--icf=all"
    rows = recorded(stint, two_files(compile_program, build))
    assert [row[:2] for row in rows if "twin" in row[0]] == [("twin_a | twin_b", 2)]


def test_a_debug_link_is_followed_only_to_the_same_build(stint, compile_program, stripped):
    program, debug_file = stripped
    tool("objcopy", f"--add-gnu-debuglink={debug_file}", program)
    shutil.copy(two_files(compile_program, "clang -O2 -fuse-ld=lld"), program.parent / "app.debug")
    assert is_unnamed(recorded(stint, program))
    shutil.copy(debug_file, program.parent / "app.debug")
    assert main_rows(recorded(stint, program)) == EXPECTED


def test_a_build_id_folder_is_searched(stint, stripped):
    program, debug_file = stripped
    name = build_id(program)
    os.renames(debug_file, program.parent / f"ids/.build-id/{name[:2]}/{name[2:]}.debug")
    rows = recorded(stint, program, STINT_DEBUG_PATH=str(program.parent / "ids"))
    assert main_rows(rows) == EXPECTED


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


def test_a_rebuilt_program_lends_no_names(stint, compile_program, tmp_path):
    shutil.copy(two_files(compile_program), tmp_path / "app")
    shutil.copy(two_files(compile_program, "clang -O2 -fuse-ld=lld"), tmp_path / "rebuilt")
    assert is_unnamed(recorded(stint, "sh", "-c", "./app && cat rebuilt > app"))
    kinds = [warning["kind"] for warning in stint.json("report", "run.stint")["warnings"]]
    assert "module_changed" in kinds


def test_names_are_added_later_without_the_program(stint, compile_program, stripped):
    program, debug_file = stripped
    assert is_unnamed(recorded(stint, program))
    program.unlink()
    another_build = two_files(compile_program, "clang -O2 -fuse-ld=lld")
    refusal = stint("resolve", "run.stint", "-s", another_build, "-o", "named.stint", status=2)
    assert "found no symbols" in refusal.stderr
    stint("resolve", "run.stint", "--symbols", debug_file.parent, "-o", "named.stint")
    assert main_rows(counted(stint, "named.stint")) == EXPECTED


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
    rows = recorded(stint, program, OMP_WAIT_POLICY="active")
    assert ("uneven [OpenMP region at line 6]", 2) in [row[:2] for row in rows]
    runtime = [
        row for row in stint.json("report", "run.stint")["functions"] if "omp.so" in row["module"]
    ]
    assert sum(row["waiting"] for row in runtime) > 0.9 * sum(row["self"] for row in runtime)
