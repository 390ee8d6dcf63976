"""The unwinder agrees with libunwind, and is fit to run inside a signal handler."""

import json
import os
import subprocess
import sys

import pytest
from conftest import ROOT

PROGRAMS = ROOT / "tests/system/programs/unwind"
FLAGS = ["-std=c++20", "-O2", "-fPIC", f"-I{ROOT / 'src'}"]


@pytest.fixture(scope="module")
def unwinder(tmp_path_factory):
    """A folder with the unwinder's objects and their stack usage."""
    folder = tmp_path_factory.mktemp("unwinder")
    sources = (ROOT / "src/unwind").glob("*.cpp")
    flags = ["-mgeneral-regs-only", "-fno-exceptions", "-fno-stack-protector", "-fstack-usage"]
    subprocess.run(["g++", *FLAGS, *flags, "-c", *sources], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def compare(unwinder):
    library = unwinder / "compare.so"
    inputs = [PROGRAMS / "compare.cpp", *unwinder.glob("*.o"), "-lunwind"]
    subprocess.run(["g++", *FLAGS, "-shared", *inputs, "-o", library], check=True)

    def run(*command):
        environment = {**os.environ, "LD_PRELOAD": str(library)}
        result = subprocess.run(command, env=environment, capture_output=True, check=True)
        return json.loads(result.stderr)

    return run


def test_calls_nothing_and_needs_little_stack(unwinder):
    objects = unwinder.glob("*.o")
    needed = subprocess.check_output(["nm", "-uCj", *objects], text=True).splitlines()
    assert [name for name in needed if name and not name.startswith("stint::unwind::")] == []
    lines = [line for usage in unwinder.glob("*.su") for line in usage.read_text().splitlines()]
    assert 0 < sum(int(line.split("\t")[1]) for line in lines) < 600


PYTHON = """
import hashlib, json, re, zlib
for n in range(1000):
    text = re.sub("1+", lambda match: "x", json.dumps(list(range(300))))
    hashlib.sha512(zlib.compress(text.encode()) * 20)
"""
PERL = 'my %h; $h{$_} = sprintf("%f", $_) for 1..100000; my @s = sort { $a <=> $b } values %h'


@pytest.mark.parametrize(
    "command", [(sys.executable, "-c", PYTHON), ("perl", "-e", PERL)], ids=["python", "perl"]
)
def test_interpreters(compare, command):
    walks = compare(*command)
    assert walks["different"] == 0
    assert walks["complete"] > 100
    assert walks["lost"] < walks["complete"] * 0.05


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_every_instruction(compare, tmp_path, compiler, level):
    program = tmp_path / "shapes"
    subprocess.run([compiler, level, PROGRAMS / "shapes.cpp", "-o", program], check=True)
    walks = compare(program)
    assert walks["different"] == 0
    assert walks["complete"] > 2000
    # Only where gcc's realigning prologue and epilogue hold the CFA in a scratch register.
    assert walks["lost"] < 30
