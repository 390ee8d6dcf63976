"""Help, and what stint says to a wrong call."""

import json
import re

import pytest


@pytest.fixture
def folded(tmp_path):
    (tmp_path / "stacks").write_text("main;work 30\nmain 10\n")
    return "stacks"


def test_each_command_has_help_that_fits(stint):
    overview = stint("help").stdout
    commands = re.findall(r"^  (\w+)  ", overview, re.M)
    assert {"cc", "run", "report", "heap", "diff"} <= set(commands)
    for command in commands:
        text = stint(command, "--help").stdout
        assert f"Usage: stint {command}" in text and f"  stint {command}" in text
        assert max(map(len, text.splitlines())) <= 100
    assert stint("help", "run").stdout == stint("run", "--help").stdout


@pytest.mark.parametrize(
    "call, status, message",
    [
        ("", 2, "give a command; see stint --help"),
        ("repot", 2, "repot: no such command"),
        ("--verbose", 2, "--verbose: no such option"),
        ("report stacks --treee", 2, "--treee: no such option; see stint report --help"),
        ("report stacks other", 2, "other: one argument too many"),
        ("report stacks --tree --slowest", 2, "choose one of"),
        ("report stacks --slowest --sort name", 2, "takes no option that sorts"),
        ("report stacks --spread threads --format html", 2, "holds every view"),
        ("report stacks --tree --latency", 2, "--latency"),
        ("report stacks --callers wor", 2, "give '*wor*'"),
        ("report stacks -o no\nsuch/out", 2, "no\\nsuch/out: cannot write"),
        ("heap stacks --svg out -o out", 2, "need a file each"),
        # 2 could be the program's own status, so these fail as env does.
        ("run", 125, "COMMAND is required"),
        ("run --bogus -- true", 125, "--bogus: no such option; see stint run --help"),
        ("run --clock sundial -- true", 125, "sundial"),
    ],
)
def test_a_wrong_call_gets_one_line(stint, folded, call, status, message):
    result = stint(*filter(None, call.split(" ")), status=status)
    [line] = result.stderr.splitlines()
    assert message in line and result.stdout == ""


def test_the_extension_of_the_output_names_its_format(stint, folded, tmp_path):
    def written(command, name, *options):
        stint(*command, "-o", name, *options)
        return (tmp_path / name).read_text()

    report = ["report", folded]
    assert written(report, "out.html").startswith("<!doctype html>")
    assert json.loads(written(report, "out.json"))["total"] == 40
    assert written(report, "out.csv").startswith("name,")
    text = stint(*report).stdout
    assert written(report, "out.txt") == written(report, "out.json", "--format", "text") == text
    assert written(["diff", folded, folded], "out.md").startswith("**Result")
