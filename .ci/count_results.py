"""Adds up Meson's test logs, and prints `N passed, N failed`.

A program that speaks TAP counts once for each of its tests; any other counts once.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path


def count(log: Path) -> Counter[str]:
    totals: Counter[str] = Counter()
    for line in log.read_text().splitlines():
        program = json.loads(line)
        points = re.findall(r"^(ok|not ok)\b(.*)", program.get("stdout") or "", re.MULTILINE)
        passed = sum(word == "ok" and "# SKIP" not in rest for word, rest in points)
        failed = sum(word == "not ok" for word, _ in points)
        if program["result"] == "OK":
            totals["passed"] += passed if points else 1
        elif program["result"] != "SKIP":
            totals["passed"] += passed
            totals["failed"] += max(failed, 1)
    return totals


def main() -> int:
    failed_steps, *logs = sys.argv[1:]
    totals = sum((count(Path(log)) for log in logs), Counter(failed=int(failed_steps)))
    print(f"{totals['passed']} passed, {totals['failed']} failed")
    return 1 if totals["failed"] or not totals["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
