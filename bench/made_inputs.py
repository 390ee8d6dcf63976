"""Large inputs that several benchmarks make, and keep between runs."""

import random
from pathlib import Path

import programs
from harness import MEGABYTE, Bench
from programs import FOLDER, Program

TEXT_TRACES = ("java-callgraph", "folded", "chrome", "chrome-unsorted")


def many_functions(bench: Bench, count: int) -> Program:
    """A program that calls each of its functions once if it is given an argument."""

    def write(path: Path) -> None:
        functions = "".join(f"int f{i}(int x) {{ return x + {i}; }}\n" for i in range(count))
        path.write_text(
            f"{functions}int (*all[])(int) = {{{','.join(f'f{i}' for i in range(count))}}};\n"
            "int main(int argc, char** argv) {\n"
            f"  for (int i = 0; argc > 1 && i < {count}; ++i) all[i](i);\n"
            "}\n"
        )

    # Optimising so many functions takes minutes, and changes nothing that is measured here.
    return Program(bench.cached(f"functions{count}.c", write), ["-O0"])


def made_trace(bench: Bench, kind: str, megabytes: int, shape: str = "usual") -> Path:
    maker = programs.build(bench, Program(FOLDER / "probes/trace_maker.cpp"), "gcc")
    size = int(megabytes * MEGABYTE)
    name = f"{kind}-{megabytes}" if shape == "usual" else f"{kind}-{shape}-{megabytes}"
    return bench.cached(name, lambda path: bench.run([maker, kind, shape, size, path]))


def write_stacks(path: Path, paths: int) -> None:
    """A random tree, in which each function lies on about ten paths."""
    chance = random.Random(paths)
    stacks = ["main"]
    while len(stacks) < paths:
        stacks.append(f"{chance.choice(stacks)};app::step_{chance.randrange(paths // 10)}")
    with path.open("w") as out:
        out.writelines(f"{stack} {chance.randrange(1, 1000)}\n" for stack in stacks)


def folded_stacks(bench: Bench, paths: int) -> Path:
    return bench.cached(f"report{paths}.folded", lambda path: write_stacks(path, paths))
