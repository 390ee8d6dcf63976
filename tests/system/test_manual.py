"""The commands in the README and the tutorial work as written."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT


def run_commands_of(stint, page):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.S)
    # Those scripts build stint and run this very test.
    script = "".join(block for block in blocks if not block.startswith("scripts/"))
    environment = {**os.environ, "PATH": f"{stint.path.parent}:{os.environ['PATH']}"}
    result = subprocess.run(
        ["sh", "-ec", script], cwd=stint.folder, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.unsanitized
def test_readme(stint):
    shutil.copytree(ROOT / "examples", stint.folder / "examples")
    assert "main" in run_commands_of(stint, "README.md")


@pytest.mark.unsanitized
def test_tutorial(stint):
    if not Path("/usr/share/doc/libtomlplusplus-dev/examples").exists():
        pytest.skip("this system installs packages without their documentation")
    output = run_commands_of(stint, "docs/tutorial.md")
    assert "read_next_block" in output
    assert "parse_float" in output.split("Most temporaries")[1].split("\n\n")[0]
    diff = stint.json("diff", "before.stint", "after.stint")
    assert diff["whole"]["allocations"]["change"] == -64_064


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


@pytest.mark.parametrize("command", ["run", "report", "heap", "diff"])
def test_a_manual_page_has_every_option_of_the_help(stint, command):
    page = stint.path.parents[1] / f"share/man/man1/stint-{command}.1"
    shown = subprocess.check_output(["mandoc", "-Tascii", "-Werror", page], text=True)
    without_bold = re.sub(".\b", "", shown)
    options = set(re.findall(r"--[a-z-]+", stint(command, "--help").stdout))
    assert len(options) > 5 and options <= set(re.findall(r"--[a-z-]+", without_bold))


@pytest.mark.parametrize(
    "words, offered",
    [("he", "heap"), ("report --tr", "--tree"), ("diff --format m", "markdown")],
)
def test_completion(stint, words, offered):
    completion = stint.path.parents[1] / "share/bash-completion/completions/stint"
    script = """source "$0"; COMP_WORDS=(stint "$@"); COMP_CWORD=$#
        _stint stint "${!#}"; echo "${COMPREPLY[*]}"
    """
    command = ["bash", "-c", script, completion, *words.split()]
    assert subprocess.check_output(command, text=True) == offered + "\n"
