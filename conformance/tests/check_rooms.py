#!/usr/bin/env python3
"""Checks what include paths alone can't: that the parts depend one way (docs/architecture.md).

usage: check_rooms.py LIBRARY...   the parts' archives, each after all that it may use
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ROOMS = ["analysis", "bench", "cli", "conformance", "host", "lib", "python", "ref", "vectors"]
SPLIT_ROOMS = ["conformance", "host"]  # each folder in these is a part of its own
PRINTS_OR_EXITS = re.compile(r"std(out|err)|_*(v?printf(_chk)?|puts|putchar|perror|[eE]xit)")


def part_of(path):
    names = path.relative_to(ROOT).parts
    return names[:2] if names[0] in SPLIT_ROOMS else names[:1]


def stray_includes():
    for source in (path for room in ROOMS for path in (ROOT / room).rglob("*.[ch]*")):
        if source.suffix not in (".c", ".cc", ".h") or {"tests", "fuzz"} & set(part_of(source)):
            continue
        for name in re.findall(r'^#include ["<](.*\.\./.*)[">]', source.read_text(), re.M):
            header = (source.parent / name).resolve()
            # The benchmark aims its series at the kernels' thresholds.
            excused = part_of(source) == ("bench",) and header.name == "tuning.h"
            if not excused and not (header.is_file() and part_of(header) == part_of(source)):
                yield f"{source.relative_to(ROOT)} includes {name}"


def backward_includes():
    """Within lib/, which is one archive."""
    order = ["core", "graph", "kernels", "drivers", "ops", "model"]
    for position, folder in enumerate(order):
        for source in (ROOT / "lib" / folder).rglob("*.[ch]"):
            for name in re.findall(r'^#include "(\w+)/', source.read_text(), re.M):
                if name in order[position + 1 :]:
                    yield f"{source.relative_to(ROOT)} includes from {name}/"


def symbols(library, which):
    command = ["nm", "--extern-only", "--format=just-symbols", which, library]
    return set(subprocess.run(command, check=True, capture_output=True, text=True).stdout.split())


def backward_calls(libraries):
    defined = [symbols(library, "--defined-only") for library in libraries]
    for position, library in enumerate(libraries):
        needed = symbols(library, "--undefined-only") - defined[position]
        for later in range(position + 1, len(libraries)):
            for name in sorted(needed & defined[later]):
                yield f"{library.name} needs {name} of {libraries[later].name}"


def printing_or_exiting(libraries):
    (analysis,) = (library for library in libraries if "analysis" in library.name)
    return sorted(filter(PRINTS_OR_EXITS.fullmatch, symbols(analysis, "--undefined-only")))


def main():
    libraries = [Path(word) for word in sys.argv[1:]]
    checks = {
        "no relative include leaves its part": list(stray_includes()),
        "no folder of the library includes one that comes after it": list(backward_includes()),
        "no part calls one that comes after it": list(backward_calls(libraries)),
        "analysis neither prints nor exits": printing_or_exiting(libraries),
    }
    print(f"1..{len(checks)}")
    for number, (name, faults) in enumerate(checks.items(), 1):
        print(f"{'not ok' if faults else 'ok'} {number} {name}")
        for fault in faults:
            print(f"# {fault}")


if __name__ == "__main__":
    main()
