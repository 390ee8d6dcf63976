"""The commands in the README and the tutorial work as written."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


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
