"""Fails if an ELF archive has writable data, or needs more than a freestanding compiler does."""

import re
import subprocess
import sys
from collections.abc import Iterator

ALLOWED = re.compile(
    r"""mem(cpy|set|move|cmp)
      | __[a-z]+[sdt][if][234]? | __aeabi_\w+ | __gnu_thumb1_case_\w+  # the compiler's arithmetic
      | __stack_chk_(fail|guard) | _GLOBAL_OFFSET_TABLE_
    """,
    re.VERBOSE,
)
SYMBOL = re.compile(r"^ *\d+: .* (?:GLOBAL|WEAK) +\w+ +(?:\[.*\] +)?(\w+) (\S+)$", re.MULTILINE)
SECTION = re.compile(r"\] (\S+) +\w+ +\w+ \w+ (\w+) \w+ +([A-Za-z]+) ")


def is_optional(name: str, listing: str) -> bool:
    """RISC-V asks getauxval about V, by a weak reference, which links without a C library."""
    return name == "getauxval" and not re.search(r" GLOBAL .* getauxval$", listing, re.MULTILINE)


def faults(listing: str) -> Iterator[str]:
    symbols = SYMBOL.findall(listing)
    defined = {name for section, name in symbols if section != "UND"}
    if not defined:
        yield "defines nothing"
    for name in sorted({name for _, name in symbols} - defined):
        if not ALLOWED.fullmatch(name) and not is_optional(name, listing):
            yield f"needs {name}"
    for section, name in symbols:
        if section == "COM":
            yield f"has the writable variable {name}"
    for name, size, flags in SECTION.findall(listing):
        # Constant tables of pointers are written only by the loader.
        if "W" in flags and int(size, 16) != 0 and not name.startswith(".data.rel.ro"):
            yield f"has {int(size, 16)} writable bytes in {name}"


def main() -> int:
    (archive,) = sys.argv[1:]
    listing = subprocess.check_output(["readelf", "-W", "--syms", "--sections", archive], text=True)
    found = list(faults(listing))
    for fault in found:
        print(f"{archive} {fault}")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
