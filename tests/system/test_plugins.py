"""Libraries that come and go."""

import contextlib
import shutil

import pytest
from recording import (
    HOT_CALLS,
    SHARED,
    Recording,
    each_compiler,
    each_compiler_and_mode,
    each_mode,
    eventually,
    record,
    session_of,
    waiting,
)


@each_compiler
@each_mode
def test_plugins_that_share_an_address(stint, compile_program, build, mode):
    for name in ("red", "sky"):
        plugin = compile_program("loading/plugin.c", build, *SHARED, f"-DNAME={name}")
        shutil.copy(plugin, stint.folder / f"{name}.so")
    host = compile_program("loading/host.c", build)
    run = record(stint, host, "./red.so", "./sky.so", "./red.so", "./sky.so", mode=mode)
    assert "same address" in run.result.stderr and "unloaded: 0" not in run.result.stdout
    assert run.calls("red_tiny", "sky_tiny") == [4 * HOT_CALLS, 6 * HOT_CALLS]
    assert run.calls("red", "sky", "red_constructor", "sky_constructor") == [2, 2, 2, 2]
    run.check_warnings()


@each_compiler_and_mode
@pytest.mark.parametrize("opener", ["program", "library"])
def test_a_plugin_is_found_through_origin(stint, compile_program, build, mode, opener):
    flags = ["-Wl,--enable-new-dtags,-rpath,$ORIGIN/sub", *SHARED * (opener == "library")]
    program = host = compile_program("loading/host.c", build, *flags)
    if opener == "library":
        program = compile_program("loading/empty.c", build, host)
    plugin = compile_program("loading/plugin.c", build, *SHARED, "-Wl,--no-undefined")
    (host.parent / "sub").mkdir(exist_ok=True)
    with contextlib.suppress(FileExistsError):
        (host.parent / "sub/bare.so").symlink_to(plugin)
    assert record(stint, program, "bare.so", mode=mode).calls("plugin_tiny") == [HOT_CALLS]


@pytest.mark.parametrize("library", [[], ["-static-libstdc++"]], ids=["shared", "static"])
def test_a_c_program_with_a_throwing_plugin(stint, compile_program, library):
    plugin = compile_program("loading/throwing_plugin.cpp", "gcc -O2", *SHARED, *library)
    run = record(stint, compile_program("loading/host.c", cc=None), plugin, plugin)
    assert run.called_paths() == {"work", "work/fail"}


def test_a_plugin_from_memory_keeps_its_names(stint, compile_program):
    plugin = compile_program("loading/plugin.c", "gcc -O2", *SHARED)
    with waiting(stint, compile_program("loading/from_memory.c"), plugin):
        kept = session_of(stint).glob
        eventually(lambda: any("memfd:plugin" in str(link.resolve()) for link in kept("kept-*")))
    assert Recording(stint, "run.stint", None).calls("plugin_tiny") == [HOT_CALLS]


@each_compiler_and_mode
@pytest.mark.parametrize("cc", [["cc"], None], ids=["hooked", "plain"])
def test_calls_before_the_programs_constructors(stint, compile_program, build, mode, cc):
    library = compile_program("loading/eager.c", build, *SHARED, cc=cc)
    program = compile_program("loading/registry.c", build, "-Wl,--no-as-needed", library)
    assert record(stint, program, mode=mode).calls("enrol") == [1001]


@each_compiler_and_mode
def test_calls_before_a_plugins_constructors(stint, compile_program, build, mode):
    library = compile_program("loading/eager.c", build, *SHARED)
    plugin = compile_program("loading/registry.c", build, *SHARED, "-Wl,--no-as-needed", library)
    run = record(stint, compile_program("loading/host.c", build), plugin, plugin, mode=mode)
    assert run.calls("enrol") == [2000]


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
def test_every_linker_lets_a_program_be_hooked_early(stint, compile_program, linker):
    library = compile_program("loading/eager.c", "gcc -O2", *SHARED)
    build = f"gcc -O2 -fuse-ld={linker} -Wl,--gc-sections,--no-as-needed"
    program = compile_program("loading/registry.c", build, library)
    assert record(stint, program).calls("enrol") == [1001]
