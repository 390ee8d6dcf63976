"""The packages, and building against stint with CMake and pkg-config.

STINT_BUILD names the build folder to package.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import ROOT

pytestmark = pytest.mark.unsanitized

BUILD = Path(os.environ.get("STINT_BUILD", ROOT / "build"))
CONSUMER = Path(__file__).parent / "programs/consumer"
SOURCES = [CONSUMER / "main.c", CONSUMER / "library.c"]
SCOPES = {"in program": 1, "in library": 7}
FUNCTIONS = {**SCOPES, "main": 1, "square": 7}
NOBODY = 65534


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def counted(report):
    return {row["name"]: row["calls"] for row in report["functions"] if row["calls"]}


def recorded_calls(stint, program):
    assert stint("run", "-o", "run.stint", "--", program).stdout == "91\n"
    return counted(stint.json("report", "run.stint"))


@pytest.fixture
def public_folder():
    """Unlike tmp_path, any user can enter it."""
    with tempfile.TemporaryDirectory(prefix="stint install ") as folder:
        os.chmod(folder, 0o777)
        yield Path(folder)


def make_package(generator, folder, pattern):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", folder)
    (package,) = folder.glob(pattern)
    return package


def profile_as_ordinary_user(prefix, folder):
    user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
    options = {"cwd": folder, "env": {"PATH": f"{prefix}/bin:/usr/bin:/bin"}, **user}
    sources = [shutil.copy(source, folder) for source in SOURCES]
    run("stint", "cc", "gcc", "-O2", *sources, "-o", "program", **options)
    assert run("stint", "run", "-o", "run.stint", "--", "./program", **options) == "91\n"
    return counted(json.loads(run("stint", "report", "run.stint", "--format", "json", **options)))


def test_the_tarball_works_wherever_it_is_unpacked(tmp_path, public_folder):
    run("tar", "-xf", make_package("TGZ", tmp_path, "*.tar.gz"), "-C", public_folder)
    (prefix,) = public_folder.iterdir()
    assert profile_as_ordinary_user(prefix, public_folder) == FUNCTIONS
    assert (prefix / "share/doc/stint/licenses/libcli11-dev").stat().st_size > 0


def test_the_deb_works_and_depends_on_every_library_it_loads(tmp_path, public_folder):
    package = make_package("DEB", tmp_path, "*.deb")
    run("dpkg-deb", "--extract", package, public_folder / "root")
    prefix = public_folder / "root/usr"
    assert profile_as_ordinary_user(prefix, public_folder) == FUNCTIONS

    depends = re.findall(r"(?:^|, )([^ ,\n]+)", run("dpkg-deb", "--field", package, "Depends"))
    provided = {Path(path).name for path in run("dpkg-query", "--listfiles", *depends).split()}
    needed = set(re.findall(r"NEEDED +(\S+)", run("objdump", "-p", prefix / "bin/stint")))
    assert needed and needed <= provided


def build_consumer(folder, *settings):
    run("cmake", "-S", CONSUMER, "-B", folder, "-G", "Ninja", *settings)
    run("cmake", "--build", folder, "--target", "functions", "scopes", "archived")


@pytest.mark.parametrize(
    "compiler, flags", [("gcc", "-O2"), ("gcc", "-O2 -flto"), ("clang", "-O2 -Werror")]
)
def test_find_package(stint, tmp_path, compiler, flags):
    prefix = f"-DCMAKE_PREFIX_PATH={stint.path.parents[1]}"
    build_consumer(tmp_path, prefix, f"-DCMAKE_C_COMPILER={compiler}", f"-DCMAKE_C_FLAGS={flags}")
    assert recorded_calls(stint, "./scopes") == SCOPES
    assert recorded_calls(stint, "./functions") == FUNCTIONS
    assert recorded_calls(stint, "./archived") == {"main": 1, "square": 7}

    run("cmake", "--build", tmp_path, "--target", "static", "collected")
    assert recorded_calls(stint, "./static") == recorded_calls(stint, "./collected") == FUNCTIONS

    path = f"{stint.path.parent}:{os.environ['PATH']}"
    for program in ("functions", "static"):
        run(f"./{program}", cwd=tmp_path, env={"PATH": path, "STINT_OUTPUT": f"{program}.stint"})
        assert counted(stint.json("report", f"{program}.stint")) == FUNCTIONS


def test_fetch_content_needs_only_a_compiler(stint, tmp_path):
    repository = tmp_path / "repository"
    for folder in ("cmake", "include", "src"):
        shutil.copytree(ROOT / folder, repository / folder)
    shutil.copy(ROOT / "CMakeLists.txt", repository)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    run(*git, "init", "--initial-branch=main")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "-m", "Copy the sources")

    hide_libraries = [
        f"-DCMAKE_FIND_ROOT_PATH={tmp_path}/nothing",
        *(f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("PACKAGE", "LIBRARY", "INCLUDE")),
        "-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON",
    ]
    build_consumer(tmp_path / "build", f"-DSTINT_GIT=file://{repository}", *hide_libraries)
    assert recorded_calls(stint, "build/scopes") == SCOPES
    assert recorded_calls(stint, "build/functions") == FUNCTIONS
    assert recorded_calls(stint, "build/archived") == {"main": 1, "square": 7}
    assert "CMAKE_BUILD_TYPE:STRING=\n" in (tmp_path / "build/CMakeCache.txt").read_text()


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_pkg_config_gives_the_code_that_stint_cc_does(stint, tmp_path, compiler):
    def flags(*query):
        folder = stint.path.parents[1] / "lib/pkgconfig"
        return run("pkg-config", f"--with-path={folder}", *query, "stint").split()

    hooks = flags(f"--variable={compiler}_hooks")
    command = [compiler, "-O2", *flags("--cflags")]
    run(*command, *SOURCES, *flags("--libs"), "-o", tmp_path / "scopes")
    assert recorded_calls(stint, "./scopes") == SCOPES
    for extra in (
        [],
        ["-static", *flags("--variable=static")],
        ["-ffunction-sections", CONSUMER / "unused.c", *flags("--variable=bfd_gc_sections")],
    ):
        run(*command, *hooks, *SOURCES, *extra, *flags("--libs"), "-o", tmp_path / "functions")
        assert recorded_calls(stint, "./functions") == FUNCTIONS

    run(*command, *hooks, "-c", SOURCES[0], "-o", tmp_path / "theirs.o")
    stint("cc", compiler, "-O2", "-c", SOURCES[0], "-o", "ours.o")
    assert (tmp_path / "theirs.o").read_bytes() == (tmp_path / "ours.o").read_bytes()
