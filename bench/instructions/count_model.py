"""Prints the instructions, RAM and flash that a model takes on a Cortex-M board."""

import argparse
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
MOST_MODEL_BYTES = 512 * 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("emulator")
    parser.add_argument("program", type=Path)
    parser.add_argument("model", type=Path, nargs="?", help="absolute; without one this skips")
    options = parser.parse_args()
    if options.model is None:
        return SKIPPED
    if not options.model.is_file() or options.model.stat().st_size > MOST_MODEL_BYTES:
        sys.exit(f"{options.model}: give the absolute path of a .tflite file of at most 512 KB")
    program = str(options.program.resolve())
    command = [*shlex.split(options.emulator), program, "-icount", "shift=7,sleep=off"]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copyfile(options.model, Path(folder) / "model.tflite")
        status = subprocess.run(command, cwd=folder, check=False).returncode
    sizes = subprocess.check_output(["arm-none-eabi-size", program], text=True)
    text, data = map(int, sizes.splitlines()[1].split()[:2])
    print(f"flash: program {text + data}, model {options.model.stat().st_size} bytes")
    return status


if __name__ == "__main__":
    sys.exit(main())
