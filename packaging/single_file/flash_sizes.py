"""Prints the flash that typical programs take from the pair on a Cortex-M4, as a Markdown table."""

import argparse
import math
import re

from builds import CORTEX_M4, Project, project_for

LEVELS = ["-Os", "-O2"]

QUANTIZES = ["qx_quantize"]
RUNS_ONE_LAYER = ["qx_fully_connected_prepare", "qx_layer_run"]
CNN_LAYERS = ["conv2d", "depthwise_conv2d", "add", "average_pool2d", "softmax"]

# The functions that each program calls, beside qx_context_init.
PROGRAMS = {
    "quantize": QUANTIZES,
    "quantize and dequantize": [*QUANTIZES, "qx_dequantize"],
    "one fully connected layer": RUNS_ONE_LAYER,
    "that, conv2d, depthwise, add, average pool and softmax": [
        *RUNS_ONE_LAYER,
        *(f"qx_{layer}_prepare" for layer in CNN_LAYERS),
    ],
    "any `.tflite` model": ["qx_tflite_read", "qx_model_prepare", "qx_model_invoke"],
    "the agent, for your own port": ["qx_agent_serve"],
}


def link(project: Project, functions: list[str]) -> str:
    """Links what a program that calls these needs, without code of its own. Returns the file."""
    roots = [f"-Wl,--require-defined={name}" for name in ["qx_context_init", *functions]]
    flags = ["-nostartfiles", "-Wl,--gc-sections,--entry=qx_context_init"]
    room = "-Wl,--defsym=__flash_size=1M"
    project.cc(*flags, room, *roots, "qexact.o", "-o", "program")
    return "program"


def flash_bytes(project: Project, functions: list[str]) -> int:
    listing = project.run("arm-none-eabi-size", link(project, functions))
    text, data = listing.splitlines()[1].split()[:2]
    return int(text) + int(data)


def sizes_of(project: Project) -> dict[str, int]:
    """Bytes by program, for a project that has been compiled."""
    header = (project.folder / "qexact.h").read_text(encoding="utf-8")
    public = set(re.findall(r"\bqx_\w+", header)) & project.symbols("qexact.o", "GLOBAL")
    programs = PROGRAMS | {"everything": sorted(public)}
    return {name: flash_bytes(project, functions) for name, functions in programs.items()}


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    columns = []
    for level in LEVELS:
        with project_for(f"{CORTEX_M4} {level}") as project:
            project.compile()
            columns.append(sizes_of(project))
    print("| program |", *(f"`{level}`, KiB |" for level in LEVELS))
    print("| --- |", *("---: |" for _ in LEVELS))
    for name in columns[0]:
        print(f"| {name} |", *(f"{math.ceil(sizes[name] / 512) / 2} |" for sizes in columns))


if __name__ == "__main__":
    main()
