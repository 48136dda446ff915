"""Runs clang-tidy on each tracked C and C++ file, as the first of the given builds compiles it.

Usage: tidy.py HOST_BUILD [CROSS_BUILD...]
A file that no build compiles is taken for one of the host's.
"""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Entry = dict[str, str]

# The default of 225,000 nodes a function would not fit in CI's 25 minutes.
ANALYZER_BUDGET = ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=20000"]


def first_entries(builds: list[str]) -> dict[Path, Entry]:
    """One for each file: clang-tidy would go over a file once for every program that has it."""
    entries: dict[Path, Entry] = {}
    for build in builds:
        for entry in json.loads(Path(build, "compile_commands.json").read_text()):
            entries.setdefault(Path(entry["directory"], entry["file"]).resolve(), entry)
    return entries


def is_clean(file: str, entry: Entry | None, database: str) -> bool:
    extra = ["-Wno-ignored-optimization-argument", *ANALYZER_BUDGET]
    if entry and "picolibc.specs" in entry["command"]:  # Clang reads no specs
        extra += ["-Qunused-arguments", "-isystem/usr/lib/picolibc/arm-none-eabi/include"]
    command = ["clang-tidy-19", "-p", database if entry else sys.argv[1], "--quiet", file]
    command += [f"--extra-arg={argument}" for argument in extra]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout + done.stderr, end="", flush=True)
    return done.returncode == 0


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    entries = first_entries(sys.argv[1:])
    files = subprocess.check_output(["git", "ls-files", "*.c", "*.cc"], text=True).splitlines()
    with (
        tempfile.TemporaryDirectory() as database,
        ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool,
    ):
        Path(database, "compile_commands.json").write_text(json.dumps(list(entries.values())))
        clean = list(
            pool.map(lambda f: is_clean(f, entries.get(Path(f).resolve()), database), files)
        )
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
