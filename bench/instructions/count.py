"""Prints a Markdown table of the instructions that each run of a target takes for each case.

Usage: count.py TARGET [--run NAME EMULATOR... PROGRAM]...
The first run is the scalar one, whose outputs the others must have too.
"""

import subprocess
import sys
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple


class Result(NamedTuple):
    case: str
    instructions: int
    output_hash: str


def parse(name: str, status: int, printed: str) -> list[Result]:
    if status != 0:
        sys.exit(f"{name} ended with status {status}:\n{printed}")
    rows = map(str.split, printed.splitlines())
    return [Result(case, int(count), output_hash) for case, count, output_hash in rows]


def run_on_board(name: str, command: list[str]) -> list[Result]:
    """The program counts for itself, and semihosting prints to QEMU's standard error."""
    done = subprocess.run(
        [*command, "-icount", "shift=7,sleep=off"], capture_output=True, text=True, check=False
    )
    return parse(name, done.returncode, done.stderr)


def counts_in(trace: Iterable[bytes]) -> list[int]:
    """Each line is one instruction, and ends with the name of its function."""
    counts = []
    start = None
    for number, line in enumerate(trace):
        if line.endswith(b" counter_start\n"):
            start = number + 1
        elif start is not None and line.endswith(b" counter_stop\n"):
            counts.append(number - start)
            start = None
    return counts


def run_traced(name: str, command: list[str]) -> list[Result]:
    traced = [command[0], "-singlestep", "-d", "exec,nochain", *command[1:]]
    with subprocess.Popen(traced, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout and process.stderr
        counts = counts_in(process.stderr)
        printed = process.stdout.read().decode()
    results = parse(name, process.returncode, printed)
    return [r._replace(instructions=count) for r, count in zip(results, counts, strict=True)]


def cell(name: str, result: Result, scalar: Result) -> str:
    if result.instructions <= 0:
        sys.exit(f"{name}: {result.case} takes more instructions than the counter holds")
    if result.output_hash != scalar.output_hash:
        sys.exit(f"{name}: the output of {result.case} differs from scalar's")
    share = "" if result is scalar else f" ({result.instructions / scalar.instructions:.2f})"
    return f"{result.instructions:,}{share}"


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    target, *words = sys.argv[1:]
    runs = [list(run) for is_flag, run in groupby(words, "--run".__eq__) if not is_flag]
    scalar: list[Result] = []
    for name, *command in runs:
        results = (run_on_board if "qemu-system" in command[0] else run_traced)(name, command)
        if not scalar:
            scalar = results
            print_row("target", "run", *(f"`{result.case}`" for result in results))
            print_row("---", "---", *("---:" for _ in results))
        print_row(target, name, *(cell(name, *pair) for pair in zip(results, scalar, strict=True)))


if __name__ == "__main__":
    main()
