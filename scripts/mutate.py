#!/usr/bin/env python3
"""Mutates the library's scalar source, and counts the mutants that the vectors kill.

Needs gcc, gcov and BUILD/conformance/tests/mutant-judge. docs/suites.md has the method.
"""

import argparse
import hashlib
import json
import re
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXCUSED = ROOT / "scripts/excused_mutants.tsv"
MUTATED = ["ops/*", "drivers/*", "kernels/*.[ch]", "kernels/scalar/*"]
FLAGS = ["-std=c11", "-w", "-fPIC", "-ffp-contract=off", "-Werror=implicit-function-declaration"]
TRAPS = ["-O0", "-fsanitize=bounds", "-fsanitize-undefined-trap-on-error"]
INCLUDES = ["-Ilib", "-Ilib/include", "-Ilib/core/include", "-Iconformance/include"]
PORT = "conformance/target/library_port.c"

# No vector gives a null argument, threads or another back end.
OUT_OF_REACH = re.compile(r"QX_ERROR_ARGUMENT|context == NULL|thread|worker|backend|QX_KERNEL")
TEXT = re.compile(r'//.*|"[^"]*"')
SWAPS = {
    " + ": [" - "], " - ": [" + "], " * ": [" + "], " / ": [" * "], " % ": [" / "],
    " << ": [" >> "], " >> ": [" << "], " & ": [" | "], " | ": [" & "], " ^ ": [" | "],
    " < ": [" <= ", " > "], " <= ": [" < "], " > ": [" >= ", " < "], " >= ": [" > "],
    " == ": [" != "], " != ": [" == "], " && ": [" || "], " || ": [" && "],
    " += ": [" -= ", " = "], " -= ": [" += "], " *= ": [" = "], " |= ": [" = "],
}  # fmt: skip
OPPOSITES = [
    ("i", "j"), ("x", "y"), ("row", "column"), ("rows", "columns"), ("height", "width"),
    ("outer", "inner"), ("min", "max"), ("first", "end"), ("true", "false"),
    ("stride", "dilation"), ("input_offset", "output_offset"), ("input", "output"),
]  # fmt: skip
OPERAND = r"\w+(?:(?:->|\.)\w+|\[[^][]*\])*"


@dataclass(frozen=True)
class Mutant:
    path: str
    function: str
    number: int  # of the line, from 0
    before: str
    after: str

    def key(self) -> str:
        return "\t".join((self.path, self.function, self.before.strip(), self.after.strip()))


@dataclass
class Reach:
    """The operations that run some code, by number, and the objects in which they do."""

    ops: set[int] = field(default_factory=set)
    units: set[str] = field(default_factory=set)


def edits(code: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and replacement of each mutation of a line."""
    for old, news in SWAPS.items():
        for found in re.finditer(re.escape(old), code):
            yield from ((*found.span(), new) for new in news)
    for found in re.finditer(r"(?<![\w.])(?<![pe]-)\d+(?![\w.])", code):
        yield (*found.span(), str(int(found[0]) + 1))
        if found[0] != "0":
            yield (*found.span(), str(int(found[0]) - 1))
    for pair in OPPOSITES:
        for old, new in (pair, pair[::-1]):
            yield from ((*found.span(), new) for found in re.finditer(rf"\b{old}\b", code))
    dropped = [rf" [-+*] {OPERAND}(?=[;,)\]]| [-+])", r"(?<=[ (])[-!](?=[\w(])"]
    for found in re.finditer("|".join(dropped), code):
        yield (*found.span(), "")
    for found in re.finditer(r"(?<=\[)[a-z]\w*(?=\])", code):
        yield (*found.span(), "0")
    statement = rf" +((?:\*?{OPERAND} \S{{0,2}}= |\w+\(|break|continue).*;)\s*"
    if whole := re.fullmatch(statement, code):
        yield (*whole.span(1), ";")


def functions(lines: list[str]) -> Iterator[tuple[str, range]]:
    """The name and body of each function, as clang-format lays them out."""
    name, start = "", 0
    for number, line in enumerate(lines):
        if head := re.match(r"(?=\w).*?(\w+)\(", line):
            name = head[1]
        elif line == "{":
            start = number + 1
        elif line == "}":
            yield name, range(start, number)


def mutants_of(path: str, name: str, lines: list[str], body: range) -> Iterator[Mutant]:
    for number in body:
        line = lines[number]
        code = TEXT.sub(lambda text: "@" * len(text[0]), line)
        if not OUT_OF_REACH.search(code) and not line.startswith("#"):
            for start, end, new in edits(code):
                yield Mutant(path, name, number, line, line[:start] + new + line[end:])


class Workshop:
    """A copy of the library that is rebuilt object by object, and the process that judges it."""

    def __init__(self, build: Path) -> None:
        self.folder = build / "mutants"
        shutil.rmtree(self.folder, ignore_errors=True)
        for part in ("lib", "conformance/include", "conformance/target"):
            shutil.copytree(ROOT / part, self.folder / part)
        portable = ["", "core/", "drivers/", "kernels/", "kernels/scalar/", "ops/"]
        found = [path for part in portable for path in self.folder.glob(f"lib/{part}*.c")]
        self.units = [*sorted(str(path.relative_to(self.folder)) for path in found), PORT]
        self.compiler = ["ccache", "gcc"] if shutil.which("ccache") else ["gcc"]
        self.judge = subprocess.Popen(
            [build / "conformance/tests/mutant-judge"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.plain = {unit: self.compile(unit, "plain", "-O1") for unit in self.units}

    def run(self, *command: str) -> bytes:
        return subprocess.run(command, cwd=self.folder, check=True, capture_output=True).stdout

    def compile(self, unit: str, kind: str, *flags: str) -> str:
        target = f"{kind}-{unit.replace('/', '-')[:-2]}.o"
        self.run(*self.compiler, *FLAGS, *INCLUDES, *flags, "-c", unit, "-o", target)
        return target

    def link(self, objects: dict[str, str], *flags: str) -> None:
        every = (self.plain | objects).values()
        self.run("gcc", "-shared", "-Wl,-Bsymbolic,-z,defs", *flags, *every, "-o", "library.so")

    def ask(self, ops: set[int]) -> str:
        assert self.judge.stdin and self.judge.stdout
        print(*sorted(ops), self.folder / "library.so", file=self.judge.stdin, flush=True)
        return self.judge.stdout.readline().strip() or sys.exit("mutant-judge has failed")

    def reach_of_lines(self, units: list[str]) -> dict[tuple[str, int], Reach]:
        counted = {unit: self.compile(unit, "counted", "-O0", "--coverage") for unit in units}
        self.link(counted, "--coverage")
        reach: dict[tuple[str, int], Reach] = defaultdict(Reach)
        call_header = (self.folder / "lib/include/qexact/call.h").read_text()
        for op in map(int, re.findall(r"QX_OP_\w+ = (\d+),", call_header)):
            if (verdict := self.ask({op})) != "survived":
                sys.exit(f"the library fails unmutated: {verdict}")
            reports = self.run("gcov", "--json-format", "--stdout", *counted.values())
            for unit, report in zip(counted, reports.splitlines(), strict=True):
                for file in json.loads(report)["files"]:
                    for line in (line for line in file["lines"] if line["count"]):
                        place = reach[file["file"], line["line_number"] - 1]
                        place.ops.add(op)
                        place.units.add(unit)
            for counts in self.folder.glob("*.gcda"):
                counts.unlink()
        return reach

    def verdict(self, mutant: Mutant, reach: Reach) -> str:
        file = self.folder / mutant.path
        original = file.read_text()
        lines = original.split("\n")
        lines[mutant.number] = mutant.after
        file.write_text("\n".join(lines))
        try:
            self.link({unit: self.compile(unit, "mutant", "-O0") for unit in reach.units})
            verdict = self.ask(reach.ops)
            if verdict == "survived" and all(map(self.compiles_as_before, reach.units)):
                return "identical"
            if verdict == "survived" and self.overruns(reach):
                return "overrun"
            return verdict
        except subprocess.CalledProcessError:
            return "uncompilable"
        finally:
            file.write_text(original)

    def overruns(self, reach: Reach) -> bool:
        """Whether the suites make it index beyond an array, though no answer shows that."""
        self.link({unit: self.compile(unit, "mutant", *TRAPS) for unit in reach.units})
        return self.ask(reach.ops) != "survived"

    def compiles_as_before(self, unit: str) -> bool:
        mutated = self.folder / self.compile(unit, "mutant", "-O1")
        return mutated.read_bytes() == (self.folder / self.plain[unit]).read_bytes()


def population(shop: Workshop) -> dict[Mutant, Reach]:
    files = [file for pattern in MUTATED for file in sorted(shop.folder.glob(f"lib/{pattern}"))]
    paths = [str(file.relative_to(shop.folder)) for file in files]
    reached = shop.reach_of_lines([unit for unit in shop.units if not unit.startswith("lib/core")])
    mutants: dict[Mutant, Reach] = {}
    for path, file in zip(paths, files, strict=True):
        lines = file.read_text().split("\n")
        unentered = []
        for name, body in functions(lines):
            places = [reached[path, number] for number in body if (path, number) in reached]
            reach = Reach(units={unit for place in places for unit in place.units})
            for place in places:
                reach.ops |= place.ops
            if places:
                mutants |= dict.fromkeys(mutants_of(path, name, lines, body), reach)
            else:
                unentered.append(name)
        if unentered:
            print(f"never entered\t{path}\t{' '.join(unentered)}")
    return mutants


def summary(tally: Counter[str]) -> str:
    killed = tally["smoke"] + tally["standard"]
    live = max(killed + tally["survived"] + tally["overrun"], 1)
    return (
        f"{dict(sorted(tally.items()))}\nOf {live} with no excuse, the standard suite kills"
        f" {killed} ({killed / live:.1%}), smoke {tally['smoke']} ({tally['smoke'] / live:.1%})."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder")
    parser.add_argument("--sample", type=int, help="how many that compile (default: all)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--again", type=Path, help="only the survivors in this earlier output")
    options = parser.parse_args()
    earlier = options.again.read_text() if options.again else None
    rows = [line.split("\t") for line in EXCUSED.read_text().splitlines()[1:]]
    excuses = {"\t".join(row[2:]): row[0] for row in rows}
    shop = Workshop(options.build.resolve())
    mutants = population(shop)
    print(f"{len(mutants)} mutants", flush=True)

    def place_in_draw(mutant: Mutant) -> bytes:
        return hashlib.sha256(f"{options.seed} {mutant.key()}".encode()).digest()

    tally: Counter[str] = Counter()
    for mutant in sorted(mutants, key=place_in_draw):
        if tally.total() - tally["uncompilable"] == options.sample:
            break
        if earlier is not None and f"survived\t{mutant.key()}\n" not in earlier:
            continue
        verdict = shop.verdict(mutant, mutants[mutant])
        if excuse := excuses.get(mutant.key()):
            verdict = excuse if verdict == "survived" else f"{verdict} (but listed as {excuse})"
        tally[verdict.split()[0]] += 1
        print(f"{verdict}\t{mutant.key()}", flush=True)
    shop.judge.communicate()
    print(summary(tally))


if __name__ == "__main__":
    main()
