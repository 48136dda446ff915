"""Holds the library on a target to the vectors, and fails if it skips what the host computes.

A case may be unsupported by the host's library too, or too large for the target; but the smoke
suite, whose cases go up to 8 KB, must fit.
"""

import argparse
import json
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path


def verdicts(command: list[str]) -> list[tuple[str, str]]:
    """Each case's id and verdict. Ends the program if the run fails."""
    print(shlex.join(command), file=sys.stderr, flush=True)
    done = subprocess.run([*command, "--json", "-"], stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        sys.exit(done.returncode)
    (port,) = json.loads(done.stdout)["ports"]
    return [(case["id"], case["verdict"]) for case in port["cases"]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--qx", required=True, type=Path)
    cases = parser.add_mutually_exclusive_group(required=True)
    cases.add_argument("--suite")
    cases.add_argument("--folder", type=Path, help="of vector files")
    parser.add_argument("--other-port", action="store_true", help="not strict, and it may skip")
    parser.add_argument("firmware", nargs="+", help="any emulator, then the agent")
    options = parser.parse_args()

    *emulator, agent = options.firmware
    firmware = shlex.join([*emulator, str(Path(agent).absolute())])
    verify = [str(options.qx.absolute()), "verify"]
    if options.folder:
        files = sorted(map(str, options.folder.glob("*.jsonl")))
        if not files:
            parser.error(f"{options.folder} has no vector files")
        verify += files
    else:
        verify += ["--suite", options.suite]
    if not options.other_port:
        verify.append("--strict")

    on_target = verdicts([*verify, "--timeout", "60", "--firmware", firmware])
    skipped = []
    if not options.other_port:
        on_host = verdicts([*verify, "--port", "scalar"])
        skipped = [
            f"{case}: {verdict} on the target, {expected} on the host"
            for (case, expected), (_, verdict) in zip(on_host, on_target, strict=True)
            if verdict != expected and (verdict != "too large" or options.suite == "smoke")
        ]
    totals = Counter(verdict for _, verdict in on_target)
    print(
        *skipped,
        ", ".join(f"{count} {verdict}" for verdict, count in totals.most_common()),
        sep="\n",
    )
    return 1 if skipped else 0


if __name__ == "__main__":
    sys.exit(main())
