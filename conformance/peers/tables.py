"""Counts the tables in f32 that a runtime, with its C library, fills otherwise than the reference.

Usage: tables.py QX. It prints the table of docs/runtimes.md.
"""

import json
import random
import subprocess
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

import litert_port
import tflite_micro_port
from protocol import DTYPES, Array, Case, Tensor

TABLES = 1000

# The operation, its type, the output's scale (None for a random one) and its zero point.
LAYERS = [
    ("logistic", "u8", 1 / 256, 0),
    ("tanh", "u8", 1 / 128, 128),
    ("elu", "i8", None, -64),
    ("exp", "i8", None, -128),
    ("exp", "i16", None, 0),
]
RUNTIMES: dict[str, Callable[[Case], list[Array]]] = {
    "LiteRT": litert_port.run,
    "TFLite Micro": tflite_micro_port.run,
}


def random_case(op: str, kind: str, scale: float | None, zero_point: int) -> Case:
    """A code for each entry, at the scales of an input that spans 4 to 32."""
    limits = np.iinfo(DTYPES[kind])
    step = 128 if kind == "i16" else 1
    codes = np.arange(limits.min, limits.max + 1, step).astype(DTYPES[kind])
    own, other = (float(np.float32(2 ** random.uniform(2, 5) / 2**limits.bits)) for _ in range(2))
    middle = 0 if kind == "i16" else limits.min + random.randrange(64, 192)
    given = Tensor(kind, codes.shape, (own,), (middle,), data=codes)
    return Case(
        op, "tflm", {}, [given], [Tensor(kind, codes.shape, (scale or other,), (zero_point,))]
    )


def line_of(case: Case) -> str:
    def described(tensor: Tensor) -> dict[str, Any]:
        return {key: getattr(tensor, key) for key in ("type", "shape", "scale", "zero_point")}

    given = described(case.inputs[0]) | {"data": case.inputs[0].values.tolist()}
    outputs = [described(case.outputs[0])]
    return json.dumps(
        {"format": 1, "id": "t", "op": case.op, "inputs": [given], "outputs": outputs}
    )


def main() -> None:
    random.seed(1)
    print(
        "| layer | runtime | tables that differ | entries that differ |\n| --- | --- | --- | --- |"
    )
    for op, kind, scale, zero_point in LAYERS:
        cases = [random_case(op, kind, scale, zero_point) for _ in range(TABLES)]
        lines = (line_of(case).replace('"t"', f'"{n}"') for n, case in enumerate(cases))
        answers = subprocess.check_output(
            [sys.argv[1], "eval", "-"], input="\n".join(lines), text=True
        )
        wanted = np.array([json.loads(line)["outputs"][0]["data"] for line in answers.splitlines()])
        for name, run in RUNTIMES.items():
            if name == "LiteRT" or op == "elu":
                wrong = np.array([run(case)[0] for case in cases]) != wanted
                tables = f"{wrong.any(axis=1).sum()} of {TABLES:,}"
                print(f"| `{op}` in {kind} | {name} | {tables} | {wrong.sum()} of {wrong.size:,} |")


if __name__ == "__main__":
    main()
