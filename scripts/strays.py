"""Prints how often each profile's layers differ from the profile `exact`, as a Markdown table.

Usage: python3 scripts/strays.py build/cli/qx

The layers have seeded, uniformly random data, and scales that spread the outputs over their range.
"""

import json
import math
import random
import subprocess
import sys
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]

LAYERS_OF_EACH = 40
PROFILES = ["tflm", "tflm-single", "xnnpack", "onnx"]
draw = random.Random(1)


def tensor(shape: list[int], scale: float, zero_point: int | None = None) -> Json:
    zero_point = draw.randint(-20, 20) if zero_point is None else zero_point
    return {"type": "i8", "shape": shape, "scale": [scale], "zero_point": [zero_point]}


def filled(shape: list[int], scale: float, zero_point: int | None = None) -> Json:
    data = [draw.randint(-127, 127) for _ in range(math.prod(shape))]
    return tensor(shape, scale, zero_point) | {"data": data}


def some_scale() -> float:
    return draw.uniform(0.02, 0.06)


def weighted(shapes: list[list[int]], terms: int, attrs: Json) -> Json:
    input_scale, filter_scale = some_scale(), some_scale()
    output_scale = input_scale * filter_scale * math.sqrt(terms) * draw.uniform(100, 150)
    inputs = [filled(shapes[0], input_scale), filled(shapes[1], filter_scale, 0), None]
    return {"attrs": attrs, "inputs": inputs, "outputs": [tensor(shapes[2], output_scale)]}


def binary(output_scale: float) -> Json:
    inputs = [filled([64, 1], some_scale()), filled([64], some_scale())]
    return {"inputs": inputs, "outputs": [tensor([64, 64], output_scale)]}


def unary(shape: list[int], output: Json, attrs: Json) -> Json:
    return {"attrs": attrs, "inputs": [filled(shape, some_scale())], "outputs": [output]}


IMAGE = [1, 16, 16, 16]
SAME = {"padding": "same"}
MAKERS: dict[str, Callable[[], Json]] = {
    "fully_connected": lambda: weighted([[64, 64], [64, 64], [64, 64]], 64, {}),
    "conv2d": lambda: weighted([IMAGE, [16, 3, 3, 16], IMAGE], 144, SAME),
    "depthwise_conv2d": lambda: weighted([IMAGE, [1, 3, 3, 16], IMAGE], 9, SAME),
    "add": lambda: binary(2 * some_scale()),
    "sub": lambda: binary(2 * some_scale()),
    "mul": lambda: binary(5 * some_scale()),
    "mean": lambda: unary([1024, 9], tensor([1024], some_scale()), {"axes": [1]}),
    "softmax": lambda: unary([400, 10], tensor([400, 10], 1 / 256, -128), {"beta": 1}),
    "logistic": lambda: unary([4096], tensor([4096], 1 / 256, -128), {}),
    "tanh": lambda: unary([4096], tensor([4096], 1 / 128, 0), {}),
}


def outputs(qx: str, cases: str, profile: str) -> list[int]:
    command = [qx, "eval", "-", "--profile", profile]
    printed = subprocess.run(command, input=cases, stdout=subprocess.PIPE, text=True, check=True)
    return [
        n for line in printed.stdout.splitlines() for n in json.loads(line)["outputs"][0]["data"]
    ]


def cell(got: list[int], exact: list[int]) -> str:
    gaps = [abs(a - b) for a, b in zip(got, exact, strict=True) if a != b]
    return f"{1e6 * len(gaps) / len(exact):,.0f} (by {max(gaps)})" if gaps else "0"


def main() -> None:
    qx = sys.argv[1]
    print("| layer | outputs |", " | ".join(f"`{name}`" for name in PROFILES), "|")
    print("| --- " * (len(PROFILES) + 2) + "|")
    for op, make in MAKERS.items():
        cases = "\n".join(
            json.dumps({"format": 1, "id": str(n), "op": op} | make())
            for n in range(LAYERS_OF_EACH)
        )
        exact = outputs(qx, cases, "exact")
        defined = (
            PROFILES if op in ("fully_connected", "conv2d", "depthwise_conv2d") else PROFILES[:2]
        )
        cells = [
            cell(outputs(qx, cases, name), exact) if name in defined else "-" for name in PROFILES
        ]
        print(f"| `{op}` | {len(exact):,} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
