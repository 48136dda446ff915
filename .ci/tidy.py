"""Runs clang-tidy on each tracked C and C++ file, as the first of the given builds compiles it.

Usage: tidy.py HOST_BUILD [CROSS_BUILD...] [-- FILE...]
A file that no build compiles is taken for one of the host's.

A clean result is kept in ~/.cache/qexact/clang-tidy, which may be deleted at any time. It holds
while the file, its headers, its flags, .clang-tidy and clang-tidy are the same, in any clone.
"""

import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

Entry = dict[str, str]

ROOT = Path.cwd()
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "qexact/clang-tidy")
TIDY = "clang-tidy-19"

# With the default of 225,000 nodes a function, a run without a cache wouldn't fit CI's time.
ANALYZER_BUDGET = ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=50000"]

# What -H prints for each header that is read.
HEADER_LINE = re.compile(r"^\.+ (.*)\n", re.MULTILINE)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).replace(str(ROOT), "").encode()).hexdigest()


def tracked(*patterns: str) -> list[str]:
    return subprocess.check_output(["git", "ls-files", *patterns], text=True).splitlines()


def content_now(path: str) -> str | None:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest() if Path(path).is_file() else None


content = cache(content_now)


def first_entries(builds: list[str]) -> dict[Path, Entry]:
    """One for each file: clang-tidy would go over a file once for every program that has it."""
    entries: dict[Path, Entry] = {}
    for build in builds:
        for entry in json.loads(Path(build, "compile_commands.json").read_text()):
            entries.setdefault(Path(entry["directory"], entry["file"]).resolve(), entry)
    return entries


class Checker:
    def __init__(self, builds: list[str], scratch: Path) -> None:
        self.entries = first_entries(builds)
        self.host_build = Path(builds[0]).resolve()
        self.scratch = scratch
        host_entries = list(first_entries(builds[:1]).values())
        for name, entries in ("all", list(self.entries.values())), ("host", host_entries):
            (scratch / name).mkdir()
            (scratch / name / "compile_commands.json").write_text(json.dumps(entries))
        # For a file that has no command, clang-tidy borrows any of these.
        self.host_commands = digest([entry["command"] for entry in host_entries])
        self.setup = digest(
            subprocess.check_output([TIDY, "--version"], text=True).partition("Host CPU")[0],
            [(path, content(path)) for path in tracked(".clang-tidy", "*/.clang-tidy")],
        )
        # A new header may hide another of its name.
        self.namesakes: dict[str, list[str]] = {}
        for header in tracked("*.h"):
            self.namesakes.setdefault(Path(header).name, []).append(header)
        for path in tracked("*.c", "*.cc", "*.h"):
            content(path)  # before anyone can edit it

    def clean_mark(self, key: str, headers: list[str]) -> Path:
        state = [(h, content(h), self.namesakes.get(os.path.basename(h))) for h in headers]
        return CACHE / f"{digest(key, state)}.clean"

    def check(self, file: str) -> str:
        """Returns "unchanged", "clean" or "failed"."""
        entry = self.entries.get(Path(file).resolve())
        extra = ["-Wno-ignored-optimization-argument", "-H", *ANALYZER_BUDGET]
        if entry and "picolibc.specs" in entry["command"]:  # Clang reads no specs
            extra += ["-Qunused-arguments", "-isystem/usr/lib/picolibc/arm-none-eabi/include"]
        flags = entry["command"] if entry else self.host_commands
        key = digest(self.setup, file, content(file), flags, extra)
        header_list = CACHE / f"{key}.headers"
        if (
            header_list.exists()
            and self.clean_mark(key, header_list.read_text().splitlines()).exists()
        ):
            return "unchanged"

        command = [TIDY, "-p", str(self.scratch / ("all" if entry else "host")), "--quiet", file]
        command += [f"--extra-arg={argument}" for argument in extra]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            print(done.stdout + HEADER_LINE.sub("", done.stderr), end="", flush=True)
            return "failed"

        folder = Path(entry["directory"]) if entry else self.host_build
        paths = {(folder / name).resolve() for name in HEADER_LINE.findall(done.stderr)}
        headers = sorted(str(path).removeprefix(f"{ROOT}/") for path in paths)
        if all(content(path) and content(path) == content_now(path) for path in [file, *headers]):
            header_list.write_text("\n".join(headers))
            self.clean_mark(key, headers).touch()
        return "clean"


def main() -> int:
    arguments = [*sys.argv[1:], "--"]
    builds, chosen = arguments[: arguments.index("--")], arguments[arguments.index("--") + 1 : -1]
    if not builds:
        sys.exit(__doc__)
    CACHE.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as scratch,
        ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool,
    ):
        checker = Checker(builds, Path(scratch))
        outcomes = list(pool.map(checker.check, chosen or tracked("*.c", "*.cc")))
    print(
        f"clang-tidy: {len(outcomes)} files, {outcomes.count('unchanged')} unchanged since a clean",
        f"run, {outcomes.count('failed')} with findings",
    )
    return 1 if "failed" in outcomes else 0


if __name__ == "__main__":
    sys.exit(main())
