"""Self shares of the ten hottest functions against perf's, taken on the plain build."""

import re
from collections import Counter

import programs
from harness import Argument, Bench, BenchError, print_table

SAMPLES_PER_SECOND = 2000
# A virtual machine gives idle memory back to its host, and a run that meets such memory pays four
# times as much for its page faults. Many short runs spread that evenly over the two tools.
ARGUMENTS = {"json": [25_000]}
ALIASES = {"cfree": "free", "memmove": "memcpy"}


def common_name(name: str) -> str:
    """One name for a function's clones, and for libc's aliases and per-processor variants."""
    name = re.sub(r"( \[clone [^]]*\])+$|@.*|(\.(isra|constprop|part|cold)[.\d]*)+$", "", name)
    name = re.sub(r"^(__GI_)?_*(libc_)?", "", name)
    name = re.sub(r"_(sse|ssse|avx|evex|erms|fma)\w*$", "", name)
    return ALIASES.get(name, name)


def perf_samples(bench: Bench, *command: Argument) -> Counter[str]:
    """Counts the innermost user frame of each sample, so that it also bears its kernel time."""
    record = ["perf", "record", "-e", "cpu-clock", "-F", str(SAMPLES_PER_SECOND), "-g"]
    bench.run([*record, "--user-callchains", "--no-buildid-cache", "-o", "perf.data", *command])
    script = ["perf", "script", "-i", "perf.data", "-F", "ip,sym", "--max-stack", "1"]
    frames = bench.run([*script, "--no-demangle", "--no-inline"]).stdout
    symbols = Counter(re.findall(r"^\s+[0-9a-f]+ (\S+)$", frames, re.M))
    if not symbols:
        raise BenchError("perf took no samples")
    names = bench.run(["c++filt", "--no-recurse-limit", *symbols]).stdout.splitlines()
    samples: Counter[str] = Counter()
    for name, count in zip(names, symbols.values(), strict=True):
        samples[common_name(name)] += count
    return samples


def running_time(bench: Bench, *command: Argument) -> Counter[str]:
    """Leaves out waiting, which perf does not see."""
    times: Counter[str] = Counter()
    for row in programs.profile(bench, *command):
        times[common_name(row["name"])] += (row["self"] or 0) - (row["waiting"] or 0)
    return times


def run(bench: Bench) -> None:
    seconds = 2 if bench.options.quick else 8
    rows = []
    builds = programs.build_workloads(bench, ["plain", "stint"])
    for (name, compiler), (plain, traced) in builds.items():
        perf: Counter[str] = Counter()
        stint: Counter[str] = Counter()
        while perf.total() < seconds * SAMPLES_PER_SECOND:
            perf += perf_samples(bench, plain, *ARGUMENTS.get(name, []))
            stint += running_time(bench, traced, *ARGUMENTS.get(name, []))
        # A function that only stint thinks hot is as wrong as one that it misses.
        shares = {
            function: (100 * perf[function] / perf.total(), 100 * stint[function] / stint.total())
            for function, _ in perf.most_common(10) + stint.most_common(10)
        }
        worst = max(shares, key=lambda function: abs(shares[function][0] - shares[function][1]))
        theirs, ours = shares[worst]
        judged = bench.at_most(abs(ours - theirs), 3)
        rows.append([name, compiler, worst[:50], theirs, ours, judged])
    header = ["Workload", "Compiler", "Worst function", "perf, %", "stint, %", "Error, points"]
    print_table(f"Self shares over {seconds} s of CPU time", header, rows)
