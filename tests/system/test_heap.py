"""Records the heaps of real programs."""

import re
import signal
import subprocess
from pathlib import Path

import pytest
from recording import (
    HOT_CALLS,
    PROGRAMS,
    SHARED,
    collector_of,
    each_compiler,
    each_compiler_and_heap_mode,
    record,
    waiting,
)

LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")
ALLOCATORS = ["libjemalloc.so.2", "libmimalloc.so.2", "libtcmalloc_minimal.so.4"]
ONE_ARENA = {"GLIBC_TUNABLES": "glibc.malloc.arena_max=1:glibc.malloc.tcache_count=0"}
ENTRY_POINTS = {
    "malloc": 101,
    "calloc": 102,
    "realloc": 103,
    "reallocarray": 104,
    "memalign": 105,
    "aligned_alloc": 128,
    "posix_memalign": 107,
    "valloc": 108,
    "strdup": 6,
    "strndup": 4,
    "new": 111,
    "new_array": 112,
    "nothrow": 113,
    "aligned_new": 114,
    "aligned_array": 115,
    "sized_delete": 116,
    "empty_new": 0,
}


def heap_of(stint, program, *arguments, mode=(), **options):
    mode = mode if "--heap" in mode else ["--heap", *mode]
    return record(stint, program, *arguments, mode=mode, **options).heap


def totals(heap):
    return [heap[key] for key in ("allocations", "allocated_bytes", "peak_bytes", "unfreed_bytes")]


def sum_of(heap, key, function):
    return sum(site[key] for site in heap["sites"] if function in site["stack"])


def kinds(heap):
    """Without those about samples, which come by chance."""
    return {warning["kind"] for warning in heap["warnings"]} - {"cut_stack"}


@pytest.fixture
def plain(compile_program):
    def build(source, build="gcc -O2", *flags, cc=None):
        sized = ["-fsized-deallocation"] if source.endswith(".cpp") else []
        return compile_program(f"heap/{source}", build, "-w", *sized, *flags, cc=cc)

    return build


@pytest.fixture
def subject(plain, build, mode):
    """Builds with hooks, except for --heap alone, which needs none."""
    cc = None if mode == ["--heap"] else ("cc",)
    return lambda source, *flags: plain(source, build, *flags, cc=cc)


@pytest.fixture
def cases(plain):
    return plain("cases.c")


@pytest.mark.parametrize("build", ["gcc -O0", "gcc -O2", "clang -O2"])
def test_an_unmodified_program_gets_exact_totals_and_stacks(stint, plain, build):
    heap = heap_of(stint, plain("cases.c", build), "simple")
    assert totals(heap) == [3, 4196, 4160, 64]
    assert {name: calls["count"] for name, calls in heap["calls"].items()} == {
        "malloc": 3,
        "free": 2,
    }
    assert heap["calls"]["malloc"]["time"] > 0
    assert [site["stack"] for site in heap["sites"]] == [["load", "simple", "main"]] * 3
    assert [site["peak_bytes"] for site in heap["sites"]] == [4096, 64, 0]
    assert [site["temporaries"] for site in heap["sites"]] == [0, 0, 1]
    assert kinds(heap) == set()


@each_compiler_and_heap_mode
def test_blocks_of_the_first_constructor_and_of_dlsym(stint, subject, mode):
    library = subject("early.c", *SHARED, "-fno-optimize-sibling-calls")
    heap = heap_of(stint, subject("cases.c", "-Wl,--no-as-needed", library), "simple", mode=mode)
    assert sum_of(heap, "allocated_bytes", "start_library") == 4321
    assert sum_of(heap, "allocated_bytes", "end_library") == 5000
    assert heap["unfreed_bytes"] == 64
    assert kinds(heap) == set()


def check_entry_points(heap):
    found = {
        site["stack"][0].removeprefix("by_"): (site["allocations"], site["allocated_bytes"])
        for site in heap["sites"]
        if site["stack"][0].startswith("by_")
    }
    assert found == {name: (1, size) for name, size in ENTRY_POINTS.items()}
    assert not any(sum_of(heap, "unfreed_blocks", f"by_{name}") for name in ENTRY_POINTS)
    assert kinds(heap) == set()


@each_compiler_and_heap_mode
def test_every_entry_point_counts_once(stint, subject, mode):
    heap = heap_of(stint, subject("entry_points.cpp"), mode=mode)
    check_entry_points(heap)
    counts = {name: calls["count"] for name, calls in heap["calls"].items()}
    assert (counts["operator new"], counts["operator delete"]) == (5, 5)
    assert (counts["operator new[]"], counts["operator delete[]"]) == (2, 2)
    assert (counts["realloc"], counts["posix_memalign"], counts["free"]) == (1, 1, 10)


@each_compiler_and_heap_mode
def test_new_handler_and_bad_alloc_still_work(stint, subject, mode):
    heap = heap_of(stint, subject("entry_points.cpp"), "fail", mode=mode)
    check_entry_points(heap)
    assert [s["unfreed_bytes"] for s in heap["sites"] if s["allocated_bytes"] == 117] == [0]


@pytest.mark.parametrize("allocator", ALLOCATORS)
@pytest.mark.parametrize("linked", [True, False], ids=["linked", "preloaded"])
@pytest.mark.unsanitized  # The preloaded allocator would replace that of the sanitizer in stint.
@each_compiler_and_heap_mode
def test_the_program_keeps_its_allocator(stint, subject, mode, allocator, linked):
    library = str(LIBRARIES / allocator)
    program = subject("entry_points.cpp", *[library] * linked)
    heap = heap_of(stint, program, mode=mode, env={} if linked else {"LD_PRELOAD": library})
    check_entry_points(heap)
    assert Path(heap["processes"][0]["allocator"]).name == allocator
    assert heap["processes"][0]["usable_bytes"] > heap["allocated_bytes"]


@each_compiler_and_heap_mode
@pytest.mark.parametrize("archive", ["libjemalloc_pic.a", "libtcmalloc_minimal.a"])
def test_an_allocator_that_is_linked_statically_is_kept_and_noted(stint, subject, mode, archive):
    program = subject("entry_points.cpp", LIBRARIES / archive)
    run = record(stint, program, mode=mode)
    assert "as a shared library" in run.warnings["heap_not_recorded"]["message"]
    assert stint("heap", run.path, status=2).stdout == ""


def test_operators_of_the_program_stay_in_use(stint, plain):
    heap = heap_of(stint, plain("own_new.cpp"))
    assert sum_of(heap, "allocated_bytes", "operator new(unsigned long)") == 116 + 216
    assert kinds(heap) == {"own_operator_new"}


@pytest.mark.parametrize(
    "flags, remedy",
    [
        (["-static"], "link it dynamically"),
        (["-fsanitize=address"], "without the sanitizer"),
        (["-fsanitize=address", "-static-libasan"], "without the sanitizer"),
    ],
    ids=["static", "sanitizer", "static-sanitizer"],
)
def test_a_heap_that_cannot_be_seen_is_never_an_empty_report(stint, plain, flags, remedy):
    program = plain("cases.c", "gcc -O2", *flags)
    run = stint("run", "--heap", "-o", "run.stint", "--", program, "none", status=None)
    assert remedy in " ".join(run.stderr.split())
    assert stint("heap", "run.stint", status=2).stdout == ""


@each_compiler_and_heap_mode
def test_realloc_corners(stint, subject, mode):
    heap = heap_of(stint, subject("cases.c"), "realloc_corners", mode=mode)
    assert totals(heap) == [4, 1950, 1000, 900]
    assert heap["unfreed_blocks"] == 2
    assert [heap["calls"][name]["count"] for name in ("realloc", "calloc", "free")] == [4, 1, 1]
    assert kinds(heap) == set()


def check_reuse(stint, program, mode):
    heap = heap_of(stint, program, "reuse_across_threads", env=ONE_ARENA, mode=mode)
    assert sum_of(heap, "allocations", "churn") == 800_000
    assert sum_of(heap, "unfreed_blocks", "churn") == 0
    assert heap["calls"]["realloc"]["timing"] == (
        "measured" if "--time-all" in mode else "estimated"
    )


@each_compiler_and_heap_mode
def test_addresses_that_pass_between_threads_stay_in_order(stint, subject, mode):
    check_reuse(stint, subject("cases.c"), mode)


def test_addresses_stay_in_order_on_the_monotonic_clock(stint, cases):
    check_reuse(stint, cases, ["--clock-source", "monotonic"])


def test_the_peak_is_exact_across_threads(stint, cases):
    heap = heap_of(stint, cases, "peak_across_threads")
    assert sum_of(heap, "allocations", "take_turns") == 8
    assert sum_of(heap, "peak_bytes", "take_turns") == 4_000_000


def test_threads_that_come_and_go_free_each_others_blocks(stint, cases):
    heap = heap_of(stint, cases, "free_elsewhere", env=ONE_ARENA, mode=["--timeline"])
    assert heap["processes"][0]["cross_thread_frees"] == 300
    assert heap["processes"][0]["threads"] == 301
    checked = stint.json("heap", "run.stint", "--cache-lines", "--overlap", "--alignment", 16)
    assert {finding["kind"] for finding in checked["findings"]} == {"shared_cache_line"}
    assert all(f["stack"] and f["allocated_at"] for f in checked["findings"])


@each_compiler_and_heap_mode
def test_unwinding_never_hangs_or_faults(stint, subject, mode):
    heap = heap_of(stint, subject("unwinding.cpp", "-fomit-frame-pointer"), mode=mode)

    def site(name):
        return next(site for site in heap["sites"] if name in site["stack"])

    assert site("in_jit_code")["stack"] == ["allocate", "in_jit_code", "[stack cut]"]
    assert site("in_handler")["stack"][-2:] == ["run_on_odd_stacks", "main"]
    assert sum_of(heap, "allocated_bytes", "in_fiber") == 2 * 3003
    assert sum_of(heap, "allocations", "in_callback") == 300


@each_compiler
def test_stacks_that_look_alike_are_told_apart(stint, plain, build):
    heap = heap_of(stint, plain("cases.c", build), "all_paths")
    paths = {
        int("1" + "".join("01"[f == "right"] for f in site["stack"] if f in ("left", "right")), 2)
        for site in heap["sites"]
    }
    assert paths == {2 * path for path in range(1024, 2048)}
    assert {site["allocations"] for site in heap["sites"]} == {3}


def test_a_very_deep_stack_is_marked_as_cut(stint, cases):
    whole, cut = sorted((s["stack"] for s in heap_of(stint, cases, "deep")["sites"]), key=len)
    assert whole == ["load", *["recurse"] * 21, "deep", "main"]
    assert cut == ["load", *["recurse"] * 511, "[stack cut]"]


def test_plugins_at_one_address_keep_their_names(stint, plain, cases):
    first, second = (plain("plugin.cpp", "gcc -O2", *SHARED, f"-DNAME={name}") for name in "ab")
    heap = heap_of(stint, cases, "plugins", first, second, second)
    assert [sum_of(heap, "allocated_bytes", name) for name in "ab"] == [77, 154]


@each_compiler
def test_stacks_have_inlined_frames_lines_and_scopes(stint, compile_program, build):
    run = record(stint, compile_program("heap/scopes.c", build), mode=["--heap"])
    heap = stint.json("heap", run.path)
    sites = {tuple(site["stack"]): site for site in heap["sites"]}
    assert sites["make", "odd", "main"]["allocations"] == 2
    assert sites["make", "even", "main"]["allocations"] == 2
    frame = heap["frames"][sites["make", "request", "handle", "main"]["stack_frames"][0]]
    source = (PROGRAMS / "heap/scopes.c").read_text().splitlines()
    assert frame["kind"] == "inlined" and "The line that allocates" in source[frame["line"] - 1]

    assert (run["fibonacci"]["calls"], run["fibonacci"]["allocations"]) == (21891, 10946)
    assert run["main"]["allocated_bytes"] == heap["allocated_bytes"] == 10946 * 8 + 90
    assert (run["main"]["self_allocations"], run["request"]["allocated_bytes"]) == (0, 10)


def test_functions_that_allocate_are_in_the_report_without_a_rebuild(stint, cases):
    assert record(stint, cases, "simple", mode=["--heap"])["load"]["allocated_bytes"] == 4196


def test_a_double_free_is_reported_though_the_allocator_aborts(stint, cases):
    (finding,) = heap_of(stint, cases, "double_free", status=134, findings=["double_free"])[
        "findings"
    ]
    assert (finding["stack"][0], finding["freed_at"][0]) == ("free_again", "release")
    assert finding["allocated_at"] == ["load", "double_free", "main"]
    assert re.search(r"double free.*free_again.*release", stint("heap", "run.stint").stdout, re.S)


@pytest.mark.parametrize("case", ["invalid_free", "invalid_realloc"])
def test_an_invalid_address_is_reported_though_the_allocator_aborts(stint, cases, case):
    heap = heap_of(stint, cases, case, status=134, findings=["invalid_free"])
    assert "invalid_free" in kinds(heap) and heap["unfreed_bytes"] == 40


@each_compiler_and_heap_mode
def test_forked_children_may_free_blocks_from_before_their_recording(stint, subject, mode):
    heap = heap_of(stint, subject("cases.c"), "fork_and_free", mode=mode)
    assert totals(heap) == [4, 1111 + 3 * 2222, 2222, 3 * 2222]
    assert len(heap["processes"]) == 4


def test_forking_while_other_threads_allocate(stint, cases):
    heap = heap_of(stint, cases, "fork_among_threads")
    assert sum_of(heap, "allocations", "churn") == 600_000
    (in_children,) = (site for site in heap["sites"] if site["unfreed_bytes"] == 50 * 33)
    assert in_children["allocations"] == 50


def test_leaks_are_set_apart_from_the_runtimes_blocks_and_suppressed_ones(stint, cases):
    heap = heap_of(stint, cases, "leaks", "1234")
    assert heap["leaked_bytes"] == 16 + 5
    assert heap["runtime_bytes"] == heap["unfreed_bytes"] - 21 > 0
    (stint.folder / "known").write_bytes(b"\xef\xbb\xbf# Known\r\n\r\nleak:^drip$\r\n")
    heap = stint.json("heap", "run.stint", "--suppressions", "known")
    assert (heap["leaked_bytes"], heap["suppressed_bytes"]) == (5, 16)
    (stint.folder / "known").write_text("leak:drip\nrace:drip\n")
    assert "known: line 2" in stint("heap", "run.stint", "--suppressions", "known", status=2).stderr


def test_a_steady_leak_ranks_above_a_large_cache(stint, cases):
    heap_of(stint, cases, "slow_leak")
    growth = stint("heap", "run.stint").stdout.split("Growth")[1].splitlines()
    assert growth[2].split()[0] == "drip"


def test_totals_equal_valgrinds(stint, cases):
    for arguments in (["leaks", "1234"], ["short_lived", "5000"]):
        output = subprocess.run(["valgrind", cases, *arguments], capture_output=True, text=True)
        usage = re.search(r"usage: (\S+) allocs, \S+ frees, (\S+) bytes", output.stderr)
        expected = [int(number.replace(",", "")) for number in usage.groups()]
        assert totals(heap_of(stint, cases, *arguments))[:2] == expected


@pytest.mark.unsanitized
def test_the_file_follows_stacks_and_not_events(stint, cases):
    assert heap_of(stint, cases, "short_lived", 5_000_000)["allocations"] == 5_000_000
    assert (stint.folder / "run.stint").stat().st_size < 30_000
    assert "--timeline" in stint("heap", "run.stint", "--events", status=2).stderr


def test_time_all_and_timeline_keep_every_call_with_its_duration(stint, cases):
    heap = heap_of(stint, cases, "short_lived", 70_000, mode=["--timeline", "--time-all"])
    assert {calls["timing"] for calls in heap["calls"].values()} == {"measured"}
    lines = stint("heap", "run.stint", "--events").stdout.splitlines()
    assert len(lines) == 140_000 and all(line.endswith("s") for line in lines)
    assert re.fullmatch(
        r"\d+: malloc (0x\w+) 16 0 \S+\n\d+: free \1 0 16 \S+", "\n".join(lines[:2])
    )


def test_no_stacks_keeps_the_totals(stint, cases):
    heap = heap_of(stint, cases, "simple", mode=["--no-stacks"])
    assert totals(heap) == [3, 4196, 4160, 64]
    assert [site["stack"] for site in heap["sites"]] == [[]]
    assert "Allocs" not in stint("report", "run.stint").stdout


def test_a_cut_file_gives_what_is_whole(stint, cases):
    heap_of(stint, cases, "simple")
    whole = (stint.folder / "run.stint").read_bytes()
    readable = 0
    for length in range(0, len(whole), 37):
        (stint.folder / "cut.stint").write_bytes(whole[:length])
        result = stint("heap", "cut.stint", status=None)
        assert "Warning" in result.stdout if result.returncode == 0 else result.returncode == 2
        readable += "4.10 KiB in 3 allocations" in result.stdout
    assert readable > 0


@pytest.mark.parametrize("stop", [signal.SIGSTOP, signal.SIGKILL], ids=["stalled", "dead"])
def test_the_program_outlives_its_collector(stint, cases, stop):
    command = [cases, "without_collector", "2000000", str(int(stop))]
    with waiting(stint, "--heap", "--", *command) as run:
        run.communicate(f"{collector_of(stint)}\n", timeout=60)
    if stop == signal.SIGSTOP:
        assert run.returncode == 0
        assert sum_of(stint.json("heap", "run.stint"), "allocations", "short_lived") == 2_000_000
    else:
        assert run.returncode == 125


def test_a_linked_in_cpp_librarys_reserve_is_no_leak(stint):
    (stint.folder / "hello.cpp").write_text("int main(int count, char**) { if (!count) throw 1; }")
    subprocess.run(["g++", "-static-libstdc++", "hello.cpp"], cwd=stint.folder, check=True)
    heap = record(stint, "./a.out", mode=["--heap"]).heap
    assert heap["leaked_bytes"] == 0 < heap["unfreed_bytes"]


def test_the_recorders_cost_is_taken_off_the_function_that_allocates(stint, compile_program):
    run = record(stint, compile_program("heap/churn.c"), mode=["--heap", "--time-all"])
    assert run.heap["allocations"] == HOT_CALLS
    # Each allocation and each release reads the clock four times.
    assert run["churn"]["overhead"] > HOT_CALLS * 4 * run.report["calibration"]["clock_read_ns"]
