"""Compares the library's binary interface with its checked-in description, or rewrites that.

check_abi.py check|refresh DESCRIPTION HEADERS SHARED_LIBRARY
"""

import sys
from pathlib import Path

import interface

Facts = dict[str, str]

HEADING = """\
# The binary interface of libqexact, written by `meson compile -C build refresh-abi`.
# Two numbers, as in 16/8, are for x86-64 and for 32-bit Arm.
"""
SKIPPED = 77


def read(description: Path) -> Facts:
    lines = [line for line in description.read_text().splitlines() if not line.startswith("#")]
    return {name: fact.strip() for name, _, fact in (line.partition(":") for line in lines)}


def write(description: Path, facts: Facts) -> None:
    lines = (f"{name}: {fact}".rstrip() + "\n" for name, fact in facts.items())
    description.write_text(HEADING + "".join(lines))


def at_least(numbers: str, bounds: str) -> bool:
    """Whether a size or offset such as "16/8" or "4" reaches another on both targets."""
    first, second = numbers.split("/"), bounds.split("/")
    return all(int(first[target]) >= int(second[target]) for target in (0, -1))


def size_of(struct: str, facts: Facts) -> str:
    return facts.get(f"struct {struct}", "0").split()[0]


def has_size_field(struct: str, facts: Facts) -> bool:
    return facts.get(f"field {struct}.size", "").endswith(" at 0")


def has_room(struct: str, offset: str, old: Facts) -> bool:
    """Tail padding isn't room: a caller's `size` couldn't tell whether the field is there."""
    reserved = old.get(f"field {struct}.reserved")
    return (
        f"struct {struct}" not in old
        or (has_size_field(struct, old) and at_least(offset, size_of(struct, old)))
        or (reserved is not None and at_least(offset, reserved.split()[-1]))
    )


def is_addition(name: str, old: Facts, new: Facts) -> bool:
    """Whether callers that were compiled before this fact changed still work."""
    kind, _, subject = name.partition(" ")
    struct, _, field = subject.partition(".")
    if kind == "field" and field == "reserved":
        return True  # the struct's size and its other fields are judged by themselves
    if name not in new:
        return False
    if name not in old:
        return kind != "field" or has_room(struct, new[name].split()[-1], old)
    if kind == "struct":
        same_alignment = old[name].split()[-1] == new[name].split()[-1]
        grew = at_least(size_of(struct, new), size_of(struct, old))
        return has_size_field(struct, old) and grew and same_alignment
    if kind == "macro" and subject.endswith("_INIT"):
        return new[name].startswith(old[name].removesuffix("}") + ",")
    return False


def report(old: Facts, new: Facts) -> list[str]:
    lines = []
    for name in old | new:
        if old.get(name) != new.get(name):
            verdict = "addition" if is_addition(name, old, new) else "BREAK"
            was = f"was {old[name]}" if name in old else "is new"
            lines.append(f"{verdict}: {name} {was}, now {new.get(name, 'gone')}")
    return sorted(lines)


def main() -> int:
    if len(sys.argv) != 5 or sys.argv[1] not in ("check", "refresh"):
        sys.exit(__doc__)
    refreshing = sys.argv[1] == "refresh"
    description, headers, library = map(Path, sys.argv[2:])
    if interface.CLANG is None:
        print("Describing the interface needs clang.")
        return 1 if refreshing else SKIPPED
    new = interface.describe(headers, library)
    changes = report(read(description), new)
    for line in changes:
        print(line)
    if any(line.startswith("BREAK") for line in changes):
        print("This breaks existing callers: undo it, or raise soversion in lib/meson.build.")
    elif changes:
        print("The interface only grew: existing callers keep working.")
    if refreshing:
        write(description, new)
        return 0
    if changes:
        print("If that is meant, run `meson compile -C build refresh-abi` and commit the result.")
    return 1 if changes else 0


if __name__ == "__main__":
    sys.exit(main())
