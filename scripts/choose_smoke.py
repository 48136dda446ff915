#!/usr/bin/env python3
"""Chooses the smoke suite from the standard one by coverage, and writes the mistake matrix.

usage: build/conformance/tests/survey | scripts/choose_smoke.py
"""

import heapq
import itertools
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MOST_CASES = 550
BYTES_A_CASE = 6000  # a case of this size costs as much as two tiny ones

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
    fits: bool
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
    if tflm and "/large" not in case.id:
        yield ("family", case.id.rpartition("/")[0])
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


def cover(goals: dict[str, set[Goal]], cost: dict[str, float], chosen: list[str]) -> None:
    """Adds the case with the most open goals for its cost, until none is open or no room left."""
    met = {goal for name in chosen for goal in goals[name]}
    queue = [(-len(own) / cost[name], name) for name, own in goals.items()]
    heapq.heapify(queue)
    while queue and len(chosen) < MOST_CASES:
        promised, name = heapq.heappop(queue)
        worth = -len(goals[name] - met) / cost[name]
        if worth == promised and worth != 0:
            chosen.append(name)
            met |= goals[name]
        elif worth != 0:
            heapq.heappush(queue, (worth, name))


def drop_spare(goals: dict[str, set[Goal]], chosen: list[str]) -> None:
    holders = Counter(goal for name in chosen for goal in goals[name])
    for name in list(chosen):
        if all(holders[goal] > 1 for goal in goals[name]):
            holders.subtract(goals[name])
            chosen.remove(name)


def choose(cases: list[Case]) -> list[str]:
    rivals: dict[str, set[str]] = defaultdict(set)
    for case in cases:
        if case.profile == "tflm":
            rivals[case.op] |= set(case.catches)
    small = [case for case in cases if case.fits]
    # A case with next to no data shows little beyond its goals.
    cost = {c.id: 1 + c.size / BYTES_A_CASE + (c.size < 100 and not c.refusal) for c in small}
    needed = {case.id: set(needs(case)) for case in small}
    wanted = {case.id: needed[case.id] | set(wishes(case, rivals[case.op])) for case in small}
    chosen: list[str] = []
    for goals in (needed, wanted, wanted):
        cover(goals, cost, chosen)
        drop_spare(goals, chosen)

    met = {goal for name in chosen for goal in wanted[name]}
    if unmet := set().union(*needed.values()) - met:
        sys.exit(f"{MOST_CASES} cases leave {len(unmet)} needs open, such as {unmet.pop()}")
    offered = {goal for c in cases for goal in (*needs(c), *wishes(c, rivals[c.op]))}
    for kind, count in sorted(Counter(str(goal[0]) for goal in offered).items()):
        print(f"{kind}: {sum(goal[0] == kind for goal in met)} of {count}")
    return sorted(chosen)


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


def main() -> None:
    catalogue = [Mistake(**fields) for fields in json.loads(sys.stdin.readline())]
    cases = [Case(**json.loads(line)) for line in sys.stdin]
    chosen = choose(cases)
    print(f"{len(chosen)} of {len(cases)} cases")
    (ROOT / "vectors/generate/smoke_ids.inc").write_text(
        "// Written by scripts/choose_smoke.py.\n" + "".join(f'"{name}",\n' for name in chosen)
    )
    page = ROOT / "docs/mistake-matrix.md"
    introduction = page.read_text().partition("\n## ")[0]
    page.write_text(introduction + "\n".join(matrix(catalogue, cases, set(chosen))) + "\n")


if __name__ == "__main__":
    main()
