"""Writes the ids of the golden files' cases as sorted C strings: they are the smoke suite.

usage: list_smoke_ids.py GOLDEN_FOLDER OUTPUT DEPFILE
"""

import json
import sys
from pathlib import Path


def for_depfile(path: Path) -> str:
    return str(path).replace("$", "$$").replace(" ", "\\ ").replace("#", "\\#")


def main() -> None:
    folder, output, depfile = map(Path, sys.argv[1:])
    files = sorted(folder.glob("*.jsonl"))
    ids = sorted(
        json.loads(line)["id"] for file in files for line in file.read_bytes().splitlines()
    )
    output.write_text("".join(f"{json.dumps(name)},\n" for name in ids))
    # The folder changes when a file comes or goes.
    depfile.write_text(f"{for_depfile(output)}: {' '.join(map(for_depfile, [folder, *files]))}\n")


if __name__ == "__main__":
    main()
