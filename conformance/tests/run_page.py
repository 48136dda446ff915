"""Performs the commands that a page of the manual shows, and reports in TAP.

    run_page.py PAGE QX

Each `$ ` line of a ```console block, and each ```sh block as a whole, runs in a shell with QX on
the PATH, and must exit with 0; `cd` lasts. If the page shows output under a line, that must be what
it prints, where `...` stands for anything. The first folder has only links: `build` and
`conformance` as in the checkout, and `qexact` to the checkout. $SOURCE and $BUILD name those two.
Comments just before a block change this:

    <!-- needs: PROGRAM... -->   skip the block unless these are installed
    <!-- exit: N -->             its last command exits with N
    <!-- file: NAME -->          save the block, of any language, as this file
    <!-- untested: REASON -->    leave the block out
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

BLOCK = re.compile(r"((?:<!--[^\n]*-->\n+)*)^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


@dataclass
class Step:
    command: str
    shown: str
    status: int
    needs: list[str]


def steps_of(page: str) -> Iterator[Step]:
    for comments, language, block in BLOCK.findall(page):
        settings = dict(re.findall(r"<!-- (\w+): (.*?) -->", comments))
        if "untested" in settings:
            continue
        if "file" in settings:
            commands = [(f"cat >{settings['file']} <<'END_OF_FILE'\n{block}END_OF_FILE", "")]
        elif language == "sh":
            commands = [("set -e; " + block, "")]
        else:
            commands = COMMAND.findall(block) if language == "console" else []
        for number, (command, shown) in enumerate(commands, 1):
            status = int(settings.get("exit", 0)) if number == len(commands) else 0
            yield Step(command, shown, status, settings.get("needs", "").split())


def matches(shown: str, printed: str) -> bool:
    pattern = ".*".join(map(re.escape, re.split(r"\s*\.\.\.\s*", shown.strip())))
    return not shown or re.fullmatch(pattern, printed.strip(), re.DOTALL) is not None


def perform(step: Step, place: Path) -> str:
    """What went wrong, if anything. `place` is a file that holds the current folder's name."""
    script = f'trap \'pwd >"$0"\' EXIT; cd "$(cat "$0")" || exit\n{step.command}'
    done = subprocess.run(
        ["sh", "-c", script, place],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if done.returncode == step.status and matches(step.shown, done.stdout):
        return ""
    return (
        f"the page has status {step.status} and\n{step.shown}"
        f"the command gave status {done.returncode} and\n{done.stdout}"
    )


def main() -> int:
    page, qx = map(Path, sys.argv[1:])
    os.environ["PATH"] = f"{qx.absolute().parent}{os.pathsep}{os.environ['PATH']}"
    links = {"build": qx.absolute().parents[1], "qexact": Path(__file__).resolve().parents[2]}
    links["conformance"] = links["qexact"] / "conformance"
    os.environ.update(SOURCE=str(links["qexact"]), BUILD=str(links["build"]))
    steps = list(steps_of(page.read_text()))
    if not steps:
        sys.exit(f"{page} has no commands")
    print(f"1..{len(steps)}")
    with tempfile.TemporaryDirectory() as scratch:
        place, folder = Path(scratch, "place"), Path(scratch, "files")
        folder.mkdir()
        for name, target in links.items():
            (folder / name).symlink_to(target)
        place.write_text(str(folder))
        for number, step in enumerate(steps, 1):
            title = f"{number} - {step.command.splitlines()[0].replace('#', '')}"
            missing = [program for program in step.needs if not shutil.which(program)]
            if missing:
                print(f"ok {title} # SKIP needs {' '.join(missing)}")
                continue
            fault = perform(step, place)
            print(f"not ok {title}" if fault else f"ok {title}")
            for line in fault.splitlines():
                print(f"# {line}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
