"""Runs a model-dump program on each model of a folder, and checks every layer's SHA-256."""

import argparse
import hashlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77


def wrong_layers(sums: Path, dump: Path) -> list[str]:
    """The dumped files that are missing or have another sum."""
    wanted = [line.split() for line in sums.read_text().splitlines()]
    return [
        name
        for digest, name in wanted
        if not (dump / name).exists()
        or hashlib.sha256((dump / name).read_bytes()).hexdigest() != digest
    ]


def check(model: Path, command: list[str], tflm: bool) -> bool:
    """Prints one line on the model."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copyfile(model, folder / "model.tflite")
        for path in model.parent.glob(f"{model.stem}.input*.bin"):
            shutil.copyfile(path, folder / path.name.removeprefix(f"{model.stem}."))
        for line in model.with_suffix(".sha256").read_text().splitlines():
            (folder / line.split()[1]).parent.mkdir(exist_ok=True)
        if tflm:
            (folder / "tflm").touch()
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if run.returncode == SKIPPED:
            sys.exit(SKIPPED)
        wrong = wrong_layers(model.with_suffix(".sha256"), folder)
    verdict = f"first wrong: {wrong[0]}" if wrong else "every sum is right"
    print(f"{model.stem}: {verdict}; {(run.stdout + run.stderr).strip()}")
    return run.returncode == 0 and not wrong


def main() -> int:
    """Skips if there are no models."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tflm", action="store_true", help="the sums are those of profile tflm")
    parser.add_argument("--only", action="append", metavar="NAME", help="default: every model")
    parser.add_argument("folder", type=Path, help="NAME.tflite, NAME.input.bin and NAME.sha256")
    parser.add_argument("command", nargs="+", help="an emulator, if any, and the program")
    arguments = parser.parse_args()
    command = [*arguments.command[:-1], str(Path(arguments.command[-1]).resolve())]
    found = sorted(arguments.folder.glob("*.input.bin"))
    names = [path.name.removesuffix(".input.bin") for path in found]
    names = arguments.only if found and arguments.only else names
    models = [arguments.folder / f"{name}.tflite" for name in names]
    passed = [check(model, command, arguments.tflm) for model in models]
    if not passed:
        return SKIPPED
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
