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


def has_one_input(model: Path) -> bool:
    """A model-dump program fills only the first input."""
    return (
        model.with_suffix(".input.bin").exists() and not model.with_suffix(".input2.bin").exists()
    )


def check(model: Path, command: list[str], tflm: bool) -> bool:
    """Prints one line on the model."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copyfile(model, folder / "model.tflite")
        shutil.copyfile(model.with_suffix(".input.bin"), folder / "input.bin")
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
    parser.add_argument("folder", type=Path, help="NAME.tflite, NAME.input.bin and NAME.sha256")
    parser.add_argument("command", nargs="+", help="an emulator, if any, and the program")
    arguments = parser.parse_args()
    command = [*arguments.command[:-1], str(Path(arguments.command[-1]).resolve())]
    models = sorted(arguments.folder.glob("*.tflite"))
    passed = [check(model, command, arguments.tflm) for model in models if has_one_input(model)]
    if not passed:
        return SKIPPED
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
