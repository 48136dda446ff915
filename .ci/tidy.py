"""Runs clang-tidy on each tracked C and C++ file, as the first of the given builds compiles it.

Usage: tidy.py HOST_BUILD [CROSS_BUILD...]
A file that no build compiles is taken for one of the host's.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def commands_of(build: str) -> dict[Path, str]:
    entries = json.loads(Path(build, "compile_commands.json").read_text())
    return {Path(e["directory"], e["file"]).resolve(): e["command"] for e in entries}


def is_clean(file: str, builds: dict[str, dict[Path, str]]) -> bool:
    path = Path(file).resolve()
    build = next((name for name in builds if path in builds[name]), next(iter(builds)))
    extra = ["-Wno-ignored-optimization-argument"]
    if "picolibc.specs" in builds[build].get(path, ""):  # Clang reads no specs
        extra += ["-Qunused-arguments", "-isystem/usr/lib/picolibc/arm-none-eabi/include"]
    command = ["clang-tidy-19", "-p", build, "--quiet", file]
    command += [f"--extra-arg={argument}" for argument in extra]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout + done.stderr, end="", flush=True)
    return done.returncode == 0


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    builds = {build: commands_of(build) for build in sys.argv[1:]}
    files = subprocess.check_output(["git", "ls-files", "*.c", "*.cc"], text=True).splitlines()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = list(pool.map(lambda file: is_clean(file, builds), files))
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
