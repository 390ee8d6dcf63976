"""Compilers' options, linkers, build systems and static programs."""

import os
import shutil
import subprocess

import pytest
from recording import (
    HOT_CALLS,
    MS,
    PROGRAMS,
    SHARED,
    Recording,
    each_compiler,
    each_compiler_and_mode,
    each_mode,
    eventually,
    record,
    session_of,
    waiting,
)

CALLS = PROGRAMS / "builds/calls.c"
CONSUMER = PROGRAMS / "consumer"
COLLECT = "-ffunction-sections -Wl,--gc-sections"
COMPILERS = pytest.mark.parametrize("compiler", ["gcc", "clang"])
STATIC = pytest.mark.parametrize(
    "build",
    ["gcc -O2 -static", f"gcc -O2 -static-pie {COLLECT}", "clang -O2 -static -fuse-ld=lld"],
)


def check_calls(stint, program, **options):
    run = record(stint, program, **options)
    run.check_counts()
    run.check_warnings()
    return run


def check_consumer(stint, program):
    run = record(stint, program)
    assert run.calls("main", "in program", "square", "in library") == [1, 1, 7, 7]


def shell(stint, script, **variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    subprocess.run(["sh", "-ec", script], cwd=stint.folder, env=environment, check=True)


@pytest.mark.parametrize(
    "build",
    [
        "gcc -O1 -no-pie -fno-pie -pipe -fomit-frame-pointer -DNESTED",
        "gcc -O3 -masm=intel -fno-plt -fcf-protection -DNESTED",
        "gcc -Os -fcf-protection -fuse-ld=gold -Wl,--fatal-warnings",
        "gcc -O2 -mcmodel=large -fstack-protector-all -fuse-ld=mold",
        "gcc -O2 -mfunction-return=thunk -mindirect-branch=thunk",
        "gcc -O2 -mrecord-mcount -no-pie -fno-pie",
        "gcc -O2 -flto -fuse-ld=mold",
        f"gcc -O2 {COLLECT} -DNEEDS_COLLECTION -Wl,--fatal-warnings",
        f"gcc -O2 {COLLECT} -DNEEDS_COLLECTION -fuse-ld=lld",
        f"gcc -O2 {COLLECT} -fuse-ld=gold",
        f"gcc -O2 {COLLECT} -fuse-ld=mold",
        "gcc -O2 -fpatchable-function-entry=7,2 -fcf-protection -B/usr/bin",
        "gcc -O2 -fsplit-stack -fzero-call-used-regs=all -mharden-sls=all",
        "gcc -O2 -static -fuse-ld=gold",
        "gcc -O2 -static-pie -flto -fuse-ld=mold",
        "clang -O1 -no-pie -fno-pie -pipe -Werror",
        "clang -O3 -masm=intel -fcf-protection -fuse-ld=mold",
        "clang -Os -fuse-ld=gold",
        "clang -O2 -fpatchable-function-entry=5",
        "clang -O2 -mretpoline -fsanitize=safe-stack -fbasic-block-sections=all",
        "clang -O2 -flto",
        "clang -O2 -flto=thin -fuse-ld=lld",
        f"clang -O2 {COLLECT} -DNEEDS_COLLECTION",
        f"clang -O2 {COLLECT} -DNEEDS_COLLECTION -fuse-ld=lld",
        f"clang -O2 {COLLECT} -fuse-ld=mold",
    ],
)
def test_options_and_linkers(stint, compile_program, build):
    check_calls(stint, compile_program("builds/calls.c", build))


@each_compiler
def test_unused_functions_are_dropped_with_the_users_linker_script(stint, build):
    script = subprocess.check_output(["ld.bfd", "-pie", "--verbose"], text=True).split("=" * 50)[1]
    (stint.folder / "own.ld").write_text(script)
    flags = [*COLLECT.split(), "-DNEEDS_COLLECTION", f"-I{PROGRAMS}", "-Wl,-T,own.ld"]
    stint("cc", *build.split(), CALLS, *flags, "-o", "app")
    check_calls(stint, "./app")


@each_compiler
@pytest.mark.parametrize("linker", ["gold", "mold"])
def test_a_linker_that_keeps_unused_functions_is_explained(stint, build, linker):
    command = ["cc", *build.split(), *COLLECT.split(), f"-fuse-ld={linker}", f"-I{PROGRAMS}", CALLS]
    assert stint(*command).stderr == ""
    assert "-fuse-ld=bfd" in stint(*command, "-DNEEDS_COLLECTION", status=1).stderr


@pytest.mark.parametrize("flags", [[], ["-flto"]], ids=["plain", "lto"])
def test_the_toolchains_own_assembler_is_used(stint, flags):
    assembler = stint.folder / "it's here/as"
    assembler.parent.mkdir()
    assembler.write_text('#!/bin/sh\necho chosen >&2\nexec as "$@"\n')
    assembler.chmod(0o755)
    command = ["cc", "gcc", "-O2", *flags, "-B", assembler.parent, f"-I{PROGRAMS}", CALLS]
    assert "chosen" in stint(*command).stderr
    check_calls(stint, "./a.out")


@each_compiler
@pytest.mark.parametrize("linker", ["gold", "lld", "mold"])
def test_folded_functions_lose_no_calls(stint, compile_program, build, linker):
    folding = ["-ffunction-sections", f"-fuse-ld={linker}", "-Wl,--icf=all"]
    run = check_calls(stint, compile_program("builds/calls.c", build, *folding))
    assert sum(run.calls("twin_a", "twin_b", "twin_a | twin_b")) == 2 * HOT_CALLS


@each_compiler_and_mode
@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_sanitizers(stint, compile_program, build, mode, sanitizer):
    flags = [f"-fsanitize={sanitizer}", "-DOWN_ASAN_OPTIONS"]
    run = record(stint, compile_program("builds/calls.c", build, *flags), mode=mode)
    run.check_counts()
    assert ("heap_not_recorded" in run.warnings) == ("--heap" in mode)


@each_compiler_and_mode
def test_a_program_without_hooks_is_told_so(stint, compile_program, build, mode):
    run = record(stint, compile_program("heap/cases.c", build, "-w", cc=None), "simple", mode=mode)
    if "--heap" in mode:
        assert run["load"]["allocations"] == 3
    else:
        assert "stint cc" in run.warnings["not_instrumented"]["message"]


@each_compiler_and_mode
def test_a_static_program_without_the_runtime_is_told_so(stint, compile_program, build, mode):
    program = compile_program("process/habits.c", build, "-static", cc=None)
    assert "link it dynamically" in stint("run", *mode, "--", program).stderr


@each_mode
@pytest.mark.parametrize("build", ["gcc -O2", "gcc -O3 -flto -flto-partition=max"])
def test_clones_count_as_their_function(stint, compile_program, build, mode):
    program = compile_program("loading/split.c", build)
    clones = [b"check.part.0", b".cold", b".constprop.", b".isra."]
    assert [clone for clone in clones if clone not in program.read_bytes()] == []
    run = record(stint, program, mode=mode)
    # Where the head is inlined, only the calls that reach the part are made.
    assert run.calls("check", "scaled") == [40 + 10, 40]
    assert not [name for name in run.rows if "." in name or "stint" in name]


@each_mode
@pytest.mark.parametrize("calls", [12, HOT_CALLS])
@pytest.mark.parametrize(
    "build",
    ["clang -O3 -mllvm -hot-cold-split", "clang -O3 -flto -fuse-ld=lld -Wl,-mllvm,-hot-cold-split"],
)
def test_a_cold_part_with_hooks_is_no_call(stint, compile_program, build, calls, mode):
    program = compile_program("loading/cold.c", build)
    assert b"check.cold.1" in program.read_bytes()
    run = record(stint, program, calls, mode=mode)
    assert run.calls("check") == [calls]
    assert not [path for path in run.paths() if "check/check" in path]


@COMPILERS
def test_each_stage_alone(stint, compiler):
    (stint.folder / "link flags").write_text("calls.o -pthread -o app\n")
    (stint.folder / "all.h").write_text('#include "probe.h"\n#include <stint.h>\n')
    shell(
        stint,
        """$CC -x c-header all.h -o all.h.gch
           $CC -include all.h -Winvalid-pch -MD -c "$SOURCE" -o with_header.o
           grep -q stint.h with_header.d
           $CC -E "$SOURCE" > calls.i
           $CC -S calls.i
           $CC -c calls.s -o part.o
           $CC -r part.o -o calls.o
           $CC "@link flags"
           $CC -x c - -pthread -o piped < "$SOURCE" """,
        CC=f"{stint.path} cc {compiler} -O2 -I{PROGRAMS}",
        SOURCE=CALLS,
    )
    check_calls(stint, "./app")
    check_calls(stint, "./piped")


@COMPILERS
def test_configure_and_make(stint, compiler):
    (stint.folder / "Makefile").write_text(
        f"VPATH = {CONSUMER}\n"
        "CFLAGS = -O2 -fPIC\n"
        "all: archived shared\n"
        "libsquare.a: libsquare.a(library.o)\n"
        "libsquare.so: library.o ; $(CC) -shared -Wl,--no-undefined $^ -o $@\n"
        "archived: main.o libsquare.a ; $(CC) $^ -o $@\n"
        "shared: main.o libsquare.so ; $(CC) $< -L. -lsquare -Wl,-rpath,$(CURDIR) -o $@\n"
    )
    shell(
        stint,
        """probe() { echo "char $1(); int main(void) { return $1(); }" > conftest.c
                     $CC -o conftest conftest.c 2> errors; }
           $CC --version > version; $CC -v 2> version; $CC -print-prog-name=ld > linker
           probe getpid; test ! -s errors
           if probe no_such_function; then exit 1; fi
           echo 'void _start(void) { for (;;); }' | $CC -xc - -nostdlib -static -o freestanding
           make -s""",
        CC=f"{stint.path} cc {compiler}",
    )
    check_consumer(stint, "./archived")
    check_consumer(stint, "./shared")


@COMPILERS
@pytest.mark.unsanitized
def test_meson(stint, compiler):
    (stint.folder / "meson.build").write_text(
        "project('app', 'c', default_options: ['b_lto=true', 'werror=true'])\n"
        f"square = shared_library('square', '{CONSUMER}/library.c')\n"
        f"executable('app', '{CONSUMER}/main.c', link_with: square)\n"
    )
    shell(stint, "meson setup build; ninja -C build", CC=f"{stint.path} cc {compiler}")
    check_consumer(stint, "build/app")


def test_a_link_that_lists_its_inputs_stays_up_to_date(stint):
    (stint.folder / "Makefile").write_text(
        "app: ; $(CC) $(SOURCE) -c && $(CC) calls.o -o $@ -Wl,--dependency-file=app.d\n"
        "-include app.d\n"
    )
    script = "make -s; make --question"
    shell(stint, script, CC=f"{stint.path} cc gcc -I{PROGRAMS}", SOURCE=CALLS)


@COMPILERS
@pytest.mark.parametrize("way", ["launcher", "compiler"])
def test_cmake(stint, compiler, way):
    (stint.folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\n"
        "project(app C)\n"
        f"add_library(square SHARED {CONSUMER}/library.c)\n"
        f"add_executable(app {CONSUMER}/main.c)\n"
        "target_link_libraries(app square)\n"
    )
    launchers = {
        f"CMAKE_C_{stage}_LAUNCHER": f"{stint.path};cc" for stage in ("COMPILER", "LINKER")
    }
    variables = {
        "launcher": {"CC": compiler, **launchers},
        "compiler": {"CC": f"{stint.path} cc {compiler}"},
    }
    shell(stint, "cmake -G Ninja -B build; cmake --build build", **variables[way])
    check_consumer(stint, "build/app")


@COMPILERS
def test_ccache_keeps_plain_and_hooked_objects_apart(stint, compiler):
    shell(
        stint,
        """$CC -c "$SOURCE"
           for round in miss hit; do rm calls.o; $STINT cc $CC -c "$SOURCE"; done
           ccache --print-stats | grep -Eq '^direct_cache_hit\\s1$'
           $STINT cc $CC calls.o -pthread -o app""",
        CC=f"env LC_ALL=C ccache {compiler} -O2 -I{PROGRAMS} -I{stint.path.parents[1]}/include",
        STINT=stint.path,
        SOURCE=CALLS,
        CCACHE_DIR=stint.folder / "cache",
    )
    check_calls(stint, "./app")


@pytest.mark.parametrize(
    "wrapper, choice", [("mpicc", {"OMPI_CC": "clang"}), ("mpicxx", {"OMPI_CXX": "g++"})]
)
def test_mpi_wrappers(stint, wrapper, choice):
    stint("cc", wrapper, "-O2", f"-I{PROGRAMS}", CALLS, "-o", "app", env={**os.environ, **choice})
    check_calls(stint, "./app")


@each_compiler_and_mode
@pytest.mark.parametrize("cc", [("cc",), ("cc", "--no-patching")], ids=["sleds", "calls"])
def test_hooks_link_with_the_standard_library(stint, compile_program, build, mode, cc):
    library = compile_program("builds/text.cpp", build, "-O0", *SHARED, "-Wl,--no-undefined", cc=cc)
    run = record(stint, compile_program("loading/host.c", build), library, mode=mode)
    assert run.calls("work") == [1] and any("basic_string" in name for name in run.rows)


def check_lifetime(run):
    assert run.calls("first", "main", "repeats", "tiny", "last") == [1, 1, 3, 3 * HOT_CALLS, 1]
    assert run.called_paths() >= {"main/throws", "main/naps", "main/leaps", "main/repeats"}
    assert run["naps"]["waiting"] > 40 * MS and run.running("last") > 15 * MS
    assert len(run.report["threads"]) == 3
    assert not [name for name in run.rows if "stint" in name or name.startswith("__libc_start")]


@STATIC
def test_a_static_program(stint, compile_program, build):
    program = compile_program("builds/lifetime.cpp", build, "-Wl,--fatal-warnings")
    check_lifetime(record(stint, program))
    environment = {**os.environ, "STINT_OUTPUT": "alone.stint"}
    subprocess.run([program], cwd=stint.folder, env=environment, check=True)
    check_lifetime(Recording(stint, "alone.stint", None))


@each_compiler
@pytest.mark.parametrize("mode", ["--time-all", "--timeline"])
def test_a_static_program_in_other_modes(stint, compile_program, build, mode):
    check_calls(stint, compile_program("builds/calls.c", build, "-static"), mode=[mode])


def test_a_static_program_is_sampled(stint, compile_program):
    run = record(stint, compile_program("demotion/sampled.c", "gcc -O2 -static"), "library")
    assert "main/fill/memset" in run.paths()
    assert run.running("memset") > run.running("fill") / 2


def test_heap_refuses_a_static_program(stint, compile_program):
    program = compile_program("demotion/sampled.c", "gcc -O2 -static")
    refusal = stint("run", "--heap", "--", program, "ranking", 10, status=125)
    assert "--heap cannot record a static program" in refusal.stderr and refusal.stdout == ""
    in_a_script = stint("run", "--heap", "--", "sh", "-c", f"{program}; true")
    assert "static" in in_a_script.stderr


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_files_that_vanish_during_the_run_keep_their_names(stint, compile_program, build_id):
    flag = f"-Wl,--build-id={build_id}"
    for name in ("red", "sky"):
        flags = [*SHARED, f"-DNAME={name}", flag]
        shutil.copy(compile_program("loading/plugin.c", "gcc -O2", *flags), stint.folder / name)
    shutil.copy(compile_program("builds/vanishing.c"), stint.folder / "app")

    def kept_files():
        return {link.resolve().name for link in session_of(stint).glob("kept-*")}

    with waiting(stint, "./app", "./red", "./sky") as launcher:
        eventually(lambda: kept_files() >= {"app (deleted)", "red"})
    assert launcher.returncode == 0
    run = Recording(stint, "run.stint", None)
    assert run.calls("outlives_its_file", "red_constructor", "sky_constructor") == [1, 1, 0]
    run.check_warnings()


def test_openmp_scheduling_is_not_waiting(stint, compile_program):
    run = record(stint, compile_program("builds/schedule.c", "gcc -O2 -fopenmp"))
    library = [row for row in run.report["functions"] if "libgomp" in row["module"]]
    assert sum(row["self"] - row["waiting"] for row in library) > run.running("main") / 4


@each_compiler
def test_a_static_programs_resolvers_may_have_hooks(stint, compile_program, build):
    program = compile_program("builds/indirect.c", build, "-static", cc=("cc", "--no-patching"))
    record(stint, program).check_counts()
