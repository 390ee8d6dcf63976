"""The manual pages and the bash completion say what --help says."""

import re
import subprocess

import pytest

COMPLETE = r"""
source /usr/share/bash-completion/bash_completion
source "$1"
shift
COMP_WORDS=(stint "$@") COMP_CWORD=$# COMP_LINE="stint $*"
COMP_POINT=${#COMP_LINE}
_stint stint "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
printf '%s\n' "${COMPREPLY[@]}"
"""


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def share(stint):
    folder = stint.path.parents[1] / "share"
    assert (folder / "man").exists(), "build all targets, or test an installed stint"
    return folder


@pytest.fixture
def complete(share):
    script = share / "bash-completion/completions/stint"
    return lambda *words: set(output("bash", "-c", COMPLETE, "bash", script, *words).split())


@pytest.fixture
def commands(stint):
    names = re.findall(r"^  (\w+) ", stint("--help").stdout.split("Subcommands:")[1], re.M)
    assert "report" in names
    return names


def options_in_help(stint, command):
    names = re.findall(r"^  (-[-\w,]+)", stint(command, "--help").stdout, re.M)
    return set(",".join(names).split(","))


def render(page):
    return re.sub(".\b", "", output("mandoc", "-Tascii", "-Owidth=300", page))


def test_every_command_and_option_has_its_place_in_the_manual(stint, share, commands):
    overview = render(share / "man/man1/stint.1")
    for command in commands:
        assert f"stint-{command}(1)" in overview
        page = render(share / f"man/man1/stint-{command}.1")
        assert options_in_help(stint, command) <= set(re.findall(r"-[-\w]+", page))
        assert stint(command, "--help").stdout.strip().splitlines()[-1].strip() in page


def test_pages_are_valid_roff(share):
    assert output("mandoc", "-Tlint", "-Werror", *(share / "man/man1").iterdir()) == ""


def test_commands_and_options_complete(stint, complete, commands):
    assert complete("") == {*commands, "--help", "--version"}
    for command in commands:
        assert complete(command, "-") == options_in_help(stint, command) - {"-h"}


def test_values_complete(complete):
    assert complete("report", "--format", "js") == {"json"}
    assert complete("report", "--format", "=", "js") == {"json"}
    assert complete("report", "--format", "json", "--form") == {"--format"}
    assert complete("report", "-o", "") == set()


def test_the_profiled_command_completes_as_itself(complete):
    assert "mandoc" in complete("run", "-o", "out", "--", "mando")
    assert "--heap" not in complete("run", "--", "ls", "--he")
