"""How reports sum the stacks of a heap."""

import pytest


@pytest.fixture
def record_descent(stint, compile_program):
    def record(count):
        program = compile_program("recursive_allocations.c")
        stint("run", "--heap", "-o", f"{count}.stint", "--", program, count)
        return f"{count}.stint"

    return record


def most_allocations(stint, *arguments):
    text = stint("heap", *arguments).stdout
    return text.split("Most allocations\n")[1].split("\n\n")[0].splitlines()


def test_the_levels_of_a_recursion_are_one_entry(stint, record_descent):
    path = record_descent(5)
    first, *frames = most_allocations(stint, path)
    assert first.endswith(" in 100 allocations")
    assert [frame.split()[0] for frame in frames] == ["helper", "descend", "main"]
    whole = most_allocations(stint, path, "--depth", 0, "-n", 0)
    assert sum(line.endswith(" in 5 allocations") for line in whole) == 20


def test_a_diff_has_one_row_for_stacks_that_read_alike(stint, record_descent):
    old, new = record_descent(5), record_descent(6)
    [row] = [line for line in stint("diff", old, new).stdout.splitlines() if "←" in line]
    assert row.startswith("+20 (+20.0%)") and row.endswith("helper ← descend ← main")
    assert len(stint.json("diff", old, new)["stacks"]) == 20


def test_an_excluded_function_leaves_its_allocations_to_its_caller(stint, record_descent):
    rows = stint.json("report", record_descent(5), "--exclude", "helper")["functions"]
    assert {row["name"]: row["self_allocations"] for row in rows}["descend"] == 100
