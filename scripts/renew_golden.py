#!/usr/bin/env python3
"""Renews operations' files in vectors/golden: their smoke cases, and their standard digests.

Smoke cases stay for as long as they exist and fit, and more are added where coverage needs them.
With no operation named, it renews all of them, and the mistake matrix too.
"""

import argparse
import hashlib
import heapq
import itertools
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GOLDEN = ROOT / "vectors/golden"
QX = "cli/qx"
SURVEY = "conformance/tests/survey"
CASES_AN_OPERATION = 20  # up to which a first choice goes on, beyond what it needs
BYTES_A_CASE = 6000  # a case of this size costs as much as two tiny ones
WHOLE_FAMILIES = ("plain", "corners")  # the smoke suite has all their cases
SPARED_FAMILIES = ("large", "limits", "operand-refusals")  # it needs none, by the name's start

Goal = tuple[str | int, ...]


@dataclass(frozen=True)
class Mistake:
    name: str
    group: str
    ops: list[str]  # in which it applies in tflm


@dataclass(frozen=True)
class Case:
    id: str
    op: str
    profile: str
    refusal: int
    binds: bool
    i8: bool
    size: int
    features: int
    types: str
    parts_from: list[str]
    catches: dict[str, int]  # a digest of each mistake's wrong answer

    def feature_list(self) -> list[int]:
        return [bit for bit in range(32) if self.features >> bit & 1]


def needs(case: Case) -> Iterator[Goal]:
    """What the smoke suite must have, wherever a standard case that fits has it."""
    tflm = case.profile == "tflm"
    for mistake in case.catches:
        yield ("catches", mistake, case.profile, case.op if tflm else "")
        if tflm and case.i8 and case.binds:
            yield ("catches in i8", mistake, case.op)
    for other in case.parts_from:
        yield ("parts", case.op, case.profile, other)
    if case.refusal:
        yield ("refuses", case.refusal)
    else:
        yield ("answers", case.op, case.profile, case.types)
    if case.binds:
        yield ("binds", case.op, case.profile)
    family = case.id.split("/")[-2]
    if family == "plain" or (tflm and not family.startswith(SPARED_FAMILIES)):
        yield ("family", case.op, case.profile, family)
    if tflm and family in WHOLE_FAMILIES:
        yield ("case", case.id)
    for feature in case.feature_list():
        yield ("feature", case.op, feature)


def wishes(case: Case, rivals: set[str]) -> Iterator[Goal]:
    """What it has as far as there is room: pairs of features, and mistakes told apart."""
    for pair in itertools.combinations(case.feature_list(), 2):
        yield ("features", case.op, *pair)
    if case.profile == "tflm":
        for mistake, digest in case.catches.items():
            for rival in rivals:
                if case.catches.get(rival) != digest:
                    yield ("tells apart", case.op, *sorted((mistake, rival)))


def cover(goals: dict[str, set[Goal]], cost: dict[str, float], room: int) -> list[str]:
    """Takes the case with the most open goals for its cost, until none is open or no room left."""
    chosen: list[str] = []
    met: set[Goal] = set()
    queue = [(-len(own) / cost[name], name) for name, own in goals.items()]
    heapq.heapify(queue)
    while queue and len(chosen) < room:
        promised, name = heapq.heappop(queue)
        worth = -len(goals[name] - met) / cost[name]
        if worth == promised and worth != 0:
            chosen.append(name)
            met |= goals[name]
        elif worth != 0:
            heapq.heappush(queue, (worth, name))
    return chosen


def without_spare(goals: dict[str, set[Goal]], chosen: list[str]) -> list[str]:
    holders = Counter(goal for name in chosen for goal in goals[name])
    kept = []
    for name in chosen:
        if all(holders[goal] > 1 for goal in goals[name]):
            holders.subtract(goals[name])
        else:
            kept.append(name)
    return kept


def choose(op: str, cases: list[Case], smoke: set[str]) -> set[str]:
    """The operation's cases to add to the smoke suite."""
    own = [case for case in cases if case.op == op]
    # A case with next to no data shows little beyond its goals.
    cost = {c.id: 1 + c.size / BYTES_A_CASE + (c.size < 100 and not c.refusal) for c in own}
    met = {goal for case in cases if case.id in smoke for goal in needs(case)}
    needed = {case.id: set(needs(case)) - met for case in own}
    chosen = set(without_spare(needed, cover(needed, cost, len(own))))
    if any(case.id in smoke for case in own):
        return chosen

    rivals = {name for case in own if case.profile == "tflm" for name in case.catches}
    met = {goal for case in own if case.id in chosen for goal in wishes(case, rivals)}
    wished = {case.id: set(wishes(case, rivals)) - met for case in own}
    return chosen | set(cover(wished, cost, CASES_AN_OPERATION - len(chosen)))


def matrix(catalogue: list[Mistake], cases: list[Case], smoke: set[str]) -> Iterator[str]:
    counts: Counter[tuple[str, str, bool]] = Counter()
    for case in cases:
        for name in case.catches:
            column = case.op if case.profile == "tflm" else "other profiles"
            counts[name, column, False] += 1
            counts[name, column, True] += case.id in smoke
    ops = list(dict.fromkeys(case.op for case in cases))
    for group, members in itertools.groupby(catalogue, lambda mistake: mistake.group):
        mistakes = list(members)
        columns = [op for op in ops if any(op in m.ops for m in mistakes)] + ["other profiles"]
        yield f"\n## {group.capitalize()}\n"
        yield f"| mistake | {' | '.join(columns)} |"
        yield "| --- " * (len(columns) + 1) + "|"
        for m in mistakes:
            cells = [
                f"{counts[m.name, op, True]}/{counts[m.name, op, False]}"
                if op in m.ops or counts[m.name, op, False]
                else ""
                for op in columns
            ]
            yield f"| `{m.name}` | {' | '.join(cells)} |"


def output_of(*command: str | Path) -> bytes:
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        sys.exit(f"{done.stdout.decode(errors='replace')}{command[0]} failed")
    return done.stdout


def id_of(line: bytes) -> str:
    return str(json.loads(line)["id"])


def write_golden(op: str, qx: Path, smoke: set[str]) -> None:
    standard = output_of(qx, "gen", "--op", op)
    lines = standard.splitlines(keepends=True)
    chosen = [line for line in lines if id_of(line) in smoke]
    chosen.sort(key=lambda line: "/plain/" not in id_of(line))  # they lead the smoke suite
    (GOLDEN / f"{op}.jsonl").write_bytes(b"".join(chosen))
    (GOLDEN / f"{op}.sha256").write_text(f"{hashlib.sha256(standard).hexdigest()}  -\n")
    print(f"{op}: {len(chosen)} of {len(lines)} cases are in the smoke suite")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("ops", nargs="*", metavar="operation")
    options = parser.parse_args()
    rebuild = ("ninja", "-C", options.build, QX, SURVEY)

    output_of(*rebuild)
    first, *lines = output_of(options.build / SURVEY, *options.ops).splitlines()
    cases = [Case(**json.loads(line)) for line in lines]
    stored = [line for file in GOLDEN.glob("*.jsonl") for line in file.read_bytes().splitlines()]
    smoke = set(map(id_of, stored)) & {case.id for case in cases}
    for op in options.ops or dict.fromkeys(case.op for case in cases):
        smoke |= choose(op, cases, smoke)
        write_golden(op, options.build / QX, smoke)
    output_of(*rebuild)

    if not options.ops:
        catalogue = [Mistake(**fields) for fields in json.loads(first)]
        page = ROOT / "docs/mistake-matrix.md"
        introduction = page.read_text().partition("\n## ")[0]
        page.write_text(introduction + "\n".join(matrix(catalogue, cases, smoke)) + "\n")


if __name__ == "__main__":
    main()
