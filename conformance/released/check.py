"""Holds today's build to what users compiled and stored with a release, and prints TAP.

Usage: check.py COMMIT BUILD_FOLDER [WORD]
With a WORD, only the tests whose names hold it are run.
"""

import contextlib
import json
import os
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from versions import ROOT, Build, Failure, release, require, run, with_grown_structs

SIZED_STRUCTS = {"qx_attrs", "qx_params", "qx_call", "qx_layer", "qx_graph", "qx_model"}


def verdicts(qx: Path, *options: object) -> dict[str, str]:
    """Each case's verdict in a run that passes."""
    (port,) = json.loads(run(qx, "verify", *options, "--json", "-"))["ports"]
    return {case["id"]: case["verdict"] for case in port["cases"]}


def require_same_verdicts(old: Build, today: Build, *options: object) -> None:
    before, now = (verdicts(build.made("qx"), *options) for build in (old, today))
    changed = sorted(before.items() ^ now.items())
    require("pass" in before.values() and not changed, f"other verdicts: {changed[:10]}")


def require_same_results(old: Build, new: Build) -> None:
    """caller.c, compiled once, prints the same with either shared library."""
    source = Path(__file__).resolve().with_name("caller.c")
    headers = f"-I{old.source}/lib/include"
    libraries = [build.made("qexact", "shared library") for build in (old, new)]
    run("cc", "-std=c11", "-Wall", "-Wextra", "-Werror", headers, source, libraries[0], "-ocaller")
    sample = [old.source / f"conformance/models/sample.{end}" for end in ("tflite", "input.bin")]
    before, now = (
        run("./caller", *sample, env={**os.environ, "LD_LIBRARY_PATH": str(library.parent)})
        for library in libraries
    )
    require("conv2d as a layer" in before, f"no layer was run:\n{before}")
    require(before == now, f"it printed\n{before}and now prints\n{now}")


def a_program_runs_on_todays_library(old: Build, today: Build) -> None:
    require_same_results(old, today)


def a_program_runs_on_a_library_whose_structs_have_grown(old: Build, _: Build) -> None:
    grown, names = with_grown_structs()
    require(names >= SIZED_STRUCTS, f"these didn't grow: {SIZED_STRUCTS - names}")
    require_same_results(old, grown)


def require_known_cases_pass(old: Build, today: Build, *port: object) -> None:
    """The port is the released library: it passes what it knows, and declines other operations."""
    require_same_verdicts(old, today, old.source / "vectors/golden/smoke.jsonl", *port)
    known = {line.split()[0] for line in run(old.made("qx"), "list", "ops").splitlines()}
    qx = today.made("qx")
    found = verdicts(qx, "--suite", "smoke", *port)
    cases = map(json.loads, run(qx, "gen", "--suite", "smoke", "-o", "-").splitlines())
    ops = {case["id"]: case["op"] for case in cases if "op" in case}
    passed = {ops[case] for case, verdict in found.items() if verdict == "pass"}
    require(passed == known, f"passed or known, but not both: {passed ^ known}")
    for case, verdict in found.items():
        require(ops[case] in known or verdict == "unsupported", f"{case}: {verdict}")


def a_shared_object_port_passes(old: Build, today: Build) -> None:
    folder = old.source / "conformance"
    run(
        *("cc", "-shared", "-fPIC", "-DAGENT_BACKEND=NULL", "-oport.so"),
        *(f"-I{old.source}/lib/include", f"-I{folder}/include"),
        *(folder / "boards/library_entry.c", folder / "target/library_port.c"),
        old.made("qexact", "static library"),
    )
    require_known_cases_pass(old, today, "--port", "./port.so")


def an_agent_passes(old: Build, today: Build) -> None:
    require_known_cases_pass(old, today, "--firmware", old.made("agent-scalar"))


def a_new_port_passes_here_and_as_firmware(old: Build, today: Build) -> None:
    run(old.made("qx"), "new-port", "mine")
    run("make", "-Cmine", f"QX={today.made('qx')}", "CHECK=--suite smoke", "verify", "verify-board")


def the_example_of_bare_kernels_passes(old: Build, today: Build) -> None:
    sources = sorted(old.source.glob("conformance/examples/integer_kernels/*.c"))
    run("cc", "-O2", "-shared", "-fPIC", f"-I{old.source}/lib/include", *sources, "-oport.so")
    require("pass" in verdicts(today.made("qx"), "--port", "./port.so").values(), "none passed")


def vector_files_open(old: Build, today: Build) -> None:
    run(old.made("qx"), "gen", "--suite", "smoke", "--seed", 7, "-o", "own.jsonl")
    for file in ["own.jsonl", *sorted(old.source.glob("vectors/*/*.jsonl"))]:
        require_same_verdicts(old, today, file, "--port", "ref")


def exported_folders_open(old: Build, today: Build) -> None:
    for style in "hex", "raw":
        run(old.made("qx"), "export", "--format", style, "-o", style)
        for expected in Path(style).glob("*/expected[0-9].*"):
            shutil.copy(expected, expected.with_name(expected.name.replace("expected", "output")))
        for case in Path(style).glob("*/case.txt"):
            lines = dict(line.split(" ", 1) for line in case.read_text().splitlines())
            case.with_name("status.txt").write_text(lines["status"])
        require_same_verdicts(old, today, "--recorded", style)


def recorded_replies_open(old: Build, today: Build) -> None:
    run(old.made("qx"), "gen", "--suite", "smoke", "-o", "cases.jsonl")
    run(old.made("qx"), "export", "cases.jsonl", "--format", "jsonl", "-o", "questions.jsonl")
    cases, questions = (
        {case.get("id"): case for case in map(json.loads, Path(name).read_text().splitlines())}
        for name in ("cases.jsonl", "questions.jsonl")
    )
    with open("replies.jsonl", "w") as replies:
        for name, question in questions.items():
            answer = "error" if "error" in cases[name] else "outputs"
            reply = {"format": 1, "id": name, "hash": question["hash"], answer: cases[name][answer]}
            print(json.dumps(reply), file=replies)
    require_same_verdicts(old, today, "cases.jsonl", "--recorded", "replies.jsonl")


def a_quantized_checkpoint_opens(old: Build, today: Build) -> None:
    tensors = {
        "fc.weight": {"dtype": "F32", "shape": [4, 5], "data_offsets": [0, 80]},
        "fc.bias": {"dtype": "F32", "shape": [4], "data_offsets": [80, 96]},
    }
    header = json.dumps(tensors).encode()
    values = struct.pack("<24f", *((i * 37 % 23 - 11) / 7 for i in range(24)))
    Path("f32.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + values)
    run(old.made("qx"), "quantize", "f32.safetensors", "-o", "i8.safetensors")
    for name, build in ("before", old), ("now", today):
        run(build.made("qx"), "dequantize", "i8.safetensors", "-o", f"{name}.safetensors")
    run("cmp", "before.safetensors", "now.safetensors")


def a_saved_benchmark_run_opens(old: Build, today: Build) -> None:
    case = ("--filter", "dequantize/4096")
    run(old.made("qx-bench"), *case, "--save", "saved.jsonl")
    alone = run(today.made("qx-bench"), *case)
    compared = run(today.made("qx-bench"), *case, "--compare", "saved.jsonl")
    require(len(compared.split()) > len(alone.split()), f"nothing was compared:\n{compared}")


TESTS: list[Callable[[Build, Build], None]] = [
    a_program_runs_on_todays_library,
    a_program_runs_on_a_library_whose_structs_have_grown,
    a_shared_object_port_passes,
    an_agent_passes,
    a_new_port_passes_here_and_as_firmware,
    the_example_of_bare_kernels_passes,
    vector_files_open,
    exported_folders_open,
    recorded_replies_open,
    a_quantized_checkpoint_opens,
    a_saved_benchmark_run_opens,
]


def main() -> int:
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    commit, folder, word = [*sys.argv[1:], ""][:3]
    if subprocess.run(["git", "-C", ROOT, "cat-file", "-e", commit], check=False).returncode != 0:
        print(f"ok - all # SKIP commit {commit} isn't in this checkout")
        return 0
    old, today = release(commit), Build(ROOT, Path(folder).resolve())
    failed = False
    for test in (test for test in TESTS if word in test.__name__):
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            try:
                test(old, today)
                print(f"ok - {test.__name__}", flush=True)
            except Failure as failure:
                failed = True
                print(f"not ok - {test.__name__}", *str(failure).splitlines(), sep="\n# ")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
