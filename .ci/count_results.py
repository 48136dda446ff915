"""Adds up a folder of results, lists skips and failures, and prints the totals.

Usage: count_results.py FOLDER
It holds Meson's test logs (ORIGIN.*.json) and TAP (ORIGIN.tap). A program that speaks TAP counts
once for each of its tests, and any other once. A skip that isn't expected is a failure.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from expected_skips import excuse_for

# "passed", "failed" or "skipped", and the test's name with any reason.
Result = tuple[str, str]


def tap_results(program: str, output: str) -> Iterator[Result]:
    for word, rest in re.findall(r"^(ok|not ok)\b[ \d-]*(.*)", output, re.MULTILINE):
        skipped = re.search(r"#\s*skip", rest, re.IGNORECASE)
        yield "failed" if word != "ok" else "skipped" if skipped else "passed", f"{program}: {rest}"


def meson_results(origin: str, log: str) -> Iterator[Result]:
    for program in map(json.loads, log.splitlines()):
        name = f"{origin}: {program['name'].split(' / ')[-1]}"
        points = list(tap_results(name, program.get("stdout") or ""))
        yield from points
        outcome = {"OK": "passed", "SKIP": "skipped"}.get(program["result"], "failed")
        if not points or (outcome != "passed" and outcome not in dict(points)):
            said = (program.get("stderr") or "").strip().splitlines()[-1:]
            yield outcome, ": ".join([name, *said])


def results_in(folder: Path) -> Iterator[Result]:
    for path in sorted(folder.iterdir()):
        read = {".tap": tap_results, ".json": meson_results}.get(path.suffix)
        if read:
            yield from read(path.name.split(".")[0], path.read_text(errors="replace"))


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    passed = 0
    skipped, failed = [], []
    for outcome, name in results_in(Path(sys.argv[1])):
        if outcome == "passed":
            passed += 1
        elif outcome == "failed":
            failed.append(f"FAILED {name}")
        elif excuse := excuse_for(name):
            skipped.append(f"skipped {name} ({excuse})")
        else:
            failed.append(f"FAILED {name} (a skip that .ci/expected_skips.py doesn't allow here)")
    totals = f"{passed} passed, {len(failed)} failed, {len(skipped)} skipped"
    print(*skipped, *failed, totals, sep="\n")
    return 1 if failed or not (passed or skipped) else 0


if __name__ == "__main__":
    sys.exit(main())
