"""Somebody else's project, which links qexact, and the sources that it takes qexact from."""

import re
import shutil
from pathlib import Path

from outside import QX, SOURCE, Skip, need, run


def write_consumer() -> None:
    """Into the current folder. Its program answers `qx verify` with the library that it links."""
    shutil.copytree(SOURCE / "packaging/tests/consumer", ".", dirs_exist_ok=True)
    shutil.copy(SOURCE / "conformance/boards/posix.c", "main.c")


def assert_same_bits(program: str, suite: str = "smoke", **variables: str | Path) -> None:
    run(
        QX,
        "verify",
        "--firmware",
        program,
        "--suite",
        suite,
        "--strict",
        "--require",
        status=0,
        **variables,
    )


def links_shared_library(program: str) -> bool:
    return re.search(r"NEEDED +libqexact\.so\.\d+\n", run("objdump", "-p", program)) is not None


def write_repository(folder: Path) -> Path:
    """A repository of the checkout's files as they are now, committed or not."""
    if not (SOURCE / ".git").exists():
        raise Skip("needs a git checkout")
    names = run(need("git"), "-C", SOURCE, "ls-files", "-zco", "--exclude-standard")
    for name in names.split("\0"):
        if (SOURCE / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(SOURCE / name, folder / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in ["init"], ["add", "."], [*identity, "commit", "-m", "Snapshot"]:
        run("git", "-C", folder, *command, GIT_CONFIG_GLOBAL="/dev/null")
    return folder.resolve()


def build_with_wrap(wrap: str, *options: str) -> None:
    """Builds the consumer where there is no pkg-config, CMake, Python or C++ compiler to find."""
    write_consumer()
    Path("subprojects").mkdir(exist_ok=True)
    Path("subprojects/qexact.wrap").write_text(
        f"{wrap}\n[provide]\ndependency_names = qexact, qexact-agent\n"
    )
    tools = Path("tools").resolve()
    tools.mkdir()
    for name in "ar", "as", "cc", "ccache", "git", "ld", "meson", "ninja", "nm", "readelf", "rm":
        if found := shutil.which(name):
            (tools / name).symlink_to(found)
    setup = ["meson", "setup", "build", "--force-fallback-for=qexact,qexact-agent", *options]
    log = run(*setup, PATH=tools, CC="ccache cc" if shutil.which("ccache") else "cc")
    # Meson would find its own Python off the PATH.
    assert not re.search(r"WARNING|C\+\+ compiler|qexact\| (Program|.*[Dd]ependency) ", log), log
    run("ninja", "-C", "build", PATH=tools)
    built = Path("build/subprojects").glob("*/**/*.o")
    rooms = {"/".join(path.parts[3:5]) for path in built if path.parts[3] != "lib"}
    assert rooms == {"conformance/target"}, rooms
