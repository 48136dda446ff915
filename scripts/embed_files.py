#!/usr/bin/env python3
"""Turns files into a C table of names and bytes, so that a program can carry them.

  embed_files.py --table NAME --root DIR --output FILE.c FILE...

defines `const embedded_file NAME[]` (see base/embedded.h), in the order given. Each name is
the file's path from DIR, with forward slashes.
"""

import argparse
import os
from pathlib import Path

BYTES_A_LINE = 24


def array(name: str, content: bytes) -> str:
    """An array and not a string literal, whose length compilers may limit."""
    ended = content + b"\0"
    rows = (ended[at : at + BYTES_A_LINE] for at in range(0, len(ended), BYTES_A_LINE))
    body = "".join("    " + "".join(f"{byte}," for byte in row) + "\n" for row in rows)
    return f"static const unsigned char {name}[] = {{\n{body}}};\n"


def table(name: str, root: Path, files: list[Path]) -> str:
    arrays = []
    rows = []
    for index, file in enumerate(files):
        content = file.read_bytes()
        label = Path(os.path.relpath(file, root)).as_posix()
        arrays += [array(f"name_{index}", label.encode()), array(f"bytes_{index}", content)]
        rows.append(
            f"    {{(const char *)name_{index}, (const char *)bytes_{index}, {len(content)}}},\n"
        )
    return (
        '// Made by embed_files.py.\n#include "base/embedded.h"\n'
        + "".join(arrays)
        + f"const embedded_file {name}[] = {{\n{''.join(rows)}    {{NULL, NULL, 0}},\n}};\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--table", required=True)
    parser.add_argument("--root", required=True, type=Path)
    parser.add_argument("--output", required=True, type=Path)
    parser.add_argument("files", nargs="+", type=Path)
    options = parser.parse_args()
    options.output.write_text(table(options.table, options.root, options.files), encoding="ascii")


if __name__ == "__main__":
    main()
