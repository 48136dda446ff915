"""Holds that a board finds the one byte that over_reader.c reads too many, and nothing else.

Usage: check_over_reads.py QX EMULATOR... AGENT
"""

import json
import shlex
import subprocess
import sys
from pathlib import Path


def main() -> None:
    qx, *emulator, agent = sys.argv[1:]
    firmware = shlex.join([*emulator, str(Path(agent).absolute())])
    command = [str(Path(qx).absolute()), "verify", "--suite", "smoke", "--profile", "tflm"]
    command += ["--op", "add", "--op", "mul", "--timeout", "60", "--firmware", firmware]
    done = subprocess.run([*command, "--json", "-"], stdout=subprocess.PIPE, check=False)
    assert done.returncode == 1, done.returncode
    (port,) = json.loads(done.stdout)["ports"]
    failed = [case for case in port["cases"] if case["counted"] == "failed"]
    assert failed
    assert any(case["op"] == "mul" and case["counted"] == "passed" for case in port["cases"])
    for case in failed:
        assert (case["op"], case["verdict"]) == ("add", "crash"), case
        assert "read byte 1 past the end of input 1, at address 0x" in case["message"], case
    assert len(failed) > 1, "the guard must rise again after a read"


if __name__ == "__main__":
    main()
