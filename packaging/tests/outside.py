"""Runs a module's test functions in TAP, each in an empty folder outside the checkout.

A module takes one argument: a finished build of the project.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable, Mapping
from contextlib import chdir
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv[1]).resolve()
QX = BUILD / "cli/qx"
HEADERS = SOURCE / "lib/include/qexact"
SCRATCH = tempfile.TemporaryDirectory(prefix="qexact-packaging-")


class Skip(Exception):
    pass


def need(*programs: str) -> str:
    """The first of these that is installed."""
    for program in programs:
        if shutil.which(program):
            return program
    raise Skip(f"needs {programs[-1]}")


def run(*command: str | Path, status: int = 0, **variables: str | Path) -> str:
    """What the command prints. Keywords in capitals go into its environment."""
    done = subprocess.run(
        command,
        env=os.environ | {name: str(value) for name, value in variables.items()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert done.returncode == status, f"{command} gave {done.returncode}:\n{done.stdout[-4000:]}"
    return done.stdout


def install(build: Path, prefix: Path) -> Path:
    """Installs a build and then moves it, so that no file is where it was meant to be."""
    staged = prefix.with_name("staged")
    run("meson", "install", "-C", build, "--no-rebuild", "--destdir", staged)
    (qx,) = staged.glob("**/bin/qx")
    return qx.parents[1].rename(prefix)


def main(names: Mapping[str, Callable[[], None]]) -> None:
    # Meson's tests get the build's libraries on this path, and a user doesn't.
    os.environ.pop("LD_LIBRARY_PATH", None)
    os.environ.pop("MALLOC_PERTURB_", None)
    tests = {name: test for name, test in names.items() if name.startswith("test_")}
    print(f"1..{len(tests)}")
    with SCRATCH:
        for number, (name, test) in enumerate(tests.items(), 1):
            title = f"{number} - {name.removeprefix('test_')}"
            try:
                with chdir(tempfile.mkdtemp(dir=SCRATCH.name)):
                    test()
                print(f"ok {title}", flush=True)
            except Skip as reason:
                print(f"ok {title} # SKIP {reason}")
            except Exception:
                print(f"not ok {title}")
                print(
                    "".join(f"# {line}\n" for line in traceback.format_exc().splitlines()), end=""
                )
