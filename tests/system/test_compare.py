"""stint diff, stint merge, repeats and ranks."""

import os
import subprocess

import pytest
from recording import PROGRAMS


@pytest.fixture
def stacks(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text.replace(", ", "\n") + "\n")
        return name

    return write


@pytest.fixture
def record_calls(stint, compile_program, tmp_path):
    def record(name, calls, *options, arguments=(), **settings):
        (tmp_path / "input").write_text(str(calls))
        with open(tmp_path / "input") as stdin:
            command = [compile_program("gated.c"), *arguments]
            return stint("run", "-o", name, *options, "--", *command, stdin=stdin, **settings)

    return record


def rows_of(stint, *arguments):
    return {row["name"]: row for row in stint.json("report", *arguments)["functions"]}


def refusal(stint, *arguments):
    [line] = stint(*arguments, status=2).stderr.splitlines()
    return line


def test_changes_are_ranked_with_what_appeared_and_went(stint, stacks):
    old = stacks("old", "main;a 10000, main;b 20000, main;gone 2000")
    new = stacks("new", "main;a 15000, main;b 20050, main;x|<b> 3000")
    rows = [row for row in stint.json("diff", old, new)["functions"] if row["changed"]]
    assert [(row["name"], row["status"], row["self"]["change"]) for row in rows] == [
        ("a", "both", 5000),
        ("x|<b>", "appeared", 3000),
        ("gone", "went", -2000),
        ("main", "both", 0),
    ]
    assert "x|<b>" not in stint("diff", old, new, "--format", "markdown").stdout


def test_the_cause_ranks_above_a_helper_that_it_shares(stint, stacks):
    old = stacks("old", "main;a;work 9000, main;b;work 9000, main;c;work 9000")
    new = stacks("new", "main;a;work 9000, main;b;work 13500, main;c;work 9000")
    assert stint.json("diff", old, new)["functions"][0]["name"] == "b"


def test_few_samples_are_no_evidence(stint, stacks):
    result = stint("diff", stacks("old", "a 20"), stacks("new", "a 26"), "--fail-above", 10)
    assert "no significant change" in result.stdout


@pytest.mark.parametrize(
    "gate, status",
    [("10", 1), ("20%", 0), ("20 --function a", 1), ("0 --function b", 0), ("1 --function c", 2)]
    + [("-1", 2), ("nan", 2), ("5 --measure calls", 2), ("5 --measure peak_bytes", 2)],
)
def test_the_gate(stint, stacks, gate, status):
    old = stacks("old", "main;a 10000, main;b 20000")
    new = stacks("new", "main;a 15000, main;b 20000")
    stint("diff", old, new, "--fail-above", *gate.split(), status=status)


def test_a_gate_on_calls_sees_one_call_in_a_thousand(stint, record_calls):
    record_calls("old", 1000, "--repeat", 3)
    record_calls("same", 1000)
    record_calls("new", 1001, "--time-all")
    gate = ["--fail-above", 0, "--measure", "calls"]
    stint("diff", "old", "same", *gate)
    stint("diff", "old", "new", *gate, status=1)
    stint("diff", "old", "new", *gate, "--function", "steady")


def test_repeats_are_averaged_and_merges_summed(stint, record_calls):
    record_calls("three", 100, "--repeat", 3, arguments=[7], status=7)
    record_calls("two", 10, "--repeat", 2)
    assert stint.json("report", "three")["runs"] == 3
    assert rows_of(stint, "three")["leaf"]["calls"] == 100
    stint("merge", "three", "two", "three", "-o", "sum")
    assert rows_of(stint, "sum")["leaf"]["calls"] == 210


def test_a_repeat_of_a_missing_program_writes_nothing(stint, tmp_path):
    stint("run", "--repeat", 3, "--", "./absent", status=127)
    assert os.listdir(tmp_path) == []


def test_fractional_weights_merge_exactly(stint, stacks):
    stint("merge", stacks("x", "a 3"), stacks("y", "a 0.25"), stacks("z", "a 1.5"), "-o", "sum")
    assert rows_of(stint, "sum")["a"]["self"] == 4.75


def test_bad_inputs_are_named_and_nothing_is_written(stint, stacks, record_calls, tmp_path):
    record_calls("good", 5)
    whole = (tmp_path / "good").read_bytes()
    (tmp_path / "cut").write_bytes(whole[:-10])
    samples = stacks("samples", "a 1")
    files = sorted(os.listdir(tmp_path))

    assert "cut: offset" in refusal(stint, "merge", "good", "cut", "good", "-o", "sum")
    assert "cut: offset" in refusal(stint, "diff", "good", "cut", "--fail-above", 10)
    assert "cut short" in stint("diff", "good", "cut").stdout
    assert "samples: its unit is samples" in refusal(stint, "merge", "good", samples, "-o", "sum")
    assert "its unit is samples" in refusal(stint, "diff", "good", samples)
    assert "its own input" in refusal(stint, "merge", "good", "good", "-o", "./good")
    assert sorted(os.listdir(tmp_path)) == files
    assert (tmp_path / "good").read_bytes() == whole


@pytest.mark.parametrize(
    "variables, name, prints",
    [
        ("SLURM_JOB_ID=9 SLURM_STEP_ID=0 SLURM_PROCID=0", "out.rank0.stint", True),
        ("SLURM_JOB_ID=9 SLURM_STEP_ID=0 SLURM_PROCID=3", "out.rank3.stint", False),
        ("SLURM_JOB_ID=9 SLURM_PROCID=0", "out.stint", True),
        ("SLURM_PROCID=0 PMI_RANK=2 PMI_SIZE=4", "out.rank2.stint", False),
    ],
)
def test_the_launchers_rank_names_the_file(record_calls, tmp_path, variables, name, prints):
    environment = dict(os.environ, **dict(pair.split("=") for pair in variables.split()))
    assert bool(record_calls("out.stint", 1, env=environment).stderr) == prints
    assert [path.name for path in tmp_path.glob("*.stint")] == [name]


MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", "3"]
MPIRUN += ["--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo"]


@pytest.mark.parametrize("outside", [False, True], ids=["each-rank", "around-mpirun"])
def test_the_straggler_of_a_hybrid_program_is_named(stint, tmp_path, outside):
    stint("cc", "mpicc", "-O2", "-g", "-fopenmp", PROGRAMS / "hybrid.c", "-o", "app")
    if outside:
        stint("run", "-o", "job.stint", "--", *MPIRUN, "./app")
    else:
        command = [*MPIRUN, stint.path, "run", "--", "./app"]
        job = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert job.returncode == 0 and job.stderr.count("Profiled") == 1, job.stderr
        stint("merge", *(f"app.rank{rank}.stint" for rank in (2, 0, 1)), "-o", "job.stint")

    spread = stint.json("report", "job.stint")["spread"]
    first, _, last = spread["members"]
    assert spread["straggler"] == last["rank"] == 2
    assert first["mpi"] > 0 and last["openmp"] > 0
    functions = {row["name"]: row for row in spread["functions"]}
    solves = {
        member["label"]: rows_of(stint, "job.stint", "--process", member["id"])["solve"]
        for member in spread["members"]
    }
    assert max(solves, key=lambda rank: solves[rank]["self"] - solves[rank]["waiting"]) == "rank 2"
    assert functions["solve"]["self_max_at"] == max(solves, key=lambda rank: solves[rank]["self"])
    assert functions["step [OpenMP region at line 15]"]["members"] == 3
    assert "Straggler rank 2" in stint("report", "job.stint").stdout
    assert len(stint.json("report", "job.stint", "--spread", "threads")["spread"]["members"]) >= 6


def test_a_file_of_version_1_still_opens(stint):
    rows = rows_of(stint, PROGRAMS.parents[1] / "fuzz/seeds/profile_file/version1.stint")
    assert (rows["main"]["total"], rows["parse"]["self"]) == (8, 6)


def test_a_gate_on_allocations_names_the_stack(stint, record_calls):
    record_calls("old", 100, "--heap", "--repeat", 2)
    record_calls("new", 103, "--heap")
    gate = ["--measure", "allocations", "--function", "leaf", "--fail-above"]
    stint("diff", "old", "new", *gate, 4)
    assert "leaf ← main" in stint("diff", "old", "new", *gate, 2, status=1).stdout
